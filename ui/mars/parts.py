"""The MARS page's picture and tabs."""

import pandas as pd
import streamlit as st

from core import naming, wording
from core.methods.mars import replay
from core.methods.mars.effects import Effect, effects_of, pairs_of
from core.runtime.threads import Progress
from core.validation.staged_error import spread
from ui.explain import panels
from ui.report import exports
from ui.shell import cache, fits, flow
from ui.shell.fits import Fit
from ui.widgets import charts, controls, downloads, table, text
from views import phrases
from views.charts import pair, surface
from views.charts.figure import Figure
from views.explain import dependence
from views.mars import effects as mars_effects
from views.mars import search
from views.mars import words as mars_words

_FILM_STEPS = 36
_MOST_SIZES = 25


def effects(fit: Fit) -> list[Effect]:
    return fit.shared(("effects",), lambda _: effects_of(fit.model, fit.study.data))


def pick_effects(found: list[Effect]) -> list[Effect]:
    """As many effects as the picture has room for, with a choice where there are more. Call it in a row."""
    most = mars_effects.MOST_PANELS
    if len(found) <= most:
        return found

    def name(start: int) -> str:
        last = min(start + most, len(found))
        return f"{start + 1} to {last} of {len(found)}" if start + 1 < last else f"{last} of {len(found)}"

    starts = range(0, len(found), most)
    return found[controls.pick("Columns, by strength", starts, "mars.columns", show=name, width=170) :][:most]


def picture(fit: Fit, shown: list[Effect]) -> None:
    outcome = fit.study.outcome
    caption = mars_effects.effects_caption(outcome, len(fit.study.data))
    title = f"MARS: {phrases.subject(outcome)}, column by column"
    charts.show(mars_effects.effects_figure(shown, outcome), "mars-effects", title, caption)


def bends(fit: Fit) -> None:
    outcome = fit.study.outcome
    rows = [
        (effect.column.name, phrases.capital(words), 100 * share, effect.in_products)
        for effect in effects(fit)
        for words, share in mars_words.overview(effect, outcome) + mars_words.bends(effect, outcome)
    ]
    if not rows:
        text.info("The formula is a constant, so it has no bends.")
        return
    found = pd.DataFrame(
        rows, columns=["Column", "What the formula says", "Rows (%)", "Depends on other columns"]
    )
    shares, depends = found.iloc[:, 2] / 100, found.iloc[:, 3]
    shown = found.iloc[:, :2].assign(**{"Share of rows": shares.map(wording.percent)})
    if depends.any():
        shown[depends.name] = depends.map({True: "Yes", False: "No"})
    table.show(shown, "bends", list(shown.columns[:2]), {"Share of rows": shares.tolist()}, height=480)
    text.caption(
        "The strongest column comes first. Where an effect depends on other columns, this is its average. "
        "These describe the formula, not what would happen if a value were changed."
    )
    downloads.button("Bends as CSV", "bends.csv", lambda: found)


def formula(fit: Fit) -> None:
    model, outcome = fit.model, fit.study.outcome
    score = model.interest_score
    with controls.row():
        if outcome.width > 2:
            classes, label = range(outcome.width), outcome.labels.__getitem__
            score = controls.pick("Class", classes, "mars.class", score, label, width=220)
        exact = controls.toggle("All digits", "mars.exact", help="Knots are always exact.")
    lines = model.formula(None if exact else 4, score).replace("\n", "\n  ")
    st.code(f"{mars_words.score_name(outcome, score)} =\n  {lines}", language=None, wrap_lines=True)
    text.caption(mars_words.formula_note(model))
    with controls.row():
        exports.sql(fit)


