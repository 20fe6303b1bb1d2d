"""The best split of a scale into two ranges.

The tree engine can only cut a scale's codes. Here a range may also wrap round a cycle, as "Nov to Feb" does,
and each level that is off the scale takes the side that suits it.
"""

from itertools import combinations, product

import numpy as np

from core.arrays import Array, Floats, Ints, Mask
from core.data.schema import Column, Scale
from core.tree.split import Split

_MOST_FREE = 5
"""Levels off the scale, counting missing, whose sides are tried in every combination. The rest go together."""


def between_squares(left: Array, left_weight: Array, weight: float) -> Floats:
    """A split's between-groups sum of squares, from one side's weighted sums of centred targets."""
    return (left**2).sum(axis=-1) * weight / np.maximum(left_weight * (weight - left_weight), 1e-300)


def best_ranges(
    column: Column, scale: Scale, values: Floats, Y: Floats, w: Floats, least_rows: int
) -> tuple[float, Split] | None:
    """For a node's encoded `values`, centred targets and weights: the `between_squares`, and the split."""
    n_slots = len(column.levels) + 1
    slots = np.fmin(values, n_slots - 1).astype(np.intp)
    counts = np.bincount(slots, minlength=n_slots)
    sides = _candidates(scale, counts)
    sizes = sides @ counts
    sides = sides[np.minimum(sizes, len(values) - sizes) >= least_rows]
    if not len(sides):
        return None
    sums = np.column_stack([np.bincount(slots, w * target, n_slots) for target in Y.T])
    gains = between_squares(sides @ sums, sides @ np.bincount(slots, w, n_slots), w.sum())
    best = sides[gains.argmax()]
    groups = tuple(frozenset(np.flatnonzero(side[:-1]).tolist()) for side in (best, ~best))
    larger = int(best @ counts < len(values) / 2)
    missing = int(not best[-1]) if counts[-1] else larger
    return float(gains.max()), Split(column.index, groups=groups, missing=missing, other=larger)


def _candidates(scale: Scale, counts: Ints) -> Mask:
    """Splits by slots (each level, then missing): whether the slot goes left."""
    ranked, present = np.arange(scale.size), counts[: scale.size] > 0
    if scale.kind == "cycle" and present.all():
        spans = [
            (ranked < start) | (ranked >= stop) for start, stop in combinations(range(1, scale.size + 1), 2)
        ]
    else:
        places = (ranked - _first_on_cycle(present)) % scale.size if scale.kind == "cycle" else ranked
        spans = [places < stop for stop in range(1, scale.size)]
    spans.append(np.ones(scale.size, bool))
    off_scale = counts[scale.size :]
    bit_of = np.minimum(np.cumsum(off_scale > 0) - 1, _MOST_FREE - 1).clip(0)
    choices = np.array(list(product((True, False), repeat=bit_of.max() + 1)))[:, bit_of]
    return np.hstack([np.repeat(spans, len(choices), axis=0), np.tile(choices, (len(spans), 1))])


def _first_on_cycle(present: Mask) -> int:
    """The level after the widest gap. An earlier split has opened the cycle there, so it is now a line."""
    codes = np.flatnonzero(present)
    return int(codes[np.diff(codes, prepend=codes[-1] - len(present)).argmax()]) if len(codes) else 0
