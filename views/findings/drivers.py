"""The drivers in words and bars: what matters most, and which way each column points."""

import re
from collections.abc import Sequence

from core import condition_words, naming, wording
from core.data.outcome import Outcome
from core.data.schema import Column
from core.findings.directions import Direction, Group
from core.findings.drivers import Driver
from core.questions.rate import Rate
from views import phrases
from views.charts import palette
from views.findings.blocks import Bar, BarRow, Bars, Figure, Note, Panels, Scale, Section

_MOST_RANKED = 7
_MOST_NAMED = 12
_NEGLIGIBLE = 0.05
"""Of the plain gap between two groups."""
_SIGNED_UP_TO = ("contract", "plan", "tariff", "subscription")
_FAINT = palette.tint(palette.GREY, 0.35)


def ranking(drivers: Sequence[Driver], first_split: Column | None) -> Section:
    """`first_split` is the column that the tree chose to start with."""
    shown, rest = drivers[:_MOST_RANKED], drivers[_MOST_RANKED:]
    scale = Scale(0, max(max(driver.alone, driver.added) for driver in shown))
    rows = [
        BarRow(Figure(_name(each.column), standing(each)), Bar(scale, each.added, palette.ACCENT, each.alone))
        for each in shown
    ]
    words = "Pale: how much a column tells by itself. Dark: what it adds to those above it." * (
        len(shown) > 1
    )
    if rest:
        words += f" Also beyond chance: {_names([each.column for each in rest], _MOST_NAMED)}."
    lead = order_sentence(drivers)
    if first_split not in (None, drivers[0].column, drivers[0].partner) and first_split:
        lead += f" The tree starts with {_name(first_split)}, but its order is no ranking."
    return Section("What matters most", lead, [Bars(rows), Note(words.strip())] if shown[1:] else [])


def order_sentence(drivers: Sequence[Driver]) -> str:
    first, *others = drivers
    if not others:
        twins = f" {_names(first.twins)} gives the same information." if first.twins else ""
        return f"{_name(first.column)} is the only column that matters beyond chance.{twins}"
    if first.partner:
        return f"{_names([first.column, first.partner])} matter most, and only together."
    then = [each.column for each in others[:3] if not each.accounted_for_by][:2]
    if not then:
        rest = "The next few add" if others[1:] else f"{_name(others[0].column)} adds"
        return f"{_name(first.column)} matters most. {rest} little to it."
    return f"{_name(first.column)} matters most, then {_names(then)}."


def standing(driver: Driver) -> str:
    """How a driver stands to the other columns, in a few words."""
    relation = "tells much the same as" if driver.is_mutual else "mostly accounted for by"
    return phrases.remarks(
        f"same information as {_names(driver.twins)}" if driver.twins else "",
        f"only together with {_name(driver.partner)}" if driver.partner else "",
        f"{relation} {_names(driver.accounted_for_by)}" if driver.accounted_for_by else "",
        "matters once others are allowed for"
        if driver.added and not (driver.alone or driver.partner)
        else "",
    )


def directions(found: Sequence[Direction]) -> Section:
    how = "with no other column allowed for" if found[0].outcome.recast else "as a pivot table would"
    words = f"The bars give plain figures, {how}. The upright line is the figure for all {naming.rows()}."
    words += " They are patterns, not proof of cause: changing a column may not change the outcome."
    return Section("Which way each points", "", [Panels([_card(each) for each in found]), Note(words)])


def direction_sentence(found: Direction) -> str:
    driver, name = found.driver, _name(found.driver.column)
    if driver.partner:
        parts = [f"{name} and {_name(driver.partner)} matter together.", _ends_sentence(found)]
    elif driver.alone:
        parts = [
            _ends_sentence(found),
            f"It {found.trend} {_along(found)}." if found.trend else "",
            _accounting(found),
        ]
    else:
        parts = [f"{name} matters once other columns are allowed for.", _beside_others(found)]
    if driver.twins:
        parts.append(f"The same information is in {_names(driver.twins)}.")
    return " ".join(filter(None, parts))


