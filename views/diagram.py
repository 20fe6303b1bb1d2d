"""Tree-shaped diagrams: cards joined by labelled edges, as DOT, and Graphviz's layout of them."""

import html
import re
import textwrap
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import graphviz
import pygraphviz

from views.charts import palette

FONT_SIZE = 13
LEAST_SCALE = 12 / FONT_SIZE
"""Below this scale, text would be under 12 px."""

LEAST_GAP = 12

_FONT = "Arial"
_BAR_WIDTH = 58
_BAR_HEIGHT = 7
_LINE_HEIGHT = 15
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_EDGE = re.compile(r'(class="edge">.*?) d="M(.+?),(.+?)C[^"]* (.+?),(.+?)"', re.DOTALL)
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


@dataclass(frozen=True)
class Drawing:
    svg: str
    width: float
    height: float
    cards: Sequence[Card]


def dot(cards: Sequence[Card], gap: float = LEAST_GAP, flat: bool = False) -> str:
    """DOT for cards that are listed parents first, and siblings left to right, `gap` points apart.

    A `flat` card has its first line beside its title, which trades width for height.
    """
    graph = graphviz.Digraph(
        graph_attr={
            "bgcolor": "transparent",
            "ordering": "out",
            "outputorder": "edgesfirst",
            "nodesep": f"{gap / 72:.2f}",
            "ranksep": "0.3",
            "splines": "line",
        },
        node_attr={"shape": "plain", "fontname": _FONT, "fontsize": str(FONT_SIZE), "fontcolor": palette.INK},
        edge_attr={
            "arrowhead": "none",
            "color": palette.GREY + "70",
            "tailport": "out:s",
            "headport": "in:n",
        },
    )
    for card, label in zip(cards, _labels(cards, flat), strict=True):
        graph.node(f"n{card.id}", f"<{label}>", id=f"n{card.id}")
        if card.parent is not None:
            graph.edge(
                f"n{card.parent}", f"n{card.id}", id=f"e{card.id}", penwidth=f"{1 + 13 * card.share:.1f}"
            )
    return graph.source


def render(source: str, kind: str = "svg", flags: str = "") -> bytes:
    """`source` laid out, as "svg" or "png". `flags` are those of the `dot` command."""
    with _GRAPHVIZ:
        return pygraphviz.AGraph(string=source).draw(format=kind, prog="dot", args=flags)


def draw(cards: Sequence[Card], gap: float = LEAST_GAP, flat: bool = False) -> Drawing:
    svg = _EDGE.sub(_one_curve, render(dot(cards, gap, flat)).decode())
    svg = svg[svg.index("<svg") :].replace(f'"{_FONT}"', f'"{_FONT}, Helvetica, Liberation Sans, sans-serif"')
    width, height = re.findall(r'(?:width|height)="(\d+)pt"', svg[: svg.index(">")])
    return Drawing(svg, float(width), float(height), cards)


def _one_curve(edge: re.Match[str]) -> str:
    """Graphviz's splines wobble between close ranks, so it draws lines, and each is bent into one S."""
    before, x0, y0, x1, y1 = edge.groups()
    bend = float(y0) + min((float(y1) - float(y0)) / 2, 14)
    return f'{before} d="M{x0},{y0}C{x0},{bend + 2:.1f} {x1},{bend - 4:.1f} {x1},{y1}"'


def _text(words: str) -> str:
    # Graphviz expands \N and its kin even in HTML labels, and trips over a bracket at the end of a text.
    words = _UNPRINTABLE.sub(" ", words).replace("\\", "\\\\")
    return html.escape(words).replace("]", "&#93;") or " "


def _rows(words: str, width: int, opening: str = "", closing: str = "") -> list[str]:
    is_short = 0 < len(words.strip()) <= width
    lines = [words.strip()] if is_short else textwrap.wrap(words, width, max_lines=3, placeholder=" …")
    return [f'<tr><td height="{_LINE_HEIGHT}">{opening}{_text(line)}{closing}</td></tr>' for line in lines]


