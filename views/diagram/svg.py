"""A scene as SVG. The viewer finds a node by the id "n7", and the edge into it by "e7"."""

import html
import math
import re

from views import font
from views.charts import palette
from views.diagram.shapes import FONT_SIZE, Box, Edge, Joint, Label, Mark, Scene, Text

_RADIUS = 7
_BEND = 13
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def markup(scene: Scene) -> str:
    width, height = scene.width, scene.height
    parts = (*map(_edge, scene.edges), *map(_joint, scene.joints), *map(_box, scene.boxes))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{font.FAMILIES}" font-size="{FONT_SIZE}" text-anchor="middle" '
        f'text-rendering="geometricPrecision">{"".join(parts)}</svg>'
    )


def escaped(words: str) -> str:
    """Plain text as XML."""
    return html.escape(_UNPRINTABLE.sub(" ", words))


def _place(shape: Box | Label | Mark, grown: float = 0) -> str:
    return (
        f'x="{shape.x - grown:.1f}" y="{shape.y - grown:.1f}" '
        f'width="{shape.width + 2 * grown:.1f}" height="{shape.height + 2 * grown:.1f}"'
    )


def _mark(mark: Mark) -> str:
    return f'<rect {_place(mark)} fill="{mark.colour}" fill-opacity="{mark.opacity:g}"/>'


def _text(text: Text) -> str:
    baseline = text.y + text.height / 2 + 0.35 * text.size
    look = f'fill="{palette.MUTED if text.muted else palette.INK}"'
    look += f' font-weight="{font.BOLD}"' * text.bold + f' font-size="{text.size}"' * (text.size != FONT_SIZE)
    return f'<text x="{text.x:.1f}" y="{baseline:.1f}" {look}>{escaped(text.words)}</text>'


def _edge(edge: Edge) -> str:
    (x0, y0), (x1, y1) = edge.start, edge.end
    bend = min(_BEND, abs(x1 - x0), y1 - edge.lane)
    turn = x1 - math.copysign(bend, x1 - x0)
    path = (
        f"M{x0:.1f},{y0:.1f}V{edge.lane:.1f}H{turn:.1f}"
        f"Q{x1:.1f},{edge.lane:.1f} {x1:.1f},{edge.lane + bend:.1f}V{y1:.1f}"
    )
    return (
        f'<path id="e{edge.child}" class="edge" fill="none" stroke="{edge.colour}" '
        f'stroke-opacity="{edge.opacity:.2f}" stroke-width="{edge.width}" stroke-linejoin="round" d="{path}"/>'
    )


def _joint(joint: Joint) -> str:
    mark = joint.mark
    if joint.node is None:
        return _mark(mark)
    x, y = mark.x + mark.width / 2, mark.y + mark.height / 2
    handle = f'<circle class="ring" cx="{x:.1f}" cy="{y:.1f}" r="3" fill="none"/>'
    return f'<g id="n{joint.node}" class="node joint">{_mark(mark)}{handle}</g>'


def _box(box: Box) -> str:
    colour, opacity = box.card.fill
    outline, x, right, r = f'{_place(box)} rx="{_RADIUS}"', box.x, box.x + box.width, _RADIUS
    parts = [
        f'<rect {_place(box, 2)} fill="none" pointer-events="all"/>',  # It takes the clicks beside round corners.
        f'<rect class="box" {outline} fill="{palette.PAPER}"/>',
        f'<rect {outline} fill="{colour}" fill-opacity="{0.5 * opacity:.3f}" stroke="{colour}" '
        f'stroke-opacity="{0.4 + opacity:.2f}"/>',
    ]
    if box.heading_height:
        foot = box.y + box.heading_height
        parts.append(
            f'<path d="M{x:.1f},{foot:.1f}V{box.y + r:.1f}a{r},{r} 0 0 1 {r},-{r}H{right - r:.1f}'
            f'a{r},{r} 0 0 1 {r},{r}V{foot:.1f}Z" fill="{colour}" fill-opacity="{0.06 + 0.55 * opacity:.3f}"/>'
        )
    parts += [*map(_mark, box.marks), *map(_text, box.texts)]
    parts.append(f'<rect class="ring" {_place(box, 0.5)} rx="{r}" fill="none"/>')
    if label := box.question:
        dashes = ' stroke-dasharray="3 2"' * bool(box.card.folded)
        look = f'fill="{palette.PAPER}" stroke="{palette.GREY}" stroke-opacity="0.7"{dashes}'
        parts += [f'<rect class="question" {_place(label)} rx="9.5" {look}/>', *map(_text, label.texts)]
    return f'<g id="n{box.card.id}" class="node">{"".join(parts)}</g>'
