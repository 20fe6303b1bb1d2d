import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence as scikit_dependence
from sklearn.neighbors import KNeighborsRegressor

from core.data.dataset import Dataset
from core.explain.dependence import MOST_CURVES, average_over, partial_dependence
from core.explain.plane import Axis
from tests.formula_model import FormulaModel


def mixed_rows(n_rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": rng.random(n_rows),
            "shop": rng.choice(np.array(["a", "b", None]), n_rows),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(10, size=n_rows), "D"),
            "y": rng.random(n_rows),
        }
    )
    return Dataset.from_frame(frame, "y")


@pytest.mark.parametrize("columns", [[1], [2, 0]])
def test_averages_and_single_curves_are_scikit_learns(columns):
    x = np.random.default_rng(0).random((80, 3))
    data = Dataset.from_frame(pd.DataFrame(x).assign(y=x.prod(axis=1)), "y")
    peer = KNeighborsRegressor().fit(x, data.y)
    axes = [Axis.over(data.schema[j], x[:, j], 5 + j) for j in columns]
    average, curves = average_over(FormulaModel.on(data, peer.predict), x, axes)
    grid = {axis.column.index: axis.values for axis in axes}
    expected = scikit_dependence(peer, x, columns[::-1], custom_values=grid, kind="both")
    assert average[..., 0] == pytest.approx(expected.average[0])
    assert curves == pytest.approx(expected.individual[0])


def test_each_level_and_the_missing_one_get_their_own_effect():
    data = mixed_rows(200)
    model = FormulaModel.on(data, lambda X: X[:, 0] + 10 * np.nan_to_num(X[:, 1], nan=5))
    found = partial_dependence(model, data, [1])
    assert [data.schema[1].show(value) for value in found.axes[0].values] == ["a", "b", "(missing)"]
    assert found.average[:, 0] == pytest.approx(data.X[:, 0].mean() + np.array([0, 10, 50]))
    assert found.counts.sum() == 200


def test_dates_are_tried_day_by_day():
    data = mixed_rows(200)
    found = partial_dependence(FormulaModel.on(data, lambda X: X[:, 2] - 18262), data, [2])
    assert found.average[:, 0] == pytest.approx(np.arange(10))


def test_a_large_table_is_sampled_and_says_so():
    data, shares = mixed_rows(5000), []
    found = partial_dependence(FormulaModel.on(data, lambda X: X[:, 0]), data, [0], progress=shares.append)
    assert found.note() == "An average over a sample of 400 of the 5,000 rows, changing only size in each."
    assert len(found.curves) == MOST_CURVES
    assert shares[-1] == 1


def test_a_number_with_gaps_also_gets_its_effect_when_missing():
    data = Dataset.from_frame(pd.DataFrame({"x": [1, 2, np.nan, 4], "y": [0.5, 1, 2, 3]}), "y")
    found = partial_dependence(FormulaModel.on(data, lambda X: np.nan_to_num(X[:, 0], nan=9)), data, [0])
    assert found.when_missing == 9
    assert found.average[:, 0] == pytest.approx([1, 2, 3, 4])
