"""Trees as data: routing, rules, pruned copies, grafts, and many trees packed together."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from core.data.dataset import Dataset
from core.tree.ensemble import TreeEnsemble
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Growth, grow
from core.tree.node_statistics import measured
from core.tree.routing import MASK_LEVELS
from core.tree.split import Split
from core.tree.tree import Tree
from tests.untidy_tables import untidy_table

FIGURES = ("n_rows", "weight", "value", "impurity")


def grown(width=1, seed=0, **growth):
    data = Dataset.from_frame(untidy_table(400, width, 0), "y")
    table = CodedTable.of(data.X, data.schema)
    return data, grow(table, data.y, width, Growth(correct_levels=False, **growth), seed=seed)


def with_strangers(data):
    """New rows, with unseen levels and with gaps in every column."""
    X = data.schema.encode(
        untidy_table(500, 1, 9).assign(town=lambda rows: rows.town.replace("town 3", "new"))
    )
    return np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)


@pytest.mark.parametrize("categories", ["subset", "single", "each"])
def test_a_nodes_rule_and_its_edges_select_the_rows_that_reach_it(categories):
    data, tree = grown(3, categories=categories, max_leaf_nodes=90)
    X = with_strangers(data)
    leaves = tree.apply(X)
    for node in range(1, len(tree)):
        reached, above = tree.branch(node)[leaves], tree.branch(tree.parents[node])[leaves]
        assert (tree.rule(node, data.schema).mask(X) == reached).all()
        assert (tree.condition(node, data.schema).mask(X) & above == reached).all()
        assert tree.depths[node] == len(tree.path(node)) - 1


@pytest.mark.parametrize("n_levels", [MASK_LEVELS, MASK_LEVELS + 1])
@pytest.mark.parametrize("share", [0.2, 0.8])
def test_every_level_is_routed_on_either_side_of_the_most_that_fit_a_mask(n_levels, share):
    y = (np.random.default_rng(0).random(n_levels) < share).astype(float)
    data = Dataset.from_frame(pd.DataFrame({"x": pd.Categorical(range(n_levels)), "y": y}), "y")
    tree = grow(CodedTable.of(data.X, data.schema), data.y, 1, Growth(correct_levels=False))
    X = np.append(np.arange(n_levels + 1), np.nan)[:, None]
    assert tree.value[tree.apply(X), 0].tolist() == [*y, round(share), round(share)]
    assert (tree.rule(1, data.schema).mask(X) == (tree.apply(X) == 1)).all()


def test_measuring_a_grown_tree_again_gives_its_own_figures():
    for width in (1, 4):
        data, tree = grown(width, categories="each")
        again = measured(tree, data)
        assert all(np.allclose(getattr(tree, name), getattr(again, name)) for name in FIGURES)


def test_a_pruned_copy_sends_rows_to_the_collapsed_ancestor():
    data, tree = grown()
    collapse = np.random.default_rng(0).random(len(tree)) < 0.1 * (tree.depths > 2)
    pruned, source = tree.pruned(collapse)
    stops = [next(n for n in tree.path(leaf) if collapse[n] or n == leaf) for leaf in tree.apply(data.X)]
    assert source[pruned.apply(data.X)].tolist() == stops
    assert len(pruned) < len(tree)


def test_a_graft_replaces_only_what_lay_below_its_node():
    data, tree = grown(max_depth=3)
    groups = (frozenset({0}), frozenset({1, 2}), frozenset({3}))
    split = Split(data.schema["kind"].index, groups=groups, missing=2, other=1)
    grafted, source = tree.grafted(1, Tree.blank(1, split))
    inside, leaves = tree.branch(1)[tree.apply(data.X)], grafted.apply(data.X)
    kind = data.X[inside, split.column]
    assert grafted.split(1) == split
    assert (source[leaves[~inside]] == tree.apply(data.X)[~inside]).all()
    expected = np.select([kind == 0, (kind == 3) | np.isnan(kind)], [0, 2], 1)
    assert (leaves[inside] - grafted.children(1)[0] == expected).all()


def test_a_node_that_no_row_reaches_predicts_as_its_parent():
    data, _ = grown()
    tree = measured(Tree.blank(1, Split(data.schema['size 6"'].index, 99)), data)
    assert tree.n_rows.tolist() == [400, 400, 0]
    assert tree.value[:, 0] == pytest.approx(data.y.mean())


@pytest.mark.parametrize("width", [1, 2, 6])
def test_an_ensemble_gives_back_its_trees_and_their_sums(width):
    data = grown(width)[0]
    trees = [grown(width, seed, max_features=2, min_samples_leaf=1 + seed % 2)[1] for seed in range(4)]
    trees += [replace(trees[0], value=np.log(trees[0].value + 9)), trees[1].after(0)]
    ensemble, scales = (
        TreeEnsemble.joined([TreeEnsemble.of(trees[:1]), TreeEnsemble.of(trees[1:])]),
        np.arange(1.0, 7),
    )
    X = np.tile(with_strangers(data), (9, 1))
    values = np.array([tree.value[tree.apply(X)] for tree in trees])
    sums = (values * scales[:, None, None]).cumsum(axis=0)
    assert np.allclose(ensemble.staged(X, [0, 2, 2, 6], scales), [0 * sums[0], sums[1], sums[1], sums[5]])
    assert np.allclose(ensemble.first(3).total(X), values[:3].sum(axis=0))
    assert np.allclose(ensemble.total(X, None, 2, 4), values[2:4].sum(axis=0))
    assert (ensemble.leaves(X) == [tree.apply(X) for tree in trees]).all()
    for tree, unpacked in zip(trees[:4], ensemble, strict=False):
        assert (tree.nodes == unpacked.nodes).all()
        assert all(np.allclose(getattr(tree, name), getattr(unpacked, name)) for name in FIGURES)
    with pytest.raises(IndexError):
        ensemble.total(X, stop=7)


@pytest.mark.parametrize("width", [1, 2, 26])
def test_a_packed_tree_takes_under_half_of_scikit_learns_memory(width):
    rng = np.random.default_rng(0)
    X, y = rng.random((3000, 4)), rng.random(3000) if width == 1 else rng.integers(0, width, 3000)
    data = Dataset.from_frame(pd.DataFrame(X).assign(y=y), "y", "classification" if width > 1 else None)
    ensemble = TreeEnsemble.of([grow(CodedTable.of(data.X, data.schema), data.y, width, Growth())])
    peer = (
        (DecisionTreeRegressor() if width == 1 else DecisionTreeClassifier()).fit(X, y).tree_.__getstate__()
    )
    assert ensemble.nbytes < (peer["nodes"].nbytes + peer["values"].nbytes) / 2
