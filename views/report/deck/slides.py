"""A slide for each part of a report: its message as the title, what shows it below, and the method in the notes."""

import io
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER as KIND
from pptx.enum.text import MSO_AUTO_SIZE

from core import wording
from views.charts import palette
from views.findings.blocks import (
    Bar,
    Bars,
    Block,
    Bullets,
    Figure,
    Line,
    Note,
    Panels,
    PinnedChart,
    Table,
    TreePicture,
)
from views.report import pinned
from views.report.deck import bars, pins, tables, tree
from views.report.deck.canvas import Area, Canvas, drawingml
from views.report.deck.template import BODIES, TITLES, Template, opened, placeholders
from views.report.deck.typeset import LINE_HEIGHT, Run, Text, plain, printable
from views.report.parts import Part, Report

_TITLE_SIZES: tuple[float, ...] = (24, 22, 20, 18, 16)
_GAP, _BULLET_GAP, _INDENT = 12, 8, 16
_SWATCH = "▬"
_METHODS = ("Data", "Outcome", "Drivers", "Checking")
"""The facts that are in every slide's notes. The first slide's have them all."""

Drawer = Callable[[Canvas, Area], None]


def deck(report: Report, template: bytes | None = None) -> bytes:
    """`template` is the user's own .pptx or .potx file."""
    blank = opened(template)
    _cover(blank, report)
    for part in report.parts:
        _slides(blank, report, part)
    about, now = blank.presentation.core_properties, datetime.now(UTC)
    about.title, about.comments = printable(report.title)[:255], "Made with Splitwood"
    about.author = about.last_modified_by = ""
    about.created = about.modified = now
    file = io.BytesIO()
    blank.presentation.save(file)
    return file.getvalue()


def _cover(template: Template, report: Report) -> None:
    canvas = _new_slide(template, template.cover)
    _fill(template, canvas, canvas.slide.shapes.title, plain(report.title), (40, 34, 28, 24, 20))
    subtitle = [[Run(line)] for line in report.about]
    if holders := placeholders(canvas.slide, BODIES):
        _fill(template, canvas, holders[0], subtitle, (18, 16, 14, 12))
    else:
        canvas.text(template.body, *canvas.setter.fitted(subtitle, (18, 14), *template.body[2:]))
    if template.is_own:
        title = template.area_of(canvas.slide.shapes.title)
        canvas.box(Area(title.left, title.bottom + 8, 72, 4), palette.ACCENT)
    _finish(canvas, [f"{name}: {fact}" for name, fact in report.facts])


def _slides(template: Template, report: Report, part: Part) -> None:
    """One, unless it has a long table or list, or several things to show."""
    setter, body = template.setter, template.body
    blocks = [block for block in part.blocks if _is_drawn(block)]
    captions = [pinned.caption(block) for block in blocks if isinstance(block, PinnedChart)]
    method = " ".join([part.method, *captions]).strip()
    notes = [*dict.fromkeys([part.heading, part.suggested]), part.detail, part.note, method]
    notes += [f"{name}: {fact}" for name, fact in report.facts if name in _METHODS]
    match blocks:
        case [Bullets(items=[only], serious=[]) | Bullets(items=[], serious=[only])] if not part.label:
            heading, rest = (only, "") if part.heading == part.topic else (part.heading, only)
            part, blocks = replace(part, heading=heading, detail=rest), []
    title = _room(template, placeholders(template.titled, TITLES)[0])
    if setter.height(plain(part.heading, True), _TITLE_SIZES[-1], title.width) > title.height:
        part = replace(part, heading=part.topic, detail=f"{part.heading} {part.detail}")

    detail, detail_size = setter.fitted(plain(part.detail * bool(blocks)), (16, 14, 13), body.width, 80)
    note, note_size = setter.fitted(plain(part.note), (15, 13, 12), body.width - 28, 58)
    footnote, _ = setter.fitted(plain(method, colour=palette.MUTED), [11], body.width, 40)
    detail_height, note_height, footnote_height = heights = (
        setter.height(detail, detail_size, body.width),
        setter.height(note, note_size, body.width - 28) + 16 * bool(note),
        setter.height(footnote, 11, body.width),
    )
    above, *below = (height + _GAP * bool(height) for height in heights)
    room = body.inset(top=above, bottom=sum(below))
    match blocks:
        case []:
            pages: list[Drawer] = [partial(_statement, template=template, part=part)]
        case [Line(key=[_, *_]) as line, Bullets() as aside]:
            pages = [partial(_line, shown=line, aside=aside)]
        case _:
            # A long table is divided as if its title were numbered, which it may come to be.
            least = room.inset(top=-_spare(template, f"{part.heading} (10 of 10)"))
            pages = [page for block in blocks for page in _pages(template, report, block, least)]

    for place, page in enumerate(pages, 1):
        canvas = _new_slide(template, template.titled)
        heading = part.heading.removesuffix(".") + f" ({place} of {len(pages)})" * (len(pages) > 1)
        spare = _spare(template, heading)
        _head(template, canvas, heading, part.label, is_statement=not blocks)
        _foot(template, canvas, report.title)
        if detail:
            canvas.text(body._replace(top=body.top - spare, height=detail_height), detail, detail_size)
        page(canvas, room.inset(top=-spare))
        if note:
            _callout(canvas, body._replace(top=room.bottom + _GAP, height=note_height), note, note_size)
        if footnote:
            canvas.text(body.inset(top=body.height - footnote_height), footnote, 11, anchor="bottom")
        _finish(canvas, notes)


