"""What a diagram is made from, and the shapes that it becomes. Lengths are in pixels, from the top left."""

from collections.abc import Sequence
from dataclasses import dataclass

from views.charts import palette

FONT_SIZE = 13
LEAST_SCALE = 12 / FONT_SIZE
"""Below this scale, text would be under 12 px."""

Point = tuple[float, float]


@dataclass(frozen=True)
class Histogram:
    heights: tuple[float, ...]
    """From 0 to 1, at even steps, up to the first NaN."""
    pointer: float | None = None
    """How far along its axis the card's figure lies."""
    ends: tuple[str, str] | None = None


@dataclass(frozen=True)
class Card:
    """One node. All text is plain."""

    id: int
    parent: int | None
    title: str
    lines: tuple[str, ...] = ()
    words: str = ""
    """The whole story, for the tooltip and for screen readers."""
    subject: str = ""
    """What the card's condition is about, such as "age". Where siblings share it, it stands under their parent."""
    condition: str = ""
    """The card's heading, where the edge from its parent ends."""
    share: float = 0.0
    """Of all rows: sets the width of that edge."""
    fill: tuple[str, float] = (palette.GREY, 0.08)
    """A colour and its opacity."""
    bar: tuple[tuple[float, str], ...] = ()
    """Shares that sum to at most 1, each with its colour, or with none for a gap."""
    folded: str = ""
    """What a click would unfold, such as "+ 12 groups"."""
    histogram: Histogram | None = None
    class_bars: tuple[tuple[str, str, float, str], ...] = ()
    """Each one's label, figure, share and colour."""
    beside: str = ""
    """Words that follow the title on its line."""
    within: tuple[int, ...] = ()
    """For a band: the nodes between its parent and it, from the top down. They have no cards."""


@dataclass(frozen=True)
class Text:
    """One line, centred on `x`, with its top at `y`."""

    words: str
    x: float
    y: float
    height: float
    size: float = FONT_SIZE
    bold: bool = False
    muted: bool = False


@dataclass(frozen=True)
class Mark:
    """A plain rectangle."""

    x: float
    y: float
    width: float
    height: float
    colour: str
    opacity: float = 1.0


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    width: float
    height: float
    texts: Sequence[Text]


@dataclass(frozen=True)
class Box:
    card: Card
    x: float
    y: float
    width: float
    height: float
    heading_height: float
    texts: Sequence[Text]
    marks: Sequence[Mark]
    question: Label | None
    """Below the box: the column that it splits on, or what is folded into it."""

    @property
    def centre(self) -> float:
        return self.x + self.width / 2


@dataclass(frozen=True)
class Edge:
    parent: int
    child: int
    start: Point
    end: Point
    width: float
    colour: str
    opacity: float
    lane: float
    """The height at which it runs across."""


@dataclass(frozen=True)
class Joint:
    """What joins two neighbouring bands."""

    node: int | None
    """The node whose cut this is, unless that is the bands' parent."""
    mark: Mark


@dataclass(frozen=True)
class Scene:
    width: float
    height: float
    boxes: Sequence[Box]
    edges: Sequence[Edge]
    joints: Sequence[Joint]


def edge_width(card: Card) -> float:
    return round(1.5 + 14 * card.share, 1)
