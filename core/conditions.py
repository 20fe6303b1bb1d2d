"""Conditions and rules: the one representation behind row counts, pictures, sentences and SQL."""

import math
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from core import condition_words
from core.arrays import Floats, Mask
from core.data.recoding import Option
from core.data.schema import Column
from core.export.sql import STANDARD, Writer

_TRUTH_SPELLINGS = {"true": "'true', '1'", "false": "'false', '0'"}
"""A boolean cast to text, in any database."""


@dataclass(frozen=True)
class Condition:
    """A set of one column's encoded values: a range or some levels, with or without the missing ones.

    A category with a scale may have both: the range is then one of level codes.
    """

    column: Column
    low: float = -math.inf
    """Values above this pass. With `low >= high` no value does, which leaves "is missing"."""
    high: float = math.inf
    """Values up to and including this pass."""
    levels: frozenset[int] | None = None
    """The level codes that pass, or None for all. The code `len(column.levels)` stands for unseen levels."""
    missing: bool = False
    """Whether rows without a value pass."""

    @classmethod
    def only_missing(cls, column: Column) -> "Condition":
        return cls(column, math.inf, -math.inf, frozenset() if column.is_category else None, missing=True)

    def __and__(self, other: "Condition") -> "Condition":
        levels = [each for each in (self.levels, other.levels) if each is not None]
        return replace(
            self,
            low=max(self.low, other.low),
            high=min(self.high, other.high),
            levels=frozenset.intersection(*levels) if levels else None,
            missing=self.missing and other.missing,
        )

    def passes(self, values: Floats) -> Mask:
        """Which of this column's encoded values meet the condition."""
        if self.column.is_category:
            table = np.zeros(len(self.column.levels) + 2, bool)
            table[list(self._codes)] = True
            table[-1] = self.missing
            return table[np.fmin(values, len(table) - 1).astype(np.intp)]
        inside = (values > self.low) & (values <= self.high)
        return inside | np.isnan(values) if self.missing else inside

    def mask(self, X: Floats) -> Mask:
        return self.passes(X[:, self.column.index])

    @property
    def text(self) -> str:
        """In full: "age is 9 or less". It may pass over gaps, levels and fractions that training did not see."""
        return condition_words.text(self)

    @property
    def exact_text(self) -> str:
        """As `text`, but it holds for exactly the rows that pass, whatever they contain."""
        return condition_words.text(self, exact=True)

    @property
    def brief(self) -> str:
        """As `text`, with a long list of levels cut short to the largest."""
        return condition_words.text(self, most=3)

    def predicate(self, most: int | None = None, exact: bool = False) -> str:
        """The words after the name of the table's column: "is 9 or less", "includes Live chat"."""
        return condition_words.predicate(self, most, exact)

    def phrase(self, most: int | None = None, exact: bool = False) -> str:
        """The words after "is": "9 or less", "Fiber or DSL". Gaps are spoken of where the column has some."""
        return condition_words.phrase(self, most, exact)

    @property
    def sql(self) -> str:
        return self.write_sql(STANDARD)

    def write_sql(self, writer: Writer) -> str:
        """A WHERE condition that also says where missing values and unseen levels go."""
        name = value_sql(self.column, writer)
        tests = (self._level_tests if self.column.is_category else self._range_tests)(name, writer)
        takes_null = "no" in self.answers if self.column.option else self.missing
        if tests is None:
            return f"{name} IS NULL" if takes_null else "1 = 0"
        if not tests:
            return "1 = 1" if takes_null else f"{name} IS NOT NULL"
        test = " AND ".join(tests)
        if not takes_null:
            return test
        return f"(({test}) OR {name} IS NULL)" if len(tests) > 1 else f"({test} OR {name} IS NULL)"

    @property
    def is_empty(self) -> bool:
        """Whether no value that training could have held passes."""
        if self.column.is_category:
            return not self.known(inside=True)
        return self.low >= self.high

    @property
    def _codes(self) -> frozenset[int]:
        codes = frozenset(range(len(self.column.levels) + 1)) if self.levels is None else self.levels
        return frozenset(c for c in codes if self.low < c <= self.high) if self.column.scale else codes

    @property
    def answers(self) -> list[str]:
        """For an option's column: which of "no" and "yes" pass."""
        levels, codes = self.column.levels, self._codes
        return [a for a in ("no", "yes") if (levels.index(a) if a in levels else len(levels)) in codes]

    @property
    def takes_unseen(self) -> bool:
        return self.column.is_category and len(self.column.levels) in self._codes

    def known(self, inside: bool) -> list[int]:
        """The codes of the training levels that pass, or of those that do not."""
        codes = self._codes
        return [code for code in range(len(self.column.levels)) if (code in codes) == inside]

    def _level_tests(self, name: str, writer: Writer) -> list[str] | None:
        if self.column.option:
            return self._option_tests(self.column.option, name, writer)
        negate = self.takes_unseen
        levels = [self.column.levels[code] for code in self.known(not negate)]
        if not levels:
            return [] if negate else None
        if spellings := self.column.recoding.spellings:
            levels += [written for written, level in spellings if level in levels and written != level]
        if _is_boolean(self.column) and not spellings:
            # The database may hold a boolean, a bit or the word.
            name = f"LOWER({writer.as_text(name)})"
            literals = [_TRUTH_SPELLINGS[str(level).lower()] for level in levels]
        else:
            name = writer.case_sensitive(name) if isinstance(levels[0], str) else name
            literals = list(map(writer.literal, levels))
        return [f"{name} {'NOT IN' if negate else 'IN'} ({', '.join(literals)})"]

    def _option_tests(self, option: Option, name: str, writer: Writer) -> list[str] | None:
        if len(answers := self.answers) != 1:
            return [] if answers else None
        # Unlike LIKE, REPLACE has no wildcards to escape, and tells case apart in every database.
        enclosed = f"'{option.separator}' || REPLACE({{0}}, ' ', '') || '{option.separator}'"
        cell = writer.translate(enclosed, writer.case_sensitive(name))
        return [
            f"REPLACE({cell}, {writer.string(option.token)}, '') {'<>' if answers == ['yes'] else '='} {cell}"
        ]

    @property
    def date_span(self) -> tuple[float, float]:
        """The first day or second inside the range, and the first one past it."""
        return float(np.floor(self.low) + 1), float(np.floor(self.high) + 1)

    def _range_tests(self, name: str, writer: Writer) -> list[str] | None:
        if self.is_empty:
            return None
        if self.column.kind == "date":
            # Half-open, so that it holds for dates, for timestamps and for either as ISO text.
            bounds = zip((">=", "<"), self.date_span, strict=True)
            date = partial(writer.as_date, unit=self.column.unit)
            shown = ((op, f"'{self.column.show(v)}'") for op, v in bounds if math.isfinite(v))
            return [f"{date(name)} {op} {date(bound)}" for op, bound in shown]
        bounds = zip((">", "<="), (self.low, self.high), strict=True)
        return [f"{name} {op} {writer.literal(v)}" for op, v in bounds if math.isfinite(v)]


