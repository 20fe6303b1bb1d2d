"""Faults that users of other tree tools have met, on every method. Those of one method stand with its tests."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import core
from core import methods
from core.analysis.choices import Choices
from core.analysis.fit import Fit
from core.analysis.study import prepare
from core.data.dataset import Dataset
from core.explain.importance import cross_importance, permutation_importance
from core.explain.plane import Plane
from core.methods.prim import inspection
from views.charts import surface

every_method = pytest.mark.parametrize("method", methods.NAMES)
NAMES = ["R&D <5", "C:\\new", 'size 6"', "$a$", "*b*", "![x](y)"]


def repeated(x, y, times=25):
    """The few rows often enough for any method's defaults to trust them."""
    return pd.DataFrame({"x": x * times, "y": y * times})


def answers(method, frame, **settings):
    return core.fit(method, frame, "y", **settings).predict(frame).tolist()


@every_method
@pytest.mark.parametrize(
    ("x", "y"),
    [
        pytest.param([1700000000 + step for step in range(4)], [0, 0, 1, 1], id="close values"),
        pytest.param([0.001, 0.002, 0.003, 0.004], [0, 0, 1, 1], id="small values"),
        pytest.param([1, 2, 3, 4, None], [0, 0, 1, 1, 1], id="missing goes with high"),
        pytest.param([1, 2, None, None], [0, 0, 1, 1], id="only missing tells"),
        pytest.param([1, 2, None, 4], [0, 0, 1, 1], id="a gap between"),
        pytest.param([1, 2, 3, 4], ["yes", "yes", "no", "no"], id="class names"),
        pytest.param([4, 3, 2, 1], ["no", "no", "yes", "yes"], id="class names, rows reversed"),
    ],
)
def test_rows_that_can_be_told_apart_are(method, x, y):
    frame = repeated(x, y)
    assert answers(method, frame) == frame.y.tolist()
    assert len(answers(method, frame.head(len(x)))) == len(x)


@every_method
def test_the_outcomes_units_change_nothing(method):
    frame = repeated([1, 2, 3, 4], [0.0, 0.0, 1.0, 1.0])
    plain, small = (answers(method, frame.assign(y=frame.y * unit), task="regression") for unit in (1, 1e-9))
    assert plain[:4] == pytest.approx([0, 0, 1, 1], abs=0.1)
    assert np.array(small) * 1e9 == pytest.approx(plain, abs=1e-6)


@pytest.mark.parametrize("method", ["tree", "boosting", "prim", "mars"])
@pytest.mark.parametrize("name", NAMES)
def test_sql_agrees_on_the_cut_whatever_the_names(method, name):
    frame = repeated([0.001, 0.002, 0.003, 0.004] * 2, ["more", "more", "<15", "<15"] + ["more"] * 4)
    frame["who"] = (["O'Neil"] * 4 + ["other"] * 4) * 25
    model = core.fit(method, frame.rename(columns={"x": name}), "y")
    cuts = np.arange(1, 50) / 10_000
    new = pd.DataFrame({name: [*cuts, *np.nextafter(cuts, 1)], "who": "O'Neil"})
    new.to_sql("rows", database := sqlite3.connect(":memory:"))
    found = [row[0] for row in database.execute(f"SELECT {model.to_sql()} FROM rows")]
    assert found == model.predict(new).tolist()
    assert set(found) == {"<15", "more"}


@every_method
def test_an_unseen_level_goes_the_way_of_most_rows(method):
    model = core.fit(method, repeated(["a", "b", "b", "b"], ["yes", "no", "no", "no"]), "y")
    assert model.predict(pd.DataFrame({"x": ["a", "b", "c"]})).tolist() == ["yes", "no", "no"]


@every_method
def test_a_hundred_towns_and_three_classes_fit(method):
    towns = np.arange(300) // 3
    frame = pd.DataFrame({"x": [f"town {town}" for town in towns], "y": np.array(list("abc"))[towns % 3]})
    assert set(answers(method, frame)) <= set("abc")


