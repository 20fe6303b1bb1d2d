"""The report: one HTML file that needs nothing else, and may fetch nothing."""

import base64
import hashlib
from collections.abc import Sequence
from typing import Any

import pandas as pd
from plotly.offline import get_plotlyjs

from core import wording
from core.errors import InputError
from core.tree.inspect.segments import Segments
from views.findings.sections import conditions
from views.markup import Html, Section, joined, note, table, tag
from views.report import pinned
from views.tree import segments as segment_views
from views.tree.diagram import TreeDiagram

SAMPLE_ROWS = 20
_SAMPLE_COLUMNS = 12
_TREE_ROOM = (1040, 860)
_UPRIGHT_WIDTH = 800
"""A wider tree is printed on a page turned sideways."""
_MOST_LEAVES = 24
_MOST_LEVELS = 15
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


def document(title: str, subtitle: str, sections: Sequence[Html], style: str) -> str:
    """Plotly is included only for pinned charts: the rest shows even where scripts do not run."""
    body = joined([tag("header", tag("h1", title), tag("p", subtitle)), *sections])
    scripts = [get_plotlyjs(), _DRAW_CHARTS] if '<div data-figure="' in body else []
    hashes = [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts]
    allowed = " ".join(f"'sha256-{each}'" for each in hashes) or "'none'"
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data: blob:; script-src {allowed}"
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            tag("title", title),
            tag("style", Html(style)),
            tag("main", body),
            *(tag("script", Html(script)) for script in scripts),
            "</html>\n",
        ]
    )


def summary(lead: str, rest: str, points: Sequence[str]) -> Html:
    finding = tag("p", tag("b", lead), " ", rest, kind="headline")
    return tag("section", finding, tag("ul", *(tag("li", point) for point in points)), kind="summary")


def tree(drawn: TreeDiagram, segments: Segments) -> list[Html]:
    """The picture, and every leaf as a table."""
    drawing = drawn.fitted(*_TREE_ROOM)
    lead = (
        "Read it from the top down: each step divides the rows by the answer to one question. "
        f"{drawn.legend} Its figures are those of the training rows."
    )
    if any(card.folded for card in drawing.cards):
        lead += " A box marked + divides further, into the final groups (leaves) listed below."
    picture = tag(
        "div", Html(drawing.svg), kind="tree", role="img", style=f"max-width:{1.1 * drawing.width:.0f}px"
    )
    shown = segments.leaves(_MOST_LEAVES)
    leaves = segment_views.table(shown, drawn.outcome)
    leaves["Group"] = pd.Series([conditions(leaf.rule, _MOST_LEVELS) for leaf in shown], dtype=object)
    leaves = leaves.drop(
        columns=["Share of rows", "Lift", "Share of cases", "Share of total"], errors="ignore"
    )
    leaves = leaves.rename(columns={"Rows": "Training rows"})
    n_leaves = drawn.tree.n_leaves
    which = f"The {_MOST_LEAVES} largest of its {n_leaves:,} groups." if n_leaves > _MOST_LEAVES else ""
    listed = Section("The tree's final groups", which, _frame(leaves, "leaves"))
    is_wide = drawing.width > max(_UPRIGHT_WIDTH, 1.2 * drawing.height)
    return [
        tag("div", Section("The tree", lead, picture).html, kind="wide" if is_wide else "whole"),
        listed.html,
    ]


def chart(pin: dict[str, Any], rows: bool) -> Html:
    try:
        figure = pinned.figure_of(pin, rows)
    except InputError as error:
        return note(str(error))
    caption, row_traces = pinned.caption_of(pin), pinned.draws_rows(pin)
    if not rows and any(row_traces):
        caption += " (Marks for single rows are left out of this report.)"
    if not rows and all(row_traces):
        return Section(
            pin["title"], "", note("This chart shows only single rows, which this report leaves out.")
        ).html
    figure = figure.with_layout(template={"layout": _LOOK}, width=_CHART_WIDTH)
    drawn = tag("div", **{"data-figure": figure.json.decode()})
    unseen = tag("noscript", "This chart shows when the report is opened in a browser.")
    return tag("div", Section(pin["title"], "", joined([drawn, unseen, note(caption)])).html, kind="chart")


def method(facts: Sequence[tuple[str, str]]) -> Html:
    return Section("How it was made", "", table((), [fact for fact in facts if fact[1]], "facts")).html


def first_rows(frame: pd.DataFrame) -> Html:
    shown = frame.iloc[:SAMPLE_ROWS, :_SAMPLE_COLUMNS]
    cells = shown.astype(object).map(
        lambda cell: "" if pd.isna(cell) else wording.shorten(wording.label(cell).removesuffix(" 00:00:00"))
    )
    lead = f"The first {wording.count(len(shown), 'row')}, in the columns that matter most."
    return Section("Some rows", lead, _frame(cells, "rows")).html


def _frame(frame: pd.DataFrame, kind: str) -> Html:
    return table(list(frame.columns), frame.to_numpy().tolist(), kind)