def _along(found: Direction) -> str:
    column = found.driver.column
    if column.scale:
        return f"from {column.show(0)} to {column.show(column.scale.size - 1)}"
    if column.kind == "date":
        return "over time"
    return f"with {_name(column)}" if found.trend == "rises" else f"as {_name(column)} rises"


def _label(group: Group) -> str:
    """`Group.label`, under the names in force."""
    condition = group.rule.conditions[0]
    if condition.column.kind != "number":
        return group.label
    if re.fullmatch(r"-?[\d,.]+", group.label):
        return condition_words.value(condition.column, float(group.label.replace(",", "")))
    return condition_words.short_phrase(condition)


def _ends_sentence(found: Direction) -> str:
    outcome, column, (low, high) = found.outcome, found.driver.column, found.ends
    name, first, second = _name(column), _label(high), _label(low)
    if found.driver.partner:
        here, there = f"where {high.rule.brief}", f"where {low.rule.brief}"
    elif column.option:
        here, there = f"where {high.rule.text}", f"where it {low.rule.conditions[0].predicate()}"
    elif name.lower() in _SIGNED_UP_TO and all(
        len(each) > 3 and each in column.levels for each in (first, second)
    ):
        here, there = f"on {first} {wording.plural(name.lower())}", f"on {second}"
    else:
        here, there = f"where {name} is {first}", _where_it_is(second, first)
    figure, other = phrases.figure_of(outcome, high.value, found.medians), phrases.show(outcome)(low.value)
    return f"{figure} {here}, {'against' if found.driver.partner else 'and'} {other} {there}."


def _where_it_is(label: str, other: str) -> str:
    """For the second of two groups, without repeating the first one's list of levels."""
    return "elsewhere" if label == f"not {other}" else f"where it is {label}"


def _accounting(found: Direction) -> str:
    if found.adjusted:
        beside, gap, is_sure = found.adjusted
        name, (low, high) = _names(beside), found.ends
        doubt = "" if is_sure else ", which is small enough to be chance"
        fate = f"reversed: {phrases.gap(found.outcome, -gap)} the other way{doubt}"
        if abs(gap) < _NEGLIGIBLE * abs(high.value - low.value):
            fate = "gone"
        return f"{name} accounts for this. Among {naming.rows()} alike in {name}, the gap is {fate}."
    others = found.driver.accounted_for_by
    if found.driver.is_mutual:
        return f"{_names(others)} tells much the same."
    # Strength goes with the square of a gap, so a column that loses most of its strength may keep half its gap.
    return f"{_names(others)} {'account' if others[1:] else 'accounts'} for much of this." if others else ""


def _beside_others(found: Direction) -> str:
    if not found.adjusted:
        return ""
    beside, gap, _ = found.adjusted
    low, high = found.ends if gap > 0 else found.ends[::-1]
    measure = (phrases.measure if isinstance(found.outcome.recast, Rate) else phrases.modelled)(found.outcome)
    return (
        f"Among {naming.rows()} alike in {_names(beside)}, the {measure} is "
        f"{phrases.gap(found.outcome, abs(gap))} higher where {_name(found.driver.column)} is {_label(high)} "
        f"than {_where_it_is(_label(low), _label(high))}."
    )


def bar_colour(outcome: Outcome, is_high: bool) -> str:
    """Of many classes, each keeps its own colour: orange and blue stand for two of them."""
    return palette.interest_colour(outcome) if is_high or outcome.width > 2 else palette.LOW


def _card(found: Direction) -> Bars:
    outcome, driver = found.outcome, found.driver
    scale = Scale.from_zero([group.value for group in found.groups], found.overall)
    rows = [
        BarRow(
            group.rule.brief if driver.partner else _label(group),
            Bar(
                scale,
                group.value,
                bar_colour(outcome, group.value > found.overall) if group.is_sound else _FAINT,
            ),
            phrases.show(outcome)(group.value),
            naming.count(group.n_rows),
        )
        for group in found.groups
    ]
    return Bars(rows, _names([driver.column, *filter(None, [driver.partner])]), direction_sentence(found))


def _name(column: Column) -> str:
    return wording.shorten(phrases.column(column), 60)


def _names(columns: Sequence[Column], most: int = 3) -> str:
    return wording.listing([_name(column) for column in columns], most=most)
