"""Two pictures of one plane, side by side on shared axes, still or as a film."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.data.outcome import Outcome
from core.explain.plane import Plane
from views import figures, surface
from views.surface import Trace

_DOMAINS = ((0, 0.49), (0.51, 1))


@dataclass(frozen=True)
class Panel:
    title: str
    """Plotly markup: user text must come through `figures.text`."""
    traces: Sequence[Trace]


def still(plane: Plane, outcome: Outcome, left: Panel, right: Panel, height: int = 460) -> go.Figure:
    layout = surface.plane_layout(plane, outcome)
    return figures.figure(
        _traces(left, right),
        height,
        xaxis=layout["xaxis"] | {"domain": _DOMAINS[0]},
        xaxis2=layout["xaxis"] | {"domain": _DOMAINS[1], "anchor": "y", "matches": "x"},
        yaxis=layout["yaxis"],
        annotations=_titles(left, right),
        margin={"t": 76},
        legend={"y": 1, "yref": "container", "yanchor": "top", "itemsizing": "constant"},
    )


def film(
    plane: Plane, outcome: Outcome, frames: dict[str, tuple[Panel, Panel]], prefix: str, height: int = 520
) -> go.Figure:
    """Named frames that play in the browser, opening on the last. Each has the same traces in order.

    A later frame is sent only what differs between frames, so give equal parts as the same object.
    """
    drawn = still(plane, outcome, *list(frames.values())[-1], height)
    traces = [_traces(*panels) for panels in frames.values()]
    changing = [
        [key for key, value in first.items() if any(not _same(each[place][key], value) for each in traces)]
        for place, first in enumerate(traces[0])
    ]
    moving = [place for place, keys in enumerate(changing) if keys]
    shots = [
        {
            "name": name,
            "traces": moving,
            "data": [{key: each[place][key] for key in ("type", *changing[place])} for place in moving],
            "layout": {"annotations": _titles(*panels)},
        }
        for (name, panels), each in zip(frames.items(), traces, strict=True)
    ]
    return figures.add_playback(drawn, shots, prefix, len(shots) - 1)


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict):
        return all(_same(value, other[key]) for key, value in one.items())
    return one is other or np.array_equal(one, other)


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


def _titles(*panels: Panel) -> list[dict[str, Any]]:
    place = {"xref": "paper", "yref": "paper", "y": 1, "xanchor": "left", "yanchor": "bottom"}
    return [
        {"text": panel.title, "x": start, "showarrow": False, "align": "left", "font": {"size": 14}, **place}
        for panel, (start, _) in zip(panels, _DOMAINS, strict=True)
    ]
