"""Reading the columns that a question takes up, and saying which rows it cannot use."""

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats, Mask
from core.data.schema import finite_numbers, kind_of
from core.errors import InputError
from core.questions.kind import Choice

_MOST_WRONG = 0.05
"""Past this share of impossible values, the column is more likely the wrong one than a little dirty."""


def named(frame: pd.DataFrame, choice: Choice, part: str) -> pd.Series:
    """The column that a part of `choice` names."""
    if (name := choice.get(part)) not in frame:
        raise InputError(f'The table has no column "{name}" to use as the {part}.')
    return frame[name]


def amounts(frame: pd.DataFrame, choice: Choice, part: str, target: str) -> Floats:
    """As `named`, for a column of numbers."""
    column = named(frame, choice, part)
    if column.name == target:
        raise InputError(f'"{target}" is the outcome, so it cannot also be the {part}.')
    if kind_of(column) != "number":
        held = "dates" if kind_of(column) == "date" else "text"
        raise InputError(f'"{column.name}" cannot be the {part}: it holds {held}, not numbers.')
    return finite_numbers(column)


def of_kind(frame: pd.DataFrame, kind: str, but: str | None = None) -> list[str]:
    return [str(name) for name, values in frame.items() if name != but and kind_of(values) == kind]


def is_amount(column: pd.Series) -> bool:
    """Whether it could be an exposure or a duration: it varies, and nearly all of it is above zero."""
    values = finite_numbers(column)
    return bool(np.mean(values > 0) > 0.8 and np.mean(values < 0) <= _MOST_WRONG and column.nunique() > 2)


class Sieve:
    """Leaves rows out for one reason after another, and words each reason."""

    def __init__(self, n_rows: int) -> None:
        self.kept, self.cautions = np.ones(n_rows, bool), list[str]()

    def drop(self, rows: Mask, having: str) -> None:
        if (rows := rows & self.kept).any():
            self.kept &= ~rows
            if not self.kept.any():
                raise InputError(f"No row is left once those having {having} are left out.")
            self.cautions.append(f"Left out for having {having}: {wording.count(rows.sum(), 'row')}.")

    def drop_impossible(self, rows: Mask, having: str) -> None:
        rows = rows & self.kept
        where = f"{wording.count(rows.sum(), 'row')}, first in row {rows.argmax() + 1:,}"
        if rows.sum() > _MOST_WRONG * self.kept.sum():
            raise InputError(f"There is {having} in {where}. Correct it, or pick another column.")
        if rows.any():
            self.kept &= ~rows
            self.cautions.append(f"Left out for having {having}: {where}.")

    def applied(self, values: Floats) -> Floats:
        return np.where(self.kept, values, np.nan)
