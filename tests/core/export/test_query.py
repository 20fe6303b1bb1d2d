"""The exported query gives `predict`'s answers in two databases, on a table that is awkward in every way."""

import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest

import core
from core.data.date_parts import with_date_parts
from core.export.query import TABLE, scoring_query

NUMBER, LEVEL, DAY, TIME = 'size 6"', "R&D <5; --", "signed\nup", "C:\\new"


def awkward(n_rows, seed, levels):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            NUMBER: rng.normal(size=n_rows).round(1),
            LEVEL: rng.choice(levels, n_rows),
            DAY: pd.Timestamp("2019-01-01") + pd.to_timedelta(rng.integers(0, 900, n_rows), "D"),
            TIME: pd.Timestamp("2024-03-01") + pd.to_timedelta(rng.integers(0, 90, n_rows), "h"),
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.08)


def signal(frame):
    return (
        frame[NUMBER].fillna(2)
        + 2 * (frame[LEVEL] == "O'Neil")
        + 2 * (frame[DAY].dt.day_of_week >= 5)
        + 2 * (frame[DAY] > "2020-02-29")
        + 2 * (frame[TIME] > "2024-03-02 13:00")
    )


def in_sqlite(query, frame):
    connection = sqlite3.connect(":memory:")
    frame.assign(**{DAY: frame[DAY].dt.strftime("%Y-%m-%d")}).to_sql(TABLE, connection, index=False)
    return pd.read_sql(query, connection)


def in_duckdb(query, frame):
    connection = duckdb.connect()
    connection.register(
        "given", frame.assign(**{LEVEL: frame[LEVEL].astype(object), "place": range(len(frame))})
    )
    connection.execute(
        f'CREATE TABLE {TABLE} AS SELECT * REPLACE (CAST("{DAY}" AS DATE) AS "{DAY}") FROM given'
    )
    return connection.execute(query).df().sort_values("place")


@pytest.mark.parametrize("classes", [None, ["no", "it's"], ["<15", "=1+1", "c"]])
@pytest.mark.parametrize("method", ["tree", "prim", "mars", "boosting"])
def test_the_query_predicts_as_the_model_does(method, classes):
    train, new = awkward(900, 0, ["O'Neil", "b", "c"]), awkward(400, 1, ["O'Neil", "b", "c", "unseen"])
    y = signal(train) + np.random.default_rng(0).normal(0, 0.3, len(train))
    y = pd.qcut(y, len(classes), labels=classes) if classes else y
    settings = {"n_estimators": 30} if method == "boosting" else {}
    model = core.fit(method, with_date_parts(train, [DAY]).assign(y=y), "y", **settings)
    expected = model.predict(with_date_parts(new, [DAY]))
    assert len(set(expected)) > 1
    for run in (in_sqlite, in_duckdb):
        scored = run(scoring_query(model, "A title", [DAY]), new)
        assert scored["Predicted y"].tolist() == (expected.tolist() if classes else pytest.approx(expected))
        if method == "tree" and classes:
            chances = model.predict_proba(with_date_parts(new, [DAY]))[:, model.outcome.positive]
            assert scored[f"Chance of {model.outcome.subject}"].tolist() == pytest.approx(chances)


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb])
def test_the_query_derives_year_month_and_weekday_as_the_app_does(run):
    days = pd.date_range("1899-12-01", "2101-03-05", freq="11D")
    frame = awkward(len(days), 0, ["a"])
    frame[DAY] = pd.Series(days).mask(frame[DAY].isna())
    dated = with_date_parts(frame, [DAY])
    scored = run(
        scoring_query(core.fit("tree", dated.assign(y=signal(frame)), "y", max_depth=1), "", [DAY]), frame
    )
    for part in dated.columns[-3:]:
        assert scored[part].isna().tolist() == dated[part].isna().tolist()
        assert scored[part].dropna().tolist() == dated[part].dropna().tolist()