def _is_drawn(block: Block) -> bool:
    """Bars too short to see would fill a slide with nothing."""
    match block:
        case Panels():
            return any(map(_is_drawn, block.members))
        case Bars():
            shown = [row.bar for row in block.rows]
            return any(
                abs(bar.scale.place(bar.value) - bar.scale.place(bar.scale.base)) > 0.02 for bar in shown
            )
        case Table():
            return bool(block.rows)
    return not isinstance(block, Note)


def _statement(canvas: Canvas, area: Area, template: Template, part: Part) -> None:
    """The rest of a message that has no picture."""
    if template.is_own:
        title = template.area_of(canvas.slide.shapes.title)
        area = area.inset(title.left - area.left, title.bottom + _GAP - area.top)
    if part.detail:
        canvas.text(area, *canvas.setter.fitted(plain(part.detail), (22, 20, 18, 16), *area[2:]))


def _callout(canvas: Canvas, area: Area, text: Text, size: float) -> None:
    frame = canvas.bare(canvas.box(area, palette.ACCENT, 0.1).text_frame, "middle")
    frame.margin_left = frame.margin_right = canvas.length(14)
    canvas.write(frame, text, size)
    canvas.box(area._replace(width=3), palette.ACCENT)


def _pages(template: Template, report: Report, block: Block, room: Area) -> list[Drawer]:
    match block:
        case Bars():
            return [partial(bars.bars, shown=block, show=report.show)]
        case Panels():
            pairs = [block.members[start : start + 2] for start in range(0, len(block.members), 2)]
            return [partial(_side_by_side, members=pair, show=report.show) for pair in pairs]
        case Table():
            grids = tables.paged(block, template.setter, room.width, room.height)
            return [partial(tables.draw, grid=grid) for grid in grids]
        case Bullets():
            items = [Figure(item, is_bold=item in block.serious) for item in (*block.serious, *block.items)]
            numbered = Table((), [(str(place), item) for place, item in enumerate(items, 1)], "points")
            return _pages(template, report, numbered, room)
        case Line():
            return [partial(_line, shown=block)]
        case TreePicture():
            return [partial(tree.draw, diagram=block.diagram)]
        case PinnedChart():
            return [partial(pins.draw, chart=block)]
    return []


def _side_by_side(canvas: Canvas, area: Area, members: Sequence[Bars], show: Callable[[float], str]) -> None:
    step = (area.width + 3 * _GAP) / len(members)
    for place, member in enumerate(members):
        bars.bars(
            canvas,
            Area(area.left + place * step, area.top + _GAP, step - 3 * _GAP, area.height - _GAP),
            member,
            show,
        )


def _bullets(canvas: Canvas, area: Area, shown: Bullets) -> None:
    items = [[Run(item, item in shown.serious)] for item in (*shown.serious, *shown.items)]
    text, size = canvas.setter.fitted(items, (14, 12, 11), area.width - _INDENT, area.height, _BULLET_GAP)
    shape = canvas.slide.shapes.add_textbox(*canvas.frame(area))
    canvas.write(canvas.bare(shape.text_frame), text, size, gap=_BULLET_GAP)
    for properties in shape.element.xpath(".//a:pPr"):
        properties.attrib.update(
            {"marL": str(canvas.length(_INDENT)), "indent": str(-canvas.length(_INDENT))}
        )
        properties.append(drawingml('<a:buClr><a:schemeClr val="accent1"/></a:buClr>'))
        properties.append(drawingml('<a:buChar char="•"/>'))


