"""Native tables, set in the largest type that fits. One that is too long continues on further slides."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pptx.enum.text import MSO_ANCHOR

from core import condition_words
from core.conditions import Rule
from views import phrases
from views.charts import palette
from views.findings.blocks import Bar, Cell, Figure, Table
from views.report.deck import bars
from views.report.deck.canvas import Area, Canvas, describe, drawingml
from views.report.deck.typeset import LINE_HEIGHT, Run, Text, Typesetter, plain

_LOOKS = ((16, False), (14, False), (13, False), (14, True), (12, False), (12, True))
"""Sizes of type to try, each with whether a figure's remark stands beside it rather than below."""
_LABELLED = ("summary", "facts", "points")
"""Kinds of table whose first column names the row."""
_LARGER = {"summary": (20, 18), "points": (22, 20, 18)}
_ACROSS, _DOWN = 8, 3
"""A cell's margins."""
_MOST_AIR, _MOST_LINES, _MOST_LEVELS = 40, 7, 8
_FIGURE = re.compile(r"$|n/a|(under |over )?\W*\d")
_MINUS = re.compile(r"(?<!\S)-(?=\d)")
"""A line would break after a hyphen, and leave the number looking positive."""
_FAINT = "d5dae0"
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


@dataclass(frozen=True)
class Grid:
    """A table, or a slide's share of it, measured."""

    size: float
    widths: Sequence[float]
    aligns: Sequence[str]
    head: Sequence[Text]
    head_height: float
    rows: Sequence[Sequence[Text]]
    heights: Sequence[float]
    cells: Sequence[Sequence[Cell]]

    @property
    def height(self) -> float:
        return self.head_height + sum(self.heights)

    def between(self, start: int, stop: int) -> "Grid":
        return replace(
            self, rows=self.rows[start:stop], heights=self.heights[start:stop], cells=self.cells[start:stop]
        )


def paged(table: Table, setter: Typesetter, width: float, height: float) -> list[Grid]:
    """As few pages as it takes, about equally full."""
    looks = (*((size, False) for size in _LARGER.get(table.kind, ())), *_LOOKS)
    for size, is_inline in looks:
        if (grid := _measured(table, setter, width, size, is_inline)).height <= height:
            return [grid]
    grid = _measured(table, setter, width, 12, False)
    fewest = _pages(grid, height)
    evener = (_pages(grid, share / 20 * height) for share in range(10, 20))
    return next((pages for pages in evener if len(pages) == len(fewest)), fewest)


def squeezed(table: Table, setter: Typesetter, width: float, height: float) -> Grid:
    """On one page, with its cells cut short if need be."""
    first, *more = paged(table, setter, width, height)
    terser = [_measured(table, setter, width, 11, True, most_lines) for most_lines in (3, 2, 1) * bool(more)]
    return next((grid for grid in terser if grid.height <= height), terser[-1]) if more else first


def draw(canvas: Canvas, area: Area, grid: Grid) -> None:
    air = min(max(area.height - grid.height, 0) / len(grid.rows), _MOST_AIR)
    heights = [grid.head_height] * bool(grid.head) + [height + air for height in grid.heights]
    rows = [*filter(None, [grid.head]), *grid.rows]
    frame = canvas.slide.shapes.add_table(
        len(rows), len(grid.widths), *canvas.frame(area._replace(height=sum(heights)))
    )
    describe(frame, "Table", "")
    frame.element.xpath(".//a:tableStyleId")[0].text = _NO_STYLE
    table = frame.table
    table.first_row, table.horz_banding = bool(grid.head), False
    for column, width in zip(table.columns, grid.widths, strict=True):
        column.width = canvas.length(width)
    for place, (row, texts, height) in enumerate(zip(table.rows, rows, heights, strict=True)):
        row.height, is_head = canvas.length(height), bool(grid.head) and not place
        for across, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            cell.margin_top = cell.margin_bottom = canvas.length(_DOWN)
            cell.margin_left = canvas.length(_ACROSS * bool(across))
            cell.margin_right = canvas.length(_ACROSS * (across < len(texts) - 1))
            cell.vertical_anchor = MSO_ANCHOR.BOTTOM if is_head else MSO_ANCHOR.MIDDLE
            canvas.write(cell.text_frame, text, grid.size, grid.aligns[across])
    _rule_off(frame, rows, bool(grid.head))
    for across, column in enumerate(zip(*grid.cells, strict=True)):
        if all(isinstance(cell, Bar) for cell in column):
            over = Area(area.left + sum(grid.widths[:across]), area.top, grid.widths[across], sum(heights))
            names = [
                " ".join(run.words for text in row[:across] for each in text for run in each)
                for row in grid.rows
            ]
            bars.column_of_bars(canvas, over.inset(_ACROSS, grid.head_height, _ACROSS), grid.cells, names)


