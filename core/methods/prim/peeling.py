"""Peeling one box, and choosing by cross-validation how far to go."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from core.arrays import Array, Floats, Ints
from core.conditions import Condition, merged
from core.data.dataset import Dataset
from core.data.weighting import cases_by
from core.errors import InputError
from core.methods.prim.bins import MOST_VALUES, Bins
from core.methods.prim.kernel import LEVELS, LOWER, MISSING, MOST_WEIGHT, PRESENT, peel
from core.methods.prim.limits import Box, with_levels
from core.methods.prim.objective import Aim, least_rows
from core.params import Settings
from core.runtime.memory import reserve
from core.runtime.threads import Progress, parallel_map, quiet
from core.validation.plan import Pair

N_FOLDS = 5
_MOST_LEVELS_LISTED = 25_000_000
_BYTES_A_LEVEL, _BYTES_A_BIN = 80, 50
_PLENTY = 400
MOST_CHANCE = 0.003
"""How surely a box must beat the overall mean on unseen rows. It is strict since every step gets a try."""


@dataclass(frozen=True, eq=False)
class Peeling:
    peels: tuple[Condition, ...]
    """What each step keeps."""
    figures: dict[str, Any]
    """For the whole and for each step: `n_rows`, `support`, `mean`, `coverage`, `column`, and the
    cross-validated `cv_mean` with its `cv_error`."""
    chosen: int
    """The step that cross-validation picks; 0 if no box stands out."""
    shares: Floats
    """Each step's share of the weight that the peeling began with."""

    @property
    def trajectory(self) -> pd.DataFrame:
        return pd.DataFrame(self.figures)

    def box(self, step: int) -> Box:
        return merged(self.peels[:step])

    def steps_survived(self, X: Floats) -> Ints:
        """For each row, the last step whose box holds it."""
        survived, rows = np.zeros(len(X), np.intp), np.arange(len(X))
        for step, condition in enumerate(self.peels, 1):
            rows = rows[condition.passes(X[:, condition.column.index][rows])]
            survived[rows] = step
        return survived


class _Run(NamedTuple):
    peels: Array
    """As `peel` gives them."""
    survived: Ints
    """Each row's last step in the box."""
    bin_steps: Array
    """The step at which each bin leaves."""


