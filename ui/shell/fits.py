"""Cached fits, and results that are cached under the fit that they belong to."""

import time
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

from core import methods
from core.analysis import digest
from core.analysis import fit as core_fit
from core.analysis.study import Study
from core.arrays import Floats
from core.data.dataset import Dataset
from core.errors import InputError
from core.explain.importance import leading_columns
from core.explain.plane import Plane
from core.model import Model
from core.params import Settings
from core.runtime.threads import Progress, single_thread, thread_count
from core.validation.plan import Pair
from ui.shell import cache, jobs, state
from ui.shell.jobs import Job, Work
from ui.widgets import controls, text

Value = TypeVar("Value")

_PATIENCE_SECONDS = 0.25
_SURELY_SLOW = 6
"""A table that is this many times a first look's sample, for each thread, takes most of a second."""


class _NotReady(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Fit(core_fit.Fit):
    """Its parts come from the cache, which cached work cannot call: read them before handing work over.

    `fit` returns one whose `model` is already there.
    """

    cache: core_fit.Cache = cache.shared
    first_look: bool = False
    """Whether it stands in for a slow fit. Then `study` is a sample of the page's."""

    @cached_property
    def fitted_key(self) -> str:
        key = super().fitted_key
        return digest(key, "first look") if self.first_look else key

    @property
    def pairs(self) -> list[Pair]:
        return super().pairs[: 1 if self.first_look else None]

    @property
    def is_scored(self) -> bool:
        """Whether the folds are already fitted, so that `cross` is at most their revision away."""
        probe = replace(self, cache=_kept)
        try:
            return bool(probe.cross if probe.is_opening else probe.cross_fitted)
        except _NotReady:
            return False

    def result(self, key: tuple[Any, ...], work: Work[Value], label: str = "Working") -> Value:
        return cache.result((self.key, *key), _alone(work) if self.first_look else work, label)

    def shared(self, key: tuple[Any, ...], work: Work[Value], label: str = "Working") -> Value:
        return self.cache((self.key, *key), work, label)

    @property
    def leading_columns(self) -> list[int]:
        """Every column's index, the one that matters most first."""
        model = self.model
        return self.result(("leading",), lambda _: leading_columns(model, self.study.data))

    def surface(self, plane: Plane) -> Floats:
        """The model's estimates over `plane`."""
        model = self.model
        return self.result(("surface", plane.columns, plane.shape), lambda _: plane.surface(model.estimate))

    def _train(self, data: Dataset, progress: Progress) -> Model:
        quick = self.method.first_look.settings if self.first_look else {}
        return self.method.fit(data, {**quick, **self.settings}, progress=progress)


def _kept(key: tuple[Any, ...], work: Work[Value], label: str) -> Value:
    if cache.is_untouched(key) or isinstance(found := cache.shared_or_job(key, work), Job):
        raise _NotReady
    return found


def _shared_alone(key: tuple[Any, ...], work: Work[Value], label: str) -> Value:
    return cache.shared(key, _alone(work), label)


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
    found = Fit(method, study, settings, edits)
    rows = method.first_look.rows(study.data)
    if first_look and len(study.data) > 3 * rows and not _arrives_soon(found, len(study.data) / rows):
        found = replace(found, study=sampled(study, rows), cache=_shared_alone, first_look=True)
    if edits is not None:
        _ = found.fitted  # Its refusal is no fault of the edits.
    try:
        _ = found.model
    except InputError as error:
        if edits is None:
            raise
        text.warning(f"Your edits are kept, but set aside for now: {error}")
        found = replace(found, edits=None)
        _ = found.model
    return found


def _arrives_soon(whole: Fit, times_larger: float) -> bool:
    """Whether the fit to all rows is done in a moment. If not, the page is drawn again when it is."""

    def impatient(key: tuple[Any, ...], work: Work[Any], label: str) -> Any:
        # A fit that is sure to be slow starts only after the first look, which it would hold up.
        if times_larger <= _SURELY_SLOW * thread_count() or not cache.is_untouched(key):
            found = cache.shared_or_job(key, work)
            if not isinstance(found, Job) or not _is_slow(found):
                return found
        jobs.rerun_after(
            partial(cache.shared, key, work, f"{label}, on all {whole.study.data.n_cases():,} rows")
        )
        raise _NotReady

    probe = replace(whole, cache=impatient)
    try:
        _ = probe.model if probe.is_opening else probe.fitted
    except _NotReady:
        return False
    return True


def _is_slow(job: Job) -> bool:
    """Whether the job is unfinished a moment after it began, or a second moment later if it was half way."""

    def outlasts(seconds: float) -> bool:
        return not job.finishes_within(max(job.began + seconds - time.monotonic(), 0))

    return outlasts(_PATIENCE_SECONDS) and (job.share < 0.5 or outlasts(2 * _PATIENCE_SECONDS))
