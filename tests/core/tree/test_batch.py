"""A batch of trees from one kernel call, against the same trees grown one at a time on unmerged rows."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from core.data.dataset import Dataset
from core.tree.ensemble import TreeEnsemble
from core.tree.grow.batch import grow_batch
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Grower, Growth
from core.tree.grow.twins import first_twins
from tests.untidy_tables import untidy_table


def both_ways(data, growth):
    table, width, rng = CodedTable.of(data.X, data.schema), data.outcome.width, np.random.default_rng(0)
    weights = rng.poisson(1, (4, len(data))) * rng.uniform(0.5, 2, len(data))
    seeds = rng.integers(2**64, size=4, dtype=np.uint64)
    columns = rng.random((4, len(data.schema))).argsort()
    grower = Grower(table, data.y, width, growth)
    singly = TreeEnsemble.of(
        grower.grow(w, int(seed), columns=order, ordered=False)
        for w, seed, order in zip(weights, seeds, columns, strict=True)
    )
    return grow_batch(
        table, data.y, width, growth, weights, seeds, columns, first_twins(table, width)
    ), singly


def table_of_twins(width):
    """600 distinct rows, some with gaps, each drawn about five times with outcomes of their own."""
    rng = np.random.default_rng(width)
    distinct = untidy_table(600, 1, 0).drop(columns="town")
    frame = distinct.sample(3000, replace=True, random_state=0, ignore_index=True)
    y = frame["y"] + rng.normal(size=len(frame))
    return Dataset.from_frame(frame.assign(y=y if width == 1 else pd.qcut(y, width).astype(str)), "y")


@pytest.mark.parametrize("width", [1, 2, 5])
@pytest.mark.parametrize(
    "growth",
    [Growth(max_features=3, correct_levels=False), Growth("entropy", max_leaf_nodes=9), Growth(max_depth=0)],
)
def test_a_batch_holds_the_trees_that_grow_one_at_a_time(width, growth):
    batch, singly = both_ways(Dataset.from_frame(untidy_table(500, width, 0), "y"), growth)
    for field in fields(batch):
        assert np.array_equal(getattr(batch, field.name), getattr(singly, field.name))


@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize(
    "growth",
    [
        Growth(),
        Growth(min_samples_leaf=7),
        Growth("entropy", min_samples_split=30),
        Growth(max_leaf_nodes=20),
    ],
)
def test_merging_twins_changes_no_tree(width, growth):
    data = table_of_twins(width)
    assert len(first_twins(CodedTable.of(data.X, data.schema), width))
    merged, plain = both_ways(data, growth)
    # Two neighbouring levels may swap sides, as small nodes order them by mean and large ones by code.
    unseen = np.random.default_rng(0).permuted(data.X, axis=0)
    for one, other in zip(merged, plain, strict=True):
        assert len(one) == len(other)
        for name in ("n_rows", "weight", "value", "impurity"):
            found, expected = (getattr(tree, name) for tree in (one, other))
            np.testing.assert_allclose(np.sort(found, axis=0), np.sort(expected, axis=0), atol=1e-12)
            np.testing.assert_allclose(found[one.apply(unseen)], expected[other.apply(unseen)], atol=1e-12)


def test_twins_are_the_equal_rows_and_are_merged_only_where_one_mean_stands_for_them():
    data = table_of_twins(1)
    table = CodedTable.of(data.X, data.schema)
    _, firsts, kinds = np.unique(table.codes, axis=1, return_index=True, return_inverse=True)
    assert np.array_equal(first_twins(table, 1), firsts[kinds])
    assert not len(first_twins(table, 3))
    many_levels = Dataset.from_frame(pd.concat([untidy_table(300, 1, 0)] * 5, ignore_index=True), "y")
    assert not len(first_twins(CodedTable.of(many_levels.X, many_levels.schema), 1))
