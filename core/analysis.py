"""All that a user has given and chosen. Apart from the file's bytes it is plain JSON, and holds no result."""

import hashlib
import json
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from core.data.reading import Options
from core.data.samples import SAMPLES, sample_bytes
from core.errors import InputError

HOLDOUTS = {
    "random": "At random",
    "latest": "The latest by a date",
    "column": "Marked by a column",
    "none": "No rows",
}


def digest(*parts: Any) -> str:
    """A cache key for JSON-like parts."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    raw: bytes = field(repr=False)
    sample: str | None = None
    """Its name in the gallery, if it came from there."""

    @classmethod
    def from_sample(cls, sample: str) -> "Source":
        return cls(f"{sample}.csv", sample_bytes(sample), sample)

    @property
    def title(self) -> str:
        return f"{SAMPLES[self.sample].title} (sample)" if self.sample else self.name

    @cached_property
    def key(self) -> str:
        """Covers every byte: Streamlit's own hashing looks at only a sample of a large value."""
        return digest(self.name, hashlib.sha256(self.raw).hexdigest())


@dataclass(frozen=True)
class Choices:
    """How a file becomes training and held-out rows. `None` leaves a choice to Splitwood."""

    reading: dict[str, Any] = field(default_factory=dict)
    """Overrides for `read_table`."""
    date_parts: list[str] = field(default_factory=list)
    """The date columns from which year, month and weekday are derived."""
    target: str | None = None
    task: str | None = None
    positive: str | None = None
    """The label of the class of interest."""
    above: float | None = None
    """Turns a numeric outcome into whether it is above this value."""
    use: dict[str, bool] = field(default_factory=dict)
    """The columns that the user put in or left out, over the screening's advice."""
    holdout: str = "random"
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
        return cls(**given)

    def changed(self) -> dict[str, Any]:
        """The choices that differ from the defaults."""
        names, defaults = [each.name for each in fields(self)], Choices()
        return {name: getattr(self, name) for name in names if getattr(self, name) != getattr(defaults, name)}


def _is_label(value: Any) -> bool:
    return value is None or isinstance(value, str)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e308


_VALID = {
    "reading": lambda value: (
        isinstance(value, dict) and value.keys() <= {each.name for each in fields(Options)}
    ),
    "date_parts": lambda value: isinstance(value, list) and all(isinstance(name, str) for name in value),
    "target": _is_label,
    "task": lambda value: value in (None, "regression", "classification"),
    "positive": _is_label,
    "above": lambda value: value is None or _is_number(value),
    "use": lambda value: isinstance(value, dict) and all(isinstance(use, bool) for use in value.values()),
    "holdout": lambda value: isinstance(value, str) and value in HOLDOUTS,
    "holdout_share": lambda value: _is_number(value) and 0.05 <= value <= 0.5,
    "holdout_column": _is_label,
    "holdout_value": _is_label,
}


@dataclass(eq=False)
class Analysis:
    source: Source
    choices: Choices = field(default_factory=Choices)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each method, the parameters that differ from their defaults."""
    edits: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By `Study.question`, then by method: what was changed by hand. So another outcome discards nothing."""
    pins: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The charts pinned for the report, each a `title`, a `caption` and Plotly's JSON as `figure`."""
    view: dict[str, Any] = field(default_factory=dict)
    """Controls that only change what is in view: the tab, the axes, the selected node."""

    @property
    def has_handwork(self) -> bool:
        return bool(self.pins) or any(self.edits.values())

    def copy(self) -> "Analysis":
        """It shares only the file, which never changes."""
        return deepcopy(self, {id(self.source): self.source})
