"""The findings' bars and lines, as native charts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple
from itertools import chain, repeat

from views.charts import palette, ticks
from views.findings.blocks import Axis, Bar, Bars, Cell, Figure, Line, Scale
from views.report.deck import charts
from views.report.deck.canvas import Area, Canvas, describe
from views.report.deck.charts import BarSeries, Ruler, XySeries
from views.report.deck.typeset import LINE_HEIGHT, Run, Text, plain
from views.report.number_formats import excel_day, format_of, literal

_MOST_ROW_HEIGHT, _MOST_THICKNESS = 125, 64
_SIZES = (18, 16, 14, 13, 12, 11, 10)
_LEAST_WIDTH_FOR_REMARKS = 480
_HEADING, _MARK_LABEL = 26, 20


def bars(canvas: Canvas, area: Area, shown: Bars, show: Callable[[float], str]) -> None:
    """Names at the left, each figure at its bar's end, and remarks in a column at the right."""
    rows, setter = shown.rows, canvas.setter
    if shown.heading:
        heading, size = setter.fitted(plain(shown.heading, True), (16, 14, 12), area.width, _HEADING)
        canvas.text(area._replace(height=_HEADING), heading, size)
        area = area.inset(top=_HEADING)
    averages = {row.bar.scale.average for row in rows if math.isfinite(row.bar.scale.average)}
    is_overall = len(averages) == 1 and averages != {0} and all(show(r.bar.value) == r.figure for r in rows)
    area = area.inset(top=_MARK_LABEL * is_overall)
    step = min(area.height / len(rows), _MOST_ROW_HEIGHT)
    area = area._replace(top=area.top + (area.height - step * len(rows)) / 3, height=step * len(rows))

    labels = [row.label.text if isinstance(row.label, Figure) else row.label for row in rows]
    remarks = [row.remark or (row.label.remark if isinstance(row.label, Figure) else "") for row in rows]
    if area.width < _LEAST_WIDTH_FOR_REMARKS:  # They go below the names.
        labels, remarks = [f"{a}\n{b}".strip() for a, b in zip(labels, remarks, strict=True)], []
    names, names_width, size = _names(canvas, labels, (0.36 if remarks else 0.4) * area.width, step)
    remarks_width = 0.0
    if any(remarks):
        remarks_width = min(
            max(setter.width(plain(each), min(size - 2, 14)) for each in remarks) + 14, 0.34 * area.width
        )
        _remarks(canvas, area.inset(left=area.width - remarks_width), remarks, min(size - 2, 14))
    frame = area.inset(right=remarks_width)
    plot = frame.inset(left=names_width + 18)

    label_width = max(setter.width(plain(row.figure, True), size) for row in rows) + 14
    low, high = _with_room([row.bar for row in rows], min(label_width / plot.width, 0.3))
    _averages(canvas, plot, [row.bar for row in rows], low, high, show if is_overall else None, label_width)
    formats = [format_of(row.bar.value, row.figure) for row in rows]
    factor = max((each.factor for each in formats if each), default=1)
    series = [
        BarSeries(
            shown.heading or "Value", [factor * r.bar.value for r in rows], [r.bar.colour for r in rows]
        )
    ]
    if any(row.bar.pale is not None for row in rows):
        pale = [palette.tint(palette.GREY, 0.3)] * len(rows)
        series.insert(0, BarSeries("By itself", [factor * (row.bar.pale or 0) for row in rows], pale))
    ruler = Ruler(factor * low, factor * high, is_labelled=False)
    drawn = charts.bar_chart(canvas, frame, plot, names, series, ruler, min(0.62, _MOST_THICKNESS / step))
    drawn.chart.value_axis.crosses_at = factor * rows[0].bar.scale.base
    canvas.style(drawn.chart.category_axis.tick_labels.font, size)
    codes = [
        own.code
        if own and own.factor == factor
        else ";".join([literal(row.figure)] * 2)
        if row.figure
        else ""
        for row, own in zip(rows, formats, strict=True)
    ]
    charts.label_numbers(canvas, drawn.chart, len(series) - 1, codes, size)
    describe(
        drawn, "Bars", "; ".join(f"{label} {row.figure}" for label, row in zip(labels, rows, strict=True))
    )


def column_of_bars(canvas: Canvas, area: Area, rows: Sequence[Sequence[Cell]], names: Sequence[str]) -> None:
    """A chart with no words, to lie over a table's rows. Bars that start at different values are a waterfall."""
    shown = [cell for row in rows for cell in row if isinstance(cell, Bar)]
    printed = [
        format_of(bar.value, cell.text)
        for row, bar in zip(rows, shown, strict=True)
        for cell in row
        if isinstance(cell, Figure) and cell.is_bold
    ]
    factor = max((each.factor for each in printed if each), default=1)
    shown = [
        Bar(Scale(*(factor * each for each in astuple(bar.scale))), factor * bar.value, bar.colour)
        for bar in shown
    ]
    low, high = _with_room(shown, 0)
    _averages(canvas, area, shown, low, high)
    colours, is_waterfall = [bar.colour for bar in shown], len({bar.scale.base for bar in shown}) > 1
    series = [BarSeries("Value", [bar.value for bar in shown], colours)]
    if is_waterfall:
        ends = [sorted((bar.scale.base, bar.value)) for bar in shown]
        series = [
            BarSeries("Start", [max(start, 0) + min(end, 0) for start, end in ends], ()),
            BarSeries("Above zero", [max(end, 0) - max(start, 0) for start, end in ends], colours),
            BarSeries("Below zero", [min(start, 0) - min(end, 0) for start, end in ends], colours),
        ]
    ruler, thickness = Ruler(low, high, is_labelled=False), min(0.6, 20 * len(shown) / area.height)
    drawn = charts.bar_chart(canvas, area, area, names, series, ruler, thickness, is_waterfall)
    drawn.chart.category_axis.visible = False
    drawn.chart.value_axis.crosses_at = 0 if is_waterfall else shown[0].scale.base
    describe(drawn, "Bars", "The table's figures as bars.")


