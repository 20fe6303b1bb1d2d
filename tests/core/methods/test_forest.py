from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import core
from core.data import generated
from core.data.dataset import Dataset
from core.explain.importance import permutation_importance
from core.explain.plane import Plane
from core.methods.forest import BAGGING, FOREST, averaging, diagnostics, trials
from core.methods.forest.settings import columns_tried, growth_of
from core.params import resolve
from core.runtime.threads import single_thread
from core.tree.grow import memory_estimate
from core.validation.crossfit import CrossFit
from core.validation.metrics import evaluate
from core.validation.plan import Plan
from tests import shared_data


def friedman(n_rows, n_columns=10, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((n_columns, n_rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return pd.DataFrame(x.T).add_prefix("x").assign(y=y + rng.normal(size=n_rows))


def mixed(n_rows=300, task="classification", seed=0):
    rng = np.random.default_rng(seed)
    x, level = rng.normal(size=n_rows), rng.integers(0, 4, n_rows)
    y = x + level + rng.normal(size=n_rows)
    frame = pd.DataFrame({"x": np.where(rng.random(n_rows) < 0.1, np.nan, x), "z": rng.normal(size=n_rows)})
    frame["level"] = np.array(list("abcd"))[level]
    return Dataset.from_frame(
        frame.assign(y=y if task == "regression" else np.digitize(y, [0.5, 2.5])), "y", task
    )


def draws(model, data):
    return np.array([Plan(data).bootstrap(seed, model.subsample) for seed in model.seeds])


SEEDS = np.random.SeedSequence(0).generate_state(2000, np.uint64)
TASKS = ["classification", "regression"]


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


@pytest.mark.parametrize("method", ["forest", "bagging", "adaboost"])
class TestPitfalls:
    def test_close_values_stay_apart_and_classes_keep_their_names(self, method):
        frame = pd.DataFrame({"x": 1_700_000_000 + np.arange(4), "y": ["yes", "yes", "no", "no"]})
        for rows in (frame, frame[::-1]):
            assert core.fit(method, rows, "y").predict(frame).tolist() == frame["y"].tolist()

    @pytest.mark.parametrize("unit", [2.0**-30, 2.0**200])
    def test_the_units_of_the_outcome_change_nothing(self, method, unit):
        frame = generated.sine()
        scaled = core.fit(method, frame.assign(y=frame["y"] * unit), "y").predict(frame)
        np.testing.assert_allclose(scaled / unit, core.fit(method, frame, "y").predict(frame))

    def test_gaps_can_be_the_signal(self, method):
        frame = pd.DataFrame({"x": [1, 2, np.nan, np.nan], "y": [0, 0, 1, 1]})
        assert core.fit(method, frame, "y").predict(frame).tolist() == [0, 0, 1, 1]

    def test_an_unseen_level_goes_with_the_most_rows(self, method):
        model = core.fit(
            method, pd.DataFrame({"x": list("a" * 30 + "b" * 10), "y": [0] * 30 + [1] * 10}), "y"
        )
        assert model.predict(pd.DataFrame({"x": ["c", None, "b"]})).tolist() == [0, 0, 1]

    def test_two_rows_and_a_class_of_one_row_fit(self, method):
        for y in (["a", "b"], ["a"] * 9 + ["b"] * 9 + ["c"]):
            frame = pd.DataFrame({"x": range(len(y)), "y": y})
            np.testing.assert_allclose(core.fit(method, frame, "y").predict_proba(frame).sum(axis=1), 1)

    def test_many_towns_and_three_classes_fit(self, method):
        frame = pd.DataFrame({"town": [f"t{i // 3}" for i in range(300)], "y": np.arange(300) // 3 % 3})
        assert (core.fit(method, frame, "y").predict(frame) == frame["y"]).mean() > 0.9

    def test_a_code_of_many_levels_does_not_beat_a_real_flag(self, method):
        rng = np.random.default_rng(0)
        y = rng.random(4000) < 0.5
        frame = pd.DataFrame(
            {"code": rng.integers(0, 500, 4000).astype(str), "flag": y ^ (rng.random(4000) < 0.35), "y": y}
        )
        data = Dataset.from_frame(frame, "y")
        model, test = (
            core.methods.get(method).fit(data.take(np.arange(2000))),
            data.take(np.arange(2000, 4000)),
        )
        assert permutation_importance(model, test).drivers[0].column.name == "flag"
        assert (model.estimate(test.X).argmax(axis=1) == test.y).mean() > 0.62

    def test_a_rare_outcome_keeps_its_rates(self, method):
        frame = pd.DataFrame({"x": [0] * 500 + [1] * 500, "y": [1] * 10 + [0] * 490 + [1] * 150 + [0] * 350})
        assert core.fit(method, frame, "y").predict_proba(frame)[[0, -1], 1] == pytest.approx(
            [0.02, 0.3], abs=0.01
        )

    def test_noise_does_not_beat_guessing(self, method):
        found = 0
        for seed in range(20):
            frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(200, 4)), columns=list("abcy"))
            data = Dataset.from_frame(frame.assign(y=frame["y"] > 0), "y")
            train, test = data.take(np.arange(150)), data.take(np.arange(150, 200))
            found += evaluate(
                test, core.methods.get(method).fit(train).estimate(test.X), train.baseline
            ).beats_guessing
        assert found <= 2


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
