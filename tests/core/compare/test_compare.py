from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, brier_score_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

from core import InputError, methods
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.compare import ensembles, trials
from core.compare.ranking import rank
from core.compare.trials import GUESSING, Refusal, Trial, run_trial
from core.data.dataset import Dataset
from core.methods.linear import LINEAR
from core.model import Method
from core.runtime.threads import quiet
from core.validation.plan import Plan
from tests.role_tables import walks
from views.cards import of_score
from views.compare.ranking import finding


def table(rule, n=400, noise=0.3, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(0, 20, (n, 3)) / 10 - 1, columns=list("abc"))
    return Dataset.from_frame(frame.assign(y=rule(frame, rng.normal(0, noise, n))), "y")


def compared(data, names=("tree", "mars", "boosting"), **options):
    found = [run_trial(method, {}, Plan(data)) for method in (*trials.REFERENCES, *map(methods.get, names))]
    return rank(found, data, **options)


def made_up(losses_by_size, n=400):
    """A ranking of trials with the given losses, named by their sizes. Guessing loses 1 on each row."""
    data, rows = table(lambda x, e: e, n), np.arange(n)
    found = [Trial(GUESSING, rows, np.ones(n), np.ones(n), (), (0, "parts"), 0.0, None, 0.8 * n)]
    for size, losses in losses_by_size.items():
        found.append(
            Trial(
                Method(str(size), "", (), None),
                rows,
                losses,
                losses,
                (),
                (size, "leaves"),
                0.0,
                None,
                0.8 * n,
            )
        )
    return found, data


def test_losses_are_those_of_scikit_learns_cross_validation_on_the_same_folds():
    data = table(lambda x, e: x.a * x.b + x.c + e)
    trial = run_trial(methods.get("tree"), {"max_depth": 2, "prune": None, "min_samples_leaf": 1}, Plan(data))
    folds = PredefinedSplit(Plan(data).fold_numbers(5))
    expected = cross_val_predict(DecisionTreeRegressor(max_depth=2), data.X, data.y, cv=folds)
    np.testing.assert_allclose(trial.losses, ((expected - data.y) ** 2)[trial.rows])
    assert trial.size == (4, "leaves")
    in_last = folds.test_fold == 4
    np.testing.assert_allclose(trial.model.interest(data.X[in_last]), expected[in_last])
    assert trial.n_rows == (~in_last).sum()


def test_class_scores_match_scikit_learns():
    data = table(lambda x, e: x.a + e > 0.3)
    folds, chances, guesses = Plan(data).fold_numbers(5), np.empty(len(data)), np.empty(len(data))
    for fold in range(5):
        chances[folds == fold] = LINEAR.fit(data.take(folds != fold)).interest(data.X[folds == fold])
        guesses[folds == fold] = data.interest[folds != fold].mean()
    skill = 1 - brier_score_loss(data.interest, chances) / brier_score_loss(data.interest, guesses)
    assert compared(data, ()).best.score.value == pytest.approx(skill)
    assert compared(data, (), by_misses=True).best.score.value == accuracy_score(data.interest, chances > 0.5)


def test_copies_of_a_row_cannot_flatter_a_method_that_memorises():
    once = table(lambda x, e: e, n=150)
    copies = np.tile(np.arange(150), 4)
    data = replace(once.take(copies), groups=copies)
    assert compared(data, ["forest"]).recommended.is_guessing


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (lambda x, e: x.a + x.b - x.c + e, {"linear", "mars"}),
        (lambda x, e: 3.0 * ((x.a > 0) & (x.b > 0)) + e, {"tree"}),
        (lambda x, e: 3 * np.abs(x.a) + 2 * np.abs(x.b) + e, {"mars"}),
    ],
)
def test_the_method_that_made_the_data_is_recommended(rule, expected):
    assert compared(table(rule)).recommended.trial.method.name in expected


@pytest.mark.parametrize("rule", [lambda x, e: e, lambda x, e: e > 0])
def test_noise_gets_no_recommendation(rule):
    assert sum(compared(table(rule, 150, seed=seed)).recommended.is_guessing for seed in range(20)) >= 18


def test_the_margin_is_a_paired_t_interval_widened_for_overlapping_folds():
    rng = np.random.default_rng(0)
    best = rng.random(400)
    other = best + rng.normal(0.02, 0.05, 400)
    standing = rank(*made_up({100: best, 5: other})).standings[1]
    low, high = stats.ttest_rel(other, best).confidence_interval()
    assert (standing.gap, standing.margin) == pytest.approx(((low + high) / 2, 1.5 * (high - low) / 2))
    assert standing.verdict == "behind"


def test_repeating_the_rows_does_not_shrink_the_margin():
    best, other = np.random.default_rng(0).random((2, 100)) / 2
    found, data = made_up({9: np.tile(best, 4), 5: np.tile(other, 4)})
    repeated = rank(found, replace(data, groups=np.tile(np.arange(100), 4)))
    assert repeated.standings[1].margin == pytest.approx(
        rank(*made_up({9: best, 5: other}, 100)).standings[1].margin
    )


