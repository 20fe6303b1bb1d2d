"""Fitting forests and bagging, and how they stand beside scikit-learn and published errors."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import core
from core.data import generated
from core.data.dataset import Dataset
from core.methods.forest import BAGGING, FOREST, diagnostics
from core.methods.forest.settings import columns_tried
from core.runtime.threads import single_thread
from core.tree.grow import memory_estimate
from core.validation.plan import Plan
from tests import shared_data
from tests.forest_tables import TASKS, draws, friedman, mixed

SEEDS = np.random.SeedSequence(0).generate_state(2000, np.uint64)


def test_a_bootstrap_draws_every_row_alike_and_leaves_out_a_third():
    data = mixed(200)
    counts = np.array([Plan(data).bootstrap(seed) for seed in SEEDS])
    assert (counts.sum(axis=1) == 200).all()
    assert (counts == 0).mean() == pytest.approx((1 - 1 / 200) ** 200, abs=0.003)
    assert np.abs(counts.mean(axis=0) - 1).max() < 0.1
    assert Plan(data).bootstrap(SEEDS[0], 0.25).sum() == 50


def test_copies_of_a_row_are_drawn_together():
    data = mixed(100)
    data = Dataset(data.schema, data.outcome, data.X, data.y, np.arange(100) // 2 * 7)
    counts = Plan(data).bootstrap(SEEDS[0])
    assert (counts[::2] == counts[1::2]).all() and 0 < (counts == 0).sum() < 100


@pytest.mark.parametrize("task", TASKS)
def test_the_estimate_is_the_mean_of_trees_fitted_to_their_own_samples(task):
    data = mixed(task=task)
    model = FOREST.fit(data, {"n_estimators": 7, "min_samples_leaf": 5})
    targets = np.eye(3)[data.codes] if task == "classification" else data.y[:, None]
    expected = []
    for place, counts in enumerate(draws(model, data)):
        leaves = model.tree(place, data).apply(data.X)
        together = (leaves[:, None] == leaves) * counts
        expected.append(together @ targets / together.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(model.estimate(data.X), np.mean(expected, axis=0), atol=1e-12)
    ((ensemble, scales, _),) = model.tree_sum().parts()
    np.testing.assert_allclose(ensemble.total(data.X, scales), model.estimate(data.X), atol=1e-12)


def test_a_majority_vote_counts_each_tree_once_and_divides_ties():
    data, settings = mixed(), {"n_estimators": 15, "min_samples_leaf": 8}
    averaged, voted = (BAGGING.fit(data, settings | {"voting": way}) for way in ("average", "majority"))
    shares = averaged.ensemble.values(data.X)
    winners = shares == shares.max(axis=2, keepdims=True)
    np.testing.assert_allclose(voted.estimate(data.X), (winners / winners.sum(2, keepdims=True)).mean(0))
    assert not np.allclose(voted.estimate(data.X), averaged.estimate(data.X))
    np.testing.assert_allclose(voted.tree(3, data).value, averaged.tree(3, data).value)


@pytest.mark.parametrize("method", [FOREST, BAGGING])
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(("n_rows", "n_trees"), [(300, 21), (30_000, 1)])
def test_the_number_of_threads_changes_nothing(method, task, n_rows, n_trees):
    data = mixed(n_rows, task)
    shared = method.fit(data, {"n_estimators": n_trees}, seed=5)
    with single_thread():
        alone = method.fit(data, {"n_estimators": n_trees}, seed=5)
        estimates = alone.estimate(data.X)
    for field in fields(shared.ensemble):
        np.testing.assert_array_equal(
            getattr(shared.ensemble, field.name), getattr(alone.ensemble, field.name)
        )
    np.testing.assert_array_equal(shared.estimate(data.X), estimates)


def test_more_trees_keep_the_first_ones_and_another_seed_does_not():
    data = mixed()
    few, many, other = (FOREST.fit(data, {"n_estimators": n}, seed) for n, seed in ((3, 0), (9, 0), (3, 1)))
    np.testing.assert_array_equal(few.ensemble.values(data.X), many.ensemble.values(data.X)[:3])
    assert not np.array_equal(few.estimate(data.X), other.estimate(data.X))


def test_bagging_is_a_forest_that_tries_every_column():
    data = mixed()
    forest = FOREST.fit(data, {"max_features": None})
    np.testing.assert_array_equal(forest.estimate(data.X), BAGGING.fit(data).estimate(data.X))


def test_bagging_shares_ties_between_equal_columns():
    frame = generated.sine().assign(twin=lambda frame: frame["x"])
    data = Dataset.from_frame(frame, "y")
    assert diagnostics.impurity_importance(BAGGING.fit(data), data)[0] == pytest.approx([0.5, 0.5], abs=0.15)


@pytest.mark.parametrize(
    ("asked", "count"),
    [
        ("auto", 6),
        ("sqrt", 4),
        ("third", 6),
        ("log2", 4),
        (None, 20),
        (1, 1),
        (1.0, 20),
        (0.35, 7),
        (0.001, 1),
        (99, 20),
    ],
)
def test_max_features_reads_as_in_scikit_learn(asked, count):
    assert columns_tried(asked, Dataset.from_frame(friedman(20, 20), "y")) == count


@pytest.mark.parametrize(
    "settings", [{"max_features": 2.5}, {"max_features": 0}, {"n_estimators": 0}, {"voting": "x"}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(core.InputError, match=next(iter(settings))):
        FOREST.fit(mixed(), settings)


def test_a_split_draws_on_past_constant_columns():
    frame = pd.DataFrame(np.zeros((40, 9))).add_prefix("c").assign(x=range(40), y=np.arange(40) >= 20)
    assert (core.fit("forest", frame, "y", max_features=1).first_columns == 9).all()


def test_a_forest_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(memory_estimate, "MOST_BYTES", 2_000_000)
    assert FOREST.fit(mixed(), {"n_estimators": 10}).n_trees == 10
    with pytest.raises(core.InputError, match="5,000 such trees would take about"):
        FOREST.fit(mixed(), {"n_estimators": 5000})
    with pytest.raises(core.InputError, match="One tree could take"):
        FOREST.fit(mixed(30_000), {"min_samples_leaf": 1})


def test_progress_rises_and_can_stop_the_fit():
    seen = []
    FOREST.fit(mixed(task="regression"), progress=seen.append)
    assert seen == sorted(seen) and seen[-1] == pytest.approx(1)

    def stop(share):
        if share > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        FOREST.fit(mixed(), progress=stop)


@pytest.mark.parametrize(("method", "most"), [("forest", 0.053), ("bagging", 0.059)])
def test_spam_error_is_at_most_the_published(method, most):
    train, test, target = shared_data.published_split("spam.csv")
    assert (core.fit(method, train, target).predict(test) != test[target]).mean() <= most


@pytest.mark.parametrize(
    "name", ["titanic.csv", "telco_churn.csv", "bike_hour.csv.gz", "california_housing.csv"]
)
def test_the_default_loss_is_level_with_scikit_learns(name):
    frame, target, task = shared_data.table(name)
    data, is_class = Dataset.from_frame(frame, target, task).sample(1800), task == "classification"
    ours, theirs = np.empty((2, len(data)))
    for fold in range(3):
        held = np.arange(len(data)) % 3 == fold
        train, test = data.take(~held), data.take(held)
        peer = (RandomForestClassifier if is_class else RandomForestRegressor)(random_state=0).fit(
            train.X, train.y
        )
        theirs[held] = peer.predict_proba(test.X)[:, 1] if is_class else peer.predict(test.X)
        ours[held] = FOREST.fit(train).estimate(test.X)[:, -1]
    assert np.mean((ours - data.y) ** 2) <= 1.04 * np.mean((theirs - data.y) ** 2)


def test_a_forest_takes_half_of_scikit_learns_memory():
    data = Dataset.from_frame(friedman(1000), "y")
    peer = RandomForestRegressor(10, random_state=0).fit(data.X, data.y)
    states = [tree.tree_.__getstate__() for tree in peer.estimators_]
    theirs = sum(state["nodes"].nbytes + state["values"].nbytes for state in states)
    assert BAGGING.fit(data, {"n_estimators": 10}).ensemble.nbytes <= theirs / 2
