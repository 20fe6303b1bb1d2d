"""A tree's pruning path, with the loss of every step on rows that it was not grown on."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import kl_div

from core.arrays import Array, Floats
from core.data.dataset import Dataset
from core.data.weighting import variance_weights
from core.methods.cart.leaves import Lines
from core.runtime.compiling import entry
from core.tree.pruning import Subtrees
from core.tree.routing import column_major
from core.tree.tree import Tree

_BY_ERRORS, _BY_DEVIANCE = 1, 2
_MEASURES = {"misclassification": _BY_ERRORS, "deviance": _BY_DEVIANCE}


@entry
def _add_losses(
    parents: Array,
    first_steps: Array,
    value: Floats,
    columns: Array,
    centres: Floats,
    slopes: Floats,
    cells: Floats,
    y: Floats,
    weights: Floats,
    squared_weights: Floats,
    leaves: Array,
    measure: int,
    shared: Floats,
    unit: float,
    changes: Floats,
) -> None:
    """A node predicts its rows from its own first step as a leaf until its parent's. Note both changes."""
    for row in range(len(y)):
        node = leaves[row]
        while node >= 0:
            first, past = first_steps[node], first_steps[parents[node]] if node else changes.shape[1] - 1
            if first < past:
                if measure == _BY_DEVIANCE:
                    rate = value[node, 0]
                    loss = 2 * (rate - y[row] + (y[row] * math.log(y[row] / rate) if y[row] else 0.0))
                elif value.shape[1] == 1:
                    miss = value[node, 0] - y[row]
                    for place in range(len(columns)):
                        if not np.isnan(cells[columns[place], row]):
                            miss += (cells[columns[place], row] - centres[node, place]) * slopes[node, place]
                    loss = miss * miss
                else:
                    loss, top = 1 - 2 * value[node, int(y[row])], 0
                    for k in range(value.shape[1]):
                        loss += value[node, k] * value[node, k]
                        top = k if value[node, k] > value[node, top] else top
                    loss = 1.0 * (top != y[row]) if measure == _BY_ERRORS else loss
                loss /= unit
                own = loss - shared[row]
                spread = squared_weights[row] * own
                for line, amount in enumerate(
                    (weights[row] * loss, weights[row] * own, spread, spread * own)
                ):
                    changes[line, first] += amount
                    changes[line, past] -= amount
            node = parents[node]


def loss_sums(
    tree: Tree, lines: Lines, collapse: Floats, alphas: Floats, rows: Dataset, risk: str, unit: float
) -> Floats:
    """For `mean_and_error`, at each of the rising `alphas`: the sums of w loss, w d, v d, v d², w and v.

    w is a row's weight and v its `variance_weights`. d is the loss, or for a recast question the loss less the
    root's: most of it is noise that every size shares, and which would swamp the standard error. Losses are
    counted in a `unit` of their own size, or their squares could overflow.
    """
    changes, shared = np.zeros((6, len(alphas) + 1)), np.zeros(len(rows))
    if rows.outcome.recast:
        root = tree.value[0, 0]
        shared = (2 * kl_div(rows.y, root) if risk == "deviance" else (rows.y - root) ** 2) / unit
    y, w, v = (np.require(each, np.float64, ["C", "W"]) for each in (rows.y, rows.w, variance_weights(rows)))
    changes[4:, 0] = w.sum(), v.sum()
    _add_losses(
        tree.parents,
        np.searchsorted(alphas, collapse),
        tree.value,
        lines.columns,
        lines.centres,
        lines.slopes,
        column_major(rows.X),
        y,
        w,
        v,
        tree.apply(rows.X),
        _MEASURES.get(risk, 0),
        shared,
        unit,
        changes,
    )
    return changes.cumsum(axis=1)[:, :-1]


def mean_and_error(sums: Floats, unit: float) -> tuple[Floats, Floats]:
    """The weighted mean loss and its sandwich standard error, from `loss_sums`."""
    total, own, first, second, weight, spread = sums
    mean, first, second = np.maximum(total, 0) / weight, first / spread, second / spread
    variance = np.maximum(second - first**2, 0) + (first - own / weight) ** 2
    return unit * mean, unit * np.sqrt(variance / np.maximum(weight / spread * weight - 1, 1))


@dataclass(frozen=True, eq=False)
class PruningPath(Subtrees):
    """Losses are squared errors (for classes, Brier's), unless the `risk` is "misclassification" or "deviance"."""

    lines: Lines
    risk: str
    cv: tuple[Floats, Floats] | None = None
    """Each step's cross-validated loss and its standard error, unless pruning was turned off."""

    @property
    def unit(self) -> float:
        """The size of a typical loss."""
        return float(self.tree.impurity[0]) or 1.0

    @property
    def least_error_step(self) -> int:
        return self._smallest_within(0)

    @property
    def one_se_step(self) -> int:
        """The smallest tree whose loss is within one standard error of the least."""
        return self._smallest_within(1)

    def losses(self, data: Dataset, risk: str | None = None) -> tuple[Floats, Floats]:
        """The mean loss of `data` at every step, and its standard error, from one descent a row."""
        sums = loss_sums(
            self.tree, self.lines, self.collapse, self.alphas, data, risk or self.risk, self.unit
        )
        return mean_and_error(sums, self.unit)

    @cached_property
    def frame(self) -> pd.DataFrame:
        cv_loss, cv_se = self.cv or (np.nan, np.nan)
        steps = {"alpha": self.alphas, "leaves": self.leaves, "risk": self.training_risk}
        return pd.DataFrame({**steps, "cv_loss": cv_loss, "cv_se": cv_se})

    def _smallest_within(self, n_errors: int) -> int:
        if self.cv is None:
            return 0
        loss, error = self.cv
        least = loss.argmin()
        return int(np.flatnonzero(loss <= loss[least] + n_errors * error[least] + 1e-12 * loss[-1])[-1])
