"""Our SQL, run in SQLite and in DuckDB."""

import sqlite3

import duckdb
import numpy as np
import pandas as pd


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


def answers(expression, frame):
    """One expression's value for each row, as a list from each database."""
    return [result[0].tolist() for result in query(frame, [expression])]


def same_predictions(model, frame):
    expected = model.predict(frame)
    found = [result[0].to_numpy() for result in query(frame, [model.to_sql()])]
    if model.outcome.is_class:
        return all((each == expected).all() for each in found)
    return all(np.allclose(each.astype(float), expected, rtol=1e-9) for each in found)
