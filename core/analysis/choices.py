"""The user's choices about a table: how it is read, the outcome, the predictors and the validation."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from core.data.preparing.steps import Step, date_parts
from core.data.reading import Options
from core.data.roles import is_chosen
from core.errors import InputError
from core.questions.asking import is_choice

HOLDOUTS = {
    "none": "Each row in turn",
    "random": "At random",
    "latest": "The latest by a date",
    "column": "Marked by a column",
}


@dataclass(frozen=True)
class Choices:
    """How a file becomes a study. `None` leaves a choice to Splitwood."""

    reading: dict[str, Any] = field(default_factory=dict)
    """Overrides for `read_table`."""
    steps: list[dict[str, Any]] = field(default_factory=list)
    """How the table is prepared: each a `Step` as JSON."""
    meanings: dict[str, bool | list[str]] = field(default_factory=dict)
    """By column: whether its meaning applies, or the labels of its levels in an order given by hand."""
    detect_meanings: bool = True
    """Whether the other columns' meanings apply, and settle the outcome's task and class of interest."""
    target: str | None = None
    task: str | None = None
    positive: str | None = None
    """The label of the class of interest."""
    above: float | None = None
    """Turns a numeric outcome into whether it is above this value, or a scale into whether it is past this place."""
    question: dict[str, Any] | None = None
    """A `core.questions.kind.Choice` about `target`."""
    use: dict[str, bool] = field(default_factory=dict)
    """The columns that the user put in or left out, over the screening's advice."""
    roles: dict[str, Any] = field(default_factory=dict)
    """The `core.data.roles.Chosen` that the user set or switched off. The other roles are detected."""
    holdout: str = "none"
    """Which rows are set aside to score on. With none, scores are cross-validated."""
    holdout_share: float = 0.25
    holdout_column: str | None = None
    holdout_value: str | None = None
    """For `holdout="column"`, the label that marks a held-out row."""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Choices":
        """Choices from a link or a file, where anything may be wrong."""
        for name, value in given.items():
            if name not in _VALID or not _VALID[name](value):
                raise InputError(f'The choice "{name}" has a value that Splitwood cannot use.')
        chosen = dict(given)
        # Earlier files and links list the dates whose year, month and weekday are derived.
        for name in chosen.pop("date_parts", ()):
            steps, parts = chosen.get("steps", []), [step.to_json() for step in date_parts(name)]
            chosen["steps"] = steps + [part for part in parts if part not in steps]
        return cls(**chosen)

    @property
    def preparation(self) -> list[Step]:
        return [Step(**step) for step in self.steps]

    def changed(self) -> dict[str, Any]:
        """The choices that differ from the defaults."""
        names, defaults = [each.name for each in fields(self)], Choices()
        return {name: getattr(self, name) for name in names if getattr(self, name) != getattr(defaults, name)}


def _is_label(value: Any) -> bool:
    return value is None or isinstance(value, str)


def _is_meaning(value: Any) -> bool:
    return isinstance(value, bool) or (isinstance(value, list) and all(isinstance(v, str) for v in value))


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e308


_VALID = {
    "reading": lambda value: (
        isinstance(value, dict) and value.keys() <= {each.name for each in fields(Options)}
    ),
    "steps": lambda value: isinstance(value, list) and len(value) <= 500 and all(map(Step.is_json, value)),
    "date_parts": lambda value: isinstance(value, list) and all(isinstance(name, str) for name in value),
    "meanings": lambda value: isinstance(value, dict) and all(map(_is_meaning, value.values())),
    "detect_meanings": lambda value: isinstance(value, bool),
    "target": _is_label,
    "task": lambda value: value in (None, "regression", "classification"),
    "positive": _is_label,
    "above": lambda value: value is None or _is_number(value),
    "question": lambda value: value is None or is_choice(value),
    "use": lambda value: isinstance(value, dict) and all(isinstance(use, bool) for use in value.values()),
    "roles": is_chosen,
    "holdout": lambda value: isinstance(value, str) and value in HOLDOUTS,
    "holdout_share": lambda value: _is_number(value) and 0.05 <= value <= 0.5,
    "holdout_column": _is_label,
    "holdout_value": _is_label,
}
