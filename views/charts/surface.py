"""A model's fit over one or two columns, with the rows on top. Pages combine these traces freely."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core import naming
from core.arrays import Array, Floats
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.explain.plane import Axis, Plane
from views import phrases
from views.charts import figures, palette, scales
from views.charts.figure import Figure, Trace

MOST_DOTS = 700
"""More dots would hide the map under them, and each is sent with every view."""
_HIGHEST_RATIO, _PREDICTABLE_SPREAD = 3.0, 0.25
"""Single working values reach far past any prediction, so colours end at a multiple of their mean or spread."""


def value_range(data: Dataset) -> tuple[float, float]:
    """The values that take the lowest and the highest colour."""
    if data.outcome.is_class:
        return 0.0, 1.0
    if question := data.outcome.recast:
        mean = float(data.baseline[0])
        if question.counts_events:
            return 0.0, _HIGHEST_RATIO * mean or 1.0
        reach = _PREDICTABLE_SPREAD * data.mean((data.y - mean) ** 2) ** 0.5 or 1.0
        return mean - reach, mean + reach
    low, high = data.quantiles(data.y, [0.02, 0.98], np.arange(0, len(data), len(data) // 20_000 + 1))
    return (float(low), float(high)) if low < high else (float(data.y.min()), float(data.y.max()))


def _about_overall(scale: Sequence[Any], data: Dataset) -> list[Any]:
    """As in the tree: orange above the overall figure, and blue below it."""
    low, high = value_range(data)
    overall = (data.baseline[data.outcome.positive] - low) / (high - low) if low < high else 0.5
    middle = round(float(np.clip(overall, 0.02, 0.98)), 2)
    return [[middle if stop == 0.5 else stop, colour] for stop, colour in scale]


def scatter_positions(axis: Axis, data: Dataset) -> Array:
    """Where each row is drawn. Rows on one level or whole number are spread out, the same way each time."""
    positions = axis.position(data.X[:, axis.column.index])
    if axis.column.is_category or (axis.column.whole and len(axis.values) <= 25):
        spread = np.random.default_rng(axis.column.index).uniform(-0.36, 0.36, len(data))
        positions = positions + spread * (axis.edges[1] - axis.edges[0])
    return positions


def row_traces(plane: Plane, data: Dataset, sizes: Floats | None = None) -> list[Trace]:
    """Every row of `data` as a dot, one trace a class. Sample to `MOST_DOTS` first."""
    outcome, x = data.outcome, scatter_positions(plane.axes[0], data)
    if len(plane.axes) == 2:
        y = scatter_positions(plane.axes[1], data)
    elif outcome.recast:
        y = data.y.clip(*value_range(data))
    else:
        y = data.interest + outcome.is_class * np.random.default_rng(0).uniform(-0.04, 0.04, len(data))
    size = np.full(len(data), 5.0 if len(data) > 400 else 7.0) if sizes is None else sizes

    def dots(rows: Array, name: str, **marker: Any) -> Trace:
        style = {"size": size[rows].astype(np.float32), "opacity": 0.75, "line": {"width": 0}, **marker}
        trace = {"type": "scatter", "mode": "markers", "meta": figures.ROWS, "hoverinfo": "skip"}
        return {**trace, "x": x[rows], "y": y[rows], "name": name, "marker": style}

    if outcome.is_class:
        return [
            dots(data.codes == k, figures.text(label, 24), color=colour, symbol=palette.class_symbol(k))
            | {"legendgroup": f"class {k}", "showlegend": True}
            for k, (label, colour) in enumerate(
                zip(outcome.labels, palette.class_colours(outcome), strict=True)
            )
        ]
    if len(plane.axes) == 1:
        return [dots(np.arange(len(data)), "Rows", color=palette.GREY) | {"showlegend": False}]
    low, high = value_range(data)
    scale = _about_overall(palette.LOW_TO_HIGH_SOLID, data)
    shades = {"color": data.y, "colorscale": scale, "cmin": low, "cmax": high, "opacity": 0.95}
    return [dots(np.arange(len(data)), "Rows", **shades) | {"showlegend": False}]


def fit_trace(plane: Plane, estimates: Floats, data: Dataset, name: str = "Prediction") -> Trace:
    """`plane.surface(model.estimate)` as a curve over one column, or a map over two."""
    values = estimates[..., data.outcome.positive]
    if len(plane.axes) == 1:
        return curve(plane.axes[0], values, name)
    if len(data.outcome.classes) > 2:
        return _class_map(plane, estimates, data.outcome) | {"name": name}
    low, high = value_range(data)
    number = scales.hover(data.outcome)
    return cells(plane, values) | {
        "name": name,
        "zmin": low,
        "zmax": high,
        "colorscale": _about_overall(palette.LOW_TO_HIGH, data),
        "colorbar": colour_bar(data.outcome),
        "hovertemplate": f"{figures.template_text(phrases.subject(data.outcome), 40)}: %{{z:{number}}}<extra></extra>",
    }


def cells(plane: Plane, z: Floats) -> Trace:
    """A map of `z` over two columns, left blank where there are no rows."""
    x, y = (axis.edges for axis in plane.axes)
    shown = np.where(plane.empty, np.nan, z).astype(np.float32)
    return {"type": "heatmap", "x": x, "y": y, "z": shown, "hoverongaps": False}


def colour_bar(outcome: Outcome) -> dict[str, Any]:
    return titled_bar(scales.title(outcome, phrases.subject(outcome)), scales.ticks(outcome))


def titled_bar(title: str, tick_format: str) -> dict[str, Any]:
    """`title` must be safe text. It is padded, because Plotly would slip a short one in between two tick labels."""
    pad = "&nbsp;" * 16
    return {
        "title": {"text": pad + title + pad, "side": "right"},
        "tickformat": tick_format,
        "tickfont": {"size": 12},
        "thickness": 10,
        "outlinewidth": 0,
    }


def curve(axis: Axis, values: Floats, name: str, **line: Any) -> Trace:
    """Values along an axis: a line, or a dash over each level."""
    x = axis.centres
    if axis.column.is_category:
        x, values = (x[:, None] + [-0.42, 0.42, np.nan]).ravel(), np.repeat(values, 3)
    return figures.line(x, values, {"color": palette.ACCENT, "width": 3, **line}, name=name)


def plane_layout(plane: Plane, outcome: Outcome) -> dict[str, Any]:
    """`xaxis` and `yaxis` for traces on `plane`."""
    if len(plane.axes) == 2:
        yaxis = figures.axis_layout(plane.axes[1])
    else:
        yaxis = scales.axis(outcome, phrases.subject(outcome)) | (
            {"range": [-0.07, 1.07]} if outcome.is_class else {}
        )
    return {"xaxis": figures.axis_layout(plane.axes[0]), "yaxis": yaxis}


def fit_figure(plane: Plane, estimates: Floats, data: Dataset, height: int = 460) -> Figure:
    """The fit with a sample of the rows."""
    traces = [*row_traces(plane, data.sample(MOST_DOTS)), fit_trace(plane, estimates, data)]
    return figures.figure(traces, height, **plane_layout(plane, data.outcome))


def dots_caption(n_rows: int, most: int = MOST_DOTS) -> str:
    if n_rows > most:
        return f"The dots are a sample of {most:,} of the {naming.count(n_rows)}."
    return f"Each dot is one {naming.row()}."


def _class_map(plane: Plane, estimates: Floats, outcome: Outcome) -> Trace:
    """Each cell in its most likely class's colour, stronger where the model is surer."""
    n_classes = len(outcome.classes)
    scale = [
        [(k + end) / n_classes, palette.tint(colour, 0.05 + 0.4 * end)]
        for k, colour in enumerate(palette.class_colours(outcome))
        for end in (0, 1)
    ]
    z = outcome.decide(estimates) + np.clip(estimates.max(axis=-1), 0.02, 0.98)
    fixed = {"zmin": 0, "zmax": n_classes, "showscale": False, "hoverinfo": "skip"}
    return cells(plane, z) | {"colorscale": scale, **fixed}
