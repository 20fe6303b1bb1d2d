"""The MARS search as films: terms added and dropped, and a knot that slides along one column."""

from typing import Any

import numpy as np

from core import wording
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.mars.model import MarsModel
from core.methods.mars.replay import KnotTrials
from core.methods.mars.terms import term_text
from views.charts import figures, grid, palette, surface
from views.charts.figure import Figure, Trace

HEIGHT = 470
_LEFT, _RIGHT = [0, 0.56], [0.67, 1]
_NOW = {"size": 15, "color": "rgba(0,0,0,0)", "line": {"color": palette.ACCENT, "width": 3}}


def steps_figure(
    model: MarsModel,
    plane: Plane,
    surfaces: dict[int, Floats],
    data: Dataset,
    unseen: tuple[str, Ints, Floats],
) -> Figure:
    """The fit at each step beside the error curves, opening on the step that was kept.

    `unseen` is the name of the judged rows, some numbers of terms, and the error on those rows with each.
    """
    rows, n_terms, unseen_errors = unseen
    path, n_forward = model.path, len(model.path.sizes)
    sizes = np.array([len(step.kept) for step in path.steps])
    gcv, errors = np.array([(step.gcv, step.error) for step in path.steps]).T
    top = 1.08 * min(np.nanmax([*gcv[np.isfinite(gcv)], *unseen_errors]), 1.5)
    least = np.nanmin([errors.min(), *unseen_errors])

    def moving(step: int) -> list[Trace]:
        fit = surface.fit_trace(plane, surfaces[step], data) | {"showlegend": False}
        fit |= {"showscale": False} if len(plane.axes) == 2 else {}
        return [fit, _on_right([sizes[step]], [min(gcv[step], top)], mode="markers", marker=_NOW)]

    def curve(terms: Ints, values: Floats, name: str, colour: str, dash: str = "solid") -> Trace:
        style = {"line": {"color": colour, "dash": dash}, "marker": {"size": 5}, "legend": "legend2"}
        hover = {"hovertemplate": "%{x} terms: %{y:.1%}", "hoverinfo": "all", "showlegend": True}
        return _on_right(terms, values, mode="lines+markers", name=name, **style) | hover

    backward = slice(n_forward - 1, None)
    still = [
        *surface.row_traces(plane, data.sample(surface.MOST_DOTS)),
        curve(sizes[:n_forward], gcv[:n_forward], "GCV, adding", palette.PINK),
        curve(sizes[backward], gcv[backward], "GCV, dropping", palette.VALIDATION, palette.DASHED),
        curve(n_terms, unseen_errors, rows.capitalize(), palette.HELD_OUT),
        curve(sizes[backward], errors[backward], "Rows it learned from", palette.TRAINING, "dot")
        | {"mode": "lines"},
    ]
    layout = surface.plane_layout(plane, data.outcome)
    drawn = figures.figure(
        [*still, *moving(model.step)],
        HEIGHT,
        xaxis=layout["xaxis"] | {"domain": _LEFT},
        yaxis=layout["yaxis"],
        xaxis2={"domain": _RIGHT, "anchor": "y2", "title": {"text": "Terms"}, "range": [0, sizes.max() + 1]},
        yaxis2={
            "anchor": "x2",
            "title": {"text": "Error, as a share of guessing's"},
            "tickformat": ".0%",
            "range": [max(least - 0.1 * (top - least), 0), top],
        },
        annotations=[grid.heading(_step_words(model, model.step))],
        legend=grid.LEGEND_ON_TOP,
        legend2={"x": 1, "xanchor": "right", "y": 0.98, "yanchor": "top", "bgcolor": "rgba(0,0,0,0)"},
        margin={"t": 60},
    )
    changing = ("y", "z") if len(plane.axes) == 1 else ("z",)
    frames = []
    for step in surfaces:
        fit, now = moving(step)
        frames.append(
            {
                "name": f"{step}: {wording.count(sizes[step], 'term')}",
                "traces": [len(still), len(still) + 1],
                "data": [{key: fit[key] for key in changing if key in fit}, now],
                "layout": {"annotations": [grid.heading(_step_words(model, step))]},
            }
        )
    return drawn.playing(frames, "Step", list(surfaces).index(model.step))


