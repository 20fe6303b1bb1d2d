"""Figures about a list of boxes: on unseen rows, limit by limit, and under resampling."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.conditions import Condition, Rule, merged
from core.data.dataset import Dataset
from core.data.schema import Column
from core.data.weighting import cases_by, histogram
from core.explain.plane import Axis
from core.methods.prim.finishing import simplified, worth
from core.methods.prim.limits import Field, limits_of, side_of
from core.methods.prim.model import PrimModel, first_box
from core.methods.prim.objective import Aim
from core.methods.prim.peeling import Peeler, Peeling, inside_each, row_sizes
from core.model import Model
from core.runtime.threads import Progress, quiet
from core.tree.inspect.segments import Check, Segment
from core.validation import metrics
from core.validation.crossfit import CrossFit
from core.validation.plan import Plan
from core.validation.variance import effective_rows

N_RESAMPLES = 30
_RESAMPLED_CELLS = 200_000
_ROWS_PROFILED = 20_000
_MOST_LIMITS_COUNTED = 3


def segments(model: PrimModel, data: Dataset, held_out: Mask | None = None) -> list[Segment]:
    """Each box, and last the rows left over, by their plain figures in all rows. `case_share` is the coverage."""
    rules, aim = model.rules(), Aim.of(data, model.settings["direction"])
    rules.append(Rule((), int(model.n_rows[-1]), unless=tuple(rules)))
    places, overall = first_box(model.boxes, data.X), data.outcome.question.figure(data)
    coverage = np.bincount(places, aim.cases, len(rules)) / (aim.cases.sum() or 1)
    found = []
    for place, rule in enumerate(rules):
        inside = places == place
        plain = _figure(data, inside, _n_tried(rule, data))
        held = None if held_out is None else _figure(data, inside & held_out)
        found.append(
            Segment(
                node=place,
                rule=rule,
                n_rows=plain.n_rows,
                share=float(np.average(inside, weights=row_sizes(data))),
                rate=plain.rate,
                low=plain.low,
                high=plain.high,
                lift=plain.rate / overall if overall and data.interest.min() >= 0 else math.nan,
                case_share=float(coverage[place]),
                is_weighted=not data.counted and bool(np.ptp(row_sizes(data))),
                held_out=Check(held.n_rows, held.rate) if held else None,
            )
        )
    return found


def _n_tried(rule: Rule, data: Dataset) -> int:
    """About how many unrelated boxes the search chose this one among: either end of any column, for each limit."""
    return (2 * len(data.schema)) ** min(len(rule.conditions), _MOST_LIMITS_COUNTED)


@dataclass(frozen=True)
class GroupFigure:
    """Some rows' rate or mean, with its 95% interval. They are NaN without enough rows."""

    n_rows: int
    rate: float
    low: float
    high: float


def _figure(data: Dataset, rows: Mask, n_tried: int = 1) -> GroupFigure:
    if not rows.any():
        return GroupFigure(0, math.nan, math.nan, math.nan)
    if question := data.outcome.recast:
        found = question.estimate(data, data.places(rows))
        reach = metrics.picked_reach(found.value, question.figure(data), n_tried)
        return GroupFigure(data.n_cases(rows), found.value, *question.interval(found, *reach))
    inside = data.take(rows)
    rate = inside.mean(inside.interest)
    sd = math.sqrt(inside.mean((inside.interest - rate) ** 2))
    overall, is_amount = data.mean(data.interest), bool(data.interest.min() >= 0)
    low, high = metrics.picked_interval(
        data.outcome, rate, sd, effective_rows(inside), overall, n_tried, is_amount
    )
    return GroupFigure(inside.n_cases(), rate, low, high)


@dataclass(frozen=True)
class Verdict:
    """How the box that each fold's search found does on that fold's test rows."""

    inside: GroupFigure
    overall: float
    """The rate or mean of all the test rows."""
    stands_out: bool


def verdict(cross: CrossFit, place: int, direction: str, support: float) -> Verdict:
    """For the box at `place`, which holds a share `support` of the rows."""
    rows = [_in_own_box(model, test, place, support) for model, _, test in cross.folds]
    judged = cross.judged
    inside, overall = _figure(judged, np.concatenate(rows)), judged.outcome.question.figure(judged)
    return Verdict(inside, overall, inside.low > overall if direction == "high" else inside.high < overall)


def _in_own_box(model: Model, test: Dataset, place: int, support: float) -> Mask:
    """A fold with too few rows to vouch for a box is judged by the one of that size on its trajectory."""
    if not isinstance(model, PrimModel) or place >= len(model.peelings):
        return np.zeros(len(test), bool)
    boxes = model.boxes[: place + 1]
    if len(boxes) == place:
        peeling = model.peelings[place]
        boxes += (peeling.box(int(np.abs(peeling.figures["support"] - support).argmin())),)
    return first_box(boxes, test.X) == place


