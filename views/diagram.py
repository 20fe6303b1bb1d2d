"""Tree-shaped diagrams: cards joined by labelled edges, as DOT, and Graphviz's layout of them."""

import html
import re
import textwrap
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import graphviz
import pygraphviz

from views import palette

FONT_SIZE = 13
LEAST_SCALE = 12 / FONT_SIZE
"""Below this scale, text would be under 12 px."""

LEAST_GAP = 12

_FONT = "Arial"
_BAR_WIDTH = 62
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
    """The first part of the condition on the edge into the card, such as "age is"."""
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
            "ranksep": "0.28",
        },
        node_attr={"shape": "plain", "fontname": _FONT, "fontsize": str(FONT_SIZE), "fontcolor": palette.INK},
        edge_attr={"arrowhead": "none", "color": palette.GREY + "70", "tailport": "s", "headport": "n"},
    )
    for card in cards:
        graph.node(f"n{card.id}", f"<{_label(card, flat)}>", id=f"n{card.id}")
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
    """Graphviz's splines wobble between close ranks, so each is redrawn as one S between its ends."""
    before, x0, y0, x1, y1 = edge.groups()
    bend = float(y0) + min((float(y1) - float(y0)) / 2, 14)
    return f'{before} d="M{x0},{y0}C{x0},{bend:.1f} {x1},{bend - 4:.1f} {x1},{y1}"'


def _text(words: str) -> str:
    # Graphviz expands \N and its kin even in HTML labels, and trips over a bracket at the end of a text.
    words = _UNPRINTABLE.sub(" ", words).replace("\\", "\\\\")
    return html.escape(words).replace("]", "&#93;") or " "


def _rows(words: str, width: int, opening: str, closing: str) -> str:
    lines = textwrap.wrap(words, width, max_lines=4, placeholder=" …")
    return "".join(f"<tr><td>{opening}{_text(line)}{closing}</td></tr>" for line in lines)


def _bar(parts: Sequence[tuple[float, str]]) -> str:
    cells, reached, drawn = [], 0.0, 0
    for share, colour in (*parts, (1.0, palette.GREY + "40")):
        reached = min(reached + share, 1)
        if (width := round(reached * _BAR_WIDTH) - drawn) > 0:
            cells.append(f'<td width="{width}" height="5" fixedsize="true" bgcolor="{colour}"></td>')
            drawn += width
    table = (
        f'<table border="0" cellspacing="0" cellpadding="0" width="{_BAR_WIDTH}" height="5" fixedsize="true">'
    )
    return f'<tr><td height="7">{table}<tr>{"".join(cells)}</tr></table></td></tr>'


def _label(card: Card, flat: bool) -> str:
    muted = (f'<font color="{palette.MUTED}">', "</font>")
    colour, opacity = card.fill
    beside = f"  {_text(card.lines[0])} " if flat and card.lines else ""
    inside = _rows(card.title, 24, '<font point-size="15"><b>', f"</b></font>{beside}")
    inside += _bar(card.bar) if card.bar else ""
    inside += "".join(_rows(line, 30, "", "") for line in card.lines[bool(beside) :])
    inside += _rows(card.folded, 24, "<u>", "</u>")
    box = (
        f'<table style="rounded" color="{palette.GREY}" bgcolor="{colour}{round(255 * opacity):02x}" '
        f'cellborder="0" cellspacing="0" cellpadding="0"><tr><td cellpadding="3" width="80">'
        f'<table border="0" cellspacing="0" cellpadding="0">{inside}</table></td></tr></table>'
    )
    # The condition is part of the node, at the foot of its edge: Graphviz's own edge labels would
    # sit beside the edge and double the width of the tree.
    above = _rows(card.subject, 25, *muted) + _rows(card.condition, 20, "<b>", "</b>")
    gap = '<tr><td height="2"></td></tr>'
    return f'<table border="0" cellspacing="0" cellpadding="0">{above}{gap}<tr><td>{box}</td></tr></table>'
