"""Each column's broken line in a MARS formula, on one scale, and its knots on a map of a pair."""

import math
from typing import Any

import numpy as np
from scipy.special import expit, logit

from core.arrays import Floats
from core.data.outcome import Outcome
from core.explain.plane import Axis
from core.methods.mars.effects import Effect
from views import phrases
from views.charts import figures, grid, palette, scales, surface
from views.charts.figure import Figure, Trace
from views.mars import words

MOST_PANELS = 6
_MOST_DOTS = 300
_CHANCES = np.array(
    [1e-6, 0.0001, 0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99, 0.999, 0.9999, 1 - 1e-6]
)


def effects_figure(effects: list[Effect], outcome: Outcome, height: int = 460) -> Figure:
    """A panel for each effect. They share the vertical scale, so that a flat line means a weak column."""
    n_across = 2 if len(effects) == 4 else min(len(effects), 3)
    low, high = _score_range(effects)
    traces: list[Trace] = []
    layout: dict[str, Any] = {}
    for cell, effect in zip(grid.cells(len(effects), n_across, 0.03, 0.19), effects, strict=True):
        traces += cell.holding([_rows(effect, low + (high - low) / 40), *_line(effect, outcome)])
        xaxis = figures.axis_layout(effect.axis)
        if effect.column.is_category and len(effects) > 1:
            slanted = len(effect.axis.values) > 5
            room = 11 if slanted else 48 // len(effect.axis.values)
            labels = [figures.text(effect.column.show(value), room) for value in effect.axis.values]
            xaxis |= {"ticktext": labels, "tickangle": -30 if slanted else 0}
        title = (
            scales.title(outcome, phrases.subject(outcome), 60 if len(effects) <= 3 else 28)
            if cell.is_leftmost
            else ""
        )
        yaxis = {"range": [low, high], "showticklabels": cell.is_leftmost, "title": {"text": title}}
        layout |= cell.layout(xaxis, _score_ticks(outcome, low, high) | yaxis)
    return figures.figure(traces, height, showlegend=False, margin={"t": 24}, **layout)


def effects_caption(outcome: Outcome, n_rows: int) -> str:
    parts = ["Each line changes one column and averages over the others. Diamonds mark its bends (knots)."]
    sample = f"a sample of {_MOST_DOTS} rows" if n_rows > _MOST_DOTS else "the rows"
    if outcome.is_class or outcome.recast:
        parts.append(f"The ticks along the bottom are {sample}.")
        parts += ["The scale is stretched near 0% and 100% (log-odds)."] * outcome.is_class
    else:
        parts.append(f"The dots are {sample}, with the other columns' parts taken out.")
    return " ".join(parts)


def mark_knots(drawn: Figure, axes: tuple[Axis, ...], effects: list[Effect]) -> Figure:
    """Dotted lines on a map over `axes`, at each knot of its two columns."""
    knots = {effect.column.index: np.array(effect.knots) for effect in effects}
    line = {"type": "line", "line": {"color": palette.GREY, "width": 1, "dash": "dot"}}
    shapes = [
        line | {f"{along}0": at, f"{along}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
        for axis, along, other in zip(axes, "xy", "yx", strict=True)
        for at in axis.position(knots[axis.column.index])
        if axis.edges[0] < at < axis.edges[-1]
    ]
    return drawn.with_layout(shapes=shapes)


def _line(effect: Effect, outcome: Outcome) -> list[Trace]:
    axis = effect.axis
    knots = np.array([knot for knot in effect.knots if axis.values[0] <= knot <= axis.values[-1]])

    def hover(values: Floats) -> dict[str, Any]:
        scores = effect.at(values)
        shown = [words.show_score(score, outcome) for score in scores]
        texts = [f"{figures.text(axis.column.show(v))}: {s}" for v, s in zip(values, shown, strict=True)]
        return {"hoverinfo": "text", "hovertext": texts}

    if axis.column.is_category:
        dashes = surface.curve(axis, effect.at(axis.values), "Effect", width=4)
        return [dashes | hover(np.repeat(axis.values, 3))]
    values = np.union1d(axis.values, knots)
    line = {"mode": "lines", "line": {"color": palette.ACCENT, "width": 3}}
    bends = {"mode": "markers", "marker": {"symbol": "diamond", "size": 10, "color": palette.ORANGE}}
    return [
        {"type": "scatter", "x": axis.position(at), "y": effect.at(at), **style, **hover(at)}
        for at, style in ((values, line), (knots, bends))
    ]


def _rows(effect: Effect, floor: float) -> Trace:
    values = effect.values[:_MOST_DOTS]
    x = surface.scatter_positions(effect.axis, effect.rows)[:_MOST_DOTS]
    trace = {"type": "scatter", "mode": "markers", "x": x, "meta": figures.ROWS, "hoverinfo": "skip"}
    if effect.residuals is None:
        ticks = {
            "symbol": "line-ns",
            "size": 8,
            "line": {"color": palette.tint(palette.GREY, 0.4), "width": 1},
        }
        return trace | {"y": np.full(len(x), floor), "marker": ticks}
    dots = {"size": 5, "color": palette.tint(palette.GREY, 0.4)}
    return trace | {"y": effect.at(values) + effect.residuals[:_MOST_DOTS], "marker": dots}


def _score_range(effects: list[Effect]) -> tuple[float, float]:
    """It holds the lines where nearly all rows lie, and nearly all the dots."""
    ends = []
    for effect in effects:
        scores = effect.at(effect.values)
        ends += [*np.quantile(scores, [0.005, 0.995])]
        if effect.column.is_category:
            ends += [*effect.at(effect.axis.values)]
        if effect.residuals is not None:
            ends += [*np.quantile(scores + effect.residuals, [0.02, 0.98])]
    margin = (max(ends) - min(ends)) / 10 or 1.0
    return float(min(ends) - margin), float(max(ends) + margin)


def _score_ticks(outcome: Outcome, low: float, high: float) -> dict[str, Any]:
    if not outcome.is_class:
        return {"tickformat": scales.ticks(outcome)}
    chances = _CHANCES[(logit(_CHANCES) >= low) & (logit(_CHANCES) <= high)]
    if len(chances) < 3:
        chances = np.unique(expit(np.linspace(low, high, 6)[1:-1]).round(3).clip(0.001, 0.999))
    middle = int(np.abs(chances - 0.5).argmin())
    stride = math.ceil(len(chances) / 7)
    chances = chances[middle % stride :: stride]
    return {"tickvals": logit(chances), "ticktext": [f"{100 * chance:g}%" for chance in chances]}
