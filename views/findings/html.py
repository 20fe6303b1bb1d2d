"""Sections as HTML. Bars are styled by assets/findings.css, so that they print well and need no script."""

import math
from collections.abc import Callable
from urllib.parse import quote

from core import condition_words
from core.conditions import Rule
from views import phrases
from views.charts import palette
from views.findings.blocks import (
    Bar,
    BarRow,
    Bars,
    Block,
    Bullets,
    Cell,
    Figure,
    Line,
    Note,
    Panels,
    PinnedChart,
    Section,
    Table,
    TreePicture,
)
from views.markup import Html, joined, note, table, tag
from views.tree.segments import Headline

_MOST_LEVELS = 8
_SHORT_LABEL = 26

Picture = Callable[[TreePicture | PinnedChart], Html]


def section(shown: Section, picture: Picture = lambda _: Html()) -> Html:
    """The app draws trees and charts with its own components, so they are left to `picture`."""
    lead = tag("p", shown.lead, kind="lead") if shown.lead else ""
    body = (block(each, picture) for each in shown.blocks)
    return tag("section", tag("h2", shown.title), lead, *body, kind="findings")


def block(shown: Block, picture: Picture = lambda _: Html()) -> Html:
    match shown:
        case Bars():
            rows = [[_cell(row.label), _bar(row.bar), row.figure, row.remark] for row in shown.rows]
            is_narrow = all(len(part) <= _SHORT_LABEL for row in shown.rows for part in _label_lines(row))
            return table((), rows, "bars narrow" if is_narrow else "bars")
        case Panels():
            kind = "cards" if shown.members[0].sentence else "pair"
            return tag("div", *map(_panel, shown.members), kind=kind)
        case Table():
            return table(shown.head, [[_cell(cell) for cell in row] for row in shown.rows], shown.kind)
        case Bullets():
            serious = (tag("li", item, kind="serious") for item in shown.serious)
            return tag("ul", *serious, *(tag("li", item) for item in shown.items), kind="cautions")
        case Line() if shown.key:
            key = [
                [tag("span", kind="swatch", style=f"background:{stroke.colour}"), *map(_cell, row)]
                for stroke, row in zip(shown.strokes, shown.key, strict=False)
            ]
            chart = tag("div", tag("h4", shown.description), _line(shown))
            return tag("div", chart, tag("div", table((), key, "key")), kind="pair")
        case Line():
            return _line(shown)
        case Note():
            return note(shown.text)
    return picture(shown)


def _label_lines(row: BarRow) -> list[str]:
    return [row.label.text, row.label.remark] if isinstance(row.label, Figure) else [row.label]


def _line(line: Line) -> Html:
    """The drawing is an image, which Streamlit lets through and which stretches. Its labels stay text."""

    def path(moves: str, colour: str, width: float, dashes: str = "") -> Html:
        style = f"fill:none;stroke:{colour};stroke-width:{width};vector-effect:non-scaling-stroke"
        return tag(
            "path", d=moves, style=f"{style};stroke-linejoin:round;stroke-dasharray:{dashes or 'none'}"
        )

    grid = "".join(f"M0,{step / (len(line.up_labels) - 1)}H1" for step in range(len(line.up_labels)))
    strokes = [
        path(
            "M" + " ".join(f"{x:.4f},{1 - y:.3f}" for x, y in zip(across, up, strict=True)),
            colour,
            0.6 if is_faint else 2,
        )
        for across, up, colour, is_faint in line.strokes
    ]
    drawing = tag(
        "svg",
        path(grid, "#8792a055", 1),
        path(f"M{line.mark:.4f},0V1", palette.GREY, 1.5, "4 4"),
        *strokes,
        xmlns="http://www.w3.org/2000/svg",
        viewBox="0 -0.01 1 1.02",
        preserveAspectRatio="none",
    )
    return tag(
        "div",
        tag("div", *(tag("span", label) for label in line.up_labels), kind="up"),
        tag("img", src=f"data:image/svg+xml,{quote(drawing)}", alt=line.description),
        tag("div", *(tag("span", label) for label in line.across_labels), kind="across"),
        kind="line",
    )


def _panel(bars: Bars) -> Html:
    if bars.sentence:
        return tag("div", tag("h3", bars.heading), tag("p", bars.sentence), block(bars), kind="card")
    return tag("div", tag("h4", bars.heading, title=bars.help), block(bars))


def _cell(cell: Cell) -> str:
    match cell:
        case Bar():
            return _bar(cell)
        case Figure():
            return joined([tag("b", cell.text) if cell.is_bold else cell.text, tag("small", cell.remark)])
        case Rule():
            return _conditions(cell)
    return cell


def headline(shown: Headline) -> Html:
    """The lead in bold and the rest, over the conditions of the group that they are about."""
    who = tag("span", *_chips(shown.rule), tag("small", shown.check), kind="rule who") if shown.rule else ""
    return tag("div", tag("p", tag("b", shown.lead), f" {shown.rest} ", who, kind="finding"), kind="findings")


def _conditions(rule: Rule) -> Html:
    name = phrases.group_name(rule)
    return tag("div", tag("strong", name) if name else "", joined(_chips(rule)) or rule.text, kind="rule")


def _chips(rule: Rule) -> list[Html]:
    """Each condition set apart, which is easier to scan than one long sentence."""
    chips = (condition_words.chip(each, _MOST_LEVELS) for each in rule.conditions)
    return [joined([tag("span", f"{name}: ", tag("b", values)), " "]) for name, values in chips]


def _bar(bar: Bar) -> Html:
    scale = bar.scale

    def span(value: float, colour: str) -> Html:
        start, end = sorted((scale.place(scale.base), scale.place(value)))
        return tag("span", style=f"left:{start:.1%};width:{end - start:.1%};background:{colour}")

    parts = [] if bar.pale is None else [span(bar.pale, palette.tint(bar.colour, 0.25))]
    parts.append(span(bar.value, bar.colour))
    if not math.isnan(scale.average):
        parts.append(tag("i", style=f"left:{scale.place(scale.average):.1%}"))
    return tag("div", *parts, kind="bar")