def unseen_trajectory(
    model: PrimModel, peeling: Peeling, place: int, plan: Plan, progress: Progress = quiet
) -> pd.DataFrame:
    """For each step of `peeling`: boxes of its size, peeled on each pair's training rows, on the test rows."""
    peeler, rows = Peeler.of(plan.data, model.settings), np.flatnonzero(model.field(plan.data, place).free)
    (tested, steps), n_steps = (
        peeler.unseen_steps(rows, plan.pairs, peeling.shares, progress),
        len(peeling.shares),
    )
    all_cases = peeler.aim.cases[np.concatenate([pair.test for pair in plan.pairs])].sum()
    return pd.DataFrame(
        {
            "n_rows": inside_each(cases_by(plan.data, steps, n_steps, tested)),
            "support": peeling.figures["support"],
            "mean": _figures_by_step(plan.data, tested, steps, n_steps),
            "coverage": inside_each(np.bincount(steps, peeler.aim.cases[tested], n_steps))
            / (all_cases or np.nan),
        }
    )


def shown_peeling(model: PrimModel, data: Dataset, place: int, progress: Progress = quiet) -> Peeling:
    """`model.peeling`, with a recast question's own figure in place of each step's mean."""
    peeling = model.peeling(data, place, progress)
    if not data.outcome.recast:
        return peeling
    rows = np.flatnonzero(model.field(data, place).free)
    means = _figures_by_step(data, rows, peeling.steps_survived(data.X)[rows], len(peeling.shares))
    return replace(peeling, figures=peeling.figures | {"mean": means})


def _figures_by_step(data: Dataset, rows: Ints, last_steps: Ints, n_steps: int) -> Floats:
    if data.outcome.recast:
        return np.array([_plain(data, rows[last_steps >= step]) for step in range(n_steps)])
    w = data.w[rows]
    weights, totals = (
        inside_each(np.bincount(last_steps, each, n_steps)) for each in (w, w * data.interest[rows])
    )
    return totals / np.where(weights, weights, np.nan)


def _plain(data: Dataset, rows: Ints) -> float:
    return data.outcome.question.figure(data, rows) if len(rows) else math.nan


@dataclass(frozen=True)
class Limit:
    condition: Condition
    quasi_p: float
    n_rows_without: int
    mean_without: float


def limits(model: PrimModel, data: Dataset, place: int) -> list[Limit]:
    box = model.boxes[place]
    figures = zip(
        limits_of(box), *(each.tolist() for each in worth(box, model.field(data, place), data)), strict=True
    )
    return [Limit(condition, quasi_p, int(n_rows), mean) for condition, quasi_p, n_rows, mean in figures]


def return_rates(
    model: PrimModel, data: Dataset, place: int, support: float, progress: Progress = quiet
) -> dict[tuple[int, str], float]:
    """By `side_of` a limit: in what share of random halves of the rows a box of this support has one."""
    data = data.sample(max(_RESAMPLED_CELLS // len(data.schema), 2_000), model.seed)
    peeler, field, plan = Peeler.of(data, model.settings), model.field(data, place), Plan(data)
    counts: Counter[tuple[int, str]] = Counter()
    for attempt in range(N_RESAMPLES):
        progress(attempt / N_RESAMPLES)
        half = field.free & plan.split(0.5, model.seed + attempt).masks(len(data))[1]
        peels, survived = peeler.peels(np.flatnonzero(half), 0.5)
        sizes = inside_each(np.bincount(survived, row_sizes(data)[half], 1))
        box = merged(peels[: np.abs(sizes - support * row_sizes(data).sum() / 2).argmin()])
        counts.update(map(side_of, limits_of(simplified(box, Field(data.X, field.aim, half)))))
    return {side: count / N_RESAMPLES for side, count in counts.items()}


@dataclass(frozen=True, eq=False)
class Profile:
    """A column's distribution."""

    axis: Axis
    counts: Ints
    """The rows at each of the axis's values."""

    @classmethod
    def of(cls, data: Dataset, column: Column) -> "Profile":
        rows = data.take(np.arange(0, len(data), len(data) // _ROWS_PROFILED + 1))
        axis = Axis.over(column, rows.X[:, column.index], 40)
        return cls(axis, histogram(rows, axis.position(rows.X[:, column.index]), axis.edges))


def rows_by_box(model: PrimModel, frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of a table that lie in a box, in the order of the boxes, with the box's number in front."""
    places = first_box(model.boxes, model.schema.encode(frame))
    order = np.argsort(places, kind="stable")[: np.count_nonzero(places < len(model.boxes))]
    rows = frame.take(order)
    rows.insert(0, "Box", places[order] + 1, allow_duplicates=True)
    return rows
