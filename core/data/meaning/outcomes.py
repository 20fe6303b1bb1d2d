"""How an outcome is best explained: as a number or as classes, and which class is of interest."""

# ruff: noqa: SIM905  (lists of words read best as text)

from typing import Any

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats
from core.data.meaning.base import Meaning
from core.data.meaning.ordered import Ordered
from core.data.meaning.yes_no import yes_side
from core.data.outcome import MAX_CLASSES, Task, infer_task
from core.data.schema import finite_numbers, kind_of, levels_of
from core.data.screening.flag import words_in

_CLASS_WORDS = set(
    "class classes label target outcome species variety cultivar digit diagnosis group status category type kind "
    "cluster segment choice mode reason cause party".split()
)
_MOST_STEPS = 11
"""Of a rating: 0 to 10."""


def task_of(values: pd.Series) -> Task:
    """Ratings and counts are numbers. A few whole numbers are classes only where they look like codes."""
    task = infer_task(values)
    if task == "regression" or kind_of(values) != "number":
        return task
    distinct = np.array(levels_of(values), np.float64)
    is_named = bool(_CLASS_WORDS & set(words_in(values.name)[-1:]))
    return "classification" if len(distinct) <= 2 or is_named or _are_numbering(distinct) else "regression"


def _are_numbering(distinct: Floats) -> bool:
    """As 200, 404 and 503: of three digits each, far apart, and in no regular steps."""
    if distinct[0] < 100 or distinct[-1] > 999:
        return False
    steps = np.diff(distinct).astype(np.int64)
    return bool((steps % 5).any() and np.ptp(steps) > 20)


def class_of_interest(values: pd.Series, meaning: Meaning | None) -> Any | None:
    """The top of a scale, or the yes side. None leaves it to `Outcome`, which takes the rarest."""
    classes = levels_of(values)
    if isinstance(meaning, Ordered) and meaning.kind == "rising":
        return next((level for level in reversed(meaning.ranked) if level in classes), None)
    return yes_side(classes) if len(classes) <= MAX_CLASSES else None


def tops(values: pd.Series, meaning: Meaning | None) -> dict[float, str]:
    """The upper ends of a rating or a scale, such as "4 or more", by the value or the place that each is above."""
    if isinstance(meaning, Ordered):
        labels = [wording.label(level) for level in meaning.ranked] if meaning.kind != "cycle" else []
        suffix = " or higher" if meaning.kind == "rising" else f" to {wording.label(meaning.ranked[-1])}"
        steps = list(map(float, range(len(labels))))
    else:
        steps, suffix = _rating_steps(values), " or more"
        labels = [wording.exact(step) for step in steps]
    return {
        step: label + suffix * (label != labels[-1]) for step, label in zip(steps, labels[1:], strict=False)
    }


def _rating_steps(values: pd.Series) -> list[float]:
    """The values of a rating or a small count, in order; none for any other column."""
    if kind_of(values) != "number" or values.iloc[:1000].nunique() > _MOST_STEPS:
        return []
    steps = np.unique(pd.unique(finite_numbers(values)))
    steps = steps[~np.isnan(steps)]
    is_rating = (
        2 < len(steps) <= _MOST_STEPS and (np.floor(steps) == steps).all() and np.ptp(steps) < _MOST_STEPS
    )
    return steps.tolist() if is_rating else []
