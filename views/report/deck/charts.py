"""Native charts. Each holds its real numbers, and its plot lies at a set place, so that other shapes can line up."""

import math
from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import (
    XL_AXIS_CROSSES,
    XL_CHART_TYPE,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)

from core import wording
from views.charts import palette
from views.report.deck.canvas import Area, Canvas, drawingml, paint
from views.report.deck.typeset import printable

AXIS_SIZE = 12
_GRID = palette.tint(palette.GREY, 0.22)


class Ruler(NamedTuple):
    """An axis of numbers."""

    low: float
    high: float
    step: float | None = None
    code: str = "General"
    title: str = ""
    is_labelled: bool = True
    has_grid: bool = False
    is_log: bool = False


class BarSeries(NamedTuple):
    name: str
    values: Sequence[float]
    colours: Sequence[str]
    """One for each bar. With none, the series only holds others up."""


class XySeries(NamedTuple):
    name: str
    """With none, it is not in the legend."""
    x: Sequence[float]
    y: Sequence[float]
    colour: str = ""
    width: float = 0
    """Of its line."""
    is_dashed: bool = False
    dot: float = 0
    """The size of its markers."""


def bar_chart(
    canvas: Canvas,
    area: Area,
    plot: Area,
    categories: Sequence[str],
    series: Sequence[BarSeries],
    ruler: Ruler,
    thickness: float,
    is_stacked: bool = False,
    is_upright: bool = False,
) -> Any:
    """The graphic frame. Unless stacked, later series cover earlier ones. `thickness` is a share of a row."""
    data = CategoryChartData()
    data.categories = [_as_text(each) for each in categories]
    for each in series:
        data.add_series(_as_text(each.name), _cells(each.values))
    kind = f"{'COLUMN' if is_upright else 'BAR'}_{'STACKED' if is_stacked else 'CLUSTERED'}"
    frame = _chart(canvas, XL_CHART_TYPE[kind], data, area, plot)
    chart = frame.chart
    bars, names = chart.plots[0], chart.category_axis
    bars.gap_width, bars.overlap = min(round(100 / thickness - 100), 500), 100
    bars.vary_by_categories = False
    for drawn, each in zip(bars.series, series, strict=True):
        drawn.invert_if_negative = False
        if not each.colours:
            drawn.format.fill.background()
            continue
        paint(drawn.format.fill, each.colours[0])
        for place, colour in enumerate(each.colours):
            if colour != each.colours[0]:
                paint(drawn.points[place].format.fill, colour)
    for index in chart.element.xpath(".//c:dPt/c:idx"):  # A point does not inherit this from its series.
        index.addnext(drawingml('<c:invertIfNegative val="0"/>'))
    _rule(canvas, chart.value_axis, ruler)
    names.reverse_order, names.major_tick_mark = not is_upright, XL_TICK_MARK.NONE
    names.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    names.format.line.fill.background()
    if not is_upright:  # Rows run from the top down, which would put the numbers on top.
        chart.element.xpath(".//c:valAx/c:crosses")[0].set("val", "max")
    return frame


def xy_chart(canvas: Canvas, area: Area, plot: Area, series: Sequence[XySeries], x: Ruler, y: Ruler) -> Any:
    """The graphic frame. A NaN leaves a gap in a line."""
    data, longest = XyChartData(), max(len(each.x) for each in series)
    for each in series:
        points = data.add_series(_as_text(each.name))
        for point in zip(_cells(each.x), _cells(each.y), strict=True):
            points.add_data_point(*((None, None) if None in point else point))
        for _ in range(longest - len(each.x)):  # LibreOffice loses a series that a longer one follows.
            points.add_data_point(None, None)
    frame = _chart(canvas, XL_CHART_TYPE.XY_SCATTER_LINES, data, area, plot)
    chart = frame.chart
    for drawn, each in zip(chart.plots[0].series, series, strict=True):
        if each.width:
            canvas.stroke(drawn.format.line, each.colour, each.width, each.is_dashed)
        else:
            drawn.format.line.fill.background()
        drawn.marker.style = XL_MARKER_STYLE.CIRCLE if each.dot else XL_MARKER_STYLE.NONE
        if each.dot:
            drawn.marker.size = min(max(round(canvas.length(each.dot).pt), 2), 72)
            paint(drawn.marker.format.fill, each.colour)
            drawn.marker.format.line.fill.background()
    for axis, ruler in ((chart.category_axis, x), (chart.value_axis, y)):
        _rule(canvas, axis, ruler)
        axis.crosses = XL_AXIS_CROSSES.MINIMUM if ruler.low < ruler.high else XL_AXIS_CROSSES.MAXIMUM
    canvas.stroke(chart.category_axis.format.line, palette.GREY, 0.75)
    return frame


