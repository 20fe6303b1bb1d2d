"""SQL as text: the syntax that all databases share, and a `Writer` for the parts in which they differ.

All user text is quoted by a `Writer`. Models write themselves once, against it.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from core.data.schema import DAY

DatePart = Literal["YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"]
_ISO_SPANS = {
    "YEAR": (1, 4),
    "MONTH": (6, 2),
    "DAY": (9, 2),
    "HOUR": (12, 2),
    "MINUTE": (15, 2),
    "SECOND": (18, 2),
}


def real(value: float) -> str:
    """A number for arithmetic. The exponent makes it a double, where `3` or `0.5` would be exact types."""
    digits = repr(float(value))
    return digits if "e" in digits else digits + "e0"


def first_match(cases: Iterable[tuple[str, str]], otherwise: str) -> str:
    """The result of the first (test, result) that holds, or else `otherwise`."""
    lines = [f"  WHEN {test} THEN {result}" for test, result in cases]
    return "\n".join(["CASE", *lines, f"  ELSE {otherwise}", "END"]) if lines else otherwise


def total(terms: list[str], plus: str = "\n+ ") -> str:
    """A sum, bracketed so that it stays within databases' limits on the depth of an expression."""
    while len(terms) > 50:
        terms = [f"({plus.join(terms[first : first + 50])})" for first in range(0, len(terms), 50)]
    return plus.join(terms)


class Writer:
    """Standard SQL that SQLite and DuckDB both run. `core.export.dialects` has one for each database."""

    title = "SQLite and DuckDB"
    assumptions: tuple[str, ...] = ()
    dialect: str | None = None

    def __init__(self) -> None:
        self._added: dict[str, str] = {}

    def identifier(self, name: str) -> str:
        return self._added.get(name) or self._quoted(name)

    def new_column(self, name: str, alias: str | None = None) -> str:
        """The identifier of a column that the query adds. `identifier(name)` gives the same from then on."""
        self._added[name] = self._quoted(self._legal(alias or name))
        return self._added[name]

    def _quoted(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def _legal(self, name: str) -> str:
        return name

    def translate(self, template: str, *operands: str) -> str:
        """`template` is in DuckDB's syntax, with `{0}` and `{1}` for the operands."""
        return template.format(*operands)

    def literal(self, value: object) -> str:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, bool):
            return self.boolean(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        if isinstance(value, float):
            # DuckDB reads 0.1 as a decimal, and a long decimal need not convert to the nearest double.
            return repr(value) if len(repr(value)) <= 12 else real(value)
        return str(value) if isinstance(value, int) else self.string(str(value))

    def string(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def boolean(self, value: bool) -> str:
        return "TRUE" if value else "FALSE"

    def as_text(self, value: str) -> str:
        return f"CAST({value} AS VARCHAR)"

    def case_sensitive(self, value: str) -> str:
        """A text `value`, such that comparisons tell case and accents apart."""
        return value

    def as_date(self, value: str, unit: int) -> str:
        """A date, timestamp or ISO text, such that comparisons hold to the `unit` of a date column."""
        return value

    def remainder(self, value: str, divisor: int) -> str:
        return f"({value}) % {divisor}"

    def date_part(self, date: str, part: DatePart) -> str:
        """A whole number. It is read from the ISO text, since SQLite and DuckDB share no date function."""
        start, length = _ISO_SPANS[part]
        return f"CAST('0' || SUBSTR({self.as_text(date)}, {start}, {length}) AS INTEGER)"

    def epoch_days(self, date: str) -> str:
        """Days since 1970, as an integer."""
        year, month, day = (self.date_part(date, part) for part in ("YEAR", "MONTH", "DAY"))
        # A year that starts in March ends with its leap day. Only exact quotients are taken, since the
        # two engines differ on dividing integers.
        years = f"({year} - CASE WHEN {month} < 3 THEN 1 ELSE 0 END)"
        fifths = f"(153 * (({month} + 9) % 12) + 2)"
        leap_days = f"({years} * 97 - {years} % 4 * 100 + {years} % 100 * 4 - {years} % 400) / 400"
        return (
            f"CAST({years} * 365 + {leap_days} + ({fifths} - {fifths} % 5) / 5 + {day} - 719469 AS INTEGER)"
        )

    def encoded_date(self, date: str, unit: int) -> str:
        """Days or seconds since 1970, as `core.data.schema` encodes a date."""
        days = self.epoch_days(date)
        if unit == DAY:
            return days
        hour, minute, second = (self.date_part(date, part) for part in ("HOUR", "MINUTE", "SECOND"))
        return f"({days} * {real(DAY)} + {hour} * 3600 + {minute} * 60 + {second})"

    def highest(self, labels: Sequence[object], scores: Sequence[str]) -> str:
        """The label whose score is highest, the first on a tie. Each score is written once."""
        rows = " UNION ALL ".join(
            f"SELECT {place} AS splitwood_place, {self.literal(label)} AS splitwood_label, {score} AS splitwood_score"
            for place, (label, score) in enumerate(zip(labels, scores, strict=True))
        )
        order = "ORDER BY splitwood_score DESC, splitwood_place"
        return f"(SELECT splitwood_label FROM ({rows}) AS scores {order} LIMIT 1)"


STANDARD = Writer()
"""For expressions. A statement that adds columns needs a writer of its own."""
