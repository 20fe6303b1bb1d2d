"""From a table and the user's choices to training rows and held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core import wording
from core.analysis import digest
from core.analysis.choices import Choices
from core.arrays import Floats, Ints
from core.data.dataset import Dataset, require_variation
from core.data.date_parts import with_date_parts
from core.data.outcome import Outcome
from core.data.schema import Schema, kind_of
from core.data.screening import Flag, flags_and_copies, suggest_target
from core.errors import InputError
from core.validation.holdout import held_out

MOST_ROWS_JUDGED = 100_000


@dataclass(frozen=True, eq=False)
class Study:
    key: str
    """Differs whenever the file or any choice does."""
    frame: pd.DataFrame
    """Every row and column of the table, with derived columns and the outcome as it is modelled."""
    target: str
    """The table's column that the outcome comes from."""
    train: Dataset
    test: Dataset | None
    train_rows: Ints
    """The places of the training rows in `frame`."""
    test_rows: Ints
    left_out: dict[str, str]
    """The columns that are not predictors, each with the reason in a word or two."""
    flags: list[Flag]
    questions: list[Flag]
    """The suspected leaks that the user has not yet answered."""
    validation: str
    """A sentence on which rows are held out."""
    cautions: list[str]

    @property
    def outcome(self) -> Outcome:
        return self.train.outcome

    @property
    def schema(self) -> Schema:
        return self.train.schema

    @property
    def question(self) -> str:
        """What is being explained. Edits are kept under it."""
        return f"{self.outcome.task}: {self.outcome.name}"

    @property
    def checked(self) -> Dataset:
        """The rows that a model is checked on: held-out ones, or training ones where `test` is None."""
        return self.test or self.train

    @property
    def checked_rows(self) -> Ints:
        """Their places in `frame`."""
        return self.test_rows if self.test else self.train_rows

    @cached_property
    def judged(self) -> Dataset:
        """The rows that scores come from: `checked`, or a sample of them."""
        return self.checked.sample(MOST_ROWS_JUDGED)

    @property
    def judged_name(self) -> str:
        return "held-out rows" if self.test else "training rows"

    def encoded(self, places: Sequence[int]) -> tuple[Floats, Floats]:
        """The predictors and the outcome of any rows of `frame`. Their outcome may be missing."""
        cells = self.frame.take(places)
        return self.schema.encode(cells), self.outcome.encode(cells[self.outcome.name])

    def sample(self, most: int) -> "Study":
        """The same study with at most `most` training rows, and as many held-out ones."""
        rng = np.random.default_rng(0)
        train, test = (
            np.sort(rng.permutation(len(rows))[:most]) for rows in (self.train_rows, self.test_rows)
        )
        # The first row of each class goes in too, so that a rare class leaves something to explain.
        train = np.union1d(train, _one_of_each(self.outcome, self.train.y))
        return replace(
            self,
            key=digest(self.key, most),
            train=self.train.take(train),
            test=self.test.take(test) if self.test else None,
            train_rows=self.train_rows[train],
            test_rows=self.test_rows[test],
        )


def prepare(frame: pd.DataFrame, choices: Choices, key: str = "") -> Study:
    """Apply `choices` to a table. Choices about an outcome that the table lacks are passed over."""
    frame = with_date_parts(frame, choices.date_parts)
    if frame.shape[1] == 1:
        raise InputError(
            "The table has only one column, so no other can explain it. "
            "If it should have more, pick its separator on the Data page."
        )
    if choices.target is not None and choices.target not in frame:
        choices = replace(choices, target=None, task=None, positive=None, above=None)
    target = suggest_target(frame) if choices.target is None else choices.target
    frame, outcome = _with_outcome(frame, target, choices)
    y = outcome.encode(frame[outcome.name])
    known = np.flatnonzero(~np.isnan(y))
    require_variation(outcome, y[known])
    # Pictures are sent in single precision, and the interval around a squared error takes fourth powers.
    if np.abs(y[known]).max() > 1e30 or np.ptp(y[known]) < 1e-30:
        raise InputError(f'"{outcome.name}" is too large or too small to score. Give it in other units.')

    # Copies are judged apart from the user's choice of predictors, which so never moves a row across.
    flags, groups = flags_and_copies(frame, outcome.name)
    left_out = _left_out(frame, outcome, flags, choices)
    predictors = frame.drop(columns=[outcome.name, *left_out])
    if predictors.shape[1] == 0:
        raise InputError(f'No column is left to explain "{outcome.name}" with.')

    cautions = []
    if len(known) < len(frame):
        rows = wording.count(len(frame) - len(known), "row")
        cautions.append(f'Left out for having no "{target}": {rows}.')
    if groups is not None:
        copies = wording.count(len(known) - len(np.unique(groups[known])), "row")
        cautions.append(f"{copies} repeat an earlier one; copies are held out together or not at all.")
    held, validation = held_out(frame, outcome, y, known, groups, choices)
    train_rows, test_rows = known[~held], known[held]
    if len(train_rows) < 2 or y[train_rows].min() == y[train_rows].max():
        raise InputError(f'With those rows held out, "{outcome.name}" no longer varies among the rest.')
    if not len(test_rows):
        cautions.append(f"{validation} Scores come from the training rows, so they flatter.")

    schema, X = Schema.learn(predictors.take(train_rows))
    train_groups = None if groups is None else groups[train_rows]
    train = Dataset(schema, outcome, X, y[train_rows], train_groups)
    test = Dataset(schema, outcome, schema.encode(predictors.take(test_rows)), y[test_rows])
    asked = [f for f in flags if f.kind == "leak" and f.column in predictors and f.column not in choices.use]
    return Study(
        key=key,
        frame=frame,
        target=target,
        train=train,
        test=test or None,
        train_rows=train_rows,
        test_rows=test_rows,
        left_out=left_out,
        flags=flags,
        questions=asked,
        validation=validation,
        cautions=cautions,
    )


def _with_outcome(frame: pd.DataFrame, target: str, choices: Choices) -> tuple[pd.DataFrame, Outcome]:
    values = frame[target]
    if choices.above is None or kind_of(values) != "number":
        return frame, Outcome.describe(values, choices.task, choices.positive)
    name = f"{target} above {wording.exact(choices.above)}"
    codes = np.where(values.isna(), -1, values > choices.above)
    frame = frame.drop(columns=target)
    frame[name] = pd.Categorical.from_codes(codes, ["no", "yes"])
    return frame, Outcome.describe(frame[name], "classification", choices.positive)


def _left_out(frame: pd.DataFrame, outcome: Outcome, flags: list[Flag], choices: Choices) -> dict[str, str]:
    reasons: dict[str, str] = {
        flag.column: flag.kind for flag in flags if flag.left_out and not choices.use.get(flag.column)
    }
    reasons |= {name: reasons.get(name, "your choice") for name, use in choices.use.items() if not use}
    if choices.holdout == "column" and choices.holdout_column is not None:
        reasons[choices.holdout_column] = "marks the held-out rows"
    return {name: reasons[name] for name in frame if name in reasons and name != outcome.name}


def _one_of_each(outcome: Outcome, y: Floats) -> Ints:
    """The places of one row of each class, or of the lowest and the highest outcome."""
    return np.unique(y, return_index=True)[1] if outcome.is_class else np.array([y.argmin(), y.argmax()])
