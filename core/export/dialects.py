"""SQL for a named database. sqlglot writes its names, literals, casts and date arithmetic.

`Database` holds what a translation of syntax cannot know, such as a default collation. The CASEs and sums
around those parts are the same everywhere and are joined as text: a boosted model has too many for a syntax tree.
"""

import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import sqlglot
from sqlglot import exp

from core import wording
from core.data.schema import DAY
from core.errors import InputError
from core.export.sql import DatePart, Writer

_LONGEST_NAME = 63
"""In bytes. It is PostgreSQL's limit, and the lowest."""
_SAME_CASE = "Column names are quoted, so their case must match the table's."
_SESSION_ZONE = "Timestamps with a time zone are read in the session's zone."


@dataclass(frozen=True)
class Database:
    title: str
    assumptions: tuple[str, ...] = ()
    """For the query's first comment."""
    case_sensitive: str = "{}"
    """What makes a comparison of text exact, where the default collation ignores case."""
    timestamp: str = "TIMESTAMP"
    """A type, as DuckDB spells it, to which a cast does not round fractions of a second."""
    has_booleans: bool = True
    has_dates: bool = True
    national_strings: bool = False
    """Whether a literal needs the prefix N to keep its Unicode."""
    correlated_from: bool = False
    """Whether a subquery in FROM may refer to the outer query's row."""
    illegal_in_names: str = r"[\x00]"


_SPARK = Database("Spark or Databricks", (_SESSION_ZONE,))
DATABASES = {
    "postgres": Database("PostgreSQL", (_SAME_CASE, _SESSION_ZONE), correlated_from=True),
    "mysql": Database(
        "MySQL or MariaDB",
        ("The connection is utf8mb4, and sql_mode does not have NO_BACKSLASH_ESCAPES.",),
        case_sensitive="CAST(CAST({} AS CHAR) AS BINARY)",
        timestamp="TIMESTAMP(6)",
        illegal_in_names=r"[\x00\U00010000-\U0010ffff]",
    ),
    "tsql": Database(
        "SQL Server",
        ("GREATEST, where it appears, needs SQL Server 2022 or Azure SQL.",),
        case_sensitive="CAST({} AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2",
        has_booleans=False,
        national_strings=True,
    ),
    "bigquery": Database("BigQuery", ("TIMESTAMP columns are read in UTC.",), illegal_in_names=r"[^\w ]"),
    "snowflake": Database("Snowflake", (_SAME_CASE,)),
    "spark": _SPARK,
    "duckdb": Database("DuckDB", (_SESSION_ZONE,), correlated_from=True),
    "sqlite": Database(
        "SQLite", ("Dates are ISO text without a time zone.",), has_dates=False, correlated_from=True
    ),
}
"""By sqlglot's names."""
_ACCEPTED = DATABASES | {"databricks": _SPARK}


class HasSql(ABC):
    """A model that can be written as SQL."""

    @abstractmethod
    def write_sql(self, writer: Writer) -> str: ...

    def to_sql(self, dialect: str | None = None) -> str:
        """One expression that gives `predict`. `dialect` is sqlglot's name for a database, such as "mysql"."""
        return self.write_sql(writer_for(dialect))


def writer_for(dialect: str | None) -> Writer:
    """A writer for one statement. Without a dialect it writes standard SQL."""
    if dialect is None:
        return Writer()
    if dialect not in _ACCEPTED:
        names = wording.listing([f'"{name}"' for name in _ACCEPTED], "or")
        raise InputError(f"The dialect must be {names}, not {dialect!r}.")
    return DialectWriter(dialect)


class DialectWriter(Writer):
    def __init__(self, dialect: str) -> None:
        super().__init__()
        self._database = _ACCEPTED[dialect]
        self.dialect = dialect
        self._generator = sqlglot.Dialect.get_or_raise(dialect).generator()
        self._identifiers: dict[str, str] = {}
        self._strings: dict[str, str] = {}
        self.title, self.assumptions = self._database.title, self._database.assumptions

    def _write(self, expression: exp.Expression) -> str:
        return self._generator.generate(expression, copy=False)

    def _quoted(self, name: str) -> str:
        if name not in self._identifiers:
            self._identifiers[name] = self._write(exp.to_identifier(name, quoted=True))
        return self._identifiers[name]

    def _legal(self, name: str) -> str:
        alias = re.sub(self._database.illegal_in_names, "_", name)
        if len(alias.encode()) > _LONGEST_NAME:
            checksum = f"_{zlib.crc32(name.encode()):08x}"
            alias = alias.encode()[: _LONGEST_NAME - len(checksum)].decode(errors="ignore") + checksum
        return alias

    def string(self, text: str) -> str:
        if text not in self._strings:
            node = exp.National(this=text) if self._database.national_strings else exp.Literal.string(text)
            self._strings[text] = self._write(node)
        return self._strings[text]

    def boolean(self, value: bool) -> str:
        return super().boolean(value) if self._database.has_booleans else str(int(value))

    def as_text(self, value: str) -> str:
        return self.translate("CAST({0} AS TEXT)", value)

    def case_sensitive(self, value: str) -> str:
        return self._database.case_sensitive.format(value)

    def as_date(self, value: str, unit: int) -> str:
        return self.translate(f"CAST({{0}} AS {'DATE' if unit == DAY else self._database.timestamp})", value)

    def remainder(self, value: str, divisor: int) -> str:
        return self.translate(f"({{0}}) % {divisor}", value)

    def date_part(self, date: str, part: DatePart) -> str:
        if not self._database.has_dates:
            return super().date_part(date, part)
        extracted = f"EXTRACT({part} FROM CAST({{0}} AS {self._database.timestamp}))"
        return self.translate(f"FLOOR({extracted})" if part == "SECOND" else extracted, date)

    def epoch_days(self, date: str) -> str:
        return self.translate("DATE_DIFF('day', DATE '1970-01-01', CAST({0} AS DATE))", date)

    def highest(self, labels: Sequence[object], scores: Sequence[str]) -> str:
        if self._database.correlated_from:
            return super().highest(labels, scores)
        *others, last = map(self.literal, labels)
        cases = "".join(f"\nWHEN {score} THEN {label}" for score, label in zip(scores, others, strict=False))
        return f"CASE GREATEST({', '.join(scores)}){cases}\nELSE {last} END"

    def translate(self, template: str, *operands: str) -> str:
        return re.sub(
            r"operand(\d)", lambda found: operands[int(found[1])], _template(template, self.dialect)
        )


@cache
def _template(template: str, dialect: str) -> str:
    duckdb_sql = template.format("operand0", "operand1")
    return sqlglot.transpile(duckdb_sql, "duckdb", dialect, unsupported_level=sqlglot.ErrorLevel.RAISE)[0]
