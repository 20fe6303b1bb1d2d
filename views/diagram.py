"""Tree-shaped diagrams: cards joined by labelled edges, as SVG.

Graphviz places boxes of given widths, and sees no text: it would measure that in whichever font the machine has.
"""

import html
import math
import re
import textwrap
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import graphviz
import pygraphviz

from views import font
from views.charts import palette

FONT_SIZE = 13
LEAST_SCALE = 12 / FONT_SIZE
"""Below this scale, text would be under 12 px."""

LEAST_GAP = 12

_TITLE_SIZE = 15
_LINE_HEIGHT = 15
_LEAST_BOX_WIDTH = 74
_BAR_WIDTH = 58
_BAR_HEIGHT = 7
_CURVE_HEIGHT = 16
_BOX_PADDING = 4
_SPACING = 2
"""Between a box and the text above or below it, and between that text and an edge."""
_EDGE_HEIGHT = 22
_MARGIN = 4
_POINTS_PER_INCH = 72
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_GRAPHVIZ = threading.Lock()  # The library keeps global state.


@dataclass(frozen=True)
class Card:
    """One node. All text is plain: it is escaped here."""

    id: int
    parent: int | None
    title: str
    lines: Sequence[str] = ()
    words: str = ""
    """The whole story, for the tooltip and for screen readers."""
    subject: str = ""
    """The first part of the condition on the edge into the card, such as "age is".

    Where siblings share it, it is written once, under their parent.
    """
    condition: str = ""
    """The rest of it, in bold."""
    share: float = 0.0
    """Of all rows: sets the width of the edge into the card."""
    fill: tuple[str, float] = (palette.GREY, 0.08)
    """A colour and its opacity."""
    bar: Sequence[tuple[float, str]] = ()
    """Shares that sum to at most 1, each with its colour."""
    folded: str = ""
    """What a click would unfold, such as "+ 12 leaves"."""
    curve: Sequence[float] = ()
    """Heights from 0 to 1 at even steps, up to the first NaN. It stands in for the bar."""


@dataclass(frozen=True)
class Drawing:
    svg: str
    width: float
    height: float
    cards: Sequence[Card]

    @property
    def standalone_svg(self) -> str:
        """With its font embedded, for use outside the app. A page that holds it must allow `font-src data:`."""
        opening, rest = self.svg.split(">", 1)
        words = html.unescape(re.sub("<[^>]*>", "", rest))
        return f"{opening}><style>{font.embedded(words)}</style>{rest}"


@dataclass(frozen=True)
class _Row:
    """One line of a card, as markup that is centred on x = 0, with its top at y = 0."""

    svg: str
    width: float
    height: float


@dataclass(frozen=True)
class _Node:
    """A card's box, with its condition above it and the subject of its children's conditions below.

    Conditions stand at the foot of the edge: beside it, they would double the width of the tree.
    """

    card: Card
    above: Sequence[_Row]
    inside: Sequence[_Row]
    below: Sequence[_Row]

    @property
    def width(self) -> float:
        padding = 2 * (_BOX_PADDING + (2 if self.card.bar else 6))
        outside = (row.width for row in (*self.above, *self.below))
        return max(_LEAST_BOX_WIDTH, *(row.width + padding for row in self.inside), *outside)

    @property
    def box_height(self) -> float:
        return _height(self.inside) + 2 * _BOX_PADDING

    @property
    def rise(self) -> float:
        """From the top of the box up to the edge that comes in."""
        return _height(self.above) + 2 * _SPACING

    @property
    def drop(self) -> float:
        """From the top of the box down to the edges that go out."""
        return self.box_height + _height(self.below) + 2 * _SPACING


def draw(cards: Sequence[Card], gap: float = LEAST_GAP, flat: bool = False) -> Drawing:
    """Lay out cards that are listed parents first, and siblings left to right, `gap` pixels apart.

    A `flat` card has its first line beside its title, which trades width for height.
    """
    nodes = _nodes(cards, flat)
    (x, width), (y, height) = _across(nodes, gap), _down(nodes)
    edges = [
        _edge(node.card, x[parent], y[parent] + nodes[parent].drop, x[id], y[id] - node.rise)
        for id, node in nodes.items()
        if (parent := node.card.parent) is not None
    ]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{font.FAMILIES}" font-size="{FONT_SIZE}" text-anchor="middle" '
        f'text-rendering="geometricPrecision">'
        f"{''.join(edges)}{''.join(_node_svg(node, x[id], y[id]) for id, node in nodes.items())}</svg>"
    )
    return Drawing(svg, width, height, cards)


