"""Gradient boosting, against its definition written out plainly, and against published figures."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.metrics import log_loss

import core
from core import methods
from core.data.dataset import Dataset
from core.methods.boosting import BOOSTING
from core.methods.boosting.losses import Loss
from core.runtime.threads import single_thread
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Growth, grow
from tests import shared_data
from tests.databases import same_predictions
from tests.untidy_tables import untidy_table

LOSSES = [(1, "squared_error"), (1, "absolute_error"), (1, "huber"), (1, "quantile")]
LOSSES += [(width, loss) for width in (2, 4) for loss in ("log_loss", "exponential")]


def fitted(width, n_rows=600, **settings):
    data = Dataset.from_frame(untidy_table(n_rows, width, 1), "y")
    return data, BOOSTING.fit(data, {"early_stopping": False, "n_estimators": 6, **settings})


def line_search(loss, misses, gradients, delta, n_scores):
    if loss == "log_loss":
        factor = (n_scores - 1) / n_scores if n_scores > 1 else 1
        return factor * gradients.sum() / (abs(gradients) * (1 - abs(gradients))).sum()
    if loss == "exponential":
        return gradients.sum() / abs(gradients).sum()
    if loss == "quantile":
        return np.quantile(misses, 0.9, method="averaged_inverted_cdf")
    middle = misses.mean() if loss == "squared_error" else np.median(misses)
    return middle + (np.clip(misses - middle, -delta, delta).mean() if loss == "huber" else 0)


@pytest.mark.parametrize(("width", "loss"), LOSSES)
def test_the_gradient_is_the_slope_of_the_loss_and_the_start_its_minimum(width, loss):
    data, model = fitted(width, 40, loss=loss)
    loss, scores = model.loss, np.random.default_rng(0).normal(size=(40, len(model.start)))
    if loss.name == "huber":
        misses = abs(data.y - scores[:, 0])
        loss = Loss("huber", 0.9, np.quantile(misses, 0.9, method="averaged_inverted_cdf"))
    nudges = 1e-5 * np.eye(scores.size).reshape(-1, *scores.shape)
    slopes = (loss.means(data.y, scores + nudges) - loss.means(data.y, scores - nudges)) * 40 / 2e-5
    factor = 2 if loss.name == "squared_error" else 1
    assert -slopes == pytest.approx(factor * loss.negative_gradient(data.y, scores).ravel(), abs=1e-4)
    if loss.name != "huber":
        starts = model.start + np.array([0, -0.02, 0.02])[:, None, None] * np.eye(len(model.start))[[0] * 40]
        at_start, *beside = loss.means(data.y, starts)
        assert at_start <= min(beside) + 1e-12


@pytest.mark.parametrize(("width", "loss"), LOSSES)
def test_each_leaf_is_the_line_search_on_its_rows(width, loss):
    data, model = fitted(width, loss=loss)
    for stage in range(6):
        gradients, misses = model.residuals(data, stage), data.y - model.scores_at(data.X, [stage])[0, :, 0]
        for score in range(len(model.start)):
            tree, own = model.member(stage + 1, score), gradients[:, score]
            leaves = tree.apply(data.X)
            for leaf in tree.leaves:
                rows = leaves == leaf
                expected = line_search(loss, misses[rows], own[rows], abs(own).max(), len(model.start))
                assert tree.value[leaf, 0] == pytest.approx(expected, abs=1e-8)
                assert (tree.n_rows[leaf], tree.impurity[leaf]) == pytest.approx(
                    (rows.sum(), own[rows].var()), abs=1e-5
                )
    assert model.training_losses == pytest.approx(model.losses_at(data, range(7)))


@pytest.mark.parametrize(("width", "loss"), [(1, "squared_error"), (2, "log_loss")])
def test_each_tree_is_the_one_that_the_exact_grower_fits_to_the_gradient(width, loss):
    data = Dataset.from_frame(untidy_table(3000, width, 1).drop(columns="town"), "y")
    model = BOOSTING.fit(
        data, {"early_stopping": False, "n_estimators": 4, "max_leaf_nodes": 20, "min_samples_leaf": 5}
    )
    table = CodedTable.of(data.X, data.schema, "quantile", 255)
    for stage in range(1, 4):
        gradient = model.residuals(data, stage)[:, 0]
        weights = abs(gradient) * (1 - abs(gradient)) if loss == "log_loss" else np.ones(3000)
        expected = grow(table, gradient / weights, 1, Growth(max_leaf_nodes=20, min_samples_leaf=5), weights)
        tree = model.member(stage + 1)
        assert tree.value[tree.apply(data.X)] == pytest.approx(
            expected.value[expected.apply(data.X)], abs=1e-7
        )


def test_squared_error_predicts_as_scikit_learn_does_where_bins_lose_nothing():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 200, (1500, 4))
    y = np.sin(X[:, 0] / 30) + X[:, 1] * X[:, 2] / 1e4 + rng.normal(0, 0.3, 1500)
    settings = {"n_estimators": 40, "max_depth": 3, "min_samples_leaf": 5, "learning_rate": 0.2}
    for init, peer_init in (("constant", None), ("zero", "zero")):
        model = core.fit(
            "boosting", pd.DataFrame(X).assign(y=y), "y", early_stopping=False, init=init, **settings
        )
        peer = GradientBoostingRegressor(init=peer_init, **settings).fit(X, y)
        assert model.predict(pd.DataFrame(X)) == pytest.approx(peer.predict(X))


def test_the_leaf_penalty_predicts_as_scikit_learns_does():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 200, (1500, 4))
    y = np.sin(X[:, 0] / 30) + X[:, 1] * X[:, 2] / 1e4 + rng.normal(0, 0.3, 1500)
    settings = {"max_leaf_nodes": 12, "min_samples_leaf": 3, "l2_regularization": 25, "early_stopping": False}
    model = core.fit("boosting", pd.DataFrame(X).assign(y=y), "y", n_estimators=20, **settings)
    peer = HistGradientBoostingRegressor(max_iter=20, **settings).fit(X, y)
    assert model.predict(pd.DataFrame(X)) == pytest.approx(peer.predict(X), abs=1e-5)


def test_each_split_draws_its_share_of_the_columns():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 8)))
    settings = {"early_stopping": False, "n_estimators": 600, "max_depth": 1, "learning_rate": 0.0001}
    for share in (0.25, 0.5, 1):
        model = core.fit("boosting", frame.assign(y=frame[5]), "y", max_features=share, **settings)
        columns = model.ensembles[0].nodes["column"]
        assert (columns[columns >= 0] == 5).mean() == pytest.approx(share, abs=0.06)


def test_random_cuts_spread_round_the_best_one():
    frame = pd.DataFrame({"x": np.arange(200.0), "y": np.arange(200.0)})
    settings = {"early_stopping": False, "n_estimators": 200, "max_depth": 1, "learning_rate": 0.0001}
    best, random = (
        {
            tree.nodes["cut"][0]
            for tree in core.fit("boosting", frame, "y", splitter=each, **settings).ensembles[0]
        }
        for each in ("best", "random")
    )
    assert best <= set(range(95, 104))
    assert len(random) > 25
    assert random <= set(range(80, 120))


@pytest.mark.parametrize(("has_interaction", "leaves"), [(False, {2}), (True, {6, 16})])
def test_tuning_takes_stumps_only_where_columns_act_alone(has_interaction, leaves):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 5))
    y = x.sum(axis=1) + 2 * has_interaction * x[:, 0] * x[:, 1] + rng.normal(size=500)
    data = Dataset.from_frame(pd.DataFrame(x).assign(y=y), "y")
    model = BOOSTING.fit(data)
    assert model.settings["max_leaf_nodes"] in leaves
    assert (BOOSTING.fit(data, model.settings).estimate(data.X) == model.estimate(data.X)).all()


def test_a_tuned_refit_has_more_stages_than_its_search_but_keeps_to_the_limit():
    data = Dataset.from_frame(untidy_table(300, 1, 0), "y")
    model = BOOSTING.fit(data)
    assert model.n_stages == round(1.2 * model.stopping.best) > model.stopping.best
    assert BOOSTING.fit(data, {"n_estimators": 10}).n_stages == 10


def test_tuning_leaves_given_settings_alone_and_is_off_for_the_quick_fit():
    data = Dataset.from_frame(untidy_table(200, 1, 0), "y")
    model = BOOSTING.fit(data, {"learning_rate": 0.3, "subsample": 1})
    assert model.n_candidates > 1
    assert model.rate == 0.3
    assert {tree.n_rows[0] for tree in model.ensembles[0]} == {200}
    quick, plain = methods.quick("boosting").fit(data), BOOSTING.fit(data, {"early_stopping": "cv"})
    assert (quick.n_candidates, quick.rate) == (1, 0.1)
    assert (quick.estimate(data.X) == plain.estimate(data.X)).all()


@pytest.mark.parametrize("loss", ["squared_error", "huber"])
def test_rows_outside_the_sample_are_updated_as_they_are_predicted(loss):
    rng = np.random.default_rng(0)
    frame = untidy_table(2000, 1, 0).assign(level=rng.integers(0, 300, 2000))
    frame = frame.assign(y=frame.y + 3 * frame.y.std() * (frame.level % 2)).astype({"level": "category"})
    data = Dataset.from_frame(frame, "y")
    settings = {"n_estimators": 30, "max_leaf_nodes": 40, "min_samples_leaf": 1, "max_bins": 60, "loss": loss}
    model = BOOSTING.fit(data, {"early_stopping": False, "subsample": 0.4, **settings})
    assert data.schema["level"].index in model.ensembles[0].nodes["column"]
    assert model.training_losses == pytest.approx(model.losses_at(data, range(31)), rel=1e-12)


@pytest.mark.parametrize("n_rows", [3000, 40_000])
def test_columns_that_share_a_byte_split_as_they_would_alone(n_rows):
    rng, sizes = np.random.default_rng(0), [1, 2, 2, 3, 4, 5, 7, 16, 30, 64, 127]
    frame = pd.DataFrame({f"x{j}": rng.integers(0, size, n_rows) for j, size in enumerate(sizes)})
    y = sum(rng.normal(size=size)[frame[name]] for name, size in zip(frame, sizes, strict=True))
    frame = frame.assign(x3=frame.x3.mask(frame.x4 == 0), y=y).astype({"x2": "category", "x6": "category"})
    data = Dataset.from_frame(frame, "y")
    settings = {"early_stopping": False, "n_estimators": 12, "max_leaf_nodes": 8, "learning_rate": 1}
    model, table = BOOSTING.fit(data, settings), CodedTable.of(data.X, data.schema)
    assert len(set(model.ensembles[0].nodes["column"])) >= len(sizes) - 1
    for stage, tree in enumerate(model.ensembles[0]):
        expected = grow(
            table, model.residuals(data, stage)[:, 0], 1, Growth(max_leaf_nodes=8, min_samples_leaf=20)
        )
        assert np.allclose(tree.value[tree.apply(data.X)], expected.value[expected.apply(data.X)])


def test_a_subsample_sets_the_leaves_and_every_row_is_updated():
    data, model = fitted(1, 4000, subsample=0.3)
    sizes = [tree.n_rows[0] for tree in model.ensembles[0]]
    assert sizes == pytest.approx([1200] * 6, rel=0.1)
    assert len(set(sizes)) > 1
    assert model.training_losses == pytest.approx(model.losses_at(data, range(7)))
    other = BOOSTING.fit(data, {"early_stopping": False, "n_estimators": 6, "subsample": 0.3}, seed=1)
    assert not np.allclose(other.estimate(data.X), model.estimate(data.X))


@pytest.mark.parametrize(
    ("width", "settings"), [(1, {"loss": "huber"}), (2, {"subsample": 0.5}), (3, {"early_stopping": True})]
)
def test_the_model_is_the_same_on_any_number_of_threads(width, settings):
    settings = {"max_leaf_nodes": 8, **settings}
    data, shared = fitted(width, 30_000, **settings)
    with single_thread():
        alone = fitted(width, 30_000, **settings)[1]
    assert (shared.estimate(data.X) == alone.estimate(data.X)).all()
    assert (shared.training_losses == alone.training_losses).all()


@pytest.mark.parametrize(
    ("early", "by", "n_rows"), [(True, "validation", 300), ("cv", "cv", 1500), ("auto", "cv", 1500)]
)
def test_stopping_picks_the_best_stage_and_refits_on_all_rows(early, by, n_rows):
    data, model = fitted(2, 1500, early_stopping=early, n_estimators=1000, tune=False)
    stopping = model.stopping
    assert (stopping.by, stopping.n_rows, stopping.refitted) == (by, n_rows, True)
    assert 10 < model.n_stages == stopping.losses.argmin() < len(stopping.losses) - 10 < 900
    assert (model.estimate(data.X) == fitted(2, 1500, n_estimators=model.n_stages)[1].estimate(data.X)).all()


def test_on_noise_the_model_stays_near_the_average():
    for seed in range(10, 15):
        frame = untidy_table(1000, 1, 0).assign(y=np.random.default_rng(seed).normal(size=1000))
        model = core.fit("boosting", frame, "y")
        assert model.predict(untidy_table(1000, 1, 1)).std() < 0.2
        assert same_predictions(model, frame[:20])


@pytest.mark.parametrize("width", [1, 2, 4])
def test_the_sql_gives_the_predictions(width):
    model = fitted(width, 1500, n_estimators=12)[1]
    assert same_predictions(model, untidy_table(300, width, 2).replace({"town 3": "new", "e": "new"}))


def test_the_sql_of_thousands_of_trees_runs():
    frame = untidy_table(60, 1, 0)
    assert same_predictions(
        core.fit("boosting", frame, "y", early_stopping=False, n_estimators=1200, max_depth=1), frame
    )


@pytest.mark.parametrize(
    "settings", [{}, {"early_stopping": False}, {"early_stopping": False, "subsample": 0.01}]
)
@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1, 2], [0, 1]),
        ([1, 2, np.nan, 4], [0, 0, 1, 1]),
        ([1, 1, 1, 1], [0.5, 1, 2, 4]),
        ([None] * 3, [*"abc"]),
        (range(30), [*"a" * 29, "b"]),
        (range(26), [*"abcdefghijklmnopqrstuvwxyz"]),
    ],
)
def test_tiny_and_degenerate_tables_fit(x, y, settings):
    frame = pd.DataFrame({"x": x, "y": y})
    model = core.fit("boosting", frame, "y", **settings)
    assert np.isfinite(model.estimate(model.schema.encode(frame))).all()
    assert same_predictions(model, frame)


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_the_outcomes_units_change_nothing(scale):
    frame = untidy_table(600, 1, 0)
    plain, scaled = (core.fit("boosting", frame.assign(y=frame.y * each), "y") for each in (1, scale))
    assert scaled.predict(frame) / scale == pytest.approx(plain.predict(frame))


def test_threads_that_count_by_column_find_the_same_splits_of_a_large_category():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((20_000, 30))).assign(level=rng.integers(0, 900, 20_000))
    frame = frame.assign(y=frame[0] + frame[29] + frame["level"] % 3).astype({"level": "category"})
    settings = {"early_stopping": False, "n_estimators": 5, "max_leaf_nodes": 25}
    shared = core.fit("boosting", frame, "y", **settings)
    with single_thread():
        assert (
            core.fit("boosting", frame, "y", **settings).ensembles[0].nodes == shared.ensembles[0].nodes
        ).all()


def test_xor_is_learnt_though_the_first_split_gains_nothing():
    xor = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]})
    assert core.fit("boosting", xor, "y", early_stopping=False).predict(xor).tolist() == [0, 1, 1, 0]


def test_a_very_rare_class_does_not_make_the_fit_diverge():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((20_000, 4)))
    frame["y"] = np.where(rng.random(20_000) < 0.02 * (frame[0] > 0.9), 2, frame[1] > rng.random(20_000))
    losses = core.fit("boosting", frame, "y", early_stopping=False).training_losses
    assert (np.diff(losses) < 0).all()


def test_the_quantile_loss_covers_its_share_of_new_rows():
    model = core.fit("boosting", untidy_table(4000, 1, 0), "y", loss="quantile", alpha=0.8)
    new = untidy_table(4000, 1, 1)
    assert (new.y <= model.predict(new)).mean() == pytest.approx(0.8, abs=0.05)


def test_settings_that_would_exhaust_memory_are_refused():
    with pytest.raises(core.InputError, match="memory"):
        fitted(4, 20_000, n_estimators=20_000, max_leaf_nodes=None, min_samples_leaf=1)


def test_a_fit_reports_rising_progress_and_can_be_stopped():
    data, shares = Dataset.from_frame(untidy_table(5000, 2, 0), "y"), []
    BOOSTING.fit(data, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        BOOSTING.fit(data, progress=lambda share: 1 / (share < 0.3))


def test_spam_is_within_reach_of_the_published_error():
    train, test, target = shared_data.published_split("spam.csv")
    assert (core.fit("boosting", train, target).predict(test) != test[target]).mean() <= 0.051


def test_california_is_within_reach_of_the_published_error():
    frame, target, _ = shared_data.table("california_housing.csv")
    frame, held = frame.assign(**{target: frame[target] / 1e5}), np.arange(len(frame)) % 5 == 4
    settings = {"loss": "huber", "max_leaf_nodes": 6, "n_estimators": 800, "early_stopping": False}
    model = core.fit("boosting", frame[~held], target, **settings)
    assert abs(model.predict(frame[held]) - frame[target][held]).mean() <= 0.325


@pytest.mark.parametrize("name", ["titanic.csv", "telco_churn.csv", "adult.csv.gz"])
def test_the_defaults_are_level_with_lightgbms(name):
    frame, target, _ = shared_data.table(name)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("str"), "category"))
    held = np.arange(len(frame)) % 5 == 4
    X, y = frame.drop(columns=target), frame[target]
    peer = lightgbm.LGBMClassifier(verbose=-1, n_jobs=1).fit(X[~held], y[~held])
    model = core.fit("boosting", frame[~held], target)
    assert log_loss(y[held], model.predict_proba(X[held])) < 1.01 * log_loss(
        y[held], peer.predict_proba(X[held])
    )


@pytest.mark.parametrize(("n_columns", "fewest", "most"), [(4, 100, 254), (300, 20, 31)])
def test_automatic_bins_are_fewer_on_a_wide_table_of_few_rows(n_columns, fewest, most):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, n_columns))).add_prefix("x")
    settings = {"early_stopping": False, "n_estimators": 40, "min_samples_leaf": 1, "max_leaf_nodes": 31}
    model = BOOSTING.fit(Dataset.from_frame(frame.assign(y=frame.x0), "y"), settings)
    rows = np.zeros((600, n_columns), order="F")
    rows[:, 0] = frame.x0
    assert fewest <= len(np.unique(model.estimate(rows))) - 1 <= most
