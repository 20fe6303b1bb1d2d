"""PRIM's pictures: the box on the rows, the peeling trajectory, and the limits over their columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core import naming, wording
from core.arrays import Mask
from core.conditions import Condition, Rule
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.explain.plane import Axis, Plane
from core.methods.prim.inspection import Profile
from core.methods.prim.limits import Box
from core.methods.prim.peeling import Peeling
from core.tree.inspect.segments import Segment
from views import phrases
from views.charts import figures, grid, pair, palette, scales, surface
from views.charts.figure import Figure, Trace
from views.prim import words as prim_words

HEIGHT = 430
MOST_COLUMNS = 10
_MOST_FRAMES = 40


def box_figure(
    plane: Plane, dots: Dataset, free: Mask, box: Segment | None, peeling: Peeling, last_step: int
) -> Figure:
    """The rows with `box` drawn over them, and a film of the peeling up to it. Only `free` rows can be inside."""
    outcome, survived = dots.outcome, peeling.steps_survived(dots.X)
    groups = [dots.codes == k for k in range(outcome.width)] if outcome.is_class else [free | True]
    means, sizes = peeling.figures["mean"], peeling.figures["n_rows"]
    searched = f"{phrases.show(outcome)(means[0])} in the {naming.count(sizes[0])} searched"

    def frame(name: str, rule: Rule, figure: str, inside: Mask) -> dict[str, Any]:
        outline = _outline(plane, rule.conditions, dots)
        said = f"where {rule.text}: {figure}, against {searched}" if rule.conditions else f"is {searched}"
        return {
            "name": name,
            "traces": list(range(len(groups) + 1)),
            "data": [*({"marker": _emphasis(inside[rows])} for rows in groups), outline],
            "layout": {"annotations": _box_label(outline, figure)},
            "summary": f"{prim_words.rate_name(outcome)} {said}.",
        }

    frames = []
    for step in np.unique(np.linspace(0, last_step, _MOST_FRAMES).round().astype(int)).tolist():
        figure = _rate_in_rows(outcome, means[step], sizes[step])
        frames.append(
            frame(f"step {step}, {figure}", Rule(peeling.box(step)), figure, free & (survived >= step))
        )
    inside = free & box.rule.mask(dots.X) if box else free
    if box:
        frames.append(frame("the box", box.rule, _rate_in_rows(outcome, box.rate, box.n_rows), inside))
    opening = len(frames) - 1 if box else 0
    drawn = figures.figure(
        [*_dots(plane, dots, inside), frames[opening]["data"][-1]],
        HEIGHT - 40,
        dragmode="select",
        selectdirection="any" if len(plane.axes) == 2 else "h",
        legend={"itemsizing": "constant"},
        **surface.plane_layout(plane, outcome),
        **frames[opening]["layout"],
    )
    return replace(drawn, summary=frames[opening]["summary"]).playing(frames, "Peeling:", opening)


def beside_figure(plane: Plane, dots: Dataset, box: Segment, leaf: Segment) -> Figure:
    def panel(name: str, segment: Segment) -> pair.Panel:
        title = f"<b>{name}</b>: {_rate_in_rows(dots.outcome, segment.rate, segment.n_rows)}"
        rule = segment.rule
        return pair.Panel(
            title, [*_dots(plane, dots, rule.mask(dots.X)), _outline(plane, rule.conditions, dots)]
        )

    return pair.still(plane, dots.outcome, panel("PRIM's box", box), panel("The tree's best leaf", leaf), 420)


def _rate_in_rows(outcome: Outcome, rate: float, n_rows: int) -> str:
    return f"{phrases.show(outcome)(rate)} in {naming.count(n_rows)}" if n_rows else "no rows"


def _box_label(outline: Trace, words: str) -> list[dict[str, Any]]:
    """A tag in the box's top right corner, so that the box says something even without its dots."""
    if not len(outline["x"]):
        return []
    look = {"bgcolor": palette.ACCENT, "font": {"color": palette.PAPER}, "borderpad": 3, "showarrow": False}
    corner = {"x": outline["x"][2], "y": outline["y"][2], "xanchor": "right", "yanchor": "top"}
    return [{"text": figures.text(words), **corner, **look}]


def _emphasis(inside: Mask) -> dict[str, Any]:
    return {
        "opacity": np.where(inside, 0.95, 0.3).astype(np.float32),
        "size": np.where(inside, 8, 5).astype(np.uint8),
    }


def _dots(plane: Plane, dots: Dataset, inside: Mask) -> list[Trace]:
    traces = surface.row_traces(plane, dots)
    for k, trace in enumerate(traces):
        trace.pop("legendgroup", None)  # No map lies below, so a pin without the dots needs no key.
        trace["marker"] |= _emphasis(inside[dots.codes == k] if dots.outcome.is_class else inside)
        if "colorscale" in trace["marker"]:
            trace["marker"]["colorbar"] = surface.colour_bar(dots.outcome)
    if dots.outcome.width > 2:
        # A box sets one class against all the others.
        others = [trace for k, trace in enumerate(traces) if k != dots.outcome.positive]
        most = max(others, key=lambda trace: len(trace["x"]))
        for trace in others:
            trace |= {"name": "Any other", "legendgroup": "others", "showlegend": trace is most}
            trace["marker"] |= {"color": palette.GREY, "symbol": "x-thin-open", "line": {"width": 1.5}}
    return traces


