"""Applying steps to the table that they were made for, and replaying them on other rows."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Ints, Mask
from core.data.preparing import syntax
from core.data.preparing.evaluation import evaluate, type_of
from core.data.preparing.nodes import FALSE_WORDS, TRUE_WORDS, Node
from core.data.preparing.parsing import parse, parse_condition
from core.data.preparing.recoded import recoded
from core.data.preparing.steps import Step
from core.data.preparing.words import condition_words
from core.data.recoding import Recoding
from core.errors import InputError


@dataclass(frozen=True, eq=False)
class TypedStep:
    step: Step
    node: Node
    replaces: str | None
    """The column that it takes the place of, whether by `Step.replaces` or by its name."""
    sources: frozenset[str]
    """The file's own columns that it draws on, however indirectly."""
    n_rows: int
    """The rows that were left after it."""
    words: str
    """For a filter: "origin is JFK"."""


@dataclass(frozen=True, eq=False)
class Replayed:
    frame: pd.DataFrame
    """Every row that was given."""
    kept: Mask
    """The rows that pass the filters."""
    remarks: list[str]


@dataclass(frozen=True, eq=False)
class Recipe:
    steps: tuple[TypedStep, ...] = ()
    columns: tuple[str, ...] = ()
    """Those of the table as it was read."""

    @property
    def filters(self) -> list[TypedStep]:
        return [each for each in self.steps if each.step.name is None]

    @property
    def filter_words(self) -> str:
        """ "origin is JFK; and month is 6 or more", or nothing."""
        return "; and ".join(each.words for each in self.filters)

    def sources(self, column: str) -> frozenset[str]:
        """The file's own columns that `column` is made from."""
        return next((s.sources for s in reversed(self.steps) if s.step.name == column), frozenset([column]))

    def original(self, column: str) -> str | None:
        """The name in the file of a column that was only renamed or changed in place; None for a new one."""
        for each in reversed(self.steps):
            if each.step.name == column:
                if each.replaces is None:
                    return None
                column = each.replaces
        return column

    def tied_to(self, outcome: str, columns: Iterable[str]) -> dict[str, str]:
        """The columns that would give the outcome away by their making, each with the reason."""
        inputs = {outcome}
        for each in reversed(self.steps):
            if each.step.name in inputs:
                inputs |= set(each.node.columns)
        for each in self.steps:
            if each.step.name is not None and each.replaces in inputs:
                inputs.add(each.step.name)
        own = self.sources(outcome)
        return {
            name: "the outcome is made from it" if name in inputs else "made from the outcome's values"
            for name in columns
            if name != outcome and (name in inputs or own <= self.sources(name))
        }

    def for_scoring(self, columns: Iterable[str], outcome: str) -> "Recipe":
        """The steps that make `columns`, and the filters but those on the outcome, which new rows do not have."""
        needed, own, kept = set(columns), self.sources(outcome), []
        for each in reversed(self.steps):
            if each.step.name in needed or (each.step.name is None and not own <= each.sources):
                needed = needed - {each.step.name} | set(each.node.columns)
                kept.append(each)
        return replace(self, steps=tuple(reversed(kept)))

    def following(self, changed: Iterable[str], known: Iterable[str]) -> "Recipe":
        """The steps to redo in a prepared row that has the `known` columns, once some are `changed`."""
        stale, redone = set(changed), []
        for place, each in enumerate(self.steps):
            name, read = each.step.name, set(each.node.columns)
            is_current = not any(later.replaces in {name, *read} for later in self.steps[place:])
            if name and name not in stale and is_current and read & stale and read <= {*known, *stale}:
                stale.add(name)
                redone.append(each)
        return replace(self, steps=tuple(redone))

    def inputs(self, columns: Iterable[str]) -> list[str]:
        """The file's own columns that `columns` are made from."""
        return list(dict.fromkeys(source for name in columns for source in sorted(self.sources(name))))

    def replay(self, frame: pd.DataFrame) -> Replayed:
        """On other rows, an undefined value is missing, and a step whose columns are absent is passed over."""
        kept, remarks = np.ones(len(frame), bool), []
        for each in self.steps:
            name = each.step.name
            if lacking := [f'"{column}"' for column in each.node.columns if column not in frame]:
                if name is None:
                    remarks.append(f"The filter ({each.words}) was not applied: {lacking[0]} is absent.")
                elif each.replaces == name:
                    frame = frame.drop(
                        columns=name, errors="ignore"
                    )  # It holds the values from before the step.
                continue
            values, undefined = evaluate(each.node, frame)
            for gap in undefined[:1]:
                if n_rows := (gap.rows & kept).sum():
                    remarks.append(
                        f"{gap.cause} in {wording.count(n_rows, 'row')}. The result there is missing."
                    )
            if name is None:
                kept &= values == "yes"
            else:
                frame = _with_column(frame, name, values, each.replaces)
        return Replayed(frame, kept, remarks)


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table after some steps. Start with `Prepared.of(frame)`."""

    frame: pd.DataFrame
    places: Ints
    """The place of each of its rows in the table as it was read."""
    recipe: Recipe
    recodings: Mapping[str, Recoding]
    """By column: what formulas read in place of its cells."""

    @classmethod
    def of(
        cls, frame: pd.DataFrame, steps: Iterable[Step] = (), recodings: Mapping[str, Recoding] | None = None
    ) -> "Prepared":
        return cls(frame, np.arange(len(frame)), Recipe((), tuple(map(str, frame))), recodings or {}).then(
            steps
        )

    def then(self, steps: Iterable[Step]) -> "Prepared":
        prepared = self
        for step in steps:
            if step.optional:
                with suppress(InputError):
                    is_taken = step.name in prepared.frame and step.replaces != step.name
                    prepared = prepared if is_taken else prepared._after(step)
                continue
            try:
                prepared = prepared._after(step)
            except InputError as error:
                what = "The filter" if step.name is None else f'The column "{wording.shorten(step.name)}"'
                raise InputError(
                    f"{what} cannot be {'used' if step.name is None else 'made'}. {error}"
                ) from error
        return prepared

    def _after(self, step: Step) -> "Prepared":
        frame, places, replaces = self.frame, self.places, None
        types = {str(name): type_of(values) for name, values in frame.items()}
        node = (parse_condition if step.name is None else parse)(step.formula, types, _Flags(frame))
        if not node.columns:
            raise InputError(f"{wording.shorten(step.formula)} uses no column. A name goes in double quotes.")
        # A column that is only renamed keeps its cells, and hands its recoding on.
        is_copy = node.op == "column"
        written, node = node, node if is_copy else recoded(node, self.recodings)
        recodings = {name: each for name, each in self.recodings.items() if name != step.name}
        if is_copy and step.name and node.value in self.recodings:
            recodings[step.name] = self.recodings[node.value]
        values, undefined = evaluate(node, frame)
        for gap in undefined:
            first, n_rows = places[gap.rows.argmax()] + 1, gap.rows.sum()
            where = f"row {first:,}" if n_rows == 1 else f"{n_rows:,} rows, first in row {first:,}"
            raise InputError(f"{gap.cause} in {where}. {gap.advice}")
        if step.name is None:
            kept = np.flatnonzero(values == "yes")
            if not len(kept):
                raise InputError(_why_none(written, step.formula, frame))
            frame, places = frame.take(kept).reset_index(drop=True), places[kept]
        else:
            replaces = _replaced(step.name, step.replaces, types)
            is_scale = step.ordered or (replaces in node.columns and _is_ordered(frame[replaces]))
            if is_scale and isinstance(values, pd.Categorical):
                values = values.as_ordered()
            frame = _with_column(frame, step.name, values, replaces)
        sources = frozenset().union(*map(self.recipe.sources, node.columns))
        typed = TypedStep(
            step, node, replaces, sources, len(frame), step.words or condition_words(written, step.formula)
        )
        return Prepared(frame, places, replace(self.recipe, steps=(*self.recipe.steps, typed)), recodings)


@dataclass(frozen=True)
class _Flags:
    """The columns of yes and no, looked at only when a formula takes one for a condition."""

    frame: pd.DataFrame

    def __contains__(self, name: object) -> bool:
        values = self.frame[name]
        words = {*TRUE_WORDS, *FALSE_WORDS}
        return type_of(values) == "text" and all(str(v).lower() in words for v in values.dropna().unique())


def _is_ordered(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype) and bool(values.dtype.ordered)


def _replaced(name: str, asked: str | None, columns: Collection[str]) -> str | None:
    if not name.strip():
        raise InputError("It needs a name.")
    if asked is None:
        return name if name in columns else None
    if asked not in columns:
        raise InputError(f'The table has no column "{wording.shorten(asked)}".')
    if name != asked and name in columns:
        raise InputError("Another column has that name.")
    return asked


def _with_column(frame: pd.DataFrame, name: str, values: Any, replaces: str | None) -> pd.DataFrame:
    if replaces in frame and replaces != name:
        frame = frame.drop(columns=name, errors="ignore").rename(columns={replaces: name})
    added = pd.Series(values, frame.index, name=name, copy=False)
    if name not in frame:
        return pd.concat([frame, added], axis=1)
    frame = frame.copy(deep=False)
    frame[name] = added
    return frame


def _why_none(node: Node, formula: str, frame: pd.DataFrame) -> str:
    """Names the part of a filter that no row meets, and says what its column does hold."""
    parts = node.args if node.op == "and" else ()
    part = next((each for each in parts if not (evaluate(each, frame)[0] == "yes").any()), node)
    lead = f"No row is left where {wording.shorten(condition_words(part, formula), 120)}."
    if len(part.columns) != 1 or (values := frame[part.columns[0]].dropna()).empty:
        return lead
    if type_of(values) != "text":
        low, high = (syntax.literal(end).strip("'") for end in (values.min(), values.max()))
        return f"{lead} {values.name} runs from {low} to {high}."
    levels = {wording.label(level).lower(): wording.label(level) for level in values.unique()[:1000]}
    asked = str(part.args[1].value).lower() if part.op == "=" else ""
    shown = [levels[each] for each in get_close_matches(asked[:200], levels)] or list(levels.values())
    quoted = [syntax.literal(wording.shorten(level)) for level in shown]
    return f"{lead} {values.name} has {wording.listing(quoted, most=5)}."