def knot_figure(trials: KnotTrials, data: Dataset) -> Figure:
    """One bend fitted at each knot, with its two hinges and what it explains, opening on the best."""
    axis = trials.axis
    plane, positions = Plane((axis,), np.empty(0)), axis.position(trials.knots)
    first, last = axis.position(axis.values[[0, -1]])

    def moving(place: int) -> list[Trace]:
        knot, heights = positions[place], trials.heights[place]
        share, corners = (knot - first) / ((last - first) or 1), [first, knot, last]
        lower = {"xaxis": "x3", "yaxis": "y3"}
        return [
            _segment(corners[:2], heights[:2], palette.GREEN, 5),
            _segment(corners[1:], heights[1:], palette.PINK, 5),
            _segment(corners, [share, 0, 0], palette.GREEN, 3) | {"xaxis": "x2", "yaxis": "y2"},
            _segment(corners, [0, 0, 1 - share], palette.PINK, 3) | {"xaxis": "x2", "yaxis": "y2"},
            _on_right([knot], [trials.explained[place]], mode="markers", marker=_NOW) | lower,
        ]

    def headings(place: int) -> list[dict[str, Any]]:
        explained, straight = (
            wording.percent(share, 1) for share in (trials.explained[place], trials.straight)
        )
        return [
            grid.heading(
                f"With this bend it explains <b>{explained}</b>; a straight line explains {straight}"
            ),
            grid.heading("The two hinges that it adds up", _RIGHT[0]),
            grid.heading("Variation explained, by knot", _RIGHT[0], 0.52),
        ]

    best, layout = int(trials.explained.argmax()), surface.plane_layout(plane, data.outcome)
    still = [
        *surface.row_traces(plane, data.sample(surface.MOST_DOTS)),
        _segment(positions, trials.explained, palette.GREY, 2) | {"xaxis": "x3", "yaxis": "y3"},
    ]
    drawn = figures.figure(
        [*still, *moving(best)],
        HEIGHT,
        xaxis=layout["xaxis"] | {"domain": _LEFT},
        yaxis=layout["yaxis"],
        xaxis2=layout["xaxis"] | {"domain": _RIGHT, "anchor": "y2", "visible": False},
        yaxis2={"domain": [0.66, 1], "anchor": "x2", "range": [-0.05, 1], "visible": False},
        xaxis3=layout["xaxis"] | {"domain": _RIGHT, "anchor": "y3"},
        yaxis3={"domain": [0, 0.52], "anchor": "x3", "tickformat": ".1~%"},
        annotations=headings(best),
        legend=grid.LEGEND_ON_TOP,
        margin={"t": 60},
    )
    # Knots that read alike share a frame, which for the best knot's name is its own.
    names = list(map(axis.column.show, trials.knots.round() if axis.column.kind == "date" else trials.knots))
    places = {name: place for place, name in enumerate(names)} | {names[best]: best}
    frames = [
        {
            "name": name,
            "traces": list(range(len(still), len(drawn.data))),
            "data": [{key: trace[key] for key in ("x", "y")} for trace in moving(place)],
            "layout": {"annotations": headings(place)},
        }
        for name, place in places.items()
    ]
    return drawn.playing(frames, "Knot at", list(places.values()).index(best))


def _step_words(model: MarsModel, place: int) -> str:
    step = model.path.steps[place]
    terms = wording.listing([term_text(model.path.terms[k]) for k in step.changed])
    words = f"{'Added' if step.adds else 'Dropped'}: {figures.text(terms, 100)}" if place else "The average"
    return f"<b>The formula that is kept.</b> {words}" if place == model.step else words


def _on_right(x: Any, y: Any, **style: Any) -> Trace:
    axes = {"xaxis": "x2", "yaxis": "y2"}
    return {"type": "scatter", "x": x, "y": y, **figures.SILENT, **axes, **style}


def _segment(x: Any, y: Any, colour: str, width: int) -> Trace:
    return figures.line(x, y, {"color": colour, "width": width}, **figures.SILENT)
