"""Every fast split search, against the plain one in tests/split_oracle.py."""

import numpy as np
import pandas as pd
import pytest

from core import methods
from core.data.dataset import Dataset
from core.runtime.simd import LANES
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Growth, candidates, grow
from core.tree.search.categorical import FREE_LEVELS
from core.tree.search.numeric import RANKED_ROWS
from tests import split_oracle
from tests.untidy_tables import untidy_table

MEASURES = [(1, "squared_error")] + [
    (k, c) for k in (2, 3, 9) for c in ("gini", "entropy", "misclassification")
]


def some_weights(n_rows, weighted, seed=1):
    """Real weights, a fifth of them zero."""
    rng = np.random.default_rng(seed)
    return rng.exponential(size=n_rows) * (rng.random(n_rows) < 0.8) if weighted else np.ones(n_rows)


def assert_split_is_best(data, y, weights, growth, tree, node, tolerance=1e-7):
    """Judge a node by the rows that the tree sends to its children, and not by the figures that it reports."""
    leaves = tree.apply(data.X)
    rows = tree.branch(node)[leaves] & (weights > 0)
    y, weights = y[rows], weights[rows]
    best = split_oracle.best_gain(data.schema, data.X[rows], y, weights, growth)
    whole = split_oracle.risk(y, weights, growth.criterion)
    if tree.is_leaf[node]:
        assert best == -np.inf or whole < 1e-9
    else:
        children = [tree.branch(child)[leaves[rows]] for child in tree.children(node)]
        found = split_oracle.gain(children, y, weights, growth.criterion)
        assert found == pytest.approx(best, abs=tolerance * whole)
    return rows.sum(), whole, best


def check_grower(frame, growth, weights, n_nodes=1):
    """Check the top three nodes and then others at random, up to `n_nodes`."""
    data = Dataset.from_frame(frame, "y")
    tree = grow(CodedTable.of(data.X, data.schema), data.y, data.outcome.width, growth, weights)
    top, rest = np.split(np.arange(len(tree)), [3])
    for node in [*top, *np.random.default_rng(0).permutation(rest)][:n_nodes]:
        tolerance = 1e-6 if n_nodes > 1 else 1e-7
        n_rows, whole, best = assert_split_is_best(data, data.y, weights, growth, tree, node, tolerance)
        assert tree.n_rows[node] == n_rows
        assert tree.impurity[node] * tree.weight[node] == pytest.approx(whole, abs=1e-8)
        assert tree.is_leaf[node] or tree.gains[node] == pytest.approx(best, abs=tolerance * whole)


@pytest.mark.parametrize(("width", "criterion"), MEASURES)
@pytest.mark.parametrize("weighted", [False, True])
def test_every_split_of_a_full_tree_is_the_best_there_is(width, criterion, weighted):
    frame = untidy_table(700, width, width).drop(columns="town")
    check_grower(frame, Growth(criterion), some_weights(700, weighted), 43)


@pytest.mark.parametrize(("width", "criterion"), MEASURES[:6])
def test_a_least_leaf_size_and_single_levels_are_searched_exactly(width, criterion):
    growth = Growth(criterion, min_samples_leaf=4, categories="single", correct_levels=False)
    check_grower(untidy_table(600, width, 5), growth, np.ones(600), 43)


@pytest.mark.parametrize(("width", "criterion"), MEASURES[:2])
@pytest.mark.parametrize("n_rows", [5, LANES - 1, LANES, LANES + 1, RANKED_ROWS, RANKED_ROWS + 1])
def test_nodes_on_either_side_of_the_sizes_at_which_the_search_changes(width, criterion, n_rows):
    for seed in range(4):
        # The node is part of a larger table, so its codes are sparse as they are deep in a tree.
        rng, weights = np.random.default_rng(seed), np.zeros(400)
        weights[rng.choice(400, n_rows, replace=False)] = rng.exponential(size=n_rows) if seed % 2 else 1
        check_grower(untidy_table(400, width, seed).drop(columns="town"), Growth(criterion, 1), weights)


@pytest.mark.parametrize(("width", "criterion"), MEASURES[:6])
@pytest.mark.parametrize("seed", range(4))
def test_no_cut_inside_a_bucket_is_missed_on_noise_with_outliers(width, criterion, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.random((1200, 3))).mask(rng.random((1200, 3)) < [0, 0, 0.3])
    shares = np.arange(1, width + 1) ** 3 / (width * (width + 1) / 2) ** 2
    y = rng.standard_t(2, 1200) if width == 1 else rng.choice(width, 1200, p=shares)
    growth = Growth(criterion, 1, min_samples_leaf=1 + 7 * (seed % 2))
    check_grower(frame.assign(y=y), growth, rng.integers(1, 4, 1200).astype(float))


@pytest.mark.parametrize(("width", "criterion"), [*MEASURES[:3], *MEASURES[4:6]])
@pytest.mark.parametrize("grouping", ["subset", "single", "each"])
@pytest.mark.parametrize("weighted", [False, True])
def test_levels_are_grouped_in_the_best_way(width, criterion, grouping, weighted):
    # With more levels and more than two classes, the search for a subset is a heuristic.
    rng, n_levels = np.random.default_rng(width), FREE_LEVELS + (width <= 2)
    names = np.array([None, *(f"level {k}" for k in range(1, n_levels))])
    y = rng.normal(size=300) if width == 1 else rng.choice(list("abc")[:width], 300)
    growth = Growth(criterion, 1, categories=grouping, correct_levels=False)
    check_grower(pd.DataFrame({"x": rng.choice(names, 300), "y": y}), growth, some_weights(300, weighted))


@pytest.mark.parametrize(("width", "loss"), [(1, "squared_error"), (2, "log_loss")])
def test_histograms_give_the_best_split_of_the_gradients_weighted_by_the_hessians(width, loss):
    # No column has more values than bins, so the histograms lose no cut.
    data = Dataset.from_frame(untidy_table(250, width, 1).drop(columns="town"), "y")
    settings = {"n_estimators": 3, "max_leaf_nodes": 8, "min_samples_leaf": 1, "learning_rate": 0.5}
    model = methods.get("boosting").fit(data, settings | {"early_stopping": False})
    for stage in (1, 2):
        gradient, tree = model.residuals(data, stage)[:, 0], model.member(stage + 1)
        hessian = abs(gradient) * (1 - abs(gradient)) if loss == "log_loss" else np.ones(len(data))
        assert len(tree.split_order) == 7
        for node in tree.split_order:
            assert_split_is_best(data, gradient / hessian, hessian, Growth("squared_error"), tree, node)


def test_each_columns_candidate_is_its_best_split_of_the_chosen_rows():
    data = Dataset.from_frame(untidy_table(300, 2, 7).drop(columns="town"), "y")
    table, rows = CodedTable.of(data.X, data.schema), np.arange(300) % 3 > 0
    found = candidates(table, data.y, 2, Growth(), rows)
    assert found[0].split == grow(table, data.y, 2, Growth(), rows).split(0)
    assert len(found) == len(data.schema)
    for each in found:
        alone = [data.schema[each.split.column]]
        best = split_oracle.best_gain(alone, data.X[rows], data.y[rows], np.ones(200), Growth())
        assert each.gain * 200 == pytest.approx(best)