def pairs(fit: Fit) -> None:
    study, names = fit.study, fit.study.schema.names
    found = fit.result(("pairs",), lambda _: pairs_of(fit.model, study.data))
    if not found:
        text.info("No term combines two columns: each column's effect is the same whatever the others hold.")
        if "degree" not in fit.settings and len(names) > 1:
            st.button(
                "Let terms combine two columns", on_click=controls.set_setting, args=("mars", "degree", 2)
            )
        return
    labels = [f"{names[first]} and {names[second]}" for first, second in found]
    place = controls.pick(
        "Pair, by strength", range(len(found)), "mars.pair", show=labels.__getitem__, width=420
    )
    average = panels.dependence_of(fit, list(found[place]))
    text.write(dependence.dependence_sentence(average, study.outcome))
    charts.show(
        mars_effects.mark_knots(
            dependence.dependence_figure(average, study.outcome), average.axes, effects(fit)
        ),
        "mars-pair",
        f"MARS: {phrases.subject(study.outcome)} by {labels[place]}",
        f"Dotted lines are knots. {dependence.dependence_caption(average)}",
    )


def term_by_term(fit: Fit) -> None:
    text.write(mars_words.path_sentence(fit.model))
    with controls.row():
        plane = flow.plane(fit, "mars", steps=_FILM_STEPS if len(fit.study.schema) > 1 else None)

    model, cross = fit.model, fit.cross

    def film(progress: Progress) -> Figure:
        sizes = spread(len(model.path.terms), _MOST_SIZES)
        unseen = fit.study.judged_name, sizes, replay.unseen_errors(cross, sizes)
        return search.steps_figure(
            model, plane, replay.replay(model, plane, progress), fit.study.data, unseen
        )

    caption = (
        "The GCV, which picks the size, is the formula's own error with a charge for each term. "
        f"The {fit.study.judged_name} are predicted by refits that left them out."
    )
    if fit.study.outcome.is_class:
        caption += " The search fits the classes as 0 and 1; the final formula is refitted for chances."
    drawn = fit.shared(("steps", plane.columns), film)
    charts.show(drawn, "mars-steps", "MARS: terms and error", f"{flow.slice_caption(fit, plane)} {caption}")


def move_a_knot(fit: Fit) -> None:
    study, names = fit.study, fit.study.schema.names
    bendable = cache.result((study.key, "bendable"), lambda _: replay.bendable_columns(study.data))
    if not bendable:
        text.info("A bend needs a column of numbers or dates with at least three different values.")
        return
    text.write("Drag the slider to move the bend. MARS makes this search in every column, at every step.")
    ranked = [j for j in fit.leading_columns if j in bendable]
    opening = cache.result(
        (study.key, "most bent", ranked[:6]), lambda _: replay.most_bent(study.data, ranked[:6])
    )
    column = controls.pick("Column", ranked, "mars.knot", opening, names.__getitem__, width=220)
    trials = cache.result((study.key, "knots", column), lambda _: replay.try_knots(study.data, column))
    charts.show(
        search.knot_figure(trials, study.data),
        "mars-knot",
        f"One bend: {phrases.subject(study.outcome)} by {names[column]}",
        f"Fitted to this column alone, on {naming.count(trials.n_rows)} within the range shown. "
        + surface.dots_caption(study.data.n_cases()),
    )


def beside_a_tree(fit: Fit) -> None:
    study = fit.study
    text.write("MARS slopes where a tree steps. This tree may have as many leaves as the formula has terms.")
    with controls.row():
        plane = flow.plane(fit, "mars")
    tree = fits.fit("tree", study, {"max_leaf_nodes": max(len(fit.model.terms), 2), "prune": None})
    dots = surface.row_traces(plane, study.data.sample(surface.MOST_DOTS))

    def panel(of: Fit) -> pair.Panel:
        score, (number, parts) = of.evaluation.scores[0], of.model.size
        title = f"<b>{of.method.title}</b>, {number} {parts}. {score.label}: {score.show(score.value)}"
        return pair.Panel(
            title, [*dots, surface.fit_trace(plane, plane.surface(of.model.estimate), study.data)]
        )

    charts.show(
        pair.still(plane, study.outcome, panel(fit), panel(tree)),
        "mars-tree",
        f"MARS beside a tree: {phrases.subject(study.outcome)}",
        f"{flow.slice_caption(fit, plane)} Scored on {study.judged_name}.",
    )
