"""Controls for how scores are checked: by cross-validation, or on rows that are held out."""

from typing import Any

import pandas as pd
import streamlit as st

from core import wording
from core.analysis.choices import HOLDOUTS
from core.analysis.study import Study
from core.data.holdouts import held_out_label, marker_columns, time_columns
from core.data.schema import levels_of
from ui.data import changes
from ui.shell import cache, state
from ui.widgets import controls, text


def show(study: Study) -> None:
    choices, frame = state.analysis().choices, study.frame.drop(columns=study.outcome.name)
    candidates = cache.result(
        (study.key, "holdout columns"),
        lambda _: {"latest": time_columns(frame), "column": marker_columns(frame)},
    )

    def plan(way: str, name: str | None = None) -> None:
        name = candidates[way][0] if name is None and way in candidates else name
        value = held_out_label(frame[name]) if way == "column" else None
        changes.choose(holdout=way, holdout_column=name, holdout_value=value)

    text.write(
        "Groups and pictures always count every row. Scores come from refits that leave some rows out, "
        "and then predict them. Choose which rows those are."
    )
    with controls.row():
        ways = [way for way in HOLDOUTS if candidates.get(way, True) or way == choices.holdout]
        way = controls.bound("holdout.way", choices.holdout, plan)
        st.segmented_control("Hold out", ways, format_func=HOLDOUTS.__getitem__, required=True, **way)
        name = choices.holdout_column
        if choices.holdout in candidates and name in frame:
            column = controls.bound("holdout.column", name, lambda name: plan(choices.holdout, name))
            st.selectbox("By the column", _with(candidates[choices.holdout], name), width=200, **column)
            if choices.holdout == "column":
                _value(frame[name], choices.holdout_value)
        if choices.holdout in ("random", "latest"):
            percent = round(100 * choices.holdout_share)
            share = controls.bound(
                "holdout.share", percent, lambda new: changes.choose(holdout_share=new / 100)
            )
            st.slider("Share of the rows", 5, 50, step=5, format="%d%%", width=220, **share)
    is_random = choices.holdout == "random" and study.plan.held_out is not None
    text.caption(study.validation + is_random * " The outcome is spread alike on both sides.")


def _value(values: pd.Series, chosen: str | None) -> None:
    labels = [wording.label(level) for level in levels_of(values)[:100]]
    value = controls.bound("holdout.value", chosen, lambda label: changes.choose(holdout_value=label))
    st.selectbox("Where it is", _with(labels, chosen), width=200, **value)


def _with(options: list[str], chosen: Any) -> list[str]:
    """A choice from a link or a saved file may be none of those on offer."""
    return options if chosen in options else [*options, chosen]
