"""Gates and experts in the table's own terms: a slope for each number, and a shift for each level."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Array, Floats
from core.data.dataset import Dataset
from core.data.design_matrix import LevelTerm, NumberTerm
from core.data.outcome import Outcome
from core.data.schema import Column
from core.errors import InputError
from core.methods.hme.mixture import with_gates
from core.methods.hme.model import MixtureModel
from core.questions.difference.question import Difference

_CELLS_READ = 500_000


@dataclass(frozen=True, eq=False)
class Slope:
    """Adds `slope * (value - origin)`, or `if_missing`."""

    column: Column
    strength: float
    """The standard deviation of what it adds, over the node's rows."""
    slope: float
    origin: float
    """0 for a number, and a typical day for a date."""
    if_missing: float
    typical: float
    """The column's mean over the node's rows."""
    reach: float
    """The farthest that a value lies from `origin`, by which an error in `slope` is multiplied."""


@dataclass(frozen=True, eq=False)
class Shifts:
    column: Column
    strength: float
    shifts: Floats
    """What each level adds, then an unseen level, then a missing one."""
    shares: Array
    """Of the node's rows, for each of those."""


@dataclass(frozen=True, eq=False)
class Equation:
    """A gate's log-odds of its second child. An expert's number, or score for the class of interest."""

    share: float
    """Of all rows, the weight that reaches the node."""
    mean: float
    """Over the node's rows: a gate's log-odds, or an expert's prediction."""
    intercept: float
    parts: list[Slope | Shifts]
    """The strongest first."""
    scale: float
    """The size of a change that matters: 1 for log-odds, else the outcome's standard deviation."""
    bounds: "Bounds | None" = None
    """For an expert's number."""

    @property
    def turning_point(self) -> float | None:
        """Where a gate is even, if one number decides it nearly alone."""
        first, total = self.parts[0], sum(part.strength**2 for part in self.parts)
        if isinstance(first, Slope) and first.strength**2 > 0.9 * total and not first.column.has_missing:
            return first.typical - self.mean / first.slope
        return None


@dataclass(frozen=True, eq=False)
class Bounds:
    """An expert's number is held between `low` and `high`. Where `line` passes one, the bound moves with it."""

    low: float
    high: float
    line: Equation


def is_in_points(outcome: Outcome) -> bool:
    """Whether the experts' equations give a difference between two shares, in percentage points."""
    return isinstance(outcome.recast, Difference) and outcome.recast.is_share


def equations(model: MixtureModel, data: Dataset, of_class: int | None = None) -> list[Equation]:
    """One for each node: the gates, then the experts, which score `of_class` or else the class of interest."""
    rows = data.sample(max(_CELLS_READ // model.design.width, 1_000))
    X = rows.X
    Z, mixture = model.design.matrix(X), model.mixture
    positive = model.outcome.positive if of_class is None else of_class
    factor = 100 if is_in_points(model.outcome) else 1
    centre, spread = factor * model.centre, factor * model.scale
    n_gates = len(mixture.gates)
    weights, shares = (with_gates(each) for each in (mixture.weights(Z) * rows.w + 1e-300, model.shares))
    weights /= weights.sum(axis=1, keepdims=True)
    if model.outcome.width == 2:
        experts = mixture.experts[:, :, 0] * (1 if positive else -1)
    else:
        experts = mixture.experts[:, :, positive] * spread
        experts[:, 0] += centre
    values = np.concatenate([mixture.gates @ Z.T, model.opinions(X)[:, :, positive].T])

    def equation(node: int, coefficients: Floats, scale: float, bounds: Bounds | None = None) -> Equation:
        intercept, parts = float(coefficients[0]), []
        for term, span in zip(model.design.terms, model.design.spans, strict=True):
            added = Z[:, span] @ coefficients[span] / scale
            strength = float(weights[node] @ (added - weights[node] @ added) ** 2) ** 0.5
            part, constant = _part(term, coefficients[span], strength, X[:, term.column.index], weights[node])
            parts.append(part)
            intercept += constant
        parts.sort(key=lambda part: -part.strength)
        mean = float(weights[node] @ values[node])
        return Equation(float(shares[node]), mean, intercept, parts, scale, bounds)

    bounds = None
    if not model.outcome.is_class:
        linear = mixture.linear[:, 0] * spread
        linear[0] += centre
        line = replace(equation(0, linear, spread), mean=rows.mean(Z @ linear) / factor)
        low, high = (centre + spread * end for end in mixture.span)
        bounds = Bounds(low, high, line)
    return [
        *(equation(node, gate, 1) for node, gate in enumerate(mixture.gates)),
        *(equation(node, expert, spread, bounds) for node, expert in enumerate(experts, n_gates)),
    ]


def deciding_columns(found: list[Equation]) -> list[Column]:
    """The columns by how much the gates lean on them, leaving out those that hardly count."""
    totals: dict[int, float] = {}
    for node, gate in enumerate(found[: len(found) // 2]):
        splits = min(found[2 * node + 1].share, found[2 * node + 2].share)
        total = sum(part.strength**2 for part in gate.parts) or 1
        for part in gate.parts:
            totals[part.column.index] = totals.get(part.column.index, 0) + splits * part.strength**2 / total
    columns = sorted((part.column for part in found[0].parts), key=lambda column: -totals[column.index])
    return [column for column in columns if totals[column.index] >= 0.25 * max(totals.values())]


def telling_rows(model: MixtureModel, data: Dataset) -> list[int]:
    """The places of a row that each expert in use has much say in, and of the most divided row."""
    weights = model.weights(data.X[:2_000])
    # The very highest say would be an outlier's.
    typical = np.argsort(weights, axis=0)[
        ((1 - model.shares / 2) * (len(weights) - 1)).astype(int), range(len(model.shares))
    ]
    return [*typical[model.used].tolist(), int(weights.max(axis=1).argmin())]


def _part(
    term: NumberTerm | LevelTerm, coefficients: Floats, strength: float, values: Floats, weights: Floats
) -> tuple[Slope | Shifts, float]:
    """The term in the column's own units, and what that leaves over for the intercept."""
    column = term.column
    if isinstance(term, LevelTerm):
        shares = np.bincount(np.fmin(values, len(term.table) - 1).astype(np.intp), weights, len(term.table))
        return Shifts(column, strength, term.table @ coefficients, shares), 0.0
    slope, origin = float(coefficients[0]) / term.scale, round(term.centre) if column.kind == "date" else 0
    if np.isinf(slope):
        raise InputError(f'"{column.name}" is too small to have a slope. Give it in other units.')
    at_centre, flag = slope * (term.centre - origin), float(coefficients[1:].sum())
    typical = float(weights @ np.where(np.isnan(values), term.centre, values))
    reach = float(np.fmax.reduce(np.abs(values - origin), initial=term.scale))
    part = Slope(column, strength, slope, origin, at_centre + flag, typical, reach)
    return part, -at_centre - flag * term.missing_share
