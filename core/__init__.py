"""Splitwood's algorithms. docs/library.md describes this interface."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from core import methods
from core.data.dataset import Dataset
from core.data.reading import read_table
from core.data.roles import Roles, from_arguments
from core.data.screening import screen
from core.errors import InputError

__all__ = ["InputError", "fit", "read_table", "screen"]


def fit(
    method: str,
    frame: pd.DataFrame,
    target: str,
    task: str | None = None,
    seed: int = 0,
    positive: Any = None,
    *,
    count: str | None = None,
    weight: str | None = None,
    unit: str | Sequence[str] | None = None,
    time: str | None = None,
    **params: Any,
) -> Any:
    """A `Model` of `target`, trained on every row that has one, with all other columns as predictors.

    `count`, `weight`, `unit` and `time` name the columns that have those roles. None is detected.
    """
    chosen = from_arguments(frame.columns, target, count=count, weight=weight, unit=unit, time=time)
    data = Dataset.from_frame(frame, target, task, positive, Roles.of(chosen) if chosen else None)
    return methods.get(method).fit(data, params, seed)
