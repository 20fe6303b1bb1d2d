"""Two arms or periods in words and bars: the difference, whether the sides are alike, whom to treat, what moved."""

import math
from collections.abc import Sequence

import numpy as np

from core import naming, wording
from core.analysis.study import Study
from core.condition_words import names_two_kinds
from core.data.screening.flag import words_in
from core.findings.result import Findings
from core.questions.difference.breakdown import Part, breakdown
from core.questions.difference.gap import Gap, Ranged
from core.questions.difference.question import Difference
from core.tree.inspect.segments import Segment
from core.validation.metrics import Evaluation
from views import phrases
from views.charts import palette
from views.findings.blocks import Bar, BarRow, Bars, Block, Bullets, Cell, Figure, Note, Scale, Section, Table
from views.questions.likeliest import likeliest_sections, likeliest_sentence
from views.questions.uplift import uplift_sections
from views.questions.view import QuestionView

_TRAITS = {"sex", "gender", "female", "male", "race", "ethnicity", "ethnic", "religion", "nationality", "age"}
"""Sides that nobody can choose for a person, however alike they are otherwise."""
_MOST_GROUPS = 4
_NOTABLE_MIX = 0.2
"""Of the whole change."""


class DifferenceView(QuestionView):
    def opening(self, study: Study) -> Section:
        question, overall = _asked(study)
        return Section(_title(study), _overall_sentence(question, overall), [_side_bars(question, overall)])

    def headline(self, found: Findings) -> tuple[str, str]:
        question, overall = _asked(found.study)
        if not _has_other_columns(found.study):
            return _overall_sentence(question, overall), "No other column is in use to say where it varies."
        unlike = _mix_sentence(found) if question.sides.are_periods else _unlike_sentence(found.study)
        return _overall_sentence(question, overall), f"{unlike} {_variation_sentence(found)}".strip()

    def ranking_title(self, study: Study) -> str:
        return f"What the {_asked(study)[0].noun} varies with"

    def sections(self, found: Findings) -> list[Section]:
        question, overall = _asked(found.study)
        if not _has_other_columns(found.study):
            return [Section("The two sides", "", [_side_bars(question, overall)])]
        if question.sides.are_periods:
            return [_waterfall(found), *likeliest_sections(found, question)]
        is_choice = question.is_experiment and _TRAITS.isdisjoint(words_in(question.sides.column))
        return [
            *likeliest_sections(found, question),
            _balance(found.study),
            *([_whom_to_treat(found), *uplift_sections(found, question)] if is_choice else []),
        ]

    def how_predictable(self, study: Study, evaluation: Evaluation, model: str) -> str:
        return (
            f"A model of {model} tells where the {_asked(study)[0].noun} is larger, on rows that it has not seen. "
            "No row is seen on both sides, so even a useful model removes little of the error."
        )


def _asked(study: Study) -> tuple[Difference, Gap]:
    question = study.outcome.recast
    assert isinstance(question, Difference)
    return question, Gap.of(question.plain(study.data))


def _side_names(question: Difference) -> list[str]:
    """Where they begin with their column, under its name in force, and a 0 and a 1 as no and yes."""
    column, names = question.sides.column, question.sides.names
    if not all(name.startswith(f"{column} ") for name in names):
        return list(names)
    labels = [name.removeprefix(column) for name in names]
    if set(labels) == {" 0", " 1"} and not names_two_kinds(column):
        labels = [": yes" if label == " 1" else ": no" for label in labels]
    return [naming.column(column) + label for label in labels]


def _title(study: Study) -> str:
    question, _ = _asked(study)
    topic, (first, second) = phrases.topic(study.outcome), _side_names(question)
    return f"What makes the {question.noun} in {topic}, {second} against {first}?"


def _has_other_columns(study: Study) -> bool:
    return len(study.schema) > 1 or np.ptp(study.data.X) != 0


def _with_range(question: Difference, found: Ranged) -> str:
    """ "+4.1 points (likely +2.3 to +5.9)"."""
    span = _span(question, found.low, found.high)
    return question.show(found.value) + f" (likely {span})" * bool(span)


def _span(question: Difference, low: float, high: float) -> str:
    return phrases.span(low, high, question.signed)


def _overall_sentence(question: Difference, overall: Gap) -> str:
    (first, second), (control, treated) = _side_names(question), overall.sides
    before, after = question.show_level(control.mean), question.show_level(treated.mean)
    size = _with_range(question, overall.ranged) + ", which could be chance" * (not overall.ranged.is_sure)
    link = "" if first.startswith("before ") else "in " if question.sides.are_periods else "for "
    joint = ", a gap of" if ":" in first else ":"
    return f"The {phrases.level(question)} is {after} {link}{second}, against {before} {link}{first}{joint} {size}."


