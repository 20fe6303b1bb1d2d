"""Awkward tables, on forests, bagging and AdaBoost."""

import numpy as np
import pandas as pd
import pytest

import core
from core.data import generated
from core.data.dataset import Dataset
from core.explain.importance import permutation_importance
from core.validation.metrics import evaluate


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
