import numpy as np
import pandas as pd
import pytest

import core
from core.data.dataset import Dataset
from core.validation.plan import Plan


def noise(n_rows, rate=0.2):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(n_rows, 3))).assign(y=np.arange(n_rows) < rate * n_rows)


@pytest.mark.parametrize(("n_rows", "n_pairs"), [(6, 6), (100, 10), (2_000, 5), (40_000, 1)])
def test_pairs_are_stratified_and_test_no_row_twice(n_rows, n_pairs):
    data = Dataset.from_frame(noise(n_rows), "y")
    pairs = Plan(data).pairs
    tested = np.concatenate([pair.test for pair in pairs])
    assert (len(pairs), len(set(tested))) == (n_pairs, len(tested))
    for train, test in pairs:
        assert sorted([*train, *test]) == list(range(n_rows))
        assert abs(data.y[test].sum() - 0.2 * len(test)) <= 1


def test_a_rare_class_is_judged_on_every_fold_of_a_large_table():
    assert len(Plan(Dataset.from_frame(noise(40_000, rate=0.005), "y")).pairs) == 5


def test_copies_stay_together_in_every_division():
    data = Dataset.from_frame(pd.concat([noise(100)] * 5), "y")
    plan = Plan(data)
    for train, test in (*plan.pairs, *plan.folds(3, seed=1), plan.split(0.3)):
        assert not set(data.X[train, 0]) & set(data.X[test, 0])


def test_fit_does_not_learn_noise_from_its_copies():
    assert core.fit("tree", pd.concat([noise(200, rate=0.5)] * 5), "y").tree.n_leaves == 1