def _line(canvas: Canvas, area: Area, shown: Line, aside: Bullets | None = None) -> None:
    """With its key as a table at the right, and any points `aside` below that."""
    names = [shown.description]
    if shown.key[1:] or aside:
        side = area.inset(left=(0.64 if aside else 0.56) * area.width)
        key = [[cell for cell in row if not isinstance(cell, Bar)] for row in shown.key]
        grid = tables.squeezed(Table((), [[_SWATCH, *row] for row in key], "key"), canvas.setter, *side[2:])
        rows = [
            [plain(_SWATCH, True, stroke.colour), *row[1:]]
            for stroke, row in zip(shown.strokes, grid.rows, strict=False)
        ]
        tables.draw(
            canvas, side._replace(height=grid.height + 16) if aside else side, replace(grid, rows=rows)
        )
        if aside:
            _bullets(canvas, side.inset(top=grid.height + 16 + _GAP), aside)
        names = ["".join(run.words for each in tables.text_of(row[0]) for run in each) for row in key]
        area = area.inset(right=side.width)
    bars.line(canvas, area, shown, names)


def _new_slide(template: Template, layout: Any) -> Canvas:
    return Canvas(template.presentation.slides.add_slide(layout), template.unit, template.setter)


def _head(template: Template, canvas: Canvas, heading: str, label: str, is_statement: bool) -> None:
    """The title. In Splitwood's own look the topic stands above it, and a statement is large and lower down."""
    title, words = canvas.slide.shapes.title, plain(" ".join(heading.split()), True)
    if not template.is_own:
        _fill(template, canvas, title, words, _TITLE_SIZES)
        return
    area, sizes = template.area_of(title).inset(bottom=_spare(template, heading)), _TITLE_SIZES
    if is_statement:
        width = area.width - 100
        _, size = canvas.setter.fitted(words, (34, 30, 26, 22), width, 130)
        height = canvas.setter.height(words, size, width)
        area, sizes = Area(area.left + 36, 235 - height / 2, width, height), (size,)
        canvas.box(Area(area.left - 22, area.top, 5, height), palette.ACCENT)
    title.left, title.top, title.width, title.height = canvas.frame(area._replace(height=area.height + 1))
    _fill(template, canvas, title, words, sizes)
    if label:
        topic = plain(" ".join(label.split()), True, palette.ACCENT)
        room = Area(area.left, area.top - 20 - 6 * is_statement, area.width, 18)
        canvas.text(room, *canvas.setter.fitted(topic, [14 if is_statement else 12], *room[2:]))


def _foot(template: Template, canvas: Canvas, title: str) -> None:
    """python-pptx leaves a layout's footer and number off a new slide."""
    shapes = canvas.slide.shapes
    for footer in placeholders(template.titled, (KIND.SLIDE_NUMBER, KIND.FOOTER)):
        copy = deepcopy(footer.element)
        copy.xpath(".//p:cNvPr")[0].set("id", str(max(shape.shape_id for shape in shapes) + 1))
        for link in copy.xpath(".//*[@r:id]"):  # It refers to a part of the layout's.
            link.getparent().remove(link)
        shapes.title.element.addnext(copy)
    if template.is_own:
        frame = placeholders(canvas.slide, (KIND.FOOTER,))[0].text_frame
        canvas.write(frame, plain(wording.shorten(title, 90), colour=palette.MUTED), 10)


def _spare(template: Template, heading: str) -> float:
    """How much of the title's room the body may take. A user's template keeps its own spacing."""
    title = template.area_of(placeholders(template.titled, TITLES)[0])
    is_short = template.setter.width(plain(heading, True), _TITLE_SIZES[0]) <= title.width
    return LINE_HEIGHT * _TITLE_SIZES[0] * (is_short and template.is_own)


def _room(template: Template, placeholder: Any) -> Area:
    """In a user's template its margins and line spacing are not known, and it may be set in capitals."""
    area = template.area_of(placeholder)
    return (
        area
        if template.is_own
        else area.inset(right=0.08 * area.width + 15, bottom=min(8, 0.1 * area.height))
    )


def _fill(template: Template, canvas: Canvas, placeholder: Any, text: Text, sizes: Sequence[float]) -> None:
    """Put words in a placeholder, which keeps the template's font, colour and alignment."""
    area = _room(template, placeholder)
    bold: Text = [[run._replace(is_bold=True) for run in each] for each in text]
    text, size = canvas.setter.fitted(bold, sizes, area.width, area.height, gap=4 * (len(text) > 1))
    frame = placeholder.text_frame
    frame.text = "\n".join(printable(run.words) for each in text for run in each)
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    for run in (run for paragraph in frame.paragraphs for run in paragraph.runs):
        run.font.size = canvas.length(size)


def _finish(canvas: Canvas, notes: Sequence[str]) -> None:
    """Write the speaker's notes, and drop the placeholders that stayed empty."""
    for holder in list(canvas.slide.placeholders):
        if holder.placeholder_format.type not in TITLES and not (holder.has_text_frame and holder.text):
            holder.element.getparent().remove(holder.element)
    if (frame := canvas.slide.notes_slide.notes_text_frame) is not None:
        frame.text = "\n".join(map(printable, filter(None, notes)))
