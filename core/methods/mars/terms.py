"""The parts of a MARS formula. Each evaluates itself, words itself and writes its own SQL."""

import sys
from dataclasses import dataclass

import numpy as np

from core import wording
from core.arrays import Floats
from core.conditions import Condition, value_sql
from core.data.schema import DAY, Column
from core.export import sql


@dataclass(frozen=True)
class Hinge:
    """How far a value is above the knot, or below it; or, for a straight line, either. Zero where missing."""

    column: Column
    knot: float
    side: int
    """1 for `max(0, x - knot)`, -1 for `max(0, knot - x)`, 0 for `x - knot`."""

    def evaluate(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            distance = self.knot - values if self.side < 0 else values - self.knot
        distance = np.clip(distance, -sys.float_info.max, sys.float_info.max)
        return np.fmax(distance, 0) if self.side else np.where(np.isnan(distance), 0, distance)

    @property
    def formula(self) -> str:
        name, knot = self.column.name, self.knot_text
        if self.column.kind == "date":
            between = f"{knot} - {name}" if self.side < 0 else f"{name} - {knot}"
            distance = f"{self.unit}s({between})"
        elif self.side < 0:
            distance = f"{knot} - {name}"
        else:
            distance = f"{name} {'+' if self.knot < 0 else '-'} {knot.lstrip('-')}" if self.knot else name
        if self.side:
            return f"max(0, {distance})"
        return f"({distance})" if self.knot and self.column.kind != "date" else distance

    @property
    def text(self) -> str:
        if not self.side:
            return self.column.name
        below, above = ("before", "after") if self.column.kind == "date" else ("below", "above")
        return f"{self.column.name} {above if self.side > 0 else below} {self.knot_text}"

    @property
    def knot_text(self) -> str:
        if self.column.kind == "date":
            return self.column.show(self.knot)
        return wording.exact(self.knot).replace(",", "")

    @property
    def unit(self) -> str:
        return "day" if self.column.unit == DAY else "second"

    def write_sql(self, writer: sql.Writer) -> str:
        name, knot = value_sql(self.column, writer), sql.real(self.knot)
        value = writer.encoded_date(name, self.column.unit) if self.column.kind == "date" else name
        if not self.side:
            return f"COALESCE({value} - {knot}, 0e0)"
        test = (
            Condition(self.column, low=self.knot) if self.side > 0 else Condition(self.column, high=self.knot)
        )
        distance = f"{value} - {knot}" if self.side > 0 else f"{knot} - {value}"
        return f"CASE WHEN {test.write_sql(writer)} THEN {distance} ELSE 0e0 END"


@dataclass(frozen=True)
class Switch:
    """1 where a condition holds (some levels, or "is missing"), and 0 elsewhere."""

    condition: Condition

    @property
    def column(self) -> Column:
        return self.condition.column

    def evaluate(self, values: Floats) -> Floats:
        return self.condition.passes(values).astype(np.float64)

    @property
    def formula(self) -> str:
        return f"[{self.condition.exact_text}]"

    @property
    def text(self) -> str:
        return self.condition.brief

    def write_sql(self, writer: sql.Writer) -> str:
        return f"CASE WHEN {self.condition.write_sql(writer)} THEN 1e0 ELSE 0e0 END"


Factor = Hinge | Switch
Term = tuple[Factor, ...]
"""A product of factors on different columns. The empty product is the constant."""


def design(terms: tuple[Term, ...], X: Floats) -> Floats:
    """Rows by terms."""
    values = np.ones((len(terms), len(X)))
    for row, term in zip(values, terms, strict=True):
        for factor in term:
            row *= factor.evaluate(X[:, factor.column.index])
    return values.T


def columns_of(term: Term) -> tuple[int, ...]:
    return tuple(sorted(factor.column.index for factor in term))


def term_text(term: Term) -> str:
    return " × ".join(factor.text for factor in term) or "The constant"
