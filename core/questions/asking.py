"""Which question a study asks: the user's choice, or one that the table suggests."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.dataset import Dataset, cases_of, take_rows
from core.data.roles import Roles
from core.data.schema import Schema
from core.errors import InputError
from core.questions.difference.question import Difference
from core.questions.kind import Choice, Offer, Posed, Recast
from core.questions.rate import Rate
from core.questions.survival import Survival

PLAIN: Choice = {"kind": "plain"}
_RECAST: list[type[Recast]] = [Rate, Survival, Difference]
KINDS = {each.kind: each for each in _RECAST}


@dataclass(frozen=True)
class Asked:
    choice: Choice
    """The one in force."""
    offer: Offer | None = None
    """Until the user has chosen: the question that the table looks like."""


def is_choice(value: Any) -> bool:
    """Whether untrusted JSON has the shape of a `Choice`. Its kind checks the rest."""
    return (
        isinstance(value, dict)
        and value.get("kind") in ("plain", *KINDS)
        and all(part is None or isinstance(part, str | int | float) for part in value.values())
    )


def asked(frame: pd.DataFrame, target: str, chosen: Choice | None) -> Asked:
    if chosen is not None:
        return Asked(chosen)
    offers = [offer for kind in _RECAST if (offer := kind.offer(frame, target))]
    offer = max(offers, key=lambda each: each.is_default, default=None)
    return Asked(offer.choice if offer and offer.is_default else PLAIN, offer)


def pose(frame: pd.DataFrame, values: pd.Series, choice: Choice) -> Posed | None:
    """None for the plain question. The rows that it cannot use lose their outcome."""
    if choice["kind"] == "plain":
        return None
    posed = KINDS[choice["kind"]].pose(frame, values, choice)
    is_usable = ~np.isnan(list(posed.extra.values())).any(axis=0)
    return replace(posed, values=posed.values.where(is_usable))


def recast(posed: Posed, data: Dataset, frame: pd.DataFrame, rows: Ints) -> tuple[Dataset, pd.DataFrame]:
    """The working data, and the table with the working outcome. `rows` are the places of `data` in `frame`."""
    extra = {name: values[rows] for name, values in posed.extra.items()}
    data = posed.question.working(replace(data, extra=extra))
    if data.outcome.name in data.schema.names:
        raise InputError(f'The table already has a column "{data.outcome.name}". Leave it out to ask this.')
    working = np.full(len(frame), np.nan)
    working[rows] = data.y
    return data, with_column(frame, pd.Series(working, frame.index, name=data.outcome.name))


def recast_like(
    question: Recast, choice: Choice, frame: pd.DataFrame, schema: Schema, X: Floats
) -> tuple[Dataset, Ints]:
    """The working data of a second table, on the first one's scale, and its rows' places. `X` encodes `frame`."""
    choice, positive = {part: value for part, value in choice.items() if part != "horizon"}, None
    if isinstance(question, Difference) and question.raw:
        choice = question.sides.choice
        positive = question.raw.classes[question.raw.positive] if question.is_share else None
    if question.name not in frame or not (posed := pose(frame, frame[question.name], choice)):
        raise InputError(f'The table has no column "{question.name}" to ask this of.')
    outcome, y, design = cases_of(frame, posed.values, posed.task, positive, Roles())
    data = Dataset(schema, outcome, take_rows(X, design.rows), y)
    return recast(replace(posed, question=question), data, frame, design.rows)[0], design.rows


def with_column(frame: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    frame[values.name] = values
    return frame