def _stretches(axis: Axis, box: Sequence[Condition]) -> list[tuple[float, float]]:
    """The parts of an axis that the box lets through."""
    condition = next(
        (each for each in box if each.column.index == axis.column.index), Condition(axis.column, missing=True)
    )
    if axis.column.is_category or (axis.column.whole and (np.diff(axis.values) == 1).all()):
        turns = np.flatnonzero(np.diff(condition.passes(axis.values), prepend=False, append=False))
        return [(start, stop) for start, stop in axis.edges[turns].reshape(-1, 2).tolist()]
    start, stop = np.clip(axis.position(np.array([condition.low, condition.high])), *axis.edges[[0, -1]])
    return [(start, stop)] if start < stop else []


def _outline(plane: Plane, box: Sequence[Condition], dots: Dataset) -> Trace:
    if len(plane.axes) == 2:
        heights = _stretches(plane.axes[1], box)
    else:
        heights = [(-0.06, 1.06) if dots.outcome.is_class else (dots.y.min(), dots.y.max())]
    corners = [
        [(left, low), (right, low), (right, high), (left, high), (left, low), (np.nan, np.nan)]
        for left, right in _stretches(plane.axes[0], box)
        for low, high in heights
    ]
    x, y = np.reshape(corners, (-1, 2)).T
    look = {"fill": "toself", "fillcolor": palette.tint(palette.ACCENT, 0.08), "hoverinfo": "skip"}
    line = {"color": palette.ACCENT, "width": 2.5}
    return figures.line(x, y, line, showlegend=False, **look)


def trajectory_figure(
    steps: pd.DataFrame, unseen: pd.DataFrame, rows: str, box: Segment | None, outcome: Outcome, across: str
) -> Figure:
    """The mean at each step against `across`, "support" or "coverage". A point's index is its step."""

    def points(name: str, table: pd.DataFrame, colour: str, size: int) -> Trace:
        words = [
            f"{name}: {phrases.show(outcome)(mean)}<br>Step {step}: {naming.count(n_rows)}, "
            f"coverage {wording.percent(coverage)}"
            for step, (mean, n_rows, coverage) in enumerate(table[["mean", "n_rows", "coverage"]].to_numpy())
        ]
        return {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": table[across].to_numpy(),
            "y": table["mean"].to_numpy(),
            "hovertext": words,
            "hoverinfo": "text",
            "line": palette.stroke(colour) | {"width": 1.5},
            "marker": {"size": size},
        }

    traces = [
        points(figures.text(f"All {naming.rows()}"), steps, palette.TRAINING, 7),
        points(rows.capitalize(), unseen, palette.HELD_OUT, 4),
    ]
    if box and box.n_rows:
        star = {"symbol": "star", "size": 17, "color": palette.ACCENT}
        at = {"x": [box.share if across == "support" else box.case_share], "y": [box.rate]}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "The box",
                "marker": star,
                "hoverinfo": "skip",
                **at,
            }
        )
    xaxis: dict[str, Any] = {"title": {"text": "Coverage"}, "tickformat": ".0%", "autorange": "reversed"}
    if across == "support":
        ticks = [1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001]
        xaxis |= {
            "title": {"text": figures.text(f"Share of {naming.rows()} in the box")},
            "type": "log",
            "tickvals": ticks,
            "tickformat": ".1~%",
        }
    yaxis = scales.figure_axis(outcome, prim_words.rate_name(outcome))
    layout = {"dragmode": False, "hovermode": "closest", "legend": grid.LEGEND_FROM_THE_EDGE}
    return figures.figure(traces, HEIGHT, xaxis=xaxis, yaxis=yaxis, **layout)


def ranges_figure(box: Box, profiles: Sequence[Profile]) -> Figure:
    """For each profiled column, its distribution, with the box's range as a bar below it."""
    traces: list[Trace] = []
    layout: dict[str, Any] = {
        "annotations": [],
        "showlegend": False,
        "bargap": 0.08,
        "margin": {"t": 8, "b": 26},
    }
    for place, (condition, profile) in enumerate(zip(box, profiles, strict=False)):
        axis, number = profile.axis, str(place + 1) if place else ""
        on = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        colours = np.where(
            condition.passes(axis.values),
            palette.tint(palette.ACCENT, 0.55),
            palette.tint(palette.GREY, 0.35),
        )
        heights = profile.counts / max(profile.counts.max(), 1)
        traces.append(
            {
                "type": "bar",
                "x": axis.centres,
                "y": heights,
                "marker": {"color": colours},
                "hoverinfo": "skip",
                **on,
            }
        )
        ends = np.ravel([(start, stop, np.nan) for start, stop in _stretches(axis, box)])
        bar = {"color": palette.ACCENT, "width": 7}
        traces.append(figures.line(ends, np.full(len(ends), -0.16), bar, hoverinfo="skip", **on))
        top, room = 1 - place / len(profiles), 1 / len(profiles)
        ticks = {"title": None, "anchor": on["yaxis"], "tickangle": 0, "automargin": False}
        layout[f"xaxis{number}"] = figures.axis_layout(axis) | ticks
        if axis.column.is_category:
            width = 58 // len(axis.values)
            layout[f"xaxis{number}"]["ticktext"] = [
                figures.text(axis.column.show(v), width) for v in axis.values
            ]
        domain = [top - 0.78 * room, top - 0.3 * room]
        layout[f"yaxis{number}"] = {
            "domain": domain,
            "range": [-0.3, 1],
            "visible": False,
            "anchor": on["xaxis"],
        }
        name = wording.shorten(condition.column.source, 30)
        label = f"<b>{figures.text(name)}</b> {figures.text(condition.predicate(3), 57 - len(name))}"
        corner = {
            "x": 0,
            "y": top - 0.28 * room,
            "xref": "paper",
            "yref": "paper",
            "xanchor": "left",
            "yanchor": "bottom",
        }
        layout["annotations"].append({"text": label, "showarrow": False, **corner})
    return figures.figure(traces, 30 + 124 * len(profiles), dragmode=False, **layout)
