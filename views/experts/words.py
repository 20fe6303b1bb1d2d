"""A mixture's gates and experts in words, as a diagram and as tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core import naming, wording
from core.arrays import Floats
from core.data.outcome import Outcome
from core.data.schema import DAY
from core.data.statements import statement
from core.methods.hme.equations import Equation, Shifts, Slope, deciding_columns, is_in_points
from core.methods.hme.model import LEAST_SHARE, MixtureModel
from views import phrases
from views.charts import palette
from views.diagram import Card

_MOST_TERMS = 3
_MOST_LEVELS = 60
_HEADINGS = ["Column", "When", "Add", "If missing"]
_LINE = "Overall line"
_SUM_ERROR = 0.002
"""How far an equation worked from its printed digits may be off, in units of its `scale`."""


def expert_colour(place: int) -> str:
    """It starts past the colours that the first classes and the blend take."""
    return palette.series(place + 3)


def node_name(node: int, n_gates: int) -> str:
    return f"Gate {node + 1}" if node < n_gates else f"Expert {node - n_gates + 1}"


def finding(model: MixtureModel, found: list[Equation]) -> str:
    subject = (phrases.topic if model.outcome.width > 2 else phrases.subject)(model.outcome)
    if model.size[0] == 1:
        return f"One straight-line formula predicts {subject} about as well as a mixture of them."
    names = wording.listing([phrases.column(column) for column in deciding_columns(found)[:3]])
    return f"A blend of {model.size[0]} formulas predicts {subject}; which one leads depends most on {names}."


def _main_parts(equation: Equation) -> list[Slope | Shifts]:
    return [
        part for part in equation.parts[:_MOST_TERMS] if part.strength > 0.25 * equation.parts[0].strength
    ]


def _top_level(part: Shifts, sign: int) -> int:
    """The level that pushes most in the direction of `sign`, counting how common it is."""
    return int((sign * (part.shifts - part.shares @ part.shifts) * part.shares**0.5).argmax())


def _level_name(part: Shifts, code: int) -> str:
    return part.column.show(code if code <= len(part.column.levels) else np.nan)


def _edge(gate: Equation, sign: int) -> tuple[str, str]:
    """What tends to send a row to the gate's second child if `sign` is 1, and to its first if -1."""
    part = gate.parts[0]
    if not part.strength:
        return "", ""
    name = wording.shorten(phrases.column(part.column), 30)
    if isinstance(part, Shifts):
        return name, f"more if {wording.shorten(_level_name(part, _top_level(part, sign)), 30)}"
    is_high, is_date = sign * part.slope > 0, part.column.kind == "date"
    if (point := gate.turning_point) is None:
        return name, f"more if {(('low', 'high'), ('early', 'late'))[is_date][is_high]}"
    # A gate is soft, so digits much finer than its slope would be false precision.
    decimals = int(np.ceil(np.log10(abs(part.slope))))
    at = part.column.show(round(point)) if is_date else wording.number(round(point, decimals) + 0.0, 12)
    return name, f"{(('under', 'over'), ('before', 'after'))[is_date][is_high]} {at}"


def left_side(outcome: Outcome) -> str:
    """What an expert's equation gives."""
    if not outcome.is_class:
        return naming.column(outcome.name) + ", in points" * is_in_points(outcome)
    return f"{'log-odds of' if outcome.width == 2 else 'score for'} {outcome.labels[outcome.positive]}"


def _signed(value: float, error: float) -> str:
    return "" if math.isnan(value) else wording.signed(value, error)


def _allowance(equation: Equation) -> float:
    """The rounding error that each term may have."""
    return _SUM_ERROR * equation.scale / (len(equation.parts) + 1)


def _unit(part: Slope) -> str:
    column = part.column
    if column.kind != "date":
        return phrases.column(column)
    return f"{'days' if column.unit == DAY else 'seconds'} from {column.show(part.origin)} to {phrases.column(column)}"


def _term(part: Slope | Shifts, error: float) -> str:
    if isinstance(part, Slope):
        return f"{_signed(part.slope, error / part.reach)} × {_unit(part)}"
    code = max((_top_level(part, sign) for sign in (1, -1)), key=lambda code: abs(part.shifts[code]))
    return f"{_signed(part.shifts[code], error)} if {statement(part.column, _level_name(part, code))}"


def _equation_lines(equation: Equation) -> list[str]:
    """The intercept and the strongest terms, with a mark if anything is left out."""
    parts = [part for part in equation.parts if part.strength]
    is_whole = len(parts) <= _MOST_TERMS and not any(
        isinstance(p, Shifts) or p.column.has_missing for p in parts
    )
    error = _allowance(equation) if is_whole else math.inf
    return [
        wording.within(equation.intercept, error),
        *(_term(part, error) for part in parts[:_MOST_TERMS]),
        *([] if is_whole else ["+ …"]),
    ]


