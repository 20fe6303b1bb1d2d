"""Drawing on a slide. Lengths are in points of a slide 540 high, whatever the template's real size."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_LINE, MSO_THEME_COLOR
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Emu, Length

from views.charts import palette
from views.report.deck.typeset import Run, Text, Typesetter, printable

HEIGHT = 540
_THEME = {
    palette.INK: (MSO_THEME_COLOR.TEXT_1, 0.0),
    palette.MUTED: (MSO_THEME_COLOR.TEXT_1, 0.35),
    palette.PAPER: (MSO_THEME_COLOR.BACKGROUND_1, 0.0),
    palette.ACCENT: (MSO_THEME_COLOR.ACCENT_1, 0.0),
}
"""These follow the template, each as one of its colours made so much lighter. Those of the data keep their meaning."""
_ALIGNED = {"left": PP_ALIGN.LEFT, "centre": PP_ALIGN.CENTER, "right": PP_ALIGN.RIGHT}
_ANCHORED = {"top": MSO_ANCHOR.TOP, "middle": MSO_ANCHOR.MIDDLE, "bottom": MSO_ANCHOR.BOTTOM}


class Area(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Area":
        return Area(self.left + left, self.top + top, self.width - left - right, self.height - top - bottom)


@dataclass(frozen=True)
class Canvas:
    slide: Any
    unit: float
    """EMUs to a point."""
    setter: Typesetter

    def length(self, points: float) -> Length:
        return Emu(round(points * self.unit))

    def frame(self, area: Area) -> list[Length]:
        return [self.length(each) for each in area]

    def style(self, font: Any, size: float, colour: str = palette.INK, is_bold: bool = False) -> None:
        font.size, font.bold = self.length(size), is_bold
        tint(font.color, colour)

    def write(self, frame: Any, text: Text, size: float, align: str = "left", gap: float = 0) -> None:
        """Fill a text frame."""
        for place, runs in enumerate(text or [[]]):
            paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
            paragraph.alignment, paragraph.line_spacing = _ALIGNED[align], 1.0
            paragraph.space_before, paragraph.space_after = self.length(gap if place else 0), Emu(0)
            # An empty cell would otherwise be as high as a line of 18 points.
            for run in runs or [Run(" ")]:
                written = paragraph.add_run()
                written.text = printable(run.words)
                self.style(written.font, run.size(size), run.colour, run.is_bold)

    def text(self, area: Area, text: Text, size: float, align: str = "left", anchor: str = "top") -> Any:
        shape = self.slide.shapes.add_textbox(*self.frame(area))
        self.write(self.bare(shape.text_frame, anchor), text, size, align)
        return shape

    def bare(self, frame: Any, anchor: str = "top") -> Any:
        """A text frame that wraps, with no margins."""
        frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, _ANCHORED[anchor]
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        return frame

    def box(self, area: Area, colour: str, opacity: float = 1, radius: float = 0, within: Any = None) -> Any:
        """A filled rectangle with no outline, on the slide or `within` a group."""
        kind = MSO_SHAPE.ROUNDED_RECTANGLE if radius else MSO_SHAPE.RECTANGLE
        shape = (within or self.slide).shapes.add_shape(kind, *self.frame(area))
        if radius:
            shape.adjustments[0] = min(radius / min(area.width, area.height), 0.5)
        paint(shape.fill, colour)
        if opacity < 1:
            alpha = drawingml(f'<a:alpha val="{round(100_000 * opacity)}"/>')
            shape.element.xpath("p:spPr/a:solidFill/*")[0].append(alpha)
        shape.line.fill.background()
        return _unstyled(shape)

    def patches(self, areas: Sequence[Area], colour: str, opacity: float, within: Any) -> None:
        """Many rectangles as one shape. python-pptx's own builder takes quadratic time."""
        left, top = min(each.left for each in areas), min(each.top for each in areas)
        whole = Area(
            left, top, max(each.right for each in areas) - left, max(each.bottom for each in areas) - top
        )
        moves = "".join(
            f'<a:{verb}><a:pt x="{self.length(x - left)}" y="{self.length(y - top)}"/></a:{verb}>'
            + "<a:close/>" * is_last
            for each in areas
            for verb, x, y, is_last in (
                ("moveTo", each.left, each.top, False),
                ("lnTo", each.right, each.top, False),
                ("lnTo", each.right, each.bottom, False),
                ("lnTo", each.left, each.bottom, True),
            )
        )
        path = f'<a:path w="{self.length(whole.width)}" h="{self.length(whole.height)}">{moves}</a:path>'
        outline = self.box(whole, colour, opacity, within=within).element.xpath(".//a:prstGeom")[0]
        outline.getparent().replace(
            outline, drawingml(f"<a:custGeom><a:pathLst>{path}</a:pathLst></a:custGeom>")
        )

    def line(self, start: tuple[float, float], end: tuple[float, float], is_elbow: bool = False) -> Any:
        kind = MSO_CONNECTOR.ELBOW if is_elbow else MSO_CONNECTOR.STRAIGHT
        return _unstyled(self.slide.shapes.add_connector(kind, *map(self.length, (*start, *end))))

    def stroke(self, line: Any, colour: str, width: float, is_dashed: bool = False) -> None:
        paint(line.fill, colour)
        line.width = self.length(width)
        if is_dashed:
            line.dash_style = MSO_LINE.DASH


def paint(fill: Any, colour: str) -> None:
    fill.solid()
    tint(fill.fore_color, colour)


def tint(target: Any, colour: str) -> None:
    """Set a python-pptx colour to one of the palette's. A translucent one is mixed with white."""
    solid, opacity = palette.parsed(colour)
    if solid in _THEME and opacity == 1:
        target.theme_color, target.brightness = _THEME[solid]
    else:
        target.rgb = RGBColor(*(round(255 - opacity * (255 - part)) for part in bytes.fromhex(solid[1:])))


def drawingml(markup: str) -> Any:
    """An element that python-pptx has no call for."""
    return parse_xml(re.sub(r"^<[\w:]+", rf"\g<0> {nsdecls('a', 'c', 'p')}", markup))


def describe(shape: Any, name: str, words: str) -> None:
    """Its name in the selection pane, and its text for screen readers."""
    shape.name = name
    shape.element.xpath(".//p:cNvPr")[0].set("descr", printable(words))


def _unstyled(shape: Any) -> Any:
    """Without the theme's shadows and bevels."""
    shape.element.remove(shape.element.xpath("p:style")[0])
    return shape
