"""Sending rows down as bitsets, against sending them one by one."""

import numpy as np
import pandas as pd
import pytest

from core.data.dataset import Dataset
from core.tree.ensemble import TreeEnsemble
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Growth, grow
from core.tree.routing import BLOCK, CUT, LEAF, LIST, MASK


@pytest.fixture(scope="module")
def trees_and_rows():
    rng, n_rows, sizes = np.random.default_rng(0), 2 * BLOCK + 70, {"few": 5, "most": 51, "many": 200}
    frame = pd.DataFrame({name: rng.integers(0, size, n_rows) for name, size in sizes.items()})
    y = sum(rng.normal(size=size)[frame[name]] for name, size in sizes.items())
    frame = frame.astype("category").assign(x=rng.normal(size=n_rows))
    data = Dataset.from_frame(frame.mask(rng.random(frame.shape) < 0.1).assign(y=y + frame.x), "y")
    table = CodedTable.of(data.X, data.schema)
    growths = [Growth(max_depth=0), Growth(max_leaf_nodes=20), Growth(correct_levels=False)]
    growths += [Growth(categories="each", max_depth=3), Growth(categories="single", max_leaf_nodes=300)]
    X = data.X.copy(order="F")
    X[::17, :3] = list(sizes.values())  # Levels that were never seen.
    return [grow(table, sign * data.y, 1, growth) for growth in growths for sign in (1, -1)], X


@pytest.mark.parametrize("n_rows", [0, 1, 63, 64, 65, 127, 1000, BLOCK + 1, 2 * BLOCK + 70])
def test_every_row_reaches_the_same_leaf(trees_and_rows, n_rows):
    trees, X = trees_and_rows
    ensemble, X = TreeEnsemble.of(trees), X[:n_rows]
    assert set(ensemble.nodes["kind"]) == {LEAF, CUT, MASK, LIST}
    assert (ensemble.values(X) == [tree.value[tree.apply(X)] for tree in trees]).all()
