"""Seeded random formulas over a small table with gaps. Its numbers are exact in binary, so engines agree on ties."""

import random

import numpy as np
import pandas as pd

from core.data.preparing.evaluation import evaluate, type_of
from core.data.preparing.parsing import parse

TEXTS = ["a", "A", "ab", "b c", " a", "O'Neil", "5%", "x_y", "a\\b", "[a]*!", "12", "-1.5", "ñu"]


def table(n_rows=60, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": rng.integers(-12, 13, n_rows) / 4,
            "good parts": rng.integers(0, 4, n_rows).astype(float),
            "s": pd.Categorical(rng.choice(TEXTS, n_rows)),
            "t": pd.Categorical(rng.choice(TEXTS[:4], n_rows)),
            "paid": pd.Categorical(rng.choice(["yes", "no"], n_rows)),
            "d": pd.Timestamp("1969-11-01") + pd.to_timedelta(rng.integers(0, 12, n_rows) * 30, "D"),
            "e": pd.Timestamp("1969-12-25") + pd.to_timedelta(rng.integers(0, 900, n_rows) * 1801, "s"),
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.15).assign(k=rng.integers(-3, 9, n_rows))


# N stands for a number, T for text, D for a date and B for a condition.
_LEAVES = {
    "N": ["x", '"good parts"', "k", "x", "k", "0", "2", "-1", "0.5", "CAST(NULL AS DOUBLE)"],
    "T": ["s", "t", "s", "'a'", "'O''Neil'", "'b c'"],
    "D": ["d", "e", "e", "DATE '1969-12-31'", "TIMESTAMP '1970-01-02 03:04:05'"],
    "B": ["x > 0", "k <= 2", "s = 'a'", "CAST(paid AS BOOLEAN)", "TRUE", "FALSE", "d IS NULL"],
}
_CHOICES = "CASE WHEN ~B THEN ~? END; CASE WHEN ~B THEN ~? WHEN ~B THEN ~? ELSE ~? END;"
_CHOICES += "COALESCE(~?, ~?); NULLIF(~?, ~?)"
_FORMS = {
    "N": "~N + ~N; ~N - ~N; ~N * ~N; ~N / NULLIF(~N, 0); ~N % NULLIF(k, 0); -~N; ABS(~N); SIGN(~N);"
    "FLOOR(~N); CEIL(~N);"
    "ROUND(~N); ROUND(~N, 1); SQRT(ABS(~N)); LN(1 + ABS(~N)); LOG10(1 + ABS(~N)); EXP(x); POWER(~N, 2); LEAST(~N, ~N);"
    "GREATEST(~N, ~N, 1); LENGTH(~T); YEAR(~D); QUARTER(~D); MONTH(~D); DAY(~D); HOUR(e); MINUTE(e); ISODOW(~D);"
    "DAYOFWEEK(~D); EXTRACT(MONTH FROM ~D); DATE_DIFF('day', ~D, ~D); DATE_DIFF('month', ~D, ~D); CAST(~B AS INTEGER);"
    "CAST(~D AS DATE) - CAST(~D AS DATE); TRY_CAST(~T AS DOUBLE); CASE ~T WHEN 'a' THEN ~N WHEN 'A' THEN 1 END;"
    "IF(~B, ~N, ~N)",
    "T": "LOWER(t); UPPER(t); TRIM(~T); ~T || ~T; CONCAT(~T, '-', ~T); REPLACE(~T, 'a', 'zz'); LEFT(~T, 2);"
    "SUBSTRING(~T, 2, 2); MONTHNAME(~D); DAYNAME(~D); STRFTIME(~D, '%b'); CAST(k AS TEXT); CAST(~B AS TEXT)",
    "D": "CAST(~D AS DATE)",
    "B": "~B AND ~B; ~B OR ~B; NOT ~B; ~N = ~N; ~N <> ~N; ~N < ~N; ~N >= ~N; ~T = ~T; ~T <> ~T; ~T < ~T;"
    "~D < ~D; ~D = ~D;"
    "~D >= '1969-12-31'; ~D > '1969-12-31'; ~N IS NULL; ~T IS NOT NULL; ~B IS NULL; ~B IS TRUE; ~B IS NOT FALSE;"
    "~N BETWEEN ~N AND ~N; ~N IN (0, 2, -1); ~N NOT IN (1, NULL); ~N IN (~N, 2); ~T IN ('a', 'b c'); ~T NOT IN ('A');"
    "~T LIKE 'a%'; ~T NOT LIKE '_u'; ~T ILIKE '%A%'; ~T LIKE '%!%' ESCAPE '!'; ~T LIKE 'a\\b'; ~T LIKE '[a]*!';"
    "CONTAINS(~T, '_'); STARTS_WITH(~T, 'a'); ~N IS DISTINCT FROM ~N; ~T IS NOT DISTINCT FROM ~T; ~B = ~B",
}


def formula(rng, of, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(_LEAVES[of])
    form = rng.choice((_CHOICES if rng.random() < 0.15 else _FORMS[of]).split(";"))
    return _filled(rng, form.replace("?", of), depth)


def _filled(rng, form, depth):
    first, *rest = form.strip().split("~")
    return first + "".join(f"({formula(rng, part[0], depth - 1)}){part[1:]}" for part in rest)


def formulas(seed, n_random, depth=3):
    """Every form once, and then random nests of them."""
    rng = random.Random(seed)
    each = [_filled(rng, form, 1) for forms in _FORMS.values() for form in forms.split(";")]
    return each + [formula(rng, rng.choice("NNTBBD"), depth) for _ in range(n_random)]


def typed(formula, frame):
    return parse(formula, {name: type_of(values) for name, values in frame.items()})


def differs(node, frame, found):
    """Whether a database's column is other than what the evaluator gives."""
    ours = pd.Series(evaluate(node, frame)[0])
    found = found.map(lambda value: ("no", "yes")[value] if isinstance(value, bool) else value)
    if node.type == "number":
        return not np.allclose(ours.astype(float), found.astype(float), rtol=1e-9, atol=1e-9, equal_nan=True)
    if node.type == "date":
        found = pd.to_datetime(found, format="ISO8601")
    return [None if pd.isna(v) else v for v in ours] != [None if pd.isna(v) else v for v in found]
