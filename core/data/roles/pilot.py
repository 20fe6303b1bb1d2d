"""A sample of a table on which roles are looked for, so that only a likely column is read in full."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from core.arrays import Floats, Ints
from core.data.roles import names
from core.data.row_hashes import content_order
from core.data.schema import Column, kind_of

_MOST_ROWS, _MOST_COLUMNS, _MOST_PAIRS = 30_000, 60, 2_000
_LEVEL = 0.001


@dataclass(frozen=True, eq=False)
class Pilot:
    frame: pd.DataFrame
    target: str
    rows: Ints
    """The places in `frame` of all the cases."""

    @cached_property
    def columns(self) -> list[str]:
        """Those beside the outcome. Of a wide table, the first ones and any whose name or type hints at a role."""
        hints = (names.is_count, names.is_survey_weight, names.is_any_weight, names.is_unit, names.is_period)
        others = [name for name in self.frame if name != self.target]
        hinted = [
            name
            for name in others[_MOST_COLUMNS:]
            if any(hint(name) for hint in hints) or kind_of(self.frame[name]) == "date"
        ]
        return others[:_MOST_COLUMNS] + hinted[:_MOST_COLUMNS]

    @cached_property
    def values(self) -> dict[str, Floats]:
        """The sample, encoded, in an order that follows from its content. Missing is infinite, and so equals itself."""
        rows = self.rows
        if len(rows) > _MOST_ROWS:
            rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False))
        found = {
            name: Column.learn(name, 0, self.frame[name].take(rows))[1]
            for name in (*self.columns, self.target)
        }
        order = content_order(found.values())
        return {name: np.nan_to_num(values[order], nan=np.inf) for name, values in found.items()}

    @cached_property
    def codes(self) -> dict[str, Ints]:
        """Each value's place among the column's values in the sample."""
        return {name: np.unique(values, return_inverse=True)[1] for name, values in self.values.items()}

    @cached_property
    def collision(self) -> dict[str, float]:
        """The chance that two rows agree on a column."""
        return {
            name: n_pairs(codes) / max(len(self) * (len(self) - 1) / 2, 1)
            for name, codes in self.codes.items()
        }

    def __len__(self) -> int:
        return min(len(self.rows), _MOST_ROWS)

    def n_levels(self, name: str) -> int:
        return int(self.codes[name].max()) + 1

    def kind(self, name: str) -> str:
        return kind_of(self.frame[name])

    def is_whole(self, name: str) -> bool:
        return self.kind(name) == "number" and bool((np.floor(self.values[name]) == self.values[name]).all())

    def full(self, name: str) -> pd.Series:
        """A column in all the cases."""
        return self.frame[name].take(self.rows)

    def joint(self, columns: Sequence[str], start: Ints | None = None) -> Ints:
        """Codes of the combinations of some columns."""
        found = np.zeros(len(self), np.intp) if start is None else start
        for name in columns:
            found = pd.factorize(found * self.n_levels(name) + self.codes[name])[0]
        return found

    def correlation(self, one: str, other: str) -> float:
        """The size of the rank correlation of two ordered columns; 0 if either is a category."""
        if "category" in (self.kind(one), self.kind(other)):
            return 0.0
        return abs(correlation(self.codes[one], self.codes[other]))

    def constant_within(self, groups: Ints) -> list[str]:
        """The columns on which the rows of a group agree, though by chance they often would not."""
        order = np.argsort(groups, kind="stable")
        mates = np.flatnonzero(np.diff(groups[order]) == 0)
        mates = mates[:: len(mates) // _MOST_PAIRS + 1]
        first, second = order[mates], order[mates + 1]
        by_chance = {name: len(mates) * (1 - self.collision[name]) for name in self.columns}
        return [
            name
            for name, expected in by_chance.items()
            if expected >= 10
            and (self.codes[name][first] != self.codes[name][second]).sum() <= 0.03 * expected
        ]

    @cached_property
    def outcome(self) -> Floats:
        return outcome_scores(pd.Series(self.codes[self.target]), self.is_class)

    @cached_property
    def is_class(self) -> bool:
        return self.kind(self.target) == "category"

    def is_alike_within(self, groups: Ints) -> bool:
        """Whether the outcome is more alike within groups than between them (a one-way analysis of variance)."""
        y, sizes = self.outcome - self.outcome.mean(), np.bincount(groups)
        between, k = (
            float((np.bincount(groups, y) ** 2 / np.maximum(sizes, 1)).sum()),
            np.count_nonzero(sizes),
        )
        if not 1 < k < len(y):
            return False
        ratio = between / (k - 1) / (max(float(y @ y) - between, 1e-12) / (len(y) - k))
        return bool(fdtrc(k - 1, len(y) - k, ratio) < _LEVEL)

    def is_alike_beyond_columns(self, groups: Ints) -> bool:
        """`is_alike_within`, after a line in the ranks of the ordered columns (an analysis of covariance)."""
        ordered = [name for name in self.columns if self.kind(name) != "category" or self.n_levels(name) == 2]
        table = pd.DataFrame({name: self.codes[name] for name in ordered}).rank(pct=True)
        table[self.target] = self.outcome

        def unexplained(within: Ints) -> tuple[float, int]:
            """The residual sum of squares and its degrees of freedom, with an intercept for each group."""
            centred = (table - table.groupby(within).transform("mean")).to_numpy().round(12)
            X, y = centred[:, :-1], centred[:, -1]
            slopes, _, rank, _ = np.linalg.lstsq(X, y, rcond=1e-8)
            return float(((y - X @ slopes) ** 2).sum()), len(y) - len(np.unique(within)) - int(rank)

        (pooled, n_pooled), (apart, n_apart) = unexplained(np.zeros_like(groups)), unexplained(groups)
        if not 0 < n_apart < n_pooled:
            return False
        ratio = (pooled - apart) / (n_pooled - n_apart) / (max(apart, 1e-12) / n_apart)
        return bool(fdtrc(n_pooled - n_apart, n_apart, ratio) < _LEVEL)


def outcome_scores(values: pd.Series, is_class: bool) -> Floats:
    """Ranks, or for classes whether it is the most common one."""
    scores = values == values.mode().iloc[0] if is_class else values.rank(pct=True)
    return scores.to_numpy(np.float64)


def n_pairs(codes: Ints) -> float:
    """How many pairs of rows share a code."""
    sizes = np.bincount(codes)
    return float(sizes @ (sizes - 1) / 2)


def n_repeats(codes: Ints) -> int:
    """How many rows have the code of an earlier one."""
    return len(codes) - int(np.count_nonzero(np.bincount(codes)))


def correlation(one: Floats | Ints, other: Floats | Ints) -> float:
    """Pearson's; 0 where either does not vary."""
    if len(one) < 2:
        return 0.0
    a, b = one - one.mean(), other - other.mean()
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) or 1))
