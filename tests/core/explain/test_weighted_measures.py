"""What measures a model gives the same under whole weights as on the repeated rows."""

from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest

from core import methods
from core.compare.ranking import rank
from core.compare.trials import GUESSING, run_trial
from core.data.dataset import Dataset
from core.explain.contributions import contributions
from core.explain.dependence import partial_dependence
from core.explain.importance import permutation_importance
from core.explain.plane import typical_row
from core.explain.quality import class_quality, number_quality
from core.methods.adaboost.diagnostics import curve, learner
from core.methods.mars.effects import effects_of
from core.methods.mars.replay import try_knots
from core.methods.prim import inspection
from core.tree.inspect.nodes import gain_curve, spread
from core.validation.plan import Plan
from tests.weighted_tables import coarse, counted_and_repeated, fit


def both(width, n_rows=90):
    """The repeated rows are few enough for no measure to take a sample."""
    return counted_and_repeated(coarse(width, n_rows))


def test_effects_and_the_typical_row():
    counted, repeated = both(1)
    model = fit("mars", counted, degree=2)
    one, other = (partial_dependence(model, data, [1]) for data in (counted, repeated))
    assert one.average == pytest.approx(other.average)
    assert one.when_missing == pytest.approx(other.when_missing)
    assert (one.counts.tolist(), one.note()) == (other.counts.tolist(), other.note())
    assert typical_row(counted).tolist() == typical_row(repeated).tolist()
    one, other = ([effect.spread for effect in effects_of(model, data)] for data in (counted, repeated))
    assert one == pytest.approx(other)
    assert try_knots(counted, 0).explained == pytest.approx(try_knots(repeated, 0).explained)


def test_quality():
    counted, repeated = both(2)
    model = fit("linear", counted)
    one, other = (class_quality(data, model.estimate(data.X).round(9)) for data in (counted, repeated))
    assert (one.confusion.tolist(), one.by_percent) == (other.confusion.tolist(), other.by_percent)
    assert np.hstack(astuple(one.ranking)) == pytest.approx(np.hstack(astuple(other.ranking)))
    bands = one.calibration
    assert np.average(bands.actual, weights=bands.n_rows) == pytest.approx(repeated.interest.mean())
    counted, repeated = both(1)
    model = fit("linear", counted)
    one, misses = number_quality(counted, model.estimate(counted.X)), repeated.y - model.interest(repeated.X)
    assert one.n_rows == one.miss_counts.sum() == len(repeated)
    assert one.half_within == pytest.approx(np.quantile(abs(misses), 0.5, method="inverted_cdf"))


@pytest.mark.parametrize("width", [1, 3])
def test_a_node_s_histogram_and_gain_curves(width):
    counted, repeated = both(width)
    split = fit("tree", counted, prune=None).tree.split(0)
    one, other = (spread(data, split) for data in (counted, repeated))
    assert (one.counts.tolist(), one.n_missing) == (other.counts.tolist(), other.n_missing)
    assert one.rates == pytest.approx(other.rates)
    for column in counted.schema:
        one, other = (gain_curve(data, column, "gini") for data in (counted, repeated))
        assert one.gains == pytest.approx(other.gains)


def test_prim_s_figures():
    counted, repeated = both(2, 300)
    model = fit("prim", counted)
    assert model.boxes
    for one, other in zip(*(inspection.segments(model, data) for data in (counted, repeated)), strict=True):
        names = ("n_rows", "share", "rate", "lift", "case_share", "low", "high")
        assert [getattr(one, name) for name in names] == pytest.approx(
            [getattr(other, name) for name in names]
        )
        assert one.rule.n_rows == other.n_rows
    for one, other in zip(*(inspection.limits(model, data, 0) for data in (counted, repeated)), strict=True):
        assert astuple(one)[1:] == pytest.approx(astuple(other)[1:])


def test_adaboost_s_curve_and_the_sizes_of_ensembles_trees():
    counted, repeated = both(2)
    model = fit("adaboost", counted, n_estimators=10)
    one, other = (curve(model, data) for data in (counted, repeated))
    assert np.hstack(astuple(one)) == pytest.approx(np.hstack(astuple(other)))
    assert learner(model, 3, counted).n_rows[0] == len(repeated)
    forest = fit("forest", counted, n_estimators=2)
    assert forest.tree(1, counted).n_rows[0] == counted.n_cases(Plan(counted).bootstrap(forest.seeds[1]) > 0)


def two_strata():
    """The outcome is `a` in the heavy rows, and `b` in the many light ones."""
    rng = np.random.default_rng(0)
    a, b, is_heavy = rng.normal(size=900), rng.normal(size=900), np.arange(900) < 300
    frame = pd.DataFrame({"a": a, "b": b, "heavy": is_heavy, "y": np.where(is_heavy, a + 3, b)})
    return replace(Dataset.from_frame(frame, "y"), weights=np.where(is_heavy, 2.9, 0.05))


def test_importance_follows_the_weights():
    data = two_strata()
    model = fit("mars", data, degree=2)
    weighted, plain = (
        {driver.column.name: driver.rise for driver in permutation_importance(model, rows).drivers}
        for rows in (data, replace(data, weights=None))
    )
    assert weighted["a"] > 10 * weighted["b"] and plain["b"] > plain["a"]


@pytest.mark.parametrize(
    ("name", "settings"),
    [("tree", {}), ("boosting", {"n_estimators": 20}), ("bagging", {"n_estimators": 20}), ("linear", {})],
)
def test_contributions_start_from_the_weighted_mean(name, settings):
    data = two_strata()
    found = contributions(fit(name, data, **settings), data, data.X[0])
    assert found.start == pytest.approx(data.baseline[0], abs=0.15)
    assert found.start + sum(push.amount for push in found.pushes) == pytest.approx(found.prediction)


def test_adaboost_s_contributions_start_from_the_weighted_mean_score():
    counted, repeated = both(2)
    model = fit("adaboost", counted, n_estimators=10)
    trees = model.tree_sum()
    expected = trees.estimates(model.steps.total(repeated.X).mean(axis=0, keepdims=True))[
        0, model.outcome.positive
    ]
    assert contributions(model, counted, counted.X[0]).start == pytest.approx(expected)


def test_compare_ranks_by_the_weighted_loss():
    plan = Plan(two_strata())
    guessing, tree = (run_trial(method, {}, plan) for method in (GUESSING, methods.get("tree")))
    best, last = rank([guessing, tree], plan.data).standings
    weights = plan.data.w[tree.rows]
    assert best.score.value == pytest.approx(last.gap)
    assert last.gap == pytest.approx(1 - weights @ tree.losses / (weights @ guessing.losses))
