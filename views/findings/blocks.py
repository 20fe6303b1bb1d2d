"""Findings and reports as data. The page, Present and the HTML report each render these."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from core.conditions import Rule
from views.tree.diagram import TreeDiagram


@dataclass(frozen=True)
class Scale:
    """What a set of bars share: the values at their two edges, where they start, and a marked average."""

    left: float
    right: float
    base: float = 0.0
    average: float = math.nan

    @classmethod
    def from_zero(cls, values: Sequence[float], average: float = math.nan) -> "Scale":
        """A bar's length is in proportion to its value, so that a small gap looks small."""
        ends = [each for each in (0, average, *values) if not math.isnan(each)]
        return cls(min(ends), max(ends), 0, average)

    def place(self, value: float) -> float:
        """From 0 at the left edge to 1 at the right."""
        return min(max((value - self.left) / (self.right - self.left or 1), 0), 1)


class Bar(NamedTuple):
    scale: Scale
    value: float
    colour: str
    pale: float | None = None
    """A second value, drawn faintly behind the first."""


class Figure(NamedTuple):
    """A number or a name, with a remark in small print."""

    text: str
    remark: str = ""
    is_bold: bool = False


class BarRow(NamedTuple):
    label: str | Figure
    bar: Bar
    figure: str = ""
    remark: str = ""


@dataclass(frozen=True)
class Bars:
    rows: Sequence[BarRow]
    heading: str = ""
    sentence: str = ""
    help: str = ""


@dataclass(frozen=True)
class Panels:
    """Sets of bars side by side. Those with a sentence are drawn as cards."""

    members: Sequence[Bars]


Cell = str | Figure | Bar | Rule


@dataclass(frozen=True)
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    kind: str
    """Its class in the style sheets."""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    serious: Sequence[str] = ()
    """These come first, in bold."""


@dataclass(frozen=True)
class Note:
    """How the figures were made. Present leaves it out."""

    text: str


class Stroke(NamedTuple):
    across: Sequence[float]
    up: Sequence[float]
    colour: str
    is_faint: bool = False
    """For an end of a range. Such strokes come last, and have no row in a key."""


class Axis(NamedTuple):
    """The values at a `Line`'s two edges, for a chart that holds its own numbers."""

    low: float
    high: float
    title: str = ""
    kind: Literal["number", "share", "date"] = "number"
    """A date is in seconds since 1970."""


@dataclass(frozen=True)
class Line:
    """A course over time. Places run from 0 to 1, from the left and from the bottom."""

    strokes: Sequence[Stroke]
    across_labels: Sequence[str]
    up_labels: Sequence[str]
    """Each set is evenly spaced from 0 to 1."""
    mark: float
    """Where a dashed line stands."""
    description: str
    key: Sequence[Sequence[Cell]] = ()
    """For several strokes, a row about each. The description then stands above them as a heading."""
    axes: tuple[Axis, Axis] = (Axis(0, 1), Axis(0, 1))
    """Across and up."""


@dataclass(frozen=True)
class TreePicture:
    diagram: TreeDiagram


@dataclass(frozen=True)
class PinnedChart:
    pin: dict[str, Any]
    with_rows: bool = True


Block = Bars | Line | Panels | Table | Bullets | Note | TreePicture | PinnedChart


@dataclass(frozen=True)
class Section:
    title: str
    lead: str = ""
    """Its point in a sentence or two."""
    blocks: Sequence[Block] = ()
