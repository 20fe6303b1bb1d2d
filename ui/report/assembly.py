"""Putting the report together, its files, and saving the analysis."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core import wording
from core.analysis import saved
from core.analysis.study import Study
from core.errors import InputError
from core.findings.result import Findings
from ui.shell import state
from ui.widgets import charts, controls, downloads, text
from views.findings.blocks import PinnedChart
from views.report import files, pinned
from views.report.document import document
from views.report.outline import report_of
from views.report.parts import PIN, Part, Report

ROWS_KEY = "report.rows"
_TEMPLATE, _UPLOADS, _REFUSAL = "report.template", "report.uploads", "report.refusal"


def gather(found: Findings) -> Report:
    return report_of(found, state.analysis(), state.table().notes, controls.view(ROWS_KEY) is True)


def download(report: Report) -> None:
    help = "One file that opens in any browser, offline, and prints well"
    downloads.button(
        "Download the report", "report.html", lambda: document(report), type="primary", help=help
    )


def office_files(found: Findings, report: Report) -> None:
    _, template = st.session_state.get(_TEMPLATE, ("", None))
    help = "Slides with charts and tables that you can edit, and the method in the speaker's notes"
    downloads.button("PowerPoint", "slides.pptx", lambda: files.slides(report, template), help=help)
    help = "The groups with their rules and ranges, the drivers, any action list, and how it was made"
    downloads.button("Excel", "findings.xlsx", files.workbook_writer(found, report), help=help)


def options() -> None:
    """The slides' template, which lasts until the page is reloaded, and whether single rows are shown."""
    session = st.session_state
    uploader = f"{_TEMPLATE}.{session.setdefault(_UPLOADS, 0)}"

    def take() -> None:
        if file := session.get(uploader):
            session[_UPLOADS] += (
                1  # A new key empties the uploader, which could not show it after a change of page.
            )
            try:
                files.check_template(file.getvalue())
                session[_TEMPLATE] = file.name, file.getvalue()
            except InputError as error:
                session[_REFUSAL] = f"{wording.shorten(file.name, 60)} was not used. {error}"

    def drop() -> None:
        session.pop(_TEMPLATE, None)

    with st.popover("Options", icon=":material/tune:"), st.container(width=380):
        help = "The slides take its layouts, fonts, logo and size. Its own slides are left out."
        st.file_uploader(
            "Your PowerPoint template", ["pptx", "potx"], key=uploader, on_change=take, help=help
        )
        if refusal := session.pop(_REFUSAL, ""):
            text.error(refusal)
        help = "Adds the first rows, and the dots in pinned charts. Otherwise the report leaves them out."
        controls.toggle("Include single rows", ROWS_KEY, help=help)
    if _TEMPLATE in session:
        label = text.plain(f"Slides on {wording.shorten(session[_TEMPLATE][0], 24)}")
        st.button(
            label,
            "report.own-look",
            icon=":material/close:",
            type="tertiary",
            on_click=drop,
            help="Go back to Splitwood's own look",
        )


def preview(report: Report, opened: Part | None) -> None:
    """The part being edited, or else the whole. A frame with a pinned chart would bring all of Plotly with it."""
    if opened and isinstance(chart := opened.blocks[0] if opened.blocks else None, PinnedChart):
        text.finding(opened.heading)
        show_pin(chart.pin, "preview", chart.with_rows)
        text.write(opened.note)
        return
    parts = (
        [replace(opened, is_shown=True)] if opened else [p for p in report.parts if not p.key.startswith(PIN)]
    )
    alt = "A preview of the report, without its pinned charts"
    st.iframe(document(replace(report, outline=parts)), height=640, alt=alt)


def save_button(study: Study) -> None:
    current = state.analysis()
    snapshot, table = current.copy(), state.table()
    # Named outright: a later Splitwood might suggest another outcome.
    snapshot.choices = replace(current.choices, target=study.target)
    help = "One file with the data and all your choices, edits and pins. Drop it on the Start page to go on."
    downloads.button(
        "Save the analysis",
        f"analysis.{saved.EXTENSION}",
        lambda: saved.save(snapshot, table),
        icon=":material/save:",
        help=help,
    )


def show_pin(pin: dict[str, Any], key: str, rows: bool = True, large: bool = False) -> None:
    try:
        figure = pinned.figure_of(pin, rows)
    except InputError as error:
        text.warning(str(error))
        return
    charts.show(pinned.enlarged(figure) if large else figure, key, caption=pin["caption"])
