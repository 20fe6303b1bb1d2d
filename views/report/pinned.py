"""Pinned charts, made fit to draw. One from a saved file may hold anything, so only what is inert is kept."""

import json
import re
from typing import Any

import plotly.graph_objects as go

from core import naming
from core.data.outcome import Outcome
from core.errors import InputError
from views import phrases
from views.charts import figures
from views.charts.figure import Figure, merged
from views.findings.blocks import PinnedChart

# Maps and images are left out: they load from addresses.
_TRACES = (
    *("scatter", "scattergl", "bar", "histogram", "box", "violin", "waterfall", "pie"),
    *("heatmap", "contour", "surface", "scatter3d", "sankey", "sunburst", "treemap", "icicle"),
)
_LAYOUT = re.compile(
    r"(xaxis|yaxis|coloraxis|legend|scene)\d*|height|margin|font|title|showlegend|hoverlabel|hovermode|grid|"
    r"annotations|shapes|colorway|template|uniformtext|(bar|box|violin)(mode|gap|groupgap|norm)|(paper|plot)_bgcolor"
)
# Plotly follows a link's address and a tag's style, so no other "<" may remain, even one that a template
# could join into a tag.
_LIVE_MARKUP = re.compile(r"<(?!/?(?:b|i|br|sub|sup|extra)>)")
_HEIGHT, _MOST_HEIGHT = 450, 5_000
_LARGE_AXIS = {"tickfont": {"size": 18}, "title": {"font": {"size": 19}}}
_ADDRESS = re.compile(r"(?<=url)(?=\s*\()", re.IGNORECASE)


def pin_of(figure: Figure, title: str, caption: str, outcome: Outcome) -> dict[str, Any]:
    """A chart as it is kept. It names its outcome, which may be another by the time the report is made."""
    name = naming.column(outcome.name)
    subject = name if outcome.width > 2 else phrases.subject(outcome)
    named = re.search(rf"(?<!\w)({re.escape(name)}|{re.escape(subject)})(?!\w)", title)
    return {
        "title": title if named else f"{title} ({subject})",
        "caption": f"{figure.summary} {caption}".strip(),
        "figure": figure.json.decode(),
    }


def figure_of(pin: dict[str, Any], rows: bool = True) -> Figure:
    """The pin's figure; without `rows`, less the traces that draw single rows."""
    stored = _inert(json.loads(pin["figure"]))
    traces = [trace for trace in stored["data"] if trace.get("type", "scatter") in _TRACES]
    try:
        traces = traces if rows else [kept for trace in traces for kept in _without_rows(trace)]
        checked = json.loads(go.Figure(traces, _layout(stored["layout"]), skip_invalid=True).to_json())
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise InputError(f'The pinned chart "{pin["title"]}" is damaged, and cannot be drawn.') from error
    height = min(checked["layout"].get("height", _HEIGHT), _MOST_HEIGHT)
    # Fixed margins and legend widths suit only the text on the chart's own page.
    checked["layout"].get("legend", {}).pop("entrywidth", None)
    checked["layout"].get("margin", {}).pop("autoexpand", None)
    return Figure(checked["data"], checked["layout"] | {"height": round(height)})


def enlarged(figure: Figure) -> Figure:
    """A chart to be read across a room."""
    axes = {"xaxis", "yaxis", *(name for name in figure.layout if name[1:].startswith("axis"))}
    annotations = [merged(each, {"font": {"size": 17}}) for each in figure.layout.get("annotations", ())]
    large = {"font": {"size": 18}}
    return figure.with_layout(
        height=600,
        legend=large,
        annotations=annotations,
        **large,
        **dict.fromkeys(sorted(axes), _LARGE_AXIS),
    )


def omission(chart: PinnedChart) -> str:
    """What stands in for a chart that a report cannot show at all. Empty if it can."""
    is_left_out = not chart.with_rows and all(_draws_rows(chart.pin))
    return "This chart shows only single rows, which this report leaves out." * is_left_out


def caption(chart: PinnedChart) -> str:
    is_thinned = not chart.with_rows and any(_draws_rows(chart.pin))
    return chart.pin["caption"] + " (Marks for single rows are left out of this report.)" * is_thinned


def _draws_rows(pin: dict[str, Any]) -> list[bool]:
    """For each trace, whether it draws single rows."""
    return [trace.get("meta") == figures.ROWS for trace in json.loads(pin["figure"])["data"]]


def _without_rows(trace: dict[str, Any]) -> list[dict[str, Any]]:
    """A class's dots leave their entry in the legend, which also tells the colours of the map below them."""
    if trace.get("meta") != figures.ROWS:
        return [trace]
    marker = trace.get("marker", {})
    colour = marker.get("color")
    is_class = trace.get("showlegend") and trace.get("legendgroup") and isinstance(colour, str)
    if not is_class or marker.get("symbol", "").endswith("-open"):
        return []
    key = {"mode": "markers", "marker": {"color": colour, "symbol": "square", "size": 11}, "showlegend": True}
    return [{"type": "scatter", "x": [None], "y": [None], "name": trace.get("name"), **key}]


def _layout(layout: dict[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in layout.items() if _LAYOUT.fullmatch(name)}
    template = kept.get("template", {}).get("layout")
    return kept | {"template": {"layout": _layout(template) if template else {}}}


def _inert(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _inert(member) for name, member in value.items()}
    if isinstance(value, list):
        return [_inert(member) for member in value]
    return _ADDRESS.sub("\u2060", _LIVE_MARKUP.sub("&lt;", value)) if isinstance(value, str) else value
