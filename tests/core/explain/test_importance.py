import numpy as np
import pandas as pd
import pytest

from core.data.dataset import Dataset
from core.explain.importance import draw_donors, leading_columns, permutation_importance, shuffled
from tests.formula_model import FormulaModel


def normal_rows(n_rows, weights, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n_rows, len(weights)))
    frame = pd.DataFrame(x).add_prefix("x").assign(y=x @ weights + rng.normal(size=n_rows))
    return Dataset.from_frame(frame, "y", "regression")


def linear(data, weights):
    return FormulaModel.on(data, lambda X: X @ weights)


def test_a_linear_term_costs_twice_its_variance_and_an_unused_column_nothing():
    weights = [0, 1, 2.0]
    data = normal_rows(2000, weights)
    found = permutation_importance(linear(data, weights), data)
    assert [driver.column.name for driver in found.drivers] == ["x2", "x1", "x0"]
    assert [driver.rise * found.guess_loss for driver in found.drivers] == pytest.approx([8, 2, 0], rel=0.1)
    assert [driver.column.name for driver in found.reliable] == ["x2", "x1"]


def test_a_wide_table_has_one_column_shuffled_in_each_version():
    weights = np.arange(1.0, 212)
    data = normal_rows(50, weights)
    X, donors = data.X, draw_donors(50, 2, 0)
    before, *versions = shuffled(linear(data, weights), X, donors)
    moves = (X[donors.ravel()] - np.tile(X, (2, 1))) * weights
    np.testing.assert_allclose(np.hstack(versions), np.tile(before, (2, 1)) + moves)


@pytest.mark.parametrize("most_cells", [400, 2000], ids=["one shuffle", "five shuffles"])
def test_the_interval_holds_the_true_rise_95_times_in_100(most_cells):
    covered = []
    for seed in range(400):
        data = normal_rows(400, [2.0], seed)
        found = permutation_importance(linear(data, [2.0]), data, seed, most_cells=most_cells)
        covered.append(found.drivers[0].low <= 8 / found.guess_loss <= found.drivers[0].high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_a_model_that_fitted_noise_has_no_reliable_driver():
    found = []
    for seed in range(150):
        data = normal_rows(200, np.zeros(30), seed)
        found.append(bool(permutation_importance(linear(data, np.full(30, 0.1)), data, seed).reliable))
    assert np.mean(found) <= 0.02


def test_no_row_keeps_its_own_value():
    donors = draw_donors(7, 20, 0)
    assert (donors != np.arange(7)).all()
    assert (np.sort(donors) == np.arange(7)).all()


def test_a_wide_table_is_sampled_and_says_so():
    data = normal_rows(1000, np.ones(500))
    found = permutation_importance(linear(data, np.ones(500)), data)
    assert found.note() == "Each column was shuffled once over a sample of 300 of the 1,000 unseen rows."


@pytest.mark.parametrize("n_rows", [1, 2, 4])
def test_a_constant_model_on_a_few_rows_has_importance_zero(n_rows):
    data = normal_rows(4, [1.0]).take(np.arange(n_rows))
    found = permutation_importance(linear(data, [0.0]), data)
    assert found.drivers[0].rise == 0
    assert not found.reliable


def test_leading_columns_lists_every_column_by_its_pull():
    weights = [1, 0, 9, 3.0]
    data = normal_rows(5000, weights)
    assert leading_columns(linear(data, weights), data) == [2, 3, 0, 1]