def legend(chart: Any, names: Sequence[str]) -> None:
    """Above the plot, for the series that have a name."""
    chart.has_legend = True
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    position = chart.element.xpath(".//c:legendPos")[0]
    for place in reversed([place for place, name in enumerate(names) if not name]):
        position.addnext(
            drawingml(f'<c:legendEntry><c:idx val="{place}"/><c:delete val="1"/></c:legendEntry>')
        )


def entitle(canvas: Canvas, axis: Any, title: str) -> None:
    run = axis.axis_title.text_frame.paragraphs[0].add_run()
    run.text = printable(wording.shorten(title, 70))
    canvas.style(run.font, AXIS_SIZE, palette.MUTED)


def label_numbers(canvas: Canvas, chart: Any, series: int, codes: Sequence[str], size: float) -> None:
    """Print each bar's value at its end, in a number format of its own. A bar with none gets no label."""
    backing = '<c:spPr><a:solidFill><a:schemeClr val="bg1"/></a:solidFill></c:spPr>'
    type_ = f"<c:txPr><a:bodyPr wrap='none'/><a:p><a:pPr>{_type(canvas, 'defRPr', size, True)}</a:pPr></a:p></c:txPr>"
    labels = {
        place: f'<c:numFmt formatCode="{escape(printable(code))}" sourceLinked="0"/>{backing}{type_}'
        '<c:dLblPos val="outEnd"/>'
        for place, code in enumerate(codes)
        if code
    }
    _label(chart, series, labels)


def label_words(canvas: Canvas, chart: Any, series: int, words: Sequence[str], side: str) -> None:
    """Write `words` on the `side` of each point: "t", "b", "l", "r" or "ctr"."""

    def rich(each: str) -> str:
        run = f"<a:r>{_type(canvas, 'rPr', AXIS_SIZE, False)}<a:t>{escape(printable(each))}</a:t></a:r>"
        return (
            f'<c:tx><c:rich><a:bodyPr wrap="none"/><a:p>{run}</a:p></c:rich></c:tx><c:dLblPos val="{side}"/>'
        )

    _label(chart, series, {place: rich(each) for place, each in enumerate(words) if each})


def error_bars(chart: Any, series: int, along: str, below: Sequence[float], above: Sequence[float]) -> None:
    """`along` is "x" or "y" in a scatter chart, and empty in a bar chart."""

    def numbers(name: str, values: Sequence[float]) -> str:
        known = [(place, value) for place, value in enumerate(values) if math.isfinite(value)]
        points = "".join(f'<c:pt idx="{place}"><c:v>{value}</c:v></c:pt>' for place, value in known)
        return f'<c:{name}><c:numLit><c:ptCount val="{len(values)}"/>{points}</c:numLit></c:{name}>'

    direction = f'<c:errDir val="{along}"/>' if along else ""
    line = f'<a:ln w="15875"><a:solidFill><a:srgbClr val="{palette.GREY[1:]}"/></a:solidFill></a:ln>'
    chart.element.xpath(".//c:ser/*[self::c:cat or self::c:xVal]")[series].addprevious(
        drawingml(
            f'<c:errBars>{direction}<c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="1"/>'
            f"{numbers('plus', above)}{numbers('minus', below)}<c:spPr>{line}</c:spPr></c:errBars>"
        )
    )


