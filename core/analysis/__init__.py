"""All that a user has given and chosen. Apart from the file's bytes it is plain JSON, and holds no result."""

import hashlib
import json
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from core.analysis.choices import Choices
from core.analysis.outline import Outline
from core.analysis.stored_table import StoredTable
from core.data.reading import Table, read_table
from core.data.samples import SAMPLES, sample_bytes
from core.runtime.threads import Progress, quiet

SHEET_WORK = ("edits", "outlines", "plans")
"""The parts of an `Analysis` that are kept by `Study.question`."""


def digest(*parts: Any) -> str:
    """A cache key for JSON-like parts."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()


@dataclass(frozen=True)
class Origin:
    """The file that a user gave, as it is asked for and recognised when it has to be given again."""

    name: str
    fingerprint: str


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    raw: bytes = field(repr=False)
    sample: str | None = None
    """Its name in the gallery, if it came from there."""
    stored: StoredTable | None = field(default=None, repr=False)
    """The table that came with it in a saved analysis."""

    @classmethod
    def from_sample(cls, sample: str) -> "Source":
        return cls(f"{sample}.csv", sample_bytes(sample), sample)

    @cached_property
    def origin(self) -> Origin:
        return Origin(self.name, hashlib.sha256(self.raw).hexdigest()[:32])

    @property
    def title(self) -> str:
        return f"{SAMPLES[self.sample].title} (sample)" if self.sample else self.name

    @cached_property
    def key(self) -> str:
        """Covers every byte: Streamlit's own hashing looks at only a sample of a large value."""
        stored = [self.stored.key] if self.stored else []
        return digest(self.name, hashlib.sha256(self.raw).hexdigest(), *stored)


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
    sheets: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each sheet of a workbook that has been left, the choices that were changed on it."""
    names: dict[str, Any] = field(default_factory=dict)
    """The parts of a `core.naming.Names` that the user gave. They change words only, so they are no choice."""
    saved_as: Origin | None = None
    """The saved analysis that it was opened from."""
    outlines: dict[str, Outline] = field(default_factory=dict)
    """By `Study.question`: the report's title, order, headings and notes, where the user changed them."""
    plans: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By `Study.question`, then by the class of interest: the terms and decision of `core.act.kept`."""
    sheet_work: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each sheet that has been left, its `SHEET_WORK`."""

    @property
    def origin(self) -> Origin:
        return self.saved_as or self.source.origin

    @property
    def has_work(self) -> bool:
        return self.has_handwork or bool(self.choices.changed() or self.sheets) or any(self.settings.values())

    @property
    def is_untouched_sample(self) -> bool:
        return bool(self.source.sample) and not self.has_work

    @property
    def has_handwork(self) -> bool:
        made = (self.pins, self.plans, self.outlines, self.names, self.sheet_work)
        return any(made) or any(self.edits.values())

    def exchange_work(self, leaving: str, sheet: str) -> None:
        """Two sheets may have the same outcome, so the work on one is put away while the other is in view."""
        left = {part: work for part in SHEET_WORK if any((work := getattr(self, part)).values())}
        waiting = self.sheet_work.pop(sheet, {})
        if left:
            self.sheet_work[leaving] = left
        for part in SHEET_WORK:
            setattr(self, part, waiting.get(part) or {})

    def copy(self) -> "Analysis":
        """It shares only the file, which never changes."""
        return deepcopy(self, {id(self.source): self.source})


def table_of(analysis: Analysis, progress: Progress = quiet) -> Table:
    """The table that was saved with it, while the reading choices are the saved ones; else the file, read now."""
    source, reading = analysis.source, analysis.choices.reading
    if source.stored and source.stored.reading == reading:
        return source.stored.table
    return read_table(source.raw, source.name, progress=progress, **reading)