@dataclass(frozen=True, eq=False)
class Peeler:
    data: Dataset
    bins: Bins
    aim: Aim
    alpha: float
    min_support: float

    @classmethod
    def of(cls, data: Dataset, settings: Settings, progress: Progress = quiet) -> "Peeler":
        _require_memory_for_levels(data, settings["peel_alpha"])
        n_bins = min(len(data), MOST_VALUES) * len(data.schema)
        reserve("bins", data.X.nbytes + _BYTES_A_BIN * n_bins)
        aim = Aim.of(data, settings["direction"])
        return cls(data, Bins.of(data, progress), aim, settings["peel_alpha"], settings["min_support"])

    def peels(self, rows: Ints, share: float = 1.0) -> tuple[tuple[Condition, ...], Ints]:
        """The conditions that peel `rows`, a `share` of the weight on offer, and each row's last step in the box."""
        peels, survived, bin_steps = self._run(rows, np.ones(len(self.aim.values), bool), share)
        conditions = (
            self._condition(step, bin_steps, j, kind, last, kept)
            for step, (j, kind, last, kept) in enumerate(peels.tolist(), 1)
        )
        return tuple(conditions), survived

    def search(self, rows: Ints, pairs: Sequence[Pair], progress: Progress = quiet) -> Peeling:
        """Peel `rows`, and once more for each pair to see how such boxes do on unseen rows."""
        aim = self.aim.take(rows)
        conditions, survived = self.peels(rows)
        table = self._trajectory(rows, survived, len(conditions))
        shares = shares_inside(survived, aim.weights, len(conditions) + 1)
        tested, steps = self.unseen_steps(rows, pairs[: self._folds_needed(aim)], shares, progress)
        unseen = inside_each(self.aim.take(tested).sums(steps, len(shares)))
        means, errors = unseen[1] / np.where(unseen[0], unseen[0], np.nan), aim.standard_error(unseen)
        sound = aim.chance(unseen, self.aim.total()) < MOST_CHANCE
        table["column"] = ["", *(condition.column.name for condition in conditions)]
        table["cv_mean"], table["cv_error"] = aim.as_outcome(means), errors * abs(aim.scale)
        return Peeling(conditions, table, _largest_near_best(means, errors, sound), shares)

    def unseen_steps(
        self, rows: Ints, pairs: Sequence[Pair], shares: Floats, progress: Progress = quiet
    ) -> tuple[Ints, Ints]:
        """The pairs' test rows among `rows`, and each one's last step in the boxes peeled on its training rows.

        Pairs take different steps, so their boxes are matched by size to those that hold these `shares` of `rows`.
        """
        aim = self.aim.take(rows)

        def work(pair: Pair) -> Ints:
            learns, tested = pair.masks(len(self.aim.values))
            seen, unseen = learns[rows], tested[rows]
            peels, survived, _ = self._run(rows, learns, aim.weights[seen].sum() / (aim.weights.sum() or 1))
            matched = _nearest(shares_inside(survived[seen], aim.weights[seen], len(peels) + 1), shares)
            return np.array([rows[unseen], np.searchsorted(matched, survived[unseen], "right") - 1])

        tested, steps = np.hstack([np.empty((2, 0), np.intp), *parallel_map(work, pairs, progress)])
        return tested[steps >= 0], steps[steps >= 0]

    def _trajectory(self, rows: Ints, survived: Ints, n_steps: int) -> dict[str, Any]:
        """Each step's figures. Support and coverage are shares of all rows, with earlier boxes' too."""
        aim, sizes = self.aim.take(rows), row_sizes(self.data)
        weights, totals, cases = (
            inside_each(np.bincount(survived, each, n_steps + 1))
            for each in (aim.weights, aim.weights * aim.values, aim.cases)
        )
        return {
            "n_rows": inside_each(cases_by(self.data, survived, n_steps + 1, rows)),
            "support": inside_each(np.bincount(survived, sizes[rows], n_steps + 1)) / sizes.sum(),
            "mean": aim.as_outcome(totals / np.where(weights, weights, np.nan)),
            "coverage": cases / (self.aim.cases.sum() or np.nan),
        }

    @cached_property
    def _kernel_weights(self) -> tuple[Floats, int]:
        """The weights on a scale where rounding them loses little, and what one observation then weighs."""
        weights, total = self.aim.weights, self.aim.weights.sum()
        is_whole = (self.data.weights is None or self.data.counted) and total <= MOST_WEIGHT
        scale = 1.0 if is_whole else MOST_WEIGHT / total
        return weights * scale, max(round(scale * self.aim.variance_weights.sum() / total), 1)

    def _folds_needed(self, aim: Aim) -> int:
        """All of them, unless fewer already hold plenty of rows for the smallest box, and of either class."""
        scarcest = least_rows(len(self.aim.values), self.min_support)
        if aim.is_rate:
            scarcest = min(scarcest, int(aim.values.sum()), int((1 - aim.values).sum()))
        return min(math.ceil(N_FOLDS * _PLENTY / max(scarcest, 1)), N_FOLDS)

    def _run(self, rows: Ints, in_training: Array, share: float) -> _Run:
        least = least_rows(share * self._kernel_weights[0].sum(), self.min_support)
        if not self.data.outcome.recast:
            return self._peel(rows, in_training, least)
        # Each slice towards a small group gains less than noise does, so the first column is chosen by its end.
        runs = [self._peel(rows, in_training, least, j) for j in range(len(self.bins.schema))]
        merits = [self._merits(rows, in_training, run) for run in runs]
        column = int(np.argmax([each.max() for each in merits]))
        first, n_steps = runs[column], int(merits[column].argmax())
        inside = first.survived >= n_steps
        rest, survived = self._peel(rows[inside], in_training, least), first.survived.copy()
        survived[inside] = n_steps + rest.survived
        bin_steps = rest.bin_steps.astype(np.intp) + n_steps
        gone = np.flatnonzero(first.bin_steps <= n_steps)
        bin_steps[gone] = first.bin_steps[gone]
        return _Run(np.vstack([first.peels[:n_steps], rest.peels]), survived, bin_steps)

    def _merits(self, rows: Ints, in_training: Array, run: _Run) -> Floats:
        """For each step, in proportion to the z score of its box against the rows outside."""
        aim = self.aim.take(rows[seen := in_training[rows]])
        weights, totals = inside_each(aim.sums(run.survived[seen], len(run.peels) + 1)[:2])
        shares = weights / (weights[0] or 1)
        return (totals - shares * totals[0]) / np.sqrt(np.maximum(shares * (1 - shares), 1e-9))

    def _peel(self, rows: Ints, in_training: Array, least: int, column: int | None = None) -> _Run:
        """On all columns, or on one."""
        bins, (weights, unit) = self.bins, self._kernel_weights
        first, past = (0, len(bins.schema)) if column is None else (column, column + 1)
        peels, row_steps, bin_steps = peel(
            bins.of_rows if column is None else bins.by_column[column].reshape(-1, 1),
            bins.by_column[first:past],
            bins.starts[first : past + 1],
            bins.kinds[first:past] > 0,
            self.aim.values,
            weights,
            rows.astype(np.uint32),
            in_training,
            self.alpha,
            least,
            unit,
        )
        peels[:, 0] += first
        return _Run(peels, np.minimum(row_steps[rows] - 1, len(peels)), bin_steps)

    def _condition(self, step: int, bin_steps: Array, j: int, kind: int, last: int, kept: int) -> Condition:
        column, start = self.bins.schema[j], self.bins.starts[j]
        if kind == LEVELS:
            stays = bin_steps[start : self.bins.starts[j + 1]] > step
            levels = np.flatnonzero(stays[: len(column.levels)]).tolist()
            return with_levels(column, levels, column.has_missing and stays[-1])
        if kind == MISSING:
            return Condition(column)
        if kind == PRESENT:
            return Condition.only_missing(column)
        if kind == LOWER:
            return Condition(column, low=self.bins.cut(j, last, kept), missing=column.has_missing)
        return Condition(column, high=self.bins.cut(j, kept, last), missing=column.has_missing)


