"""Every method takes every table and every allowed setting: it gives a sound model, or says why not."""

import math
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import core
from core import methods
from core.data.dataset import Dataset
from core.data.samples import SAMPLES, sample_bytes
from core.data.screening import suggest_target
from core.export.dialects import HasSql
from core.model import HasRules
from tests import shared_data
from tests.app_reader import UNREADABLE
from tests.awkward_tables import TABLES, task_of
from tests.sweeps import quick_then_whole

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.parametrize("method", methods.NAMES),
]

MAY_BE_REFUSED = {"only the outcome": "no other column", "a huge outcome": "units", "a tiny outcome": "units"}


def assert_sound(model, frame):
    predicted = model.predict(frame)
    assert len(predicted) == len(frame)
    if model.classes:
        chances = model.predict_proba(frame)
        assert (chances >= 0).all()
        np.testing.assert_allclose(chances.sum(axis=1), 1)
        assert set(predicted) <= set(model.classes)
    else:
        assert np.isfinite(predicted).all()
    if isinstance(model, HasRules):
        printed = {found[0] for rule in model.rules() for found in UNREADABLE.finditer(rule.text)}
        assert printed <= {level for column in model.schema for level in column.levels}
    if isinstance(model, HasSql) and getattr(model, "lines", None) is None:
        assert not {"nan", "inf"} & set(model.to_sql().replace("(", " ").replace(")", " ").split())
    assert len(model.predict(frame.iloc[:0])) == 0


@pytest.mark.parametrize("name", TABLES)
def test_an_awkward_table_gets_a_sound_model_or_a_reason(method, name):
    frame = TABLES[name]
    try:
        assert_sound(core.fit(method, frame, "outcome", task_of(name)), frame)
    except core.InputError as error:
        assert name in MAY_BE_REFUSED, error
        assert MAY_BE_REFUSED[name] in str(error)


