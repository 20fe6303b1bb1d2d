"""The tree as shapes. Connectors are glued to the boxes, so they follow one that is moved."""

from itertools import groupby
from typing import Any

from views.charts import palette
from views.diagram.shapes import LEAST_SCALE, Box, Label, Mark, Text
from views.report.deck.canvas import Area, Canvas, describe, drawingml
from views.report.deck.typeset import Run
from views.tree.diagram import TreeDiagram

_SMALLEST, _LARGEST = 0.8, 1.35
"""Points to a pixel. At the least, type is over 10 points."""
_RADIUS = 8
_TOP, _BOTTOM = 0, 2
"""A rectangle's connection sites."""


def draw(canvas: Canvas, area: Area, diagram: TreeDiagram) -> None:
    drawing = diagram.fitted(area.width * LEAST_SCALE / _SMALLEST, area.height * LEAST_SCALE / _SMALLEST)
    scale = min(area.width / drawing.width, area.height / drawing.height, _LARGEST)
    left = area.left + (area.width - scale * drawing.width) / 2
    top = area.top + (area.height - scale * drawing.height) / 3

    def placed(shape: Box | Label | Mark) -> Area:
        return Area(left + scale * shape.x, top + scale * shape.y, scale * shape.width, scale * shape.height)

    def write(shape: Any, owner: Box | Label) -> None:
        """Each line keeps its place, by the space before it. Texts that share a line become one paragraph."""
        is_box = isinstance(owner, Box)
        frame = canvas.bare(shape.text_frame, "top" if is_box else "middle")
        lines: list[list[Text]] = []
        for text in sorted(owner.texts, key=lambda each: each.y + each.height / 2):
            if lines and text.y < lines[-1][0].y + lines[-1][0].height / 2:
                lines[-1].append(text)
            else:
                lines.append([text])
        # A rounded rectangle keeps its text clear of its corners.
        frame.word_wrap, inset = False, 0.3 * _RADIUS + 1
        frame.margin_top = canvas.length(scale * max(lines[0][0].y - owner.y - inset, 0)) if is_box else 0
        lines = [sorted(line, key=lambda each: each.x) for line in lines]
        runs = [
            [
                Run("  " * bool(place) + each.words, each.bold, palette.MUTED if each.muted else palette.INK)
                for place, each in enumerate(line)
            ]
            for line in lines
        ]
        canvas.write(frame, runs, 12, "centre")
        reached = lines[0][0].y
        for paragraph, line in zip(frame.paragraphs, lines, strict=True):
            start, end = min(each.y for each in line), max(each.y + each.height for each in line)
            paragraph.space_before = canvas.length(scale * max(start - reached, 0))
            paragraph.line_spacing, reached = canvas.length(scale * (end - start)), end
            for run, each in zip(paragraph.runs, line, strict=True):
                run.font.size = canvas.length(int(2 * scale * each.size / canvas.setter.stretch) / 2)

    connectors = [canvas.line((0, 0), (1, 1), is_elbow=True) for _ in drawing.edges]
    for joint in drawing.joints:
        canvas.box(placed(joint.mark), joint.mark.colour, joint.mark.opacity)
    shapes = {}
    for box in drawing.boxes:
        group = canvas.slide.shapes.add_group_shape()
        (colour, opacity), radius = box.card.fill, _RADIUS * scale
        if box.heading_height:
            strip = placed(box)._replace(height=scale * box.heading_height)
            _square_below(canvas.box(strip, colour, 0.06 + 0.5 * opacity, radius, group))
        shapes[box.card.id] = shape = canvas.box(placed(box), colour, 0.5 * opacity, radius, group)
        canvas.stroke(shape.line, palette.tint(colour, min(0.4 + opacity, 1)), 0.75)
        if box.texts:
            write(shape, box)
        for (colour, opacity), marks in groupby(box.marks, lambda mark: (mark.colour, mark.opacity)):
            canvas.patches([placed(mark) for mark in marks], colour, opacity, group)
        if box.question:
            pill = canvas.box(placed(box.question), palette.PAPER, radius=9 * scale, within=group)
            canvas.stroke(pill.line, palette.tint(palette.GREY, 0.6), 0.75)
            write(pill, box.question)
        describe(group, f"Box {box.card.id}", box.card.words)
    for connector, edge in zip(connectors, drawing.edges, strict=True):
        connector.begin_connect(shapes[edge.parent], _BOTTOM)
        connector.end_connect(shapes[edge.child], _TOP)
        canvas.stroke(
            connector.line, palette.tint(edge.colour, edge.opacity), max(0.7 * scale * edge.width, 1)
        )
        _turn_downwards(connector, (edge.lane - edge.start[1]) / (edge.end[1] - edge.start[1]))


def _square_below(rounded: Any) -> None:
    outline = rounded.element.xpath(".//a:prstGeom")[0]
    outline.set("prst", "round2SameRect")
    rounded.element.xpath(".//a:gd")[0].set("name", "adj1")
    outline[0].append(drawingml('<a:gd name="adj2" fmla="val 0"/>'))


def _turn_downwards(connector: Any, bend: float) -> None:
    """An elbow runs across, down and across. A quarter turn makes it run down, across at `bend`, and down."""
    x0, y0, x1, y1 = connector.begin_x, connector.begin_y, connector.end_x, connector.end_y
    across, down = abs(x1 - x0), y1 - y0
    connector.left, connector.top = (x0 + x1 - down) // 2, (y0 + y1 - across) // 2
    connector.width, connector.height = down, across
    turn = connector.element.xpath("p:spPr/a:xfrm")[0]
    turn.attrib.clear()
    turn.attrib.update({"rot": "16200000", "flipH": "1"} if x1 > x0 else {"rot": "5400000"})
    guide = drawingml(f'<a:gd name="adj1" fmla="val {round(100_000 * bend)}"/>')
    connector.element.xpath(".//a:avLst")[0].append(guide)
