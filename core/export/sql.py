"""Pieces of SQL that SQLite, DuckDB and most warehouses read alike. All user text is quoted here."""

from collections.abc import Iterable, Sequence

import numpy as np


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, float):
        # DuckDB reads 0.1 as a decimal, and a long decimal need not convert to the nearest double.
        return repr(value) if len(repr(value)) <= 12 else real(value)
    if isinstance(value, int):
        return str(value)
    return "'" + str(value).replace("'", "''") + "'"


def real(value: float) -> str:
    """A number for arithmetic. The exponent makes it a double, where `3` or `0.5` would be exact types."""
    digits = repr(float(value))
    return digits if "e" in digits else digits + "e0"


def first_match(cases: Iterable[tuple[str, str]], otherwise: str) -> str:
    """The result of the first (test, result) that holds, or else `otherwise`."""
    lines = [f"  WHEN {test} THEN {result}" for test, result in cases]
    return "\n".join(["CASE", *lines, f"  ELSE {otherwise}", "END"]) if lines else otherwise


def highest(labels: Sequence[object], scores: Sequence[str]) -> str:
    """The label whose score expression is highest, the first on a tie. Each score is written once."""
    rows = " UNION ALL ".join(
        f"SELECT {place} AS splitwood_place, {literal(label)} AS splitwood_label, {score} AS splitwood_score"
        for place, (label, score) in enumerate(zip(labels, scores, strict=True))
    )
    return f"(SELECT splitwood_label FROM ({rows}) AS scores ORDER BY splitwood_score DESC, splitwood_place LIMIT 1)"


def total(terms: list[str]) -> str:
    """A sum, bracketed so that it stays within databases' limits on the depth of an expression."""
    while len(terms) > 50:
        terms = ["(" + "\n+ ".join(terms[first : first + 50]) + ")" for first in range(0, len(terms), 50)]
    return "\n+ ".join(terms)
