"""A tree's pruning path, with the loss of every step on rows that it was not grown on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.arrays import Array, Floats
from core.data.dataset import Dataset
from core.methods.cart.leaves import Lines
from core.tree.compiling import entry
from core.tree.pruning import Subtrees
from core.tree.routing import cells_of
from core.tree.structure import Tree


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
    leaves: Array,
    by_errors: bool,
    changes: Floats,
) -> None:
    """A node predicts its rows from its own first step as a leaf until its parent's. Note both changes."""
    for row in range(len(y)):
        node = leaves[row]
        while node >= 0:
            first, past = first_steps[node], first_steps[parents[node]] if node else changes.shape[1] - 1
            if first < past:
                if value.shape[1] == 1:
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
                    loss = 1.0 * (top != y[row]) if by_errors else loss
                changes[0, first], changes[1, first] = (
                    changes[0, first] + loss,
                    changes[1, first] + loss * loss,
                )
                changes[0, past], changes[1, past] = changes[0, past] - loss, changes[1, past] - loss * loss
            node = parents[node]


def loss_sums(
    tree: Tree, lines: Lines, collapse: Floats, alphas: Floats, X: Floats, y: Floats, risk: str
) -> Floats:
    """The sum of the rows' losses at each of the rising `alphas`, and the sum of their squares."""
    changes = np.zeros((2, len(alphas) + 1))
    model = (
        tree.parents,
        np.searchsorted(alphas, collapse),
        tree.value,
        lines.columns,
        lines.centres,
        lines.slopes,
    )
    rows = (cells_of(X), np.require(y, np.float64, ["C", "W"]), tree.apply(X))
    _add_losses(*model, *rows, risk == "misclassification", changes)
    return changes.cumsum(axis=1)[:, :-1]


def mean_and_error(sums: Floats, n_rows: int) -> tuple[Floats, Floats]:
    mean, mean_square = np.maximum(sums, 0) / n_rows
    return mean, np.sqrt(np.maximum(mean_square - mean**2, 0) / max(n_rows - 1, 1))


@dataclass(frozen=True, eq=False)
class PruningPath(Subtrees):
    """Losses are squared errors (for classes, Brier's), or the share misclassified if that is the `risk`."""

    lines: Lines
    risk: str
    cv: tuple[Floats, Floats] | None = None
    """Each step's cross-validated loss and its standard error, unless pruning was turned off."""

    @property
    def least_error_step(self) -> int:
        return self._smallest_within(0)

    @property
    def one_se_step(self) -> int:
        """The smallest tree whose loss is within one standard error of the least."""
        return self._smallest_within(1)

    def losses(self, data: Dataset, risk: str | None = None) -> tuple[Floats, Floats]:
        """The mean loss of `data` at every step, and its standard error, from one descent a row."""
        sums = loss_sums(self.tree, self.lines, self.collapse, self.alphas, data.X, data.y, risk or self.risk)
        return mean_and_error(sums, len(data))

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
