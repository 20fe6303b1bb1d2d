"""The column to explain: its task, its classes and the class of interest."""

from dataclasses import dataclass, field
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Array, Floats, Ints
from core.data.recoding import Recoding
from core.data.schema import finite_numbers, kind_of, level_codes, levels_of
from core.errors import InputError
from core.questions.kind import Classes, Number, Question, Recast

Task = Literal["regression", "classification"]
MAX_CLASSES = 100
_YES = ("1", "true", "yes")


def infer_task(values: pd.Series) -> Task:
    """Classes for text, for two values, and for up to ten whole numbers that each recur; else a number."""
    if kind_of(values) != "number":
        return "classification"
    if values.iloc[:1000].nunique() > 10:
        return "regression"
    distinct = values.dropna().unique().astype(np.float64)
    codes = len(distinct) <= min(10, values.count() / 5) and (np.floor(distinct) == distinct).all()
    return "classification" if len(distinct) <= 2 or codes else "regression"


@dataclass(frozen=True)
class Outcome:
    name: str
    task: Task
    classes: tuple[Any, ...] = ()
    positive: int = 0
    """The place of the class of interest in `classes`, and so its column in a model's estimates."""
    recast: Recast | None = None
    """The question whose working outcome this is."""
    recoding: Recoding = field(default_factory=Recoding)

    @classmethod
    def describe(cls, values: pd.Series, task: str | None = None, positive: Any = None) -> "Outcome":
        name, kind, task = str(values.name), kind_of(values), task or infer_task(values)
        if task not in ("regression", "classification"):
            raise InputError(f'The task must be "regression" or "classification", not {task!r}.')
        if kind == "date":
            raise InputError(f'"{name}" holds dates. Pick an outcome that holds numbers or classes.')
        if task == "regression" and kind != "number" and values.dtype.kind != "b":
            raise InputError(f'"{name}" holds text, so it can be explained as classes but not as a number.')
        if task == "regression":
            return cls(name, "regression")
        classes = levels_of(values)
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f'"{name}" has {len(classes):,} different values; at most {MAX_CLASSES} classes are allowed.'
            )
        return cls(name, cast(Task, task), classes, _class_of_interest(values, classes, positive))

    @property
    def is_class(self) -> bool:
        return self.task == "classification"

    @property
    def question(self) -> Question:
        """It gives a group's figure, and the words for it."""
        if self.is_class:
            return Classes(self.name, wording.label(self.classes[self.positive]))
        return self.recast or Number(self.name)

    @property
    def width(self) -> int:
        """The number of columns in a model's estimates."""
        return len(self.classes) or 1

    @property
    def labels(self) -> list[str]:
        return [wording.label(value) for value in self.classes]

    @property
    def subject(self) -> str:
        """What a rate or a mean is of: "Churn = Yes", or "price"."""
        return f"{self.name} = {self.labels[self.positive]}" if self.is_class else self.name

    def encode(self, values: pd.Series) -> Floats:
        """Numbers, or places in `classes`; NaN where there is no outcome."""
        values = self.recoding.apply(values)
        return level_codes(values, self.classes) if self.is_class else finite_numbers(values).copy()

    def decide(self, estimates: Floats) -> Ints:
        """The place of the class that is predicted: the likeliest, and of tied ones the first.

        Classes lie along the last axis. Every decision between classes is made here.
        """
        return estimates.argmax(axis=-1)

    def decode(self, estimates: Floats) -> Array:
        """The outcome's own numbers or labels, from estimates."""
        return pd.Index(self.classes).to_numpy()[self.decide(estimates)] if self.is_class else estimates[:, 0]

    def show(self, value: float) -> str:
        """A rate of the class of interest, or a value of the outcome."""
        if self.recast:
            return self.recast.show_prediction(value)
        return wording.percent(value) if self.is_class else wording.number(value)


def _class_of_interest(values: pd.Series, classes: tuple[Any, ...], asked: Any) -> int:
    labels = [wording.label(value) for value in classes]
    if asked is not None:
        if asked in classes:
            return classes.index(asked)
        if wording.label(asked) in labels:
            return labels.index(wording.label(asked))
        raise InputError(f'"{values.name}" has no class {asked!r}; it has {wording.listing(labels, most=8)}.')
    for place, text in enumerate(labels):
        if text.lower() in _YES:
            return place
    codes = level_codes(values, classes)
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=1)
    return len(counts) - 1 - int(counts[::-1].argmin())
