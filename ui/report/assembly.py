"""Putting the report together, and saving the analysis."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import pandas as pd
import streamlit as st

from core import wording
from core.analysis import saved
from core.analysis.study import Study
from core.errors import InputError
from ui.findings.results import Findings
from ui.shell import state
from ui.widgets import charts, controls, downloads, text
from views.findings import sections as finding_views
from views.findings import story
from views.markup import Html
from views.report import document, pinned, provenance

ROWS_KEY = "report.rows"


@dataclass(frozen=True, eq=False)
class Report:
    """All that the file needs, so that it can be written away from the page."""

    title: str
    subtitle: str
    findings: list[Html]
    method: Html
    pins: list[dict[str, Any]]
    rows: pd.DataFrame | None
    """The table, if the user asked for single rows."""

    def html(self, with_pins: bool = True) -> str:
        drawn = [document.chart(pin, self.rows is not None) for pin in self.pins if with_pins]
        appendix = [] if self.rows is None else [document.first_rows(self.rows)]
        style = text.asset("findings.css") + text.asset("report.css")
        return document.document(
            self.title, self.subtitle, [*self.findings, *drawn, self.method, *appendix], style
        )


def gather(found: Findings) -> Report:
    study, analysis = found.study, state.analysis()
    question, predictability = found.question(), found.predictability()
    points = finding_views.summary_points(study, question, predictability, found.directions, found.cautions)
    cautions = finding_views.cautions(found.cautions)
    sections = [found.ranking(), found.ways(), found.extremes(), predictability, cautions]
    parts = [document.summary(*found.headline(), points), *(each.html for each in sections if each)]
    if found.tree_helps:
        parts += found.tree.result(("report",), lambda _: document.tree(found.diagram, found.segments))
    facts = provenance.data_facts(analysis.source, state.table().notes, study)
    for name, fit in found.fits.items():
        facts.append((name, provenance.model_fact(fit.method, fit.settings, fit.model, fit.edited)))
    today = date.today()
    subtitle = f"{analysis.source.title} · {today.day} {today:%B %Y} · made with Splitwood"
    rows = None
    if controls.view(ROWS_KEY) is True:
        columns = found.fits[found.best].leading_columns if found.best else range(len(study.schema))
        rows = study.frame[[study.outcome.name, *(study.schema.names[j] for j in columns)]]
    return Report(
        question.title,
        subtitle,
        parts,
        document.method(facts),
        list(analysis.pins.values()),
        rows,
    )


def download(gathered: Report) -> None:
    help = "One file that opens in any browser, offline, and prints well"
    downloads.button("Download the report", "report.html", gathered.html, type="primary", help=help)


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
    charts.show(story.enlarged(figure) if large else figure, key, caption=pinned.caption_of(pin))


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
