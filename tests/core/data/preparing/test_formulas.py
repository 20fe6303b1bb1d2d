"""The evaluator against DuckDB, the written SQL against the evaluator, and the parser against noise."""

import random
import re
import time
from contextlib import suppress

import pytest
import sqlglot
from sqlglot import exp

from core.data.preparing import Prepared, Step
from core.errors import InputError
from core.export.dialects import DATABASES, writer_for
from core.export.expressions import column_sql
from tests import databases
from tests.random_formulas import differs, formulas, table, typed

FRAME = table()


def wrong(written, expressions, database, types):
    """The formulas on which the database, given `expressions`, differs from the evaluator."""
    found = databases.evaluate(database, expressions, FRAME, {"d": "DATE"} | types)
    return [each for place, each in enumerate(written) if differs(typed(each, FRAME), FRAME, found[place])]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 9))])
def test_a_formula_means_what_it_means_in_duckdb(seed):
    written = formulas(seed, 300)
    assert wrong(written, written, "duckdb", {"k": "BIGINT"}) == []


@pytest.mark.parametrize(
    ("dialect", "database"), [(None, "sqlite"), (None, "duckdb"), *((each, each) for each in databases.RUN)]
)
def test_the_written_sql_gives_the_same_values(dialect, database):
    written = [*formulas(1, 60, depth=2), "k / 2", "x / k", "SQRT(x)", "LN(x)", "x ^ -0.5", "CAST(x AS TEXT)"]
    expressions = [column_sql(typed(each, FRAME), writer_for(dialect)) for each in written]
    assert wrong(written, expressions, database, {}) == []


@pytest.mark.parametrize("dialect", sorted(set(DATABASES) - set(databases.RUN)))
def test_the_other_dialects_give_them_when_translated_back(dialect):
    # sqlglot translates back neither SQL Server's + of texts nor BigQuery's backslash in a pattern.
    lost = {"tsql": ("||", "CONCAT"), "bigquery": ("ESCAPE", "CONTAINS")}.get(dialect, ())
    written, expressions = [each for each in formulas(2, 0) if not any(word in each for word in lost)], []
    for each in written:
        parsed = sqlglot.parse_one(f"SELECT {column_sql(typed(each, FRAME), writer_for(dialect))}", dialect)
        for collated in list(parsed.find_all(exp.Collate)):
            collated.replace(collated.this)
        expressions.append(parsed.expressions[0].sql("duckdb"))
    assert wrong(written, expressions, "duckdb", {}) == []


@pytest.mark.parametrize("seconds", [2, pytest.param(40, marks=pytest.mark.slow)])
def test_any_text_gives_a_column_or_a_message(seconds):
    rng, sound = random.Random(seconds), formulas(3, 100, depth=2)
    tokens = [token for each in sound for token in re.findall(r"'[^']*'|\w+|\S", each)]
    odd = [
        *"\"'`;[]{}.:?$@#\\\0é",
        "--",
        "/*",
        "1e999",
        "NULL",
        "SELECT",
        "OVER",
        "AS",
        "DISTINCT",
        "INTERVAL",
    ]
    odd += sorted(sqlglot.Dialect.get_or_raise("duckdb").parser_class.FUNCTIONS)[::8]
    deadline, n_tried, n_made = time.process_time() + seconds, 0, 0
    while n_tried < 200 or time.process_time() < deadline:
        parts = re.findall(r"'[^']*'|\"[^\"]*\"|\w+|[<>=|]+|\S", rng.choice(sound))
        for _ in range(rng.randint(1, 2)):
            place = rng.randrange(len(parts) + 1)
            parts[place : place + rng.randint(0, 2)] = rng.choices(
                rng.choice([tokens, odd]), k=rng.randint(0, 2)
            )
        text, n_tried = " ".join(parts), n_tried + 1
        try:
            (made,) = Prepared.of(FRAME, [Step(text, rng.choice(["new", None]))]).recipe.steps
            assert column_sql(made.node, writer_for("postgres")) and made.words
            n_made += 1
        except InputError:
            pass
        except Exception as error:
            raise AssertionError(text) from error
    assert 0 < n_made < n_tried


