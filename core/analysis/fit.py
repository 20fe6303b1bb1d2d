"""A method's model of a study, with the user's edits, and the cross-fitting that scores it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from core import params
from core.analysis import Analysis, digest
from core.analysis.study import Study
from core.data.dataset import Dataset
from core.errors import InputError
from core.findings.evidence import Evidence
from core.model import Method, Model, Revisable
from core.params import Settings
from core.runtime.blas import one_blas_thread
from core.runtime.threads import Progress, quiet
from core.validation.crossfit import CrossFit, Guess
from core.validation.metrics import Evaluation
from core.validation.plan import Pair

Cache = Callable[[tuple[Any, ...], Callable[[Progress], Any], str], Any]
"""Takes a key, the work and a label for its progress, and gives the work's result."""


def uncached(key: tuple[Any, ...], work: Callable[[Progress], Any], label: str) -> Any:
    with one_blas_thread():
        return work(quiet)


def remembering() -> Cache:
    """A cache that lives as long as the fits of one study that share it."""
    kept: dict[str, Any] = {}

    def cache(key: tuple[Any, ...], work: Callable[[Progress], Any], label: str) -> Any:
        if (name := digest(*key)) not in kept:
            kept[name] = uncached(key, work, label)
        return kept[name]

    return cache


@dataclass(frozen=True, eq=False)
class Fit:
    """Each part is worked out when first asked for. Ask outside any cached work: a `Cache` does not nest."""

    method: Method
    study: Study
    settings: Settings = field(default_factory=dict)
    """Those that differ from the defaults."""
    edits: Any = None
    cache: Cache = uncached

    @cached_property
    def fitted_key(self) -> str:
        defaults = [param.default for param in self.method.params]
        return digest(self.study.key, self.method.name, defaults, self.settings)

    @cached_property
    def key(self) -> str:
        """Differs whenever `model` may."""
        return digest(self.fitted_key, self.edits)

    @property
    def edited(self) -> bool:
        return self.edits is not None

    @property
    def may_flatter(self) -> bool:
        """Whether the user has tuned or edited the model with its score in view."""
        return self.edited or bool(self.settings)

    @property
    def is_opening(self) -> bool:
        """Whether `model` is the method's `opening` one, which owes nothing to `fitted`."""
        return self.method.opening is not None and not self.may_flatter

    @cached_property
    def fitted(self) -> Any:
        """The model of all rows, as the method returns it."""
        return self.cache((self.fitted_key,), lambda step: self._train(self.study.data, step), self._label)

    @cached_property
    def model(self) -> Any:
        """The model in view, of all rows."""
        data, opening = self.study.data, self.method.opening
        if opening and self.is_opening:
            return self.cache(
                (self.key,), lambda progress: opening(self.study.evidence, progress), self._label
            )
        fitted = self.fitted
        if not isinstance(fitted, Revisable):
            return fitted
        return self.cache((self.key,), lambda _: fitted.revised(data, self.edits), self._label)

    @cached_property
    def cross(self) -> CrossFit:
        """The procedure that made `model`, run on each of the study's pairs."""
        opening = self.method.opening
        if opening and self.is_opening:
            return self._crossed(self.key, lambda seen, _, progress: opening(Evidence(seen), progress))
        fitted = self.cross_fitted
        if not any(isinstance(fold.model, Revisable) for fold in fitted):
            return fitted

        def revised(seen: Dataset, place: int, _: Progress) -> Model:
            model = fitted.folds[place].model
            return model if isinstance(model, Guess) else model.revised(seen, self.edits)

        return self._crossed(self.key, revised)

    @cached_property
    def cross_fitted(self) -> CrossFit:
        """As `cross`, for `fitted`."""
        return self._crossed(self.fitted_key, lambda seen, _, progress: self._train(seen, progress))

    def refitted(self, seen: Dataset, progress: Progress) -> Model:
        """The procedure that made `model`, run on other rows."""
        if self.method.opening and self.is_opening:
            return self.method.opening(Evidence(seen), progress)
        fitted = self._train(seen, progress)
        return fitted.revised(seen, self.edits) if isinstance(fitted, Revisable) else fitted

    @property
    def pairs(self) -> list[Pair]:
        return self.study.plan.pairs

    @property
    def evaluation(self) -> Evaluation:
        return self.cross.evaluation

    @property
    def _label(self) -> str:
        return f"Fitting: {self.method.title}"

    def _train(self, data: Dataset, progress: Progress) -> Model:
        return self.method.fit(data, self.settings, progress=progress)

    def _crossed(self, key: str, train: Callable[[Dataset, int, Progress], Model]) -> CrossFit:
        data, pairs = self.study.data, self.pairs
        label = f"Checking on unseen rows: {self.method.title}"
        return self.cache((key, "cross"), lambda step: CrossFit.of(train, data, pairs, step), label)


def fit_in(analysis: Analysis, method: Method, study: Study, cache: Cache = uncached) -> Fit:
    """With the user's settings and edits. As in the app, edits that no longer suit the table are set aside."""
    settings = params.usable(method.params, analysis.settings.get(method.name, {}), study.outcome.task)
    if (edits := analysis.edits.get(study.question, {}).get(method.name)) is not None:
        with suppress(InputError):
            if (edited := Fit(method, study, settings, edits, cache)).model:
                return edited
    return Fit(method, study, settings, cache=cache)
