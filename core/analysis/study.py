"""From a table and the user's choices to encoded rows, and the plan that validates on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core import naming, wording
from core.analysis import digest
from core.analysis.choices import Choices
from core.analysis.interpretation import interpreted, with_outcome
from core.arrays import Floats, Ints
from core.data.dataset import Dataset, cases_of
from core.data.meaning import Meanings, outcomes
from core.data.outcome import Outcome
from core.data.preparing import Prepared, Recipe
from core.data.roles import Candidate, Chosen, Roles, columns_of
from core.data.roles.detection import detect, guess_outcome
from core.data.row_hashes import content_order
from core.data.schema import Column, Schema
from core.data.screening import Flag, column_flags
from core.data.screening.targets import Guess
from core.errors import InputError
from core.findings.evidence import Evidence
from core.questions import asking
from core.questions.follow_up import followed_event
from core.validation.holdout import held_out
from core.validation.plan import Plan
from core.validation.serial import moves_with_outcome

_NO_PREDICTOR = "(all rows)"


@dataclass(frozen=True, eq=False)
class Study:
    key: str
    """Differs whenever the file or any choice does."""
    frame: pd.DataFrame
    """The table after the steps of `recipe`, with the outcome as it is modelled."""
    target: str
    """The table's column that the outcome comes from."""
    plan: Plan
    rows: Ints
    """The place in `frame` of each row of `data`. Under a count, places repeat."""
    left_out: dict[str, str]
    """The columns that are not predictors, each with the reason in a word or two."""
    flags: list[Flag]
    questions: list[Flag]
    """The suspected leaks that the user has not yet answered."""
    validation: str
    """A sentence on how results are checked."""
    cautions: list[str]
    roles: Roles
    """Those in force."""
    doubt: Candidate | None
    """A role that the table cannot settle, and that the user has not."""
    recipe: Recipe
    asked: asking.Asked
    prepared: Prepared
    """The table after the user's steps, with the column of the outcome as it stood then."""
    meanings: Meanings
    other_targets: tuple[str, ...]
    """The next likeliest outcomes, where `target` is a guess that does not stand out."""
    tops: dict[float, str]
    """If `target` is a rating or a scale: the values that `Choices.above` may take, each with its words."""

    @cached_property
    def row_numbers(self) -> Ints:
        """For each row of `frame`, its number from 1 in the table as it was read."""
        return self.prepared.places + 1

    @property
    def data(self) -> Dataset:
        """Every row that has an outcome. Their order follows from their content, and not from the file's."""
        return self.plan.data

    @cached_property
    def evidence(self) -> Evidence:
        """Which columns matter. The opening tree and the drivers share it."""
        return Evidence(self.data)

    @cached_property
    def lowest(self) -> dict[str, float]:
        """Each numeric predictor's lowest value."""
        values = np.fmin.reduce(self.data.X, axis=0, initial=np.inf).tolist()
        return {column.name: values[column.index] for column in self.schema if column.kind == "number"}

    @property
    def outcome(self) -> Outcome:
        return self.data.outcome

    @property
    def schema(self) -> Schema:
        return self.data.schema

    @property
    def question(self) -> str:
        """What is being explained, and in which rows. Edits are kept under it."""
        filters = "".join(f" where {each.step.formula}" for each in self.recipe.filters)
        return f"{self.outcome.task}: {self.outcome.name}{filters}"

    @property
    def judged_adjective(self) -> str:
        return "unseen" if self.plan.held_out is None else "held-out"

    @property
    def judged_name(self) -> str:
        """What to call the rows that scores come from: "unseen customers"."""
        return f"{self.judged_adjective} {naming.rows()}"

    def encoded(self, places: Sequence[int]) -> tuple[Floats, Floats]:
        """The predictors and the outcome of any rows of `frame`. Their outcome may be missing."""
        cells = self.frame.take(places)
        return self.schema.encode(cells), self.outcome.encode(cells[self.outcome.name])

    def sample(self, most: int) -> "Study":
        """The same study with about `most` rows."""
        kept = np.random.default_rng(0).permutation(len(self.data))
        # A series keeps its latest rows, so that each still has its last time.
        if self.data.times is not None:
            kept = kept[np.argsort(-self.data.times[kept], kind="stable")]
        kept = kept[:most]
        # One row of each class goes in too, so that a rare class leaves something to explain.
        kept = np.union1d(kept, _one_of_each(self.outcome, self.data.y))
        held = None if self.plan.held_out is None else self.plan.held_out[kept]
        plan = Plan(self.data.take(kept), held if held is not None and 0 < held.mean() < 1 else None)
        return replace(self, key=digest(self.key, most), plan=plan, rows=self.rows[kept])