def test_the_smallest_within_noise_is_recommended():
    rng = np.random.default_rng(0)
    best = rng.random(400) / 2
    wobble = np.tile([0.1, -0.1], 200)
    ranking = rank(
        *made_up({900: best, 80: best + 0.002 + wobble, 200: best + 0.001 + wobble, 4: best + 0.2})
    )
    assert [each.verdict for each in ranking.standings] == ["best", "level", "level", "behind", "behind"]
    assert (ranking.recommended.parts, ranking.best_readable.parts) == (80, 4)
    assert [each.parts for each in ranking.frontier] == [0, 4, 80, 200, 900]


def test_one_wild_miss_does_not_pass_for_noise():
    best = np.random.default_rng(0).random(400) / 2
    ranking = rank(*made_up({900: best, 3: best + 500 * (np.arange(400) == 7)}))
    assert (ranking.standings[-1].verdict, ranking.recommended.parts) == ("erratic", 900)


@pytest.mark.parametrize("y", [np.arange(10) == 3, list("aaaabbbbcd"), np.arange(10) / 3])
def test_every_method_runs_on_ten_untidy_rows(y):
    frame = pd.DataFrame({"x": [1, 2, None, 4, 5, 6, 7, 8, 9, 9], "kind": list("pqpqpqpqpr"), "y": y})
    data = Dataset.from_frame(frame, "y")
    found = [run_trial(method, {}, Plan(data)) for method in trials.contenders(data)]
    names = {trial.method.name for trial in found}
    assert names >= set(methods.NAMES) - {"prim"} and ("prim" in names) == (data.outcome.width <= 2)
    for by_misses in (False, True):
        assert all(
            np.isfinite([each.score.low, each.margin]).all()
            for each in rank(found, data, by_misses).standings
        )


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="at least 10"):
        run_trial(GUESSING, {}, Plan(table(lambda x, e: e, n=9)))


def test_a_method_that_refuses_is_set_aside_with_its_reason():
    refusal = run_trial(methods.get("forest"), {"max_features": 1.5}, Plan(table(lambda x, e: e)))
    assert isinstance(refusal, Refusal) and "whole number" in refusal.reason


def test_an_ensemble_is_sized_by_its_leaves():
    settings = {"n_estimators": 7, "early_stopping": False, "max_leaf_nodes": 3}
    assert run_trial(methods.get("boosting"), settings, Plan(table(lambda x, e: x.a + e))).size == (
        21,
        "leaves",
    )


@pytest.fixture(scope="module", params=[lambda signal: signal, lambda signal: signal > 0])
def sides(request):
    data = table(lambda x, e: request.param(x.a * x.b * 2 + x.c + e), n=2_100)
    return [ensembles.Contestant(name, {}, data) for name in ("forest", "boosting")]


def test_only_a_forests_last_trees_do_as_well_as_its_first(sides):
    forest, boosting = (ensembles.order_of_trees(side, quiet).errors for side in sides)
    for errors, side in zip((forest, boosting), sides, strict=True):
        folds = Plan(side.data).fold_numbers(5)
        train, left_out = side.data.take(folds != 0), side.data.take(folds == 0)
        truth = np.eye(2)[left_out.codes] if side.data.outcome.is_class else left_out.y[:, None]
        whole = ((side.fit(train, quiet).estimate(left_out.X) - truth) ** 2).sum() / (
            (train.baseline - truth) ** 2
        ).sum()
        assert errors["first"][-1] == pytest.approx(whole) == errors["last"][-1]
    assert forest["last"][14] == pytest.approx(forest["first"][14], rel=0.2)
    assert boosting["last"][14] > 1.5 * boosting["first"][14]


def test_a_forest_sheds_variance_and_boosting_sheds_bias(sides):
    forest, boosting = (ensembles.variance_and_bias(side, quiet).errors for side in sides)
    assert forest["variance"][-1] < forest["variance"][0] / 2
    assert forest["bias"][-1] == pytest.approx(forest["bias"][0], abs=0.06)
    assert (
        boosting["bias"][-1] < boosting["bias"][0] / 2 and boosting["variance"][-1] > boosting["variance"][0]
    )


def test_sweeps_show_that_stumps_miss_a_product_and_a_tiny_rate_learns_little(sides):
    for side in sides:
        errors = ensembles.depth_of_trees(side, quiet).errors["error"]
        assert errors[0] > 1.5 * errors.min()
    forest, boosting = (ensembles.main_setting(side, quiet) for side in sides)
    assert forest.xs.tolist() == [1, 2, 3]
    assert np.ptp(forest.errors["error"]) < np.ptp(boosting.errors["error"]) / 3


def test_in_a_series_the_same_as_last_time_is_a_rival_under_its_own_name():
    frame = walks(0)
    study = prepare(frame, Choices(target="y"))
    found = [run_trial(method, {}, study.plan) for method in trials.contenders(study.data)[:4]]
    ranking = rank(found, study.data, by_misses=True)
    assert ranking.recommended.title == "Same as last time"
    steps = frame["y"].diff().abs().to_numpy()[study.rows[found[0].rows]]
    assert ranking.recommended.score.value == pytest.approx(steps.mean())
    assert finding(ranking, "y")[0] == 'No method predicts y clearly better than "the same as last time".'
    assert of_score(found[-1].scores[-1]).remark.startswith("same as last time: ")
