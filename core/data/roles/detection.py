"""The roles of a table's columns: the user's, and for the rest those that the data shows."""

from collections.abc import Collection, Iterable
from itertools import chain

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.data.outcome import MAX_CLASSES
from core.data.roles import Candidate, Chosen, Roles, amounts, columns_of, names, series, units
from core.data.roles.design import Design
from core.data.roles.pilot import Pilot
from core.data.schema import kind_of
from core.data.screening.targets import Guess, guess_target


def detect(
    frame: pd.DataFrame, target: str, known: Ints, chosen: Chosen, predictors: Collection[str]
) -> tuple[Roles, Candidate | None]:
    """The roles to apply, and the first that the table cannot settle.

    `known` are the rows that have an outcome. `predictors` are the columns that the user asked for as such.
    """
    found, doubts = dict(chosen), []

    def adopt(candidates: Iterable[Candidate]) -> None:
        taken = {name for value in found.values() for name in columns_of(value)}
        for each in candidates:
            is_barred = each.role in ("count", "weight") and each.columns[0] in predictors
            if each.role not in found and not is_barred and not taken.intersection(each.columns):
                doubts.extend([] if each.is_sure else [each])
                found.update({each.role: each.columns} if each.is_applied else {})
                return

    pilot = Pilot(frame, target, known)
    if not (found.get("count") or found.get("weight")) and frame.shape[1] > 2:
        adopt(chain(amounts.counts(pilot), amounts.weights(pilot)))
    if (sized := Roles.of({role: found.get(role) for role in ("count", "weight")})).in_force():
        design = Design.of(frame, known, sized)
        if design.counted:  # Its pieces repeat, but not as its cases do.
            return Roles.of(found), next(iter(doubts), None)
        pilot = Pilot(frame.drop(columns=list(design.withheld)), target, design.rows)
    if "unit" not in found:
        few = () if "time" in found and not found["time"] else series.few_series(pilot)
        # Rows that agree on their date and its weather are a period, and no unit.
        unidentified = (
            each
            for each in units.unidentified(pilot)
            if not any(time.columns[0] in each.columns for time in series.times(pilot))
        )
        adopt(chain(units.identified(pilot), few, unidentified))
    if "time" not in found:
        unit = tuple(name for name in columns_of(found.get("unit")) if name in pilot.columns)
        adopt(chain(series.occasions(pilot, unit) if unit else (), series.times(pilot)))
    return Roles.of(found), next(iter(doubts), None)


def guess_outcome(frame: pd.DataFrame) -> Guess:
    """`guess_target`, without a column that is surely a count or a weight beside another outcome."""
    guess, hints = guess_target(frame), (names.is_count, names.is_survey_weight, names.is_any_weight)
    suspects = [name for name in (guess.target, *guess.others) if any(hint(name) for hint in hints)]
    if not suspects or frame.shape[1] < 3:
        return guess
    other = guess_target(rest := frame.drop(columns=suspects[0]))
    pilot = Pilot(frame, other.target, np.flatnonzero(frame[other.target].notna()))
    if len(pilot) < 2:
        return guess
    # Sales by day and shop are tallies too, but there the count is what one would explain.
    is_daily = any(kind_of(values) == "date" or values.nunique() > MAX_CLASSES for _, values in rest.items())
    candidates = chain(() if is_daily else amounts.counts(pilot), amounts.weights(pilot))
    return other if any(each.is_sure and each.columns == (suspects[0],) for each in candidates) else guess
