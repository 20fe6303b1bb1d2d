"""A model as a whole SQL query that scores a table, for a warehouse."""

import calendar
from typing import Any

from core import wording
from core.export import sql
from core.methods.cart import TreeModel
from core.tree.rules import case_sql

TABLE = "your_table"
# Sakamoto's table, for the day of the week.
_MONTH_OFFSETS = (0, 3, 2, 5, 0, 3, 5, 1, 4, 6, 2, 4)


def scoring_query(model: Any, title: str, date_parts: list[str]) -> str:
    """Every row of `TABLE` with its prediction. `date_parts` are the dates from which columns were derived."""
    outcome = model.outcome
    added = {f"Predicted {outcome.name}": model.to_sql()}
    if isinstance(model, TreeModel) and outcome.is_class:
        chances = model.tree.value[:, outcome.positive]
        added[f"Chance of {outcome.subject}"] = case_sql(
            model.tree, model.schema, lambda leaf: sql.real(chances[leaf])
        )
    derived = {
        name: expression
        for date in date_parts
        for name, expression in _date_parts(date).items()
        if name in model.schema.names
    }
    source = f"(\n{_select(derived, TABLE)}\n) AS dated" if derived else TABLE
    comments = (
        f"{title}, from Splitwood. Replace {TABLE} with the name of the table to score.",
        "Its columns must hold what Splitwood's Data page shows: numbers as numbers, dates as dates or",
        "ISO text, levels spelled the same, and NULL for a missing value.",
    )
    return "".join(f"-- {wording.shorten(line, 200)}\n" for line in comments) + _select(added, source) + ";\n"


def _select(added: dict[str, str], source: str) -> str:
    columns = [f"{expression} AS {sql.identifier(name)}" for name, expression in added.items()]
    return ",\n".join(["SELECT *", *columns]) + f"\nFROM {source}"


def _date_parts(date: str) -> dict[str, str]:
    """As `core.data.date_parts`. From the date's ISO text, since no date function is common to all databases."""
    year, month, day = (
        f"CAST(SUBSTR(CAST({sql.identifier(date)} AS VARCHAR), {start}, {length}) AS INTEGER)"
        for start, length in ((1, 4), (6, 2), (9, 2))
    )
    # Remainders are taken off first: `/` rounds in some databases only.
    years = f"({year} - CASE WHEN {month} < 3 THEN 1 ELSE 0 END)"
    leaps = [f"({years} - {years} % {every}) / {every}" for every in (4, 100, 400)]
    days = f"{years} + {leaps[0]} - {leaps[1]} + {leaps[2]} + {_lookup(month, _MONTH_OFFSETS, 1)} + {day}"
    return {
        f"{date} (year)": year,
        f"{date} (month)": _lookup(month, calendar.month_abbr[1:], 1),
        f"{date} (weekday)": _lookup(f"CAST({days} + 6 AS INTEGER) % 7", calendar.day_abbr[:], 0),
    }


def _lookup(key: str, values: Any, first: int) -> str:
    cases = " ".join(f"WHEN {place} THEN {sql.literal(value)}" for place, value in enumerate(values, first))
    return f"CASE {key} {cases} END"
