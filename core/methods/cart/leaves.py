"""What a leaf predicts. Every node gets a prediction, since pruning can make any of them a leaf."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import xlogy

from core import wording
from core.arrays import Floats, Ints, Mask
from core.conditions import value_sql
from core.data.dataset import Dataset
from core.data.schema import Schema
from core.errors import InputError
from core.export import sql
from core.questions.leaf_size import n_events
from core.runtime.threads import Progress, quiet
from core.tree.node_statistics import tallied
from core.tree.tree import Tree

MAX_FITTED_NODES = 100_000
MAX_SLOPES = 20_000_000
_RIDGE = 1e-10


@dataclass(frozen=True, eq=False)
class Lines:
    """A linear regression in each node: its mean, plus each slope times the distance from the column's centre.

    A missing value counts as the centre.
    """

    columns: Ints
    centres: Floats
    slopes: Floats

    @classmethod
    def flat(cls, n_nodes: int, columns: list[int]) -> "Lines":
        shape = (n_nodes, len(columns))
        return cls(np.array(columns, np.int64), np.zeros(shape), np.zeros(shape))

    def take(self, nodes: Ints) -> "Lines":
        return replace(self, centres=self.centres[nodes], slopes=self.slopes[nodes])

    def rise(self, X: Floats, nodes: Ints) -> Floats:
        """How far above its node's mean each row is predicted."""
        rise = np.zeros(len(X))
        for place, column in enumerate(self.columns):
            rise += np.nan_to_num(X[:, column] - self.centres[nodes, place]) * self.slopes[nodes, place]
        return rise

    def formula(self, node: int, mean: float, schema: Schema) -> str:
        """The node's line, with digits enough to work it by hand. A missing value makes its term 0."""
        error = 1e-4 * (abs(mean) or 1)
        terms = [
            f"{wording.signed(slope, 1e-4 * abs(slope))} × "
            f"({schema[column].name} {wording.signed(-centre, error / abs(slope))})"
            for column, centre, slope in zip(self.columns, self.centres[node], self.slopes[node], strict=True)
            if slope
        ]
        return " ".join([wording.within(mean, error), *terms])

    def write_sql(self, node: int, mean: float, schema: Schema, writer: sql.Writer) -> str:
        terms = [
            f"{sql.real(slope)} * COALESCE({value_sql(schema[column], writer)} - ({sql.real(centre)}), 0)"
            for column, centre, slope in zip(self.columns, self.centres[node], self.slopes[node], strict=True)
            if slope
        ]
        return sql.total([sql.real(mean), *terms], " + ")


def linear_columns(schema: Schema) -> list[int]:
    return [column.index for column in schema if column.kind == "number"]


def fit_leaves(
    tree: Tree, data: Dataset, kind: str, rows: Mask | None = None, progress: Progress = quiet
) -> tuple[Tree, Lines]:
    """`tree`, grown on `rows` of `data`, with the values and lines of this kind of leaf."""
    lines = Lines.flat(len(tree), [])
    if kind == "average":
        return tree, lines
    if kind == "rate":
        return _with_rates(tree, data, data.w if rows is None else data.w * rows), lines
    if kind == "smoothed":
        weight = tree.weight[:, None]
        return replace(tree, value=(tree.value * weight + 1) / (weight + tree.value.shape[1])), lines
    columns = linear_columns(data.schema) if kind == "linear" else []
    if len(tree) > MAX_FITTED_NODES or len(tree) * len(columns) > MAX_SLOPES:
        raise InputError(
            f"The tree has {tree.n_leaves:,} leaves, too many to fit each on its own. "
            "Ask for more rows a leaf, or let leaves predict their average."
        )
    lines, value = Lines.flat(len(tree), columns), tree.value.copy()
    for node, own in _rows_by_node(tree, data, rows):
        if kind == "linear":
            lines.centres[node], lines.slopes[node] = _line(
                data.X[np.ix_(own, lines.columns)], data.y[own], data.w[own]
            )
        else:
            values, places = np.unique(data.y[own], return_inverse=True)
            counts = np.bincount(places, data.w[own])
            tied = values[counts >= counts.max() * (1 - 1e-12)]
            value[node] = tied[np.abs(tied - value[node]).argmin()]
        if node % 256 == 0:
            progress(node / len(tree))
    return replace(tree, value=value), lines


def _with_rates(tree: Tree, data: Dataset, weights: Floats) -> Tree:
    """With each node's mean Poisson deviance as its impurity, and its rate shrunk as rpart does it.

    A node gains one event, and the exposure in which all rows would expect one. So no rate is zero.
    """
    rates, leaves = tree.value[:, 0], tree.apply(data.X)
    logs = tallied(tree.nodes, tree.routes, leaves, xlogy(data.y, data.y), weights, 1, "squared_error")
    deviances = np.maximum(2 * (logs.value[:, 0] - xlogy(rates, rates)), 0)
    overall = rates[0] or data.baseline[0] or 1.0
    prior = data.w @ data.y / max(n_events(data), 1) / overall or 1.0
    shrunk = (tree.weight * rates + prior * overall) / (tree.weight + prior)
    return replace(tree, value=shrunk[:, None], impurity=deviances)


def _rows_by_node(tree: Tree, data: Dataset, rows: Mask | None) -> Iterator[tuple[int, Ints]]:
    """Each node that has rows, with them. In the order of a walk, a branch's rows are one stretch."""
    used = np.arange(len(data)) if rows is None else np.flatnonzero(rows)
    walk_place, leaves = np.argsort(tree.walk()), tree.apply(data.X)[used]
    order = np.argsort(walk_place[leaves], kind="stable")
    starts = np.searchsorted(walk_place[leaves[order]], walk_place)
    sizes = np.bincount(leaves, minlength=len(tree))  # The tree's own `n_rows` may be cases.
    for node in range(len(tree) - 1, 0, -1):
        sizes[tree.parents[node]] += sizes[node]
    for node in np.flatnonzero(sizes).tolist():
        yield node, used[order[starts[node] : starts[node] + sizes[node]]]


def _line(X: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Centres and slopes by least squares, with just enough ridge to settle columns that repeat each other."""
    present, w, roots = ~np.isnan(X), weights[:, None], np.sqrt(weights)
    least = np.nan_to_num(np.fmin.reduce(X, axis=0))
    # Measured from the least value, a constant column is exactly its own centre.
    totals = (present * w).sum(axis=0)
    centres = least + (np.where(present, X - least, 0) * w).sum(axis=0) / np.where(totals, totals, 1)
    centred = np.where(present, X - centres, 0) * roots[:, None]
    sizes = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    sizes[sizes == 0] = 1
    centred /= sizes
    gram = centred.T @ centred + _RIDGE * np.eye(X.shape[1])
    return centres, np.linalg.solve(gram, centred.T @ ((y - np.average(y, weights=weights)) * roots)) / sizes
