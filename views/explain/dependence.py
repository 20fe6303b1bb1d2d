"""Partial dependence as a sentence and a picture."""

import numpy as np

from core import naming
from core.data.outcome import Outcome
from core.data.statements import statement
from core.explain.dependence import Dependence
from core.explain.plane import MOST_LEVELS, Axis
from views import phrases
from views.charts import figures, palette, scales, surface
from views.charts.figure import Figure, Trace

HEIGHT = 430


def dependence_sentence(dependence: Dependence, outcome: Outcome) -> str:
    values = dependence.average[..., outcome.positive]
    what = phrases.predicted(outcome)

    def place(flat: np.intp) -> str:
        cell = reversed(np.unravel_index(flat, values.shape))
        pairs = zip(dependence.axes, cell, strict=True)
        return " and ".join(statement(axis.column, _value_words(axis, k)) for axis, k in pairs)

    low, high = phrases.show_prediction(outcome)(values.min()), phrases.show_prediction(outcome)(values.max())
    if low == high:
        names = " or ".join(phrases.column(axis.column) for axis in dependence.axes)
        return f"On average the predicted {what} stays at {low}, whatever the value of {names}."
    return (
        f"On average the predicted {what} is highest ({high}) where {place(values.argmax())}, "
        f"and lowest ({low}) where {place(values.argmin())}."
    )


def _value_words(axis: Axis, place: np.intp) -> str:
    column, value = axis.column, axis.values[place]
    if column.is_category or (column.whole and (np.diff(axis.values) == 1).all()):
        return "missing" if np.isnan(value) else column.show(value)
    return f"about {column.show(round(value) if column.whole else value)}"


def dependence_caption(dependence: Dependence) -> str:
    cut = [axis for axis in dependence.axes if len(axis.column.levels) > MOST_LEVELS]
    levels = f" Only the {MOST_LEVELS} most common levels are drawn." if cut else ""
    return f"{dependence.note()}{levels} It describes the model, not what would happen if the value changed."


def dependence_figure(dependence: Dependence, outcome: Outcome, single_rows: bool = True) -> Figure:
    """A curve over one column, above the count of rows at each value; or a map over two columns."""
    if len(dependence.axes) == 2:
        return _map(dependence, outcome)
    (axis,) = dependence.axes
    number = scales.hover(outcome)
    average = surface.curve(axis, dependence.average[:, outcome.positive], "Average", width=4)
    counts = {
        "type": "bar",
        "x": axis.centres,
        "y": dependence.counts,
        "yaxis": "y2",
        "showlegend": False,
        "marker": {"color": palette.tint(palette.GREY, 0.55)},
        "hovertemplate": figures.counted("y") + "<extra></extra>",
    }
    traces = [average | {"hovertemplate": f"%{{y:{number}}}<extra></extra>"}, counts]
    if dependence.when_missing is not None:
        gap = np.full(len(axis.values), dependence.when_missing)
        traces.append(surface.curve(axis, gap, "Average when it is missing", width=2, dash=palette.DASHED))
    # Left to itself, the axis of a flat line would zoom in on rounding errors.
    is_flat = np.ptp(dependence.curves) <= 1e-9 * np.abs(dependence.curves).max()
    what = (
        f"Chance of {phrases.subject(outcome)}"
        if outcome.is_class
        else f"Predicted {naming.column(outcome.name)}"
    )
    return figures.figure(
        [_single_rows(dependence), *traces] if single_rows else traces,
        HEIGHT,
        showlegend=True,
        bargap=0.16,
        xaxis=figures.axis_layout(axis) | {"anchor": "y2"},
        yaxis={
            **scales.axis(outcome, what),
            "domain": [0.14, 1],
            "rangemode": "tozero" if is_flat else "normal",
        },
        yaxis2={
            "domain": [0, 0.11],
            "title": {"text": figures.text(naming.rows_title())},
            "showticklabels": False,
            "showgrid": False,
        },
    )


def _single_rows(dependence: Dependence) -> Trace:
    """All the individual curves as one trace, with a gap after each."""
    curves = dependence.curves
    x = np.tile(np.append(dependence.axes[0].centres, np.nan), len(curves))
    y = np.column_stack([curves, np.full(len(curves), np.nan)]).ravel()
    line = {"color": palette.tint(palette.GREY, 0.35), "width": 1}
    return figures.line(
        x,
        y,
        line,
        name=figures.text(naming.count(len(curves), "single")),
        hoverinfo="skip",
        meta=figures.ROWS,
    )


def _map(dependence: Dependence, outcome: Outcome) -> Figure:
    x, y = dependence.axes
    bar, number = surface.colour_bar(outcome), scales.hover(outcome)
    cells = {
        "type": "heatmap",
        "x": x.edges,
        "y": y.edges,
        "z": dependence.average[..., outcome.positive],
        "colorscale": palette.LOW_TO_HIGH,
        "colorbar": bar,
        "hovertemplate": f"{figures.template_text(phrases.subject(outcome), 40)}: %{{z:{number}}}<extra></extra>",
    }
    return figures.figure([cells], HEIGHT, xaxis=figures.axis_layout(x), yaxis=figures.axis_layout(y))
