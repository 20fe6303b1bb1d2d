"""Any table as a matrix of centred numbers, for the models that add up their columns.

The matrix starts with a column of ones. A number or date is standardised, with its mean where it is
missing and a flag for that. A category has a flag for each level. One with too many levels for that is
replaced by each level's mean outcome, drawn towards the overall mean. An unseen level is the average level.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset
from core.data.schema import Column
from core.data.weighting import effective_weights
from core.validation.plan import Plan

MOST_FLAGS = 50
_MOST_FLAGS_IN_ALL = 300
_MOST_CLASS_MEANS = 8
_FOLDS = 10
_BLOCK_CELLS = 2_000_000
_FARTHEST = 1e9
"""In standard deviations. It keeps a wild new value from overflowing."""


def centre_and_scale(values: Floats, weights: Floats | None = None) -> tuple[float, float]:
    """The mean and standard deviation (1 if there is none), also of numbers whose squares overflow."""
    if len(values) == 0 or values.min() == values.max():
        return float(values[0]) if len(values) else 0.0, 1.0
    size = np.abs(values).max()
    shrunk = values / size
    mean = np.average(shrunk, weights=weights)
    return float(mean * size), float(np.sqrt(np.average((shrunk - mean) ** 2, weights=weights)) * size) or 1.0


@dataclass(frozen=True, eq=False)
class NumberTerm:
    column: Column
    centre: float
    scale: float
    missing_share: float

    @property
    def width(self) -> int:
        return 1 + (self.missing_share > 0)

    def write(self, values: Floats, out: Floats) -> None:
        missing = np.isnan(values)
        with np.errstate(over="ignore"):  # An overflow is clipped like any other far value.
            np.clip((values - self.centre) / self.scale, -_FARTHEST, _FARTHEST, out=out[:, 0])
        out[missing, 0] = 0
        if self.missing_share:
            out[:, 1] = missing - self.missing_share


@dataclass(frozen=True, eq=False)
class LevelTerm:
    column: Column
    table: Floats
    """A row for each level, then one for unseen levels and one for missing."""

    @property
    def width(self) -> int:
        return self.table.shape[1]

    def write(self, values: Floats, out: Floats) -> None:
        out.T[:] = self.table.T.take(_slots(self.column, values), axis=1)


Term = NumberTerm | LevelTerm


@dataclass(frozen=True, eq=False)
class Design:
    terms: tuple[Term, ...]
    """One for each predictor, in order."""

    @classmethod
    def learn(cls, data: Dataset, seed: int = 0) -> tuple["Design", Floats]:
        """The design, and the matrix to train on.

        That matrix takes each row's level means from other rows than itself. Otherwise a column of random
        codes would seem to predict the outcome.
        """
        terms: list[Term] = []
        unseen_means: dict[int, Floats] = {}
        flagged = _flagged(data)
        folds = cache(lambda: Plan(data).fold_numbers(_FOLDS, seed))
        for column in data.schema:
            values = data.X[:, column.index]
            if not column.is_category:
                present = ~np.isnan(values)
                weights = None if data.weights is None else data.weights[present]
                missing_share = 1 - data.mean(present * 1.0)
                terms.append(NumberTerm(column, *centre_and_scale(values[present], weights), missing_share))
                continue
            slots = _slots(column, values)
            counts = np.bincount(slots, data.weights, len(column.levels) + 2)
            if column.index in flagged:
                table = _flags(counts)
            else:
                table, unseen_means[column.index] = _level_means(data, slots, len(counts), folds())
            terms.append(LevelTerm(column, table))
        design = cls(tuple(terms))
        Z = design.matrix(data.X)
        for index, means in unseen_means.items():
            Z[:, design.spans[index]] = means
        return design, Z

    @cached_property
    def spans(self) -> list[slice]:
        """Each predictor's columns in the matrix."""
        ends = np.cumsum([1, *(term.width for term in self.terms)]).tolist()
        return list(map(slice, ends[:-1], ends[1:]))

    @property
    def width(self) -> int:
        return self.spans[-1].stop

    def matrix(self, X: Floats) -> Floats:
        Z = np.ones((len(X), self.width), order="F")
        for term, span in zip(self.terms, self.spans, strict=True):
            term.write(X[:, term.column.index], Z[:, span])
        return Z

    def apply(self, work: Callable[[Floats], Floats], X: Floats) -> Floats:
        """`work` on the matrix of `X`, in blocks of rows so that the whole matrix is never held."""
        step = max(_BLOCK_CELLS // self.width, 1)
        return np.concatenate([work(self.matrix(X[at : at + step])) for at in range(0, len(X) or 1, step)])


def design_width(data: Dataset) -> int:
    """An upper bound on the width of the matrix, to check memory before it is built."""
    flagged, means = _flagged(data), min(data.outcome.width, _MOST_CLASS_MEANS)
    return 1 + sum(
        _flag_count(c) if c.index in flagged else means if c.is_category else 1 + c.has_missing
        for c in data.schema
    )


def _slots(column: Column, values: Floats) -> Ints:
    return np.fmin(values, len(column.levels) + 1).astype(np.intp)


def _flag_count(column: Column) -> int:
    levels = len(column.levels) + column.has_missing
    return levels if levels > 2 else 1


def _flagged(data: Dataset) -> set[int]:
    """The categories that get a flag for each level: those with the fewest, while there is room."""
    room, flagged = _MOST_FLAGS_IN_ALL, set()
    for column in sorted((column for column in data.schema if column.is_category), key=_flag_count):
        flags = _flag_count(column)
        if flags == 1 or flags <= min(room, MOST_FLAGS):
            flagged.add(column.index)
            room -= flags
    return flagged


def _flags(counts: Array) -> Floats:
    """Not scaled, so that a ridge draws a rare level to the average more than a common one."""
    seen = np.flatnonzero(counts)
    own = seen if len(seen) > 2 else seen[-1:]
    return ((np.arange(len(counts))[:, None] == own) - counts[own] / counts.sum()) * (counts > 0)[:, None]


def _level_means(data: Dataset, slots: Ints, n_slots: int, folds: Ints) -> tuple[Floats, Floats]:
    """Each level's shrunk mean of the standardised outcome, and each row's as the other folds have it."""
    if data.outcome.is_class:
        common = np.argsort(-data.baseline, kind="stable")[:_MOST_CLASS_MEANS]
        outcomes = [(data.codes == k).astype(np.float64) for k in (common if len(common) > 2 else common[:1])]
    else:
        outcomes = [data.y]
    cells = slots * _FOLDS + folds
    table, by_row = [], []
    for outcome in outcomes:
        centre, scale = centre_and_scale(outcome, data.weights)
        standard = (outcome - centre) / scale
        weights = effective_weights(data, standard**2)
        cell_counts, cell_sums = (
            np.bincount(cells, each, n_slots * _FOLDS).reshape(-1, _FOLDS)
            for each in (weights, weights * standard)
        )
        counts, sums = cell_counts.sum(axis=1), cell_sums.sum(axis=1)
        prior = _prior_rows(sums, counts)
        table.append(sums / (counts + prior))
        by_row.append(((sums[:, None] - cell_sums) / (counts[:, None] - cell_counts + prior)).ravel()[cells])
    return np.column_stack(table), np.column_stack(by_row)


def _prior_rows(sums: Floats, counts: Floats) -> float:
    """The variance within levels over that between them, by moments: how many rows the mean is worth."""
    n_rows, n_levels = counts.sum(), np.count_nonzero(counts)
    explained = (sums**2 / np.where(counts, counts, 1)).sum()
    within = max(n_rows - explained, 0) / max(n_rows - n_levels, 1)
    between = (explained - (n_levels - 1) * within) / max(n_rows - (counts**2).sum() / n_rows, 1)
    return float(max(within, 0.01) / max(between, 1e-6))
