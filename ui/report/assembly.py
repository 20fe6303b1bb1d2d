"""Putting the report together, and saving the analysis."""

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
from views.findings import story
from views.findings.blocks import PinnedChart
from views.report import pinned
from views.report.document import document
from views.report.outline import Report, report_of

ROWS_KEY = "report.rows"


def gather(found: Findings) -> Report:
    return report_of(found, state.analysis(), state.table().notes, controls.view(ROWS_KEY) is True)


def download(report: Report) -> None:
    help = "One file that opens in any browser, offline, and prints well"
    downloads.button(
        "Download the report", "report.html", lambda: document(report), type="primary", help=help
    )


def preview(report: Report) -> str:
    """Without the pinned charts, which would bring all of Plotly with them."""
    kept = [
        each for each in report.sections if not any(isinstance(block, PinnedChart) for block in each.blocks)
    ]
    return document(replace(report, sections=kept))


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
    charts.show(story.enlarged(figure) if large else figure, key, caption=pin["caption"])


def pins(rows: bool) -> None:
    """The pinned charts, each folded, with a way to remove it."""
    kept = state.analysis().pins
    if not kept:
        text.caption("None yet. The Pin at the corner of any chart puts it in the report and in Present.")
    for place, (name, pin) in enumerate(kept.items()):
        with st.container(horizontal=True):
            label = text.plain(wording.shorten(pin["title"], 120))
            folded = st.expander(label, key=f"pinned.{name}", on_change="rerun")
            st.button("Remove", f"unpin.{name}", on_click=_unpin, args=(name,))
        if folded.open:
            with folded:
                show_pin(pin, f"pinned-{place}", rows)


def _unpin(name: str) -> None:
    state.analysis().pins.pop(name, None)
