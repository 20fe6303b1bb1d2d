"""The rows that could be acted on, from the study's own table or from a second one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core import wording
from core.act.predictor import Predictor
from core.act.terms import LARGEST, Terms
from core.analysis.study import Study
from core.arrays import Floats, Ints, Mask
from core.data.roles.design import moments_of, unit_numbers
from core.data.schema import finite_numbers, kind_of
from core.errors import InputError
from core.export.predictions import prepared_like
from core.questions.rate import Rate

_HINDSIGHT_SHARE = 0.8
"""A value that is blank or zero in this share of the other rows, and in hardly any case, follows the outcome."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each array has an entry for each row of `frame`."""

    frame: pd.DataFrame
    """Prepared as the study's table is."""
    cells: pd.DataFrame
    """The same rows as they are shown, with their table's index."""
    numbers: Ints
    """From 1, in the table as it was read."""
    estimates: Floats
    is_open: Mask
    """Whether the row has no outcome that the model learned from."""
    remarks: list[str]

    @classmethod
    def of_study(
        cls, predictor: Predictor, among: str = "all", index: pd.Index | None = None
    ) -> "Candidates":
        """`index` is that of the table as it was read."""
        study = predictor.study
        places, is_open = study.prepared.places, open_rows(study)
        cells = study.prepared.frame.set_axis(places if index is None else index[places])
        everyone = cls(study.frame, cells, study.row_numbers, predictor.table_estimates(), is_open, [])
        if among not in scopes(study):
            lack = "rows without an outcome" if among == "open" else "unit and time"
            raise InputError(f"The table has no {lack}, so the list cannot be drawn from those.")
        return everyone if among == "all" else everyone.take(is_open if among == "open" else _latest(study))

    @classmethod
    def of_table(
        cls,
        study: Study,
        estimate: Callable[[Floats], Floats],
        frame: pd.DataFrame,
        cells: pd.DataFrame,
        value: str | None,
    ) -> "Candidates":
        """`frame` is typed as the study's table was. Rows that fail a filter are left out."""
        if frame.empty:
            raise InputError("The table is empty.")
        needed = cls.needed(study, value)
        replayed, reason = prepared_like(frame, study.recipe, needed, study.outcome.name)
        prepared, n_out = replayed.frame[replayed.kept], int((~replayed.kept).sum())
        remarks = [f"{reason}, which leaves out {wording.count(n_out, 'row')}."] * bool(
            n_out
        ) + replayed.remarks
        estimates = estimate(study.schema.encode(prepared))
        return cls(
            prepared,
            cells[replayed.kept],
            np.flatnonzero(replayed.kept) + 1,
            estimates,
            np.ones(len(prepared), bool),
            remarks,
        )

    @staticmethod
    def needed(study: Study, value: str | None) -> list[str]:
        """The columns that a second table must have, once it is prepared."""
        return [*study.schema.sources, *priced_by(study, value)]

    def take(self, kept: Mask) -> "Candidates":
        parts = {
            name: getattr(self, name)[kept] for name in ("frame", "cells", "numbers", "estimates", "is_open")
        }
        return replace(self, **parts)

    def sizes(self, study: Study) -> Floats:
        """How many cases each row stands for."""
        if study.roles.count not in self.frame:
            return np.ones(len(self.frame))
        return np.nan_to_num(numbers_in(self.frame[study.roles.count], "count")).clip(0)


def open_rows(study: Study) -> Mask:
    return np.bincount(study.rows, minlength=len(study.frame)) == 0


def scopes(study: Study) -> list[str]:
    """The values of `Terms.among` that suit the study."""
    is_panel = bool(study.roles.unit and study.roles.time)
    return ["all", *["open"] * bool(open_rows(study).any()), *["latest"] * is_panel]


def value_columns(study: Study) -> list[str]:
    """Those that could say what a success is worth."""
    unfit = {flag.column for flag in study.flags if flag.kind == "identifier"} | _outcome_columns(study)
    numbers = (str(name) for name, values in study.frame.items() if kind_of(values) == "number")
    return [name for name in numbers if name in study.prepared.frame and name not in unfit]


def priced_by(study: Study, value: str | None) -> list[str]:
    """The columns that multiply a row's gain."""
    question = study.outcome.recast
    return ([] if value is None else [value]) + ([question.exposure] if isinstance(question, Rate) else [])


def multipliers(study: Study, terms: Terms, frame: pd.DataFrame) -> tuple[Floats, list[str]]:
    """Each row's value times its exposure, where there are such. A gap counts as the study's median."""
    question, remarks = study.outcome.recast, []
    product = np.full(len(frame), 1 / question.scale if isinstance(question, Rate) else 1.0)
    for name in priced_by(study, terms.value):
        values = numbers_in(frame[name], "worth of a success" if name == terms.value else "exposure")
        if (np.abs(values) > LARGEST).any():
            raise InputError(f'"{name}" has a value that is too large to plan with. Give it in larger units.')
        if n_gaps := int(np.isnan(values).sum()):
            median = float(np.nanmedian(numbers_in(study.frame[name])))
            values = np.where(np.isnan(values), median, values)
            remarks.append(
                f"{name} is missing in {wording.count(n_gaps, 'row')}. "
                f"Its median, {wording.number(median, 4)}, is used there."
            )
        product = product * values
    return product, remarks


def require_value(study: Study, name: str) -> None:
    """Refuse a column that cannot say, before acting, what a success would be worth."""
    if name not in study.frame:
        raise InputError(f'The table has no column "{name}".')
    refusal = f'"{name}" cannot be the worth of a success:'
    if name in _outcome_columns(study):
        raise InputError(f"{refusal} it is the outcome, which is not known before acting.")
    values = numbers_in(study.frame[name])
    if not (values > 0).any():
        raise InputError(f"{refusal} it has no value above zero.")
    outcomes, is_blank = study.data.extra.get("raw", study.data.interest), ~(values[study.rows] > 0)
    is_case = outcomes != 0
    if (
        0 < is_case.mean() < 1
        and is_blank[~is_case].mean() > _HINDSIGHT_SHARE > 10 * is_blank[is_case].mean()
    ):
        raise InputError(
            f"{refusal} it is mostly filled in only where the outcome has happened, so it is not known before "
            "acting. Give its average as a number instead."
        )


def _outcome_columns(study: Study) -> set[str]:
    return {study.target, study.outcome.name}


def numbers_in(values: pd.Series, role: str = "worth of a success") -> Floats:
    if kind_of(values) == "number":
        return finite_numbers(values)
    numbers = pd.to_numeric(values.astype("string"), errors="coerce")
    wrong: Ints = np.flatnonzero(numbers.isna() & values.notna())
    if len(wrong):
        example = wording.shorten(str(values.iloc[wrong[0]]))
        raise InputError(
            f'"{values.name}" cannot be the {role}: it is not a number in {wording.count(len(wrong), "row")}, '
            f'such as "{example}".'
        )
    return finite_numbers(numbers)


def _latest(study: Study) -> Mask:
    frame = study.frame
    dated = np.flatnonzero(frame[study.roles.time].notna())
    moments = pd.Series(moments_of(frame[study.roles.time].take(dated)), dated)
    is_latest = np.zeros(len(frame), bool)
    is_latest[moments.groupby(unit_numbers(frame, dated, study.roles.unit)).idxmax()] = True
    return is_latest
