"""Picking one row of the table to explain."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.analysis.study import Study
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
            place = by_number(
                study, f"{key}.number", f"view.{key}.number", partial(controls.set_view, f"{key}.number")
            )
        else:
            place = int(places[notable[which]])
    X, (actual,) = study.encoded([place])
    return PickedRow(place, X, actual, f"Row {study.row_numbers[place]:,}")


def by_number(study: Study, key: str, widget: str, store: Callable[[int], None], width: int = 160) -> int:
    """The place in `study.frame` of the row whose number the view holds. Rows that a filter dropped are skipped."""
    numbers, asked = study.row_numbers, controls.view(key)
    is_sound = type(asked) is int and 1 <= asked <= int(numbers[-1])
    place = int(numbers.searchsorted(asked) if is_sound else study.rows.min())
    number = int(numbers[place])

    def move(to: int) -> None:
        store(to if to > number else int(numbers[numbers.searchsorted(to, "right") - 1]))

    st.number_input(
        "Row number", int(numbers[0]), int(numbers[-1]), width=width, **controls.bound(widget, number, move)
    )
    return place
