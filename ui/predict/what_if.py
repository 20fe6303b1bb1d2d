"""Predicting one row, whose values the user can change."""

import datetime as dt
from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import naming, wording
from core.arrays import Floats
from core.data.schema import DAY, Column
from core.explain import what_if
from core.explain.contributions import contributions
from core.explain.plane import typical_row
from ui.act import decision
from ui.shell import cache
from ui.shell.fits import Fit
from ui.tree import results
from ui.tree.results import diagram
from ui.widgets import charts, controls, text, viewer
from ui.widgets.row_picker import by_number
from views import phrases
from views.explain import contributions as contribution_views
from views.phrases import measure
from views.predict import prediction

_CHANGES = "predict.values"
_STARTS = _TABLE, _TYPICAL, _EMPTY = "A table row", "A typical row", "An empty row"
_UNFOLDED = 10
_MISSING = "(missing)"


def show(fit: Fit, tree: Fit, top: DeltaGenerator) -> None:
    study = fit.study
    left, right = st.columns([1, 1.25], gap="medium")
    with left:
        start, about = _starting_row(fit)
        row = what_if.changed_row(study.schema, start, _changes(), study.recipe)
        _inputs(fit, row)
    now, before = fit.model.estimate(np.asfortranarray([row, start]))
    with top:
        text.finding(*prediction.sentence(decision.model_of(fit).outcome, now, before, study.data.baseline))
    with right:
        span = cache.result((study.key, "range"), lambda _: what_if.training_range(study.data))
        if names := [column.name for column in what_if.beyond(study.schema, row, span)]:
            text.warning(f"Outside the range of the table's rows: {wording.listing(names, most=4)}.")
        pushes = fit.result(
            ("what if", row.tolist()), lambda _: contributions(fit.model, study.data, row), "Explaining"
        )
        st.subheader("What pushed it up or down", anchor=False)
        figure = contribution_views.contributions_figure(pushes, study.outcome)
        title = f"{fit.method.title}: what is behind one prediction of {naming.column(study.outcome.name)}"
        charts.show(figure, "what-if", title, f"{about} {pushes.note}")
        _path(tree, row)
    viewer.show_tree(diagram(tree), tree.key, "predict", height=560)


def _changes() -> dict[str, Any]:
    changes = controls.view(_CHANGES)
    return changes if isinstance(changes, dict) else {}


def _start_afresh(key: str, value: Any) -> None:
    controls.set_view(key, value)
    controls.set_view(_CHANGES, {})


def _starting_row(fit: Fit) -> tuple[Floats, str]:
    """The encoded row that changes apply to, and a remark on it."""
    study = fit.study
    start = controls.view("predict.start")
    start = start if start in _STARTS else _TABLE
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        kept = controls.bound("predict.start", start, partial(_start_afresh, "predict.start"))
        st.selectbox("Start from", _STARTS, width=165, **kept)
        if start == _TABLE:
            place = by_number(study, "predict.row", "predict.row", partial(_start_afresh, "predict.row"), 125)
        undo: dict[str, Any] = {
            "on_click": controls.set_view,
            "args": (_CHANGES, {}),
            "disabled": not _changes(),
        }
        st.button("Reset", type="tertiary", help="Take back your changes to this row", **undo)
    changed = ", with changes." if _changes() else "."
    if start == _EMPTY:
        return np.full(len(study.schema), np.nan), f"{start}{changed}"
    if start == _TYPICAL:
        return cache.result((study.key, "typical"), lambda _: typical_row(study.data)), f"{start}{changed}"
    (row,), (y,) = study.encoded([place])
    actual = contribution_views.actual_sentence(y, study.outcome)
    return row, f"Row {study.row_numbers[place]:,}{changed} {actual}"


def _inputs(fit: Fit, row: Floats) -> None:
    """The columns that matter most, and any other on request."""
    schema, ranked = fit.study.schema, fit.leading_columns
    shown = ranked if len(ranked) <= _UNFOLDED + 2 else ranked[:_UNFOLDED]
    for first in range(0, len(shown), 2):
        for cell, index in zip(st.columns(2), shown[first : first + 2], strict=False):
            with cell:
                _input(schema[index], row[index])
    if others := [schema.names[index] for index in ranked[len(shown) :]]:
        picker, cell = st.columns(2, vertical_alignment="bottom")
        with picker:
            column = schema[controls.pick(f"{len(others):,} more columns", others, "predict.other")]
        with cell:
            _input(column, row[column.index])


def _input(column: Column, encoded: float) -> None:
    label, key = (
        text.plain(wording.shorten(phrases.column(column), 30)),
        f"predict.value.{column.kind}.{column.name}",
    )
    is_missing = bool(np.isnan(encoded))

    def store(value: Any) -> None:
        written = value.isoformat() if isinstance(value, dt.date) else value
        controls.set_view(_CHANGES, _changes() | {column.name: written})

    if column.is_category:
        labels = [wording.label(level) for level in column.levels]
        current = None if is_missing else column.show(encoded)
        options = labels if is_missing or current in labels else [*labels, current]
        st.selectbox(label, options, None, placeholder=_MISSING, **controls.bound(key, current, store))
    elif column.kind == "number":
        kept = controls.bound(key, None if is_missing else float(encoded), store)
        step = 1.0 if column.whole or abs(encoded) >= 20 else 0.1
        st.number_input(label, value=None, step=step, format="%g", placeholder=_MISSING, **kept)
    else:
        moment = None if is_missing else column.decode(np.array([encoded]))[0].item()
        years = [1900, 2100] + ([moment.year] if moment else [])
        limits = dt.datetime(min(years), 1, 1), dt.datetime(max(years), 12, 31, 23, 59, 59)
        if column.unit == DAY:
            st.date_input(label, None, *limits, **controls.bound(key, moment and moment.date(), store))
        else:
            st.datetime_input(label, None, *limits, **controls.bound(key, moment, store))


def _path(tree: Fit, row: Floats) -> None:
    leaf = int(tree.model.tree.apply(row[None])[0])
    # Only when the leaf changes, so that the rest of the tree can still be explored.
    if st.session_state.get("predict.leaf") != (tree.key, leaf) or not controls.view("predict.node"):
        st.session_state["predict.leaf"] = tree.key, leaf
        viewer.select("predict", leaf)
        controls.set_view("predict.focus", 0)
    st.subheader("Its path in the tree", anchor=False)
    st.html(f"<style>{text.asset('findings.css')}</style>{prediction.path(results.segments(tree), leaf)}")
    text.caption(f"The {measure(tree.study.outcome)}, among the rows that get that far.")
