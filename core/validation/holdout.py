"""Which rows are held out. Saved analyses do not store them, so the same choices must always give the same."""

import numpy as np
import pandas as pd

from core import wording
from core.analysis.choices import Choices
from core.arrays import Ints, Mask
from core.data.dataset import Dataset
from core.data.schema import kind_of, level_codes
from core.errors import InputError
from core.validation.plan import Plan

_LEAST_ROWS = 40
_CROSS_VALIDATED = "Scores are cross-validated: each row is predicted by a model that did not see it."
_FORWARD = "Scores are of the later rows, each predicted by a model that saw only earlier ones."


def held_out(data: Dataset, frame: pd.DataFrame, rows: Ints, choices: Choices) -> tuple[Plan, str]:
    """The plan that `choices` ask for, and a sentence on it. `rows` are the places of `data` in `frame`."""
    crossed = Plan(data)
    if choices.holdout == "none":
        return crossed, _CROSS_VALIDATED if data.times is None else _FORWARD
    if choices.holdout == "random":
        if len(data) < _LEAST_ROWS:
            return crossed, f"With only {len(data)} rows, none can be held out. {_CROSS_VALIDATED}"
        held, how = np.zeros(len(data), bool), "picked at random"
        how = "as the latest" if data.times is not None and data.groups is None else how
        held[crossed.split(choices.holdout_share).test] = True
        if data.outcome.is_class:
            held &= np.isin(data.y, np.unique(data.y[~held]))  # Every class has a row to learn from.
    else:
        held, how = _held_by_column(frame, rows, choices)
        # Copies must not be on both sides. A unit may be, where the user's own division cuts through all of them.
        if data.groups is not None and (whole := held & ~np.isin(data.groups, data.groups[~held])).any():
            held = whole
    if not held.any():
        return crossed, f"There are no rows to hold out {how}. {_CROSS_VALIDATED}"
    if held.all() or not np.ptp(data.y[~held]):
        raise InputError(f'With those rows held out, "{data.outcome.name}" no longer varies among the rest.')
    return Plan(
        data, held
    ), f"Held out to check the results: {wording.count(data.n_cases(held), 'row')}, {how}."


def _held_by_column(frame: pd.DataFrame, rows: Ints, choices: Choices) -> tuple[Mask, str]:
    name = choices.holdout_column
    if name is None or name not in frame:
        raise InputError("Pick the column that decides which rows are held out.")
    values = frame[name].take(rows)
    if choices.holdout == "column":
        return level_codes(values, (choices.holdout_value,)) == 0, f"where {name} is {choices.holdout_value}"
    if kind_of(values) == "category" or not values.count():
        raise InputError(f'"{name}" holds no dates or numbers, so it has no latest rows.')
    last = values.quantile(1 - choices.holdout_share, interpolation="lower")
    return (values > last).to_numpy(), f"as the latest by {name}"
