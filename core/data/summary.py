"""Each column at a glance: how its values are spread, and how many are missing."""

import itertools
import math
from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core import wording
from core.data.meaning.labels import is_non_answer
from core.data.schema import Column, Kind, kind_of

MOST_LEVELS = 8
_BANDS = 20


@dataclass(frozen=True)
class Summary:
    name: str
    kind: Kind
    n_rows: int
    n_missing: int
    words: str
    """The range, or the levels, or how many there are."""
    labels: list[str]
    """One for each bar: a level, a value, or a band of values."""
    counts: list[int]

    @property
    def missing_share(self) -> float:
        return self.n_missing / self.n_rows


def summarise(values: pd.Series) -> Summary:
    kind = kind_of(values)
    words, labels, counts = "no values", list[str](), list[int]()
    if n_filled := int(values.count()):
        words, labels, counts = _of_levels(values) if kind == "category" else _of_values(values)
    return Summary(str(values.name), kind, len(values), len(values) - n_filled, words, labels, counts)


def _of_levels(values: pd.Series) -> tuple[str, list[str], list[int]]:
    codes = values.cat.codes.to_numpy()
    counts = np.bincount(codes[codes >= 0])
    n_levels = int(np.count_nonzero(counts))
    is_scale = values.cat.ordered and n_levels <= _BANDS
    top = (
        np.flatnonzero(counts)
        if is_scale
        else np.argsort(-counts, kind="stable")[: min(n_levels, MOST_LEVELS)]
    )
    labels = [wording.label(level) for level in values.cat.categories[top]]
    listed = ", ".join(labels)
    fits = len(listed) <= 26 and n_levels == len(labels)
    ranked = [label for label in labels if not is_non_answer(label)] or labels
    ends = " … ".join(wording.shorten(label, 20) for label in (ranked[0], ranked[-1]))
    return (
        listed if fits else ends if is_scale else wording.count(n_levels, "different value"),
        labels,
        counts[top].tolist(),
    )


def _of_values(values: pd.Series) -> tuple[str, list[str], list[int]]:
    column, x = Column.learn(str(values.name), 0, values)
    x = np.sort(x)  # Quicker than to look up each value's band. Gaps go last.
    x = x[: np.searchsorted(x, np.inf)]
    low, high = x[0], x[-1]
    words = column.show(low) if low == high else f"{column.show(low)} to {column.show(high)}"
    is_new = np.append(True, x[1:] != x[:-1])
    if np.count_nonzero(is_new) <= _BANDS:
        starts = np.flatnonzero(is_new)
        labels = [column.show(value) for value in x[starts]]
    else:
        edges = _round_edges(low, high)
        starts = np.append(0, np.searchsorted(x, edges[1:-1]))
        shown = [column.show(edge) for edge in edges]
        # Narrow bands far from 0 differ only in their last digits.
        if column.kind == "number" and len(set(shown)) < len(shown):
            shown = [wording.exact(edge) for edge in edges]
        labels = [f"{start} to {stop}" for start, stop in itertools.pairwise(shown)]
    return words, labels, np.diff(starts, append=len(x)).tolist()


def _round_edges(low: float, high: float) -> list[float]:
    """Edges of up to about twenty equal bands, 1, 2 or 5 times a power of ten wide."""
    rough = max(high / _BANDS - low / _BANDS, abs(high) * 1e-14, 1e-300)
    power = math.floor(math.log10(rough))
    factor = next((factor for factor in (1, 2, 5) if factor * 10.0**power >= rough), 10)
    step = factor * 10.0**power
    # From digits, since 3 * 0.1 is above 0.3, which would then fall into the band before its own.
    edges = [
        float(f"{n * factor}e{power}") for n in range(math.floor(low / step) - 1, math.floor(high / step) + 3)
    ]
    return edges[bisect_right(edges, low) - 1 : bisect_right(edges, high) + 1]
