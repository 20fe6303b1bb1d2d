"""Columns that nearly give the outcome away: by their values, by being missing, or as two parts of a sum."""

from functools import cached_property

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Array, Floats, Ints, Mask
from core.data.outcome import MAX_CLASSES, infer_task
from core.data.schema import Column, kind_of
from core.data.screening.flag import Flag

_LEAST_ROWS = 20
_MOST_ROWS = 20_000
_MOST_CELLS = 2_000_000
_MOST_PAIRED = 300
_BY_GAPS = 0.8
# The share of the outcome's variation that a column must explain. The best honest predictors in well-known
# tables reach 0.88 (a diamond's weight for its price) and 0.9 (petal width for the species of iris).
_BY_VALUES = {"two classes": 0.88, "classes": 0.93, "number": 0.95}
_QUESTION = "Is it only known afterwards?"


def find_leaks(frame: pd.DataFrame, target: str) -> list[Flag]:
    frame = frame.take(_sample(frame[target], int(np.clip(_MOST_CELLS // frame.shape[1], 1_000, _MOST_ROWS))))
    if len(frame) < _LEAST_ROWS or not (outcome := _Outcome.of(frame[target])):
        return []
    reasons, numeric = {}, {}
    for name, values in frame.drop(columns=target).items():
        x, is_level = _encoded(values), kind_of(values) == "category"
        if reason := outcome.by_gaps(np.isnan(x)) or outcome.by_values(x, is_level):
            reasons[name] = reason
        if kind_of(values) == "number":
            numeric[name] = x
    if not outcome.labels and (pair := _exact_pair(numeric, outcome.y)):
        for name, other in (pair, pair[::-1]):
            reasons[name] = f'gives "{target}" away exactly, together with "{other}".'
    return [Flag(name, "leak", f'"{name}" {reason} {_QUESTION}') for name, reason in reasons.items()]


def _sample(outcome: pd.Series, most: int) -> Ints:
    """About `most` rows that have an outcome, with enough of each rare class to show a leak of it."""
    rows = np.flatnonzero(outcome.notna().to_numpy())
    if len(rows) <= most:
        return rows
    chances = np.full(len(rows), most / len(rows))
    if infer_task(outcome) == "classification":
        codes = pd.factorize(outcome)[0][rows]
        if codes.max() < MAX_CLASSES:
            chances = np.maximum(chances, _LEAST_ROWS / np.bincount(codes)[codes])
    return rows[np.random.default_rng(0).random(len(rows)) < chances]


def _encoded(values: pd.Series) -> Floats:
    if kind_of(values) == "category":
        codes = pd.factorize(values)[0]
        return np.where(codes < 0, np.nan, codes)
    return Column("", 0, kind_of(values), unit=1).encode(values)


class _Outcome:
    def __init__(self, name: str, y: Floats, labels: list[str]) -> None:
        self.name, self.y, self.labels = name, y, labels
        self.codes = y.astype(np.intp) if labels else np.zeros(0, np.intp)
        self.shares = np.bincount(self.codes) / len(y)

    @classmethod
    def of(cls, values: pd.Series) -> "_Outcome | None":
        """None where it does not vary, or cannot be an outcome."""
        codes, levels = pd.factorize(values)
        if len(levels) < 2 or kind_of(values) == "date":
            return None
        if infer_task(values) == "classification":
            labels = [wording.label(level) for level in levels.tolist()]
            return cls(str(values.name), codes.astype(float), labels) if len(labels) <= MAX_CLASSES else None
        y = _standard(_encoded(values))
        return cls(str(values.name), y, []) if y.any() else None

    def explained(self, groups: Ints) -> float:
        """The share of squared error that is saved by guessing each row from the other rows of its group."""
        sizes: Array = np.bincount(groups).astype(np.float64)
        squares: Array
        if self.labels:
            width = len(self.labels)
            counts = np.bincount(groups * width + self.codes, minlength=len(sizes) * width).reshape(-1, width)
            squares, squared_sums = sizes, (counts**2).sum(axis=1)
            total = 1 - float(self.shares @ self.shares)
        else:
            squares, squared_sums = np.bincount(groups, self.y**2), np.bincount(groups, self.y) ** 2
            total = 1.0
        many = sizes > 1
        within = (squares[many] - squared_sums[many] / sizes[many]) * (sizes[many] / (sizes[many] - 1)) ** 2
        return float(1 - (within.sum() + total * (sizes == 1).sum()) / (total * len(groups)))

    def by_gaps(self, missing: Mask) -> str | None:
        if not missing.any() or missing.all():
            return None
        gives_away = self.explained(missing.astype(np.intp)) >= _BY_GAPS
        if not self.labels:
            return f'nearly gives "{self.name}" away, just by being filled in or not.' if gives_away else None
        counts = np.bincount(self.codes[~missing], minlength=len(self.labels))
        top, n_filled = int(counts.argmax()), int(counts.sum())
        # Filled in for one class only, far beyond chance, and for a fair part of that class.
        is_one_sided = counts[top] == n_filled >= 0.1 * self.shares[top] * len(missing)
        if not gives_away and not (is_one_sided and self.shares[top] ** n_filled < 1e-12):
            return None
        others = wording.percent((self.codes[missing] == top).mean())
        return (
            f'{"nearly gives" if gives_away else "partly gives"} "{self.name}" away: '
            f"that is {self.labels[top]} in {wording.percent(counts[top] / n_filled)} of the rows that have "
            f"a value, and in {others} of the rest."
        )

    def by_values(self, x: Floats, is_level: bool) -> str | None:
        known = ~np.isnan(x)
        if not known.any():
            return None
        groups = np.zeros(len(x), np.intp)
        groups[known] = 1 + (x[known] if is_level else np.searchsorted(self._edges(x, known), x[known]))
        share = self.explained(groups)
        if not self.labels and not is_level and share < _BY_VALUES["number"] and self._may_be_in_step(groups):
            share = max(share, self._in_step(x))
        kind = "number" if not self.labels else "two classes" if len(self.labels) == 2 else "classes"
        if share < _BY_VALUES[kind]:
            return None
        share_of = wording.percent(min(round(share, 6), 1))
        return f'nearly gives "{self.name}" away: alone it explains {share_of} of it.'

    def _may_be_in_step(self, bands: Ints) -> bool:
        """Ranking a column is slow. Its bands, with 0 for gaps, rank it closely enough to rule most out."""
        sizes = np.bincount(bands)[1:]
        ranks = np.append(0, sizes.cumsum() - sizes / 2 - sizes.sum() / 2)[bands]
        return bool((ranks @ self._y_ranks) ** 2 > 0.3 * (ranks @ ranks) * len(bands))

    def _in_step(self, x: Floats) -> float:
        """What a column explains that rises or falls with the outcome. Bands blur that in a long tail."""
        by_rank = float(_ranks(x) @ self._y_ranks / len(x)) ** 2
        if by_rank > 0.995:
            return by_rank
        # One huge row can make any two columns look like a straight line, which the ranks expose.
        return float(_standard(x) @ self.y / len(x)) ** 2 if by_rank > 0.9 else 0

    @cached_property
    def _y_ranks(self) -> Floats:
        return _ranks(self.y)

    def _edges(self, x: Floats, known: Mask) -> Floats:
        """Bands of equal size, also cut where a class ends, so that a sharp threshold is not blurred."""
        ordered = np.sort(x[known])
        n_edges = int(np.clip(len(x) // 10, 3, 64))
        edges = ordered[np.linspace(0, len(ordered) - 1, n_edges).astype(np.intp)[1:]]
        if 0 < len(self.labels) <= len(x) / 10:
            highest = np.full(len(self.labels), -np.inf)
            np.maximum.at(highest, self.codes[known], x[known])
            edges = np.concatenate([edges, highest])
        return np.unique(edges)


def _ranks(x: Floats) -> Floats:
    return _standard(pd.Series(x).rank().to_numpy())


def _standard(x: Floats) -> Floats:
    """With mean 0 and variance 1, and 0 for what is missing; all 0 if it does not vary."""
    known = ~np.isnan(x)
    if not known.any() or x[known].min() == x[known].max():
        return np.zeros(len(x))
    x = x / np.abs(x[known]).max()  # Squares of huge numbers would overflow.
    x = np.where(known, x - x[known].mean(), 0)
    return x / x.std()


def _exact_pair(columns: dict[str, Floats], y: Floats) -> tuple[str, str] | None:
    """Two columns of which the outcome is a weighted sum, as a total is of its parts."""
    if len(columns) < 2:
        return None
    X = np.array([_standard(x) for x in columns.values()])
    with_y = X @ y / len(y)
    with_y[with_y**2 > 0.999] = 0  # A copy of the outcome would make a pair with any column.
    closest = np.argsort(-np.abs(with_y))[:_MOST_PAIRED]
    X, with_y = X[closest], with_y[closest]
    between = X @ X.T / len(y)
    apart = 1 - between**2
    explained = with_y[:, None] ** 2 + with_y**2 - 2 * between * np.outer(with_y, with_y)
    explained = np.where(apart > 1e-6, explained / np.maximum(apart, 1e-6), 0)
    explained *= np.outer(with_y != 0, with_y != 0)
    first, second = closest[list(np.unravel_index(explained.argmax(), explained.shape))]
    names = list(columns)
    return (names[first], names[second]) if explained.max() > 0.9999 else None
