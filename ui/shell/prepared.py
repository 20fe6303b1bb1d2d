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
_TREATMENTS = {"regression": "A number", _ABOVE: "Above a value", "classification": "Classes"}


def treatment(study: Study) -> None:
    """Nothing unless the outcome's column holds numbers."""
    values = study.prepared.frame[study.target]
    above = None if study.target in study.frame else state.analysis().choices.above
    if kind_of(values) != "number":
        return
    offered = list(_TREATMENTS)
    if values.iloc[:20_000].nunique() > MAX_CLASSES:
        offered.remove("classification")

    def treat(way: str) -> None:
        if way == _ABOVE:
            state.choose(target=study.target, above=_middle(values))
        else:
            state.choose(target=study.target, task=way)

    way = controls.bound("task", study.outcome.task if above is None else _ABOVE, treat, offered)
    st.selectbox(
        "Treat it as",
        offered,
        format_func=_TREATMENTS.__getitem__,
        width=120 if above is None else 150,
        **way,
    )
    if above is not None:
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
