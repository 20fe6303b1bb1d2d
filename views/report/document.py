"""The report: one HTML file that needs nothing else, and may fetch nothing."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

from plotly.offline import get_plotlyjs

from core.errors import InputError
from views.findings import html
from views.findings.blocks import PinnedChart, Section, TreePicture
from views.markup import Html, joined, note, tag
from views.report import pinned
from views.report.outline import Report

_ASSETS = Path(__file__).parents[2] / "assets"
_TREE_ROOM = (1040, 860)
_UPRIGHT_WIDTH = 800
"""A wider tree is printed on a page turned sideways."""
_CHART_WIDTH = 900
_DRAW_CHARTS = """
for (const chart of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(chart.dataset.figure);
  Plotly.newPlot(chart, data, layout, { displayModeBar: false });
}
"""
_LOOK = {
    "font": {"family": "Arial, Helvetica, sans-serif", "color": "#1f2933"},
    **{axis: {"gridcolor": "#e6e9ed"} for axis in ("xaxis", "yaxis")},
}


def document(report: Report) -> str:
    """Plotly is included only for pinned charts: the rest shows even where scripts do not run."""
    header = tag("header", tag("h1", report.title), tag("p", report.subtitle))
    body = joined([header, _summary(*report.headline, report.summary), *map(_section, report.sections)])
    style = "".join((_ASSETS / name).read_text("utf-8") for name in ("findings.css", "report.css"))
    scripts = [get_plotlyjs(), _DRAW_CHARTS] if '<div data-figure="' in body else []
    hashes = [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts]
    allowed = " ".join(f"'sha256-{each}'" for each in hashes) or "'none'"
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:; script-src {allowed}"
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            tag("title", report.title),
            tag("style", Html(style)),
            tag("main", body),
            *(tag("script", Html(script)) for script in scripts),
            "</html>\n",
        ]
    )


def _summary(lead: str, rest: str, points: Sequence[str]) -> Html:
    finding = tag("p", tag("b", lead), " ", rest, kind="headline")
    return tag("section", finding, tag("ul", *(tag("li", point) for point in points)), kind="summary")


def _section(section: Section) -> Html:
    """A section with a picture is kept on one printed page."""
    match section.blocks:
        case [TreePicture(diagram)]:
            drawing = diagram.fitted(*_TREE_ROOM)
            picture = tag(
                "div",
                Html(drawing.standalone_svg),
                kind="tree",
                role="img",
                style=f"max-width:{1.1 * drawing.width:.0f}px",
            )
            if any(card.folded for card in drawing.cards):
                picture = joined(
                    [picture, note("A box marked + divides further, into the groups listed below.")]
                )
            is_wide = drawing.width > max(_UPRIGHT_WIDTH, 1.2 * drawing.height)
            return tag("div", html.section(section, lambda _: picture), kind="wide" if is_wide else "whole")
        case [PinnedChart() as chart]:
            return tag("div", html.section(section, lambda _: _chart(chart)), kind="chart")
    return html.section(section)


def _chart(chart: PinnedChart) -> Html:
    try:
        figure = pinned.figure_of(chart.pin, chart.with_rows)
    except InputError as error:
        return note(str(error))
    caption, row_traces = chart.pin["caption"], pinned.draws_rows(chart.pin)
    if not chart.with_rows and all(row_traces):
        return note("This chart shows only single rows, which this report leaves out.")
    if not chart.with_rows and any(row_traces):
        caption += " (Marks for single rows are left out of this report.)"
    figure = figure.with_layout(template={"layout": _LOOK}, width=_CHART_WIDTH)
    drawn = tag("div", **{"data-figure": figure.json.decode()})
    return joined(
        [drawn, tag("noscript", "This chart shows when the report is opened in a browser."), note(caption)]
    )
