"""How a new session finds its analysis, and the page that is shown while it has none."""

import os
from functools import cache
from pathlib import Path

import streamlit as st

from core.analysis import Analysis, Source
from ui.shell import browser, links, loading, recent, state

FIRST_SAMPLE = "churn"


def begin() -> bool:
    """Start from the address, the command line's file, the latest analysis, or on a first visit a sample.

    False while it waits for the browser. Only that knows the address: the query that Streamlit passes on is
    out of date after a lost connection, and empty after a click in the sidebar.
    """
    if st.session_state.get("has_begun"):
        return True
    answer = browser.ask()
    if answer is None:
        return False
    entries, link = recent.take(answer), links.parse(answer.get("address"))
    file = os.environ.get("SPLITWOOD_FILE")
    if not link and not file:
        link = links.parse(entries[0].link) if entries else {"sample": FIRST_SAMPLE}
    resume(link) if link else state.adopt(None)
    if file and not state.has_analysis() and (not link or links.is_about(link, Analysis(_given_file(file)))):
        loading.offer(_given_file(file))
    if "kept" in link:
        recent.refresh()  # Its entry is about to get this session's token.
    st.session_state["has_begun"] = True
    return True


def resume(link: links.Link) -> None:
    """Go on with the analysis that `link` names, or with none until its file is back."""
    analysis = links.follow(link)
    state.adopt(analysis)
    if analysis is None:
        loading.follow(link)


def show_without_analysis() -> None:
    """Stands in for any page but Start."""
    st.title(st.session_state["page"], anchor=False)
    if loading.take_in(on_start_page=False):
        loading.ways_in()
        recent.show(loading.follow)


@cache
def _given_file(file: str) -> Source:
    return Source(Path(file).name, Path(file).read_bytes())
