"""A tree's partition: its regions over two columns, or its steps over one, with the rows on top."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from core import naming, wording
from core.data.dataset import Dataset
from core.explain.plane import Axis, Plane
from core.methods.cart import TreeModel
from core.tree.inspect.partition import Partition, Region, Span, missing_strip
from views.charts import figures, margins, palette, surface
from views.charts.figure import Figure, Trace
from views.tree.diagram import TreeDiagram

MOST_DOTS = 300
Box = tuple[Span, Span]


def figure(
    model: TreeModel, partition: Partition, dots: Dataset, diagram: TreeDiagram, height: int
) -> Figure:
    """Each region is a bar, so that a click anywhere in it comes back with its node as `customdata`.

    It has the figure and the colour of its box in `diagram`.
    """
    layout = axes_layout(partition.plane, dots)
    traces = [*dot_traces(partition.plane, dots), *region_traces(model, partition, layout, diagram)]
    if model.lines and len(partition.plane.axes) == 2:
        slopes = surface.fit_trace(partition.plane, partition.plane.surface(model.estimate), dots)
        traces.append(slopes | {"hovertemplate": None, "hoverinfo": "skip"})
    # Over one column a solid outline would be taken for the prediction.
    line = {"color": palette.ACCENT, "width": 4, "dash": "solid" if len(partition.plane.axes) == 2 else "dot"}
    outlines = [
        {
            "type": "rect",
            "x0": x.start,
            "x1": x.stop,
            "y0": y.start,
            "y1": y.stop,
            "line": line,
            "name": "selected",
        }
        for x, y in (_boxes(partition.selected, layout) if partition.selected.node else ())
    ]
    legend = {"itemclick": False, "itemdoubleclick": False, "itemsizing": "constant", "font": {"size": 12}}
    has_legend = model.outcome.width <= figures.MOST_IN_SMALL_LEGEND
    if (margins.has_short_legend(model.outcome) or not has_legend) and not model.lines:
        layout = margins.fixed(**layout, largest=np.abs(layout["yaxis"]["range"]).max())
    layout |= {"legend": legend} if has_legend else {"showlegend": False}
    return figures.figure(traces, height, **layout, shapes=outlines, dragmode=False)


def caption(partition: Partition, model: TreeModel, n_dots: int, n_rows: int) -> str:
    """What the slice holds fixed, and which rows the dots are."""
    plane, words = partition.plane, []
    if model.lines:
        words.append(plane.caption([*partition.held, *(c for c in model.schema if c not in partition.held)]))
    elif partition.held:
        named = [f"{wording.shorten(c.name)} is {c.show(plane.anchor[c.index])}" for c in partition.held]
        named[3:] = [f"{len(named) - 3} more columns are fixed"] if len(named) > 4 else named[3:]
        words.append(f"A slice where {wording.listing(named)}.")
    rows = f"{naming.count(n_rows)} in these regions"
    words.append(f"Dots: {n_dots:,} of the {rows}." if n_dots < n_rows else f"Dots: the {rows}.")
    if not all(model.tree.is_leaf[region.node] for region in partition.regions):
        words.append("The finest cuts are not drawn.")
    return " ".join(words).strip()


def axes_layout(plane: Plane, dots: Dataset) -> dict[str, Any]:
    """Both axes with a fixed range, which takes in the strip for missing values."""
    layout = surface.plane_layout(plane, dots.outcome)
    if len(plane.axes) == 1 and not dots.outcome.is_class:
        low, high = (dots.y.min(), dots.y.max()) if len(dots) else (0.0, 1.0)
        margin = 0.08 * (high - low) or 0.5 * abs(high) or 1
        layout["yaxis"] |= {"range": [low - margin, high + margin], "showgrid": False}
    for name, axis in zip(("xaxis", "yaxis"), plane.axes, strict=False):
        if strip := missing_strip(axis):
            layout[name] |= {"range": [axis.edges[0], strip.stop], **_ticks_up_to(axis, strip)}
    return {name: each | {"fixedrange": True} for name, each in layout.items()}


def _ticks_up_to(axis: Axis, strip: Span) -> dict[str, Any]:
    """Round ticks that end where the values do, and one that names the strip."""
    start, stop = axis.edges[[0, -1]] / axis.position(np.ones(1))
    step = margins.round_step(stop - start, 2 if axis.column.kind == "date" else 4)
    step = max(step, 1) if axis.column.whole else step
    values = np.arange(np.ceil(start / step), (stop - 0.2 * step) / step) * step
    return {
        "tickvals": [*axis.position(values), (strip.start + strip.stop) / 2],
        "ticktext": [*(axis.column.show(value) for value in values), "missing"],
    }


def dot_traces(plane: Plane, dots: Dataset) -> list[Trace]:
    X = dots.X.copy()
    for axis in plane.axes:
        if strip := missing_strip(axis):
            values, unit = X[:, axis.column.index], axis.position(np.ones(1))
            across = np.random.default_rng(axis.column.index).uniform(0.2, 0.8, len(X))
            values[values * unit > axis.edges[-1]] = np.inf
            np.copyto(
                values, (strip.start + across * (strip.stop - strip.start)) / unit, where=np.isnan(values)
            )
    sizes = np.full(len(X), 4.5 if len(X) > MOST_DOTS else 5.5)
    traces = surface.row_traces(plane, replace(dots, X=X), sizes)
    return [trace | {"marker": trace["marker"] | {"opacity": 0.55}} for trace in traces]


def region_traces(
    model: TreeModel, partition: Partition, layout: dict[str, Any], diagram: TreeDiagram
) -> list[Trace]:
    """The regions and their labels, and over one column the prediction too."""
    plane = partition.plane
    boxes = [(region.node, box) for region in partition.regions for box in _boxes(region, layout)]
    lit = model.tree.branch(partition.selected.node if partition.selected.is_visible else 0)
    shaded = len(plane.axes) == 1 or not model.lines
    fills = [(*diagram.fill(node), 1 if lit[node] else 0.35) for node, _ in boxes]
    strength = shaded * (0.5 if len(plane.axes) == 1 else 1)
    bars = {
        "type": "bar",
        "x": [(x.start + x.stop) / 2 for _, (x, _) in boxes],
        "width": [x.stop - x.start for _, (x, _) in boxes],
        "base": [y.start for _, (_, y) in boxes],
        "y": [y.stop - y.start for _, (_, y) in boxes],
        "customdata": [node for node, _ in boxes],
        "hovertext": [hover(diagram, node) for node, _ in boxes],
        "hoverinfo": "text",
        "showlegend": False,
        "marker": {
            "color": [palette.tint(colour, opacity * light * strength) for colour, opacity, light in fills],
            "line": {"color": palette.GREY, "width": 1},
        },
    }
    traces = [bars, _labels(diagram, boxes, layout, at_top=len(plane.axes) == 1)]
    if len(plane.axes) == 1:
        return [*traces, _steps(model, partition)]
    return traces


def _boxes(region: Region, layout: dict[str, Any]) -> list[Box]:
    bottom, top = layout["yaxis"]["range"]
    ups = region.spans[1] if len(region.spans) == 2 else [Span(bottom, top, np.nan, np.nan)]
    return list(product(region.spans[0], ups))


def hover(diagram: TreeDiagram, node: int) -> str:
    conditions = diagram.tree.rule(node, diagram.schema).conditions
    lines = [figures.text(condition.brief, 48) for condition in conditions[-5:]]
    rows = naming.count(diagram.tree.n_rows[node])
    return "<br>".join([f"<b>{figures.text(diagram.figure(node))}</b>, {rows}", *lines])


def _labels(
    diagram: TreeDiagram, boxes: list[tuple[int, Box]], layout: dict[str, Any], at_top: bool
) -> Trace:
    """Each region's figure, where there is room for it."""
    across, up = (np.ptp(layout[name]["range"]) for name in ("xaxis", "yaxis"))
    labelled = [
        (words, x, y)
        for node, (x, y) in boxes
        if (x.stop - x.start) / across > 0.022 * len(words := diagram.figure(node)) + 0.01
        and (y.stop - y.start) / up > 0.07
    ]
    return {
        "type": "scatter",
        "mode": "text",
        "uid": figures.LABELS,
        "x": [(x.start + x.stop) / 2 for _, x, _ in labelled],
        "y": [y.stop - 0.07 * up if at_top else (y.start + y.stop) / 2 for _, _, y in labelled],
        "text": [figures.text(words) for words, _, _ in labelled],
        "textfont": {"size": 13, "weight": 700, "shadow": "auto"},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _steps(model: TreeModel, partition: Partition) -> Trace:
    """The prediction along one column: level in each region, or sloped where leaves are linear."""
    axis, anchor = partition.plane.axes[0], partition.plane.anchor
    spans = sorted((span for region in partition.regions for span in region.spans[0]), key=lambda s: s.start)
    X = np.tile(anchor, (2 * len(spans), 1))
    X[:, axis.column.index] = [value for span in spans for value in (span.first, span.last)]
    x, y = list[float](), list[float]()
    for span, (first, last) in zip(spans, model.interest(X).reshape(-1, 2), strict=True):
        if axis.column.is_category or np.isnan(span.first):
            x, y = [*x, np.nan, span.start, span.stop], [*y, np.nan, first, last]
        else:
            x += [span.start, *axis.position(np.array([span.first, span.last])), span.stop]
            y += [first, first, last, last]
    return figures.line(x, y, {"color": palette.ACCENT, "width": 3}, name="Prediction", hoverinfo="skip")
