"""A figure as panels of a few kinds of mark, in the data's own units. Dates are seconds since 1970."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from core.arrays import Floats
from views import font

SIZE = 12
"""Of all type, in the units that a plot is laid out in."""
LINE = 1.25 * SIZE


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    """At the left or bottom, and at the other end. It may be the smaller."""
    kind: Literal["linear", "log", "date"]
    ticks: Sequence[tuple[float, str]]
    is_named: bool
    """Whether the ticks are the figure's own, such as levels, rather than even steps."""
    code: str
    """The Office format of its numbers."""
    title: str
    domain: tuple[float, float]
    is_labelled: bool
    has_grid: bool

    def share(self, values: Floats | float) -> Floats:
        """How far along it the values lie."""
        with np.errstate(divide="ignore", invalid="ignore"):
            scaled = np.log if self.kind == "log" else np.asarray
            return (scaled(values) - scaled(self.low)) / (scaled(self.high) - scaled(self.low))


@dataclass(frozen=True, eq=False)
class Mark:
    kind: Literal["line", "area", "dots", "words", "bars", "cells"]
    x: Floats
    y: Floats
    """For bars and cells, their centres across and their far ends along."""
    colours: Sequence[str]
    """One, or one for each point."""
    name: str = ""
    """In the legend."""
    sizes: Sequence[float] = (2,)
    """A line's width or the dots' diameters."""
    is_dashed: bool = False
    """For dots: hollow."""
    words: Sequence[str] = ()
    side: str = "ctr"
    """Of its point, where words stand: "t", "b", "l" or "r"."""
    boxes: Floats = field(default_factory=lambda: np.empty((0, 4)))
    """For bars and cells: left, right, bottom and top. A bar's start comes before its end."""
    is_upright: bool = True
    errors: dict[str, tuple[Floats, Floats]] = field(default_factory=dict)
    """By "x" or "y": how far below and above."""


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    marks: Sequence[Mark]


class Heading(NamedTuple):
    words: str
    x: float
    y: float
    """Shares of the area that the panels divide."""


class ColourBar(NamedTuple):
    title: str
    colours: Sequence[str]
    labels: tuple[str, str]


@dataclass(frozen=True)
class Plot:
    panels: Sequence[Panel]
    headings: Sequence[Heading]
    legend: Sequence[Mark]
    colour_bar: ColourBar | None

    def inner(self, width: float, height: float) -> tuple[float, float, float, float]:
        """The left, top, width and height of what the panels divide, once labels and legend have their room."""
        leftmost = [each.y for each in self.panels if each.x.domain[0] < 0.01]
        labels = [label for axis in leftmost if axis.is_labelled for _, label in axis.ticks]
        left = max((font.width(label, SIZE) for label in labels), default=0) + 16
        left = min(left + 26 * any(axis.title for axis in leftmost), 0.45 * width)
        top = 14 + 20 * len(self.legend_lines(width)) + 22 * bool(self.headings)
        beside = [w for p in self.panels for m in p.marks if m.side == "r" for w in m.words]
        right = (
            24 + 76 * bool(self.colour_bar) + min(max((font.width(w, SIZE) for w in beside), default=0), 60)
        )
        return left, top, width - left - right, height - top - 48

    def legend_lines(self, width: float) -> list[list[Mark]]:
        lines: list[list[Mark]] = []
        used = width
        for mark in self.legend:
            if (used := used + legend_width(mark)) > width:
                lines, used = [*lines, []], legend_width(mark)
            lines[-1].append(mark)
        return lines[:4]


def legend_width(mark: Mark) -> float:
    return 48 + font.width(mark.name, SIZE)
