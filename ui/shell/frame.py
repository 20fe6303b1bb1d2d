"""What surrounds every page: the first analysis of a tab, styles, the sidebar, refusals and the address."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from core.analysis import Analysis, Source
from core.errors import InputError
from ui.findings import present
from ui.shell import jobs, links, loading, scripts, state, tour, warmup
from ui.widgets import controls, text

ICON = str(text.ASSETS / "icon.svg")
OPENING_SAMPLE = "churn"


def run(page: Any) -> None:
    st.session_state["page"] = page.title
    st.set_page_config(page_title=f"{page.title} · Splitwood")
    st.logo(str(text.ASSETS / "logo.svg"), icon_image=ICON, size="large")
    st.html(f"<style>{text.asset('app.css')}</style>")
    if "analysis" not in st.session_state:
        _open_tab(page)
    address = st.container(key="address")
    with address:
        scripts.preload()
    with controls.page_run(), jobs.page_run():
        with st.sidebar:
            presenting = present.switch()
            warmup.status()
        try:
            tour.guide(on_start_page=not page.url_path)
            present.show() if presenting else page.run()
        except InputError as error:
            text.error(str(error))
        with address:
            query = links.query(state.analysis(), st.session_state["token"])
            component = st.components.v2.component("address", js=text.asset("address.js"))
            component(key="address-bar", data={"query": query, "page": page.url_path})


def _open_tab(page: Any) -> None:
    """Start from the link, or else the file on the command line, or else a sample."""
    linked, file = None, os.environ.get("SPLITWOOD_FILE")
    try:
        linked = links.follow(st.query_params.to_dict())
    except InputError as error:
        state.tell(str(error))
    state.adopt(linked or Analysis(Source.from_sample(OPENING_SAMPLE)))
    if file and not linked:
        loading.offer(_given_file(file))
        if page.url_path:
            st.switch_page("pages/start.py")


@cache
def _given_file(file: str) -> Source:
    return Source(Path(file).name, Path(file).read_bytes())
