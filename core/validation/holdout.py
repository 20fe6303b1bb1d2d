"""Which rows are held out. Saved analyses do not store them, so the same choices must always give the same."""

import numpy as np
import pandas as pd

from core import wording
from core.analysis.choices import Choices
from core.arrays import Floats, Ints, Mask
from core.data.outcome import Outcome
from core.data.schema import kind_of, level_codes
from core.errors import InputError
from core.validation import resampling

_LEAST_ROWS = 40


def held_out(
    frame: pd.DataFrame, outcome: Outcome, y: Floats, known: Ints, groups: Ints | None, choices: Choices
) -> tuple[Mask, str]:
    """Which of the `known` rows are held out, and a sentence that says so."""
    nothing, y = np.zeros(len(known), bool), y[known]
    groups = None if groups is None else groups[known]
    if choices.holdout == "none":
        return nothing, "No rows are held out."
    if choices.holdout == "random":
        if len(known) < _LEAST_ROWS:
            return nothing, f"With only {len(known)} rows, none can be held out."
        held, how = resampling.hold_out(y, choices.holdout_share, groups=groups), "picked at random"
        if outcome.is_class:
            held &= np.isin(y, np.unique(y[~held]))  # Every class has a row to learn from.
    else:
        held, how = _held_by_column(frame, known, choices)
        if groups is not None:
            held &= ~np.isin(groups, groups[~held])
    if not held.any():
        return nothing, f"There are no rows to hold out {how}."
    return held, f"Held out to check the results: {wording.count(held.sum(), 'row')}, {how}."


def _held_by_column(frame: pd.DataFrame, known: Ints, choices: Choices) -> tuple[Mask, str]:
    name = choices.holdout_column
    if name is None or name not in frame:
        raise InputError("Pick the column that decides which rows are held out.")
    values = frame[name].take(known)
    if choices.holdout == "column":
        return level_codes(values, (choices.holdout_value,)) == 0, f"where {name} is {choices.holdout_value}"
    if kind_of(values) == "category" or not values.count():
        raise InputError(f'"{name}" holds no dates or numbers, so it has no latest rows.')
    last = values.quantile(1 - choices.holdout_share, interpolation="lower")
    return (values > last).to_numpy(), f"as the latest by {name}"
