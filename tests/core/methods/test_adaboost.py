import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor
from sklearn.tree import DecisionTreeClassifier

import core
from core.data import generated
from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.adaboost import ADABOOST, diagnostics
from core.methods.adaboost.r2 import _resample, weighted_medians
from core.runtime.threads import single_thread
from core.tree.grow import memory_estimate
from core.validation import staged_error

ALGORITHMS = ["real", "discrete"]


def table(n_classes=2, n_rows=400, seed=0):
    """With one class, the outcome is a number."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n_rows, 4))
    y = x[:, 0] + x[:, 1] ** 2 + rng.normal(0, 0.5, n_rows)
    y = y if n_classes == 1 else pd.qcut(y, n_classes, labels=False)
    return Dataset.from_frame(pd.DataFrame(x).add_prefix("x").assign(y=y), "y")


@pytest.mark.parametrize(("n_classes", "rate"), [(2, 1.0), (4, 1.0), (3, 0.3)])
def test_discrete_rounds_match_scikit_learn(n_classes, rate):
    data, settings = table(n_classes), {"n_estimators": 25, "learning_rate": rate}
    model = ADABOOST.fit(data, settings | {"algorithm": "discrete", "max_depth": 1})
    peer = AdaBoostClassifier(**settings, random_state=0).fit(data.X, data.y)
    np.testing.assert_allclose(model.history.errors, peer.estimator_errors_)
    np.testing.assert_allclose(model.history.says, peer.estimator_weights_)
    np.testing.assert_array_equal(model.estimate(data.X).argmax(axis=1), peer.predict(data.X))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_real_rounds_match_the_textbook_loop(n_classes):
    data, K = table(n_classes), n_classes
    weights, scores = np.ones(len(data)), np.zeros((len(data), K))
    coded = np.where(np.eye(K)[data.codes] == 1, 1, -1 / (K - 1))
    for _ in range(12):
        leaves = (
            DecisionTreeClassifier(max_depth=1, random_state=0).fit(data.X, data.y, weights).apply(data.X)
        )
        smoothed = ((leaves[:, None] == leaves) * weights) @ np.eye(K)[data.codes] + 0.5
        logs = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        scores += (K - 1) * (logs - logs.mean(axis=1, keepdims=True))
        weights = weights * np.exp(-(K - 1) / K * (coded * logs).sum(axis=1))
        weights /= weights.mean()
    model = ADABOOST.fit(data, {"n_estimators": 12, "max_depth": 1, "learning_rate": 1})
    odds = np.exp(scores / (K - 1))
    np.testing.assert_allclose(model.estimate(data.X), odds / odds.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(model.weights(data, np.array([12]))[0], weights)
    offered = model.tree_sum()
    np.testing.assert_allclose(offered.estimates(offered.ensembles[0].total(data.X)), model.estimate(data.X))


def test_the_exponential_loss_is_the_product_of_the_rounds_and_bounds_the_error():
    data = table()
    model = ADABOOST.fit(data, {"algorithm": "discrete", "n_estimators": 40})
    errors, curve = model.history.errors, diagnostics.curve(model, data)
    np.testing.assert_allclose(
        curve.exponential_losses, np.cumprod(2 * np.sqrt(errors * (1 - errors)))[curve.rounds - 1]
    )
    assert (curve.misses <= curve.exponential_losses).all()


@pytest.mark.parametrize("loss", ["linear", "square", "exponential"])
def test_r2_follows_druckers_definition(loss):
    data = table(1)
    model = ADABOOST.fit(data, {"n_estimators": 15, "loss": loss, "learning_rate": 0.5})
    said, weights = model.learners.values(data.X)[..., 0], np.full(len(data), 1 / len(data))
    for place in range(model.n_rounds):
        shares = np.abs(said[place] - data.y) / np.abs(said[place] - data.y).max()
        errors = {"linear": shares, "square": shares**2, "exponential": 1 - np.exp(-shares)}[loss]
        beta = weights @ errors / (1 - weights @ errors)
        assert model.history.says[place] == pytest.approx(0.5 * np.log(1 / beta))
        weights = weights * beta ** (0.5 * (1 - errors))
        weights /= weights.sum()
    np.testing.assert_allclose(model.weights(data, np.array([model.n_rounds]))[0], weights * len(data))
    medians = [np.quantile(row, 0.5, weights=model.history.says, method="inverted_cdf") for row in said.T]
    np.testing.assert_array_equal(model.estimate(data.X)[:, 0], medians)


@pytest.mark.parametrize("n_trees", [1, 2, 3, 8, 50])
def test_weighted_medians_match_sorting_despite_ties(n_trees):
    rng = np.random.default_rng(n_trees)
    values, says = (
        rng.integers(-3, 4, (n_trees, 300)).astype(float),
        rng.integers(1, 4, n_trees).astype(float),
    )
    expected = [np.sort(np.repeat(row, says.astype(int)))[(int(says.sum()) - 1) // 2] for row in values.T]
    np.testing.assert_array_equal(weighted_medians(values, says), expected)


def test_resampling_is_multinomial_in_the_weights():
    weights = np.array([1e-60, 1, 2, 0.5, 4, 0.5])
    counts = np.array([_resample(weights, seed) for seed in range(5000)])
    chances = weights / weights.sum()
    assert (counts.sum(axis=1) == 6).all()
    assert counts.mean(axis=0) == pytest.approx(6 * chances, abs=0.05)
    assert counts.var(axis=0) == pytest.approx(6 * chances * (1 - chances), abs=0.08)


def test_r2_is_as_good_as_scikit_learns():
    train, test = table(1, 2000), table(1, 2000, seed=1)
    theirs = AdaBoostRegressor(n_estimators=100, random_state=0).fit(train.X, train.y).predict(test.X)
    equal, default = (ADABOOST.fit(train, each).estimate(test.X)[:, 0] for each in ({"max_depth": 3}, {}))
    assert np.mean((equal - test.y) ** 2) < 1.15 * np.mean((theirs - test.y) ** 2)
    assert np.mean((default - test.y) ** 2) < np.mean((theirs - test.y) ** 2)


@pytest.mark.parametrize(("algorithm", "least", "most"), [("real", 0.04, 0.065), ("discrete", 0.09, 0.13)])
def test_400_stumps_learn_the_nested_spheres(algorithm, least, most):
    train, test = generated.spheres(), generated.spheres(10_000, seed=1)
    model = core.fit("adaboost", train, "Class", n_estimators=400, max_depth=1, algorithm=algorithm)
    assert least < (model.predict(test) != test["Class"]).mean() <= most


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("columns", "ending", "words"),
    [
        ({"x": [1, 2, 3, 4]}, "no error", "no error"),
        ({"a": [0, 1, 0, 1], "b": [0, 1, 1, 0]}, "chance", "chance"),
    ],
)
def test_it_stops_and_says_why_with_finite_weights(algorithm, columns, ending, words):
    data = Dataset.from_frame(pd.DataFrame(columns | {"y": [0, 0, 1, 1]}), "y")
    model = ADABOOST.fit(data, {"algorithm": algorithm, "max_depth": 1})
    assert (model.n_rounds, model.history.ending) == (1, ending) and words in model.stop_reason
    assert np.isfinite(
        [*model.history.says, *model.weights(data, np.array([1]))[0], *model.margins(data, 1)]
    ).all()
    assert (model.estimate(data.X)[:, 1] > 0.5).tolist() == [False, False, *[ending == "no error"] * 2]


def test_a_late_tree_without_error_outvotes_the_earlier_ones():
    data = Dataset.from_frame(generated.xor(60), "Class")
    model = ADABOOST.fit(data, {"algorithm": "discrete", "max_depth": 3, "n_estimators": 1000})
    assert model.history.ending == "no error" and model.n_rounds > 1
    assert model.history.says[-1] > model.history.says[:-1].sum()
    assert (model.estimate(data.X).argmax(axis=1) == data.y).all()


def test_r2_stops_at_no_error_and_at_chance():
    steps = pd.DataFrame({"x": np.arange(200) // 100, "y": np.arange(200) // 100 * 2.5})
    exact = core.fit("adaboost", steps, "y", "regression")
    assert exact.history.ending == "no error" and (exact.predict(steps) == steps["y"]).all()
    blind = core.fit("adaboost", steps.assign(x=0), "y", "regression")
    assert blind.history.ending == "chance" and blind.predict(steps) == pytest.approx(1.25, abs=0.3)


@pytest.mark.parametrize("settings", [{"algorithm": "real"}, {"algorithm": "discrete", "learning_rate": 2}])
def test_many_rounds_on_a_few_rows_stay_finite(settings):
    data = table(3, 40)
    model = ADABOOST.fit(data, {"n_estimators": 1500, **settings})
    assert np.isfinite(model.estimate(data.X)).all() and np.isfinite(model.history.hardest_weights).all()
    assert np.isfinite(diagnostics.curve(model, table(3, 40, seed=1)).exponential_losses).all()


@pytest.mark.parametrize("n_classes", [1, 2, 3])
def test_a_stage_is_the_model_with_that_many_rounds(n_classes):
    data = table(n_classes)
    long, short = (ADABOOST.fit(data, {"n_estimators": count, "max_depth": 2}) for count in (20, 7))
    np.testing.assert_allclose(long.staged(data.X, np.array([7, 20]))[0], short.estimate(data.X))
    film = diagnostics.film(long, data, plane := Plane.through(data, [0, 1]), 1000)
    np.testing.assert_allclose(film.combined[-1], plane.surface(long.estimate))
    assert (film.weights[0] == 1).all() and film.weights[1].std() > 0


@pytest.mark.parametrize("n_classes", [1, 2, 3])
def test_the_number_of_threads_changes_nothing(n_classes):
    data = table(n_classes, 60_000)
    shared = ADABOOST.fit(data, {"n_estimators": 4}, seed=3).estimate(data.X)
    with single_thread():
        np.testing.assert_array_equal(
            ADABOOST.fit(data, {"n_estimators": 4}, seed=3).estimate(data.X), shared
        )


def test_a_discrete_margin_is_the_lead_in_the_share_of_the_vote():
    data = table()
    model = ADABOOST.fit(data, {"algorithm": "discrete", "n_estimators": 30})
    right = model.learners.values(data.X).argmax(axis=2) == data.y
    says = model.history.says
    np.testing.assert_allclose(model.margins(data, 30), says @ np.where(right, 1, -1) / says.sum())


def test_the_default_depth_is_a_stump_unless_columns_act_together():
    assert core.fit("adaboost", generated.spheres(), "Class", n_estimators=400).has_only_stumps
    model, test = core.fit("adaboost", generated.xor(), "Class"), generated.xor(seed=1)
    assert (model.predict(test) == test["Class"]).mean() > 0.95


def test_the_default_rate_does_not_overfit_a_small_table():
    train, test = (Dataset.from_frame(generated.health_risk(seed), "At risk") for seed in (1, 2))
    default, full = (ADABOOST.fit(train, each).estimate(test.X)[:, 1] for each in ({}, {"learning_rate": 1}))
    assert np.mean((default - test.y) ** 2) < np.mean((full - test.y) ** 2)


def test_a_mislabelled_row_is_the_hardest():
    frame = generated.diagonal()
    wrong = int((frame["X2"] - frame["X1"]).sub(0.4).abs().argmin())
    frame.loc[wrong, "Class"] = "below"
    assert core.fit("adaboost", frame, "Class", n_estimators=20).history.hardest[0] == wrong


def test_rounds_too_large_for_memory_are_refused(monkeypatch):
    monkeypatch.setattr(memory_estimate, "MOST_BYTES", 1_000_000)
    with pytest.raises(core.InputError, match="such trees would take"):
        ADABOOST.fit(table(1), {"n_estimators": 5000, "max_depth": None})


@pytest.mark.parametrize("last", [1, 2, 7, 24, 25, 100, 5000])
def test_shown_stages_rise_from_the_first_to_the_last(last):
    shown = staged_error.spread(last, 24)
    assert (shown[0], shown[-1], len(shown)) == (1, last, min(last, 24))
    assert (np.diff(shown) > 0).all()
