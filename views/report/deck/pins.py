"""A pinned chart on a slide: native where each of its panels is plain bars, or lines and dots; else a picture."""

import io
from collections.abc import Sequence

import numpy as np

from core import wording
from core.arrays import Floats
from core.errors import InputError
from views.charts import palette
from views.findings.blocks import PinnedChart
from views.report import pinned
from views.report.deck import charts
from views.report.deck.canvas import Area, Canvas, describe
from views.report.deck.charts import BarSeries, Ruler, XySeries
from views.report.deck.typeset import plain
from views.report.number_formats import excel_day, literal
from views.report.plot import picture
from views.report.plot.model import Axis, Mark, Panel, Plot
from views.report.plot.reading import plot_of

_MOST_POINTS, _MOST_SERIES = 3_000, 40


def draw(canvas: Canvas, area: Area, chart: PinnedChart) -> None:
    try:
        plot = plot_of(pinned.figure_of(chart.pin, chart.with_rows))
    except InputError as error:
        reason = plain(pinned.omission(chart) or str(error), colour=palette.MUTED)
        canvas.text(area, *canvas.setter.fitted(reason, [16], *area[2:]), "centre", "middle")
        return
    if not _is_native(plot):
        image = io.BytesIO(picture.png(plot, area.width, area.height))
        describe(canvas.slide.shapes.add_picture(image, *canvas.frame(area)), "Picture", chart.pin["title"])
        return
    left, top, width, height = plot.inner(area.width, area.height)
    inner = Area(area.left + left, area.top + top, width, height)
    for panel in reversed(plot.panels):
        describe(_chart(canvas, area, inner, plot, panel), "Chart", chart.pin["title"])
    for words, x, y in plot.headings:
        room = Area(inner.left + x * width, inner.top + (1 - y) * height - 22, min(1 - x, 0.48) * width, 20)
        canvas.text(room, *canvas.setter.fitted(plain(words), (13, 11), *room[2:]), anchor="bottom")


def _chart(canvas: Canvas, area: Area, inner: Area, plot: Plot, panel: Panel) -> object:
    (x0, x1), (y0, y1) = panel.x.domain, panel.y.domain
    own = Area(
        inner.left + x0 * inner.width,
        inner.top + (1 - y1) * inner.height,
        (x1 - x0) * inner.width,
        (y1 - y0) * inner.height,
    )
    is_first = panel is plot.panels[0]
    is_under = not is_first and panel.x is plot.panels[0].x
    labels_y = is_first or not (is_under or panel.y is plot.panels[0].y)
    if is_first and all(each.x is panel.x for each in plot.panels):  # A strip below it goes behind it.
        own = own._replace(height=inner.bottom - own.top)
    if not is_first:  # It keeps to its own part, so that either chart can be picked.
        area = (
            own
            if is_under
            else own.inset(-60 * labels_y, 0, own.right - area.right, own.bottom - area.bottom)
        )
    draw = _bars if _is_bars(panel) else _xy
    return draw(canvas, area, own, panel, not is_under, labels_y)


def _is_native(plot: Plot) -> bool:
    first, *others = plot.panels
    is_aligned = len(others) <= 1 and all(each.x is first.x or each.y is first.y for each in others)
    return is_aligned and not plot.colour_bar and all(_is_bars(each) or _is_xy(each) for each in plot.panels)


def _is_bars(panel: Panel) -> bool:
    """Bars alone, at even steps, that start at zero or on one another."""
    first = panel.marks[0]
    if not all(mark.kind == "bars" and mark.is_upright == first.is_upright for mark in panel.marks):
        return False
    steps = np.diff(_places(panel))
    is_even = np.allclose(steps, steps[:1], rtol=0.01) and len(steps) < 100
    return is_even and not _ends(first)[:, 0].any() and "log" not in (panel.x.kind, panel.y.kind)


def _is_xy(panel: Panel) -> bool:
    kinds = {mark.kind for mark in panel.marks}
    is_small = len(panel.marks) <= _MOST_SERIES and sum(len(mark.x) for mark in panel.marks) <= _MOST_POINTS
    return (
        is_small and kinds <= {"line", "dots", "words"} and all(len(set(m.colours)) == 1 for m in panel.marks)
    )


