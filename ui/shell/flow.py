"""The steps that every method's page takes, top down: header, finding, controls, picture, scores, tabs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import naming
from core.analysis.study import Study
from core.explain.plane import Plane
from core.runtime.threads import Progress
from core.validation.metrics import Score
from ui.explain import panels, quality
from ui.shell import cache, fits, header
from ui.shell.fits import Fit
from ui.widgets import charts, controls, text
from ui.widgets.controls import Panels
from views import cards, phrases
from views.cards import Card
from views.charts import surface


def begin() -> Study:
    """Draw the header and return the current study."""
    return header.show(st.session_state["page"])


def _pending_finding(words: str) -> None:
    text.finding("", words)


@contextmanager
def picture_first(
    fit: Fit,
    top: DeltaGenerator,
    say: Callable[[], object],
    pending: Callable[[str], None] = _pending_finding,
) -> Iterator[None]:
    """Fill `top` by calling `say`, which needs the scores. If they must be worked out, the block is drawn first."""
    if fit.is_scored:
        with top:
            say()
        yield
        return
    place = top.empty()
    with place:
        pending(f"Checking this model on {fit.study.judged_name}…")
    yield
    with place.container():
        say()


def finding(fit: Fit, lead: str, rest: str = "") -> None:
    """The page's opening sentence, unless the model does no better than guessing."""
    if not fit.evaluation.beats_guessing:
        lead, rest = no_better_than_guessing(fit), "" if fit.evaluation.ranking else phrases.SEE_FINDINGS
    text.finding(lead, rest + first_look_note(fit))


def no_better_than_guessing(fit: Fit) -> str:
    rows, name = judged_rows(fit.study, fit.evaluation.n_rows), fit.study.outcome.name
    if ranking := fit.evaluation.ranking:
        return (
            f"This model tells the likelier rows from the others ({ranking.show(ranking.value)} ranked right), but on "
            f"{rows} its chances of {phrases.subject(fit.study.outcome)} are not clearly closer than guessing's."
        )
    return f"On {rows}, this model does not predict {name} clearly better than {fit.evaluation.guess}."


def first_look_note(fit: Fit) -> str:
    words = f" (A first look, from {fit.study.data.n_cases():,} of the rows. The full fit is on its way.)"
    return words if fit.first_look else ""


def telling_ranking(fit: Fit) -> Score | None:
    """With a rare class, guessing is nearly always right, and a model's worth lies in its ranking."""
    score = fit.evaluation.scores[0]
    return fit.evaluation.ranking if score.low <= score.baseline else None


def headline(fit: Fit) -> str:
    """The score as a sentence, for a finding."""
    if not fit.evaluation.beats_guessing:
        return no_better_than_guessing(fit)
    score, rows = fit.evaluation.scores[0], fit.study.judged_name
    if ranking := telling_ranking(fit):
        own, guessed = ranking.show(ranking.value), ranking.show(ranking.baseline)
        return f"It ranks {own} of pairs of {rows} right, against {guessed} by guessing."
    if fit.study.outcome.is_class:
        return f"It gets {score.show(score.value)} of {rows} right, against {score.show(score.baseline)} by guessing."
    if not score.is_share:
        return f"It misses by {score.show(score.value)} on average, on {rows}."
    if score.label == "Concordance":
        return f"It puts {score.show(score.value)} of pairs of {rows} in the right order, against 50% by guessing."
    if score.label == "Error removed":
        return f"It removes {score.show(score.value)} of guessing's error on {rows}."
    return f"It explains {score.show(score.value)} of the {score.label.split()[0].lower()} in {rows}."


def judged_rows(study: Study, n_rows: int) -> str:
    """ "500 unseen rows"."""
    return naming.count(n_rows, study.judged_adjective)


def scores(fit: Fit, extra: Sequence[Card] = ()) -> None:
    """The scores against guessing, then the model's size and any `extra` cards."""
    evaluation = fit.evaluation
    number, parts = fit.model.size
    words = (
        f"Scored on {judged_rows(fit.study, evaluation.n_rows)}, each predicted by a refit that left it out. "
        f"The model in view is fitted on all {naming.rows()}."
    )
    if fit.may_flatter:
        words += " You have tuned or edited it with the scores in view, so they may flatter."
    figures([*map(cards.of_score, evaluation.scores), Card("Size", f"{number:,}", parts), *extra])
    text.caption(words)


def figures(shown: Sequence[Card]) -> None:
    st.html(cards.row(shown))


def plane(
    fit: Fit, key: str, opening: Sequence[int] | None = None, steps: int | None = None, flat: bool = False
) -> Plane:
    """Pickers for a picture's axes, which open on the columns that matter most. Call it within a row."""
    study = fit.study
    names = study.schema.names
    ranked = [names[j] for j in (fit.leading_columns if opening is None else opening)]
    ranked += [name for name in names if name not in set(ranked[:2])][:2]
    chosen = ranked[:1]
    if len(names) > 1:
        chosen = [controls.pick("Across", names, f"{key}.across", ranked[0], width=170)]
        others = [name for name in names if name != chosen[0]]
        alone = "(the outcome)"
        default = next(name for name in ranked if name != chosen[0])
        up = controls.pick("Up", [*others, alone], f"{key}.up", default, width=170)
        chosen += [up] if up in others else []
    return plane_along(study, [names.index(name) for name in chosen], steps, flat)


def plane_along(study: Study, columns: list[int], steps: int | None = None, flat: bool = False) -> Plane:
    """The other columns follow the rows, or on a `flat` plane stay at their typical values."""

    def work(_: Progress) -> Plane:
        through = Plane.through(study.data, columns, steps)
        return through if flat else through.following(study.data)

    return cache.result((study.key, "plane", columns, steps, flat), work)


def slice_caption(fit: Fit, plane: Plane) -> str:
    """What a picture on `plane` holds fixed, and which rows its dots are."""
    held = plane.caption([fit.study.schema[j] for j in fit.leading_columns])
    return f"{held} {surface.dots_caption(fit.study.data.n_cases())}".strip()


def picture(fit: Fit, plane: Plane, key: str, height: int = 460) -> None:
    """The model's fit over `plane`, with the rows on top."""
    drawn = surface.fit_figure(plane, fit.surface(plane), fit.study.data, height)
    charts.show(
        drawn, key, f"{fit.method.title}: {phrases.subject(fit.study.outcome)}", slice_caption(fit, plane)
    )


def fit_with_controls(
    name: str, study: Study, shown: Sequence[str] | None = None
) -> tuple[Fit, DeltaGenerator, DeltaGenerator]:
    """Draw a method's settings and fit it. Also returns the place for the finding, and the row of controls."""
    top, line = st.container(), controls.row()
    with line:
        controls.settings(name, study.outcome.task, shown)
    with top:
        return fits.fit(name, study, first_look=True), top, line


def finish(
    fit: Fit, page: str, own: Panels, lessons: Panels | None = None, drivers: Panels | None = None
) -> None:
    """Six tabs at most, and "How it works".

    Up to three are the page's `own`. Quality follows, then all that explains the predictions (the panels that every
    model gets, and any more `drivers`), and last the `lessons` on how the method works.
    """
    explaining = {**panels.shared(fit), **(drivers or {})}
    folded = {"Drivers": explaining, **({"Lessons": lessons} if lessons else {})}
    controls.tabs({**own, "Quality": partial(quality.show, fit), **folded}, page)
    how_it_works(page)


def how_it_works(page: str) -> None:
    with st.expander("How it works", icon=":material/school:"):
        st.markdown(text.asset(f"texts/{page}.md"))
