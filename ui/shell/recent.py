"""The analyses in the browser's storage: what is stored, how it is restored, and the list on Start."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core import wording
from core.analysis import Analysis, saved
from core.errors import InputError
from ui.shell import browser, kept, links, state
from ui.shell.links import Link
from ui.widgets import text

_UNFOLDED = 3


@dataclass(frozen=True)
class Entry:
    """One line of the list."""

    token: str
    link: str
    outcome: str
    pins: int
    edited: bool
    when: str

    @property
    def summary(self) -> str:
        parts = [
            self.outcome and f"Explains {wording.shorten(self.outcome)}",
            self.edited and "edited by hand",
            self.pins and wording.count(self.pins, "pin"),
            self.when,
        ]
        return " · ".join(part for part in parts if isinstance(part, str) and part)


def snapshot() -> browser.Snapshot:
    analysis, token = state.analysis(), state.token()
    entry = {
        "token": token,
        "file": analysis.origin.fingerprint,
        "link": links.reference(analysis, token),
        "outcome": state.shown_target() or "",
        "pins": len(analysis.pins),
        "edited": any(analysis.edits.values()),
    }
    work = None if analysis.is_untouched_sample else json.dumps(saved.describe(analysis))
    return browser.Snapshot(links.query(analysis, token), entry, work)


def restored(work: object, opened: Analysis) -> Analysis:
    """`opened` with the stored `work`, which is checked as a saved file's description is."""
    if not isinstance(work, str):
        raise InputError("It is damaged.")
    analysis = saved.restore(saved.parse_description(work), opened.source)
    analysis.saved_as = opened.saved_as
    return analysis


def take(answer: dict[str, Any]) -> list[Entry]:
    """Note the sound entries in an answer of the browser's, newest first."""
    listed, types = answer.get("entries"), Entry.__annotations__
    entries = {
        entry["token"]: Entry(**{name: entry[name] for name in types})
        for entry in (listed if isinstance(listed, list) else [])
        if isinstance(entry, dict)
        and all(type(entry.get(name)) is kind for name, kind in types.items())
        and 0 <= entry["pins"] < 10**6
        and links.parse(entry["link"])
    }
    st.session_state.update({"recent": list(entries.values()), "recent.forget": None})
    return list(entries.values())


def refresh() -> None:
    """Have the list read again when it is next shown."""
    st.session_state["recent.forget"] = st.session_state.get("recent.forget") or []


def show(follow: Callable[[Link], None]) -> None:
    session = st.session_state
    forget = session.get("recent.forget")
    if forget is not None and (answer := browser.ask(forget=forget)) is not None:
        take(answer)
    entries: list[Entry] = session.get("recent", [])
    if not entries:
        return
    with st.container(key="recent", gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Recent, in this browser", anchor=False)
            with st.popover("Forget all", type="tertiary"):
                st.write(
                    "This removes all choices, edits and pins from this browser, and closes what is open."
                )
                st.button("Forget them", "recent.forget-all", on_click=_forget, args=entries, type="primary")
        for entry in entries[:_UNFOLDED]:
            _line(entry, follow)
        if older := entries[_UNFOLDED:]:
            folded = st.expander(f"{len(older)} older", type="compact", key="recent.open", on_change="rerun")
            if folded.open:
                with folded, st.container(gap="xxsmall"):
                    for entry in older:
                        _line(entry, follow)


def _line(entry: Entry, follow: Callable[[Link], None]) -> None:
    link = links.parse(entry.link)
    with st.container(horizontal=True, vertical_alignment="center"):
        label = text.plain(links.title(link))
        st.button(
            label, f"recent.open.{entry.token}", on_click=follow, args=(link,), icon=":material/history:"
        )
        st.caption(text.plain(entry.summary), width="stretch")
        with st.popover("Forget", type="tertiary", key=f"recent.ask.{entry.token}"):
            st.write("This removes its choices, edits and pins from this browser, and closes it.")
            st.button("Forget it", f"recent.forget.{entry.token}", on_click=_forget, args=(entry,))


def _forget(*entries: Entry) -> None:
    session = st.session_state
    session["recent.forget"] = [*(session.get("recent.forget") or []), *(entry.token for entry in entries)]
    for entry in entries:
        kept.forget(entry.token)
        state.forget(entry.token)
