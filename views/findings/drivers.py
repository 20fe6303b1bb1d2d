"""The drivers in words and bars: what matters most, and which way each column points."""

from collections.abc import Sequence

from core import wording
from core.data.outcome import Outcome
from core.data.schema import Column
from core.findings.directions import Direction, Group
from core.findings.drivers import Driver
from views import phrases
from views.charts import palette
from views.findings.blocks import Bar, BarRow, Bars, Figure, Note, Panels, Scale, Section

_MOST_RANKED = 7
_MOST_NAMED = 12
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
        lead += f" The tree starts with {_name(first_split)}, which tells most in a single question."
    return Section("What matters most", lead, [Bars(rows), Note(words.strip())] if shown[1:] else [])


def order_sentence(drivers: Sequence[Driver]) -> str:
    first, *others = drivers
    if not others:
        twins = f" {_names(first.twins)} gives the same information." if first.twins else ""
        return f"{_name(first.column)} is the only column that matters beyond chance.{twins}"
    if first.partner:
        return f"{_names([first.column, first.partner])} matter most, and only together."
    then = [each.column for each in others if not each.accounted_for_by][:2]
    if not then:
        return f"{_name(first.column)} matters most. The others add little to it."
    return f"{_name(first.column)} matters most, then {_names(then)}."


def standing(driver: Driver) -> str:
    """How a driver stands to the other columns, in a few words."""
    return phrases.remarks(
        f"same information as {_names(driver.twins)}" if driver.twins else "",
        f"only together with {_name(driver.partner)}" if driver.partner else "",
        f"mostly accounted for by {_names(driver.accounted_for_by)}" if driver.accounted_for_by else "",
        "only beside other columns" if driver.added and not (driver.alone or driver.partner) else "",
    )


def driver_sentence(driver: Driver, outcome: Outcome, directions: Sequence[Direction]) -> str:
    """In full for a driver that is among `directions`."""
    for found in directions:
        if found.driver == driver:
            return direction_sentence(found)
    remark = standing(driver)
    return f"{outcome.name} differs by {driver.column.name}{f' ({remark})' if remark else ''}."


def directions(found: Sequence[Direction]) -> Section:
    words = (
        "The bars give plain figures, as a pivot table would. The upright line is the figure for all rows."
    )
    return Section("Which way each points", "", [Panels([_card(each) for each in found]), Note(words)])


def direction_sentence(found: Direction) -> str:
    driver, outcome, (low, high) = found.driver, found.outcome, found.ends
    name = _name(driver.column)
    there = low.rule.brief if driver.partner else f"it is {_label(found, low)}"
    figure = phrases.figure_of(outcome, high.value, found.medians)
    words = f"{figure}{' of rows' * outcome.is_class} where {high.rule.brief}, and {outcome.show(low.value)} where {there}."
    if driver.partner:
        words = f"{name} and {_name(driver.partner)} matter together. {words}"
    elif not driver.alone:
        words = f"Taken alone, {name} makes no clear difference."
        words += "" if found.adjusted else " It matters beside the other columns."
    elif found.trend:
        words += f" It {found.trend} {'over time' if driver.column.kind == 'date' else f'as {name} rises'}."
    if found.adjusted:
        beside, gap, is_sure = found.adjusted
        size = phrases.gap(outcome, abs(gap))
        higher = f"{size} higher where {(high if gap > 0 else low).rule.brief}"
        if not driver.alone:
            words += f" Among rows alike in {_names(beside)}, the {phrases.measure(outcome)} is {higher} than where it is {_label(found, low if gap > 0 else high)}."
        else:
            words += f" {_names(beside)} accounts for this: among rows alike in that, the gap is reversed, to {higher}"
            words += "." if is_sure else ", which is small enough to be chance."
    elif others := driver.accounted_for_by:
        words += f" {_names(others)} {'account' if others[1:] else 'accounts'} for most of this."
    return f"{words} The same information is in {_names(driver.twins)}." if driver.twins else words


def bar_colour(outcome: Outcome, is_high: bool) -> str:
    """Of many classes, each keeps its own colour: orange and blue stand for two of them."""
    return palette.interest_colour(outcome) if is_high or outcome.width > 2 else palette.LOW


def _card(found: Direction) -> Bars:
    outcome, driver = found.outcome, found.driver
    scale = Scale.around(found.overall, [group.value for group in found.groups])
    rows = [
        BarRow(
            _label(found, group),
            Bar(
                scale,
                group.value,
                bar_colour(outcome, group.value > found.overall) if group.is_sound else _FAINT,
            ),
            outcome.show(group.value),
            wording.count(group.n_rows, "row"),
        )
        for group in found.groups
    ]
    return Bars(rows, _names([driver.column, *filter(None, [driver.partner])]), direction_sentence(found))


def _label(found: Direction, group: Group) -> str:
    return group.rule.brief if found.driver.partner else group.rule.conditions[0].phrase(most=3)


def _name(column: Column) -> str:
    return wording.shorten(column.name, 60)


def _names(columns: Sequence[Column], most: int = 3) -> str:
    return wording.listing([_name(column) for column in columns], most=most)