def escaped(words: str) -> str:
    """Plain text as XML."""
    return html.escape(_UNPRINTABLE.sub(" ", words))


def edge_width(card: Card) -> float:
    return round(1 + 13 * card.share, 1)


def _nodes(cards: Sequence[Card], flat: bool) -> dict[int, _Node]:
    subjects = defaultdict[int | None, set[str]](set)
    for card in cards:
        subjects[card.parent] |= {card.subject} - {""}
    asked = {parent: each.pop() for parent, each in subjects.items() if parent is not None and len(each) == 1}

    nodes = {}
    for card in cards:
        above = _rows("" if card.parent in asked else card.subject, 25, colour=palette.MUTED)
        above += _rows(card.condition, 22 if card.parent is None else 17, weight=font.BOLD)
        beside = f" · {card.lines[0]}" if flat and card.lines else ""
        inside = [_title(line, beside) for line in _wrapped(card.title, 24)]
        inside += [_curve(card.curve, card.fill[0])] if card.curve else [_bar(card.bar)] if card.bar else []
        inside += [row for line in card.lines[bool(beside) :] for row in _rows(line, 30)]
        inside += _rows(card.folded, 24, decoration="underline")
        nodes[card.id] = _Node(card, above, inside, _rows(asked.get(card.id, ""), 26))
    return nodes


def _across(nodes: dict[int, _Node], gap: float) -> tuple[dict[int, float], int]:
    """Each node's centre, and the width of the whole."""
    graph = graphviz.Digraph(
        graph_attr={"ordering": "out", "nodesep": f"{gap / _POINTS_PER_INCH:.3f}", "splines": "none"},
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
    )
    for id, node in nodes.items():
        graph.node(str(id), width=f"{node.width / _POINTS_PER_INCH:.3f}")
        if node.card.parent is not None:
            graph.edge(str(node.card.parent), str(id))
    with _GRAPHVIZ:
        placed = pygraphviz.AGraph(string=graph.source).draw(format="plain", prog="dot")
    whole, *lines = (line.split() for line in placed.splitlines())
    centres = {
        int(line[1]): float(line[2]) * _POINTS_PER_INCH + _MARGIN for line in lines if line[0] == b"node"
    }
    return centres, round(float(whole[2]) * _POINTS_PER_INCH) + 2 * _MARGIN


def _down(nodes: dict[int, _Node]) -> tuple[dict[int, float], int]:
    """The top of each box, which is the same along a level, and the height of the whole."""
    depths, levels = dict[int | None, int](), defaultdict[int, list[_Node]](list)
    for id, node in nodes.items():
        depths[id] = depths.get(node.card.parent, -1) + 1
        levels[depths[id]].append(node)
    tops, reached = dict[int, float](), float(_MARGIN)
    for level in levels.values():
        top = reached + max(node.rise for node in level)
        tops |= {node.card.id: top for node in level}
        reached = top + max(node.drop for node in level) + _EDGE_HEIGHT
    return tops, round(reached) - _EDGE_HEIGHT + _MARGIN


def _edge(card: Card, x0: float, y0: float, x1: float, y1: float) -> str:
    bend = y0 + min((y1 - y0) / 2, 14)
    return (
        f'<g id="e{card.id}" class="edge"><path fill="none" stroke="{palette.GREY}" stroke-opacity="0.44" '
        f'stroke-width="{edge_width(card)}" '
        f'd="M{x0:.1f},{y0:g}C{x0:.1f},{bend + 2:g} {x1:.1f},{bend - 4:g} {x1:.1f},{y1:g}"/></g>'
    )


