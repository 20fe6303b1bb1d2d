"""The panels of the Drivers tab on every method's page. They ask only what any model can answer."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core import naming, wording
from core.explain.contributions import contributions, notable_rows
from core.explain.dependence import Dependence, partial_dependence
from core.explain.importance import Importance, cross_importance
from ui.shell.fits import Fit
from ui.widgets import charts, controls, table, text
from ui.widgets.row_picker import pick_row
from views import phrases
from views.explain import contributions as contribution_views
from views.explain import dependence as dependence_views
from views.explain import importance as importance_views


def shared(fit: Fit) -> dict[str, Callable[[], None]]:
    panels = {"Drivers": drivers, "Effects": effects, "One row": one_row}
    return {label: partial(panel, fit) for label, panel in panels.items()}


def importance_of(fit: Fit) -> Importance:
    return fit.result(("importance",), partial(cross_importance, fit.cross, 0), "Shuffling each column")


def dependence_of(fit: Fit, columns: list[int]) -> Dependence:
    return fit.result(
        ("dependence", columns),
        lambda progress: partial_dependence(fit.model, fit.study.data, columns, 0, progress),
        "Trying each value",
    )


def drivers(fit: Fit) -> None:
    found, study = importance_of(fit), fit.study
    text.write(importance_views.importance_sentence(found))
    caption = (
        f"{found.note(study.judged_adjective)} Each is predicted by a refit that left it out, and whiskers are 95% "
        "intervals (permutation importance). This is what the method leans on: a column that it passes over may "
        "still go with the outcome, and Findings lists those that do."
    )
    title = f"{fit.method.title}: what its predictions of {naming.column(study.outcome.name)} lean on"
    charts.show(importance_views.importance_figure(found), "drivers", title, caption)
    if len(found.drivers) > importance_views.MOST_BARS:
        folded = st.expander(f"All {len(found.drivers):,} columns", key="drivers.all", on_change="rerun")
        if folded.open:
            with folded:
                table.show(importance_views.importance_table(found), "drivers", height=420, compact=True)


def effects(fit: Fit) -> None:
    study = fit.study
    ranked, names = fit.leading_columns, study.schema.names
    with controls.row():
        columns = [controls.pick("Column", ranked, "effects.column", show=names.__getitem__, width=220)]
        if others := [j for j in ranked if j != columns[0]]:
            second = controls.pick(
                "Together with",
                [-1, *others],
                "effects.second",
                show=lambda j: names[j] if j >= 0 else "(no other)",
                width=220,
            )
            columns += [second] if second >= 0 else []
        single_rows = len(columns) == 1 and controls.toggle(
            "Show single rows",
            "effects.rows",
            True,
            help="Each thin line is one row with only this column changed (individual conditional "
            "expectation). Where the lines are not parallel, the effect depends on other columns.",
        )
    found = dependence_of(fit, columns)
    text.write(dependence_views.dependence_sentence(found, study.outcome))
    charts.show(
        dependence_views.dependence_figure(found, study.outcome, single_rows),
        "effects",
        f"{fit.method.title}: {phrases.subject(study.outcome)} by {wording.listing([names[j] for j in columns])}",
        dependence_views.dependence_caption(found),
    )


def one_row(fit: Fit) -> None:
    study, outcome = fit.study, fit.study.outcome
    row = pick_row(fit, notable_rows, "row")
    found = fit.result(
        ("row", row.place),
        lambda progress: contributions(fit.model, study.data, row.X[0], 0, progress),
        "Explaining",
    )
    text.write(contribution_views.contributions_sentence(found, outcome))
    actual = contribution_views.actual_sentence(row.actual, outcome)
    charts.show(
        contribution_views.contributions_figure(found, outcome),
        "one-row",
        # No title, so no pin: its labels are one row's cells, which a report must not carry unasked.
        caption=f"{row.words}. {actual} {found.note}",
    )
