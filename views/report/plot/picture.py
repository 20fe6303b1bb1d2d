"""A plot as a PNG, by way of SVG."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from itertools import cycle

import numpy as np
import resvg_py

from core import wording
from core.arrays import Floats
from views import font
from views.charts import palette
from views.report.deck.typeset import printable
from views.report.plot.model import LINE, SIZE, ColourBar, Mark, Panel, Plot, legend_width

_ZOOM = 2.2
_SHIFTS = {"t": (0, -7, "middle"), "b": (0, 16, "middle"), "l": (-7, 4, "end"), "r": (7, 4, "start")}

Frame = tuple[float, float, float, float]


def png(plot: Plot, width: float, height: float) -> bytes:
    left, top, across, down = plot.inner(width, height)
    parts = [f'<rect width="100%" height="100%" fill="{palette.PAPER}"/>', *_legend(plot, width)]
    for place, panel in enumerate(plot.panels):
        (x0, x1), (y0, y1) = panel.x.domain, panel.y.domain
        frame = left + x0 * across, top + (1 - y1) * down, (x1 - x0) * across, (y1 - y0) * down
        # Panels that share an axis label it once.
        is_first = not any(other.y is panel.y for other in plot.panels[:place])
        is_lowest = not any(other.x is panel.x and other.y.domain[0] < y0 for other in plot.panels)
        parts += _panel(panel, frame, place, is_first, is_lowest)
    for words, x, y in plot.headings:
        ends = [each.x for each in plot.headings if each.x > x and each.y == y]
        room = (min(ends, default=1) - x) * across
        parts.append(
            _text(
                wording.shorten(words, max(int(room / 6.2), 4)),
                left + x * across,
                top + (1 - y) * down - 7,
                "start",
            )
        )
    if plot.colour_bar:
        parts += _colour_bar(plot.colour_bar, left + across + 18, top, down)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'font-family="{font.FAMILIES}" font-size="{SIZE}" stroke-linejoin="round">{"".join(parts)}</svg>'
    )
    return resvg_py.svg_to_bytes(svg, zoom=_ZOOM, font_files=[str(file) for file in font.FILES.values()])


def _panel(panel: Panel, frame: Frame, place: int, labels_y: bool, labels_x: bool) -> Iterator[str]:
    left, top, width, height = frame
    bottom, grid = top + height, _paint("stroke", palette.tint(palette.GREY, 0.2))

    def across(values: Floats | float) -> Floats:
        return left + width * panel.x.share(values).clip(-9, 9)

    def down(values: Floats | float) -> Floats:
        return bottom - height * panel.y.share(values).clip(-9, 9)

    x_labels = labels_x and panel.x.is_labelled
    for value, label in _thinned(panel.x.ticks, width / 34):
        yield f'<path d="M{across(value):.1f},{top:.1f}v{height:.1f}" {grid}/>' * panel.x.has_grid
        most = max(int(width / min(len(panel.x.ticks), width / 34) / 6.4), 7)
        for line, words in enumerate(textwrap.wrap(label, most, max_lines=2, placeholder="…") * x_labels):
            yield _text(words, float(across(value)), bottom + 15 + line * SIZE, colour=palette.MUTED)
    y_labels = [label for _, label in panel.y.ticks] * (labels_y and panel.y.is_labelled)
    for value, label in _thinned(panel.y.ticks, height / SIZE):
        yield f'<path d="M{left:.1f},{down(value):.1f}h{width:.1f}" {grid}/>' * panel.y.has_grid
        yield _text(label, left - 6, float(down(value)) + 4, "end", palette.MUTED) * bool(y_labels)
    if labels_x:
        drop = 40 if panel.x.is_named else 33
        yield _text(wording.shorten(panel.x.title, max(int(width / 6), 4)), left + width / 2, bottom + drop)
    if labels_y:
        x = left - 16 - max((font.width(label, SIZE) for label in y_labels), default=0)
        yield _upright(wording.shorten(panel.y.title, max(int(height / 5.6), 4)), x, top + height / 2)
    yield (
        f'<clipPath id="p{place}"><rect x="{left - 4:.1f}" y="{top - 4:.1f}" width="{width + 8:.1f}" '
        f'height="{height + 8:.1f}"/></clipPath><g clip-path="url(#p{place})">'
    )
    for mark in panel.marks:
        boxes = np.column_stack([across(mark.boxes[:, :2]), down(mark.boxes[:, 2:])])
        yield from _marks(mark, across(mark.x), down(mark.y), boxes)
        for side, (below, above) in mark.errors.items():
            ends = [(mark.x + e * (side == "x"), mark.y + e * (side == "y")) for e in (-below, above)]
            moves = zip(*(along for x, y in ends for along in (across(x), down(y))), strict=True)
            path = "".join("M{:.1f},{:.1f}L{:.1f},{:.1f}".format(*m) for m in moves if np.isfinite(m).all())
            yield f'<path d="{path}" stroke-width="1.5" {_paint("stroke", mark.colours[0])}/>'
    yield "</g>"
    for mark in panel.marks:
        xs, ys = across(mark.x), down(mark.y)
        if mark.kind == "bars" and not mark.is_upright:
            xs = across(mark.boxes[:, :2]).max(axis=1)
        dx, dy, anchor = _SHIFTS.get(mark.side, (0, 4, "middle"))
        for words, x, y in zip(mark.words, xs, ys, strict=False):
            yield _text(words, x + dx, y + dy, anchor, has_halo=True) * bool(np.isfinite(x + y))


def _marks(mark: Mark, x: Floats, y: Floats, boxes: Floats) -> Iterator[str]:
    if mark.kind in ("bars", "cells"):
        paths = defaultdict[str, list[str]](list)
        for box, colour in zip(boxes.tolist(), cycle(mark.colours)):
            paths[colour].append("M{0:.1f},{2:.1f}H{1:.1f}V{3:.1f}H{0:.1f}Z".format(*box))
        for colour, moves in paths.items():
            drawn = "".join(move for move in moves if "nan" not in move)
            yield f'<path d="{drawn}" shape-rendering="crispEdges" {_paint("fill", colour)}/>'
    elif mark.kind == "dots":
        for a, b, size, colour in zip(x, y, cycle(mark.sizes), cycle(mark.colours)):
            look = (
                f'fill="none" stroke-width="1.5" {_paint("stroke", colour)}'
                if mark.is_dashed
                else _paint("fill", colour)
            )
            yield f'<circle cx="{a:.1f}" cy="{b:.1f}" r="{size / 2:.1f}" {look}/>' * bool(np.isfinite(a + b))
    elif mark.kind in ("line", "area"):
        known = np.isfinite(x + y)
        starts = known & ~np.r_[False, known[:-1]]
        path = "".join(
            f"{'LM'[int(s)]}{a:.1f},{b:.1f}"
            for a, b, s in zip(x[known], y[known], starts[known], strict=True)
        )
        stroke = f'fill="none" stroke-width="{mark.sizes[0]:g}" {_paint("stroke", mark.colours[0])}'
        look = _paint("fill", mark.colours[0]) if mark.kind == "area" else stroke
        yield f'<path d="{path}" {look} stroke-dasharray="{"6 4" if mark.is_dashed else "none"}"/>'


def _legend(plot: Plot, width: float) -> Iterator[str]:
    for line, marks in enumerate(plot.legend_lines(width)):
        x, y = (width - sum(map(legend_width, marks))) / 2 + 10, 10.0 + 20 * line
        for mark in marks:
            if mark.kind == "line":
                yield from _marks(mark, np.array([x, x + 22]), np.array([y, y]), mark.boxes)
            elif mark.kind == "dots":
                dot = Mark("dots", mark.x, mark.y, mark.colours, sizes=[9], is_dashed=mark.is_dashed)
                yield from _marks(dot, np.array([x + 16]), np.array([y]), mark.boxes)
            else:
                yield f'<rect x="{x + 10:.1f}" y="{y - 6}" width="12" height="12" {_paint("fill", mark.colours[0])}/>'
            yield _text(mark.name, x + 27, y + 4, "start")
            x += legend_width(mark)


def _colour_bar(bar: ColourBar, x: float, top: float, height: float) -> Iterator[str]:
    step = height / len(bar.colours)
    for place, colour in enumerate(reversed(bar.colours)):
        cell = f'x="{x:.1f}" y="{top + place * step:.2f}" width="10" height="{step:.2f}"'
        yield f'<rect {cell} shape-rendering="crispEdges" {_paint("fill", colour)}/>'
    for label, y in zip(bar.labels, (top + height, top + 10), strict=True):
        yield _text(label, x + 15, y, "start", palette.MUTED)
    yield _upright(bar.title, x + 15 + LINE, top + height / 2)


def _thinned(ticks: Sequence[tuple[float, str]], most: float) -> Sequence[tuple[float, str]]:
    return ticks[:: int(len(ticks) / max(most + 1, 2)) + 1]


def _paint(part: str, colour: str) -> str:
    solid, opacity = palette.parsed(colour)
    return f'{part}="{solid}" {part}-opacity="{opacity:.2f}"'


def _text(
    words: str, x: float, y: float, anchor: str = "middle", colour: str = palette.INK, has_halo: bool = False
) -> str:
    halo = (
        f' stroke="{palette.PAPER}" stroke-opacity="0.7" stroke-width="2.5" paint-order="stroke"' * has_halo
    )
    look = f'text-anchor="{anchor}" fill="{colour}"{halo}'
    return f'<text x="{x:.1f}" y="{y:.1f}" {look}>{escape(printable(words))}</text>'


def _upright(words: str, x: float, y: float) -> str:
    return f'<g transform="translate({x:.1f} {y:.1f}) rotate(-90)">{_text(words, 0, 0)}</g>'
