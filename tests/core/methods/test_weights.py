"""Every method under row weights: against repeated rows, plain definitions, scikit-learn and rpart."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingRegressor
from sklearn.metrics import mean_poisson_deviance
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from core import InputError, methods
from core.data.dataset import Dataset
from core.data.design_matrix import Design
from core.methods.boosting.losses import quantile
from core.methods.forest.averaging import out_of_bag
from core.methods.prim.finishing import finished
from core.methods.prim.peeling import Peeler
from core.tree.node_statistics import measured
from core.validation.plan import Plan
from core.validation.variance import effective_rows
from tests.databases import same_predictions
from tests.untidy_tables import untidy_table
from tests.weighted_tables import coarse, counted_and_repeated, fit

ALL = [*methods.NAMES, "linear"]
QUICK = {name: {"n_estimators": 15} for name in ("bagging", "forest", "adaboost", "boosting")}
SMALL_STAGES = {"early_stopping": False, "n_estimators": 5, "min_samples_leaf": 1, "max_leaf_nodes": 4}


def uneven(data, spread=1.0):
    return replace(data, weights=np.random.default_rng(5).lognormal(0, spread, len(data)))


@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize("name", ALL)
def test_scaling_all_weights_changes_nothing(name, width):
    data = uneven(Dataset.from_frame(untidy_table(300, width, 1), "y"))
    # A power of two rounds nothing, so ties between splits stay ties.
    one, other = (
        fit(name, replace(data, weights=data.w * scale), **QUICK.get(name, {})) for scale in (1, 2.0**-30)
    )
    assert one.estimate(data.X) == pytest.approx(other.estimate(data.X))


@pytest.mark.parametrize(
    ("name", "width", "settings"),
    [
        *(("tree", width, {"prune": None, "max_depth": 4}) for width in (1, 2, 3)),
        ("tree", 2, {"prune": None, "max_depth": 3, "leaf": "smoothed"}),
        ("tree", 1, {"prune": None, "max_depth": 1, "leaf": "linear", "min_samples_leaf": 1}),
        ("tree", 1, {"prune": None, "max_depth": 2, "leaf": "mode"}),
        ("tree", 1, {"prune": None, "ccp_alpha": 0.1}),
        *(("linear", width, {}) for width in (1, 2, 3)),
        *(("mars", width, {"max_terms": 5, "kept_terms": 4, "degree": 2}) for width in (1, 2, 3)),
        *(
            ("adaboost", 3, {"max_depth": 2, "learning_rate": 0.5, "n_estimators": 8, "algorithm": kind})
            for kind in ("real", "discrete")
        ),
        *(("boosting", 1, {**SMALL_STAGES, "loss": loss}) for loss in ("squared_error", "huber", "poisson")),
        *(("boosting", 1, {**SMALL_STAGES, "loss": loss}) for loss in ("absolute_error", "quantile")),
        *(
            ("boosting", k, {**SMALL_STAGES, "loss": loss})
            for k in (2, 3)
            for loss in ("log_loss", "exponential")
        ),
        *(("hme", width, {"ridge": 3, "n_init": 1, "max_iter": 5, "depth": 1}) for width in (1, 2)),
    ],
)
def test_whole_weights_give_the_model_of_the_repeated_rows(name, width, settings):
    # MARS keeps some rows on each side of a knot. With this many, that limit is never reached.
    counted, repeated = counted_and_repeated(coarse(width, 3_000 if name == "mars" else 300))
    one, other = (fit(name, data, **settings) for data in (counted, repeated))
    assert one.estimate(counted.X) == pytest.approx(other.estimate(counted.X), abs=1e-6)
    if name == "tree":
        assert [rule.n_rows for rule in one.rules()] == [rule.n_rows for rule in other.rules()]
        assert measured(one.tree, counted).n_rows.tolist() == other.tree.n_rows.tolist()
        assert np.array(one.path.losses(counted)) == pytest.approx(np.array(other.path.losses(repeated)))
    if name == "mars":
        assert [step.gcv for step in one.path.steps] == pytest.approx([step.gcv for step in other.path.steps])
    if name == "boosting":
        assert one.training_losses == pytest.approx(other.training_losses)
        assert one.member(2).weight == pytest.approx(other.member(2).weight)
        assert one.member(2).impurity == pytest.approx(other.member(2).impurity, abs=1e-5)


@pytest.mark.parametrize("width", [1, 2])
def test_prim_peels_and_finishes_whole_weights_as_it_does_repeated_rows(width):
    found = []
    for data in counted_and_repeated(coarse(width)):
        model = fit("prim", data, max_boxes=1)
        peeling = Peeler.of(data, model.settings).search(np.arange(len(data)), [])
        boxes = [
            finished(peeling.box(step), model.field(data, 0), model.settings)
            for step in range(len(peeling.peels))
        ]
        found.append((peeling.trajectory[["n_rows", "support", "mean", "coverage"]].to_numpy(), boxes))
    assert found[0][0] == pytest.approx(found[1][0])
    assert found[0][1] == found[1][1] and len(found[0][1]) > 5


def test_level_means_are_those_of_the_repeated_rows():
    counted, repeated = counted_and_repeated(Dataset.from_frame(untidy_table(400, 1, 1), "y"))
    one, other = (Design.learn(data)[0].matrix(counted.X) for data in (counted, repeated))
    assert one == pytest.approx(other)


def numeric(width, n_rows=500):
    rng = np.random.default_rng(2)
    X = rng.integers(0, 100, (n_rows, 3))
    y = np.sin(X[:, 0] / 20) + X[:, 1] * X[:, 2] / 4_000 + rng.normal(0, 0.5, n_rows)
    frame = pd.DataFrame(X, columns=list("abc")).assign(y=y if width == 1 else y > 0.7)
    return uneven(Dataset.from_frame(frame, "y"), 1.5)


@pytest.mark.parametrize("width", [1, 2])
def test_a_weighted_tree_and_its_pruning_path_are_scikit_learns(width):
    data, settings = numeric(width), {"max_depth": 4, "min_samples_leaf": 8}
    peer = (DecisionTreeRegressor if width == 1 else DecisionTreeClassifier)(**settings)
    path = fit("tree", data, prune=None, **settings).path
    expected = peer.cost_complexity_pruning_path(data.X, data.y, data.weights)
    assert path.training_risk == pytest.approx(expected.impurities[-len(path) :])
    assert path.alphas[1:] == pytest.approx(expected.ccp_alphas[1 - len(path) :])


@pytest.mark.parametrize("width", [1, 2])
def test_a_weighted_tree_has_rparts_loss(width, tmp_path):
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(rpart)"], check=False).returncode
    ):
        pytest.skip("R with the rpart package is not installed.")
    data = numeric(width)
    pd.DataFrame(data.X, columns=list("abc")).assign(y=data.y, w=data.weights).to_csv(tmp_path / "rows.csv")
    script = f"""d <- read.csv("rows.csv")
        m <- rpart::rpart(y ~ a + b + c, d, weights = w, method = "{"anova" if width == 1 else "class"}",
                          cp = -1, maxdepth = 3, minbucket = 8, minsplit = 16, xval = 0)
        p <- as.matrix(predict(m))
        cat(format(weighted.mean((d$y - p[, ncol(p)])^2, d$w), digits = 15))"""
    (tmp_path / "fit.R").write_text(script)
    expected = subprocess.run(["Rscript", "fit.R"], cwd=tmp_path, check=True, capture_output=True).stdout
    model = fit("tree", data, prune=None, max_depth=3, min_samples_leaf=8)
    assert data.mean((data.y - model.estimate(data.X)[:, -1]) ** 2) == pytest.approx(float(expected))


def test_the_cross_validated_loss_is_the_weighted_loss_of_the_folds_trees():
    data = numeric(1)
    losses = np.empty(len(data))
    for train, test in Plan(data).folds(10):
        losses[test] = (data.y[test] - data.mean(data.y, train)) ** 2
    loss, error = (each[-1] for each in fit("tree", data).path.cv)
    assert loss == pytest.approx(data.mean(losses))
    assert error == pytest.approx(np.linalg.norm(data.w * (losses - loss)) / data.w.sum(), rel=0.02)


def test_weighted_boosting_and_adaboost_are_scikit_learns():
    data, settings = numeric(1), {"n_estimators": 20, "max_depth": 3, "min_samples_leaf": 5}
    peer = GradientBoostingRegressor(**settings).fit(data.X, data.y, data.weights)
    model = fit("boosting", data, early_stopping=False, **settings)
    assert model.estimate(data.X)[:, 0] == pytest.approx(peer.predict(data.X))
    data = numeric(2)
    peer = AdaBoostClassifier(n_estimators=20).fit(data.X, data.y, data.weights)
    model = fit("adaboost", data, algorithm="discrete", max_depth=1, n_estimators=20)
    assert model.history.says == pytest.approx(peer.estimator_weights_)


def rates(n_rows=2_000):
    """Events over exposures that span twelve orders of size, with one event in the very shortest."""
    rng = np.random.default_rng(3)
    x, exposure = rng.random((n_rows, 2)), 10 ** rng.uniform(-9, 3, n_rows)
    events = rng.poisson(exposure * np.where(x[:, 0] > 0.5, 0.3, 0.1))
    events[exposure.argmin()] = 1
    frame = pd.DataFrame(x, columns=["a", "b"]).assign(y=events / exposure)
    return frame, replace(Dataset.from_frame(frame, "y"), weights=exposure)


@pytest.mark.parametrize("loss", ["squared_error", "poisson", "quantile"])
def test_each_leaf_is_its_plain_definition_under_very_uneven_weights(loss):
    _, data = rates()
    model = fit("boosting", data, early_stopping=False, n_estimators=4, loss=loss)
    for stage in range(4):
        tree, before = model.member(stage + 1), model.estimates_at(data.X, [stage])[0, :, 0]
        for leaf in tree.leaves:
            rows = tree.apply(data.X) == leaf
            step = data.mean(data.y - before, rows)
            if loss == "poisson":
                step /= data.mean(before, rows)
                step = np.log1p(step) if step > 0 else step
            elif loss == "quantile":
                step = quantile((data.y - before)[rows], 0.9, data.w[rows])
            assert tree.value[leaf, 0] == pytest.approx(step, rel=1e-5, abs=1e-9)


def test_poisson_boosting_lowers_the_deviance_and_writes_its_link_in_sql():
    frame, data = rates()
    model = fit("boosting", data, loss="poisson", n_estimators=40, early_stopping=False)
    estimates = model.estimate(data.X)[:, 0]
    assert model.training_losses[-1] == pytest.approx(
        mean_poisson_deviance(data.y, estimates, sample_weight=data.w)
    )
    assert data.mean(estimates, data.X[:, 0] > 0.5) == pytest.approx(0.3, rel=0.05)
    assert data.mean(estimates, data.X[:, 0] <= 0.5) == pytest.approx(0.1, rel=0.05)
    assert same_predictions(model, frame.drop(columns="y"))
    with pytest.raises(InputError, match="below zero"):
        fit("boosting", replace(data, y=data.y - 1), loss="poisson")


def test_a_forest_s_trees_and_out_of_bag_error_are_weighted():
    data = numeric(1)
    model = fit("bagging", data, n_estimators=3)
    draws = np.array([Plan(data).bootstrap(seed) for seed in model.seeds])
    roots = [model.tree(place, data).value[0, 0] for place in range(3)]
    assert roots == pytest.approx([np.average(data.y, weights=each * data.w) for each in draws])
    said, n_unseen = (
        np.array([model.tree_estimate(k, data.X)[:, 0] for k in range(3)]),
        (draws == 0).sum(axis=0),
    )
    losses = ((said * (draws == 0)).sum(axis=0) / np.maximum(n_unseen, 1) - data.y) ** 2
    assert out_of_bag(model, data).losses[-1] == pytest.approx(data.mean(losses, n_unseen > 0))


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("name", ALL)
def test_an_effect_that_shows_only_with_the_weights_is_found(name, task):
    """The outcome follows `a` in the heavy half of the rows, and its opposite in the light half."""
    rng = np.random.default_rng(4)
    a, b, is_heavy = rng.integers(0, 2, 800), rng.integers(0, 5, 800), np.arange(800) % 2 == 0
    y = 1.0 * (a == is_heavy) + (rng.normal(0, 0.1, 800) if task == "regression" else 0)
    data = replace(Dataset.from_frame(pd.DataFrame({"a": a, "b": b, "y": y}), "y", task), groups=None)

    def effect(rows):
        estimates = fit(name, rows, **({"n_estimators": 30} if name in QUICK else {})).estimate(data.X)[:, -1]
        return estimates[a == 1].mean() - estimates[a == 0].mean()

    assert effect(replace(data, weights=np.where(is_heavy, 19.0, 1.0))) > 0.6
    assert abs(effect(data)) < 0.25


@pytest.mark.parametrize("name", ["tree", "prim", "mars"])
def test_heavy_rows_of_noise_are_fitted_no_more_than_plain_rows_of_the_same_worth(name):
    weighted, plain = [], []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(600, 4)), columns=list("abcy"))
        data = replace(Dataset.from_frame(frame, "y"), weights=rng.lognormal(0, 1.2, 600))
        fewer = replace(data, weights=None).sample(round(effective_rows(data)))
        weighted.append(fit(name, data).estimate(data.X).var())
        plain.append(fit(name, fewer).estimate(data.X).var())
    assert np.mean(weighted) < 1.5 * np.mean(plain) + 0.01
