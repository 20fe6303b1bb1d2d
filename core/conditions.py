"""Conditions and rules: the one representation behind row counts, pictures, sentences and SQL."""

import math
import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from core import wording
from core.arrays import Floats, Mask
from core.data.recoding import Option
from core.data.schema import DAY, Column, Scale
from core.export.sql import STANDARD, Writer

_TRUTH_SPELLINGS = {"true": "'true', '1'", "false": "'false', '0'"}
"""A boolean cast to text, in any database."""
_READS_AS_GRAMMAR = re.compile(r'[,;] | or |^(not |"|(missing|anything|impossible|)$)')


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
        """In full: "age is 9 or less". It may pass over gaps and levels that the training rows did not have."""
        return f"{self.column.source} {self.predicate()}"

    @property
    def exact_text(self) -> str:
        """As `text`, but it holds for exactly the rows that pass, whatever they contain."""
        return f"{self.column.source} {self.predicate(exact=True)}"

    @property
    def brief(self) -> str:
        """As `text`, with a long list of levels cut short to the largest."""
        return f"{self.column.source} {self.predicate(most=3)}"

    def predicate(self, most: int | None = None, exact: bool = False) -> str:
        """The words after the name of the table's column: "is 9 or less", "includes Live chat"."""
        if not (option := self.column.option):
            return f"is {self.phrase(most, exact)}"
        if len(answers := self._answers) != 1:
            return "is anything" if answers else "is impossible"
        return f"{'includes' if answers == ['yes'] else 'does not include'} {_unambiguous(option.text)}"

    def phrase(self, most: int | None = None, exact: bool = False) -> str:
        """The words after "is": "9 or less", "Fiber or DSL". Gaps are spoken of where the column has some."""
        if self._is_empty and not (exact and self._takes_unseen):
            if self.missing:
                return "missing"
            return "a value not seen in training" if self._takes_unseen else "impossible"
        words = self._level_words(most, exact) if self.column.is_category else self._range_words(exact)
        if not words:
            return "anything" if self.missing else "not missing"
        if not (exact or self.column.has_missing):
            return words
        if words.startswith("not "):
            # After "not a or b", the words "or missing" would read as a third exclusion.
            return f"missing, or {words}" if self.missing else f"{words}, nor missing"
        return f"{words}, or missing" if self.missing else words

    @property
    def sql(self) -> str:
        return self.write_sql(STANDARD)

    def write_sql(self, writer: Writer) -> str:
        """A WHERE condition that also says where missing values and unseen levels go."""
        name = value_sql(self.column, writer)
        tests = (self._level_tests if self.column.is_category else self._range_tests)(name, writer)
        takes_null = "no" in self._answers if self.column.option else self.missing
        if tests is None:
            return f"{name} IS NULL" if takes_null else "1 = 0"
        if not tests:
            return "1 = 1" if takes_null else f"{name} IS NOT NULL"
        test = " AND ".join(tests)
        if not takes_null:
            return test
        return f"(({test}) OR {name} IS NULL)" if len(tests) > 1 else f"({test} OR {name} IS NULL)"

    @property
    def _is_empty(self) -> bool:
        """Whether no value that training could have held passes."""
        if self.column.is_category:
            return not self._known(inside=True)
        return self.low >= self.high

    @property
    def _codes(self) -> frozenset[int]:
        codes = frozenset(range(len(self.column.levels) + 1)) if self.levels is None else self.levels
        return frozenset(c for c in codes if self.low < c <= self.high) if self.column.scale else codes

    @property
    def _answers(self) -> list[str]:
        """For an option's column: which of "no" and "yes" pass."""
        levels, codes = self.column.levels, self._codes
        return [a for a in ("no", "yes") if (levels.index(a) if a in levels else len(levels)) in codes]

    @property
    def _takes_unseen(self) -> bool:
        return self.column.is_category and len(self.column.levels) in self._codes

    def _known(self, inside: bool) -> list[int]:
        """The codes of the training levels that pass, or of those that do not."""
        codes = self._codes
        return [code for code in range(len(self.column.levels)) if (code in codes) == inside]

    def _level_words(self, most: int | None, exact: bool) -> str:
        inside, outside = self._known(True), self._known(False)
        if self.column.scale and not exact and (ranges := self._scale_words(self.column.scale, inside, most)):
            return ranges
        negate = not outside or len(inside) > max(3, len(outside))
        if exact:
            negate = self._takes_unseen
        elif most is None:
            # "not a" takes in every unseen level, so a full text may say it only where they pass.
            negate &= self._takes_unseen
        codes = outside if negate else inside
        if not codes:
            return ""
        if most is not None and len(codes) > most + 1 and self.column.counts:
            codes.sort(key=lambda code: -self.column.counts[code])
        labels = [self._label(code, most) for code in codes]
        return ("not " if negate else "") + wording.listing(labels, "or", most)

    def _label(self, code: int, most: int | None, is_end: bool = False) -> str:
        label = wording.label(self.column.levels[code])
        return _unambiguous(label if most is None else wording.shorten(label, 28), is_end)

    def _scale_words(self, scale: Scale, inside: list[int], most: int | None) -> str:
        """ "Agree or higher", "Jun to Aug"; or nothing where a list of levels says it as well."""
        runs, parts, has_range = _runs(inside, scale), [], False
        for run in runs:
            first, last = (self._label(code, most, is_end=True) for code in (run[0], run[-1]))
            is_lowest, is_highest = run[0] == 0, run[-1] == scale.size - 1
            if scale.kind == "rising" and len(run) > 1 and (is_lowest or is_highest):
                parts.append(f"{last} or lower" if is_lowest else f"{first} or higher")
            elif len(run) > 2:
                parts.append(f"{first} to {last}")
            else:
                parts += [self._label(code, most) for code in run]
                continue
            has_range = True
        parts += [self._label(code, most) for code in inside if code >= scale.size]
        return ", or ".join(parts) if has_range and len(runs[0]) < scale.size else ""

    def _level_tests(self, name: str, writer: Writer) -> list[str] | None:
        if self.column.option:
            return self._option_tests(self.column.option, name, writer)
        negate = self._takes_unseen
        levels = [self.column.levels[code] for code in self._known(not negate)]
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
        if len(answers := self._answers) != 1:
            return [] if answers else None
        # Unlike LIKE, REPLACE has no wildcards to escape, and tells case apart in every database.
        enclosed = f"'{option.separator}' || REPLACE({{0}}, ' ', '') || '{option.separator}'"
        cell = writer.translate(enclosed, writer.case_sensitive(name))
        return [
            f"REPLACE({cell}, {writer.string(option.token)}, '') {'<>' if answers == ['yes'] else '='} {cell}"
        ]

    @property
    def _date_span(self) -> tuple[float, float]:
        """The first day or second inside the range, and the first one past it."""
        return float(np.floor(self.low) + 1), float(np.floor(self.high) + 1)

    def _range_words(self, exact: bool) -> str:
        if self.column.kind == "date":
            return self._date_words()
        if self.column.is_flag and not exact and (inside := self.passes(np.array([0.0, 1.0]))).sum() == 1:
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

    def _range_tests(self, name: str, writer: Writer) -> list[str] | None:
        if self._is_empty:
            return None
        if self.column.kind == "date":
            # Half-open, so that it holds for dates, for timestamps and for either as ISO text.
            bounds = zip((">=", "<"), self._date_span, strict=True)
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