def _unlike_sentence(study: Study) -> str:
    question, _ = _asked(study)
    if not question.unbalanced:
        return ""
    opening = (
        f"The two sides are not alike in {_names(question.unbalanced)}, so this cannot be read as an effect."
    )
    if (adjusted := question.adjusted(study.data)) is None:
        return f"{opening} They have too few {naming.rows()} alike to adjust for that."
    return f"{opening} Among {naming.rows()} that are alike, the difference is {_with_range(question, adjusted)}."


def _mix_sentence(found: Findings) -> str:
    question, overall = _asked(found.study)
    mix = sum(part.mix for part in parts_of(found))
    if not question.unbalanced or abs(mix) < max(_NOTABLE_MIX * abs(overall.value), overall.error):
        return ""
    return f"A different mix of {naming.rows()} accounts for {question.show(mix)}."


def _variation_sentence(found: Findings) -> str:
    question, _ = _asked(found.study)
    among = f" among {naming.rows()} that are alike" * bool(question.unbalanced)
    if not found.has_pattern:
        if question.unbalanced and question.adjusted(found.study.data) is None:
            return ""
        gap = question.gap(found.detectable_gap)
        unseen = f" A gap of {gap} between two halves would have shown four times in five."
        same = f"As far as the data can tell, the {question.noun}{among} is the same for everyone."
        if likeliest := likeliest_sentence(found, question):
            return likeliest
        return same + unseen * (gap != question.gap(0))
    # Less two standard errors, so that a handful of lucky rows does not outrank a solid group.
    segments = found.segments
    sure_gaps = segments.sure_gaps(2)
    leaves = sorted(
        (leaf for leaf in segments.leaves() if math.isfinite(leaf.rate)),
        key=lambda leaf: -sure_gaps[leaf.node],
    )
    above = next((leaf for leaf in leaves if leaf.rate > segments.rates[0]), None)
    below = next((leaf for leaf in leaves if leaf.rate < segments.rates[0]), None)
    if len(leaves) > 1:  # In Simpson's paradox, every group is on one side of the overall figure.
        above = above or max(leaves, key=lambda leaf: leaf.rate)
        below = below or min(leaves, key=lambda leaf: leaf.rate)
    if above is None or below is None or above is below:
        columns = _names([driver.column.name for driver in found.drivers])
        return f"The {question.noun}{among} varies with {columns}." if columns else "No group stands out."
    large, small = sorted((above, below), key=lambda leaf: -abs(leaf.rate))
    return (
        f"The {question.noun} is {question.show(large.rate)} where {large.rule.brief}, and "
        f"{question.show(small.rate)} where {small.rule.brief}."
    )


def _side_bars(question: Difference, overall: Gap) -> Bars:
    means = [side.mean for side in overall.sides]
    scale = Scale.from_zero(means)
    return Bars(
        [
            BarRow(
                name,
                Bar(scale, side.mean, colour),
                question.show_level(side.mean),
                naming.count(side.n_rows),
            )
            for name, side, colour in zip(
                _side_names(question), overall.sides, (palette.GREY, palette.ACCENT), strict=True
            )
        ]
    )


def _balance(study: Study) -> Section:
    question, overall = _asked(study)
    title = "Are the two sides alike?"
    if not question.unbalanced:
        columns = wording.count(len(study.schema), "other column")
        lead = (
            f"Yes: they differ by no more than chance in the {columns} in use. "
            f"If {naming.rows()} were assigned at random, the difference is the effect of {_side_names(question)[1]}."
        )
        sizes = [side.n_rows for side in overall.sides]
        rows = [
            BarRow(name, Bar(Scale(0, max(sizes)), size, palette.GREY), naming.count(size))
            for name, size in zip(_side_names(question), sizes, strict=True)
        ]
        return Section(title, lead, [Bars(rows)])
    shown = {
        "Plain difference": overall.ranged,
        f"Among {naming.rows()} that are alike": question.adjusted(study.data),
    }
    ranged = {label: each for label, each in shown.items() if each}
    values = [each.value for each in ranged.values()]
    scale = Scale.from_zero(values, 0)
    rows = [
        BarRow(
            label,
            Bar(scale, each.value, _colour(each.value)),
            question.show(each.value),
            f"likely {_span(question, each.low, each.high)}",
        )
        for label, each in ranged.items()
    ]
    lead = f"No: they differ in {_names(question.unbalanced)}, which may account for some or all of the difference."
    words = (
        "The adjustment allows only for the columns in use, and others may matter. Leave out any column that is "
        "measured after a row got its side: adjusting for it would hide part of the difference."
    )
    return Section(title, lead, [Bars(rows), Note(words)])


