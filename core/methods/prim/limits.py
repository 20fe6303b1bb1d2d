"""A box, its limits, and the rows on which it is judged."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Mask
from core.conditions import Condition, Rule
from core.data.schema import Column
from core.methods.prim.bins import cut
from core.methods.prim.objective import Aim

Box = tuple[Condition, ...]
"""One condition a column."""


@dataclass(frozen=True, eq=False)
class Field:
    """Where a box is judged: the training rows, of which earlier boxes have left those that are `free`."""

    X: Floats
    aim: Aim
    free: Mask

    def inside(self, box: Box) -> Mask:
        return Rule(box).mask(self.X) & self.free


def with_levels(column: Column, levels: Iterable[int], missing: bool) -> Condition:
    """A set of levels. Unseen ones pass if it reads "not a or b", so that the words hold for them too."""
    inside = frozenset(levels)
    reads_as_not = len(inside) > max(3, len(column.levels) / 2) or len(inside) == len(column.levels)
    return Condition(
        column, levels=inside | {len(column.levels)} if reads_as_not else inside, missing=bool(missing)
    )


def off_values(column: Column, end: float, values: Floats) -> float:
    """A limit that parts `values` as `end` does, moved into the gap above if it is one of them."""
    above = values[values > end]
    return cut(column, end, np.min(above)) if len(above) and (values == end).any() else end


def limits_of(box: Box) -> list[Condition]:
    """The box's conditions, with the two ends of a range apart."""
    limits = []
    for each in box:
        if math.isfinite(each.low) and math.isfinite(each.high):
            limits += [replace(each, high=math.inf), replace(each, low=-math.inf)]
        else:
            limits.append(each)
    return limits


def side_of(limit: Condition) -> tuple[int, str]:
    """What makes two limits the same one, wherever they stand."""
    side = "low" if math.isfinite(limit.low) else "high" if math.isfinite(limit.high) else "set"
    return limit.column.index, side


def is_open(limit: Condition) -> bool:
    """Whether it keeps out nothing that its column held in training."""
    column = limit.column
    all_levels = limit.levels is None or limit.levels >= set(range(len(column.levels)))
    whole_range = limit.low == -math.inf and limit.high == math.inf
    return all_levels and whole_range and (limit.missing or not column.has_missing)
