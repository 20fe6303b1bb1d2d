"""A short table for reading. Unlike `st.dataframe` it wraps long rules, and a click anywhere picks a row."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd
import streamlit as st

from ui.widgets import text
from ui.widgets.events import reported


def show(
    table: pd.DataFrame,
    key: str,
    words: Sequence[str] | None = None,
    bars: Mapping[str, Sequence[float]] | None = None,
    on_pick: Callable[[int], None] | None = None,
    selected: int | None = None,
    to_top: bool = False,
    height: int = 720,
    compact: bool = False,
) -> None:
    """Draw cells that are already text.

    The columns in `words`, or else the first, wrap; the others are figures. `bars` gives lengths from 0 to 1 for
    some of those. A cell that is a list of counts is drawn as a small histogram. `on_pick` gets a row's place,
    and with `to_top` the page then scrolls to its top.
    """

    def handle() -> None:
        place = reported(f"table-{key}", "pick")
        if on_pick and place in range(len(table)):
            on_pick(place)

    data = {
        "columns": list(table.columns),
        "rows": table.to_numpy().tolist(),
        "words": list(table.columns[:1] if words is None else words),
        "bars": {name: [float(each) for each in lengths] for name, lengths in (bars or {}).items()},
        "pickable": on_pick is not None,
        "selected": selected,
        "to_top": to_top,
        "height": height,
        "compact": compact,
    }
    files = {kind: text.asset(f"table.{kind}") for kind in ("css", "js")}
    component = st.components.v2.component(
        "table", html='<div class="scroller"></div>', css=files["css"], js=files["js"]
    )
    component(key=f"table-{key}", data=data, on_pick_change=handle)
