"""Tree-shaped diagrams: cards joined by edges, as plain shapes and as SVG."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from views import font
from views.diagram import svg
from views.diagram.layout import Layout
from views.diagram.shapes import FONT_SIZE, LEAST_SCALE, Box, Card, Edge, Label, Mark, Scene, Text

__all__ = ["FONT_SIZE", "LEAST_SCALE", "Box", "Card", "Drawing", "Edge", "Label", "Mark", "Text", "draw"]

MOST_SCALE = 1.4
_EASY_SPREAD = 0.6
"""How far a diagram is spread where nothing limits it."""


@dataclass(frozen=True)
class Drawing(Scene):
    svg: str

    @property
    def cards(self) -> list[Card]:
        return [box.card for box in self.boxes]

    @property
    def standalone_svg(self) -> str:
        """With its font embedded, for use outside the app. A page that holds it must allow `font-src data:`."""
        opening, rest = self.svg.split(">", 1)
        words = html.unescape(re.sub("<[^>]*>", "", rest))
        return f"{opening}><style>{font.embedded(words)}</style>{rest}"


def draw(cards: Sequence[Card], room: tuple[float, float] | None = None) -> Drawing:
    """Lay out cards that are listed parents first, and siblings left to right.

    Given the `room` that it will be scaled into, the drawing is spread to that shape.
    """
    layout = Layout.of(cards)
    if room:
        width, height = room
        fitting = min(width / layout.width, height / layout.height)
        # Some of what there is to spare goes to air between the boxes, and the rest to larger type.
        scale = min(max(0.88 * fitting, LEAST_SCALE), MOST_SCALE)
        layout = layout.filling(width / scale, height / scale)
    else:
        layout = Layout(layout.faces, _EASY_SPREAD, _EASY_SPREAD)
    scene = layout.scene()
    return Drawing(**vars(scene), svg=svg.markup(scene))
