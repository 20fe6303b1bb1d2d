"""A model as a whole SQL query that scores a table in the user's own database."""

import calendar
from collections.abc import Sequence
from typing import Any

from core import wording
from core.export import sql
from core.export.dialects import writer_for
from core.methods.cart import TreeModel
from core.tree.rules import case_sql

TABLE = "your_table"


def scoring_query(model: Any, title: str, date_parts: list[str], dialect: str | None = None) -> str:
    """Every row of `TABLE` with its prediction. `date_parts` are the dates from which columns were derived."""
    outcome, writer = model.outcome, writer_for(dialect)
    derived = {
        name: expression
        for date in date_parts
        for name, expression in _date_parts(date, writer).items()
        if name in model.schema.names
    }
    # This comes first: it settles the names by which the model refers to derived columns.
    source = f"(\n{_select(derived, TABLE, writer)}\n) AS prepared" if derived else TABLE
    added = {f"Predicted {outcome.name}": model.write_sql(writer)}
    if isinstance(model, TreeModel) and outcome.is_class:
        chances = model.tree.value[:, outcome.positive]
        added[f"Chance of {outcome.subject}"] = case_sql(
            model.tree, model.schema, lambda leaf: sql.real(chances[leaf]), writer
        )
    comments = (
        f"For {writer.title}. {title}, from Splitwood.",
        f"Replace {TABLE} with the name of the table to score.",
        "Its columns must hold what Splitwood's Data page shows: numbers as numbers, dates as dates or",
        "ISO text, levels spelled the same, and NULL for a missing value.",
        *writer.assumptions,
    )
    header = "".join(f"-- {wording.shorten(line, 200)}\n" for line in comments)
    return f"{header}{_select(added, source, writer)};\n"


def _select(added: dict[str, str], source: str, writer: sql.Writer) -> str:
    columns = [f"{expression} AS {writer.new_column(name)}" for name, expression in added.items()]
    return ",\n".join(["SELECT *", *columns]) + f"\nFROM {source}"


def _date_parts(name: str, writer: sql.Writer) -> dict[str, str]:
    """As `core.data.date_parts`."""
    date = writer.identifier(name)
    # 1970 began on a Thursday, and the remainder of an earlier day is negative.
    weekday = writer.remainder(f"{writer.remainder(writer.epoch_days(date), 7)} + 10", 7)
    return {
        f"{name} (year)": writer.date_part(date, "YEAR"),
        f"{name} (month)": _lookup(writer.date_part(date, "MONTH"), calendar.month_abbr[1:], 1),
        f"{name} (weekday)": _lookup(weekday, calendar.day_abbr[:], 0),
    }


def _lookup(key: str, labels: Sequence[str], first: int) -> str:
    cases = " ".join(f"WHEN {place} THEN '{label}'" for place, label in enumerate(labels, first))
    return f"CASE {key} {cases} END"
