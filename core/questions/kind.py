"""A kind of question: a group's figure, and the words for it. See docs/questions.md."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from core import wording
from core.arrays import Array, Floats, Ints

if TYPE_CHECKING:
    from core.data.dataset import Dataset
    from core.validation.metrics import Score

Choice = Mapping[str, Any]
"""Plain JSON: a `kind`, and whatever that kind needs, such as `{"kind": "rate", "exposure": "Holders"}`."""


@dataclass(frozen=True)
class Question(ABC):
    """Models carry it, so it holds no rows."""

    name: str
    """Of the column that it is about."""

    figure_title: ClassVar[str] = "Rate"
    among: ClassVar[str] = "in"
    """Joins a figure to its rows: "43% of 90 rows", "1,200 in 90 rows"."""

    shows_chance_splits: ClassVar[bool] = True
    """Whether Findings draws the best splits where none is beyond chance."""
    noisiness: ClassVar[int] = 1
    """How many times the usual number of rows its scores need."""

    @property
    def leaning(self) -> int:
        """1 if the group that stands out is the one with the highest figure, and -1 if with the lowest."""
        return 1

    @property
    def title(self) -> str:
        return f"What drives {self.name}?"

    @property
    @abstractmethod
    def measure(self) -> str:
        """What a group's figure is called: "share with Churn = Yes", "average price"."""

    @abstractmethod
    def statement(self, figure: float) -> str:
        """ "Churn is Yes in 43%", "price averages 1,200"."""

    def show(self, figure: float) -> str:
        return wording.number(figure)

    def gap(self, size: float) -> str:
        """A difference between two means of the outcome that is modelled: "14 points", "1,200"."""
        return wording.number(size, 2)

    @property
    def least_leaf_rows(self) -> int:
        """The fewest rows that give a figure worth a box of the opening tree."""
        return 1

    def figure(self, data: Dataset, rows: Array | None = None) -> float:
        """The plain figure of all rows or some."""
        return data.mean(data.interest, rows)


@dataclass(frozen=True)
class Classes(Question):
    label: str
    """Of the class of interest."""

    among = "of"

    @property
    def measure(self) -> str:
        return f"share with {self.name} = {self.label}"

    def statement(self, figure: float) -> str:
        return f"{self.name} is {self.label} in {self.show(figure)}"

    def show(self, figure: float) -> str:
        return wording.percent(figure)

    def gap(self, size: float) -> str:
        return f"{wording.number(100 * size, 2)} points"


@dataclass(frozen=True)
class Number(Question):
    figure_title = "Average"

    @property
    def measure(self) -> str:
        return f"average {self.name}"

    def statement(self, figure: float) -> str:
        return f"{self.name} averages {self.show(figure)}"


@dataclass(frozen=True)
class Estimate:
    """A group's figure. A kind may extend it with what its range or picture needs."""

    value: float
    """NaN if the group's rows cannot give one."""
    error: float
    """Its standard error."""
    detail: str = ""
    """A short line for the group's box, such as "229 of 1,138"."""
    curve: tuple[float, ...] = ()
    """A small curve for the box, at even steps. It ends at the first NaN."""


@dataclass(frozen=True)
class Offer:
    choice: Choice
    sentence: str
    is_default: bool = False
    """Whether the plain reading would mislead, so that this one is taken unasked."""


@dataclass(frozen=True, eq=False)
class Posed:
    """A question, applied to a table. Each array has an entry for each of its rows."""

    question: Recast
    values: pd.Series
    """The raw outcome, named after its column."""
    extra: dict[str, Floats]
    """Becomes `Dataset.extra`. A row with NaN in any of these is left out."""
    withheld: dict[str, str]
    """The columns that the question takes up, each with a word for its part."""
    task: str | None = None
    """How `values` must be read, if the question settles that."""
    cautions: list[str] = field(default_factory=list)
    """Among them, which rows were left out, for lack of an outcome or of anything else."""
    set_aside: dict[str, str] = field(default_factory=dict)
    """Columns that would give the answer away, each with the reason. The user can put them back."""


@dataclass(frozen=True)
class Recast(Question):
    """A question that every method answers as a weighted regression, on a working outcome.

    `Outcome.name` and `Outcome.show` then speak of the working outcome, which is what models predict. A group's
    figure need not be its mean. Single working values are wild where weights are small, so they are never
    ranked or winsorised.
    """

    kind: ClassVar[str]
    menu_label: ClassVar[str]
    counts_events: ClassVar[bool] = False
    """Whether the working outcome is events over exposure, for which the Poisson deviance is the better loss."""

    @classmethod
    @abstractmethod
    def offer(cls, frame: pd.DataFrame, target: str) -> Offer | None:
        """If the table looks like this question."""

    @classmethod
    @abstractmethod
    def first_choice(cls, frame: pd.DataFrame, target: str) -> Choice:
        """Where a user who picks this kind starts. `InputError` if no column can serve."""

    @classmethod
    @abstractmethod
    def pose(cls, frame: pd.DataFrame, values: pd.Series, choice: Choice) -> Posed:
        """`choice` may come from a file, so anything in it may be wrong."""

    @abstractmethod
    def working(self, data: Dataset) -> Dataset:
        """From rows with the raw outcome and `Posed.extra`, those to fit, by way of `Dataset.recast`."""

    @abstractmethod
    def estimate(self, data: Dataset, rows: Ints) -> Estimate:
        """For one or more rows of the working data."""

    def interval(self, estimate: Estimate, below: float, above: float) -> tuple[float, float]:
        """The range that reaches so many standard errors each way. A node without rows has a bare, NaN `Estimate`."""
        return estimate.value - below * estimate.error, estimate.value + above * estimate.error

    def show_prediction(self, value: float) -> str:
        """A value of the working outcome."""
        return wording.number(value)

    @property
    def detail_title(self) -> str:
        """What `Estimate.detail` gives, if a box does not make that plain."""
        return ""

    def scores(self, data: Dataset, estimates: Floats, guesses: Floats) -> list[Score]:
        """Its own scores of predictions, the headline first. With none, those of a number are given."""
        return []

    def chances(self, predictions: Floats) -> dict[str, Floats]:
        """What predictions of the working outcome imply, by what each is the chance of."""
        return {}

    def box_title(self, figure: float) -> str:
        return self.show(figure)

    @property
    def typical(self) -> float:
        """Where it counts events, the working outcome's mean."""
        return 1.0

    def figure(self, data: Dataset, rows: Array | None = None) -> float:
        return self.estimate(data, data.places(rows)).value
