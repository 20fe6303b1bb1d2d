"""The Compare page's trials, which arrive one by one, and its tabs."""

import time
from dataclasses import dataclass, field
from functools import partial

from core import naming, wording
from core.analysis.study import Study
from core.arrays import Floats
from core.compare import ensembles, trials
from core.compare.ranking import Ranking
from core.compare.trials import Refusal, Trial
from core.explain.importance import leading_columns
from core.methods.forest.trials import most_rows
from core.model import Method
from core.params import Settings
from ui.shell import cache, flow, jobs, state
from ui.shell.fits import Fit, sampled
from ui.shell.jobs import Job
from ui.widgets import charts, controls, downloads, table, text
from views import phrases
from views.charts import surface
from views.compare import experiments as ensemble_views
from views.compare import pictures
from views.compare import ranking as compare_views

_PATIENCE_SECONDS = 0.25
_MOST_DOTS = 250
_STEPS = 40


@dataclass
class Field:
    """The methods in a comparison, by how far each has got."""

    finished: list[Trial] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    waiting: list[Method] = field(default_factory=list)


def pick_rows(study: Study) -> Study:
    """The study to compare on: a sample of a big table, unless the user asks for more. Call it in a row."""
    n_rows, quick = len(study.data), trials.quick_rows(study.data)
    sizes = [*(size for size in (quick, 5 * quick, 25 * quick) if 1.2 * size < n_rows), n_rows]
    if len(sizes) == 1:
        return study

    def name(size: int) -> str:
        return f"A sample of {size:,}" if size < n_rows else f"All {size:,} (slower)"

    return sampled(study, controls.pick("Rows to compare on", sizes, "compare.rows", show=name, width=220))


def pick_by_misses(study: Study) -> bool:
    if question := study.outcome.recast:
        if question.kind != "survival":
            return False
        help = "Concordance judges only the order of the risks. Deviance judges their size too."
        measures = ("Concordance", "Deviance explained")
        return not controls.switch(
            "Judge by", (0, 1), "compare.measure", show=measures.__getitem__, help=help
        )
    names = (
        ("Error removed", "Predicted right")
        if study.outcome.is_class
        else ("Variation explained", "Average miss")
    )
    help = (
        "The first is the share of the squared error of guessing that a model removes. For classes it judges "
        "the chances, so it also tells models apart where one class is rare (the Brier skill score)."
    )
    return bool(controls.switch("Judge by", (0, 1), "compare.measure", show=names.__getitem__, help=help))


def settings_of(method: Method, study: Study) -> Settings:
    return (
        {}
        if method in (*trials.REFERENCES, trials.LAST_TIME)
        else controls.settings_of(method.name, study.outcome.task)
    )


def gather(study: Study) -> Field:
    """The trials so far. One runs at a time, so that fit times are fair; the page is redrawn when it ends."""
    found, contenders = Field(), trials.contenders(study.data)
    patient_until = time.monotonic() + _PATIENCE_SECONDS
    for place, method in enumerate(contenders):
        settings = settings_of(method, study)
        trial = cache.shared_or_job(
            (study.key, "trial", method.name, settings),
            partial(trials.run_trial, method, settings, study.plan),
        )
        if isinstance(trial, Job):
            label = f"Trying {place + 1} of {len(contenders)}: {method.title}"
            if found.finished and not trial.finishes_within(max(patient_until - time.monotonic(), 0)):
                jobs.rerun_after(partial(trial.result, label))
                found.waiting = contenders[place:]
                break
            trial = trial.result(label)
        found.refused.append(trial) if isinstance(trial, Refusal) else found.finished.append(trial)
    return found


def _rows_used(whole: Study, study: Study) -> str:
    rows = naming.count(whole.data.n_cases())
    return rows if study is whole else f"a sample of {study.data.n_cases():,} of the {rows}"


