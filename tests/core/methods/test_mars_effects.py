import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.mars import MARS, replay
from core.methods.mars.effects import effects_of, pairs_of
from views.mars import words as mars_words


def fitted(frame, **settings):
    data = Dataset.from_frame(frame, "y")
    return MARS.fit(data, settings), data


def words(frame):
    model, data = fitted(frame)
    return [line for line, _ in mars_words.bends(effects_of(model, data)[0], data.outcome)]


@pytest.fixture(scope="module")
def joint():
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(0, 20, (3, 600))
    kind = rng.choice(list("pqrs"), 600)
    y = np.abs(a - 8) * b + 9 * (kind == "q") + c + rng.normal(size=600)
    return fitted(
        pd.DataFrame({"a": a, "b": b, "c": np.where(c < 2, np.nan, c), "kind": kind, "y": y}), degree=2
    )


def test_an_effect_is_the_average_prediction_with_its_column_set(joint):
    model, data = joint
    for effect in effects_of(model, data):
        for value in (0.0, 1.0, 3.0, np.nan):
            X = data.X.copy()
            X[:, effect.column.index] = value
            assert effect.at(np.array([value]))[0] == pytest.approx(model.interest(X).mean())


def test_a_stretchs_slope_is_that_of_the_line(joint):
    for effect in (each for each in effects_of(*joint) if not each.column.is_category):
        for stretch in effect.stretches:
            ends = np.clip([stretch.low, stretch.high], -5, 25)
            assert stretch.slope == pytest.approx((np.diff(effect.at(ends)) / np.diff(ends))[0], abs=1e-9)


def test_the_true_pair_comes_first(joint):
    assert pairs_of(*joint)[0] == (0, 1)


def test_bends_are_worded_in_the_columns_own_terms():
    x, days = np.arange(41), pd.date_range("2024-01-01", periods=41)
    y = 3 * np.maximum(x - 20.0, 0)
    assert words(pd.DataFrame({"x": x, "y": y})) == ["up to 20, it is flat", "above 20, each unit adds 3"]
    assert words(pd.DataFrame({"x": x * 1_000, "y": -y}))[1] == "above 20,000, each 10,000 more takes off 30"
    assert words(pd.DataFrame({"x": days, "y": y}))[1] == "after 2024-01-21, each week adds 21"
    kinds = pd.DataFrame({"x": list("aabbc") * 4, "y": [0.5, 0.5, 0.5, 0.5, 2.5] * 4})
    assert words(kinds.assign(y=kinds["y"] + np.repeat([0, 0.1, 0.2, 0.3], 5))) == [
        "being c rather than a or b adds 2"
    ]


def test_a_class_is_worded_in_odds():
    y = np.concatenate([np.arange(4_000) % 5 == 0, np.arange(4_000) % 2 == 0])
    assert words(pd.DataFrame({"x": np.repeat([0, 1], 4_000), "y": y})) == [
        "being 1 rather than 0 multiplies the odds by 4"
    ]


def test_the_replay_starts_and_ends_flat_and_passes_through_the_model(joint):
    model, data = joint
    plane = Plane.through(data, [0, 1])
    surfaces = replay.replay(model, plane)
    np.testing.assert_allclose(surfaces[model.step], plane.surface(model.estimate), rtol=1e-5)
    for step in (0, max(surfaces)):
        np.testing.assert_allclose(surfaces[step], data.y.mean(), rtol=1e-5)


def test_moving_a_knot_finds_the_bend():
    x = np.arange(41.0)
    y = 5 + 3 * np.maximum(x - 12, 0)
    trials = replay.try_knots(Dataset.from_frame(pd.DataFrame({"x": x, "y": y}), "y"), 0)
    best = trials.explained.argmax()
    assert (trials.knots[best], trials.explained[best]) == pytest.approx((12, 1))
    assert trials.heights[best] == pytest.approx([5, 5, 89])
    assert trials.straight == pytest.approx(np.corrcoef(x, y)[0, 1] ** 2)


def test_a_line_of_many_bends_is_summed_up_and_a_short_stretch_is_not_overstated():
    x = np.arange(201)
    frame = pd.DataFrame({"x": x, "y": np.interp(x, [0, 50, 100, 150, 200], [0, 100, 110, 300, 300])})
    model, data = fitted(frame, min_gain=0)
    assert (
        "It rises from 20 to 300 as x goes from 10 to "
        in mars_words.finding(effects_of(model, data), data.outcome)[1]
    )
    short = pd.DataFrame({"x": np.tile([0, 10, 11, 300, 400, 500], 30)})
    lines = words(short.assign(y=5.5 * (short["x"] > 10) + np.repeat(np.arange(30) / 100, 6)))
    assert "from 10 to 11, each unit adds 5.5" in lines


def test_the_middle_one_of_three_classes_peaks_in_the_middle():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 31, 900)
    frame = pd.DataFrame(
        {"x": x, "y": np.array(list("abc"))[np.digitize(x + rng.normal(0, 2, 900), [10, 20])]}
    )
    data = Dataset.from_frame(frame, "y", positive="b")
    model, grid = MARS.fit(data), np.arange(31.0)
    chances = expit(effects_of(model, data)[0].at(grid))
    np.testing.assert_allclose(chances, model.interest(grid[:, None]))
    assert 12 <= chances.argmax() <= 18
