"""The controls for what things are called: the rows, the outcome, columns and groups."""

from functools import partial
from typing import Any

import streamlit as st

from core import naming
from core.analysis.guessed_names import event_key
from core.analysis.study import Study
from core.conditions import Rule
from ui.shell import state
from ui.widgets import controls, text


def control(study: Study) -> None:
    folded = st.popover("Names", type="tertiary", key="names.open", on_change="rerun")
    if not folded.open:
        return
    outcome = study.outcome
    with folded, st.container(width=460, gap="xsmall"):
        text.caption("Your own words, for every sentence, picture and export.")
        _box("The rows are", "rows", None, placeholder="customers, patients, orders")
        if event := event_key(outcome):
            with st.container(horizontal=True):
                _box(f"{event} is called", "outcomes", event, placeholder="churn, deaths")
                _box(f"Those {naming.rows()}…", "verbs", event, placeholder="left, were late")
        own = outcome.question.name
        columns = list(dict.fromkeys([own, *study.schema.sources, *study.left_out]))
        column = controls.pick("Column", columns, "names.column")
        with st.container(horizontal=True):
            _box("Call it", "columns", column, placeholder=column)
            if column in study.frame and study.frame[column].dtype.kind in "iuf":
                _box("Unit or currency", "units", column, placeholder="$, €, kg", width=130)


def group_control(rule: Rule) -> None:
    """A group keeps its name for as long as its rule stays the same, in any tree."""
    folded = st.popover("Name this group", type="tertiary", key="names.group.open", on_change="rerun")
    if folded.open:
        with folded, st.container(width=380, gap="xsmall"):
            text.caption(rule.brief)
            _box("Call it", "groups", rule.sql, placeholder="New fibre customers")


def _box(label: str, part: str, key: str | None, **more: Any) -> None:
    names = getattr(naming.current(), part)
    value = names if key is None else names.get(key, "")
    shown = controls.bound(f"names.{part}.{key or ''}", value, partial(_store, part, key))
    st.text_input(text.plain(label), max_chars=naming.LONGEST, **shown, **more)


def _store(part: str, key: str | None, typed: str) -> None:
    current, name = state.analysis(), " ".join(typed.split())
    current.names = naming.merged(current.names, {part: name if key is None else {key: name}})
