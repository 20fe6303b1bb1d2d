"""Download buttons. A file is made only when its button is clicked."""

import mimetypes
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from core import naming
from core.export import spreadsheet
from ui.shell import state
from ui.widgets import text


def button(
    label: str, name: str, make: Callable[[], pd.DataFrame | bytes | str], of_study: bool = True, **more: Any
) -> None:
    """Offer what `make` returns, a DataFrame as CSV. For the `name` "rules.csv", sales.xlsx gives sales-rules.csv.

    `make` runs off the page's thread, so it calls nothing in Streamlit or `ui`. `more` goes to Streamlit.
    A table of the study's rows or results gets a last column that states any filter.
    """
    where = _filter_words() if of_study else ""

    @naming.carried
    def contents() -> bytes | str:
        made = make()
        if where and isinstance(made, pd.DataFrame):
            made = made.assign(**{"Among the rows where": where})
        return spreadsheet.to_csv(made) if isinstance(made, pd.DataFrame) else made

    stem, _, extension = name.rpartition(".")
    source = PurePath(state.analysis().source.name.removesuffix(".gz")).stem[:30]
    st.download_button(
        text.plain(label),
        contents,
        spreadsheet.file_name(f"{source} {stem}", extension),
        mimetypes.guess_type(name)[0] or "application/octet-stream",
        on_click="ignore",
        **{"icon": ":material/download:", "key": f"download.{name}.{label}", **more},
    )


def picture(name: str, title: str, caption: str) -> dict[str, object]:
    """What the browser needs to save a picture: its file's names, its title, and a note that states any filter."""
    where = _filter_words()
    return {
        "names": {extension: spreadsheet.file_name(name, extension) for extension in ("png", "svg")},
        "title": title,
        "note": f"{caption} Among the rows where {where}." if where else caption,
    }


def _filter_words() -> str:
    is_filtered = any(step.name is None for step in state.analysis().choices.preparation)
    return state.study().recipe.filter_words if is_filtered else ""
