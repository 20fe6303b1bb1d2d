"""Each column at a glance: how its values are spread, and how many are missing."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats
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
    top = np.argsort(-counts, kind="stable")[: min(n_levels, MOST_LEVELS)]
    labels = [wording.label(level) for level in values.cat.categories[top]]
    listed = ", ".join(labels)
    words = (
        listed
        if len(listed) <= 26 and n_levels == len(labels)
        else wording.count(n_levels, "different value")
    )
    return words, labels, counts[top].tolist()


def _of_values(values: pd.Series) -> tuple[str, list[str], list[int]]:
    column, x = Column.learn(str(values.name), 0, values)
    x = x[~np.isnan(x)]
    low, high = x.min(), x.max()
    words = column.show(low) if low == high else f"{column.show(low)} to {column.show(high)}"
    if len(np.unique(x[:1000])) <= _BANDS and len(distinct := np.sort(pd.unique(x))) <= _BANDS:
        counts = np.bincount(np.searchsorted(distinct, x))
        return words, [column.show(value) for value in distinct], counts.tolist()
    edges = _round_edges(low, high)
    counts = np.bincount(np.searchsorted(edges[1:-1], x, side="right"), minlength=len(edges) - 1)
    shown = [column.show(edge) for edge in edges]
    return (
        words,
        [f"{start} to {stop}" for start, stop in itertools.pairwise(shown)],
        counts.tolist(),
    )


def _round_edges(low: float, high: float) -> Floats:
    """Edges of up to about twenty equal bands, 1, 2 or 5 times a power of ten wide."""
    rough = max(high / _BANDS - low / _BANDS, abs(high) * 1e-14, 1e-300)
    power = 10.0 ** np.floor(np.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return np.arange(np.floor(low / step), np.floor(high / step) + 2) * step
