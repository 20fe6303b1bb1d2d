"""The exported query gives `predict`'s answers in four databases, on a table that is awkward in every way."""

import functools

import numpy as np
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

import core
from core.data.preparing import Prepared
from core.data.preparing.steps import date_parts
from core.export.dialects import DATABASES
from core.export.query import scoring_query
from core.methods.prim.edits import stops
from tests.databases import RUN, agrees, evaluate, run

NUMBER, LEVEL, DAY, TIME = 'size `6"]', "R&D <5; --", "signed\nup", "C:\\new"
METHODS = ["tree", "prim", "mars", "boosting"]
CLASSES = [None, ("no", "it's"), ("<15", "=1+1", "é\\")]
# Standard SQL, and then each dialect, with the database that runs it.
TARGETS = [(None, "sqlite"), (None, "duckdb"), *zip(RUN, RUN, strict=True)]
every_target = pytest.mark.parametrize(("dialect", "database"), TARGETS)


def awkward(n_rows, seed, levels):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            NUMBER: rng.normal(size=n_rows).round(1),
            LEVEL: rng.choice(levels, n_rows),
            DAY: pd.Timestamp("2019-01-01") + pd.to_timedelta(rng.integers(0, 900, n_rows), "D"),
            TIME: pd.Timestamp("1969-12-30") + pd.to_timedelta(rng.integers(0, 400, n_rows) * 900_700, "ms"),
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.08)


def with_date_parts(frame, name=DAY):
    return Prepared.of(frame, date_parts(name)).frame


def recipe(frame, name=DAY):
    return Prepared.of(frame, date_parts(name)).recipe


def signal(frame):
    return (
        frame[NUMBER].fillna(2)
        + 2 * (frame[LEVEL] == "O'Neil")
        + 2 * (frame[DAY].dt.day_of_week >= 5)
        + 2 * (frame[DAY] > "2020-02-29")
        + 2 * (frame[TIME] > "1969-12-31 13:00")
    )


@functools.cache
def fitted(method, classes):
    train = awkward(900, 0, ["O'Neil", "b", "c"])
    y = signal(train) + np.random.default_rng(0).normal(0, 0.3, len(train))
    y = pd.qcut(y, len(classes), labels=list(classes)) if classes else y
    settings = {"n_estimators": 10, "learning_rate": 0.3} if method == "boosting" else {}
    return core.fit(method, with_date_parts(train).assign(y=y), "y", **settings)


@every_target
@pytest.mark.parametrize("classes", CLASSES)
@pytest.mark.parametrize("method", METHODS)
def test_the_query_predicts_as_the_model_does(method, classes, dialect, database):
    model, new = fitted(method, classes), awkward(300, 1, ["O'Neil", "b", "c", "unseen", "o'neil"])
    scored = run(database, scoring_query(model, "A title", recipe(new), dialect), new, {DAY: "DATE"})
    dated = with_date_parts(new)
    assert scored["Predicted y"].nunique() > 1
    assert agrees(model, dated, scored["Predicted y"])
    if method == "tree" and classes:
        chances = scored[f"Chance of {model.outcome.subject}"].astype(float)
        assert chances.tolist() == pytest.approx(model.predict_proba(dated)[:, model.outcome.positive])


@pytest.mark.parametrize("dialect", sorted({*DATABASES, "databricks"} - set(RUN)))
@pytest.mark.parametrize("method", METHODS)
def test_the_other_dialects_parse_and_predict_when_translated_back(method, dialect):
    model, new = fitted(method, CLASSES[2]), awkward(200, 1, ["O'Neil", "b", "c", "unseen"])
    query = scoring_query(model, "A title", recipe(new), dialect)
    assert query.startswith(f"-- For {DATABASES.get(dialect, DATABASES['spark']).title}. A title")
    parsed = sqlglot.parse_one(query, dialect)
    assert len(list(parsed.find_all(exp.Select))) == 2, "a subquery that refers to the outer row"
    for collated in list(parsed.find_all(exp.Collate)):
        collated.replace(collated.this)
    scored = run("duckdb", parsed.sql("duckdb", comments=False), new, {DAY: "DATE"})
    assert agrees(model, with_date_parts(new), scored["Predicted y"])