def _as_kind(kind):
    """One column, 0 in the first half of the rows and 1 in the rest, in each way that pandas can hold it."""
    half = pd.Series(np.arange(80) // 40)
    gappy, words = half.where(half.index % 9 > 0), half.map({0: "a", 1: "b"})
    return {
        "object": lambda: words.astype(object).where(gappy.notna(), None),
        "object numbers": lambda: half.astype(object),
        "mixed objects": lambda: half.map({0: "a", 1: 7}),
        "decimals": lambda: half.map(Decimal),
        "string": lambda: words.astype("string").where(gappy.notna()),
        "arrow string": lambda: words.astype("large_string[pyarrow]").where(gappy.notna()),
        "bool": lambda: half > 0,
        "boolean": lambda: gappy.astype("boolean"),
        "object bool": lambda: (half > 0).astype(object).where(gappy.notna()),
        "Int64": lambda: gappy.astype("Int64"),
        "Float64": lambda: gappy.astype("Float64"),
        "arrow int": lambda: gappy.astype("int64[pyarrow]"),
        "uint8": lambda: half.astype(np.uint8),
        "float32": lambda: half.astype(np.float32) + np.float32(0.1),
        "infinite": lambda: gappy.fillna(np.inf),
        "unused levels": lambda: words.astype(pd.CategoricalDtype(["z", "b", "a"], ordered=True)),
        "intervals": lambda: pd.cut(half, 2),
        "zoned dates": lambda: pd.to_datetime(gappy, unit="D", utc=True).dt.tz_convert("Asia/Tokyo"),
        "date objects": lambda: pd.to_datetime(half, unit="D").dt.date,
        "durations": lambda: pd.to_timedelta(gappy, unit="h"),
    }[kind]()


OUTCOME_KINDS = ["object", "mixed objects", "string", "bool", "boolean", "object bool", "Int64", "uint8"]
KINDS = [*OUTCOME_KINDS, "object numbers", "decimals", "arrow string", "Float64", "arrow int", "float32"]
KINDS += ["infinite", "unused levels", "intervals", "zoned dates", "date objects", "durations"]


@quick_then_whole
def test_any_kind_of_column_is_learned_from(method, whole):
    outcome = np.arange(80) // 40 * 10.0
    for kind in KINDS if method in ("tree", "mars") or whole else ("object", "boolean", "Int64"):
        frame = pd.DataFrame({"x": _as_kind(kind), "y": outcome}).set_axis(np.arange(80)[::-1] // 2)
        model = core.fit(method, frame, "y", "regression")
        assert_sound(model, frame)
        assert np.median(np.abs(model.predict(frame) - outcome)) < 2, kind


@quick_then_whole
def test_any_kind_of_outcome_comes_back_as_its_own_labels(method, whole):
    for kind in OUTCOME_KINDS if method == "tree" or whole else ("bool", "Int64"):
        frame = pd.DataFrame({0: np.arange(80) // 40 * 1.5, 1: 7, 2: _as_kind(kind)})
        known = frame[frame[2].notna()]
        assert core.fit(method, frame, 2).predict(known[[1, 0]]).tolist() == known[2].tolist(), kind


@pytest.mark.parametrize("name", ["mostly missing, number", "a class of one row"])
@quick_then_whole
def test_each_setting_works_at_both_ends_of_its_range(method, name, whole):
    frame, task = TABLES[name].head(60), task_of(name)
    for param in methods.get(method).params:
        ends = [] if param.low is None else [param.low, param.high if math.isfinite(param.high) else 10**300]
        switch = [not param.default] if isinstance(param.default, bool) else []
        for value in [*ends, *switch, *param.choices_for(task)] if param.task in (None, task) else ():
            if (
                param.name in ("n_estimators", "n_init", "max_iter", "depth")
                and value == param.high
                and not whole
            ):
                continue
            try:
                model = core.fit(method, frame, "outcome", task, **{param.name: value})
            except core.InputError as error:
                assert "must be" not in str(error)
            else:
                assert_sound(model, frame)


@pytest.mark.slow
@pytest.mark.parametrize("name", [*SAMPLES, *shared_data.files()])
def test_every_real_table_gets_a_sound_model(method, name):
    raw = sample_bytes(name) if name in SAMPLES else (shared_data.DATA / name).read_bytes()
    frame = core.read_table(raw, name).frame
    assert_sound(core.fit(method, frame, suggest_target(frame)), frame)


def test_the_most_demanding_settings_on_a_large_table_are_refused_before_any_work(method):
    rows = np.arange(1_000_000)
    code = pd.Categorical.from_codes(rows % 50_000, np.arange(50_000))
    frame = pd.DataFrame({"x": rows * 0.5, "code": code, "y": rows * 7919 % 100})
    deep = {"min_samples_leaf": 1, "max_depth": None}
    settings = {
        "boosting": {**deep, "max_leaf_nodes": None},
        "prim": {"peel_alpha": 0.001, "min_support": 0},
        "mars": {"max_terms": 301},
        "hme": {"depth": 4, "all_rows": True},
    }
    with pytest.raises(core.InputError, match="memory"):
        core.fit(method, frame, "y", "classification", **settings.get(method, deep))


def _random_table(rng, task):
    """Few or many rows of ties, gaps and levels, at any scale: the corners of the kernels."""
    n_rows, columns = rng.choice([3, 9, 17, 40, 170, 600]), {}
    for place in range(rng.integers(1, 6)):
        values = rng.integers(0, rng.choice([2, 3, 8, 70, 10**6]), n_rows)
        values = pd.Series(values * (rng.random(n_rows) < rng.choice([1, 1, 0.1])))
        values = values.astype(str) if rng.random() < 0.5 else values * rng.choice([1, 1e-200, 1e200])
        columns[f"x{place}"] = values.where(rng.random(n_rows) >= rng.choice([0, 0, 0.1, 0.9]))
    y = np.append([0, 1], rng.integers(0, rng.choice([2, 3, 5, 30]), n_rows - 2))
    return pd.DataFrame(columns).assign(
        y=y * rng.choice([1e-20, 0.1, 1e6, 1e20]) if task == "regression" else y
    )


def _with_random_weights(rng, data):
    """Mild, wildly uneven, nearly all on one row, or counts of up to billions."""
    kind, n_rows = rng.integers(4), len(data)
    if kind == 3:
        return replace(data, weights=np.ceil(10 ** rng.uniform(0, rng.choice([1, 10]), n_rows)), counted=True)
    weights = np.append(1e9, np.ones(n_rows - 1)) if kind == 2 else rng.lognormal(0, 1 + 7 * kind, n_rows)
    return replace(data, weights=weights)


@pytest.mark.parametrize("weighted", [False, True])
@quick_then_whole
def test_random_tables_with_random_settings_get_sound_models(method, weighted, whole):
    n_tables = (4 if method == "hme" else 40) * (10 if whole else 1)
    for rng in map(np.random.default_rng, range(n_tables)):
        task, settings = str(rng.choice(["regression", "classification"])), {}
        for param in methods.get(method).params:
            values = [*param.choices_for(task), *param.stops[:4]]
            if param.name == "n_estimators":
                settings[param.name] = 6
            elif values and param.task in (None, task) and rng.random() < 0.35:
                settings[param.name] = values[rng.integers(len(values))]
        frame = _random_table(rng, task)
        data = Dataset.from_frame(frame, "y", task)
        assert_sound(
            methods.get(method).fit(_with_random_weights(rng, data) if weighted else data, settings), frame
        )
