"""Taking in a new file. What is loaded stays until the new one has been read and found usable."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.analysis import Analysis, Source, saved
from core.data.reading import ENCODINGS, EncodingError
from core.errors import InputError
from ui.shell import state
from ui.widgets import controls, text

LANDING = "pages/findings.py"


def offer(source: Source) -> None:
    """Queue a file for `take_in`. Safe in a callback."""
    st.session_state.update(offered=Analysis(source), may_discard=False)


def drop_zone() -> None:
    with st.container(key="drop"):
        uploader("Drop a CSV, Excel or Parquet file here, or a saved analysis", offer)


def uploader(label: str, take: Callable[[Source], None]) -> None:
    """Hands each file to `take`, and is then empty again."""

    def store() -> None:
        if file := st.session_state[key]:
            take(Source(file.name, file.getvalue()))
            st.session_state["uploads"] = uploads + 1  # A new key empties the zone.
            # Streamlit would keep every file of this tab until the tab is closed.
            run: Any = get_script_run_ctx()
            run.uploaded_file_mgr.remove_file(run.session_id, file.file_id)

    uploads = st.session_state.get("uploads", 0)
    key = f"upload.{uploads}"
    st.file_uploader(label, key=key, on_change=store)


def take_in() -> None:
    """Open the offered file and go to its results; or else say what stands in the way."""
    offered: Analysis | None = st.session_state.get("offered")
    if offered is None:
        return
    if state.analysis().has_handwork and not st.session_state["may_discard"]:
        _ask_to_discard(offered)
        return
    name = offered.source.name
    try:
        if saved.is_saved(offered.source):
            offered = st.session_state["offered"] = saved.load(offered.source.raw)
        state.table_of(offered)
    except InputError as error:
        text.error(f"{name} was not opened. {error}")
        if isinstance(error, EncodingError):
            _ask_for_encoding(offered)
        else:
            del st.session_state["offered"]
        return
    try:
        state.study_of(offered)
    except InputError as error:
        text.error(f"{name} was not opened. {error}")
        if st.button("Open it on the Data page anyway"):
            _open(offered, "pages/data.py")
        return
    _open(offered, LANDING)


def _open(offered: Analysis, page: str) -> None:
    del st.session_state["offered"]
    state.adopt(offered)
    st.switch_page(page)


def _ask_to_discard(offered: Analysis) -> None:
    text.warning(
        f"Opening {offered.source.title} leaves behind your edits and pinned charts for "
        f"{state.analysis().source.title}. You can save them first, on the Report page."
    )
    with st.container(horizontal=True):
        st.button("Open it anyway", on_click=lambda: st.session_state.update(may_discard=True))
        st.button("Keep my work", type="primary", on_click=lambda: st.session_state.update(offered=None))


def _ask_for_encoding(offered: Analysis) -> None:
    def store(encoding: str) -> None:
        offered.choices = replace(offered.choices, reading={"encoding": encoding})

    chosen = controls.bound("offered.encoding", offered.choices.reading.get("encoding"), store)
    st.selectbox(
        "The file's encoding", list(ENCODINGS), format_func=ENCODINGS.__getitem__, width=320, **chosen
    )