@every_target
def test_the_query_derives_year_month_and_weekday_as_the_app_does(dialect, database):
    days = pd.date_range("1899-12-01", "2101-03-05", freq="37D")
    frame = awkward(len(days), 0, ["a"])
    frame[DAY] = pd.Series(days).mask(frame[DAY].isna())
    dated = with_date_parts(frame)
    model = core.fit("tree", dated.assign(y=signal(frame)), "y", max_depth=1)
    scored = run(database, scoring_query(model, "", recipe(frame), dialect), frame, {DAY: "DATE"})
    for part in dated.columns[-3:]:
        assert scored[part].isna().tolist() == dated[part].isna().tolist()
        assert scored[part].dropna().tolist() == dated[part].dropna().tolist()


@pytest.mark.parametrize("dialect", RUN)
def test_derived_columns_of_a_long_name_stay_apart(dialect):
    name = "On which day did you first hear of the product, roughly speaking"[:60]
    frame = pd.DataFrame({name: pd.date_range("2020-01-01", periods=300)})
    dated = with_date_parts(frame, name)
    model = core.fit("tree", dated.assign(y=1.5 * (frame[name].dt.day_of_week > 4)), "y")
    assert agrees(
        model,
        dated,
        run(dialect, scoring_query(model, "", recipe(frame, name), dialect), frame)["Predicted y"],
    )


@every_target
def test_levels_that_differ_only_in_case_accent_or_escape_stay_apart(dialect, database):
    levels = [
        "AA",
        "Aa",
        "aa",
        "aa ",
        "Zürich",
        "Zurich",
        "EMEA\\north",
        "EMEA\north",
        "100%s",
        "😀",
        "😁",
        "end\\",
    ]
    frame = pd.DataFrame({"code": levels * 20, "y": np.tile(np.arange(12) + 0.5, 20)})
    model = core.fit("tree", frame, "y")
    assert evaluate(database, [model.to_sql(dialect)], frame)[0].astype(float).tolist() == frame.y.tolist()


@every_target
@pytest.mark.parametrize("stored", ["BOOLEAN", "TEXT"])
@pytest.mark.parametrize("words", [("True", "False"), ("TRUE", "FALSE"), (True, False)])
def test_true_and_false_may_be_stored_as_booleans_or_as_words(words, stored, dialect, database):
    model = core.fit("tree", pd.DataFrame({"paid": words * 20, "y": ["stays", "leaves"] * 20}), "y")
    table = pd.DataFrame({"paid": [True, False] if stored == "BOOLEAN" else list(map(str, words))})
    assert evaluate(database, [model.to_sql(dialect)], table)[0].tolist() == ["stays", "leaves"]


@pytest.mark.parametrize("dialect", RUN)
@pytest.mark.parametrize("method", ["tree", "boosting", "prim"])
def test_a_single_precision_column_sends_each_row_the_same_way(method, dialect):
    x = np.tile(np.arange(10) / 10, 40)
    frame = pd.DataFrame({"x": x, "y": np.where((x > 0.3) & (x <= 0.6), "in", "out")})
    model = core.fit(method, frame, "y")
    assert evaluate(dialect, [model.to_sql(dialect)], frame, {"x": "REAL"})[0].tolist() == frame.y.tolist()


def test_an_unknown_dialect_is_refused_with_the_known_ones():
    with pytest.raises(core.InputError, match=r'"postgres", "mysql".*not \'access\''):
        fitted("tree", None).to_sql(dialect="access")


@pytest.mark.parametrize("seed", range(3))
def test_no_limit_of_a_box_is_a_value_of_the_table(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.random((3_000, 3)).round(3), columns=[*"abc"])
    y = ((frame.a > 0.3) & (frame.b <= 0.7)) + rng.normal(0, 0.3, len(frame))
    limits = [limit for box in core.fit("prim", frame.assign(y=y), "y").boxes for limit in box]
    assert len(limits) >= 2
    for limit in limits:
        values = frame[limit.column.name].to_numpy()
        assert not {limit.low, limit.high, *stops(limit, values)} & set(values)
