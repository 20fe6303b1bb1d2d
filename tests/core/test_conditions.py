import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest

from core.condition_words import needs_exact_text
from core.conditions import Condition, Rule, merged
from core.data.schema import Schema


def odd_table(rng, n=120):
    frame = pd.DataFrame(
        {
            'size 6"': rng.normal(size=n).round(1),
            "R&D <5": rng.random(n) * 10.0 ** rng.integers(-8, 12),
            "who": rng.choice(["O'Neil", "a;--", "c", "d", "e", "f"], n),
            "day": pd.Timestamp("2020-02-20") + pd.to_timedelta(rng.integers(0, 20, n), "D"),
            "time": pd.Timestamp("1969-12-31") + pd.to_timedelta(rng.integers(0, 400_000, n) * 500, "ms"),
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.15)


def random_condition(rng, schema, X):
    column = schema[rng.integers(len(schema))]
    missing = bool(rng.integers(2))
    if column.is_category:
        levels = frozenset(np.flatnonzero(rng.random(len(column.levels) + 1) < 0.6).tolist())
        return Condition(column, levels=levels, missing=missing)
    values = X[:, column.index]
    low, high = rng.choice(values[~np.isnan(values)], 2).tolist()
    low, high = (low if rng.random() < 0.6 else -np.inf), (high if rng.random() < 0.6 else np.inf)
    return Condition(column, low, high, missing=missing)


@pytest.mark.parametrize("seed", range(6))
def test_sql_selects_the_same_rows_as_the_mask(seed):
    rng = np.random.default_rng(seed)
    schema = Schema.learn(odd_table(rng))[0]
    frame = odd_table(rng)
    frame.loc[:9, "who"] = "unseen"
    X, rows = schema.encode(frame), frame.reset_index()
    lite, duck = sqlite3.connect(":memory:"), duckdb.connect()
    rows.to_sql("t", lite)
    duck.register("t", rows)
    for _ in range(40):
        drawn = [random_condition(rng, schema, X) for _ in range(rng.integers(1, 4))]
        earlier = random_condition(rng, schema, X)
        rule = Rule(merged(drawn), unless=(Rule((earlier,)),))
        expected = np.flatnonzero(
            np.all([each.mask(X) for each in drawn], axis=0) & ~earlier.mask(X)
        ).tolist()
        assert np.flatnonzero(rule.mask(X)).tolist() == expected
        for engine in (lite, duck):
            found = engine.execute(f'SELECT "index" FROM t WHERE {rule.sql} ORDER BY 1').fetchall()
            assert [row for (row,) in found] == expected, rule.sql


def test_conditions_speak_the_datas_language():
    frame = pd.DataFrame(
        {
            "age": [1, 9, None],
            "pay": [1, 2, 3.5],
            "plan": ["a", "b", "c"],
            "day": pd.to_datetime(["2020-01-01", "2020-01-05", "2020-03-01"]),
        }
    )
    age, pay, plan, day = Schema.learn(frame)[0]
    assert Condition(age, high=9).text == "age is 9 or less"
    assert Condition(age, low=9, missing=True).text == "age is over 9, or missing"
    assert Condition(age, low=np.inf, missing=True).text == "age is missing"
    assert Condition(age).text == "age is not missing"
    assert Condition(pay, 0.00001, 120000.0, missing=True).text == "pay is over 0.00001 and at most 120,000"
    assert Condition(plan, levels=frozenset({0, 2})).text == "plan is a or c"
    assert Condition(day, high=18266).text == "day is 2020-01-05 or earlier"
    assert Condition(day, low=18266).text == "day is 2020-01-06 or later"


def test_a_column_of_zeros_and_ones_is_spoken_of_by_value():
    senior, sex = Schema.learn(pd.DataFrame({"senior": [0, 1, 0], "sex": [0, 1, 1]}))[0]
    assert [Condition(senior, high=0).text, Condition(senior, low=0).text] == ["senior: no", "senior: yes"]
    assert Condition(senior, low=0).exact_text == "senior is over 0"
    assert Condition(sex, low=0).text == "sex is 1"


def test_a_range_of_whole_numbers_names_those_that_pass():
    frame = pd.DataFrame({"months": [1, 12, 3000], "year": [1990, 2000, 2010], "kg": [0.5, 1, 2]})
    months, year, kg = Schema.learn(frame)[0]
    assert Condition(months, 11, 12).text == "months is 12"
    assert Condition(months, 11.5, 24.5).text == "months is 12 to 24"
    assert Condition(months, 11, 12).exact_text == "months is over 11 and at most 12"
    assert Condition(months, 1490).text == "months is over 1,490"
    assert Condition(year, 1990, 2000).text == "year is 1991 to 2000"
    assert Condition(kg, 1, 2).text == "kg is over 1 and at most 2"
    assert [needs_exact_text(months, np.array([value])) for value in (12.0, 11.5)] == [False, True]


def test_a_long_list_of_levels_is_short_in_a_label_and_whole_in_the_text():
    (town,) = Schema.learn(pd.DataFrame({"town": [f"t{i:02}" for i in range(100)]}))[0]
    condition = Condition(town, levels=frozenset(range(40)))
    assert condition.brief == "town is t00, t01, t02 or 37 others"
    assert condition.text.endswith("t38 or t39")


def test_a_shortened_list_names_the_largest_levels():
    names = np.repeat([*"abcdefghijkl"], [1, 2, 1, 1249, 30, 40, 5, 5, 5, 5, 5, 5])
    (job,) = Schema.learn(pd.DataFrame({"job": names}))[0]
    assert Condition(job, levels=frozenset(range(6))).brief == "job is d, f, e or 3 others"


def test_a_negated_list_has_one_reading():
    (job,) = Schema.learn(pd.DataFrame({"job": [*"abcdef", None]}))[0]
    known, with_unseen = frozenset(range(2, 6)), frozenset(range(2, 7))
    assert Condition(job, levels=with_unseen, missing=True).text == "job is missing, or not a or b"
    assert Condition(job, levels=with_unseen).text == "job is not a or b, nor missing"
    assert Condition(job, levels=known).text == "job is c, d, e or f"


def test_a_level_that_reads_as_grammar_is_quoted():
    (kids,) = Schema.learn(pd.DataFrame({"kids": ["2", "3 or more", "missing", "none"]}))[0]
    assert Condition(kids, levels=frozenset({0, 1, 2})).text == 'kids is 2, "3 or more" or "missing"'
