"""What the pages show of a forest: its errors, importances, disagreement and film."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

from core.data.dataset import Dataset
from core.explain.importance import permutation_importance
from core.explain.plane import Plane
from core.methods.forest import BAGGING, FOREST, averaging, diagnostics, trials
from core.validation.crossfit import CrossFit
from core.validation.plan import Plan
from tests.forest_tables import TASKS, draws, friedman, mixed


@pytest.mark.parametrize("task", TASKS)
def test_out_of_bag_figures_match_brute_force(task):
    data = mixed(120, task)
    model = FOREST.fit(data, {"n_estimators": 9})
    targets = np.eye(3)[data.codes] if task == "classification" else data.y[:, None]
    errors, left_out = model.ensemble.values(data.X) - targets, draws(model, data) == 0
    found = averaging.out_of_bag(model, data)
    for count in (1, 4, 9):
        rows = np.flatnonzero(left_out[:count].any(axis=0))
        means = np.array([errors[:count, row][left_out[:count, row]].mean(axis=0) for row in rows])
        assert found.losses[count - 1] == pytest.approx((means**2).sum(axis=1).mean())
    products = [errors[left_out[:, row], row] @ errors[left_out[:, row], row].T for row in rows]
    assert found.n_rows == len(rows)
    assert found.tree_loss == pytest.approx(np.mean([np.diag(each).mean() for each in products]))
    pairs = [each[np.triu_indices(len(each), 1)].mean() for each in products if len(each) > 1]
    assert found.shared_loss == pytest.approx(np.mean(pairs))


def test_rows_that_were_never_left_out_are_not_scored():
    data = Dataset.from_frame(pd.DataFrame({"x": range(10), "y": range(100, 110)}), "y")
    model = BAGGING.fit(data, {"n_estimators": 2})
    found = averaging.out_of_bag(model, data)
    assert 0 < found.n_rows == (draws(model, data) == 0).any(axis=0).sum() < 10
    assert found.misses[-1] < 5


def test_the_variance_formula_gives_the_measured_error():
    data = Dataset.from_frame(friedman(500), "y")
    cross = CrossFit.of(lambda seen, *_: FOREST.fit(seen, {"n_estimators": 40}), data, Plan(data).pairs)
    found, misses = averaging.cross_fitted(cross, 40), cross.estimates[:, 0] - cross.judged.y
    singles = np.hstack([model.ensemble.values(test.X)[..., 0] - test.y for model, _, test in cross])
    assert found.expected_loss(40) == pytest.approx(np.mean(misses**2))
    assert found.expected_loss(1) == pytest.approx(np.mean(singles**2))
    assert (found.n_rows, found.misses[-1]) == pytest.approx((500, np.abs(misses).mean()))


def test_drawing_columns_varies_the_first_splits_and_lowers_the_correlation():
    data = Dataset.from_frame(friedman(600), "y")
    forest, bagging = (trials.Trial.of(data, {}, count) for count in (4, 10))
    assert forest.first_splits.sum() == 100
    assert np.count_nonzero(forest.first_splits) > np.count_nonzero(bagging.first_splits)
    drawn, bagged = (trial.unseen(Plan(data), {}) for trial in (forest, bagging))
    assert drawn.tree_loss > bagged.tree_loss
    assert drawn.correlation < bagged.correlation


def test_impurity_importance_agrees_with_scikit_learn():
    frame = friedman(800)
    data = Dataset.from_frame(frame, "y")
    shares, _ = diagnostics.impurity_importance(FOREST.fit(data, {"max_features": 3}), data)
    peer = RandomForestRegressor(max_features=3, random_state=0).fit(data.X, data.y)
    assert shares == pytest.approx(peer.feature_importances_, abs=0.025)


def test_noise_fools_impurity_importance_but_not_shuffling():
    rng = np.random.default_rng(0)
    flag = rng.random(2000) < 0.5
    data = Dataset.from_frame(pd.DataFrame({"Pure noise": flag, "y": flag ^ (rng.random(2000) < 0.25)}), "y")
    train, test = (
        trials.with_noise(data.take(np.arange(1000)), 1),
        trials.with_noise(data.take(np.arange(1000, 2000)), 2),
    )
    model = FOREST.fit(train, {"min_samples_leaf": 1})
    assert diagnostics.impurity_importance(model, train)[0][1] > 0.5
    assert [driver.column.index for driver in permutation_importance(model, test).reliable] == [0]
    assert len(set(train.schema.names)) == 2


def test_no_split_gives_the_baseline_and_no_importance():
    data = Dataset.from_frame(pd.DataFrame({"x": [1, 1, 1, 1], "y": [0, 0, 1, 1]}), "y")
    model = FOREST.fit(data)
    assert model.estimate(data.X) == pytest.approx(0.5, abs=0.1)
    assert diagnostics.impurity_importance(model, data)[0].tolist() == [0]


@pytest.mark.parametrize("task", TASKS)
def test_disagreement_matches_the_single_trees(task):
    data = mixed(task=task)
    model = FOREST.fit(data, {"n_estimators": 11})
    said = model.ensemble.values(data.X)
    dissent = [1 - np.bincount(votes).max() / 11 for votes in said.argmax(axis=2).T]
    expected = dissent if task == "classification" else said[..., 0].std(axis=0)
    np.testing.assert_allclose(diagnostics.disagreement(model, data.X), expected, atol=1e-12)


def test_the_film_ends_on_the_model_and_shows_each_trees_own_sample():
    data = mixed()
    model, plane = BAGGING.fit(data, {"n_estimators": 50}), Plane.through(data, [0, 2])
    film = diagnostics.film(model, data, plane, 1000)
    np.testing.assert_allclose(film.averages[-1], plane.surface(model.estimate))
    np.testing.assert_array_equal(film.averages[0], film.singles[0])
    assert [np.count_nonzero(each) for each in film.draws] == [
        model.ensemble[s - 1].n_rows[0] for s in film.stages
    ]
