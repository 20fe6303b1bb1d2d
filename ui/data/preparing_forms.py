"""The forms that make a step. Each returns it, or None while a box is still empty."""

import math
import re
from dataclasses import replace
from datetime import timedelta
from typing import Any

import pandas as pd
import streamlit as st

from core import wording
from core.analysis.study import Study
from core.data.preparing import Step, steps
from core.data.preparing.syntax import literal, name
from core.data.schema import Kind, kind_of, levels_of
from core.errors import InputError
from ui.widgets import controls, text
from views.names import told_apart

_MOST_LISTED = 2_000
_FORMULA_HELP = (
    "SQL's syntax: + - * /, AND, OR, IN, LIKE, CASE WHEN, ROUND, YEAR and more. "
    "Text goes in 'single quotes', and a name with spaces in \"double quotes\"."
)
_NEEDS: dict[str, tuple[Kind, int]] = {
    "Ratio": ("number", 2),
    "Difference": ("number", 2),
    "Days between": ("date", 2),
    "Threshold": ("number", 1),
    "Bands": ("number", 1),
}


def keep_rows(study: Study) -> Step | None:
    frame = study.prepared.frame
    if _way("Pick the rows", ["By a column", "Formula"]) == "Formula":
        return (
            Step(formula)
            if (formula := _formula("Keep the rows where", "region = 'North' AND age >= 18"))
            else None
        )
    with controls.row():
        if (column := _column("Column", frame)) is None:
            return None
        values, key = frame[column], f"prepare.rows.{column}"
        is_category = kind_of(values) == "category"
        tests = ["is", "is not"] if is_category else ["is within"]
        test = st.selectbox("Test", [*tests, "is missing", "is not missing"], key=f"{key}.test", width=160)
        if test not in tests:
            return Step(f"{name(column)} IS {'NOT ' * ('not' in test)}NULL")
        if not is_category:
            return _range(values, key)
        if not (levels := _levels("Levels", values, key)):
            return None
        gaps = f" OR {name(column)} IS NULL" * (test == "is not" and values.hasnans)
        return Step(steps.is_any(column, levels, test == "is not") + gaps)


def _range(values: pd.Series, key: str) -> Step | None:
    bounds: list[tuple[str, Any]]
    if kind_of(values) == "date":
        span: dict[str, Any] = (
            {"min_value": values.min(), "max_value": values.max()} if values.count() else {}
        )
        low, high = (
            st.date_input(end, None, key=f"{key}.{end}", format="YYYY-MM-DD", width=160, **span)
            for end in ("From", "To")
        )
        bounds = [(">=", low), ("<", high and high + timedelta(days=1))]
    else:
        bounds = [(">=", _number("At least", f"{key}.low")), ("<=", _number("At most", f"{key}.high"))]
    tests = [f"{name(str(values.name))} {op} {literal(end)}" for op, end in bounds if end is not None]
    return Step(" AND ".join(tests)) if tests else None


def new_column(study: Study) -> Step | None:
    frame = study.prepared.frame
    kinds = [kind_of(values) for _, values in frame.items()]
    way = _way(
        "Kind of column", [*(way for way, (kind, n) in _NEEDS.items() if kinds.count(kind) >= n), "Formula"]
    )
    with controls.row():
        step = None
        try:
            step = _built(way, frame)
        finally:  # A typed name outlasts a mistake in another box.
            typed = st.text_input(
                "Name", key="prepare.name", placeholder=step.name if step else "", width=240
            )
    return step and replace(step, name=typed.strip() or step.name)


def _built(way: str, frame: pd.DataFrame) -> Step | None:
    if way == "Formula":
        formula = _formula("Formula", '"good parts" / made')
        return Step(formula, _free_name(wording.shorten(formula), frame)) if formula else None
    if way == "Days between":
        start, end = _column("From", frame, "date"), _column("To", frame, "date")
        return steps.days_between(start, end) if start and end else None
    first = _column("Column", frame, "number")
    if way == "Threshold":
        value = _number("Is above", "prepare.above")
        return steps.above(first, value) if first and value is not None else None
    if way == "Bands":
        typed = st.text_input("A new band starts at", key="prepare.cuts", placeholder="18, 30, 65", width=220)
        return steps.bands(first, _cuts(typed)) if first and typed.strip() else None
    second = _column("Divided by" if way == "Ratio" else "Minus", frame, "number")
    if not (first and second):
        return None
    if way == "Difference":
        return steps.difference(first, second)
    n_zeros, label = (frame[first].notna() & (frame[second] == 0)).sum(), "Leave those missing"
    if n_zeros and not st.checkbox(label, key="prepare.zeros"):
        rows = wording.count(n_zeros, "row")
        raise InputError(
            f'Division by zero: {second} is 0 in {rows}. Tick "{label}", or filter them out first.'
        )
    return steps.ratio(first, second, skip_zeros=bool(n_zeros))


def _cuts(typed: str) -> list[float]:
    """A comma parts two numbers, unless it stands before three digits in a list that is parted by spaces."""
    if re.search(r"\s", typed.strip()):
        typed = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", typed)
    try:
        cuts = [float(cut) for cut in re.findall(r"[^\s,;]+", typed)]
    except ValueError:
        cuts = []
    if not cuts or not all(map(math.isfinite, cuts)):
        raise InputError("Give the start of each band as a number, such as 18, 30, 65.")
    return cuts


def merge_levels(study: Study) -> Step | None:
    frame = study.prepared.frame
    with controls.row():
        if (column := _column("Column", frame, "category")) is None:
            return None
        levels = _levels("Levels to merge, or one to rename", frame[column], f"prepare.merge.{column}")
        joined = wording.listing(levels, "or", 3)
        label = (
            st.text_input("New name", key="prepare.label", placeholder=joined, width=240).strip() or joined
        )
    return steps.relabel(column, {label: levels}) if levels and levels != [label] else None


def rename(study: Study) -> Step | None:
    with controls.row():
        column = _column("Column", study.prepared.frame)
        new = st.text_input("New name", key="prepare.renamed", width=300).strip()
    return steps.rename(column, new) if column is not None and new and new != column else None


def _way(label: str, ways: list[str]) -> str:
    return st.segmented_control(
        label, ways, default=ways[0], required=True, key=f"prepare.{label}", label_visibility="collapsed"
    )


def _column(label: str, frame: pd.DataFrame, kind: Kind | None = None) -> str | None:
    names = told_apart([str(column) for column, values in frame.items() if kind in (None, kind_of(values))])
    key = f"prepare.{label}.{kind}"
    return st.selectbox(
        label, list(names), None, names.__getitem__, key, placeholder="Pick a column", width=220
    )


def _levels(label: str, values: pd.Series, key: str) -> list[str]:
    levels = levels_of(values)
    labels, has_more = [wording.label(level) for level in levels[:_MOST_LISTED]], len(levels) > _MOST_LISTED
    return st.multiselect(
        label, labels, key=key, accept_new_options=has_more, placeholder="Pick or type", width=400
    )


def _number(label: str, key: str) -> float | None:
    return st.number_input(label, value=None, format="%.12g", step=1.0, key=key, width=160)


def _formula(label: str, example: str) -> str:
    key, help = f"prepare.{label}", text.plain(_FORMULA_HELP)
    return st.text_input(label, key=key, placeholder=example, help=help, width=620).strip()


def _free_name(wanted: str, frame: pd.DataFrame) -> str:
    while wanted in frame:
        wanted += " (new)"
    return wanted
