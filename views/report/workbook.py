"""The findings as an Excel workbook, with real numbers. No text is ever taken for a formula, a link or a number."""

import io
import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import xlsxwriter

from core import naming, wording
from core.act import listing
from core.act.plan import ActionPlan
from core.findings.result import Findings
from views import phrases
from views.act import words
from views.charts import palette
from views.findings import drivers
from views.findings.blocks import Table
from views.report.number_formats import NumberFormat, format_of, literal
from views.report.parts import SUMMARY, Report
from views.tree import segments as segment_views

_COUNT, _SHARE, _TIMES = NumberFormat("#,##0"), NumberFormat("0.0%"), NumberFormat('0.00"×"')
_HEAD_ROW = 3
_MOST_ROWS, _MOST_CHARACTERS = 2**20 - _HEAD_ROW - 1, 32_767
"""Excel's limits."""
_MOST_WRAPPED_ROWS = 2_000
_WIDEST, _LINE_HEIGHT = 72, 15


@dataclass(frozen=True)
class Sheet:
    name: str
    title: str
    remark: str
    table: pd.DataFrame
    formats: Mapping[str, NumberFormat] = field(default_factory=dict)
    """By column."""
    has_head: bool = True


def workbook(found: Findings, report: Report, actions: pd.DataFrame | None) -> bytes:
    """`actions` is the listing of the report's plan."""
    more = [_actions(report.plan, actions)] if report.plan and actions is not None else []
    made = Sheet("How it was made", "How it was made", "", pd.DataFrame(report.facts), has_head=False)
    sheets = [_summary(report), _groups(found), _drivers(found), _driver_figures(found), *more, made]
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "remove_timezone": True}) as book:
        for sheet in sheets:
            if len(sheet.table):
                _write(book, sheet)
    return file.getvalue()


def figure_format(values: Sequence[float], show: Callable[[float], str]) -> NumberFormat:
    """One format for a column of figures: the finest of those that `show` gives them, and tenths of a per cent."""
    found = [own for value in values if (own := format_of(value, show(value))) and "0," not in own.code]
    finest = max(
        found, key=lambda own: (own.code.partition(";")[0].count("0"), len(own.code)), default=_COUNT
    )
    return finest._replace(code=finest.code.replace("##0%", "##0.0%"))


def _summary(report: Report) -> Sheet:
    part = next(each for each in report.outline if each.key == SUMMARY)
    points = [tuple(row) for block in part.blocks if isinstance(block, Table) for row in block.rows]
    table = pd.DataFrame([("Finding", f"{part.heading} {part.detail}".strip()), *points])
    return Sheet("Summary", report.title, " · ".join(report.about), table, has_head=False)


def _groups(found: Findings) -> Sheet:
    segments, outcome = found.segments, found.study.outcome
    leaves = segments.leaves() if found.has_pattern else [segments[0]]
    measure, size = (
        phrases.capital(phrases.measure(outcome, segments.medians)),
        naming.rows_title(),
    )
    table = segment_views.figures(leaves, outcome).dropna(axis="columns", how="all")
    table = table.rename(columns={"Group": "Rule", "Rows": size, outcome.question.figure_title: measure})
    if any(names := [phrases.group_name(leaf.rule) for leaf in leaves]):
        table.insert(0, "Name", names)
    if outcome.width > 2:
        shares = segments.tree.value[[leaf.node for leaf in leaves]].T
        by_class = {
            f"Share that is {label}": each for label, each in zip(outcome.labels, shares, strict=True)
        }
        table = pd.concat([table.drop(columns="SQL"), pd.DataFrame(by_class), table["SQL"]], axis="columns")
    figure = figure_format([leaf.rate for leaf in leaves], phrases.show(outcome))
    formats = {name: _SHARE if name.startswith("Share") else figure for name in table}
    formats |= {size: _COUNT, "Held-out rows": _COUNT, "Lift": _TIMES, measure: figure}
    remark = (
        f"Each of the {naming.rows()} is in exactly one group. Likely: a 95% interval that allows for the group "
        "having been picked." + " Lift: its figure over the overall one." * ("Lift" in table)
    )
    return Sheet("Groups", "The tree's groups", remark, table, formats)


def _drivers(found: Findings) -> Sheet:
    sentences = {each.driver.column.index: drivers.direction_sentence(each) for each in found.directions}
    rows = [
        (
            naming.column(each.column.name),
            each.alone,
            each.added,
            drivers.standing(each),
            sentences.get(each.column.index),
        )
        for each in found.drivers
    ]
    names = ["Column", "Explains by itself", "Adds to those above", "Beside the others", "In words"]
    remark = "Those beyond chance, the strongest first. The figures are shares of the outcome's variation."
    return Sheet(
        "Drivers",
        "What matters most",
        remark,
        pd.DataFrame(rows, columns=names),
        dict.fromkeys(names, _SHARE),
    )