def text_of(cell: Cell, is_inline: bool = False) -> Text:
    match cell:
        case Bar():
            return []
        case Figure():
            lines = [[Run(cell.text, cell.is_bold)], [Run(cell.remark, False, palette.MUTED, True)]]
            lines = [line for line in lines if line[0].words]
            return [[*lines[0], Run("  "), *lines[1]]] if is_inline and lines[1:] else lines
        case Rule():
            chips = [condition_words.chip(each, _MOST_LEVELS) for each in cell.conditions]
            runs = [
                run
                for name, values in chips
                for run in (
                    Run("  ·  ", colour=palette.MUTED),
                    Run(f"{name}: "),
                    Run(_MINUS.sub("−", values), True),
                )
            ]
            return [
                *plain(phrases.group_name(cell), True, palette.ACCENT),
                runs[1:] or [Run(cell.text, True)],
            ]
    return [[Run(cell)]] if cell else []


def _measured(
    table: Table,
    setter: Typesetter,
    width: float,
    size: float,
    is_inline: bool,
    most_lines: int = _MOST_LINES,
) -> Grid:
    rows = [[text_of(cell, is_inline) for cell in row] for row in table.rows]
    if table.kind in _LABELLED:
        rows = [
            [[[Run(str(row[0]), True, palette.ACCENT)]], *texts[1:]]
            for row, texts in zip(table.rows, rows, strict=True)
        ]
    head: list[Text] = [[[Run(name, True, palette.MUTED, True)]] if name else [] for name in table.head]
    columns = list(zip(*table.rows, strict=True))
    are_bars = [isinstance(column[0], Bar) for column in columns]
    wanted = []
    for across, is_bar in enumerate(are_bars):
        name = setter.width(head[across], size) if head else 0
        words = str(table.head[across]).split() if head else []
        longest_word = max(
            (setter.width([[Run(word, True, is_small=True)]], size) for word in words), default=0
        )
        cells = max(setter.width(row[across], size) for row in rows)
        own = max(cells, 0.22 * width * is_bar, min(name, 130), min(longest_word, 160))
        wanted.append(own + 2 * _ACROSS + 2)
    are_figures = [bool(across) and all(map(_is_figure, column)) for across, column in enumerate(columns)]
    wordy = max(own for own, is_figure in zip(wanted, are_figures, strict=True) if not is_figure)
    widths = _shared_out(wanted, width, are_bars if any(are_bars) else [own == wordy for own in wanted])

    def fitted(texts: Sequence[Text], n_lines: int) -> tuple[list[Text], float]:
        rooms = [each - 2 * _ACROSS for each in widths]
        cut = [
            setter.fitted(t, [size], room, n_lines * LINE_HEIGHT * size)[0]
            for t, room in zip(texts, rooms, strict=True)
        ]
        tallest = max(setter.height(text, size, room) for text, room in zip(cut, rooms, strict=True))
        return cut, max(tallest, LINE_HEIGHT * size) + 2 * _DOWN + 1

    set_rows, heights = zip(*(fitted(row, most_lines) for row in rows), strict=True)
    if any(are_bars):  # A chart's rows are all equally high.
        heights = (max(heights),) * len(heights)
    head, head_height = fitted(head, 3) if head else ([], 0.0)
    aligns = ["right" if each else "left" for each in are_figures]
    return Grid(size, widths, aligns, head, head_height, set_rows, heights, table.rows)


def _is_figure(cell: Cell) -> bool:
    words = cell.text if isinstance(cell, Figure) else cell
    return isinstance(words, str) and bool(_FIGURE.match(words)) and len(words) <= 34


def _shared_out(wanted: Sequence[float], width: float, takers: Sequence[bool]) -> list[float]:
    """Narrow columns get what they want, and wide ones share the rest. Room to spare goes to the `takers`."""
    if (spare := width - sum(wanted)) >= 0:
        weights = takers if any(takers) else [True] * len(wanted)
        return [own + spare * weight / sum(weights) for own, weight in zip(wanted, weights, strict=True)]
    left, most = width, 0.0
    for place, own in enumerate(sorted(wanted)):
        if own > (most := left / (len(wanted) - place)):
            break
        left -= own
    return [min(own, most) for own in wanted]


def _pages(grid: Grid, height: float) -> list[Grid]:
    starts = [0]
    for place in range(1, len(grid.rows)):
        if grid.between(starts[-1], place + 1).height > height:
            starts.append(place)
    return [
        grid.between(start, stop) for start, stop in zip(starts, [*starts[1:], len(grid.rows)], strict=True)
    ]


def _rule_off(frame: Any, rows: Sequence[Sequence[Text]], has_head: bool) -> None:
    """A line under each row, unless the next one has no name and so belongs with it."""
    for place, row in enumerate(frame.element.xpath(".//a:tr")):
        if place + 1 < len(rows) and not rows[place + 1][0]:
            continue
        colour = f'<a:srgbClr val="{palette.GREY[1:] if has_head and not place else _FAINT}"/>'
        for properties in row.xpath("a:tc/a:tcPr"):
            properties.insert(0, drawingml(f'<a:lnB w="9525"><a:solidFill>{colour}</a:solidFill></a:lnB>'))
