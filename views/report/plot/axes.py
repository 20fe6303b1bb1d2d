"""A figure's axes: the numbers that texts and dates stand for, and each one's range and ticks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats
from views.charts import ticks
from views.charts.figure import Trace
from views.report.plot.model import Axis, Mark
from views.report.plot.values import Layout, array_of, plain_text, title_of


class Axes:
    """It learns an axis's levels, and whether it holds dates, from the values that it is asked to place."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.levels = defaultdict[str, dict[str, int]](dict)
        """By axis, the place of each text that is plotted on it."""
        self.dated: set[str] = set()

    def axis(self, name: str, marks: Sequence[Mark]) -> Axis:
        given, side = self._settings(name), name[0]
        kind: Any = "log" if given.get("type") == "log" else "date" if name in self.dated else "linear"
        tick_format = given.get("tickformat", "")
        if stated := given.get("range") or self._settings(self.lead(name)).get("range"):
            low, high = self.numbers(stated, name)
            low, high = (10**low, 10**high) if kind == "log" else (low, high)
            if kind == "linear" and "tickvals" not in given and low < high:
                low, high = _on_ticks(low, high, _extent(marks, side, kind), marks)
        else:
            low, high = _reach(marks, side, kind, given.get("rangemode") == "tozero", "tickvals" in given)
        if given.get("autorange") == "reversed":
            low, high = high, low
        start, end = sorted((low, high))
        code, even = "General", ticks.around(start, end)
        if "tickvals" in given:
            values = self.numbers(given["tickvals"], name).tolist()
            marked = list(
                zip(values, map(plain_text, given.get("ticktext", map(wording.number, values))), strict=False)
            )
        elif self.levels[name]:
            marked = [(place, plain_text(level)) for level, place in self.levels[name].items()]
        elif kind == "date":
            code, pattern = (
                ticks.date_code((end - start) / 86_400),
                "%b %Y" if end - start > 3e7 else "%Y-%m-%d",
            )
            marked = [(t, f"{pd.Timestamp(t, unit='s'):{pattern}}") for t in np.linspace(start, end, 5)]
        elif kind == "log":
            marked = [(10.0**power, wording.exact(10.0**power)) for power in range(-12, 16)]
        else:
            code = ticks.number_code(even, tick_format.endswith("%"))
            pattern = f"{',' * (',' in code)}.{len(code.rstrip('%').partition('.')[2])}{'%' if '%' in code else 'f'}"
            marked = [(value, format(value + 0.0, pattern)) for value in even]
        is_named, is_visible = "tickvals" in given or bool(self.levels[name]), given.get("visible", True)
        slack = 1e-9 * (end - start)
        return Axis(
            float(low),
            float(high if high != low else low + 1),
            kind,
            [(value, label) for value, label in marked if start - slack <= value <= end + slack],
            is_named,
            code,
            title_of(given) * is_visible,
            tuple(given.get("domain", (0, 1))),
            is_visible and given.get("showticklabels", True),
            is_visible and given.get("showgrid", True),
        )

    def _settings(self, axis: str) -> Layout:
        return self.layout.get(f"{axis[0]}axis{axis[1:]}", {})

    def lead(self, axis: str) -> str:
        """The axis whose range it shares."""
        return self._settings(axis).get("matches", axis)

    def points(self, trace: Trace, across: str, up: str) -> tuple[Floats, Floats]:
        """Where a trace gives only one coordinate, the other counts its points."""
        counted = np.arange(len(array_of(trace.get("x", trace.get("y")))))
        x, y = (
            self.numbers(trace.get(name, trace.get(f"{name}0", 0) + counted), axis)
            for name, axis in (("x", across), ("y", up))
        )
        return x[: len(y)], y[: len(x)]

    def numbers(self, written: Any, axis: str) -> Floats:
        values = array_of(written)
        texts = [each for each in values.ravel().tolist() if isinstance(each, str)]
        if not texts:
            return values.astype(float)
        if self._settings(axis).get("type") != "category" and re.match(r"\d{4}-\d\d-\d\d", texts[0]):
            self.dated.add(axis)
            moments = pd.to_datetime(values, format="ISO8601", errors="coerce")
            return ((moments - pd.Timestamp(0)) / pd.Timedelta(seconds=1)).to_numpy(float)
        levels = self.levels[axis]
        return np.array(
            [np.nan if each is None else levels.setdefault(each, len(levels)) for each in values], float
        )


def _extent(marks: Sequence[Mark], side: str, kind: str) -> tuple[float, float]:
    parts = []
    for mark in marks:
        own, (below, above) = getattr(mark, side), mark.errors.get(side, (0, 0))
        parts += [
            own - below,
            own + above,
            mark.boxes[:, slice(0, 2) if side == "x" else slice(2, 4)].ravel(),
        ]
    values = np.concatenate(parts)
    values = values[np.isfinite(values) & ((values > 0) | (kind != "log"))]
    return (values.min(), values.max()) if len(values) else (1, 10)


def _on_ticks(
    low: float, high: float, extent: tuple[float, float], marks: Sequence[Mark]
) -> tuple[float, float]:
    """A stated range, moved to round ends, since PowerPoint counts an axis's steps from its start."""
    if any(
        mark.kind in ("cells", "area") or (mark.kind == "bars" and mark.boxes[:, 2].any() and mark.is_upright)
        for mark in marks
    ):
        return low, high
    even = ticks.around(low, high)
    slack = 0.05 * (even[1] - even[0])
    start = even[1] if len(even) > 3 and even[0] < low and extent[0] >= even[1] - slack else even[0]
    return start, even[-2] if len(even) > 3 and even[-1] > high and extent[1] <= even[-2] + slack else even[
        -1
    ]


def _reach(
    marks: Sequence[Mark], side: str, kind: str, has_zero: bool, is_named: bool
) -> tuple[float, float]:
    """A range that holds the marks."""
    low, high = _extent(marks, side, kind)
    low, high = (min(low, 0), max(high, 0)) if has_zero else (low, high)
    if kind == "log":
        return low / 1.1, high * 1.1
    if kind == "date" or any(mark.kind == "cells" for mark in marks):
        return low, high
    room = 0.06 * (high - low or 1) * (is_named or any(mark.words for mark in marks))
    even = ticks.around(low - room * (low != 0), high + room)
    return (low - room, high + room) if is_named else (even[0], even[-1])
