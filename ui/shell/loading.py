"""Opening a file or a link. What is loaded stays until the new one has been read and found usable.

A link whose analysis has left the server's memory is *awaited*: once its file is offered again, the browser's
storage supplies the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.analysis import Analysis, Source, saved
from core.data.reading import ENCODINGS, EncodingError
from core.data.samples import SAMPLES
from core.data.schema import kind_of
from core.errors import InputError
from ui.shell import browser, kept, links, recent, state
from ui.shell.links import Link
from ui.widgets import controls, text

LANDING = "pages/findings.py"
PASTED = "Pasted cells"


@dataclass
class _Offer:
    analysis: Analysis
    is_settled: bool = False
    """Whether it has been unpacked, and given the work that the browser holds for it."""
    remark: str = ""


def offer(source: Source) -> None:
    """Queue a file for `take_in`. Safe in a callback."""
    st.session_state["offered"] = _Offer(Analysis(source))


def offer_afresh() -> None:
    """Queue the current file with no choices, edits or pins. Safe in a callback."""
    current = state.analysis()
    encoding = {name: value for name, value in current.choices.reading.items() if name == "encoding"}
    fresh = Analysis(current.source, saved_as=current.saved_as)
    fresh.choices = replace(fresh.choices, reading=encoding)
    st.session_state["offered"] = _Offer(fresh, is_settled=True)


def follow(link: Link) -> None:
    """Queue the analysis that `link` names, or else await its file. Safe in a callback."""
    st.session_state.update(offered=None, awaited=None)
    if analysis := links.follow(link):
        st.session_state["offered"] = _Offer(analysis, is_settled=True)
        return
    st.session_state["awaited"] = link
    if link.get("sample") in SAMPLES:
        offer(Source.from_sample(link["sample"]))


def awaited() -> Link:
    return st.session_state.get("awaited") or {}


def ways_in() -> Any:
    """The drop zone, and under it a row for buttons, which is returned."""
    with st.container(key="drop"):
        uploader("Drop a CSV, Excel, SPSS or other data file here, or a saved analysis", offer)
    row = st.container(horizontal=True, vertical_alignment="center")
    with (
        row,
        st.popover("Paste cells instead", icon=":material/content_paste:"),
        st.form("paste", border=False),
    ):
        cells = st.text_area("Copy cells from a spreadsheet, with their header row", height=200, width=480)
        if st.form_submit_button("Use these cells", type="primary"):
            offer(Source(PASTED, cells.encode()))
    return row


def uploader(label: str, take: Callable[[Source], None]) -> None:
    """Hands each file to `take`, and is then empty again."""

    def store() -> None:
        if file := st.session_state.get(key):
            take(Source(file.name, file.getvalue()))
            st.session_state["uploads"] = uploads + 1  # A new key empties the zone.
            # Streamlit would keep every file of this tab until the tab is closed, and has no public way to drop
            # one. requirements.txt holds it to the release that this is tested with.
            run: Any = get_script_run_ctx()
            run.uploaded_file_mgr.remove_file(run.session_id, file.file_id)

    uploads = st.session_state.get("uploads", 0)
    key = f"upload.{uploads}"
    st.file_uploader(label, key=key, on_change=store)


def take_in(on_start_page: bool) -> bool:
    """Open what was offered, or say what stands in the way. False while it waits for the browser."""
    offered: _Offer | None = st.session_state.get("offered")
    if offered and not _take(offered, on_start_page):
        return False
    if (link := awaited()) and link.get("sample") not in SAMPLES:
        name = links.title(link)
        again = "Paste the same cells again" if name == PASTED else f"Drop {name} here again"
        text.info(
            f"{again} to go on. Splitwood stores no copy of your data, and no longer has it in memory. "
            "The choices, edits and pins that were made in this browser will come back with it."
        )
    return True


def _take(offered: _Offer, on_start_page: bool) -> bool:
    name = offered.analysis.origin.name
    try:
        if not offered.is_settled and not _settle(offered):
            return False
        frame = state.table_of(offered.analysis).frame
    except InputError as error:
        text.error(f"{name} was not opened. {error}")
        if isinstance(error, EncodingError):
            _ask_for_encoding(offered.analysis)
        else:
            st.session_state["offered"] = None
        return True
    # Where the user was already at work on it, a refusal is for the page to show.
    is_resumed = links.is_about(awaited(), offered.analysis)
    try:
        if not is_resumed:
            state.study_of(offered.analysis)
            _refuse_prose(frame)
    except InputError as error:
        text.error(f"{name} was not opened. {error}")
        if st.button("Open it on the Data page anyway"):
            _open(offered, "pages/data.py")
        return True
    _open(offered, None if is_resumed and not on_start_page else LANDING)
    return True


def _settle(offered: _Offer) -> bool:
    opened, link = offered.analysis, awaited()
    is_resumed = links.is_about(link, opened)
    answer = browser.ask(work={"file": opened.origin.fingerprint, "token": is_resumed and link["kept"]})
    if answer is None:
        return False
    if saved.is_saved(opened.source):
        opened = replace(saved.load(opened.source.raw), saved_as=opened.origin)
    opened = replace(opened, source=kept.interned(opened.source))
    remark = ""
    if is_resumed:
        remark = "Any edits and pins behind this link are not in this browser."
    elif link.get("name") == opened.origin.name:
        remark = f"The contents of {opened.origin.name} have changed, so it starts afresh."
    if (work := answer.get("work")) is not None:
        try:
            earlier = recent.restored(work, opened)
            state.table_of(earlier)
        except InputError as error:
            remark = f"Your earlier work on this file could not be restored. {error}"
        else:
            is_same = saved.describe(earlier) == saved.describe(opened)
            opened, remark = earlier, "" if is_same else "Your earlier choices, edits and pins are back."
    offered.analysis = links.applied(link, opened) if is_resumed else opened
    offered.is_settled, offered.remark = True, remark
    return True


def _refuse_prose(frame: pd.DataFrame) -> None:
    """A letter's commas make columns too, but none that holds numbers or says anything twice."""
    for _, values in frame.items():
        if values.count() > (values.nunique() if kind_of(values) == "category" else 1):
            return
    raise InputError(
        "It reads as text rather than as a table: no column has numbers, dates or a repeated value."
    )


def _open(offered: _Offer, page: str | None) -> None:
    state.replace_with(offered.analysis)
    st.session_state.update(offered=None, awaited=None, remark=offered.remark)
    state.go_to(page) if page else st.rerun()


def _ask_for_encoding(offered: Analysis) -> None:
    def store(encoding: str) -> None:
        offered.choices = replace(offered.choices, reading={"encoding": encoding})

    chosen = controls.bound("offered.encoding", offered.choices.reading.get("encoding"), store)
    st.selectbox(
        "The file's encoding", list(ENCODINGS), format_func=ENCODINGS.__getitem__, width=320, **chosen
    )
