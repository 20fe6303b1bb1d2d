"""Cached fits, and results that are cached under the fit that they belong to."""

import time
from dataclasses import dataclass
from typing import Any, TypeVar

from core import methods
from core.analysis import digest
from core.analysis.study import Study
from core.arrays import Floats
from core.errors import InputError
from core.explain.importance import leading_columns
from core.explain.plane import Plane
from core.model import Method, Model, Revisable
from core.params import Settings
from core.runtime.threads import Progress, single_thread, thread_count
from core.validation import metrics
from ui.shell import cache, jobs, state
from ui.shell.jobs import Job, Work
from ui.widgets import controls, text

Value = TypeVar("Value")

_PATIENCE_SECONDS = 0.25
_SURELY_SLOW = 6
"""A table that is this many times a first look's sample, for each thread, takes most of a second."""


@dataclass(frozen=True, eq=False)
class Fit:
    method: Method
    study: Study
    """What the model was fitted to. For a first look it is a sample of the page's study."""
    settings: Settings
    """Those that differ from the defaults."""
    model: Any
    """The model in view, with the user's edits."""
    fitted: Any
    """The model as the method returned it."""
    key: str
    """Differs whenever `model` may."""
    fitted_key: str
    edited: bool = False
    first_look: bool = False

    @property
    def may_flatter(self) -> bool:
        """Whether the user has tuned or edited the model with its held-out score in view."""
        return self.edited or bool(self.settings)

    def result(self, key: tuple[Any, ...], work: Work[Value], label: str = "Working") -> Value:
        return cache.result((self.key, *key), _alone(work) if self.first_look else work, label)

    def shared(self, key: tuple[Any, ...], work: Work[Value], label: str = "Working") -> Value:
        return cache.shared((self.key, *key), _alone(work) if self.first_look else work, label)

    @property
    def estimates(self) -> Floats:
        """The model's estimates for `study.judged`."""
        return self.shared(("estimates",), lambda _: self.model.estimate(self.study.judged.X), "Scoring")

    @property
    def evaluation(self) -> metrics.Evaluation:
        study, estimates = self.study, self.estimates
        return self.result(
            ("scores",), lambda _: metrics.evaluate(study.judged, estimates, study.data.baseline)
        )

    @property
    def leading_columns(self) -> list[int]:
        """Every column's index, the one that matters most first."""
        return self.result(("leading",), lambda _: leading_columns(self.model, self.study.data))

    def surface(self, plane: Plane) -> Floats:
        """The model's estimates over `plane`."""
        return self.result(
            ("surface", plane.columns, plane.shape), lambda _: plane.surface(self.model.estimate)
        )


def _alone(work: Work[Value]) -> Work[Value]:
    """For a first look: the pool may be busy with the full fit, so its work stays on one thread."""

    def on_one_thread(progress: Progress) -> Value:
        with single_thread():
            return work(progress)

    return on_one_thread


def sampled(study: Study, most: int) -> Study:
    if len(study.data) <= most:
        return study
    return cache.shared((study.key, "sample", most), lambda _: study.sample(most))


def fit(name: str, study: Study, settings: Settings | None = None, first_look: bool = False) -> Fit:
    """A method's model of `study`, with the user's settings and edits; or with `settings` and no edits.

    With `first_look`, a slow fit is stood in for by one on a sample, and the page is drawn again when
    the full one is ready.
    """
    method = methods.get(name)
    edits = state.edits(name) if settings is None else None
    settings = controls.settings_of(name, study.outcome.task) if settings is None else settings
    key, label = digest(study.key, name, settings), f"Fitting: {method.title}"
    rows = method.first_look.rows(study.data)
    times_larger = len(study.data) / rows if first_look else 0

    def work(progress: Progress) -> Model:
        return method.fit(study.data, settings, progress=progress)

    def look_first() -> Fit:
        jobs.rerun_after(lambda: cache.shared((key,), work, f"{label}, on all {len(study.data):,} rows"))
        return _first_look(method, study, settings, edits, rows)

    # A fit that is sure to be slow starts only after the first look, which it would hold up.
    if times_larger > _SURELY_SLOW * thread_count() and cache.is_untouched((key,)):
        return look_first()
    fitted = cache.shared_or_job((key,), work)
    if isinstance(fitted, Job):
        if times_larger > 3 and _is_slow(fitted):
            return look_first()
        fitted = fitted.result(label)
    return _revised(method, study, settings, fitted, key, edits)


def _is_slow(job: Job) -> bool:
    """Whether the job is unfinished a moment after it began, or a second moment later if it was half way."""

    def outlasts(seconds: float) -> bool:
        return not job.finishes_within(max(job.began + seconds - time.monotonic(), 0))

    return outlasts(_PATIENCE_SECONDS) and (job.share < 0.5 or outlasts(2 * _PATIENCE_SECONDS))


def _first_look(method: Method, study: Study, settings: Settings, edits: Any, rows: int) -> Fit:
    sample, quick = sampled(study, rows), {**method.first_look.settings, **settings}
    work = _alone(lambda progress: method.fit(sample.data, quick, progress=progress))
    key = digest(sample.key, method.name, quick)
    fitted = cache.shared((key,), work, "Taking a first look")
    return _revised(method, sample, settings, fitted, key, edits, first_look=True)


def _revised(
    method: Method,
    study: Study,
    settings: Settings,
    fitted: Any,
    key: str,
    edits: Any,
    first_look: bool = False,
) -> Fit:
    model, revised_key = fitted, digest(key, edits)
    if isinstance(fitted, Revisable):
        try:
            model = cache.shared((revised_key,), lambda _: fitted.revised(study.data, edits))
        except InputError as error:
            if edits is None:
                raise
            text.warning(f"Your edits are kept, but set aside for now: {error}")
            return _revised(method, study, settings, fitted, key, None, first_look)
    return Fit(method, study, settings, model, fitted, revised_key, key, edits is not None, first_look)
