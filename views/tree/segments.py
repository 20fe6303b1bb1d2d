"""A tree's segments in words and as a table."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from core import naming, wording
from core.condition_words import clause
from core.conditions import Rule
from core.data.outcome import Outcome
from core.questions.rate import Rate
from core.tree.inspect.segments import Check, Segment, Segments
from views import phrases

_SUMS = re.compile(
    r"(^|[\W_])(sales|revenue|spend|spending|costs?|amount|charges|profit|expenses?|claims)$", re.IGNORECASE
)
"""Outcomes whose total means something, as that of a height or a score does not."""


class Headline(NamedTuple):
    """A finding: its point, the rest, the group that it is about if any, and how sure its figure is."""

    lead: str
    rest: str = ""
    rule: Rule | None = None
    check: str = ""

    def in_words(self) -> tuple[str, str]:
        """The lead and the rest, for where the group's conditions cannot be set apart."""
        rest = f"{self.rest.removesuffix('.')}: those where {clause(self.rule)}." if self.rule else self.rest
        return self.lead, f"{rest} {self.check}".strip()


def finding(segments: Segments) -> tuple[str, str]:
    """The tree's opening sentence: its lead, and the rest."""
    return standout(segments).in_words()


def standout(segments: Segments) -> Headline:
    """Who stands out, how many they are, and by how much."""
    segments, best = segments.featured()
    outcome, show = segments.outcome, phrases.show(segments.outcome)
    if best is None:
        lead = "No split goes beyond chance." if len(segments.tree) == 1 else "No group stands out."
        figure = phrases.figure_within(outcome, segments.rates[0], segments.medians)
        return Headline(lead, f"Across the {naming.count(segments[0].n_rows)}, {figure}.")
    size, figure = naming.count(best.n_rows), phrases.figure_within(outcome, best.rate, segments.medians)
    has_subject = best.n_rows > 1 and naming.rows() != "rows"
    if name := phrases.group_name(best.rule):
        lead = f"In the group “{name}” ({size}), {figure}"
    elif outcome.is_class and phrases.verb(outcome) == phrases.noun(outcome) and has_subject:
        lead = f"{size} {phrases.verb(outcome)} at {show(best.rate)}"
    else:
        lead = f"In one group of {size}, {figure}"
    they = "By weight they" if best.is_weighted else "They"
    rest = f"{they} are {wording.percent(best.share)} of {phrases.all_rows()}"
    if outcome.is_class:
        rest += f" and {wording.percent(best.case_share)} of {phrases.cases(outcome)}"
    elif isinstance(question := outcome.recast, Rate) and best.lift > 0:
        # Rows differ in exposure, so their share says little of the group's size.
        exposed, events = wording.percent(best.case_share / best.lift), wording.percent(best.case_share)
        exposure, name = map(naming.column, (question.exposure, question.name))
        rest = f"They hold {exposed} of all {exposure} and {events} of all {name}"
    elif _adds_up(outcome) and not math.isnan(best.case_share):
        rest += f" and {wording.percent(best.case_share)} of total {naming.column(outcome.name)}"
    overall = show(segments.rates[0])
    return Headline(f"{lead}, against {overall} overall.", f"{rest}.", best.rule, check_words(best, outcome))


def _adds_up(outcome: Outcome) -> bool:
    name = outcome.name
    return not outcome.recast and (naming.is_money(name) or bool(_SUMS.search(naming.column(name))))


def evidence(segment: Segment, outcome: Outcome, overall: float) -> str:
    """ "69% of 1,036 customers, against 27% overall." """
    among = "of" if outcome.is_class else "in" if outcome.recast else "on average in"
    show = phrases.show(outcome)
    return f"{show(segment.rate)} {among} {naming.count(segment.n_rows)}, against {show(overall)} overall."


def size_words(segment: Segment) -> str:
    """ "3,875 customers, 55% of all"."""
    rows = naming.count(segment.n_rows)
    return f"{rows}, {share_words(segment)}" if segment.node else rows


