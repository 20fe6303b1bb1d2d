"""Which columns the outcome differs by beyond chance: alone, beside the others, or in pairs.

The three levels add up to 5%, which bounds the chance of naming any column of pure noise.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset
from core.data.weighting import variance_weights
from core.findings.additive import Additive, contrasts
from core.validation.association import Association, Binned, Response, Tester, rank_scores
from core.validation.mean_test import MeanTester
from core.validation.serial import Innovations
from core.validation.skew import winsorised

LEVEL_ALONE, LEVEL_BESIDE, LEVEL_PAIRS = 0.04, 0.005, 0.005
MOST_MODELLED = 30
"""How many of the strongest columns are set against each other."""
_MOST_ROWS = 30_000
"""For all but the tests of single columns, which take every row."""
MOST_TARGETS = 3
_MOST_PAIR_CELLS, _MOST_PAIR_CONTRASTS, _MOST_PAIRS = 1_500_000, 600, 5
_LEAST_PAIR_ROWS = 40
_SAME = 0.98


@dataclass(frozen=True, eq=False)
class Interaction:
    """Two columns, each of which changes what the other means."""

    first: int
    second: int
    contrast: Floats
    """For each code of `second`, a score: the effect of `first` rises with it."""
    target: int
    """Which of `core.findings.additive.targets` shows it."""
    strength: float


@dataclass(frozen=True, eq=False)
class Evidence:
    data: Dataset

    @cached_property
    def table(self) -> Binned:
        return Binned(self.data)

    @cached_property
    def y(self) -> Floats:
        return winsorised(self.data)

    @cached_property
    def response(self) -> Response:
        is_class = self.data.outcome.is_class
        return Response(self.data.codes) if is_class else Response.of_number(self.y, by_ranks=True)

    def tester(self, rows: Ints | None = None, table: Binned | None = None) -> Tester | MeanTester:
        """Of the outcome, on all rows or some, against the data's columns or those of `table`."""
        if self.data.outcome.recast:
            return MeanTester(table or self.table, self.y, rows)
        return Tester(table or self.table, self.response, rows)

    @cached_property
    def sample(self) -> Ints:
        n_rows = len(self.data)
        return np.sort(np.random.default_rng(0).choice(n_rows, min(n_rows, _MOST_ROWS), replace=False))

    @cached_property
    def columns(self) -> list[int]:
        """Every column that is named, apart from twins."""
        paired = [column for pair in self.interactions for column in (pair.first, pair.second)]
        return list(dict.fromkeys([*self.alone, *self.beside, *paired]))

    @cached_property
    def alone(self) -> list[int]:
        """Those that the outcome differs by, the strongest first. Of twins, one stands for all."""
        others = {twin for twins in self.twins.values() for twin in twins}
        return [column for column in self._significant if column not in others]

    @cached_property
    def twins(self) -> dict[int, list[int]]:
        """For the first in the table of some columns that carry the same information, the others."""
        found: dict[int, list[int]] = {}
        for column in sorted(self._significant[: 2 * MOST_MODELLED]):
            if (first := next((first for first in found if self._are_twins(first, column)), None)) is None:
                found[column] = []
            else:
                found[first].append(column)
        return found

    @cached_property
    def beside(self) -> list[int]:
        """Those that show only once the columns in `alone` are allowed for."""
        rest = sorted(set(range(len(self.data.schema))).difference(self._significant))
        if not (self.alone and rest):
            return []
        table = self.table if len(self.sample) == len(self.data) else Binned(self.data.take(self.sample))
        testers = [
            MeanTester(table, each)
            if self.data.outcome.recast
            else Tester(table, Response.of_number(each, by_ranks=False))
            for each in self._residuals.T
        ]
        level = LEVEL_BESIDE / (len(rest) * len(testers))
        p_values = {column: min(tester.test(column).p_value for tester in testers) for column in rest}
        return sorted((column for column in rest if p_values[column] < level), key=p_values.__getitem__)

    @cached_property
    def interactions(self) -> list[Interaction]:
        """Those that bring in a column that shows no other way, the strongest first.

        The residuals are tested against the product of two columns' contrasts, for all pairs at once.
        """
        known = {*self._significant, *self.beside}
        if len(self.data) < _LEAST_PAIR_ROWS or len(known) == len(self.data.schema):
            return []
        tried = [*self.alone, *(j for j in range(len(self.data.schema)) if j not in self._significant)]
        each = int(np.clip(_MOST_PAIR_CONTRASTS // len(tried), 1, 3))
        scores = [
            (column, score)
            for column in tried[:_MOST_PAIR_CONTRASTS]
            for score in contrasts(self.table, column, 4, 3, linear=False).T[:each]
        ]
        owners = np.array([column for column, _ in scores], np.intp)
        is_new = ~np.isin(owners, list(known))
        is_tried = (owners[:, None] < owners) & (is_new[:, None] | is_new)
        if not is_tried.any():
            return []
        rows = self.sample[: _MOST_PAIR_CELLS // len(scores)]
        Z = np.array([score[self.table.codes[column][rows]] for column, score in scores], np.float32)
        residuals = self._residuals[: len(rows)].T.astype(np.float32)
        w = self.data.w[rows].astype(np.float32)
        spread = variance_weights(self.data)[rows].astype(np.float32)
        z_scores = np.array([_product_z_scores(Z, residual, w, spread) * is_tried for residual in residuals])
        bar = -ndtri(LEVEL_PAIRS / (2 * is_tried.sum() * len(residuals)))
        found: list[Interaction] = []
        for place in np.argsort(-z_scores, axis=None, kind="stable")[: 10 * _MOST_PAIRS]:
            target, a, b = map(int, np.unravel_index(place, z_scores.shape))
            if z_scores[target, a, b] < bar or len(found) == _MOST_PAIRS:
                break
            pair = {int(owners[a]), int(owners[b])}
            inflation = self._inflation(Z[a] * Z[b] * residuals[target] * w, rows)
            if not pair <= known and z_scores[target, a, b] > bar * inflation:
                if self.data.times is not None and self._serial_z(Z[a], Z[b], residuals[target], rows) < bar:
                    continue
                strength = float(z_scores[target, a, b] ** 2 / self.data.n_cases(rows))
                found.append(Interaction(int(owners[a]), int(owners[b]), scores[b][1], target, strength))
                known |= pair
        return found

    @cached_property
    def associations(self) -> list[Association]:
        """Each column's test, with its p-value corrected for the number of columns (Holm's step-down)."""
        tests = list(map(self.tester().test, range(len(self.data.schema))))
        p_values = np.array([each.p_value for each in tests])
        order = p_values.argsort()
        p_values[order] = np.maximum.accumulate(p_values[order] * np.arange(len(tests), 0, -1)).clip(max=1)
        return [replace(each, p_value=p) for each, p in zip(tests, p_values.tolist(), strict=True)]

    @cached_property
    def _significant(self) -> list[int]:
        found = [column for column, each in enumerate(self.associations) if each.p_value < LEVEL_ALONE]
        return sorted(found, key=lambda column: -round(self.associations[column].strength, 12))

    @cached_property
    def _residuals(self) -> Floats:
        """Rows of `sample` by targets. A small table can afford only a few columns."""
        columns = self.alone[: min(MOST_MODELLED, len(self.sample) // 10 + 1)]
        residuals = Additive(self.table, self.y, columns, self.sample).residuals[:, :MOST_TARGETS]
        return residuals.round(6)  # What an exact fit leaves is rounding, in which anything could be found.

    def _inflation(self, contributions: Floats, rows: Ints) -> float:
        """How many times larger the standard error of their sum is for coming in groups."""
        if self.data.groups is None:
            return 1.0
        sums = np.bincount(self.data.groups[rows], contributions)
        return max(float(sums @ sums / (contributions @ contributions)), 1) ** 0.5

    def _serial_z(self, one: Array, other: Array, residuals: Array, rows: Ints) -> float:
        """The same test on the changes of a series."""
        innovations = Innovations(self.data.take(rows), residuals[:, None].astype(np.float64))
        both = np.column_stack([one, other]).astype(np.float64)
        return float(-ndtri(innovations.p_value(both.prod(axis=1, keepdims=True), both) / 2))

    def _are_twins(self, one: int, other: int) -> bool:
        strengths = [self.associations[column].strength for column in (one, other)]
        if min(strengths) < 0.7 * max(strengths):
            return False
        first, second = (
            self.table.codes[column][self.sample[:5_000]].astype(np.intp) for column in (one, other)
        )
        if not (self.data.schema[one].is_category or self.data.schema[other].is_category):
            ranks = [rank_scores(np.bincount(codes))[codes] for codes in (first, second)]
            return bool(abs(ranks[0] @ ranks[1]) >= _SAME * len(first))
        return min(_predictability(first, second), _predictability(second, first)) >= _SAME


def _product_z_scores(Z: Array, residuals: Array, w: Array, spread: Array) -> Floats:
    """For each two rows of `Z`. The variance is the sandwich, or the plain one where few cases make that larger."""
    squares = Z * Z
    weighted = squares * spread
    sandwich, plain = (weighted * residuals**2) @ squares.T, residuals.var() * (weighted @ squares.T)
    return np.abs((Z * (w * residuals)) @ Z.T) / np.sqrt(np.maximum(sandwich, plain) + 1e-20)


def _predictability(known: Ints, guessed: Ints) -> float:
    """Goodman and Kruskal's lambda: the share of wrong guesses at one code that knowing the other saves."""
    pairs, counts = np.unique(known * (guessed.max() + 1) + guessed, return_counts=True)
    best = np.zeros(known.max() + 1)
    np.maximum.at(best, pairs // (guessed.max() + 1), counts)
    blind = np.bincount(guessed).max()
    return float((best.sum() - blind) / max(len(known) - blind, 1))
