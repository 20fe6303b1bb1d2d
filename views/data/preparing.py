"""Steps in words: the list of them, what one would do, and the filter in force."""

from collections.abc import Sequence

import pandas as pd

from core import wording
from core.data.preparing import Prepared, Recipe, Step
from core.data.preparing.recipe import TypedStep
from core.data.preparing.steps import date_parts
from core.data.preparing.words import band_words, merge_words
from core.data.schema import kind_of, levels_of
from core.data.summary import summarise

_MOST_LEVELS, _MOST_OFFERED = 60, 1_500


def filter_sentence(recipe: Recipe) -> str:
    """Empty where every row is kept."""
    return f"Only rows where {wording.shorten(recipe.filter_words, 300)}." if recipe.filters else ""


def listed(steps: Sequence[Step], recipe: Recipe | None) -> list[tuple[range, str]]:
    """Each line, with the places of its steps. The parts of one date share a line."""
    typed = {each.step: each for each in recipe.steps} if recipe else {}
    lines, place = [], 0
    while place < len(steps):
        step = steps[place]
        date = (step.name or "").removesuffix(" (year)")
        if list(steps[place : place + 3]) == date_parts(date):
            lines.append((range(place, place + 3), f"Add the year, month and weekday of {date}"))
        else:
            lines.append((range(place, place + 1), _line(step, typed.get(step))))
        place = lines[-1][0].stop
    return lines


def _line(step: Step, typed: TypedStep | None) -> str:
    if step.name is None:
        return f"Keep the rows where {f'{typed.words}: {typed.n_rows:,} left' if typed else step.formula}"
    if typed and typed.replaces and typed.node.op == "column":
        return f"Rename {typed.replaces} to {step.name}"
    if typed and typed.replaces:
        return (
            f"In {step.name}, {merge}"
            if (merge := merge_words(typed.node))
            else f"Replace {step.name} by {step.formula}"
        )
    return f"New column {step.name}: {(typed and band_words(typed.node)) or step.formula}"


def preview(prepared: Prepared, step: Step) -> str:
    after = prepared.then([step])
    if step.name is None:
        return f"This keeps {len(after.frame):,} of the {wording.count(len(prepared.frame), 'row')}."
    summary = summarise(after.frame[step.name])
    values = summary.words
    if summary.kind == "category":
        pairs = zip(summary.labels, summary.counts, strict=True)
        shown = [f"{wording.shorten(label, 24)} ({count:,})" for label, count in pairs]
        values = ", ".join(shown) if len(levels_of(after.frame[step.name])) == len(shown) else values
    gaps = f"; missing in {wording.count(summary.n_missing, 'row')}" * bool(summary.n_missing)
    is_merge = merge_words(after.recipe.steps[-1].node) is not None
    replaces = " It replaces the column of that name." * (step.name in prepared.frame and not is_merge)
    return f"{step.name}: {values or 'no values'}{gaps}.{replaces}"


def common_levels(frame: pd.DataFrame) -> dict[str, tuple[str, list[str]]]:
    """Filters on one level, by their words, for the columns with the fewest levels first."""
    levels = {str(name): levels_of(values) for name, values in frame.items() if kind_of(values) == "category"}
    few = sorted(
        (name for name in levels if 1 < len(levels[name]) <= _MOST_LEVELS), key=lambda n: len(levels[n])
    )
    pairs = [(name, wording.label(level)) for name in few for level in levels[name]][:_MOST_OFFERED]
    return {f"{name} is {label}": (name, [label]) for name, label in pairs}