def line(canvas: Canvas, area: Area, shown: Line, names: Sequence[str]) -> None:
    across, up = shown.axes
    x, y = _ruler(across, False), _ruler(up, True, "" if up.title else shown.description)
    if (own := format_of(up.high, shown.up_labels[-1])) and own.code.startswith('"'):
        y = y._replace(
            code=own.code[: own.code.rindex('"', 0, own.code.index("0")) + 1] + y.code
        )  # Its currency.
    series = [
        XySeries(
            name,
            _values(across, each.across),
            _values(up, each.up),
            each.colour,
            0.75 if each.is_faint else 2.25,
        )
        for name, each in zip(chain(names, repeat("Likely range")), shown.strokes, strict=False)
    ]
    if math.isfinite(shown.mark):
        series.append(
            XySeries("Mark", _values(across, [shown.mark] * 2), [y.low, y.high], palette.GREY, 1.25, True)
        )
    numbers_width = max(canvas.setter.width(plain(label), charts.AXIS_SIZE) for label in shown.up_labels)
    plot = area.inset(numbers_width + 48, 8, 34, 48)
    describe(charts.xy_chart(canvas, area, plot, series, x, y), "Lines", shown.description)


def _values(axis: Axis, places: Sequence[float]) -> list[float]:
    values = [axis.low + place * (axis.high - axis.low) for place in places]
    return [excel_day(each) for each in values] if axis.kind == "date" else values


def _ruler(axis: Axis, is_upright: bool, title: str = "") -> Ruler:
    title = axis.title or title
    low, high = _values(axis, (0, 1))
    if axis.kind == "date":
        return Ruler(low, high, (high - low) / 6, ticks.date_code(high - low), title)
    marks = ticks.around(low, high)
    code = ticks.number_code(marks, axis.kind == "share")
    return Ruler(marks[0], marks[-1], marks[1] - marks[0], code, title, has_grid=is_upright)


def _names(
    canvas: Canvas, labels: Sequence[str], width: float, height: float
) -> tuple[list[str], float, float]:
    """Broken into lines here, since a chart would cut a long name short. With their width and size."""
    setter = canvas.setter
    size = next(
        (
            s
            for s in _SIZES
            if all(setter.height(plain(each), s, width) <= min(height - 4, 2.5 * s) for each in labels)
        ),
        _SIZES[-1],
    )
    room = max(height - 2, LINE_HEIGHT * size)
    texts = [setter.fitted(plain(label) or [[Run("")]], [size], width, room)[0] for label in labels]
    names = ["\n".join(line for each in text for line in setter.lines(each, size, width)) for text in texts]
    return names, max(setter.width(plain(name), size) for name in names), size


def _remarks(canvas: Canvas, area: Area, remarks: Sequence[str], size: float) -> None:
    step = area.height / len(remarks)
    for place, remark in enumerate(remarks):
        if remark:
            room = Area(area.left + 10, area.top + place * step, area.width - 10, step)
            text: Text = plain(remark, colour=palette.MUTED)
            canvas.text(
                room, *canvas.setter.fitted(text, (size, min(size, 11)), room.width, step), "right", "middle"
            )


def _with_room(shown: Sequence[Bar], share: float) -> tuple[float, float]:
    """The axis's ends, with `share` of it left for labels on each side that a bar points to."""
    low, high = min(bar.scale.left for bar in shown), max(bar.scale.right for bar in shown)
    points_left = any(bar.value < bar.scale.base for bar in shown)
    points_right = any(bar.value >= bar.scale.base for bar in shown)
    room = share * (high - low or 1) / (1 - share * (points_left + points_right))
    return low - room * points_left, max(high + room * points_right, low + 1e-12)


def _averages(
    canvas: Canvas,
    plot: Area,
    shown: Sequence[Bar],
    low: float,
    high: float,
    show: Callable[[float], str] | None = None,
    label_width: float = 0,
) -> None:
    """An upright line behind the bars, named if `show` is given. It breaks where it would cross a bar's label."""

    def across(value: float) -> float:
        return plot.left + plot.width * (value - low) / (high - low)

    step, pieces = plot.height / len(shown), list[tuple[float, float, float]]()
    for place, bar in enumerate(shown):
        average, top = bar.scale.average, plot.top + place * step
        beyond = (across(average) - across(bar.value)) * (1 if bar.value >= bar.scale.base else -1)
        reach = max(step / 2 - 13, 0)
        spans = [(0, reach), (step - reach, step)] if 0 < beyond < label_width - 8 else [(0, step)]
        for start, end in spans * math.isfinite(average):
            goes_on = pieces and pieces[-1][0] == average and math.isclose(pieces[-1][2], top + start)
            pieces.append((average, pieces.pop()[1] if goes_on else top + start, top + end))
    for average, start, end in pieces:
        mark = canvas.line((across(average), start), (across(average), end))
        canvas.stroke(mark.line, palette.MUTED, 1, is_dashed=average != 0)
    if show:
        words = plain(f"Overall: {show(shown[0].scale.average)}", colour=palette.MUTED)
        width = canvas.setter.width(words, 12) + 8
        left = min(across(shown[0].scale.average) - width / 2, plot.right - width)
        canvas.text(Area(left, plot.top - _MARK_LABEL, width, _MARK_LABEL - 4), words, 12, "centre", "bottom")
