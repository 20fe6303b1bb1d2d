import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

from core import solvers
from core.data.dataset import Dataset
from core.data.design_matrix import Design, design_width
from core.methods import linear
from core.methods.linear import LINEAR


def matrix(n_rows=300, width=5):
    rng = np.random.default_rng(0)
    return rng, np.column_stack([np.ones(n_rows), rng.normal(size=(n_rows, width - 1))])


def fit(frame, task=None):
    return LINEAR.fit(Dataset.from_frame(frame, "y", task))


def test_weighted_least_squares_matches_scikit_learn():
    rng, Z = matrix()
    y, weights = Z @ [3, 1, -2, 0, 0.5] + rng.normal(size=300), rng.random(300)
    peer = Ridge(alpha=7).fit(Z[:, 1:], y, weights)
    assert solvers.least_squares(Z, y, 7, weights)[:, 0] == pytest.approx(
        [peer.intercept_, *peer.coef_], 1e-5
    )


def test_steps_on_an_old_curvature_reach_the_minimum_for_new_weights():
    rng, Z = matrix()
    y, weights = Z @ [3, 1, -2, 0, 0.5] + rng.normal(size=300), rng.random(300)
    fit = solvers.LeastSquares(Z, y, 7)
    fit.step(np.ones(300))
    for _ in range(12):
        fit.step(weights, afresh=False)
    assert fit.coefficients == pytest.approx(solvers.least_squares(Z, y, 7, weights))
    assert fit.misses == pytest.approx(y - Z @ fit.coefficients[:, 0])


@pytest.mark.parametrize("n_classes", [2, 3, 7])
def test_soft_weighted_targets_match_scikit_learn_on_repeated_rows(n_classes):
    rng, Z = matrix()
    targets = np.exp(Z @ rng.normal(size=(5, n_classes)) / 2) * rng.random((300, n_classes))
    peer = LogisticRegression(C=1 / 3, tol=1e-10, max_iter=1000)
    peer.fit(np.repeat(Z[:, 1:], n_classes, axis=0), np.tile(np.arange(n_classes), 300), targets.ravel())
    ours = np.exp(solvers.log_probabilities(Z @ solvers.logistic(Z, targets, 3)))
    assert ours == pytest.approx(peer.predict_proba(Z[:, 1:]), abs=1e-4)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_one_newton_step_from_far_away_lowers_the_loss(n_classes):
    rng, Z = matrix()
    targets = np.eye(n_classes)[rng.integers(n_classes, size=300)]
    start = 20 * rng.normal(size=(5, n_classes if n_classes > 2 else 1))
    fit = solvers.Logistic(Z, 0.01, start)
    assert fit.step(targets)
    before, after = (
        solvers.penalty(each, 0.01) - (targets * solvers.log_probabilities(Z @ each)).sum()
        for each in (start, fit.coefficients)
    )
    assert after < before


def test_levels_gaps_and_dates_all_count():
    rng = np.random.default_rng(0)
    level, x, day = rng.integers(3, size=900), rng.normal(size=900), rng.integers(400, size=900)
    gap = rng.random(900) < 0.2
    frame = pd.DataFrame(
        {
            "level": np.array(["a", "b", None])[level],
            "x": np.where(gap, np.nan, x),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
            "y": np.array([0, 2, -1])[level] + np.where(gap, 3, x) + day / 100,
        }
    )
    assert fit(frame).predict(frame) == pytest.approx(frame["y"], abs=0.05)


def test_an_unseen_level_is_the_average_level():
    model = fit(pd.DataFrame({"x": list("aaab") * 5, "y": [0, 0, 0, 4.0] * 5}), "regression")
    assert model.predict(pd.DataFrame({"x": ["c", None]})) == pytest.approx([1, 1])


@pytest.mark.parametrize(("signal", "most_error"), [(0, 1.03), (2, 1.6)])
def test_thousands_of_levels_are_used_only_as_far_as_they_predict(signal, most_error):
    rng = np.random.default_rng(0)
    code = rng.integers(5_000, size=40_000)
    y = signal * rng.normal(size=5_000)[code] + rng.normal(size=40_000)
    frame = pd.DataFrame({"code": pd.Categorical(code), "y": y})
    model = fit(frame[:20_000])
    assert model.design.width == 2
    assert np.mean((model.predict(frame[20_000:]) - y[20_000:]) ** 2) < most_error


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_units_change_nothing(size):
    frame = pd.DataFrame({"x": np.arange(50.0), "y": np.arange(50.0) % 7 + np.arange(50)})
    assert fit(frame * size).predict(frame * size) / size == pytest.approx(fit(frame).predict(frame))


def test_separable_classes_and_a_class_of_one_row_fit():
    frame = pd.DataFrame(
        {"x": np.arange(41.0), "same": 1, "gone": np.nan, "y": list("a" * 20 + "b" * 20 + "c")}
    )
    model = fit(frame)
    assert model.predict_proba(frame).sum(axis=1) == pytest.approx(1)
    assert (model.predict(frame) == frame["y"]).mean() > 0.9


def test_many_categories_keep_the_matrix_narrow():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(40, size=(500, 100))).astype("category").assign(y=rng.normal(size=500))
    data = Dataset.from_frame(frame, "y")
    assert Design.learn(data)[1].shape[1] <= design_width(data) < 500


def test_a_table_too_large_for_memory_is_sampled(monkeypatch):
    monkeypatch.setattr(linear, "MOST_CELLS", 800)
    assert fit(pd.DataFrame({"x": np.arange(500.0), "y": np.arange(500.0)})).n_rows == 100


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_start_from_a_sample_leads_to_the_same_logistic_fit(monkeypatch, n_classes):
    rng, Z = matrix(3000)
    codes = (Z[:, 1 : 1 + n_classes] + rng.gumbel(size=(3000, n_classes))).argmax(axis=1)
    # In the sample, this rare flag marks one class perfectly.
    Z[:, 4], codes[:40] = np.arange(3000) < 40, np.arange(40) % 10 % n_classes
    targets = np.eye(n_classes)[codes]
    cold = solvers.logistic(Z, targets, 1e-3)
    monkeypatch.setattr(solvers, "_PILOT_ROWS", 300)
    warm = solvers.logistic(Z, targets, 1e-3)
    assert not np.array_equal(warm, cold)
    found, expected = (np.exp(solvers.log_probabilities(Z @ each)) for each in (warm, cold))
    assert found == pytest.approx(expected, abs=1e-3)
