import numpy as np
import pandas as pd
import pytest

from core.data.holdouts import held_out_label, marker_columns, time_columns
from core.data.summary import summarise


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_bands_hold_every_value_once(scale, offset):
    x = offset + scale * np.random.default_rng(0).normal(size=500)
    summary = summarise(pd.Series([*x, np.nan], name="x"))
    assert (sum(summary.counts), summary.n_missing) == (500, 1)
    assert len(summary.labels) == len(summary.counts) <= 22


def test_bands_have_round_edges_and_few_values_get_a_bar_each():
    assert summarise(pd.Series(range(100))).labels[:2] == ["0 to 5", "5 to 10"]
    few = summarise(pd.Series([3, 1, 3]))
    assert (few.labels, few.counts, few.words) == (["1", "3"], [1, 2], "1 to 3")


@pytest.mark.parametrize(
    "values",
    [np.arange(200) / 100, np.arange(-70, 31) / 100, 1000 + np.arange(90) / 1000, np.arange(50) ** 2],
    ids=["hundredths", "negative", "narrow", "whole"],
)
def test_each_band_counts_the_values_that_its_label_names(values):
    summary = summarise(pd.Series([*values[::-1], np.nan]))
    bands = [[float(edge.replace(",", "")) for edge in label.split(" to ")] for label in summary.labels]
    assert summary.counts == [((values >= start) & (values < stop)).sum() for start, stop in bands]
    assert (sum(summary.counts), summary.n_missing) == (len(values), 1)
    assert summary.counts[0] > 0 < summary.counts[-1]


def test_the_commonest_levels_come_first():
    summary = summarise(pd.Series(["a", "b", "b", None], dtype="category"))
    assert (summary.labels, summary.counts, summary.missing_share) == (["b", "a"], [2, 1], 0.25)


def test_the_likeliest_columns_for_holding_out_come_first():
    frame = pd.DataFrame(
        {
            "sex": ["f", "m", "m"],
            "year": [2020, 2021, 2022],
            "split": ["train", "test", "test"],
            "seen": pd.date_range("2020-01-01", periods=3),
        }
    )
    assert time_columns(frame) == ["seen", "year"]
    assert marker_columns(frame)[0] == "split"
    assert [held_out_label(frame[name]) for name in ("split", "sex", "year")] == ["test", "f", "2022"]
