"""One row with some of its values changed. Changes are JSON by column name, so that a link can carry them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.data.dataset import Dataset
from core.data.preparing import Recipe
from core.data.schema import Column, Schema


def changed_row(schema: Schema, row: Floats, changes: Mapping[str, Any], recipe: Recipe) -> Floats:
    """The encoded `row` with `changes`: each a number, a level's label, an ISO date, or None for missing.

    Columns made from a changed one follow it. A change that does not suit its column is passed over.
    """
    cells: dict[str, pd.Series] = {}
    for name in changes.keys() & schema.names:
        value = changes[name]
        if value is None or type(value) in ((int, float) if schema[name].kind == "number" else (str,)):
            with suppress(ValueError, OverflowError):
                cells[name] = _cell(schema[name], value)
    following = recipe.following(cells, schema.names)
    for name in {name for each in following.steps for name in each.node.columns} - cells.keys():
        if name in schema.names:
            column, value = schema[name], row[schema[name].index]
            shown = value if column.kind == "number" else column.show(value)
            cells[name] = _cell(column, None if np.isnan(value) else shown)
    row = row.copy()
    for name, values in following.replay(pd.DataFrame(cells)).frame.items():
        if name in schema.names:
            row[schema[name].index] = schema[name].encode(values)[0]
    return row


def training_range(train: Dataset) -> tuple[Floats, Floats]:
    return np.fmin.reduce(train.X), np.fmax.reduce(train.X)


def beyond(schema: Schema, row: Floats, span: tuple[Floats, Floats]) -> list[Column]:
    """The columns in which the row has a number or a date outside the `training_range`."""
    outside = (row < span[0]) | (row > span[1])
    return [column for column in schema if outside[column.index] and not column.is_category]


def _cell(column: Column, value: Any) -> pd.Series:
    return pd.Series(
        [value], dtype={"number": "float64", "date": "datetime64[s]", "category": "str"}[column.kind]
    )