def _node_svg(node: _Node, x: float, y: float) -> str:
    colour, opacity = node.card.fill
    across = f'x="{-node.width / 2:.1f}" width="{node.width:.1f}"'
    return (
        f'<g id="n{node.card.id}" class="node" transform="translate({x:.1f} {y:g})">'
        # It takes the clicks that fall between letters.
        f'<rect {across} y="{-node.rise:g}" height="{node.rise + node.drop:g}" fill="none" pointer-events="all"/>'
        f'<rect class="box" {across} height="{node.box_height:g}" rx="10" fill="{colour}" '
        f'fill-opacity="{opacity:.3f}" stroke="{palette.GREY}"/>'
        f"{_stacked(node.above, _SPACING - node.rise)}{_stacked(node.inside, _BOX_PADDING)}"
        f"{_stacked(node.below, node.box_height + _SPACING)}</g>"
    )


def _stacked(rows: Sequence[_Row], top: float) -> str:
    return "".join(
        f'<g transform="translate(0 {top + _height(rows[:place]):g})">{row.svg}</g>'
        for place, row in enumerate(rows)
    )


def _height(rows: Sequence[_Row]) -> float:
    return sum(row.height for row in rows)


def _wrapped(words: str, most_characters: int) -> list[str]:
    if 0 < len(words.strip()) <= most_characters:
        return [words.strip()]
    return textwrap.wrap(words, most_characters, max_lines=3, placeholder=" …")


@lru_cache(maxsize=4096)
def _rows(
    words: str,
    most_characters: int,
    weight: int = font.REGULAR,
    colour: str = palette.INK,
    decoration: str = "none",
) -> tuple[_Row, ...]:
    look = f'fill="{colour}" font-weight="{weight}" text-decoration="{decoration}"'
    return tuple(
        _Row(f'<text y="12" {look}>{escaped(line)}</text>', font.width(line, FONT_SIZE, weight), _LINE_HEIGHT)
        for line in _wrapped(words, most_characters)
    )


def _title(words: str, beside: str) -> _Row:
    rest = f'<tspan font-size="{FONT_SIZE}" font-weight="{font.REGULAR}">{escaped(beside)}</tspan>'
    look = f'fill="{palette.INK}" font-size="{_TITLE_SIZE}" font-weight="{font.BOLD}"'
    width = font.width(words, _TITLE_SIZE, font.BOLD) + font.width(beside, FONT_SIZE)
    return _Row(
        f'<text y="13.5" {look}>{escaped(words)}{rest if beside else ""}</text>', width, _LINE_HEIGHT + 2
    )


def _curve(heights: Sequence[float], colour: str) -> _Row:
    left, step = -_BAR_WIDTH / 2, _BAR_WIDTH / (len(heights) - 1)
    known = [height for height in heights if not math.isnan(height)]
    line = "".join(f"L{left + k * step:.1f},{_CURVE_HEIGHT * (1 - h):.1f}" for k, h in enumerate(known))
    svg = (
        f'<path d="M{left:g},0V{_CURVE_HEIGHT}H{-left:g}" fill="none" stroke="{palette.GREY}" stroke-opacity="0.6"/>'
        f'<path d="M{left:g},{_CURVE_HEIGHT}{line}V{_CURVE_HEIGHT}Z" fill="{colour}" fill-opacity="0.85"/>'
    )
    return _Row(svg, _BAR_WIDTH, _CURVE_HEIGHT + 1)


def _bar(parts: Sequence[tuple[float, str]]) -> _Row:
    pieces, start = [], 0.0
    for share, colour in (*parts, (1.0, palette.GREY + "40")):
        stop = min(start + share * _BAR_WIDTH, _BAR_WIDTH)
        if stop - start >= 0.05:
            opacity = int(colour[7:] or "ff", 16) / 255  # Office programs do not read an alpha in a colour.
            pieces.append(
                f'<rect x="{start - _BAR_WIDTH / 2:.1f}" y="1" width="{stop - start:.1f}" height="5" '
                f'fill="{colour[:7]}" fill-opacity="{opacity:.2f}"/>'
            )
        start = stop
    return _Row("".join(pieces), _BAR_WIDTH, _BAR_HEIGHT)
