"""A parameter is declared once. The declaration drives validation, widget, URL, cache key and docs."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from core import wording
from core.errors import InputError

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Param:
    """A switch (a bool default), a choice (`choices`), a number (`low` to `high`), or a number or choice.

    `None` is allowed where it is among `choices`, for instance `{None: "No limit"}`.
    """

    name: str
    label: str
    help: str
    default: Any
    choices: Mapping[Any, str] = field(default_factory=dict)
    """The named values, each with its label."""
    low: float | None = None
    high: float | None = None
    whole: bool = False
    stops: Sequence[float] = ()
    """The values that a slider offers. Without them a number is typed in."""
    main: bool = False
    """Shown unfolded on the method's page."""
    task: str | None = None
    """The one task that the parameter applies to, if not both."""
    choice_tasks: Mapping[Any, str] = field(default_factory=dict)
    """The choices that suit one task only."""

    def choices_for(self, task: str) -> dict[Any, str]:
        return {v: text for v, text in self.choices.items() if self.choice_tasks.get(v, task) == task}

    def check(self, value: Any, task: str) -> Any:
        """`value` as a plain Python value, if it is allowed."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(self.default, bool) and not self.choices:
            if isinstance(value, bool):
                return value
        elif any(value == choice and type(value) is type(choice) for choice in self.choices_for(task)):
            return value
        elif self._in_range(value):
            return int(value) if self.whole else value
        raise InputError(f"{self.label} ({self.name}) must be {self.allowed(task)}, not {value!r}.")

    def allowed(self, task: str | None = None) -> str:
        """The allowed values, in words."""
        options = [repr(choice) for choice in (self.choices_for(task) if task else self.choices)]
        if self.low is not None and self.high is not None:
            kind = "a whole number" if self.whole else "a number"
            upper = f"to {wording.exact(self.high)}" if math.isfinite(self.high) else "up"
            options.insert(0, f"{kind} from {wording.exact(self.low)} {upper}")
        return wording.listing(options or ["True", "False"], "or")

    def _in_range(self, value: Any) -> bool:
        if self.low is None or self.high is None or isinstance(value, bool) or not isinstance(value, Real):
            return False
        number: Any = value
        return self.low <= number <= self.high and abs(number) < 1e308 and not (self.whole and number % 1)


def resolve(params: Sequence[Param], given: Settings, task: str) -> dict[str, Any]:
    """Every parameter's value: the given one, checked, or else its default."""
    known = {param.name: param for param in params}
    for name in given.keys() - known.keys():
        raise InputError(f"There is no setting {name!r}. The settings are {wording.listing(list(known))}.")
    return {n: p.check(given[n], task) if n in given else p.default for n, p in known.items()}


def usable(params: Sequence[Param], given: Settings, task: str) -> dict[str, Any]:
    """The given values that suit `task` and differ from their defaults. The others are passed over."""
    kept = {}
    for param in params:
        if param.name in given and param.task in (None, task):
            with suppress(InputError):
                value = param.check(given[param.name], task)
                if value != param.default:
                    kept[param.name] = value
    return kept
