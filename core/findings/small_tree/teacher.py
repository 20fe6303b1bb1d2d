"""Synthetic rows with a smooth model's predictions, on which a small tree is grown in place of noisy outcomes.

The rows are real ones mixed with their neighbours, as in Bucila, Caruana and Niculescu-Mizil's MUNGE. The model
is additive, with a small forest on its residuals.
"""

from dataclasses import replace

import numpy as np

from core.arrays import Array, Floats, Ints
from core.data.schema import Schema
from core.findings.additive import contrasts
from core.findings.evidence import Evidence
from core.findings.small_tree.grid import Grid, Sample
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Grower, Growth

MOST_ROWS = 8_000
"""Of synthetic rows. A table with more of its own gains little from a teacher."""
_MOST_COPIES, _SWAPPED = 32, 0.5
_NEIGHBOURHOODS, _NEIGHBOURS = 4, 12
_N_TREES, _LEAF_ROWS, _COLUMN_SHARE = 12, 20, 0.4
_MOST_LEVELS, _MOST_BANDS, _ROWS_A_BAND = 30, 6, 60
_RIDGE, _RIDGE_FOR_BANDS = 10.0, 300.0
"""In rows. A number's bands are held back more than its two trends, or than levels."""


def taught_sample(evidence: Evidence, grid: Grid, w: Floats, Y: Floats) -> Sample:
    """Its weights add up to those of the real rows, whose targets are `Y`."""
    rng, (n_rows, n_columns) = np.random.default_rng(0), grid.bins.shape
    schema = Schema(tuple(replace(column, index=place) for place, column in enumerate(grid.columns)))
    X = np.asfortranarray(evidence.data.X[:, [column.index for column in grid.columns]])
    table, n_copies = CodedTable.of(X, schema, "quantile"), min(max(MOST_ROWS // n_rows, 1), _MOST_COPIES)
    own, mates = np.tile(np.arange(n_rows), n_copies), _neighbours(evidence, table, n_copies, rng)
    cells = np.where(rng.random((len(own), n_columns)) < _SWAPPED, mates[:, None], own[:, None])
    bins, mixed = np.take_along_axis(grid.bins, cells, 0), np.asfortranarray(np.take_along_axis(X, cells, 0))
    effects = _additive_effects(evidence, grid, w, Y)
    predictions = _summed(effects, bins) + _forest(table, w, Y - _summed(effects, grid.bins), mixed, rng)
    return Sample.of(bins, np.ones(len(own)), w[own] / n_copies, predictions)


def _forest(table: CodedTable, w: Floats, residuals: Floats, X: Floats, rng: np.random.Generator) -> Floats:
    """Its predictions for `X`, of each target."""
    (n_rows, n_targets), predictions = residuals.shape, np.zeros((len(X), residuals.shape[1]))
    growth = Growth(min_samples_leaf=_LEAF_ROWS, max_features=max(round(X.shape[1] * _COLUMN_SHARE), 1))
    n_trees = max(_N_TREES // n_targets, _N_TREES // 2)
    draws = [w * np.bincount(rng.integers(n_rows, size=n_rows), minlength=n_rows) for _ in range(n_trees)]
    for target, residual in enumerate(residuals.T.round(9)):
        grower = Grower(table, residual, 1, growth)
        for seed, weights in enumerate(draws):
            tree = grower.grow(weights, seed, ordered=False)
            predictions[:, target] += tree.value[tree.apply(X), 0]
    return predictions / n_trees


def _neighbours(evidence: Evidence, table: CodedTable, n_copies: int, rng: np.random.Generator) -> Ints:
    """For each copy of each row, a row from its leaf in a tree that splits on random columns."""
    growth = Growth(min_samples_leaf=_NEIGHBOURS, max_features=1)
    grower, found = Grower(table, evidence.y, evidence.data.outcome.width, growth), []
    for seed, copies in enumerate(np.array_split(range(n_copies), min(n_copies, _NEIGHBOURHOODS))):
        leaves = grower.grow(seed=seed, ordered=False).apply(table.features.T)
        order, sizes = np.argsort(leaves, kind="stable"), np.bincount(leaves)
        found.append(
            order[sizes.cumsum()[leaves] - 1 - rng.integers(sizes[leaves], size=(len(copies), len(leaves)))]
        )
    return np.concatenate(found, axis=None)


def _additive_effects(evidence: Evidence, grid: Grid, w: Floats, Y: Floats) -> list[Floats]:
    """For each column, bins by targets: a ridge regression on the columns' contrasts."""
    bases, ridges, n_bands = [], [], min(len(Y) // _ROWS_A_BAND, _MOST_BANDS)
    for column, bin_of in zip(grid.columns, grid.bin_of, strict=True):
        by_code = contrasts(evidence.table, column.index, _MOST_LEVELS, n_bands)
        bases.append(by_code[np.unique(bin_of, return_index=True)[1]])
        ridges += [
            _RIDGE if column.is_category or k < 2 else _RIDGE_FOR_BANDS for k in range(by_code.shape[1])
        ]
    Z = np.hstack([basis[bins] for basis, bins in zip(bases, grid.bins.T, strict=True)])
    Z -= w @ Z / w.sum()
    weighted = Z.T * w
    coefficients = np.linalg.solve(weighted @ Z + np.diag(ridges), weighted @ Y)
    ends = np.cumsum([basis.shape[1] for basis in bases])
    return [basis @ own for basis, own in zip(bases, np.split(coefficients, ends[:-1]), strict=True)]


def _summed(effects: list[Floats], bins: Array) -> Floats:
    return np.sum([effect[own] for effect, own in zip(effects, bins.T, strict=True)], axis=0)