def value_sql(column: Column, writer: Writer) -> str:
    """The table's column, with NULL for its missing codes."""
    value = writer.identifier(column.source)
    for code in column.recoding.missing_codes:
        value = f"NULLIF({value}, {writer.literal(code)})"
    return value


def _is_boolean(column: Column) -> bool:
    levels = column.levels
    return len(levels) <= 2 and len({str(each).lower() for each in levels} & set(_TRUTH_SPELLINGS)) == len(
        levels
    )


def merged(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The same rows, with one condition a column, in order of first appearance."""
    by_column: dict[int, Condition] = {}
    for condition in conditions:
        index = condition.column.index
        by_column[index] = by_column[index] & condition if index in by_column else condition
    return tuple(by_column.values())


@dataclass(frozen=True)
class Rule:
    """The rows that meet every condition, and what is predicted for them."""

    conditions: tuple[Condition, ...]
    n_rows: int = 0
    prediction: Any = None
    unless: tuple["Rule", ...] = ()
    """Earlier rules in an ordered list, which take their rows first."""

    def mask(self, X: Floats) -> Mask:
        inside = np.ones(len(X), bool)
        for condition in self.conditions:
            inside &= condition.mask(X)
        for earlier in self.unless:
            inside &= ~Rule(earlier.conditions).mask(X)
        return inside

    @property
    def text(self) -> str:
        return condition_words.sentence(self, [condition.text for condition in self.conditions])

    @property
    def exact_text(self) -> str:
        return condition_words.sentence(self, [condition.exact_text for condition in self.conditions])

    def text_exact_in(self, columns: Container[int]) -> str:
        """`exact_text` for the columns with these indices, and `text` for the others."""
        return condition_words.sentence(
            self, [c.exact_text if c.column.index in columns else c.text for c in self.conditions]
        )

    @property
    def brief(self) -> str:
        return condition_words.sentence(self, [condition.brief for condition in self.conditions])

    @property
    def sql(self) -> str:
        return self.write_sql(STANDARD)

    def write_sql(self, writer: Writer) -> str:
        tests = [condition.write_sql(writer) for condition in self.conditions]
        # NOT would lose the rows on which an earlier rule is NULL.
        earlier = (Rule(rule.conditions).write_sql(writer) for rule in self.unless)
        tests += [f"CASE WHEN {test} THEN 1 ELSE 0 END = 0" for test in earlier]
        return " AND ".join(tests) or "1 = 1"