def _table(rows: Sequence[str], attributes: str = "") -> str:
    return f'<table border="0" cellspacing="0" cellpadding="0" {attributes}>{"".join(rows)}</table>'


def _gap(height: int, attributes: str = "") -> str:
    return f'<tr><td height="{height}" {attributes}></td></tr>'


def _bar(parts: Sequence[tuple[float, str]]) -> str:
    cells, reached, drawn = [], 0.0, 0
    for share, colour in (*parts, (1.0, palette.GREY + "40")):
        reached = min(reached + share, 1)
        if (width := round(reached * _BAR_WIDTH) - drawn) > 0:
            cells.append(f'<td width="{width}" height="5" fixedsize="true" bgcolor="{colour}"></td>')
            drawn += width
    bar = _table([f"<tr>{''.join(cells)}</tr>"], f'width="{_BAR_WIDTH}" height="5" fixedsize="true"')
    return f'<tr><td height="{_BAR_HEIGHT}">{bar}</td></tr>'


def _labels(cards: Sequence[Card], flat: bool) -> list[str]:
    """Each card's box, with its condition above it and the subject of its children's below.

    Conditions are part of the node, at the foot of the edge: Graphviz's own edge labels would sit beside
    the edge and double the width of the tree.
    """
    muted = (f'<font color="{palette.MUTED}">', "</font>")
    subjects, depths = defaultdict[int | None, set[str]](set), dict[int | None, int]()
    for card in cards:
        depths[card.id] = depths.get(card.parent, -1) + 1
        subjects[card.parent] |= {card.subject} - {""}
    asked = {parent: each.pop() for parent, each in subjects.items() if parent is not None and len(each) == 1}

    parts, tallest = [], defaultdict[int, tuple[int, int]](lambda: (0, 0))
    for card in cards:
        above = _rows("" if card.parent in asked else card.subject, 25, *muted)
        above += _rows(card.condition, 22 if card.parent is None else 17, "<b>", "</b>")
        box, box_height = _box(card, flat)
        below = _rows(asked.get(card.id, ""), 26)
        heights = (_LINE_HEIGHT * len(above), box_height + _LINE_HEIGHT * len(below))
        tallest[depths[card.id]] = (
            max(tallest[depths[card.id]][0], heights[0]),
            max(tallest[depths[card.id]][1], heights[1]),
        )
        parts.append(
            ([_gap(2, 'port="in"'), *above, _gap(2), box, _gap(2), *below, _gap(2, 'port="out"')], heights)
        )

    labels = []
    for card, (rows, heights) in zip(cards, parts, strict=True):
        # Graphviz centres a node in its rank, so each is padded until the boxes line up.
        top, bottom = (most - own for most, own in zip(tallest[depths[card.id]], heights, strict=True))
        labels.append(_table([*[_gap(top)] * (top > 0), *rows, *[_gap(bottom)] * (bottom > 0)]))
    return labels


def _box(card: Card, flat: bool) -> tuple[str, int]:
    """The box as a table row, and the height of what is in it."""
    colour, opacity = card.fill
    beside = f" · {_text(card.lines[0])}" if flat and card.lines else ""
    title = _rows(card.title, 24, '<font point-size="15"><b>', f"</b></font>{beside}")
    lines = [row for line in card.lines[bool(beside) :] for row in _rows(line, 30)]
    lines += _rows(card.folded, 24, "<u>", "</u>")
    inside = _table([*title, *([_bar(card.bar)] if card.bar else []), *lines])
    margin = f'<td width="{3 if card.bar else 7}"></td>'
    box = (
        f'<table style="rounded" color="{palette.GREY}" bgcolor="{colour}{round(255 * opacity):02x}" '
        f'cellborder="0" cellspacing="0" cellpadding="0">'
        f'<tr>{margin}<td cellpadding="3" width="68">{inside}</td>{margin}</tr></table>'
    )
    height = (_LINE_HEIGHT + 2) * len(title) + _BAR_HEIGHT * bool(card.bar) + _LINE_HEIGHT * len(lines)
    return f"<tr><td>{box}</td></tr>", height
