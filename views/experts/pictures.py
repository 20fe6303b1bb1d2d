"""A mixture's pictures: the experts' lines, who is in charge where, the gates, and the rounds of EM."""

from typing import Any

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.explain.plane import Axis, Plane
from core.methods.hme.model import MixtureModel
from views.charts import figures, pair, palette, surface
from views.charts.figure import Figure, Trace
from views.experts.words import expert_colour

FILM_DOTS = 500
FILM_STEPS = 36
_MOST_FRAMES = 24


def picture(model: MixtureModel, plane: Plane, data: Dataset, height: int = 440) -> Figure:
    """Over one column, the experts' lines above their say. Over two, who is in charge beside the blend."""
    if model.ridge is None:
        return surface.fit_figure(plane, plane.surface(model.estimate), data, height)
    rows = surface.row_traces(plane, data.sample(surface.MOST_DOTS))
    if len(plane.axes) == 2:
        return pair.still(plane, data.outcome, *_maps(model, plane, data, rows), height)
    return figures.figure([*rows, *_lines(model, plane)], height, **_lines_layout(plane, data))


def film(model: MixtureModel, plane: Plane, data: Dataset) -> Figure:
    """`picture` after each of some rounds, to play in the browser."""
    kept = list(model.history)
    places = np.unique(np.linspace(0, len(kept) - 1, min(_MOST_FRAMES, 200 // len(model.shares))).round())
    stages = {str(kept[int(place)]): model.at(kept[int(place)]) for place in places}
    rows = surface.row_traces(plane, data.sample(FILM_DOTS))
    if len(plane.axes) == 2:
        frames = {name: _maps(stage, plane, data, rows) for name, stage in stages.items()}
        return pair.film(plane, data.outcome, frames, "Round")
    lines = {name: _lines(stage, plane) for name, stage in stages.items()}
    last = list(lines.values())[-1]
    moving = list(range(len(rows), len(rows) + len(last)))
    shots = [
        {
            "name": name,
            "traces": moving,
            "data": [t if "text" in t else {k: t[k] for k in ("y", "marker") if k in t} for t in traces],
        }
        for name, traces in lines.items()
    ]
    drawn = figures.figure([*rows, *last], 470, **_lines_layout(plane, data))
    return drawn.playing(shots, "Round", len(shots) - 1)


def likelihood_figure(model: MixtureModel) -> Figure:
    line = {"color": palette.ACCENT, "width": 2.5}
    hover = "Round %{x}: %{y:,.4f}<extra></extra>"
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "y": model.likelihoods,
        "line": line,
        "marker": {"size": 4},
    }
    titles = {
        "xaxis": {"title": {"text": "Round"}},
        "yaxis": {"title": {"text": "Fit (log-likelihood per row)"}},
    }
    return figures.figure([trace | {"hovertemplate": hover}], 430, **titles)


def gate_figure(model: MixtureModel, plane: Plane, gate: int, toward: str) -> Figure:
    """The share of a row that one gate sends `toward` its second child, as a curve or a map."""
    shares, title = plane.surface(model.gate_probabilities)[..., gate], f"Share sent to {toward}"
    xaxis = figures.axis_layout(plane.axes[0])
    if len(plane.axes) == 1:
        yaxis = {"title": {"text": title}, "tickformat": ".0%", "range": [-0.03, 1.03]}
        return figures.figure([surface.curve(plane.axes[0], shares, title)], 340, xaxis=xaxis, yaxis=yaxis)
    cells = {
        **_cells(plane, shares, 1),
        "colorscale": [[0, palette.tint(palette.ACCENT, 0.04)], [1, palette.tint(palette.ACCENT, 0.85)]],
        "colorbar": surface.titled_bar(title, ".0%"),
        "hovertemplate": "%{z:.0%}<extra></extra>",
    }
    return figures.figure([cells], 340, xaxis=xaxis, yaxis=figures.axis_layout(plane.axes[1]))


def _cells(plane: Plane, z: Floats, top: int) -> Trace:
    return surface.cells(plane, z) | {"zmin": 0, "zmax": top}


def _names(plane: Plane, leaders: Ints) -> Trace:
    """Each expert's name on the middle of its territory, where that has room for it."""
    leaders = np.where(plane.empty, -1, leaders)
    counts = np.bincount(leaders[leaders >= 0])
    places = np.flatnonzero(counts >= 0.03 * counts.sum())
    cells = [np.argwhere(leaders == place) for place in places]
    middles = [each[np.square(each - each.mean(axis=0)).sum(axis=1).argmin()] for each in cells]
    down, across = np.array(middles, np.intp).reshape(-1, 2).T
    return _name_trace(places, plane.axes[0].centres[across], plane.axes[1].centres[down])


def _name_trace(places: Ints, x: Floats, y: Floats) -> Trace:
    return {"type": "scatter", "mode": "text", "cliponaxis": False, **figures.SILENT} | {
        "x": x,
        "y": y,
        "text": [f"<b>Expert {place + 1}</b>" for place in places],
        "textfont": {"size": 14, "shadow": "auto"},
    }


def _maps(
    model: MixtureModel, plane: Plane, data: Dataset, rows: list[Trace]
) -> tuple[pair.Panel, pair.Panel]:
    weights = plane.surface(model.weights)
    n_experts = weights.shape[-1]
    scale = [
        [(place + end) / n_experts, palette.tint(expert_colour(place), 0.05 + 0.7 * end)]
        for place in range(n_experts)
        for end in (0, 1)
    ]
    lead = weights.argmax(axis=-1) + np.clip(weights.max(axis=-1) ** 2, 0.02, 0.98)
    territory = _cells(plane, lead, n_experts) | {"colorscale": scale, "hoverinfo": "skip"}
    blend = surface.fit_trace(plane, plane.surface(model.estimate), data)
    names = _names(plane, weights.argmax(axis=-1))
    return (
        pair.Panel("<b>Which expert leads</b><br>Fainter where they share.", [territory, names]),
        pair.Panel("<b>The blended prediction</b>", [blend, *rows]),
    )


def _lines(model: MixtureModel, plane: Plane) -> list[Trace]:
    axis, positive = plane.axes[0], model.outcome.positive
    weights, opinions = plane.surface(model.weights), plane.surface(model.opinions)[..., positive]
    # Past the outcome's range an expert is held back, and its line would seem to bend.
    free = np.abs((opinions - model.centre) / model.scale - np.mean(model.mixture.span)) < 0.4999 * np.ptp(
        model.mixture.span
    )
    traces: list[Trace] = []
    for place in np.flatnonzero(model.used).tolist():
        colour, name = expert_colour(place), f"Expert {place + 1}"
        line = surface.curve(
            axis,
            np.where(free[:, place], opinions[:, place], np.nan).astype(np.float32),
            name,
            color=colour,
            width=1.2,
            dash="dot",
        )
        shared = {"legendgroup": name, **figures.SILENT}
        widths = {
            "size": (13 * weights[:, place]).round().astype(np.uint8),
            "color": colour,
            "line": {"width": 0},
        }
        strong = {
            "type": "scatter",
            "mode": "markers",
            "x": axis.centres,
            "y": opinions[:, place].astype(np.float32),
        }
        traces += [line | shared, strong | shared | {"marker": widths | {"opacity": 1}}]
        traces.append(_band(axis, weights[:, place], name, colour))
    blend = surface.curve(axis, plane.surface(model.interest), "Blend", width=2.5)
    return [*traces, blend, _band_names(axis, weights)]


def _band_names(axis: Axis, weights: Floats) -> Trace:
    """Each expert's name on its layer, in the middle of where it leads."""
    leaders, middles = weights.argmax(axis=1), weights.cumsum(axis=1) - weights / 2
    places = np.flatnonzero(np.bincount(leaders) >= 0.08 * len(leaders))
    at = [int(np.quantile(np.flatnonzero(leaders == place), 0.5, method="lower")) for place in places]
    return _name_trace(places, axis.centres[at], middles[at, places]) | {"yaxis": "y2"}


def _band(axis: Axis, weights: Floats, name: str, colour: str) -> Trace:
    """One expert's layer in the stack of everyone's say."""
    return {
        "type": "scatter",
        "mode": "none",
        "name": name,
        "legendgroup": name,
        "x": np.repeat(axis.edges, 2)[1:-1] if len(weights) < 60 else axis.centres,
        "y": np.repeat(weights, 2 if len(weights) < 60 else 1).astype(np.float32),
        "yaxis": "y2",
        "stackgroup": "say",
        "fillcolor": palette.tint(colour, 0.75),
        "hovertemplate": f"{name}: %{{y:.0%}}<extra></extra>",
    }


def _lines_layout(plane: Plane, data: Dataset) -> dict[str, Any]:
    layout = surface.plane_layout(plane, data.outcome)
    layout["xaxis"]["anchor"] = "y2"
    layout["yaxis"]["domain"] = [0.25, 1]
    if not data.outcome.is_class:
        # An expert's line runs far off where it has no say, so the rows set the range.
        y = data.sample(surface.MOST_DOTS).y
        layout["yaxis"]["range"] = [y.min() - 0.05 * np.ptp(y), y.max() + 0.05 * np.ptp(y)]
    say = {
        "domain": [0, 0.19],
        "range": [0, 1],
        "tickvals": [0, 1],
        "tickformat": ".0%",
        "title": {"text": "Say"},
    }
    return layout | {"yaxis2": say, "legend": {"traceorder": "normal"}}
