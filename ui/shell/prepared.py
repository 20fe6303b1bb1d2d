"""The header's part in preparing a table: how a numeric outcome is treated, and the filter in force."""

import pandas as pd
import streamlit as st

from core.analysis.study import Study
from core.data.outcome import MAX_CLASSES
from core.data.schema import kind_of
from ui.shell import state
from ui.widgets import controls, text
from views.data.preparing import filter_sentence

_ABOVE = "above"


def treatment(study: Study) -> None:
    """Nothing unless the outcome's column holds numbers, or levels in order."""
    values = study.meanings.frame[study.target]
    above = None if study.target in study.frame else state.analysis().choices.above
    is_number, is_free = kind_of(values) == "number", above is not None and above not in study.tops
    if not (is_number or study.tops):
        return
    offered: dict[str | float, str] = {"regression": "A number"} if is_number else {}
    offered |= dict(reversed(study.tops.items()))
    if is_free or not study.tops:
        offered[_ABOVE] = "Above a value"
    if values.iloc[:20_000].nunique() <= MAX_CLASSES:
        offered["classification"] = "Classes"

    def treat(way: str | float) -> None:
        if way in ("regression", "classification"):
            state.choose(target=study.target, task=way)
        else:
            state.choose(target=study.target, above=_middle(values) if way == _ABOVE else way)

    current = study.outcome.task if above is None else _ABOVE if is_free else above
    st.selectbox(
        "Treat it as",
        list(offered),
        format_func=offered.__getitem__,
        width=120 if above is None and is_number else 150,
        **controls.bound("task", current, treat, offered),
    )
    if above is not None and is_free:
        value = controls.bound("above", float(above), lambda value: state.choose(above=value))
        st.number_input("Above", format="%.12g", step=1.0, width=90, **value)


def _middle(values: pd.Series) -> float:
    """A value that some rows are above."""
    middle = float(values.quantile(0.5, interpolation="lower"))
    return middle if middle < values.max() else float(values.min())


def filter_line(study: Study) -> None:
    if sentence := filter_sentence(study.recipe):
        with st.container(key="filter", horizontal=True, wrap=False, vertical_alignment="center"):
            st.markdown(f":material/filter_alt: {text.plain(sentence)}", wrap=True, width="content")
            st.button("Use all rows", "filter.clear", type="tertiary", on_click=_use_all_rows)


def _use_all_rows() -> None:
    current = state.analysis()
    state.choose(steps=[step for step in current.choices.steps if "name" in step])
