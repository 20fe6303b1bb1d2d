"""The report: one HTML file that needs nothing else, and may fetch nothing."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from plotly.offline import get_plotlyjs

from core.analysis.outline import DRIVER
from core.errors import InputError
from views.findings.blocks import PinnedChart, TreePicture
from views.markup import Html, joined, note, tag
from views.report import markup, pinned
from views.report.parts import SUMMARY, Part, Report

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
    header = tag(
        "header", tag("h1", report.title), tag("p", " · ".join([*report.about, "made with Splitwood"]))
    )
    body = joined([header, *_parts(report.parts)])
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


def _parts(parts: Sequence[Part]) -> Iterator[Html]:
    for are_drivers, run in groupby(parts, lambda part: part.key.startswith(DRIVER)):
        if are_drivers:
            cards = list(run)
            grid = tag("div", *map(markup.card, cards), kind="cards")
            topic = tag("h2", "Driver by driver", kind="topic")
            yield tag("section", topic, grid, note(cards[0].method), kind="findings")
        else:
            yield from (markup.summary(part) if part.key == SUMMARY else _section(part) for part in run)


def _section(part: Part) -> Html:
    """A section with a picture is kept on one printed page."""
    match part.blocks:
        case [TreePicture(diagram), *_]:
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
            return tag("div", markup.section(part, lambda _: picture), kind="wide" if is_wide else "whole")
        case [PinnedChart() as chart]:
            return tag("div", markup.section(part, lambda _: _chart(chart)), kind="chart")
    return markup.section(part)


def _chart(chart: PinnedChart) -> Html:
    try:
        figure = pinned.figure_of(chart.pin, chart.with_rows)
    except InputError as error:
        return note(str(error))
    if omission := pinned.omission(chart):
        return note(omission)
    figure = figure.with_layout(template={"layout": _LOOK}, width=_CHART_WIDTH)
    drawn = tag("div", **{"data-figure": figure.json.decode()})
    return joined(
        [
            drawn,
            tag("noscript", "This chart shows when the report is opened in a browser."),
            note(pinned.caption(chart)),
        ]
    )
