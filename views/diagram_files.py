"""A diagram as a file to take away: SVG, PNG or DOT."""

from collections.abc import Sequence

import graphviz
import resvg_py

from views import diagram, font
from views.charts import palette
from views.diagram import Card, Drawing
from views.diagram.shapes import edge_width
from views.diagram.svg import escaped

_MARGIN = 12
_PIXELS_PER_UNIT = 2.2
_MOST_PIXELS = 8_000


def svg(drawing: Drawing) -> bytes:
    return _on_paper(drawing, drawing.standalone_svg).encode()


def png(drawing: Drawing) -> bytes:
    zoom = min(_PIXELS_PER_UNIT, _MOST_PIXELS / (max(drawing.width, drawing.height) + 2 * _MARGIN))
    fonts = [str(file) for file in font.FILES.values()]
    return resvg_py.svg_to_bytes(_on_paper(drawing, drawing.svg), zoom=zoom, font_files=fonts)


def dot(cards: Sequence[Card]) -> str:
    """For Graphviz to lay out and set in type by itself."""
    type_face = {"fontname": "Arial", "fontsize": str(diagram.FONT_SIZE), "fontcolor": palette.INK}
    graph = graphviz.Digraph(
        graph_attr={"ordering": "out"},
        node_attr={"shape": "box", "style": "rounded,filled", "color": palette.GREY, **type_face},
        edge_attr={"arrowhead": "none", "color": palette.GREY + "70", **type_face},
    )
    for card in cards:
        colour, opacity = card.fill
        condition, figures = (card.subject, card.condition), (card.title, *card.lines, card.folded)
        lines = (*condition, *figures) if card.parent is None else figures
        graph.node(f"n{card.id}", _label(lines), fillcolor=f"{colour}{round(255 * opacity):02x}")
        if card.parent is not None:
            width = str(edge_width(card))
            graph.edge(f"n{card.parent}", f"n{card.id}", _label(condition), penwidth=width)
    return graph.source


def _label(lines: Sequence[str]) -> str:
    # Graphviz expands \N and its kin even in HTML labels, and trips over a bracket at the end of a text.
    safe = (escaped(line).replace("\\", "\\\\").replace("]", "&#93;") for line in lines if line)
    return f"<{'<br/>'.join(safe) or ' '}>"


def _on_paper(drawing: Drawing, markup: str) -> str:
    width, height = drawing.width + 2 * _MARGIN, drawing.height + 2 * _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">'
        f'<rect width="{width}" height="{height}" fill="{palette.PAPER}"/>'
        f'<g transform="translate({_MARGIN} {_MARGIN})">{markup}</g></svg>'
    )
