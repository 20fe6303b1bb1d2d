"""The outcome over time, and whether what goes with it has changed between the early and the late rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.study import Study
from core.arrays import Floats
from core.conditions import Condition
from core.data.dataset import Dataset
from core.data.roles.design import moments_of
from core.data.schema import Column, kind_of
from core.validation.serial import MOST_ROWS, Innovations, filled
from core.validation.skew import winsorised

_MOST_POINTS, _MOST_RATES = 400, 60
"""A number is drawn period by period where that fits. A rate needs more rows to a point."""
_ROWS_A_RATE = 20
_LEVEL = 0.02
_MOST_COLUMNS, _MOST_LEVELS = 30, 4
_LEAST_ROWS = 15
"""On each side, both early and late."""
_LEAST_CHANGE = 0.5
"""Of the larger of the two effects. On many rows, a change can be sure and still not worth a sentence."""


@dataclass(frozen=True)
class Change:
    column: Column
    level: Condition | None
    """For a category, the level that is set against the others."""
    step: float
    """For a number, the rise that the effects are for: its interquartile range, or else its whole range."""
    early: float
    late: float
    """The difference in the outcome, estimated from changes between periods."""


@dataclass(frozen=True)
class Timeline:
    clock: Column
    """Shows the moments."""
    moments: Floats
    values: Floats
    """The mean outcome, or the share of the class of interest, at each moment or in the stretch around it."""
    is_pooled: bool
    """Whether a point stands for several periods."""
    span: tuple[float, float]
    middle: float
    """The first moment of the late rows."""
    early: float
    late: float
    change: Change | None


def timeline(study: Study) -> Timeline:
    """For a study with a time role."""
    assert study.roles.time is not None
    data, given = study.data, study.frame[study.roles.time]
    moments, periods = np.unique(moments_of(given.take(study.rows)), return_inverse=True)
    if kind_of(given) == "number":
        clock = Column.learn(study.roles.time, 0, given)[0]
    else:
        clock = Column(study.roles.time, 0, "date", unit=1)
    most = int(np.clip(len(data) // _ROWS_A_RATE, 4, _MOST_RATES)) if data.outcome.is_class else _MOST_POINTS
    points = periods // -(-len(moments) // most)
    weights = np.bincount(points, data.w)
    middle = max(int(np.quantile(periods, 0.5, method="higher")), 1)
    is_late = periods >= middle
    return Timeline(
        clock,
        np.bincount(points, data.w * moments[periods]) / weights,
        np.bincount(points, data.w * data.interest) / weights,
        len(weights) < len(moments),
        (float(moments[0]), float(moments[-1])),
        float(moments[middle]),
        data.mean(data.interest, ~is_late),
        data.mean(data.interest, is_late),
        _change(replace(data, times=periods).sample(MOST_ROWS), middle, clock.name),
    )


def _change(data: Dataset, middle: int, clock: str) -> Change | None:
    """The surest, by a Chow test of each column's effect. One that has turned round may be no driver at all."""
    assert data.times is not None
    y = data.interest if data.outcome.is_class else winsorised(data)
    innovations, late = Innovations(data, y[:, None]), (data.times >= middle) * 1.0
    tried = []
    for column, level, x, step in _contrasts(data, clock):
        is_high = x > np.median(x) if x.max() > np.median(x) else x == x.max()
        if np.bincount(is_high + 2 * (late > 0), minlength=4).min() >= _LEAST_ROWS:
            x = (x - x.mean()) / step
            p_value = innovations.p_value((x * late)[:, None], np.column_stack([x, late]))
            tried.append((p_value, column, level, x, step))
    for p_value, column, level, x, step in sorted(tried, key=lambda each: each[0]):
        if p_value * len(tried) < _LEVEL:
            before, after, _ = innovations.slopes(np.column_stack([x * (1 - late), x * late, late])).tolist()
            if abs(after - before) >= _LEAST_CHANGE * max(abs(before), abs(after)):
                return Change(column, level, step, before, after)
    return None


def _contrasts(data: Dataset, clock: str) -> Iterator[tuple[Column, Condition | None, Floats, float]]:
    for column in data.schema.columns[:_MOST_COLUMNS]:
        values = data.X[:, column.index]
        if column.is_category:
            common = np.argsort(column.counts)[::-1][: 1 if len(column.levels) == 2 else _MOST_LEVELS]
            for code in common.tolist():
                yield column, Condition(column, levels=frozenset({code})), (values == code) * 1.0, 1.0
        elif column.kind == "number" and column.name != clock and np.ptp(values := filled(values)):
            step = np.ptp(np.quantile(values, [0.25, 0.75], method="nearest")) or np.ptp(values)
            yield column, None, values, float(f"{step:.2g}")
