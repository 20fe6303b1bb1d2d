"""A table after its steps and with its columns' meanings, and the outcome that those lead to."""

from dataclasses import replace

import pandas as pd

from core import wording
from core.analysis.choices import Choices
from core.data.meaning import Meanings, meaning_of, outcomes
from core.data.meaning.base import Meaning
from core.data.meaning.codes import Codes
from core.data.meaning.ordered import Ordered
from core.data.meaning.several_answers import SeveralAnswers
from core.data.preparing import Prepared, steps
from core.data.roles import columns_of
from core.data.schema import kind_of


def interpreted(table: pd.DataFrame, choices: Choices) -> tuple[Prepared, Meanings]:
    """The meanings of the file's own columns come from all its rows, so that no filter changes them."""

    def find(values: pd.Series) -> Meaning | None:
        meaning = meaning_of(values, choices.meanings.get(values.name))
        return meaning if meaning and _suits(meaning, choices, table) else None

    def applies(meaning: Meaning) -> bool:
        return choices.meanings.get(meaning.name, choices.detect_meanings) is not False

    found = {name: find(values) for name, values in table.items()}
    recodings = {name: meaning.recoding for name, meaning in found.items() if meaning and applies(meaning)}
    prepared = Prepared.of(table, choices.preparation, recodings)
    made = {each.step.name for each in prepared.recipe.steps}
    columns = (find(values) if name in made else found[name] for name, values in prepared.frame.items())
    return prepared, Meanings.of(prepared.frame, filter(None, columns), applies)


def _suits(meaning: Meaning, choices: Choices, table: pd.DataFrame) -> bool:
    """Whether it leaves the column fit for what the user has chosen it for."""
    name = meaning.name
    if isinstance(meaning, SeveralAnswers):
        whole = {choices.target, choices.holdout_column}.union(*map(columns_of, choices.roles.values()))
        return name not in whole and not any(option.name in table for option in meaning.options)
    if isinstance(meaning, Codes):
        is_amount = name == choices.target and (choices.task == "regression" or choices.above is not None)
        if is_amount or choices.reading.get("types", {}).get(name) == "number":
            return False
    return name not in (choices.roles.get("count"), choices.roles.get("weight"))


def with_outcome(
    prepared: Prepared, target: str, choices: Choices, meanings: Meanings
) -> tuple[Prepared, pd.Series, str | None, object]:
    """The table with the outcome as it is modelled; that column; and its task and class of interest, if settled."""
    values, task, positive = prepared.frame[target], choices.task, choices.positive
    meaning = meanings.applied.get(target)
    if step := _threshold(values, meaning, choices):
        prepared = prepared.then([step])
        values = prepared.frame[step.name]
        return (
            replace(prepared, frame=prepared.frame.drop(columns=target)),
            values,
            "classification",
            positive,
        )
    if choices.detect_meanings and kind_of(values) != "date":
        task = task or outcomes.task_of(values)
        if task == "classification" and positive is None:
            return prepared, values, task, outcomes.class_of_interest(values, meaning)
    return prepared, values, task, positive


def _threshold(values: pd.Series, meaning: Meaning | None, choices: Choices) -> steps.Step | None:
    """The step that `choices.above` stands for. On a scale, that is a level's place from 0."""
    name, above = str(values.name), choices.above
    if above is None:
        return None
    tops = outcomes.tops(values, meaning)
    if kind_of(values) == "number":
        step = steps.above(name, above)
        return (
            replace(step, name=f"{name} {tops[above]}") if above in tops and choices.detect_meanings else step
        )
    if not isinstance(meaning, Ordered) or above not in tops:
        return None
    labels, first = [wording.label(level) for level in meaning.ranked], int(above) + 1
    top, rest = (steps.is_any(name, side) for side in (labels[first:], labels[:first]))
    return steps.Step(f"CASE WHEN {top} THEN 'yes' WHEN {rest} THEN 'no' END", f"{name} {tops[above]}")
