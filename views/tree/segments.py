"""A tree's segments in words and as a table."""

import math
from collections.abc import Sequence

import pandas as pd

from core import wording
from core.data.outcome import Outcome
from core.tree.inspect.segments import Check, Segment, Segments
from views import phrases


def finding(segments: Segments) -> tuple[str, str]:
    """The tree's opening sentence: its lead, and the rest."""
    segments, best = segments.featured()
    outcome, overall = segments.outcome, segments.outcome.question.show(segments.rates[0])
    if best is None:
        lead = "No split goes beyond chance." if len(segments.tree) == 1 else "No group stands out."
        return lead, f"{_figure_among(segments, segments[0])}."
    lead = f"{_figure_among(segments, best)} where {best.rule.brief}, against {overall} overall."
    rest = f"They are {wording.percent(best.share)} of the rows"
    if outcome.is_class:
        rest += f", and {wording.percent(best.case_share)} of all with {outcome.subject}"
    return lead, f"{rest}. {check_words(best, outcome)}".strip()


def _figure_among(segments: Segments, segment: Segment) -> str:
    """ "Churn is Yes in 69% of the 1,036 rows"."""
    figure = phrases.figure_of(segments.outcome, segment.rate, segments.medians)
    return f"{figure} {segments.outcome.question.among} the {wording.count(segment.n_rows, 'row')}"


def evidence(segment: Segment, outcome: Outcome, overall: float) -> str:
    """ "69% of 1,036 rows, against 27% overall." """
    among, rows = "of" if outcome.is_class else "on average in", wording.count(segment.n_rows, "row")
    return f"{outcome.question.show(segment.rate)} {among} {rows}, against {outcome.question.show(overall)} overall."


def size_words(segment: Segment) -> str:
    """ "3,875 rows, 55% of all"."""
    rows = wording.count(segment.n_rows, "row")
    return f"{rows}, {wording.percent(segment.share)} of all" if segment.node else rows


def rate_words(segment: Segment, segments: Segments) -> str:
    """ "43% Churn = Yes, 1.6x the overall 27%"."""
    outcome, overall = segments.outcome, segments.rates[0]
    shown, measure = outcome.question.show(segment.rate), phrases.measure(outcome, segments.medians)
    words = f"{shown} {outcome.subject}" if outcome.is_class else f"{phrases.capital(measure)} {shown}"
    if outcome.recast:
        words = f"{phrases.capital(measure)}: {shown}"
    if not segment.node:
        return words
    if math.isnan(segment.lift):
        return f"{words}, against {outcome.question.show(overall)} overall"
    return f"{words}, {wording.number(segment.lift, 2)}× the overall {outcome.question.show(overall)}"


def check_words(segment: Segment, outcome: Outcome) -> str:
    """ "Likely range: 37% to 45%.", and the held-out figure where the user chose a hold-out."""
    span = phrases.span(segment.low, segment.high, outcome.question.show)
    words = [f"Likely range: {span}."] if span else []
    if segment.held_out:
        words.append(f"{phrases.capital(held_out_words(segment.held_out, outcome))}.")
    return " ".join(words)


def held_out_words(check: Check, outcome: Outcome) -> str:
    if not check.n_rows:
        return "no held-out row lands here"
    return f"{outcome.question.show(check.rate)} in its {wording.count(check.n_rows, 'held-out row')}"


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
            "Group": segment.rule.brief,
            "Rows": f"{segment.n_rows:,}",
            "Share of rows": wording.percent(segment.share),
            rate: outcome.question.show(segment.rate),
            "Likely range": phrases.span(segment.low, segment.high, outcome.question.show),
        }
        if not math.isnan(segment.lift):
            row |= {"Lift": f"{segment.lift:.2f}×", cases: wording.percent(segment.case_share)}
        if check := segment.held_out:
            row |= {
                "Held-out rows": f"{check.n_rows:,}",
                f"Held-out {rate.lower()}": outcome.question.show(check.rate),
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
        row = {"Group": segment.rule.text, "Rows": segment.n_rows, "Share of rows": segment.share}
        row |= {rate: segment.rate, "Likely from": segment.low, "Likely to": segment.high}
        row |= {"Lift": segment.lift, cases: segment.case_share}
        if check := segment.held_out:
            row |= {"Held-out rows": check.n_rows, f"Held-out {rate.lower()}": check.rate}
        rows.append(row | {"SQL": segment.rule.sql})
    return pd.DataFrame(rows)