def _runs(codes: list[int], scale: Scale) -> list[list[int]]:
    """The stretches of neighbours on the scale among ascending `codes`. On a cycle, one may wrap round."""
    runs: list[list[int]] = []
    for code in (code for code in codes if code < scale.size):
        if runs and runs[-1][-1] == code - 1:
            runs[-1].append(code)
        else:
            runs.append([code])
    if scale.kind == "cycle" and len(runs) > 1 and (runs[0][0], runs[-1][-1]) == (0, scale.size - 1):
        return [runs[-1] + runs[0], *runs[1:-1]]
    return runs


def _unambiguous(label: str, is_end: bool = False) -> str:
    """A level, in quotes if it could be read as several, or as part of the sentence or of the range it ends."""
    needs_quotes = _READS_AS_GRAMMAR.search(label) or (is_end and " to " in label)
    return '"' + label.replace('"', '""') + '"' if needs_quotes else label


def _is_boolean(column: Column) -> bool:
    levels = column.levels
    return len(levels) <= 2 and len({str(each).lower() for each in levels} & set(_TRUTH_SPELLINGS)) == len(
        levels
    )


def unfamiliar(column: Column, values: Floats) -> Mask:
    """Which encoded values `Condition.text` may pass over: unseen levels, new gaps, and a 2 among 0s and 1s."""
    gaps = np.isnan(values)
    found = gaps & (not column.has_missing)
    if column.is_category:
        return found | (values == len(column.levels))
    return found | (~gaps & (values != 0) & (values != 1)) if column.is_flag else found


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
    def exact_text(self) -> str:
        return self._sentence([condition.exact_text for condition in self.conditions])

    def text_exact_in(self, columns: Container[int]) -> str:
        """`exact_text` for the columns with these indices, and `text` for the others."""
        return self._sentence(
            [c.exact_text if c.column.index in columns else c.text for c in self.conditions]
        )

    @property
    def brief(self) -> str:
        return self._sentence([condition.brief for condition in self.conditions])

    @property
    def sql(self) -> str:
        return self.write_sql(STANDARD)

    def write_sql(self, writer: Writer) -> str:
        tests = [condition.write_sql(writer) for condition in self.conditions]
        # NOT would lose the rows on which an earlier rule is NULL.
        earlier = (Rule(rule.conditions).write_sql(writer) for rule in self.unless)
        tests += [f"CASE WHEN {test} THEN 1 ELSE 0 END = 0" for test in earlier]
        return " AND ".join(tests) or "1 = 1"

    def _sentence(self, parts: list[str]) -> str:
        # Semicolons keep "a or b and c" from being read two ways.
        joiner = "; and " if any("," in part or " and " in part for part in parts) else " and "
        words = joiner.join(parts) or "All rows"
        return f"{words}, outside the earlier boxes" if self.unless else words
