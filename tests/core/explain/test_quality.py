import numpy as np
import pandas as pd
import pytest
from sklearn import calibration, metrics

from core.data.dataset import Dataset
from core.explain.quality import MOST_DOTS, MOST_POINTS, class_quality, number_quality


def rows_with(y, task, positive=None):
    return Dataset.from_frame(pd.DataFrame({"x": np.zeros(len(y)), "y": y}), "y", task, positive)


def scored(n_rows, decimals=12, positive=1):
    rng = np.random.default_rng(0)
    chances = rng.random(n_rows).round(decimals)
    data = rows_with((rng.random(n_rows) < chances**2).astype(int), "classification", positive)
    return data, np.column_stack([1 - chances, chances])


@pytest.mark.parametrize("decimals", [1, 12], ids=["ties", "no ties"])
def test_the_roc_curve_is_scikit_learns(decimals):
    data, estimates = scored(300, decimals)
    ranking = class_quality(data, estimates).ranking
    others, caught, thresholds = metrics.roc_curve(data.y, estimates[:, 1], drop_intermediate=False)
    assert ranking.others_flagged == pytest.approx(others)
    assert ranking.cases_caught == pytest.approx(caught)
    assert ranking.thresholds[1:] == pytest.approx(thresholds[1:])
    assert ranking.area == pytest.approx(metrics.roc_auc_score(data.y, estimates[:, 1]))


def test_gains_count_the_cases_among_the_most_likely_rows():
    data, estimates = scored(300)
    top = np.argsort(-estimates[:, 1])[:60]
    assert class_quality(data, estimates).ranking.gain(0.2) == pytest.approx(data.y[top].sum() / data.y.sum())


def test_every_threshold_gives_scikit_learns_matrix():
    data, estimates = scored(300, 2)
    for percent, flagged in enumerate(class_quality(data, estimates).by_percent):
        expected = metrics.confusion_matrix(data.y, estimates[:, 1] > percent / 100, labels=[1, 0])
        assert (flagged.matrix == expected).all()


@pytest.mark.parametrize("positive", [0, 1])
def test_the_middle_threshold_is_what_the_model_predicts_even_on_ties(positive):
    data, estimates = scored(300, 1, positive)
    quality, order = class_quality(data, estimates), [positive, 1 - positive]
    assert (quality.by_percent[50].matrix == quality.confusion[np.ix_(order, order)]).all()


def test_calibration_is_scikit_learns():
    data, estimates = scored(1000)
    bands = class_quality(data, estimates).calibration
    actual, predicted = calibration.calibration_curve(data.y, estimates[:, 1], n_bins=10, strategy="quantile")
    assert bands.actual == pytest.approx(actual)
    assert bands.predicted == pytest.approx(predicted)
    assert ((bands.low <= bands.actual) & (bands.actual <= bands.high)).all()


def test_a_small_leaf_above_a_large_one_keeps_its_own_band():
    chances = np.repeat([0.1, 0.9], [950, 50])
    data = rows_with((chances > 0.5).astype(int), "classification")
    bands = class_quality(data, np.column_stack([1 - chances, chances])).calibration
    assert bands.n_rows.tolist() == [950, 50]


def test_26_classes_give_scikit_learns_matrix():
    rng = np.random.default_rng(0)
    data, estimates = rows_with(rng.integers(26, size=900), "classification"), rng.dirichlet([1] * 26, 900)
    expected = metrics.confusion_matrix(data.y, estimates.argmax(axis=1))
    assert (class_quality(data, estimates).confusion == expected).all()


def test_a_million_rows_are_thinned_without_moving_the_curve():
    data, estimates = scored(1_000_000)
    ranking = class_quality(data, estimates).ranking
    assert len(ranking.thresholds) <= MOST_POINTS
    assert metrics.auc(ranking.others_flagged, ranking.cases_caught) == pytest.approx(ranking.area, abs=1e-4)


def test_rows_of_one_class_have_counts_but_no_curves():
    data = rows_with([0, 0, 1], "classification").take(np.arange(2))
    quality = class_quality(data, np.full((2, 2), 0.5))
    assert quality.ranking is None
    assert quality.by_percent[40].false_alarms == 2


def test_misses_are_summed_up_over_all_rows_and_drawn_for_a_sample():
    rng = np.random.default_rng(0)
    predicted = rng.normal(size=20_000)
    data = rows_with(predicted + rng.normal(size=20_000), "regression")
    quality = number_quality(data, predicted[:, None])
    assert quality.half_within == pytest.approx(metrics.median_absolute_error(data.y, predicted))
    assert quality.miss_counts.sum() == quality.bands.n_rows.sum() == 20_000
    assert quality.bands.actual == pytest.approx(quality.bands.predicted, abs=0.1)
    assert quality.bands.high == pytest.approx(1.28, abs=0.15)
    assert len(quality.actual) == MOST_DOTS


def test_one_perfect_prediction_is_summed_up_too():
    quality = number_quality(rows_with([1.0, 2.0], "regression").take(np.arange(1)), np.ones((1, 1)))
    assert (quality.most_within, quality.miss_counts.sum()) == (0, 1)