def cards(found: list[Equation], outcome: Outcome) -> list[Card]:
    n_gates, made = len(found) // 2, []
    for node, equation in enumerate(found):
        parent = (node - 1) // 2 if node else None
        subject, condition = ("", "") if parent is None else _edge(found[parent], 1 if node % 2 == 0 else -1)
        share, fill = f"{wording.percent(round(equation.share, 9))} of {naming.rows()}", (palette.GREY, 0.08)
        if equation.share < LEAST_SHARE:
            lines, subject, condition = ["unused"], "", ""
        elif node < n_gates:
            names = [wording.shorten(phrases.column(part.column), 26) for part in _main_parts(equation)]
            lines = [share, f"looks at {wording.listing(names)}" if names else "does not split"]
        else:
            first, *terms = _equation_lines(equation)
            lines = [
                share,
                f"{'points' if is_in_points(outcome) else wording.shorten(left_side(outcome), 26)} = {first}",
                *(wording.shorten(t, 56) for t in terms),
            ]
            fill = (expert_colour(node - n_gates), 0.25)
        name = node_name(node, n_gates)
        words = f"{name}: {subject} {condition}. {' '.join(lines)}"
        made.append(Card(node, parent, name, tuple(lines), words, subject, condition, equation.share, fill))
    return made


def _terms(equation: Equation, most_levels: int | None) -> Iterator[tuple[str, str, float, float, float]]:
    """Each term's column, when it applies, what it adds, what a gap adds instead, and its allowed rounding error."""
    error = _allowance(equation)
    yield "Start from", "", equation.intercept, math.nan, error
    for part in equation.parts:
        name = phrases.column(part.column)
        if isinstance(part, Slope):
            when = f"for each of the {_unit(part)}" if part.column.kind == "date" else "for each unit"
            yield name, when, part.slope, part.if_missing, error / part.reach
            continue
        n_levels = len(part.column.levels)
        common = np.sort(np.argsort(-part.shares[:n_levels], kind="stable")[:most_levels])
        for code in common:
            if_missing = part.shifts[-1] if code == common[0] else math.nan
            yield name, f"if it is {_level_name(part, code)}", part.shifts[code], if_missing, error
        if rarer := n_levels - len(common):
            yield name, f"the CSV has {wording.count(rarer, 'rarer level')}", math.nan, math.nan, error


def equation_table(equation: Equation) -> pd.DataFrame:
    """Every term, the strongest column first. Of a very large category, its most common levels."""
    rows = [
        (name, when, _signed(add, error), _signed(if_missing, _allowance(equation)))
        for name, when, add, if_missing, error in _terms(equation, _MOST_LEVELS)
    ]
    return pd.DataFrame(rows, columns=_HEADINGS)


def equation_note(equation: Equation) -> str:
    """What else it takes to work `equation_table` by hand."""
    note = "A level that the table never had adds 0."
    if equation.bounds is None:
        return note
    low, high = (
        wording.within(end, _allowance(equation)) for end in (equation.bounds.low, equation.bounds.high)
    )
    return (
        f"{note} The sum is kept between {low} and {high}, the outcome's range. "
        f'Where the "{_LINE}" in the CSV goes past either, that takes its place.'
    )


def equations_file(
    found: list[Equation], by_class: Mapping[str, list[Equation]] | None = None
) -> pd.DataFrame:
    """Every term of every gate and expert, and of the line that bounds the experts.

    Of many classes, an expert has an equation for each: `by_class` has them by the class's label.
    """
    n_gates = len(found) // 2
    named: dict[str, Equation] = {}
    for node, equation in enumerate(found):
        name = node_name(node, n_gates)
        if by_class and node >= n_gates:
            named |= {f"{name}: score for {label}": own[node] for label, own in by_class.items()}
        else:
            named[name] = equation
    if bounds := found[-1].bounds:
        named[_LINE] = bounds.line
    rows = [(name, *term[:-1]) for name, equation in named.items() for term in _terms(equation, None)]
    return pd.DataFrame(rows, columns=["Equation", *_HEADINGS])


def rows_table(
    model: MixtureModel, X: Floats, y: Floats, numbers: Sequence[int]
) -> tuple[pd.DataFrame, dict[str, list[float]]]:
    """For each row: its outcome, the blend, and each expert's say and prediction. Also the says as numbers."""
    outcome, weights, opinions = model.outcome, model.weights(X), model.opinions(X)
    show = phrases.show_prediction(outcome)
    actual = ["" if np.isnan(v) else outcome.labels[int(v)] if outcome.is_class else show(v) for v in y]
    table: dict[str, Any] = {
        "Row": [f"{number:,}" for number in numbers],
        "Actual": actual,
        "Blend": list(map(show, model.interest(X))),
    }
    says = {}
    for place in np.flatnonzero(model.used):
        heading = f"Expert {place + 1}: say"
        says[heading], table[heading] = weights[:, place].tolist(), [f"{w:.0%}" for w in weights[:, place]]
        table[f"Expert {place + 1} predicts"] = list(map(show, opinions[:, place, outcome.positive]))
    return pd.DataFrame(table), says