def caption(whole: Study, study: Study) -> str:
    """How the scores were made."""
    rows = _rows_used(whole, study)
    if study is not whole:
        rows += " (more rows tend to favour the larger models)"
    return (
        f"On {rows}, divided in the same way for every method: a row is predicted by a model that never saw "
        "it. Lines are 95% intervals. Chance is judged row by row against the best, so lines may overlap where a "
        "difference is real. The shaded row is the recommendation."
    )


def notes(study: Study, found: Field) -> None:
    """Whose settings are the user's own, and what is left out."""
    tried = [trial.method for trial in found.finished]
    tuned = [method.title for method in tried if settings_of(method, study)]
    words = (
        f"With your settings for {wording.listing(tuned)}."
        if tuned
        else "Every method has its default settings."
    )
    if edited := [method.title for method in tried if state.edits(method.name) is not None]:
        words += (
            f" Your edits ({wording.listing(edited)}) cannot be repeated in each fold, so they play no part."
        )
    words += " The decision tree is plain CART, at the size that the Pruning page recommends."
    if study.outcome.width > 2:
        words += " PRIM is left out: it looks for one class, and does not tell several apart."
    text.caption(words)
    for refusal in found.refused:
        text.warning(f"{refusal.method.title} is left out. {refusal.reason}")


def details(ranking: Ranking) -> None:
    figures = compare_views.table(ranking)
    table.show(figures, "compare", words=["Method", "Verdict"])
    text.caption(
        "A difference may be chance where the gap to the best is less than its ± margin (95%). "
        "Size and time are those of a typical fold's model."
    )
    downloads.button("Comparison as CSV", "comparison.csv", lambda: figures)


def readability(ranking: Ranking, study: Study) -> None:
    charts.show(
        pictures.readability_figure(ranking),
        "compare-readability",
        f"Accuracy against readability: {naming.column(study.outcome.name)}",
        "Up is more accurate, and left is easier to read. Each step to the right is ten times as many parts.",
    )


def side_by_side(ranking: Ranking, study: Study) -> None:
    tried = [each.trial for each in ranking.standings if not each.is_guessing]
    if not tried:
        return
    keys = [(study.key, "compared", each.method.name, settings_of(each.method, study)) for each in tried]
    leading = cache.result((*keys[0], "leading"), lambda _: leading_columns(tried[0].model, study.data))
    with controls.row():
        steps = _STEPS if len(study.schema) > 1 else None
        plane = flow.plane(Fit(tried[0].method, study), "compare", leading, steps)

    def surface_of(trial: Trial, key: tuple[object, ...]) -> Floats:
        return cache.result((*key, plane.columns), lambda _: plane.surface(trial.model.estimate))

    surfaces = {each.method.title: surface_of(each, key) for each, key in zip(tried, keys, strict=True)}
    held = plane.caption([study.schema[j] for j in leading])
    dots = study.data.sample(_MOST_DOTS)
    charts.show(
        pictures.fits_figure(plane, surfaces, dots),
        "compare-fits",
        f"Every method's fit: {phrases.subject(study.outcome)}",
        f"The best comes first. {held} Each is one fold's model, fitted to {tried[0].n_rows:,} rows. "
        + surface.dots_caption(study.data.n_cases(), _MOST_DOTS),
    )


def forest_against_boosting(whole: Study) -> None:
    study = sampled(whole, most_rows(whole.data))
    name = controls.switch("Question", list(ensemble_views.EXPERIMENTS), "compare.question")
    experiment, sides = ensemble_views.EXPERIMENTS[name], []
    for method in ("forest", "boosting"):
        side = ensembles.Contestant(method, controls.settings_of(method, study.outcome.task), study.data)
        key = (study.key, name, method, side.settings)
        sides.append(cache.result(key, partial(experiment.run, side), f"Trying: {method}"))
    text.write(f"{experiment.idea} {experiment.found(*sides)}")
    charts.show(
        ensemble_views.experiment_figure(experiment, *sides),
        "compare-ensembles",
        f"Forest against boosting: {name.lower()}",
        f"From {_rows_used(whole, study)}, with a fifth "
        f"left out as new rows. The error is the squared error. {experiment.note}",
    )
