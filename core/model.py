"""What every method and every fitted model has in common, and what some models offer besides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import pandas as pd

from core import params
from core.arrays import Array, Floats
from core.conditions import Rule
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.data.schema import Schema
from core.data.weighting import normalised
from core.errors import InputError
from core.params import Param, Settings
from core.runtime import memory
from core.runtime.threads import Progress, quiet

if (
    TYPE_CHECKING
):  # Kernels that import this module would else be compiled again with every change to the findings.
    from core.findings.evidence import Evidence


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A fitted model. It never changes, since sessions share it, and it keeps no copy of `X`."""

    schema: Schema
    outcome: Outcome

    @abstractmethod
    def estimate(self, X: Floats) -> Floats:
        """For encoded rows, a column for each class's probability, or one with the predicted number."""

    @property
    @abstractmethod
    def size(self) -> tuple[int, str]:
        """How many parts a reader would have to take in, and their name: `(12, "leaves")`."""

    @property
    def classes(self) -> list[Any]:
        return list(self.outcome.classes)

    def interest(self, X: Floats) -> Floats:
        """The predicted number, or the probability of the class of interest."""
        return self.estimate(X)[:, self.outcome.positive]

    def predict(self, frame: pd.DataFrame) -> Array:
        return self.outcome.decode(self.estimate(self.schema.encode(frame)))

    def predict_proba(self, frame: pd.DataFrame) -> Floats:
        if not self.outcome.is_class:
            raise InputError(f'"{self.outcome.name}" is predicted as a number, so it has no probabilities.')
        return self.estimate(self.schema.encode(frame))


@runtime_checkable
class HasRules(Protocol):
    def rules(self) -> list[Rule]: ...


@runtime_checkable
class Revisable(Protocol):
    def revised(self, data: Dataset, edits: Any) -> Model:
        """The model that the app shows: this one with the user's `edits` (JSON; None if there are none).

        `data` is the rows that it was fitted to. Edits that do not fit them raise `InputError`.
        """


@dataclass(frozen=True, eq=False)
class FirstLook:
    """A fit to a sample, which takes a moment and stands in while a long fit goes on."""

    usual_rows: int = 4_000
    """For 20 columns and a few classes."""
    settings: Settings = field(default_factory=dict)
    """In place of the defaults that would try several fits. The user's own settings come first."""
    least_rows_a_column: int = 0

    def rows(self, data: Dataset) -> int:
        n_columns, width = len(data.schema), data.outcome.width
        cost_of_row = max(n_columns / 20, 1) * max(width / 4, 1)
        return max(int(self.usual_rows / cost_of_row), 250, 15 * width, self.least_rows_a_column * n_columns)


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    title: str
    params: Sequence[Param]
    train: Callable[[Dataset, Settings, int, Progress], Model]
    """Takes the data, a checked value for every parameter, the seed and where to report progress."""
    first_look: FirstLook = field(default_factory=FirstLook)
    opening: Callable[["Evidence", Progress], Model] | None = None
    """What the app shows in place of the default fit, until the user sets or edits something."""

    def fit(
        self, data: Dataset, settings: Settings | None = None, seed: int = 0, progress: Progress = quiet
    ) -> Model:
        checked = params.resolve(self.params, settings or {}, data.outcome.task)

        def train() -> Model:
            memory.reserve("copies of the table", 2 * data.X.nbytes)
            return self.train(normalised(data), checked, seed, progress)

        return memory.within_budget(train, progress)
