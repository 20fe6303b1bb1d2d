"""Encoded rows with their outcome: what every method is fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Array, Floats, Ints
from core.data.outcome import Outcome
from core.data.roles import Roles
from core.data.roles.design import Design
from core.data.schema import Schema
from core.errors import InputError
from core.questions.kind import Recast


def take_rows(X: Floats, rows: Ints) -> Floats:
    """A copy of some rows of `X`, still column-major."""
    return X.T.take(rows, axis=1).T


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    outcome: Outcome
    X: Floats
    """Rows by predictors, encoded as `core.data.schema` describes. Shared between fits: never write to it."""
    y: Floats
    """The outcome's numbers, or places in `outcome.classes`. Never missing."""
    groups: Ints | None = None
    """Rows of one unit, or copies of one row, share a group. It stays whole in any division of the rows."""
    weights: Floats | None = None
    """Positive. Survey weights have a mean of about 1."""
    counted: bool = False
    """Whether a row stands for a number of `cases`."""

    times: Ints | None = None
    """For a series, each row's period: later ones are greater. Rows may share one."""
    series: Ints | None = None
    """Beside `times`, the unit whose series each row belongs to, if there are several."""
    extra: Mapping[str, Floats] = field(default_factory=dict)
    """What a recast question needs of each row for its plain figures, such as a duration and an event."""

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        target: str,
        task: str | None = None,
        positive: Any = None,
        roles: Roles | None = None,
    ) -> "Dataset":
        """Every row of `frame` that has an outcome, with every other column that has no role as a predictor."""
        if target not in frame.columns:
            raise InputError(f'The table has no column "{target}".')
        if not frame.columns.is_unique:
            raise InputError(f'Two columns are named "{frame.columns[frame.columns.duplicated()][0]}".')
        named = frame.rename(columns=str) if roles else frame
        outcome, y, design = cases_of(named, frame[target], task, positive, roles or Roles())
        withheld = design.withheld
        predictors = {
            name: values for name, values in frame.items() if name != target and str(name) not in withheld
        }
        if not design.is_every_row(len(frame)):
            predictors = {name: values.take(design.rows) for name, values in predictors.items()}
        if not predictors:
            raise InputError(f'There is no other column to explain "{target}" with.')
        schema, X = Schema.learn(predictors)
        return cls.of(schema, outcome, X, y, design.with_copies([*X.T, y]))

    @classmethod
    def of(cls, schema: Schema, outcome: Outcome, X: Floats, y: Floats, design: Design) -> "Dataset":
        return cls(
            schema, outcome, X, y, design.groups, design.weights, design.counted, design.times, design.series
        )

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Array) -> "Dataset":
        """Some rows, by their places or by a mask."""
        rows = self.places(rows)
        parts = {name: getattr(self, name) for name in ("y", "groups", "weights", "times", "series")}
        taken = {name: part[rows] for name, part in parts.items() if part is not None}
        extra = {name: values[rows] for name, values in self.extra.items()}
        return replace(self, X=take_rows(self.X, rows), extra=extra, **taken)

    def places(self, rows: Array | None = None) -> Ints:
        """Of all rows, or of some given by their places or by a mask."""
        return np.arange(len(self)) if rows is None else np.flatnonzero(rows) if rows.dtype == bool else rows

    def recast(
        self, question: Recast, name: str, y: Floats, precisions: Floats, **extra: Floats
    ) -> "Dataset":
        """With a working outcome called `name`, and each row's weight times its positive precision.

        `extra` gains the raw outcome as "raw" (for classes, 1 or 0), and the weights that roles gave as "weight".
        """
        weights = self.w * precisions
        return replace(
            self,
            outcome=Outcome(name, "regression", recast=question),
            y=y,
            weights=weights * (self.n_cases() / weights.sum()),
            extra={**self.extra, "raw": self.interest, "weight": self.w, **extra},
        )

    def sample(self, most: int, seed: int = 0) -> "Dataset":
        """At most `most` rows, drawn at random and kept in order."""
        if len(self) <= most:
            return self
        return self.take(np.sort(np.random.default_rng(seed).choice(len(self), most, replace=False)))

    @cached_property
    def w(self) -> Floats:
        """The weights, or ones."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @cached_property
    def cases(self) -> Floats:
        """How many cases each row stands for. A recast question's weights are these times a precision."""
        return self.extra.get("weight", self.w) if self.counted else np.ones(len(self))

    @cached_property
    def clusterings(self) -> list[Ints]:
        """Each way in which rows may depend on each other: by group, and within long blocks of time."""
        found = [] if self.groups is None else [self.groups]
        if self.times is not None:
            periods = np.unique(self.times, return_inverse=True)[1]
            n_periods = periods.max(initial=0) + 1
            found.append(periods * int(np.clip(n_periods**0.4, 6, 30)) // n_periods)
        return found

    def mean(self, values: Floats, rows: Array | None = None) -> float:
        """The weighted mean of `values`, one for each row, over all rows or some."""
        picked = slice(None) if rows is None else rows
        return float(
            np.average(values[picked], weights=None if self.weights is None else self.weights[picked])
        )

    def quantiles(self, values: Floats, shares: Any, rows: Array | None = None) -> Floats:
        """As `mean`. Weighted quantiles are values that occur."""
        picked = slice(None) if rows is None else rows
        if self.weights is None:
            return np.quantile(values[picked], shares)
        return np.quantile(values[picked], shares, weights=self.weights[picked], method="inverted_cdf")

    def n_cases(self, rows: Array | None = None) -> int:
        """The size to show for all rows or some: their cases under a count, and else their number."""
        cases = self.cases if rows is None else self.cases[rows]
        return round(cases.sum()) if self.counted else len(cases)

    @cached_property
    def codes(self) -> Ints:
        """The class of each row, as integers."""
        return self.y.astype(np.intp)

    @cached_property
    def interest(self) -> Floats:
        """What findings average: the outcome itself, or 1 for the class of interest and 0 for the others."""
        return (self.y == self.outcome.positive).astype(np.float64) if self.outcome.is_class else self.y

    @cached_property
    def baseline(self) -> Floats:
        """The estimate that knows no predictor: the mean, or the share of each class."""
        if self.outcome.is_class:
            return np.bincount(self.codes, self.weights, self.outcome.width) / self.w.sum()
        return np.array([self.mean(self.y)])


def cases_of(
    frame: pd.DataFrame, values: pd.Series, task: str | None, positive: Any, roles: Roles
) -> tuple[Outcome, Floats, Design]:
    """The outcome that `values` make, its encoding in each case, and the cases that `roles` make of the rows."""
    outcome = Outcome.describe(values, task, positive)
    y = outcome.encode(values)
    known = np.flatnonzero(~np.isnan(y))
    require_variation(outcome, y[known])
    design = Design.of(frame, known, roles)
    if roles.count is None and roles.weight is None:
        return outcome, y[known], design
    values = values.take(design.rows)
    outcome = Outcome.describe(values, task, positive)
    require_variation(outcome, y := outcome.encode(values))
    return outcome, y, design


def require_variation(outcome: Outcome, y: Floats) -> None:
    """Refuse an outcome that leaves nothing to explain."""
    if len(y) < 2:
        rows = wording.count(len(y), "row")
        raise InputError(f'"{outcome.name}" has a value in {rows}. At least 2 rows are needed.')
    if y.min() == y.max():
        value = outcome.labels[int(y[0])] if outcome.is_class else wording.number(y[0])
        raise InputError(f'"{outcome.name}" is {value} in every row, so there is nothing to explain.')
