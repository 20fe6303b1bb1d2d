"""The picture and tabs of the AdaBoost page."""

import streamlit as st

from core import naming, wording
from core.explain.plane import Plane
from core.methods.adaboost import diagnostics
from core.methods.adaboost.diagnostics import Curve
from core.validation.staged_error import curve_rows
from ui.ensembles import members
from ui.shell import flow
from ui.shell.fits import Fit
from ui.widgets import charts, controls, table, text
from views.cards import Card
from views.charts import surface
from views.ensembles import adaboost, curves


def _unseen(fit: Fit) -> Curve:
    cross = fit.cross
    return fit.result(("unseen curve",), lambda _: diagnostics.cross_curve(cross), "Scoring each round")


def finding(fit: Fit) -> None:
    model, curve = fit.model, _unseen(fit)
    idea = "Each new tree works hardest on the rows that the others got wrong."
    if model.outcome.recast:
        lead = f"This model is a team of {wording.count(model.n_rounds, 'tree')}. {flow.headline(fit)}"
    else:
        lead = adaboost.opening_sentence(model, curve, flow.judged_rows(fit.study, curve.n_rows))
    flow.finding(fit, lead, idea)
    notes = [model.stop_reason] if model.stop_reason else []
    if model.has_only_stumps and (not fit.evaluation.beats_guessing or model.history.ending == "chance"):
        notes.append(
            "Trees of one question cannot see a pattern that needs two columns at once. More settings has deeper ones."
        )
    if notes:
        text.info(" ".join(notes))


def cards(fit: Fit) -> list[Card]:
    first = curves.miss_card(fit.cross, "the first tree", _unseen(fit).misses[0])
    return [first] if fit.model.n_rounds > 1 else []


def picture(fit: Fit, plane: Plane) -> None:
    train = fit.study.data
    film = fit.result(
        ("film", plane.columns),
        lambda _: diagnostics.film(fit.model, train, plane, surface.MOST_DOTS),
        "Drawing",
    )
    caption = "Larger dots weigh more: earlier trees got them wrong."
    if train.outcome.is_class:
        caption += " The left side shows the class that one tree leans to."
    figure = adaboost.film_figure(fit.model, plane, film)
    title = "AdaBoost: the last tree, and the trees together"
    charts.show(figure, "adaboost", title, f"{caption} {flow.slice_caption(fit, plane)}")


def by_round(fit: Fit) -> None:
    study, outcome, unseen = fit.study, fit.study.outcome, _unseen(fit)
    train = fit.result(("curve",), lambda _: diagnostics.curve(fit.model, study.data), "Scoring each round")
    rows = f"{naming.count(train.n_rows)} that it learned from, and {flow.judged_rows(study, unseen.n_rows)}"
    left, right = st.columns(2, gap="medium") if outcome.is_class else [st.container()] * 2
    with left:
        figure = adaboost.error_figure(outcome, train, unseen, study.judged_name)
        charts.show(figure, "errors", "AdaBoost: the error by round", f"Measured on {rows}.")
    if outcome.is_class:
        with right:
            caption = (
                "Each round lowers it on the rows it learns from. A few sure mistakes can send it soaring."
            )
            charts.show(
                adaboost.loss_figure(train, unseen, study.judged_name),
                "loss",
                "AdaBoost: the exponential loss",
                caption,
            )
    left, right = st.columns(2, gap="medium")
    with left:
        caption = "The weights move to the rows that are hard, so later trees come closer to chance."
        charts.show(adaboost.learners_figure(fit.model), "learners", "AdaBoost: each tree's error", caption)
    with right:
        caption = "A tree's weight in the result. The fewer its errors, the greater its say."
        charts.show(adaboost.alphas_figure(fit.model), "says", "AdaBoost: each tree's say", caption)


def margins(fit: Fit) -> None:
    rows = fit.study.data.take(curve_rows(fit.study.data))
    found = fit.result(("margins",), lambda _: diagnostics.margins(fit.model, rows), "Counting votes")
    right = rows.mean((found[fit.model.n_rounds] > 0).astype(float))
    text.write(
        "A row's margin is how clearly its own class wins the vote, from −1 (every tree against it) to 1. "
        f"After {wording.count(fit.model.n_rounds, 'round')}, {wording.percent(right, 1)} of "
        f"{wording.count(rows.n_cases(), 'row')} have a margin above 0."
    )
    caption = "More rounds give up some of the widest margins to lift the lowest ones."
    charts.show(
        adaboost.margins_figure(found, rows.weights), "margins", "AdaBoost: the margins of the rows", caption
    )


def hardest_rows(fit: Fit) -> None:
    study = fit.study
    text.write(
        "These rows ended with the most weight, because tree after tree got them wrong. "
        "They are unusual cases, or errors in the table."
    )
    rows = adaboost.hardest_table(
        fit.model, study.data, study.prepared.places[study.rows], fit.leading_columns
    )
    table.show(rows, "hardest", words=["Actual", "Predicted", *rows.columns[4:]], height=420, compact=True)


def trees(fit: Fit) -> None:
    history = fit.model.history
    with controls.row():
        place = members.pick("Round", fit.model.n_rounds, "adaboost")
    members.show(fit, place, lambda: diagnostics.learner(fit.model, place, fit.study.data), "adaboost")
    text.caption(
        f"Tree {place + 1:,} has a weighted error of {wording.percent(history.errors[place], 1)} and a say of "
        f"{wording.number(history.says[place], 2)}. Its figures count each row by its weight in that round, so "
        "they are not the table's own."
    )
