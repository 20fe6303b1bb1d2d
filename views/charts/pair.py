"""Two pictures of one plane, side by side on shared axes, still or as a film."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.explain.plane import Plane
from views.charts import figures, grid, palette, surface
from views.charts.figure import Figure, Trace

DOMAINS = ((0, 0.485), (0.515, 1))


@dataclass(frozen=True)
class Panel:
    title: str
    """Plotly markup: user text must come through `figures.text`."""
    traces: Sequence[Trace]


def still(plane: Plane, outcome: Outcome, left: Panel, right: Panel, height: int = 460) -> Figure:
    layout = surface.plane_layout(plane, outcome)
    return figures.figure(
        _traces(left, right),
        height,
        xaxis=layout["xaxis"] | {"domain": DOMAINS[0]},
        xaxis2=layout["xaxis"] | {"domain": DOMAINS[1], "anchor": "y", "matches": "x"},
        yaxis=layout["yaxis"],
        annotations=titles(left.title, right.title),
        margin={"t": 46 + 30 * _legend_lines(outcome)},
        legend=grid.LEGEND_ON_TOP,
    )


def _legend_lines(outcome: Outcome) -> int:
    """About how many lines the classes take in a narrow window."""
    entry = 42 + 7 * min(max(map(len, outcome.labels), default=0), 24)
    return min(1 + outcome.width * entry // 560, 5)


def film(
    plane: Plane,
    outcome: Outcome,
    frames: dict[str, tuple[Panel, Panel]],
    prefix: str,
    height: int = 470,
    opening: int = -1,
) -> Figure:
    """Named frames that play in the browser, from the one at `opening`. Each has the same traces in order."""
    drawn = still(plane, outcome, *list(frames.values())[opening], height)
    versions = list(zip(*(_traces(*panels) for panels in frames.values()), strict=True))
    changes = {place: changed for place, each in enumerate(versions) if any(changed := _changes(each))}
    shots = [
        {
            "name": name,
            "traces": list(changes),
            "data": [each[shot] for each in changes.values()],
            "layout": {"annotations": titles(*(panel.title for panel in panels))},
        }
        for shot, (name, panels) in enumerate(frames.items())
    ]
    return drawn.playing(shots, prefix, opening % len(shots))


def one_tree(plane: Plane, estimates: Floats, data: Dataset) -> Trace:
    """A single tree's fit. Over one column it is drawn as steps, in a colour of its own."""
    trace = surface.fit_trace(plane, estimates, data, "One tree")
    return trace | {"line": {"color": palette.PINK, "width": 2, "shape": "hvh"}} if "line" in trace else trace


def _changes(versions: Sequence[Trace]) -> list[Trace]:
    """Each version without what all of them have in common, which need not be sent again."""
    changes: list[Trace] = [{} for _ in versions]
    for key, first in versions[0].items():
        values = [version[key] for version in versions]
        if isinstance(first, dict):
            values = _changes(values)
            differs = any(values)
        elif isinstance(first, np.ndarray):
            differs = any(value.tobytes() != first.tobytes() for value in values)
        else:
            differs = any(value != first for value in values)
        if differs:
            for change, value in zip(changes, values, strict=True):
                change[key] = value
    return changes


def _traces(left: Panel, right: Panel) -> list[Trace]:
    """The left panel carries the legend, and the right one the colour bar."""
    named = {trace.get("name") for trace in left.traces}
    return [
        *(trace | {"showscale": False} if trace["type"] == "heatmap" else trace for trace in left.traces),
        *(
            trace | {"xaxis": "x2"} | ({"showlegend": False} if trace.get("name") in named else {})
            for trace in right.traces
        ),
    ]


def titles(*words: str) -> list[dict[str, Any]]:
    """Headings over the left and the right half of a figure."""
    return [
        grid.heading(title, start) | {"align": "left"}
        for title, (start, _) in zip(words, DOMAINS, strict=True)
    ]