def _driver_figures(found: Findings) -> Sheet:
    rows = [
        (
            naming.column(each.driver.column.name),
            group.label,
            group.n_rows,
            phrases.measure(each.outcome, each.medians),
            group.value,
            each.overall,
        )
        for each in found.directions
        for group in each.groups
    ]
    size = naming.rows_title()
    table = pd.DataFrame(rows, columns=["Column", "Where it is", size, "Measure", "Figure", "Overall"])
    figure = figure_format([row[4] for row in rows], phrases.show(found.study.outcome))
    remark = "The plain figure at each value of the leading drivers, with no other column allowed for."
    return Sheet(
        "By driver",
        "Which way each points",
        remark,
        table,
        {size: _COUNT, "Figure": figure, "Overall": figure},
    )


def _actions(plan: ActionPlan, table: pd.DataFrame) -> Sheet:
    outcome = plan.study.outcome
    predicted = listing.prediction_title(outcome)
    is_share = predicted.startswith("Chance of") or getattr(outcome.recast, "is_share", False)
    money = NumberFormat(f"{literal(words.currency(plan.terms, plan.study))}#,##0.00")
    formats = {listing.RANK: _COUNT, listing.CASES: _COUNT, listing.VALUE: money}
    formats[predicted] = (
        _SHARE if is_share else figure_format(plan.predictions[:100].tolist(), wording.number)
    )
    return Sheet("Action list", words.recommendation(plan)[0], words.assumptions(plan), table, formats)


def _write(book: Any, sheet: Sheet) -> None:
    page, table = book.add_worksheet(sheet.name), sheet.table.head(_MOST_ROWS)
    cut = f" These are the first {len(table):,} of {len(sheet.table):,} rows." * (
        len(table) < len(sheet.table)
    )
    page.write_string(0, 0, sheet.title[:_MOST_CHARACTERS], book.add_format({"bold": True, "font_size": 15}))
    page.write_string(
        1, 0, (sheet.remark + cut)[:_MOST_CHARACTERS], book.add_format({"font_color": palette.MUTED})
    )
    head = {
        "bold": True,
        "font_color": palette.PAPER,
        "bg_color": palette.ACCENT,
        "text_wrap": True,
        "valign": "vcenter",
    }
    first, lines, head_lines = _HEAD_ROW + sheet.has_head, [1] * len(table), 1
    for column, (name, values) in enumerate(table.items()):
        look: dict[str, Any] = {"valign": "top", "bottom": 1, "bottom_color": "#dfe3e8"}
        is_number = pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)
        if is_number:
            code, factor = sheet.formats.get(str(name), NumberFormat("General"))
            cells = [
                (value * factor if math.isfinite(value) else None) for value in values.astype(float).tolist()
            ]
            write, width = page.write_number, min(max(len(str(name)) + 5, 14), 22)
            look |= {"num_format": code, "align": "right", "indent": 2}
        elif pd.api.types.is_datetime64_any_dtype(values):
            cells, write, width = (
                [None if pd.isna(each) else each for each in values],
                page.write_datetime,
                18,
            )
            has_time = (values.dropna() != values.dropna().dt.normalize()).any()
            look |= {"num_format": "yyyy-mm-dd" + " hh:mm" * bool(has_time), "align": "left"}
        else:
            cells = [None if pd.isna(each) or each == "" else str(each)[:_MOST_CHARACTERS] for each in values]
            longest = max(len(each or "") for each in [*cells, str(name)[:24]])
            write, width = page.write_string, min(longest + 4, _WIDEST if sheet.has_head else 110)
            look |= {"bold": not (sheet.has_head or column), "align": "left", "indent": 1}
            if name != "SQL" and len(table) <= _MOST_WRAPPED_ROWS:
                look["text_wrap"] = True
                lines = [
                    max(n, len(textwrap.wrap(each or "", width - 2)))
                    for n, each in zip(lines, cells, strict=True)
                ]
        style = book.add_format(look)
        page.set_column(column, column, width)
        for row, cell in enumerate(cells, first):
            (page.write_blank if cell is None else write)(row, column, cell, style)
        if sheet.has_head:
            aligned = {"align": "right", "indent": 2} if is_number else {"align": "left", "indent": 1}
            page.write_string(
                _HEAD_ROW, column, str(name)[:_MOST_CHARACTERS], book.add_format(head | aligned)
            )
            head_lines = max(head_lines, len(textwrap.wrap(str(name), width - 4)))
    for row, n_lines in enumerate(lines[:_MOST_WRAPPED_ROWS], first):
        page.set_row(row, min(n_lines * _LINE_HEIGHT + 3, 409))
    if sheet.has_head:
        page.set_row(_HEAD_ROW, min(head_lines, 6) * _LINE_HEIGHT + 8)
        page.freeze_panes(first, 0)
        page.autofilter(_HEAD_ROW, 0, _HEAD_ROW + len(table), table.shape[1] - 1)
        page.repeat_rows(_HEAD_ROW)
    page.hide_gridlines(2)
    page.print_area(0, 0, first + len(table) - 1, table.shape[1] - 1)
    page.set_landscape()
    page.fit_to_pages(1, 0)