def _bars(canvas: Canvas, area: Area, plot: Area, panel: Panel, labels_x: bool, labels_y: bool) -> object:
    first, places = panel.marks[0], _places(panel)
    sides = [(panel.x, labels_x), (panel.y, labels_y)]
    (across, labels_across), (along, labels_along) = sides if first.is_upright else sides[::-1]
    if (across.low > across.high) == first.is_upright:
        places = places[::-1]

    def spread(mark: Mark, values: Sequence[object] | Floats, gap: object) -> list:
        own = dict(zip(_centres(mark).tolist(), values, strict=False))
        return [own.get(place, gap) for place in places.tolist()]

    series = [
        BarSeries(
            mark.name,
            spread(mark, np.diff(_ends(mark)).ravel(), np.nan),
            spread(mark, mark.colours, mark.colours[0]),
        )
        for mark in panel.marks
    ]
    ticks = dict(across.ticks)
    names = [ticks.get(place, "") if across.is_named else wording.number(place) for place in places.tolist()]
    is_stacked = any(_ends(mark)[:, 0].any() for mark in panel.marks)
    thickness = 0.9 if first.is_upright else min(0.66, 36 * len(places) / plot.height)
    if not across.is_named:  # A histogram lies where its numbers say.
        half = abs(places[1] - places[0]) / 2 if len(places) > 1 else 0.5
        start, end = across.share(np.array([places.min() - half, places.max() + half])).clip(0, 1)
        plot = plot.inset(start * plot.width, 0, (1 - end) * plot.width) if first.is_upright else plot
    ruler = _ruler(along, labels_along)
    frame = charts.bar_chart(
        canvas, area, plot, names, series, ruler, thickness, is_stacked, first.is_upright
    )
    if not np.allclose(
        first.boxes[:, slice(0, 2) if first.is_upright else slice(2, 4)].mean(axis=1), _centres(first)
    ):
        frame.chart.plots[0].overlap = 0  # They stand side by side.
    frame.chart.category_axis.visible = labels_across and across.is_labelled
    if labels_across and across.title:
        charts.entitle(canvas, frame.chart.category_axis, across.title)
    for place, mark in enumerate(panel.marks):
        for below, above in mark.errors.values():
            charts.error_bars(frame.chart, place, "", spread(mark, below, 0), spread(mark, above, 0))
        if mark.words and not is_stacked:
            codes = [words and ";".join([literal(words)] * 2) for words in spread(mark, mark.words, "")]
            charts.label_numbers(canvas, frame.chart, place, codes, charts.AXIS_SIZE)
    if any(mark.name for mark in panel.marks):
        charts.legend(frame.chart, [mark.name for mark in panel.marks])
    return frame


def _xy(canvas: Canvas, area: Area, plot: Area, panel: Panel, labels_x: bool, labels_y: bool) -> object:
    """An axis's own names are labels on unseen points along it."""
    marks = [mark for mark in panel.marks if len(mark.x)]
    for axis, side, is_shown in ((panel.x, "b", labels_x), (panel.y, "l", labels_y)):
        if axis.is_named and axis.is_labelled and axis.ticks and is_shown:
            values, words = zip(*axis.ticks, strict=True)
            other = panel.y if side == "b" else panel.x
            edge = np.full(len(values), other.low + 1e-6 * (other.high - other.low))
            x, y = (np.array(values), edge) if side == "b" else (edge, np.array(values))
            marks.append(Mark("words", x, y, [palette.INK], words=words, side=side))
    series = [
        XySeries(
            mark.name,
            _shown(panel.x, mark.x).tolist(),
            _shown(panel.y, mark.y).tolist(),
            mark.colours[0],
            mark.sizes[0] * (mark.kind == "line"),
            mark.is_dashed,
            float(np.mean(mark.sizes)) * (mark.kind == "dots"),
        )
        for mark in marks
    ]
    frame = charts.xy_chart(canvas, area, plot, series, _ruler(panel.x, labels_x), _ruler(panel.y, labels_y))
    for place, mark in enumerate(marks):
        for side, (below, above) in mark.errors.items():
            charts.error_bars(frame.chart, place, side, below.tolist(), above.tolist())
        if mark.words:
            charts.label_words(canvas, frame.chart, place, mark.words, mark.side)
    if any(mark.name for mark in marks):
        charts.legend(frame.chart, [mark.name for mark in marks])
    return frame


def _ruler(axis: Axis, is_shown: bool) -> Ruler:
    low, high = _shown(axis, np.array([axis.low, axis.high])).tolist()
    is_even = not axis.is_named and axis.kind != "log" and len(axis.ticks) > 1
    step = (
        float(np.diff(_shown(axis, np.array([value for value, _ in axis.ticks[:2]])))[0]) if is_even else None
    )
    # Blank numbers keep the title clear of an axis's own names.
    is_labelled, code = is_shown and axis.is_labelled, literal(" " * 12) if axis.is_named else axis.code
    has_grid = axis.has_grid and not axis.is_named
    return Ruler(low, high, step, code, axis.title * is_shown, is_labelled, has_grid, axis.kind == "log")


def _shown(axis: Axis, values: Floats) -> Floats:
    return excel_day(values) if axis.kind == "date" else values


def _places(panel: Panel) -> Floats:
    return np.unique(np.concatenate([_centres(mark) for mark in panel.marks]))


def _centres(mark: Mark) -> Floats:
    return mark.x if mark.is_upright else mark.y


def _ends(mark: Mark) -> Floats:
    return mark.boxes[:, 2:] if mark.is_upright else mark.boxes[:, :2]