@pytest.mark.slow
def test_any_function_with_any_arguments_gives_a_column_or_a_message():
    lists = [
        "",
        "x",
        "s",
        "d",
        "NULL",
        "x, 1",
        "s, 'a'",
        "s, 1",
        "d, e",
        "NULL, NULL",
        "s, 1, 2",
        "x, x, x, x",
    ]
    made = set()
    for function in sqlglot.Dialect.get_or_raise("duckdb").parser_class.FUNCTIONS:
        for arguments in lists:
            with suppress(InputError):
                Prepared.of(FRAME, [Step(f"{function}({arguments}) IS NULL OR x > 0", "new")])
                made.add(function)
    assert {"ABS", "COALESCE", "YEAR"} <= made and not any("READ" in name or "RAND" in name for name in made)


def test_yes_and_no_stand_for_a_condition_or_for_1_and_0():
    frame = FRAME.assign(flag=FRAME.x > 0)
    for formula in ("paid", "paid = 1", "paid = TRUE", "paid = 'yes'", "paid * 2 > 1", "paid IN (1)"):
        assert (
            Prepared.of(frame, [Step(formula)]).places.tolist() == frame.index[frame.paid == "yes"].tolist()
        )
    assert Prepared.of(frame, [Step("flag = 0")]).places.tolist() == frame.index[~frame.flag].tolist()


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("", "is empty"),
        ("x >", "cannot be read at «>», after «x». A value is missing"),
        ("(x + 1", "closing bracket"),
        ("good parts / 2", 'at «parts», after «good». A name with spaces goes in "double quotes"'),
        ("s = 'a", "not closed"),
        ('"good part" + 1', 'no column "good part". Did you mean "good parts"?'),
        ("s = JFK", "Text goes in single quotes: 'JFK'"),
        ("s + 1", "s is text, where a number is needed"),
        ("x AND k > 1", "x is a number, where a condition is needed"),
        ("d > 'May'", "'May' is not a date"),
        ("x - AVG(x)", "AVG(x) sums up many rows"),
        ("x; x", "one expression"),
        ("x IN (SELECT 1)", "not something that a formula can use"),
        ("read_text('notes.txt')", "not something that a formula can use"),
        ("x + RANDOM()", "RANDOM() is not something"),
        ("s > 5", "write CAST(s AS DOUBLE)"),
        ("YEAR(DATE())", "not something"),
        ("CONCAT_WS('-', s, t)", "not something"),
        ("CEIL()", "lacks an argument"),
        ("x.y", "not something"),
        ("'x'", "uses no column"),
        ("x / (k - k)", "Division by zero: k - k is 0 in 5"),
        ("SQRT(x)", "SQRT(x) has no value in"),
        ("CAST(s AS DOUBLE)", "s is not a number in"),
        ("k * 1e308 * 10", "too large"),
        pytest.param("(" * 3000 + "x" + ")" * 3000, "too deeply nested", id="deep"),
        pytest.param("ROUND(" * 25 + "x" + ")" * 25, "too deeply nested", id="doubling"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cause(formula, message):
    with pytest.raises(InputError, match=f'The column "new" cannot be made.*{re.escape(message)}'):
        Prepared.of(FRAME, [Step(formula, "new")])


@pytest.mark.parametrize(
    "formula",
    ["CASE WHEN k <> 0 THEN x / k END", "k <> 0 AND x / k > 1", "k = 0 OR x / k > 1", "x / NULLIF(k, 0)"],
)
def test_a_guarded_division_is_no_division_by_zero(formula):
    assert ((FRAME.k == 0) & FRAME.x.notna()).any()
    assert Prepared.of(FRAME, [Step(formula, "new")]).frame["new"].nunique() > 1
