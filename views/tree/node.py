"""Pictures of one node's rows: a column's spread with the cut marked, and the gain at every cut."""

from typing import Any

import numpy as np

from core import naming, wording
from core.data.dataset import Dataset
from core.explain.plane import Axis
from core.tree.inspect.nodes import GainCurve, Spread
from core.tree.inspect.partition import border, children_of
from core.tree.split import Split
from views import phrases
from views.charts import figures, margins, palette, surface
from views.charts.figure import Figure

_MOST_LEVEL_TICKS = 14


def spread_figure(spread: Spread, rows: Dataset, split: Split, height: int = 280) -> Figure:
    """A histogram coloured by the outcome. A dashed line marks a two-way `split`."""
    axis, outcome = spread.axis, rows.outcome
    bars = {"type": "bar", "x": axis.centres, "width": 0.92 * (axis.edges[1] - axis.edges[0])}
    if outcome.is_class:
        colours, order = (
            palette.class_colours(outcome),
            np.argsort(np.arange(outcome.width) != outcome.positive),
        )
        traces = [
            bars
            | {
                "y": spread.counts[:, k],
                "name": figures.text(outcome.labels[k], 16),
                "marker": {"color": colours[k]},
            }
            for k in order
            if spread.counts[:, k].any()
        ]
    else:
        low, high = surface.value_range(rows)
        shades = {"color": spread.rates, "cmin": low, "cmax": high, "colorscale": palette.LOW_TO_HIGH_SOLID}
        hover = figures.counted("y") + ", average %{marker.color:,.4~r}<extra></extra>"
        marker = shades | {"colorbar": surface.colour_bar(outcome)}
        traces = [bars | {"y": spread.counts[:, 0], "marker": marker, "hovertemplate": hover}]
    layout: dict[str, Any] = {
        "xaxis": figures.axis_layout(axis) | {"fixedrange": True},
        "yaxis": {
            "title": {"text": figures.text(naming.rows_title())},
            "tickformat": ",d",
            "fixedrange": True,
        },
    }
    if outcome.is_class and margins.has_short_legend(outcome):
        layout = margins.fixed(**layout, largest=spread.counts.sum(axis=1).max())
    return figures.figure(
        traces,
        height,
        barmode="stack",
        showlegend=outcome.is_class and len(traces) <= figures.MOST_IN_SMALL_LEGEND,
        legend={"traceorder": "normal"},
        **layout,
        shapes=[_cut_line(place) for place in _borders(axis, split)],
    )


def _borders(axis: Axis, split: Split) -> list[float]:
    if not axis.column.is_category:
        return [border(axis, split.cut)] if np.isfinite(split.cut) else []
    if split.n_children > 2:
        return []
    return axis.edges[1:-1][np.diff(children_of(split, axis.values)) != 0].tolist()


def _cut_line(place: float) -> dict[str, Any]:
    return figures.upright(place, color=palette.ACCENT, width=3, dash="dash")


def spread_caption(spread: Spread) -> str:
    beyond = "with a rare level" if spread.axis.column.is_category else "far outside this range"
    left_out = [(spread.n_missing, "without a value"), (spread.n_beyond, beyond)]
    parts = [f"{naming.count(n)} {why}" for n, why in left_out if n]
    return f"Not drawn: {wording.listing(parts)}." if parts else ""


def gain_trace(curve: GainCurve, name: str = "Gain", colour: str = palette.ACCENT) -> dict[str, Any]:
    """The curve, with its best cut marked."""
    column = curve.column
    x: Any = (
        np.arange(len(curve.gains))
        if column.is_category
        else column.decode(curve.below / 2 + curve.above / 2)
    )
    between = zip(map(column.show, curve.below), map(column.show, curve.above), strict=True)
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": x,
        "y": curve.gains,
        "line": palette.stroke(colour) | {"width": 2},
        "marker": {
            "size": np.where(curve.gains == curve.gains.max(), 11, 7 if len(x) < 30 else 2),
            "opacity": 1,
            "line": {"width": 0},
        },
        "text": [f"{figures.text(below, 24)} | {figures.text(above, 24)}" for below, above in between],
        "hovertemplate": "%{text}: gains %{y:.1%}<extra></extra>",
    }


def gain_figure(curve: GainCurve, cut: float | None = None, height: int = 210) -> Figure:
    """The gain at every cut, with a line at the `cut` that is in use."""
    column, trace = curve.column, gain_trace(curve)
    if cut is not None and column.whole:
        cut = np.floor(cut) + 0.5
    title = figures.text(phrases.column(column), 30)
    xaxis: dict[str, Any] = {"title": {"text": f"Cut of {title}", "standoff": 8}, "fixedrange": True}
    if column.is_category:
        few = len(curve.gains) <= _MOST_LEVEL_TICKS
        labels = [figures.text(column.show(level), 12) for level in curve.below]
        xaxis |= {"tickvals": trace["x"], "ticktext": labels} if few else {"showticklabels": False}
        xaxis["title"]["text"] = f"Last level of {title} on the low side"
    yaxis = {"title": {"text": "Gain"}, "tickformat": ".2~%", "rangemode": "tozero", "fixedrange": True}
    return figures.figure(
        [trace],
        height,
        hovermode="x",
        dragmode=False,
        **margins.fixed(xaxis, yaxis, top=8),
        shapes=[] if cut is None else [_cut_line(column.decode(np.array([cut])).tolist()[0])],
    )
