"""Splitwood's algorithms. docs/library.md describes this interface."""

from typing import Any

import pandas as pd

from core import methods
from core.data.dataset import Dataset
from core.data.reading import read_table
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
    **params: Any,
) -> Any:
    """A `Model` of `target`, trained on every row that has one, with all other columns as predictors."""
    return methods.get(method).fit(Dataset.from_frame(frame, target, task, positive), params, seed)