@every_method
def test_a_weak_flag_outranks_a_random_code_of_many_levels(method):
    rng = np.random.default_rng(0)
    y = rng.random(2000) < 0.5
    code, flag = [f"c{level}" for level in rng.integers(0, 500, 2000)], y ^ (rng.random(2000) > 0.65)
    study = prepare(pd.DataFrame({"code": code, "flag": flag, "y": y}), Choices(target="y"))
    assert study.schema.names == ["code", "flag"]
    found = cross_importance(Fit(methods.get(method), study).cross_fitted)
    assert [driver.column.name for driver in found.reliable] == ["flag"]


@every_method
def test_a_rare_outcome_keeps_its_split(method):
    frame = pd.DataFrame({"x": ["a"] * 500 + ["b"] * 500, "y": [1] * 10 + [0] * 490 + [1] * 150 + [0] * 350})
    low, high = core.fit(method, frame, "y").predict_proba(frame.iloc[[0, -1]])[:, 1]
    assert (low, high) == pytest.approx((0.02, 0.3), abs=0.05)


@every_method
@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("holdout", ["random", pytest.param("none", marks=pytest.mark.slow)])
def test_noise_is_not_predicted_on_18_of_20_seeds(method, task, holdout):
    fooled = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(200, 4)), columns=list("abcy"))
        frame["kind"] = rng.choice(list("pqrs"), 200)
        frame = frame.assign(y=frame.y > 0.5) if task == "classification" else frame
        study = prepare(frame, Choices(target="y", holdout=holdout))
        fooled += Fit(methods.get(method), study).cross_fitted.evaluation.beats_guessing
    assert fooled <= 2


@every_method
def test_a_column_that_never_varies_has_no_importance(method):
    data = Dataset.from_frame(repeated([1, 1, 1, 1], [0, 0, 1, 1], times=1), "y")
    (driver,) = permutation_importance(methods.get(method).fit(data), data).drivers
    assert (driver.rise, driver.reliable) == (0, False)


def test_fifteen_classes_each_get_a_colour_or_shape_and_a_place_in_the_legend():
    x = np.arange(600)
    data = Dataset.from_frame(pd.DataFrame({"x": x, "z": x % 7, "y": [f"c{k}" for k in x // 40]}), "y")
    plane, model = Plane.through(data, [0, 1]), methods.get("tree").fit(data)
    traces = surface.fit_figure(plane, plane.surface(model.estimate), data, 400).data
    markers = {each["name"]: each["marker"] for each in traces if each["name"] in model.classes}
    marks = {name: (marker["color"], marker["symbol"]) for name, marker in markers.items()}
    assert len(marks) == len(set(marks.values())) == 15


@pytest.mark.parametrize("method", ["tree", "bagging", "forest", "adaboost", "boosting"])
def test_an_outcome_in_the_billions_gives_the_same_trees(method):
    """Few levels leave many small nodes that no cut can part, where a tolerance in those units must not help."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.choice(list("pqr"), 120), "b": rng.integers(0, 4, 120)})
    frame["y"] = rng.normal(size=120).round(1) + (frame.a == "p")
    settings = {"tree": {"prune": None, "min_samples_leaf": 2}, "forest": {"max_features": 1}}.get(method, {})
    plain, large = (answers(method, frame.assign(y=frame.y * unit), **settings) for unit in (1, 2.0**30))
    assert np.array(large) / 2**30 == pytest.approx(plain, abs=1e-9)


def test_a_box_with_15_of_22_cases_is_tested_on_15():
    """In floats, 15 / 22 * 22 is just under 15."""
    frame = pd.DataFrame({"x": [1] * 22 + [0] * 178, "y": [1] * 15 + [0] * 7 + [1] * 5 + [0] * 173})
    data = Dataset.from_frame(frame, "y")
    model = methods.get("prim").fit(data)
    (limit,) = inspection.limits(model, data, 0)
    assert model.n_rows[0] == 22
    assert limit.quasi_p == pytest.approx(binomtest(15, 22, 0.1, "greater").pvalue, rel=1e-6, abs=0)
