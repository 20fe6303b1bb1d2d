"""Untidy random tables, and SQL run on them, for the tests of trees."""

import sqlite3

import duckdb
import numpy as np
import pandas as pd


def untidy_table(n_rows, n_classes, seed):
    """Every kind of column, with ties, gaps and awkward names. `n_classes` 1 gives a numeric outcome."""
    rng = np.random.default_rng(seed)

    def gapped(values, share=0.15):
        return pd.Series(values).mask(rng.random(n_rows) < share)

    fine, few, town = rng.normal(size=n_rows), rng.integers(-3, 4, n_rows), rng.integers(0, 70, n_rows)
    kind, day = rng.integers(0, 5, n_rows), rng.integers(0, 900, n_rows)
    second = rng.integers(0, 10**7, n_rows)
    frame = pd.DataFrame(
        {
            "R&D <5": gapped(fine / 1000),
            'size 6"': few,
            "C:\\new": np.where(rng.random(n_rows) < 0.8, 0, rng.exponential(1e6, n_rows)),
            "kind": gapped(np.array(["O'Neil", "<15", "=1+1", "NULL", "e"], object)[kind]),
            "town": gapped([f"town {each}" for each in town], 0.05),
            "flag": rng.random(n_rows) < 0.3,
            "day": gapped(pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")),
            "time": pd.Timestamp("2021-01-01") + pd.to_timedelta(second, "s"),
        }
    )
    y = (
        fine
        + 0.3 * few
        + (kind % 2)
        + 2 * (town % 3 == 0)
        + day / 600
        + second / 1e7
        + rng.normal(size=n_rows)
    )
    if n_classes > 1:
        y = np.array([f"class '{k}'" for k in range(n_classes)])[
            np.argsort(np.argsort(y)) * n_classes // n_rows
        ]
    return frame.assign(y=y)


def query(frame, expressions):
    """What SQLite, and then DuckDB, make of each expression for each row: rows by expressions."""
    frame = frame.assign(place=np.arange(len(frame)))
    lite, duck = sqlite3.connect(":memory:"), duckdb.connect()
    frame.to_sql("rows", lite, index=False)
    duck.register("rows", frame)
    select = f'SELECT {", ".join(expressions)} FROM "rows" ORDER BY place'
    results = [pd.DataFrame(database.execute(select).fetchall()) for database in (lite, duck)]
    lite.close()
    duck.close()
    return results


def same_predictions(model, frame):
    expected = model.predict(frame)
    found = [result[0].to_numpy() for result in query(frame, [model.to_sql()])]
    if model.outcome.is_class:
        return all((each == expected).all() for each in found)
    return all(np.allclose(each.astype(float), expected, rtol=1e-9) for each in found)
