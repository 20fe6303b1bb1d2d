"""Conditions and rules: the one representation behind row counts, pictures, sentences and SQL."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core import wording
from core.arrays import Floats, Mask
from core.data.schema import DAY, Column
from core.export import sql


@dataclass(frozen=True)
class Condition:
    """A set of one column's encoded values: a range or some levels, with or without the missing ones."""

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
        """In full: "age is 9 or less"."""
        return f"{self.column.name} is {self.phrase()}"

    @property
    def brief(self) -> str:
        """As `text`, with a long list of levels cut short."""
        return f"{self.column.name} is {self.phrase(most=3)}"

    def phrase(self, most: int | None = None) -> str:
        """The words after "is": "9 or less", "Fiber or DSL". Gaps are spoken of where the column has some."""
        if self._is_empty:
            return "missing" if self.missing else "a value not seen in training"
        words = self._level_words(most) if self.column.is_category else self._range_words()
        if not words:
            return "anything" if self.missing else "not missing"
        if self.column.has_missing and self.missing:
            return f"{words}, or missing"
        return f"{words}, nor missing" if self.column.has_missing and words.startswith("not ") else words

    @property
    def sql(self) -> str:
        """A WHERE condition that also says where missing values and unseen levels go."""
        name = sql.identifier(self.column.name)
        tests = self._level_tests(name) if self.column.is_category else self._range_tests(name)
        if tests is None:
            return f"{name} IS NULL" if self.missing else "1 = 0"
        if not tests:
            return "1 = 1" if self.missing else f"{name} IS NOT NULL"
        test = " AND ".join(tests)
        if not self.missing:
            return test
        return f"(({test}) OR {name} IS NULL)" if len(tests) > 1 else f"({test} OR {name} IS NULL)"

    @property
    def _is_empty(self) -> bool:
        """Whether no value that training could have held passes."""
        if self.column.is_category:
            return not self._named(inside=True)
        return self.low >= self.high

    @property
    def _codes(self) -> frozenset[int]:
        return frozenset(range(len(self.column.levels) + 1)) if self.levels is None else self.levels

    def _named(self, inside: bool) -> list[Any]:
        codes = self._codes
        return [level for code, level in enumerate(self.column.levels) if (code in codes) == inside]

    def _level_words(self, most: int | None) -> str:
        inside, outside = self._named(True), self._named(False)
        if not outside:
            return ""
        negate = len(inside) > 3 and len(outside) < len(inside)
        labels = [wording.label(level) for level in (outside if negate else inside)]
        if most is not None:
            labels = [wording.shorten(each, 28) for each in labels]
        return ("not " if negate else "") + wording.listing(labels, "or", most)

    def _level_tests(self, name: str) -> list[str] | None:
        takes_unseen = len(self.column.levels) in self._codes
        levels = ", ".join(map(sql.literal, self._named(not takes_unseen)))
        if not levels:
            return [] if takes_unseen else None
        return [f"{name} {'NOT IN' if takes_unseen else 'IN'} ({levels})"]

    @property
    def _date_span(self) -> tuple[float, float]:
        """The first day or second inside the range, and the first one past it."""
        return float(np.floor(self.low) + 1), float(np.floor(self.high) + 1)

    def _range_words(self) -> str:
        if self.column.kind == "date":
            return self._date_words()
        if self.column.is_flag and (inside := self.passes(np.array([0.0, 1.0]))).sum() == 1:
            return str(inside.argmax())
        low, high = (wording.exact(v) if math.isfinite(v) else "" for v in (self.low, self.high))
        if low and high:
            return f"over {low} and at most {high}"
        if low:
            return f"over {low}"
        return high and f"{high} or less"

    def _date_words(self) -> str:
        first, past = self._date_span
        show, words = self.column.show, []
        if math.isfinite(first):
            words.append(f"{show(first)} or later")
        if math.isfinite(past):
            by_day = self.column.unit == DAY
            if by_day and words:
                return f"from {show(first)} to {show(past - 1)}"
            words.append(f"{show(past - 1)} or earlier" if by_day else f"before {show(past)}")
        return " and ".join(words)

    def _range_tests(self, name: str) -> list[str] | None:
        if self._is_empty:
            return None
        if self.column.kind == "date":
            # Half-open, so that it holds for dates, for timestamps and for either as ISO text.
            bounds = zip((">=", "<"), self._date_span, strict=True)
            return [f"{name} {op} '{self.column.show(v)}'" for op, v in bounds if math.isfinite(v)]
        bounds = zip((">", "<="), (self.low, self.high), strict=True)
        return [f"{name} {op} {sql.literal(v)}" for op, v in bounds if math.isfinite(v)]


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
        return self._sentence([condition.text for condition in self.conditions])

    @property
    def brief(self) -> str:
        return self._sentence([condition.brief for condition in self.conditions])

    @property
    def sql(self) -> str:
        tests = [condition.sql for condition in self.conditions]
        # NOT would lose the rows on which an earlier rule is NULL.
        tests += [f"CASE WHEN {Rule(rule.conditions).sql} THEN 1 ELSE 0 END = 0" for rule in self.unless]
        return " AND ".join(tests) or "1 = 1"

    def _sentence(self, parts: list[str]) -> str:
        # Semicolons keep "a or b and c" from being read two ways.
        joiner = "; and " if any("," in part or " and " in part for part in parts) else " and "
        words = joiner.join(parts) or "All rows"
        return f"{words}, outside the earlier boxes" if self.unless else words