def _chart(canvas: Canvas, kind: XL_CHART_TYPE, data: Any, area: Area, plot: Area) -> Any:
    frame = canvas.slide.shapes.add_chart(kind, *canvas.frame(area), data)
    chart = frame.chart
    chart.has_title = chart.has_legend = False
    canvas.style(chart.font, AXIS_SIZE)
    shares = {
        "x": (plot.left - area.left) / area.width,
        "y": (plot.top - area.top) / area.height,
        "w": plot.width / area.width,
        "h": plot.height / area.height,
    }
    place = "".join(f'<c:{name} val="{share:.5f}"/>' for name, share in shares.items())
    plot_area = chart.element.xpath(".//c:plotArea")[0]
    for automatic in chart.element.xpath(".//c:plotArea/c:layout"):
        plot_area.remove(automatic)
    modes = '<c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
    plot_area.insert(0, drawingml(f"<c:layout><c:manualLayout>{modes}{place}</c:manualLayout></c:layout>"))
    clear = "<c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>"
    plot_area.append(drawingml(clear))
    chart.element.xpath("c:chart")[0].addnext(drawingml(clear))
    return frame


def _rule(canvas: Canvas, axis: Any, ruler: Ruler) -> None:
    axis.minimum_scale, axis.maximum_scale = sorted((ruler.low, ruler.high))
    axis.reverse_order, axis.major_unit = ruler.low > ruler.high, ruler.step
    axis.major_tick_mark, axis.has_major_gridlines = XL_TICK_MARK.NONE, ruler.has_grid
    axis.format.line.fill.background()
    axis.tick_label_position = (
        XL_TICK_LABEL_POSITION.NEXT_TO_AXIS if ruler.is_labelled else XL_TICK_LABEL_POSITION.NONE
    )
    axis.tick_labels.number_format = ruler.code
    canvas.style(axis.tick_labels.font, AXIS_SIZE, palette.MUTED)
    if ruler.has_grid:
        canvas.stroke(axis.major_gridlines.format.line, _GRID, 0.75)
    if ruler.is_log:
        axis.format.element.xpath("c:scaling")[0].insert(0, drawingml('<c:logBase val="10"/>'))
    if ruler.title:
        entitle(canvas, axis, ruler.title)


def _label(chart: Any, series: int, labels: dict[int, str]) -> None:
    def showing(value: int) -> str:
        others = "".join(
            f'<c:show{name} val="0"/>' for name in ("CatName", "SerName", "Percent", "BubbleSize")
        )
        return f'<c:showLegendKey val="0"/><c:showVal val="{value}"/>{others}'

    points = "".join(
        f'<c:dLbl><c:idx val="{place}"/>{own}{showing(1)}</c:dLbl>' for place, own in labels.items()
    )
    following = chart.element.xpath(".//c:ser")[series].xpath("c:errBars | c:cat | c:xVal")[0]
    following.addprevious(drawingml(f"<c:dLbls>{points}{showing(0)}</c:dLbls>"))


def _type(canvas: Canvas, element: str, size: float, is_bold: bool) -> str:
    ink = '<a:solidFill><a:schemeClr val="tx1"/></a:solidFill>'
    return f'<a:{element} sz="{canvas.length(size).centipoints}" b="{is_bold:d}">{ink}</a:{element}>'


def _cells(values: Sequence[float]) -> list[float | None]:
    return [float(value) if math.isfinite(value) else None for value in values]


def _as_text(words: str) -> str:
    """python-pptx would write "=1+1" into the chart's workbook as a formula, and an address as a link."""
    words = "\n".join(map(printable, words.split("\n")))
    return f" {words}" if words[:1] in "={" or ":" in words.partition(" ")[0] else words
