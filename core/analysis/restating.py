"""An analysis with a step more or fewer, in which choices, edits and the report follow a column to its new name."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from core.analysis import Analysis
from core.analysis.outline import DRIVER, Outline
from core.data.preparing import Step

_NAMING = ("target", "holdout_column", "roles")
"""The choices whose values are names of columns."""
_COLUMN_PARTS = ("exposure", "duration", "start", "end")
"""The same, among the parts of a question."""


def with_step(analysis: Analysis, step: Step, target: str) -> Analysis:
    """`target` is the outcome in view, which may only have been suggested."""
    choices = replace(analysis.choices, steps=[*analysis.choices.steps, step.to_json()])
    if step.replaces == target:
        choices = replace(choices, target=target)
    elif step.name == target:
        choices = replace(choices, task=None, positive=None)  # Its classes may be others now.
    changed = replace(analysis, choices=choices)
    return _renamed(changed, step.replaces, step.name) if step.replaces and step.name else changed


def without_steps(analysis: Analysis, places: Collection[int]) -> Analysis:
    steps = analysis.choices.preparation
    kept = [step.to_json() for place, step in enumerate(steps) if place not in places]
    changed = replace(analysis, choices=replace(analysis.choices, steps=kept))
    for step in (steps[place] for place in sorted(places, reverse=True)):
        if step.replaces and step.name:
            changed = _renamed(changed, step.name, step.replaces)
        elif step.name is not None and step.name == changed.choices.target:
            changed.choices = replace(changed.choices, task=None, positive=None)
    return changed


def _renamed(analysis: Analysis, old: str, new: str) -> Analysis:
    def restated(value: Any, is_name: bool, keys: Collection[str] = ("column",)) -> Any:
        """In edits, only what stands under "column" is a name: a level may be spelled the same."""
        if isinstance(value, dict):
            return {key: restated(each, is_name or key in keys, keys) for key, each in value.items()}
        if isinstance(value, list):
            return [restated(each, is_name) for each in value]
        is_named = (
            is_name and isinstance(value, str) and (value == old or value.startswith(f"{old} includes "))
        )
        return new + value.removeprefix(old) if is_named else value

    def question(key: str) -> str:
        task, _, rest = key.partition(": ")
        is_about = rest == old or rest.startswith((f"{old} above ", f"{old} where "))
        is_about |= choices.target == old and choices.above is not None and rest.startswith(f"{old} ")
        return f"{task}: {new}{rest.removeprefix(old)}" if is_about else key

    def part(key: str) -> str:
        return DRIVER + restated(key.removeprefix(DRIVER), True) if key.startswith(DRIVER) else key

    def outline(given: Outline) -> Outline:
        changed = given.copy()
        if "order" in given:
            changed["order"] = [part(key) for key in given["order"]]
        if "parts" in given:
            changed["parts"] = {part(key): each for key, each in given["parts"].items()}
        return changed

    def subjects(given: dict[str, str]) -> dict[str, str]:
        """Another sheet may have a column of the old name, so the words for that stay too."""
        carried = {key: word for key, word in given.items() if key == old or key.startswith(f"{old} = ")}
        return given | {new + key.removeprefix(old): word for key, word in carried.items()}

    choices = analysis.choices
    named = {choice: restated(getattr(choices, choice), True) for choice in _NAMING}
    use = {restated(name, True): is_used for name, is_used in choices.use.items()}
    named["meanings"] = {restated(name, True): chosen for name, chosen in choices.meanings.items()}
    if asked := choices.question:
        named["question"] = {part: restated(value, part in _COLUMN_PARTS) for part, value in asked.items()}
    edits = {question(key): restated(each, False) for key, each in analysis.edits.items()}
    plans = {question(key): restated(each, False, ["value"]) for key, each in analysis.plans.items()}
    outlines = {question(key): outline(each) for key, each in analysis.outlines.items()}
    names = {
        kind: subjects(given) if kind in ("outcomes", "verbs", "units") else given
        for kind, given in analysis.names.items()
    }
    choices = replace(choices, use=use, **named)
    return replace(analysis, choices=choices, edits=edits, plans=plans, outlines=outlines, names=names)
