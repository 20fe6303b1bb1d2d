"""Why each row is high on the list, in words, quickly enough for every row of a long table.

A split's column is credited with the change of the tree's value along the row's edge (Saabas). That is one
look-up for a row and a tree, where TreeSHAP walks the whole tree, and both nearly always name the same columns.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core import condition_words, methods
from core.arrays import Array, Floats
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.data.schema import Column
from core.data.statements import statement
from core.explain.tree_sum import TreeSum, tree_sum_of
from core.runtime.threads import Progress, quiet

N_REASONS = 3
_LEAST_PUSH = 0.1
"""Of the standard deviation of the scores."""
_MOST_MIMICKED = 20_000
_SURROGATE = {
    "early_stopping": False,
    "n_estimators": 80,
    "learning_rate": 0.15,
    "max_leaf_nodes": 10,
    "min_samples_leaf": 2,
}
_BLOCK_CELLS = 400_000


def surrogate(data: Dataset, scores: Floats, progress: Progress = quiet) -> TreeSum:
    """Small trees that mimic any model's `scores` of the rows of `data`."""
    mimicked = Dataset(data.schema, Outcome("score", "regression"), data.X, scores).sample(_MOST_MIMICKED)
    trees = tree_sum_of(methods.get("boosting").fit(mimicked, _SURROGATE, progress=progress))
    assert trees is not None
    return replace(trees, link=None)


def pushes(trees: TreeSum, X: Floats) -> Array:
    """Rows by columns. With the trees' mean, a row's pushes add up to its score."""
    ((ensemble, scales, _),) = trees.parts()
    tables = []
    for tree, scale in zip(ensemble, scales, strict=True):
        steps, children = np.zeros((len(tree), X.shape[1]), np.float32), np.arange(1, len(tree))
        parents = tree.parents[children]
        steps[children, tree.column[parents]] = scale * (tree.value[children, 0] - tree.value[parents, 0])
        for node in children:
            steps[node] += steps[tree.parents[node]]
        tables.append(steps)
    found, block = np.zeros(X.shape, np.float32), max(_BLOCK_CELLS // X.shape[1], 1)
    for first in range(0, len(X), block):
        rows = slice(first, first + block)
        for steps, leaves in zip(tables, ensemble.leaves(X[rows]), strict=True):
            found[rows] += steps.take(leaves, axis=0)
    return found


@dataclass(frozen=True, eq=False)
class Factor:
    """A column, with an entry of `values` and `pushes` for each listed row."""

    column: Column
    values: Floats
    pushes: Array
    usual: Floats
    """Its values in the study, against which one is low or high."""


def reasons(factors: Sequence[Factor], spread: float) -> list[pd.Categorical]:
    """For each row, the values that push it up the most, the strongest first. A slight push is no reason."""
    amounts = np.column_stack([factor.pushes for factor in factors])
    order = np.argsort(-amounts, axis=1)[:, :N_REASONS]
    order[np.take_along_axis(amounts, order, axis=1) <= _LEAST_PUSH * spread] = -1
    texts = np.full(order.shape, "", object)
    for index in np.unique(order[order >= 0]):
        rows, places = np.nonzero(order == index)
        texts[rows, places] = _worded(
            factors[index].column, factors[index].values[rows], factors[index].usual
        )
    return [pd.Categorical(each) for each in texts.T]


def _worded(column: Column, values: Floats, usual: Floats) -> Array:
    """ "Contract is Month-to-month", "tenure is low (2)"."""
    if column.kind == "number" and not column.whole:
        # Rounded as they will be shown, so that there are few to word.
        units = 10.0 ** (np.floor(np.log10(np.maximum(np.abs(values), 1e-300))) - 2).clip(None, -2)
        values = np.round(values / units) * units
    distinct, places = np.unique(values, return_inverse=True)
    is_amount = column.kind == "number" and not column.is_flag
    low, high = np.nanquantile(usual, [1 / 3, 2 / 3]) if is_amount else (-np.inf, np.inf)

    def shown(value: float) -> str:
        if np.isnan(value):
            return "missing"
        plain = (
            condition_words.value(column, float(f"{value:.15g}"))
            if column.kind == "number"
            else column.show(value)
        )
        return f"low ({plain})" if value < low else f"high ({plain})" if value > high else plain

    return np.array([statement(column, shown(value)) for value in distinct], object)[places]
