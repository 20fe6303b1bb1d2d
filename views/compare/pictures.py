"""Methods seen together: accuracy against readability, and their fits side by side."""

import math
from typing import Any

import numpy as np

from core.arrays import Floats
from core.compare.ranking import READABLE_PARTS, Ranking, Standing
from core.data.dataset import Dataset
from core.explain.plane import Plane
from views.charts import figures, grid, palette, surface
from views.charts.figure import Figure
from views.compare import ranking as compare

_PLOT_PIXELS = np.array([1_000, 340])
_SIDES = {
    "top center": (0, 1),
    "bottom center": (0, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top right": (1, 1),
    "bottom right": (1, -1),
    "top left": (-1, 1),
    "bottom left": (-1, -1),
}


def readability_figure(ranking: Ranking) -> Figure:
    """Score against size, with a line through the models that nothing smaller beats."""
    models = [each for each in ranking.standings if not each.is_guessing]
    sizes = {each: max(each.parts, 1) for each in models}
    scores = {each: float(np.clip(each.score.value, *compare.score_range(ranking))) for each in models}

    def placed(standings: list[Standing]) -> dict[str, Any]:
        return {"x": [sizes[each] for each in standings], "y": [scores[each] for each in standings]}

    best, worst = scores[models[0]], scores[models[-1]]
    pad = (best - worst) / 8 or (abs(best) / 10 or 0.1) * (1 if ranking.best.score.is_share else -1)
    x_range = [-0.3, math.log10(max(READABLE_PARTS, *sizes.values())) + 0.5]
    y_range = [worst - pad, best + pad]
    points = np.array([(math.log10(sizes[each]), scores[each]) for each in models])
    pixels = points / np.diff([x_range, y_range])[:, 0] * _PLOT_PIXELS
    sides = dict(zip(models, _label_sides(pixels, [each.title for each in models]), strict=True))

    line = {"color": palette.tint(palette.ACCENT, 0.5), "dash": "dot", "shape": "hv"}
    frontier = {
        "type": "scatter",
        "mode": "lines",
        "name": "Best for its size",
        "line": line,
        "hoverinfo": "skip",
    }
    traces = [frontier | placed([each for each in ranking.frontier if not each.is_guessing])]
    for verdict, name in compare.VERDICTS.items():
        shown = [each for each in models if each.verdict == verdict]
        labels = {"text": [each.title for each in shown], "textposition": [sides[each] for each in shown]}
        traces.append(
            compare.dots(shown, verdict) | placed(shown) | labels | {"mode": "markers+text", "name": name}
        )

    ticks = [10**power for power in range(math.ceil(x_range[1]))]
    xaxis = {"type": "log", "range": x_range, "tickvals": ticks, "ticktext": [f"{tick:,}" for tick in ticks]}
    readable = {"type": "rect", "yref": "paper", "x0": 0.5, "x1": READABLE_PARTS, "y0": 0, "y1": 1}
    return figures.figure(
        traces,
        440,
        xaxis=xaxis | {"title": {"text": "Parts to read: leaves, terms, conditions or coefficients"}},
        yaxis=compare.score_axis(ranking) | {"range": y_range},
        shapes=[readable | compare.shading(0.07)],
        annotations=[grid.heading("Fits on a page", 0.005, 0.92) | {"font": {"color": palette.ACCENT}}],
    )


def fits_figure(plane: Plane, surfaces: dict[str, Floats], data: Dataset) -> Figure:
    """Each model's curve or map over `plane`, under its title, on shared scales."""
    n_across = 4 if len(surfaces) == 8 else 3
    cells = grid.cells(len(surfaces), n_across, 0.02, 0.06)
    axes = surface.plane_layout(plane, data.outcome)
    dots = surface.row_traces(plane, data, np.full(len(data), 4))
    bare = {"showticklabels": False, "title": None}
    traces = []
    layout: dict[str, Any] = {}
    for cell, estimates in zip(cells, surfaces.values(), strict=True):
        fit = surface.fit_trace(plane, estimates, data) | {"showlegend": False}
        xaxis = axes["xaxis"] | ({} if cell.is_lowest else bare)
        yaxis = axes["yaxis"] | ({} if cell.is_leftmost else bare)
        if cell is cells[0]:
            traces += [*dots, fit]
        else:
            fit |= {"showscale": False} if "colorbar" in fit else {}
            traces += cell.holding([*(each | {"showlegend": False} for each in dots), fit])
            xaxis, yaxis = xaxis | {"matches": "x"}, yaxis | {"matches": "y"}
        layout |= cell.layout(xaxis, yaxis)
    return figures.figure(
        traces,
        110 + 230 * math.ceil(len(cells) / n_across),
        annotations=[cell.heading(f"<b>{title}</b>") for cell, title in zip(cells, surfaces, strict=True)],
        legend=grid.LEGEND_ON_TOP | {"itemsizing": "constant"},
        margin={"t": 60},
        **layout,
    )


def _label_sides(pixels: Floats, labels: list[str]) -> list[str]:
    """For each dot in turn, the side on which its label covers least of the dots and the earlier labels."""
    centres, halves = list(pixels), [np.array([7.0, 7.0])] * len(pixels)
    sides: list[str] = []
    for point, label in zip(pixels, labels, strict=True):
        half = np.array([3.2 * len(label), 8])
        tried = point + np.array(list(_SIDES.values())) * (half + 8)
        overlaps = (half + np.array(halves) - np.abs(tried[:, None] - np.array(centres))).clip(0)
        choice = int(overlaps.prod(axis=2).sum(axis=1).argmin())
        centres, halves, sides = [*centres, tried[choice]], [*halves, half], [*sides, list(_SIDES)[choice]]
    return sides