def _whom_to_treat(found: Findings) -> Section:
    question, overall = _asked(found.study)
    treatment = _side_names(question)[1]
    # Whether more is better is for the reader to say. The aim is taken to be what the treatment does overall.
    sign = question.leaning
    aim = f"To {'raise' if sign > 0 else 'lower'} the {phrases.level(question)}"
    leaves = found.segments.leaves()[::sign] if found.has_pattern else []
    helped = [leaf for leaf in leaves if min(sign * leaf.low, sign * leaf.high) > 0]
    harmed = [leaf for leaf in leaves[::-1] if max(sign * leaf.low, sign * leaf.high) < 0]
    if not found.has_pattern:
        lead = "No group responds differently beyond chance, so make the same choice for everyone. " + (
            f"{aim}, choose {treatment}." if overall.ranged.is_sure else "Neither side is surely ahead."
        )
    elif len(helped) == len(leaves):
        lead = f"{aim}, choose {treatment} for everyone: it works in every group, and best in the first."
    elif helped:
        share = wording.percent(sum(leaf.share for leaf in helped))
        lead = f"{aim}, choose {treatment} for the {share} of {naming.rows()} where it surely works."
    else:
        lead = f"{aim}, {treatment} is not surely the better choice in any group."
    items = [_group_line("Treat", question, leaf) for leaf in helped[:_MOST_GROUPS]]
    items += [f"And {wording.count(len(helped) - _MOST_GROUPS, 'more group')}."] * (
        len(helped) > _MOST_GROUPS
    )
    items += [_group_line("Do not treat", question, leaf) for leaf in harmed[:_MOST_GROUPS]]
    if items and len(helped) + len(harmed) < len(leaves):
        items.append("Elsewhere, it may make no difference.")
    return Section("Whom to treat", lead, [Bullets(items)] if items else [])


def _group_line(verb: str, question: Difference, leaf: Segment) -> str:
    size = _with_range(question, Ranged(leaf.rate, leaf.low, leaf.high))
    return f"{verb} where {leaf.rule.brief}: {size} in {naming.count(leaf.n_rows)}."


def _waterfall(found: Findings) -> Section:
    question, overall = _asked(found.study)
    parts = parts_of(found)
    show = question.signed
    pieces: list[tuple[Cell, Figure, float]] = []
    for part in parts:
        levels, shares = (
            " → ".join(map(question.show_level, part.rates)),
            " → ".join(wording.percent(each, 1) for each in part.shares),
        )
        pieces.append((part.rule, Figure("Rate", levels), part.rate))
        pieces += [("", Figure("Mix", f"{shares} of {naming.rows()}"), part.mix)] * (len(parts) > 1)
    ends = [0.0]
    for *_, size in pieces:
        ends.append(ends[-1] + size)

    def bar(start: float, end: float, colour: str) -> Bar:
        return Bar(Scale(min(ends), max(ends), start, 0), end, colour)

    rows: list[list[Cell]] = [
        [group, what, bar(start, start + size, _colour(size)), Figure(show(size), is_bold=True)]
        for (group, what, size), start in zip(pieces, ends, strict=False)
    ]
    levels = " → ".join(question.show_level(side.mean) for side in overall.sides)
    whole = Figure(f"The whole {question.noun}", is_bold=True)
    rows.append(
        [
            whole,
            Figure("", levels),
            bar(0, overall.value, palette.GREY),
            Figure(show(overall.value), is_bold=True),
        ]
    )
    head = ["Group", " → ".join(_side_names(question)), "", "Points" if question.is_share else "Adds"]
    words = (
        "Rate: the group's own figure moved. Mix: a group that is above or below the average grew or shrank. "
        "Before rounding, the parts add up exactly."
    )
    lead = _waterfall_sentence(question, parts, overall.value)
    blocks: list[Block] = (
        [Table(head, rows, "waterfall"), Note(words)] if len(parts) > 1 else [_side_bars(question, overall)]
    )
    return Section(f"What made the {question.noun}", lead, blocks)


def parts_of(found: Findings) -> list[Part]:
    question, _ = _asked(found.study)
    tree = (found.tree if found.has_pattern else found.tree_fit.model).tree
    key = (found.tree_fit.key, "breakdown", len(tree))
    return found.tree_fit.cache(key, lambda _: breakdown(question.plain(found.study.data), tree), "Working")


def _waterfall_sentence(question: Difference, parts: Sequence[Part], whole: float) -> str:
    if len(parts) == 1:
        return f"No group made more than its share of it, and no shift in the mix of {naming.rows()} accounts for it."
    show = question.signed
    mix, rate = sum(part.mix for part in parts), sum(part.rate for part in parts)
    return (
        f"Of the {question.show(whole)}, {show(rate)} is from rates moving within groups, and {show(mix)} from a "
        f"different mix of groups. The largest part, {show(parts[0].total)}, is where {parts[0].rule.brief}."
    )


def _colour(size: float) -> str:
    return palette.HIGH if size > 0 else palette.LOW


def _names(names: Sequence[str]) -> str:
    return wording.listing([wording.shorten(naming.column(name)) for name in names], most=3)
