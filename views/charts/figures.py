"""What all Plotly figures share: safe text, the plain layout, lines, and axes for any column."""

import html
from collections.abc import Sequence
from typing import Any

from core import naming, wording
from core.explain.plane import Axis
from views.charts import palette
from views.charts.figure import Figure, Trace, merged

ROWS = "rows"
"""The `meta` of every trace that draws single rows. A report leaves such traces out unless asked."""
LABELS = "labels"
"""The `uid` of a trace of texts that may be hidden where they collide."""
NUMBERS = ",.12~r"
"""A d3 format for ticks that never uses an exponent."""

MOST_IN_SMALL_LEGEND = 8
"""More classes would leave a small figure no room for its picture."""
SILENT = {"showlegend": False, "hoverinfo": "skip"}
"""For a trace that only supports the others."""


def text(value: object, most: int | None = None) -> str:
    """User text for a title, tick, legend or hover text, where Plotly would otherwise read markup."""
    plain = wording.label(value)
    escaped = html.escape(wording.shorten(plain, most) if most else plain, quote=False)
    return escaped.replace("%{", "&#37;{")  # Plotly fills in such fields in titles and names too.


def template_text(value: object, most: int | None = None) -> str:
    """User text inside a `hovertemplate` or `texttemplate`."""
    return text(value, most).replace("%", "&#37;")


def figure(traces: Sequence[Trace] = (), height: int = 380, **layout: Any) -> Figure:
    """A figure in the house style. `layout` merges over the defaults."""
    axis: dict[str, Any] = {"automargin": True, "zeroline": False, "ticks": "", "separatethousands": False}
    axis |= {"exponentformat": "power", "minexponent": 12}  # Plain digits, while they can still be counted.
    defaults = {
        "height": height,
        "margin": {"l": 8, "r": 14, "t": 42, "b": 8},
        "font": {"size": 13},
        "legend": {
            "font": {"size": 13},
            "itemsizing": "constant",
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
        },
        "hoverlabel": {"namelength": -1},
        "template": {"layout": {"colorway": palette.SERIES, "xaxis": axis, "yaxis": axis}},
    }
    return Figure(list(traces), merged(defaults, layout))


def line(x: Any, y: Any, style: dict[str, Any], **more: Any) -> Trace:
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": style, **more}


def upright(x: Any, **style: Any) -> dict[str, Any]:
    """A shape: a line at `x`, as high as the plot."""
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": style}


def axis_layout(axis: Axis) -> dict[str, Any]:
    """The `xaxis` or `yaxis` on which `axis.position` values read as numbers, dates or levels."""
    layout: dict[str, Any] = {
        "title": {"text": text(axis.column.name, 40)},
        "range": [axis.edges[0], axis.edges[-1]],
        "type": "date" if axis.column.kind == "date" else "linear",
        "showgrid": False,
    }
    if axis.column.kind == "date":
        layout["ticklabeloverflow"] = "hide past domain"  # Or it runs into the panel next to it.
    if axis.column.is_category or (axis.column.kind == "number" and len(axis.values) <= 8):
        labels = [text(axis.column.show(value), 22) for value in axis.values]
        layout |= {"tickvals": axis.centres, "ticktext": labels}
    return layout


def named_rows(names: list[str], most: int = 36) -> dict[str, object]:
    """The axis for bars at 0, 1, 2, ..., from the top down. Names that shorten alike keep their own bars."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [text(name, most) for name in names],
        "range": [len(names) - 0.4, -0.6],
        "showgrid": False,
        "fixedrange": True,
    }


def counted(field: str) -> str:
    """For a hover template: the number in `field`, as so many rows under their name."""
    return f"%{{{field}:,}} {template_text(naming.rows())}"
