import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as oracle

from core import wording
from core.data.dataset import Dataset
from core.validation import metrics


def dataset(y):
    return Dataset.from_frame(pd.DataFrame({"x": np.arange(len(y)), "y": y}), "y")


def test_class_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    chance = rng.random(500).round(1)
    data = dataset((rng.random(500) < chance).astype(int))
    found = metrics.evaluate(data, np.column_stack([1 - chance, chance]), data.baseline)
    assert found.scores[0].value == oracle.accuracy_score(data.y, chance > 0.5)
    assert found.scores[1].value == pytest.approx(oracle.roc_auc_score(data.y, chance))
    assert found.beats_guessing


def test_number_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    signal = rng.normal(size=300)
    data = dataset(signal + rng.normal(size=300))
    explained, miss = metrics.evaluate(data, signal[:, None], data.baseline).scores
    assert explained.value == pytest.approx(oracle.r2_score(data.y, signal))
    assert miss.value == pytest.approx(oracle.mean_absolute_error(data.y, signal))


@pytest.mark.parametrize(("hits", "n"), [(0, 7), (15, 22), (40, 40)])
def test_rate_interval_is_wilsons(hits, n):
    expected = stats.binomtest(hits, n).proportion_ci(method="wilson")
    assert metrics.rate_interval(hits, n) == pytest.approx(tuple(expected), abs=1e-6)


def test_the_interval_for_variation_explained_covers_the_truth():
    covered = 0
    for seed in range(200):
        signal, noise = np.random.default_rng(seed).normal(size=(2, 300))
        score = metrics.evaluate(dataset(signal + noise), signal[:, None], np.zeros(1)).scores[0]
        covered += score.low <= 0.5 <= score.high
    assert 180 <= covered < 200


def test_the_baseline_does_not_beat_itself():
    data = dataset(np.random.default_rng(0).normal(size=50))
    assert not metrics.evaluate(data, np.tile(data.baseline, (50, 1)), data.baseline).beats_guessing


def test_numbers_are_written_for_people():
    numbers = [0.000012345, 0.1 + 0.2, -12.345, 123456.7, 2_345_678, 0]
    assert [*map(wording.number, numbers)] == ["0.0000123", "0.3", "-12.3", "123,457", "2.35 million", "0"]
    assert [*map(wording.times, (2.24, 1.039, 1, 0.978))] == ["2.2×", "1.04×", "1×", "0.98×"]
    shares = [0, 0.00001, 0.034, 0.43, 0.9999, 1]
    assert [*map(wording.percent, shares)] == ["0%", "under 0.1%", "3.4%", "43%", "over 99.9%", "100%"]
    assert [*map(wording.percent, (-0.0001, -0.012))] == ["just under 0%", "-1.2%"]


@pytest.mark.parametrize(("n_cases", "has_range"), [(1, False), (9, False), (10, True)])
def test_a_handful_of_cases_gives_the_auc_no_range(n_cases, has_range):
    data, chance = dataset((np.arange(200) < n_cases) * 1), np.random.default_rng(0).random(200)
    auc = metrics.evaluate(data, np.column_stack([1 - chance, chance]), data.baseline).scores[1]
    assert (auc.low < auc.value < auc.high) == has_range


def test_a_perfect_ranking_of_a_few_cases_is_not_sure():
    data = dataset((np.arange(200) < 12) * 1)
    auc = metrics.evaluate(data, np.eye(2)[data.codes], data.baseline).scores[1]
    assert (auc.value, auc.high) == pytest.approx((1, 1)) and auc.low < 0.9


def test_beating_guessing_is_what_the_shown_range_says_also_of_a_skewed_outcome():
    verdicts = set()
    for rng in map(np.random.default_rng, range(200)):
        signal = np.exp(0.3 * rng.normal(size=400))
        data = dataset(signal * rng.lognormal(size=400))
        found = metrics.evaluate(data, 1.65 * signal[:, None], data.baseline)
        verdicts.add((found.beats_guessing, found.scores[0].low > 0))
    assert verdicts == {(True, True), (False, False)}
