"""What a forest chooses by itself: its columns, leaf size and stretch."""

import numpy as np
import pandas as pd
import pytest

import core
from core.data.dataset import Dataset
from core.methods.forest import BAGGING, FOREST, averaging
from core.methods.forest.settings import growth_of
from core.params import resolve
from core.validation.crossfit import CrossFit
from core.validation.plan import Plan
from tests import shared_data
from tests.forest_tables import friedman


def test_a_number_tries_the_columns_that_suit_its_table():
    x = pd.DataFrame(np.random.default_rng(0).random((1000, 12))).add_prefix("x")
    assert core.fit("forest", x.assign(y=np.sin(9 * x["x0"]) * x["x1"]), "y").max_features == 12
    frame, target, task = shared_data.table("california_housing.csv")
    assert core.fit("forest", frame.sample(4000, random_state=0), target, task).max_features == 3


@pytest.mark.parametrize("method", ["forest", "bagging"])
def test_leaves_are_large_where_the_outcome_is_noisy_and_single_where_it_is_exact(method):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.random((4000, 3)), columns=list("abc"))
    y = rng.random(4000) < 0.4 + 0.2 * x["a"]
    noisy = core.fit(method, x[:2000].assign(y=y), "y")
    assert noisy.growth.min_samples_leaf >= 50
    assert np.mean((noisy.predict_proba(x[2000:])[:, 1] - y[2000:]) ** 2) < y[2000:].var()
    assert core.fit(method, x[:500].assign(y=np.sin(9 * x["a"]) * x["b"]), "y").growth.min_samples_leaf == 1


def test_the_slope_and_the_stretched_loss_match_a_regression_on_unseen_rows():
    data = Dataset.from_frame(friedman(900), "y")
    plain = {"max_features": 2, "n_estimators": 30}
    cross = CrossFit.of(lambda seen, *_: FOREST.fit(seen, plain), data, Plan(data).pairs)
    found, mean = averaging.cross_fitted(cross, 30), cross.judged.y.mean()
    (slope,), (squares,), *_ = np.linalg.lstsq(cross.estimates - mean, cross.judged.y - mean)
    assert slope > 1.2
    assert (found.best_stretch(30), found.stretched_loss(30)) == pytest.approx((slope, squares / 900))


def test_an_automatic_forest_stretches_its_leaves_and_a_set_one_is_plain():
    data, new = (Dataset.from_frame(friedman(500, seed=seed), "y") for seed in (0, 1))
    model = FOREST.fit(data)
    chosen = {"max_features": model.max_features, "min_samples_leaf": 1, "subsample": model.subsample}
    plain = FOREST.fit(data, chosen)
    assert (model.subsample, plain.stretch) == (2, 1) and model.stretch > 1.1
    ours, theirs = (each.estimate(new.X)[:, 0] for each in (model, plain))
    assert np.mean((ours - new.y) ** 2) < 0.9 * np.mean((theirs - new.y) ** 2)
    np.testing.assert_allclose(model.ensemble.values(new.X).mean(axis=0)[:, 0], ours)
    np.testing.assert_allclose(model.tree(3, data).value, plain.tree(3, data).value)
    for other in (BAGGING.fit(data), FOREST.fit(data, {"min_samples_leaf": 1})):
        assert (other.subsample, other.stretch) == (1, 1)


def test_stretching_keeps_the_range_and_the_mean_of_an_outcome_that_is_mostly_zero():
    frame = friedman(1000).assign(y=lambda frame: np.maximum(frame["y"] - 17, 0))
    data = Dataset.from_frame(frame, "y")
    model = FOREST.fit(data)
    said = model.ensemble.values(data.X)
    assert model.stretch > 1.1
    assert said.min() == 0 and said.max() <= data.y.max()
    chosen = {"max_features": model.max_features, "min_samples_leaf": model.growth.min_samples_leaf}
    plain = FOREST.fit(data, chosen | {"subsample": model.subsample})
    assert said.mean() == pytest.approx(plain.estimate(data.X).mean(), rel=0.01)


def test_on_noise_the_forest_is_hardly_worse_than_guessing():
    frame = friedman(4000).assign(y=np.random.default_rng(1).normal(size=4000))
    model, new = core.fit("forest", frame[:2000], "y"), frame[2000:]
    assert (model.subsample, model.stretch) == (1, 1)
    assert np.mean((model.predict(new) - new["y"]) ** 2) < 1.015 * new["y"].var()


def test_a_quick_forest_has_the_textbooks_settings():
    data = Dataset.from_frame(friedman(300, 12).assign(y=np.random.default_rng(0).random(300)), "y")
    quick, tuned = core.methods.quick("forest").fit(data), FOREST.fit(data)
    assert (quick.max_features, quick.growth.min_samples_leaf) == (4, 1)
    assert tuned.growth.min_samples_leaf > 1


def test_the_least_leaf_grows_with_a_large_table_only():
    def leaf_size(n_rows):
        data = Dataset.from_frame(pd.DataFrame({"x": np.zeros(n_rows), "y": np.arange(n_rows)}), "y")
        return growth_of(data, resolve(FOREST.params, {}, "regression"), 1).min_samples_leaf

    assert leaf_size(14) == leaf_size(100_000) == 1
    assert 3 < leaf_size(1_000_000) < 20
