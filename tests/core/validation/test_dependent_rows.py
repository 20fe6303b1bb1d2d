"""Claims, scores and ranges where rows come in units or follow one another."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import splitwood
from core import methods
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.findings.evidence import Evidence
from core.findings.timeline import timeline
from core.validation import metrics
from core.validation.serial import Periods, last_time
from tests import shared_data
from tests.role_tables import shops, visits, walks


def study_of(frame, target="y", **choices):
    return prepare(frame, Choices(target=target, **choices))


def named(frame, **choices):
    study = study_of(frame, **choices)
    return [study.schema[column].name for column in Evidence(study.data).columns]


def without_id(seed, effect=0.0):
    return visits(seed, effect).drop(columns="patient_id")


def trending(seed, effect=0.0):
    frame = walks(seed, effect)
    return frame.assign(y=frame["y"] + frame.index, a=frame["a"] + frame.index, year=frame.index // 100)


@pytest.mark.parametrize(
    ("draw", "effect"),
    [(visits, 1.2), (without_id, 1.2), (walks, 0.4), (trending, 0.4), (partial(shops, n_shops=20), 0.4)],
)
def test_few_false_claims_and_real_effects_found(draw, effect):
    assert sum(bool(named(draw(seed))) for seed in range(50)) <= 5
    assert sum("a" in named(draw(seed, effect)) for seed in range(10)) >= 9
    off = {"unit": None, "time": None}
    assert sum(bool(named(draw(seed), roles=off)) for seed in range(10)) >= 7


@pytest.mark.parametrize("draw", [visits, walks])
def test_nothing_is_called_predictable(draw):
    found = splitwood.analyse(draw(0), "y")
    assert not found.has_pattern
    assert found.score.low <= 0
    assert splitwood.analyse(draw(0), "y", unit=False, time=False).score.low > 0.3


@pytest.mark.parametrize("frame", [walks(0), shops(0), shops(0, n_shops=3)])
def test_pairs_train_on_the_past_and_test_each_row_once(frame):
    study = study_of(frame)
    dates, pairs = frame["date"].to_numpy()[study.rows], study.plan.pairs
    assert all(dates[pair.train].max() < dates[pair.test].min() for pair in pairs)
    tested = np.concatenate([pair.test for pair in pairs])
    assert len(set(tested)) == len(tested) == pytest.approx(0.4 * len(frame), rel=0.05)
    if (groups := study.data.groups) is not None:
        assert all(not set(groups[pair.train]) & set(groups[pair.test]) for pair in pairs)


def test_blocks_and_bootstraps_keep_neighbours_together():
    plan = study_of(walks(0)).plan
    order = np.argsort(plan.data.times)
    assert np.count_nonzero(np.diff(plan.fold_numbers(5)[order])) == 4
    assert 0 < np.count_nonzero(np.diff(plan.bootstrap(np.uint64(12345))[order])) < 10


def test_the_past_of_each_series_is_what_pandas_gives():
    frame = shops(0, n_shops=3).sample(frac=0.9, random_state=0).sort_values("date").reset_index(drop=True)
    study = study_of(frame, roles={"unit": "branch", "time": "date"})
    data, by_shop = study.data, frame.groupby("branch")["y"]
    assert last_time(data)[:, 0] == pytest.approx(by_shop.shift().to_numpy()[study.rows], nan_ok=True)
    periods = Periods(data.times, data.series, data.w)
    expected = by_shop.transform(lambda y: y.ewm(alpha=0.2).mean().shift()).to_numpy()[study.rows]
    found = periods.past(data.y[:, None], (0.2,))[0, :, 0]
    assert found[periods.has_past] == pytest.approx(expected[periods.has_past])


def test_a_range_allows_for_serial_correlation():
    held = np.zeros(2)
    for seed in range(100):
        noise = np.random.default_rng(seed).normal(size=607)
        frame = walks(0, n_days=600).assign(y=np.convolve(noise, np.ones(8), "valid"))
        data = study_of(frame, roles={"time": "date", "unit": None}).data
        held += [
            low < 0 < high
            for low, high in (metrics.mean_interval(data.y, data), metrics.mean_interval(data.y))
        ]
    assert held[0] >= 88 and held[1] <= 70


def test_bikes_are_judged_against_yesterday():
    frame = pd.read_csv(shared_data.path("bike_day.csv")).drop(columns=["casual", "registered"])
    found = splitwood.analyse(frame, "cnt")
    assert found.roles == {"time": "dteday"}
    assert {"temp", "weathersit"} <= {
        name for each in found.drivers for name in (each.column, *each.shared_with)
    }
    assert abs(found.score.value) < 0.5 < splitwood.analyse(frame, "cnt", time=False).score.value


def test_what_merely_orders_the_rows_is_no_leak_but_a_copy_of_the_outcome_is():
    frame = trending(0)
    frame = frame.assign(elapsed=frame.index / 7, copy=frame["y"] * 2)
    assert [flag.column for flag in study_of(frame).questions] == ["copy"]
    assert "elapsed" in [flag.column for flag in study_of(frame, roles={"time": None}).questions]


def test_a_change_of_pattern_is_told_only_where_there_is_one():
    def change(seed, late):
        frame, x = walks(seed), np.random.default_rng(seed + 1000).normal(size=300)
        return timeline(
            study_of(frame.assign(a=x, y=frame["y"] + np.where(frame.index < 150, 1, late) * x))
        ).change

    assert sum(change(seed, late=1) is not None for seed in range(30)) <= 2
    turned = change(0, late=-1)
    assert turned.column.name == "a"
    assert (turned.early / turned.step, turned.late / turned.step) == pytest.approx((1, -1), abs=0.2)


@pytest.mark.parametrize("method", methods.NAMES)
def test_every_method_fits_a_series_and_a_panel(method):
    for frame, roles in ((walks(0, 3, 80), {}), (shops(0, 3, 12, 20), {"unit": "branch"})):
        model = splitwood.fit(method, frame, "y", time="date", **roles)
        assert "date" not in model.schema.names
        assert np.isfinite(model.predict(frame)).all()