def prepare(frame: pd.DataFrame, choices: Choices, key: str = "") -> Study:
    """Apply `choices` to a table. Choices about an outcome that the table lacks are passed over."""
    prepared, meanings = interpreted(frame, choices)
    frame = meanings.frame
    if frame.shape[1] == 1:
        raise InputError(
            "The table has only one column, so no other can explain it. "
            "If it should have more, pick its separator on the Data page."
        )
    if choices.target is not None and choices.target not in frame:
        choices = replace(choices, target=None, task=None, positive=None, above=None, question=None)
    chosen = _usable_roles(frame, choices)
    guess = _guessed_target(frame, chosen) if choices.target is None else Guess(choices.target, ())
    target, tops = guess.target, outcomes.tops(frame[guess.target], meanings.applied.get(guess.target))
    modelled, values, task, positive = with_outcome(replace(prepared, frame=frame), target, choices, meanings)
    frame = modelled.frame
    question = asking.asked(frame, str(values.name), choices.question)
    if posed := asking.pose(frame, values, question.choice):
        values, task, frame = posed.values, posed.task or task, asking.with_column(frame, posed.values)
    outcome, y, design = cases_of(frame, values, task, positive, Roles())
    known, asked_for = design.rows, [name for name, use in choices.use.items() if use]
    taken = posed.withheld if posed else {}
    chosen = {role: names for role, names in chosen.items() if taken.keys().isdisjoint(columns_of(names))}
    roles, doubt = detect(frame.drop(columns=list(taken)), outcome.name, known, chosen, asked_for)
    if roles.in_force():
        outcome, y, design = cases_of(frame, values, task, positive, roles)
    # Pictures are sent in single precision, and the interval around a squared error takes fourth powers.
    if np.abs(y).max() > 1e30 or np.ptp(y) < 1e-30:
        raise InputError(f'"{outcome.name}" is too large or too small to score. Give it in other units.')

    cases = frame if design.is_every_row(len(frame)) else frame.take(design.rows)
    tied = modelled.recipe.tied_to(outcome.name, map(meanings.source, frame))
    withheld = {c: why for name, why in tied.items() for c in meanings.columns_from(name)} | design.withheld
    withheld = (posed.set_aside if posed else {}) | withheld
    withheld = {name: why for name, why in withheld.items() if not choices.use.get(name)}
    withheld |= taken
    flags = column_flags((cases if design.roles.count else frame).drop(columns=list(withheld)), outcome.name)
    left_out = _left_out(frame, outcome, flags, withheld, choices)
    if len(left_out) == frame.shape[1] - 1 and left_out.get(roles.time or "") == "time":
        del left_out[roles.time or ""]  # A table of dates and values still has its course over time to show.
    predictors = cases.drop(columns=[outcome.name, *left_out])
    if posed and predictors.shape[1] == 0:
        # The overall figure is an answer by itself, and a model needs a column.
        predictors = predictors.assign(**{_NO_PREDICTOR: 1})
        modelled = replace(modelled, frame=modelled.frame.assign(**{_NO_PREDICTOR: 1}))
    if predictors.shape[1] == 0:
        raise InputError(f'No column is left to explain "{outcome.name}" with.')

    schema, X = Schema.learn(predictors)
    # The order and the copies follow from all usable columns, so a change of predictors moves no row's fold.
    unusable = {flag.column for flag in flags if flag.left_out} | design.withheld.keys()
    content = [
        X[:, schema[name].index] if name in predictors else Column.learn(name, 0, values)[1]
        for name, values in cases.items()
        if name not in unusable
    ]
    order = content_order([*content, *design.keys()])
    design = design.with_copies(content).take(order)
    for column in X.T:
        column[:] = column.take(order)
    schema, outcome = meanings.describe(schema), meanings.describe_outcome(outcome)
    rows, data = design.rows, Dataset.of(schema, outcome, X, y[order], design)
    if data.times is not None:
        suspects = [flag for flag in flags if flag.kind == "leak" and flag.column in predictors]
        flags = [f for f in flags if f not in suspects or moves_with_outcome(data, schema[f.column])]

    cautions = []
    if posed:
        cautions += posed.cautions
        data, frame = asking.recast(posed, data, modelled.frame, rows)
    elif n_unknown := len(frame) - len(known):
        cautions.append(f'Left out for having no "{target}": {wording.count(n_unknown, "row")}.')
    if data.groups is not None and not design.roles.unit:
        copies = wording.count(len(data) - data.groups.max() - 1, "row")
        cautions.append(f"{copies} repeat an earlier one; copies count as one piece of evidence.")
    plan, validation = held_out(data, frame, rows, choices)
    asked = [f for f in flags if f.kind == "leak" and f.column in predictors and f.column not in choices.use]
    return Study(
        key=key,
        frame=frame,
        target=target,
        plan=plan,
        rows=rows,
        left_out=left_out,
        flags=flags,
        questions=asked,
        validation=validation,
        cautions=cautions,
        recipe=modelled.recipe,
        prepared=prepared,
        meanings=meanings,
        other_targets=guess.others,
        tops=tops,
        roles=roles,
        doubt=doubt,
        asked=question,
    )


def _usable_roles(frame: pd.DataFrame, choices: Choices) -> Chosen:
    """A role waits while its column is the outcome, or is not in the table."""
    usable = set(frame.columns) - {choices.target}
    return {role: names for role, names in choices.roles.items() if usable.issuperset(columns_of(names))}


def _guessed_target(frame: pd.DataFrame, chosen: Chosen) -> Guess:
    taken = [name for names in chosen.values() for name in columns_of(names)]
    if len(set(taken)) == frame.shape[1]:
        raise InputError("Every column has a role, so none is left to explain.")
    guess = guess_outcome(frame := frame.drop(columns=taken))
    event = followed_event(frame) if guess.others else None
    if event in (None, guess.target):
        return guess
    return Guess(
        str(event), (guess.target, *(name for name in guess.others if name != event))[: len(guess.others)]
    )


def _left_out(
    frame: pd.DataFrame, outcome: Outcome, flags: list[Flag], withheld: dict[str, str], choices: Choices
) -> dict[str, str]:
    reasons = withheld | {
        flag.column: flag.kind for flag in flags if flag.left_out and not choices.use.get(flag.column)
    }
    reasons |= {name: reasons.get(name, "your choice") for name, use in choices.use.items() if not use}
    if choices.holdout == "column" and choices.holdout_column is not None:
        reasons[choices.holdout_column] = "marks the held-out rows"
    return {name: reasons[name] for name in frame if name in reasons and name != outcome.name}


def _one_of_each(outcome: Outcome, y: Floats) -> Ints:
    """The places of one row of each class, or of the lowest and the highest outcome."""
    return np.unique(y, return_index=True)[1] if outcome.is_class else np.array([y.argmin(), y.argmax()])
