"""Boxes as the user changes them, and as JSON that names columns and levels, so that it can be saved."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from core import wording
from core.arrays import Floats
from core.conditions import Condition, merged
from core.data.schema import Column, Schema
from core.errors import InputError
from core.explain.plane import Axis
from core.methods.prim.bins import cut
from core.methods.prim.limits import Box, is_open, limits_of, off_values, with_levels
from core.methods.prim.settings import MOST_BOXES

_UNREADABLE = "The saved boxes are not in a form that Splitwood can read."


def as_json(boxes: Sequence[Box]) -> list[list[dict[str, Any]]]:
    return [[_written(condition) for condition in box] for box in boxes]


def boxes_from(edits: Any, schema: Schema) -> tuple[Box, ...]:
    """The boxes in JSON from a file or a link, where anything may be wrong."""
    if not isinstance(edits, list) or len(edits) > MOST_BOXES or not all(isinstance(b, list) for b in edits):
        raise InputError(_UNREADABLE)
    return tuple(merged(_read(entry, schema) for entry in box) for box in edits if box)


def with_box(boxes: Sequence[Box], place: int, box: Box) -> tuple[Box, ...]:
    """`boxes` with this one at `place`, which may be one past the end. A box with no limit is removed."""
    return (*boxes[:place], *([box] if box else []), *boxes[place + 1 :])


def with_condition(box: Box, condition: Condition) -> Box:
    """`box` with this condition in place of any other on its column."""
    by_column = {each.column.index: each for each in (*box, condition)}
    return tuple(each for each in by_column.values() if not is_open(each))


def without_limit(box: Box, place: int) -> Box:
    """`box` without one of `limits_of(box)`."""
    return merged(limit for at, limit in enumerate(limits_of(box)) if at != place)


def dragged(axis: Axis, start: float, stop: float, values: Floats) -> Condition:
    """The condition for a stretch of a picture's axis. `values` are the column's training values."""
    column, (start, stop) = axis.column, sorted((start, stop))
    if column.is_category:
        inside = axis.values[(axis.centres >= start) & (axis.centres <= stop)]
        if len(inside) == len(axis.values):
            return Condition(column, missing=True)
        return with_levels(
            column, inside[~np.isnan(inside)].astype(int).tolist(), bool(np.isnan(inside).any())
        )
    # A hand is steady to about a hundredth of the axis, so the limit may be the roundest number that near.
    unit = axis.position(np.ones(1))[0]
    slack = (axis.edges[-1] - axis.edges[0]) / unit / 200
    low, high = (off_values(column, _round_near(column, end / unit, slack), values) for end in (start, stop))
    # Up to the edge of the picture means beyond it too.
    if low < np.fmin.reduce(values) or start / unit <= axis.edges[0] / unit + slack:
        low = -math.inf
    if high >= np.fmax.reduce(values) or stop / unit >= axis.edges[-1] / unit - slack:
        high = math.inf
    return Condition(column, low, high, missing=(low, high) == (-math.inf, math.inf))


def stops(condition: Condition, values: Floats) -> list[float]:
    """Round places for a numeric limit, about evenly spread over the rows, with its own and both infinities."""
    values = values[:: len(values) // 20_000 + 1]
    values = np.sort(values[~np.isnan(values)])
    marks = np.unique(values[np.linspace(0, len(values) - 1, 60).astype(int)]) if len(values) else values
    column = condition.column
    cuts = [off_values(column, cut(column, below, above), values) for below, above in pairwise(marks)]
    return sorted({-math.inf, *cuts, condition.low, condition.high, math.inf})


def _round_near(column: Column, value: float, slack: float) -> float:
    if column.whole and slack < 0.5:
        return math.floor(value)
    return cut(column, value - slack, max(value + slack, np.nextafter(value, math.inf)))


def _written(condition: Condition) -> dict[str, Any]:
    column = condition.column
    entry: dict[str, Any] = {"column": column.name, "missing": bool(condition.missing)}
    if column.is_category:
        kept = condition.passes(np.arange(len(column.levels), dtype=np.float64))
        return entry | {"levels": [wording.label(column.levels[code]) for code in np.flatnonzero(kept)]}
    if condition.low >= condition.high:
        return entry | {"levels": []}
    # Dates are saved in seconds: other training rows may be encoded in another unit.
    unit = column.unit if column.kind == "date" else 1
    ends = {"over": condition.low, "at most": condition.high}
    return entry | {name: float(end) * unit for name, end in ends.items() if math.isfinite(end)}


def _read(entry: Any, schema: Schema) -> Condition:
    if not isinstance(entry, dict) or not isinstance(entry.get("column"), str):
        raise InputError(_UNREADABLE)
    if entry["column"] not in schema.names:
        raise InputError(f'A box has a limit on "{entry["column"]}", which is not among the predictors.')
    column, levels, missing = schema[entry["column"]], entry.get("levels"), entry.get("missing") is True
    if column.is_category != isinstance(levels, list) and levels != []:
        raise InputError(f'A box has a limit on "{column.name}", which now holds another kind of value.')
    if levels is not None and column.is_category:
        named = set(map(str, levels))
        codes = [code for code, level in enumerate(column.levels) if wording.label(level) in named]
        return with_levels(column, codes, missing)
    if levels is not None:
        return replace(Condition.only_missing(column), missing=missing)
    ends = [entry[name] for name in ("over", "at most") if name in entry]
    if not all(type(end) in (int, float) and abs(end) < 1e308 for end in ends):
        raise InputError(_UNREADABLE)
    unit = column.unit if column.kind == "date" else 1
    if column.kind == "date" and any(abs(end) > 2e11 for end in ends):
        raise InputError(_UNREADABLE)
    low, high = entry.get("over", -math.inf) / unit, entry.get("at most", math.inf) / unit
    return Condition(column, low, high, missing=missing)