def _require_memory_for_levels(data: Dataset, alpha: float) -> None:
    """Each peel of a category lists the levels that stay, and takes off about `alpha` of them."""
    column = max(data.schema, key=lambda column: len(column.levels))
    n_listed = len(column.levels) / alpha
    if n_listed > _MOST_LEVELS_LISTED:
        raise InputError(
            f'Such small peels of the {len(column.levels):,} levels of "{column.name}" would take too much '
            "memory. Peel more at a time, or leave the column out."
        )
    reserve("levels", _BYTES_A_LEVEL * n_listed)


def row_sizes(data: Dataset) -> Floats:
    """What support is a share of: the weights that roles gave, without a recast question's precisions."""
    return data.extra["weight"] if data.outcome.recast else data.w


def inside_each(by_last_step: Array) -> Array:
    """Sums over the rows by their last step in the box, as sums over each step's box."""
    return by_last_step[..., ::-1].cumsum(axis=-1)[..., ::-1]


def shares_inside(survived: Ints, weights: Floats, n_steps: int) -> Floats:
    """The share of the rows' weight in each step's box."""
    sizes = inside_each(np.bincount(survived, weights, n_steps))
    return sizes / (sizes[0] or 1)


def _nearest(sizes: Floats, wanted: Floats) -> Ints:
    """For each wanted size, the place of the nearest by ratio among `sizes`, which fall."""
    return np.searchsorted(-np.sqrt(sizes[:-1] * sizes[1:]), -wanted)


def _largest_near_best(means: Floats, errors: Floats, sound: Array) -> int:
    """The first sound step within one standard error of the best. The best alone is about half the size."""
    if not sound.any():
        return 0
    best = np.where(sound, means, -np.inf).argmax()
    return int((sound & (means >= means[best] - errors[best] - 1e-12)).argmax())
