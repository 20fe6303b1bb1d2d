"""Figures about a list of boxes: on held-out rows, limit by limit, and under resampling."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.conditions import Condition, Rule, merged
from core.data.dataset import Dataset
from core.data.schema import Column
from core.explain.plane import Axis
from core.methods.prim.finishing import simplified, worth
from core.methods.prim.limits import Field, limits_of, side_of
from core.methods.prim.model import PrimModel, first_box
from core.methods.prim.objective import Aim
from core.methods.prim.peeling import Peeler, Peeling, inside_each, trajectory
from core.runtime.threads import Progress, quiet
from core.tree.inspect.segments import Check, Segment
from core.validation import metrics, resampling

N_RESAMPLES = 30
_RESAMPLED_CELLS = 200_000
_ROWS_PROFILED = 20_000


def segments(model: PrimModel, train: Dataset, test: Dataset | None) -> list[Segment]:
    """Each box, and last the rows left over. `case_share` is the coverage."""
    rules, aim = model.rules(), Aim.of(train, model.settings["direction"])
    rules.append(Rule((), int(model.n_rows[-1]), unless=tuple(rules)))
    coverage = np.bincount(first_box(model.boxes, train.X), aim.cases, len(rules)) / (aim.cases.sum() or 1)
    overall = float(train.interest.mean()) if train.interest.min() >= 0 else math.nan
    checks: list[Check | None] = [None] * len(rules)
    if test:
        places = first_box(model.boxes, test.X)
        checks = [check(test, test.interest[places == place]) for place in range(len(rules))]
    found = []
    for place, rule in enumerate(rules):
        rate = float(model.values[place, model.outcome.positive]) if rule.n_rows else math.nan
        share, lift = rule.n_rows / len(train), rate / (overall or math.nan)
        found.append(
            Segment(place, rule, rule.n_rows, share, rate, lift, float(coverage[place]), checks[place])
        )
    return found


def check(test: Dataset, interest: Floats) -> Check:
    if not len(interest):
        return Check(0, math.nan, math.nan, math.nan)
    return Check(len(interest), float(interest.mean()), *metrics.interest_interval(test.outcome, interest))


def held_out_trajectory(
    model: PrimModel, peeling: Peeling, place: int, train: Dataset, test: Dataset
) -> pd.DataFrame:
    """The boxes of `peeling.trajectory`, measured on held-out rows."""
    aim, free = Aim.of(train, model.settings["direction"]).on(test), model.field(test, place).free
    return pd.DataFrame(
        trajectory(aim.take(free), peeling.steps_survived(test.X)[free], len(peeling.peels), aim)
    )


@dataclass(frozen=True)
class Limit:
    condition: Condition
    quasi_p: float
    n_rows_without: int
    mean_without: float


def limits(model: PrimModel, data: Dataset, place: int) -> list[Limit]:
    box = model.boxes[place]
    figures = zip(
        limits_of(box), *(each.tolist() for each in worth(box, model.field(data, place))), strict=True
    )
    return [Limit(condition, quasi_p, int(n_rows), mean) for condition, quasi_p, n_rows, mean in figures]


def return_rates(
    model: PrimModel, data: Dataset, place: int, support: float, progress: Progress = quiet
) -> dict[tuple[int, str], float]:
    """By `side_of` a limit: in what share of random halves of the rows a box of this support has one."""
    data = data.sample(max(_RESAMPLED_CELLS // len(data.schema), 2_000), model.seed)
    peeler, field = Peeler.of(data, model.settings), model.field(data, place)
    counts: Counter[tuple[int, str]] = Counter()
    for attempt in range(N_RESAMPLES):
        progress(attempt / N_RESAMPLES)
        half = field.free & resampling.hold_out(data.y, 0.5, model.seed + attempt, data.groups)
        peels, survived = peeler.peels(np.flatnonzero(half), 0.5)
        sizes = inside_each(np.bincount(survived, minlength=1))
        box = merged(peels[: np.abs(sizes - support * len(data) / 2).argmin()])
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
        values = data.X[:: len(data) // _ROWS_PROFILED + 1, column.index]
        axis = Axis.over(column, values, 40)
        positions = axis.position(values)
        return cls(axis, np.histogram(positions[~np.isnan(positions)], axis.edges)[0])


def rows_by_box(model: PrimModel, frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of a table that lie in a box, in the order of the boxes, with the box's number in front."""
    places = first_box(model.boxes, model.schema.encode(frame))
    order = np.argsort(places, kind="stable")[: np.count_nonzero(places < len(model.boxes))]
    rows = frame.take(order)
    rows.insert(0, "Box", places[order] + 1, allow_duplicates=True)
    return rows
