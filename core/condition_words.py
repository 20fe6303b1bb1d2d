"""Conditions and rules in words, under the names in force. No kernel depends on this module."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING

import numpy as np

from core import naming, wording
from core.arrays import Floats, Mask
from core.data.schema import DAY, Column, Scale

if TYPE_CHECKING:
    from core.conditions import Condition, Rule

_READS_AS_GRAMMAR = re.compile(r'[,;] | or |^(not |"|(missing|anything|impossible|)$)')
_YEARS = re.compile("year|yr|date|time|born|birth|built|since|season|cohort|vintage|founded", re.IGNORECASE)
_CODED_SIDES = re.compile(r"(sex|gender|group|arm|type|class|cluster|x)[\W_\d]*", re.IGNORECASE)


def text(condition: Condition, most: int | None = None, exact: bool = False) -> str:
    name = naming.column(condition.column.source)
    if is_yes_or_no(condition.column) and not exact and _flag_value(condition) is not None:
        return f"{name}: {phrase(condition, most)}"
    return f"{name} {predicate(condition, most, exact)}"


def chip(condition: Condition, most: int | None = None) -> tuple[str, str]:
    """The column and its values, to be set apart: "Contract", "Month-to-month"."""
    words = predicate if condition.column.option else short_phrase
    return naming.column(condition.column.source), words(condition, most)


def predicate(condition: Condition, most: int | None = None, exact: bool = False) -> str:
    if not (option := condition.column.option):
        return f"is {phrase(condition, most, exact)}"
    if len(answers := condition.answers) != 1:
        return "is anything" if answers else "is impossible"
    return f"{'includes' if answers == ['yes'] else 'does not include'} {_unambiguous(option.text)}"


def phrase(condition: Condition, most: int | None = None, exact: bool = False) -> str:
    column = condition.column
    if condition.is_empty and not (exact and condition.takes_unseen):
        if condition.missing:
            return "missing"
        return "a value not seen in training" if condition.takes_unseen else "impossible"
    words = _level_words(condition, most, exact) if column.is_category else _range_words(condition, exact)
    if not words:
        return "anything" if condition.missing else "not missing"
    if not (exact or column.has_missing):
        return words
    if words.startswith("not "):
        # After "not a or b", the words "or missing" would read as a third exclusion.
        return f"missing, or {words}" if condition.missing else f"{words}, nor missing"
    return f"{words}, or missing" if condition.missing else words


def short_phrase(condition: Condition, most: int | None = None) -> str:
    """`phrase` for a box, a bar or a chip, where a range of a measured number is "0.5 to 0.9"."""
    column = condition.column
    if column.kind != "number" or column.whole or not 0 < condition.high - condition.low < math.inf:
        return phrase(condition, most)
    words = f"{value(column, condition.low, True)} to {value(column, condition.high)}"
    return words + ", or missing" * (condition.missing and column.has_missing)


def sentence(rule: Rule, parts: list[str]) -> str:
    # Semicolons keep "a or b and c" from being read two ways.
    joiner = "; and " if any(", " in part or " and " in part for part in parts) else " and "
    words = joiner.join(parts) or f"All {naming.rows()}"
    return f"{words}, outside the earlier boxes" if rule.unless else words


def clause(rule: Rule) -> str:
    """`Rule.brief` with a verb in every part, to follow "where"."""
    return sentence(rule, [f"{naming.column(c.column.source)} {predicate(c, 3)}" for c in rule.conditions])


def is_yes_or_no(column: Column) -> bool:
    return column.is_flag and not names_two_kinds(column.name)


def names_two_kinds(column_name: str) -> bool:
    """Whether a 0 and a 1 in it would be two kinds, and no answer to a question."""
    return bool(_CODED_SIDES.fullmatch(naming.column(column_name)))


def value(column: Column, number: float, opens_range: bool = False) -> str:
    """One value of a numeric column, in full. In a range, a unit stands once: "3 to 5 kg", but "$3 to $5"."""
    if is_yes_or_no(column) and number in (0, 1):
        return "yes" if number else "no"
    lowest = naming.current().lowest.get(column.name, number)
    is_year = 1500 <= number <= 2200 and lowest >= 1000 and bool(_YEARS.search(column.name))
    figure = wording.exact(number, is_year)
    is_bare = (opens_range or naming.states_unit(column.name)) and not naming.is_money(column.name)
    return figure if is_bare else naming.with_unit(figure, column.name)


def unfamiliar(column: Column, values: Floats) -> Mask:
    """Which encoded values are of a kind that training lacked: unseen levels, new gaps, and a 2 among 0s and 1s."""
    gaps = np.isnan(values)
    found = gaps & (not column.has_missing)
    if column.is_category:
        return found | (values == len(column.levels))
    return found | (~gaps & (values != 0) & (values != 1)) if column.is_flag else found


def needs_exact_text(column: Column, values: Floats) -> bool:
    """Whether `text` may pass over some of these encoded values, as "12 to 24" does 11.5, and "0" does -1."""
    is_odd = unfamiliar(column, values) | (values < naming.current().lowest.get(column.name, -math.inf))
    return bool(is_odd.any() or (column.whole and (np.floor(values) < values).any()))


def _level_words(condition: Condition, most: int | None, exact: bool) -> str:
    column, inside, outside = condition.column, condition.known(True), condition.known(False)
    if column.scale and not exact and (ranges := _scale_words(column, column.scale, inside, most)):
        return ranges
    negate = not outside or len(inside) > max(3, len(outside))
    if exact:
        negate = condition.takes_unseen
    elif most is None:
        # "not a" takes in every unseen level, so a full text may say it only where they pass.
        negate &= condition.takes_unseen
    codes = outside if negate else inside
    if not codes:
        return ""
    if most is not None and len(codes) > most + 1 and column.counts:
        codes.sort(key=lambda code: -column.counts[code])
    labels = [_label(column, code, most) for code in codes]
    return ("not " if negate else "") + wording.listing(labels, "or", most)


def _label(column: Column, code: int, most: int | None, is_end: bool = False) -> str:
    label = wording.label(column.levels[code])
    return _unambiguous(label if most is None else wording.shorten(label, 28), is_end)


def _scale_words(column: Column, scale: Scale, inside: list[int], most: int | None) -> str:
    """ "Agree or higher", "Jun to Aug"; or nothing where a list of levels says it as well."""
    runs, parts, has_range = _runs(inside, scale), [], False
    for run in runs:
        first, last = (_label(column, code, most, is_end=True) for code in (run[0], run[-1]))
        is_lowest, is_highest = run[0] == 0, run[-1] == scale.size - 1
        if scale.kind == "rising" and len(run) > 1 and (is_lowest or is_highest):
            parts.append(f"{last} or lower" if is_lowest else f"{first} or higher")
        elif len(run) > 2:
            parts.append(f"{first} to {last}")
        else:
            parts += [_label(column, code, most) for code in run]
            continue
        has_range = True
    parts += [_label(column, code, most) for code in inside if code >= scale.size]
    return ", or ".join(parts) if has_range and len(runs[0]) < scale.size else ""


def _runs(codes: list[int], scale: Scale) -> list[list[int]]:
    """The stretches of neighbours on the scale among ascending `codes`. On a cycle, one may wrap round."""
    runs: list[list[int]] = []
    for code in (code for code in codes if code < scale.size):
        if runs and runs[-1][-1] == code - 1:
            runs[-1].append(code)
        else:
            runs.append([code])
    if scale.kind == "cycle" and len(runs) > 1 and (runs[0][0], runs[-1][-1]) == (0, scale.size - 1):
        return [runs[-1] + runs[0], *runs[1:-1]]
    return runs


def _unambiguous(label: str, is_end: bool = False) -> str:
    """A level, in quotes if it could be read as several, or as part of the sentence or of the range it ends."""
    needs_quotes = _READS_AS_GRAMMAR.search(label) or (is_end and " to " in label)
    return '"' + label.replace('"', '""') + '"' if needs_quotes else label


def _flag_value(condition: Condition) -> int | None:
    """Which of 0 and 1 passes, if only one does."""
    inside = condition.passes(np.array([0.0, 1.0]))
    return int(inside.argmax()) if inside.sum() == 1 else None


def _range_words(condition: Condition, exact: bool) -> str:
    column, low, high = condition.column, condition.low, condition.high
    if column.kind == "date":
        return _date_words(condition)
    if column.is_flag and not exact and (only := _flag_value(condition)) is not None:
        return value(column, only)

    def show(number: float, opens_range: bool = False) -> str:
        return wording.exact(number) if column.is_flag else value(column, number, opens_range)

    if not (exact or math.isfinite(low)) and math.isfinite(high):
        top = float(math.floor(high)) if column.whole else high
        if top == naming.current().lowest.get(column.name):
            return show(top)
    if not (math.isfinite(low) and math.isfinite(high)):
        return f"over {show(low)}" if math.isfinite(low) else f"{show(high)} or less" * math.isfinite(high)
    first, last = float(math.floor(low) + 1), float(math.floor(high))
    if column.whole and not exact and low < first <= last:
        return show(last) if first == last else f"{show(first, True)} to {show(last)}"
    return f"over {show(low, True)} and at most {show(high)}"


def _date_words(condition: Condition) -> str:
    first, past = condition.date_span
    show, words = condition.column.show, []
    if math.isfinite(first):
        words.append(f"{show(first)} or later")
    if math.isfinite(past):
        by_day = condition.column.unit == DAY
        if by_day and words:
            return f"from {show(first)} to {show(past - 1)}"
        words.append(f"{show(past - 1)} or earlier" if by_day else f"before {show(past)}")
    return " and ".join(words)