def share_words(segment: Segment) -> str:
    return f"{wording.percent(segment.share)} of all" + " by weight" * segment.is_weighted


def rate_words(segment: Segment, segments: Segments) -> str:
    """ "43% left, 1.6x the overall 27%"."""
    outcome = segments.outcome
    words = phrases.capital(phrases.figure_within(outcome, segment.rate, segments.medians))
    if not segment.node:
        return words
    overall = phrases.show(outcome)(segments.rates[0])
    if math.isnan(segment.lift):
        return f"{words}, against {overall} overall"
    return f"{words}, {wording.times(segment.lift)} the overall {overall}"


def group_words(rule: Rule, whole: bool = False) -> str:
    """Its conditions, after its name if it has one."""
    name, conditions = phrases.group_name(rule), rule.text if whole else rule.brief
    return f"{name} ({conditions})" if name else conditions


def check_words(segment: Segment, outcome: Outcome) -> str:
    """ "The true figure is likely to be 37% to 45%.", and the held-out figure where the user chose a hold-out."""
    span = phrases.span(segment.low, segment.high, phrases.show(outcome))
    words = [f"The true figure is likely to be {span}."] if " to " in span else []
    if segment.held_out:
        words.append(f"{phrases.capital(held_out_words(segment.held_out, outcome))}.")
    return " ".join(words)


def held_out_words(check: Check, outcome: Outcome) -> str:
    if not check.n_rows:
        return f"no held-out {naming.row()} lands here"
    return f"{phrases.show(outcome)(check.rate)} in its {naming.count(check.n_rows, 'held-out')}"


def _titles(outcome: Outcome) -> tuple[str, str]:
    """Of a segment's rate, and of its share of the outcome."""
    return outcome.question.figure_title, "Share of cases" if outcome.is_class else "Share of total"


def table(shown: Sequence[Segment], outcome: Outcome, medians: bool = False) -> pd.DataFrame:
    """A row for each segment, with every figure as text for reading."""
    rate, cases = _titles(outcome)
    rate = "Median" if medians else rate
    rows = []
    for segment in shown:
        row = {
            "Group": group_words(segment.rule),
            naming.rows_title(): f"{segment.n_rows:,}",
            ("Share by weight" if segment.is_weighted else "Share of all"): wording.percent(segment.share),
            rate: phrases.show(outcome)(segment.rate),
            "Likely range": phrases.span(segment.low, segment.high, phrases.show(outcome)),
        }
        if not math.isnan(segment.lift):
            row |= {"Lift": f"{segment.lift:.2f}×", cases: wording.percent(segment.case_share)}
        if check := segment.held_out:
            row |= {
                f"Held-out {naming.rows()}": f"{check.n_rows:,}",
                f"Held-out {rate.lower()}": phrases.show(outcome)(check.rate),
            }
        rows.append(row)
    return pd.DataFrame(rows)


def bars(shown: Sequence[Segment], outcome: Outcome) -> dict[str, list[float]]:
    """The lengths, from 0 to 1, of bars beside the rates in `table`."""
    rates = [0 if math.isnan(segment.rate) else segment.rate for segment in shown]
    low, high = min(0, *rates), 1 if outcome.is_class else max(rates)
    return {outcome.question.figure_title: [(rate - low) / (high - low or 1) for rate in rates]}


def figures(shown: Sequence[Segment], outcome: Outcome) -> pd.DataFrame:
    """As `table`, with whole rules, their SQL and unrounded numbers, for a spreadsheet."""
    rate, cases = _titles(outcome)
    rows = []
    for segment in shown:
        row = {
            "Group": group_words(segment.rule, whole=True),
            "Rows": segment.n_rows,
            "Share of rows": segment.share,
        }
        row |= {rate: segment.rate, "Likely from": segment.low, "Likely to": segment.high}
        row |= {"Lift": segment.lift, cases: segment.case_share}
        if check := segment.held_out:
            row |= {"Held-out rows": check.n_rows, f"Held-out {rate.lower()}": check.rate}
        rows.append(row | {"SQL": segment.rule.sql})
    return pd.DataFrame(rows)
