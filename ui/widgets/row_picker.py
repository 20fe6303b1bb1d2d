"""Picking one row of the table to explain."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.arrays import Floats
from ui.shell.fits import Fit
from ui.widgets import controls

_BY_NUMBER = "By row number"


@dataclass(frozen=True, eq=False)
class PickedRow:
    place: int
    """In the table, from 0."""
    X: Floats
    """Its encoded predictors, as a matrix of one row."""
    actual: float
    """Its encoded outcome, which may be missing."""
    words: str
    """Such as "Row 7"."""


def pick_row(fit: Fit, find_notable: Callable[..., dict[str, int]], key: str) -> PickedRow:
    """Offer any row by its number, and those that `find_notable(model, rows)` names by their places in `rows`."""
    study = fit.study
    rows, places = study.data, study.rows
    notable = fit.result(("notable rows", key), lambda _: find_notable(fit.model, rows), "Picking rows")
    with controls.row():
        which = controls.switch("Row to explain", [*notable, _BY_NUMBER], f"{key}.which")
        if which == _BY_NUMBER:
            place = _row_number(f"{key}.number", len(study.frame), int(places.min()) + 1) - 1
        else:
            place = int(places[notable[which]])
    X, (actual,) = study.encoded([place])
    return PickedRow(place, X, actual, f"Row {place + 1:,}")


def _row_number(key: str, n_rows: int, default: int) -> int:
    number = controls.view(key)
    if type(number) is not int or not 1 <= number <= n_rows:
        number = default
    stored = controls.bound(f"view.{key}", number, partial(controls.set_view, key))
    st.number_input("Row number", 1, n_rows, width=160, **stored)
    return number
