"""A tree's segments in words and as a table."""

import math
from collections.abc import Sequence

import pandas as pd

from core import wording
from core.data.outcome import Outcome
from core.tree.inspect.segments import Segment, Segments
from views import phrases


def finding(segments: Segments) -> tuple[str, str]:
    """The tree's opening sentence: its lead, and the rest."""
    outcome, best = segments.outcome, segments.standout()
    overall = outcome.show(segments.rates[0])
    if segments.train.n_leaves == 1:
        average = "is" if outcome.is_class else "averages"
        return "No split helps.", f"{outcome.subject} {average} {overall} over all training rows."
    if best is None:
        return f"No group stands out for {outcome.subject}.", f"It is {overall} in each of them."
    is_highest = best.rate >= segments.rates.max()
    claim = "highest" if is_highest else "higher"
    if outcome.is_class:
        # "Most often" would be read as a majority.
        claim = (
            f"{'most' if is_highest and best.rate > 0.5 else 'more'} often {outcome.labels[outcome.positive]}"
        )
    lead = f"{outcome.name} is {claim} where {best.rule.brief}:"
    check, whole = best.held_out, segments[0].held_out
    if not (check and whole and check.n_rows):
        return lead, evidence(best, outcome, segments.rates[0])
    doubt = "" if check.low > whole.rate else " They do not confirm it beyond chance."
    return lead, evidence(best, outcome, whole.rate) + doubt


def evidence(segment: Segment, outcome: Outcome, overall: float) -> str:
    """ "71% of 255 held-out rows, against 27% overall." Without held-out rows, from the training rows."""
    rate, rows = segment.rate, wording.count(segment.n_rows, "training row")
    if (check := segment.held_out) and check.n_rows:
        rate, rows = check.rate, wording.count(check.n_rows, "held-out row")
    among = "of" if outcome.is_class else "on average in"
    return f"{outcome.show(rate)} {among} {rows}, against {outcome.show(overall)} overall."


def size_words(segment: Segment) -> str:
    """ "3,875 rows, 55% of all"."""
    rows = wording.count(segment.n_rows, "training row")
    return f"{rows}, {wording.percent(segment.share)} of all" if segment.node else rows


def rate_words(segment: Segment, segments: Segments) -> str:
    """ "43% Churn = Yes, 1.6x the overall 27%"."""
    outcome, overall = segments.outcome, segments.rates[0]
    shown = outcome.show(segment.rate)
    words = f"{shown} {outcome.subject}" if outcome.is_class else f"Average {outcome.name} {shown}"
    if not segment.node:
        return words
    if math.isnan(segment.lift):
        return f"{words}, against {outcome.show(overall)} overall"
    return f"{words}, {wording.number(segment.lift, 2)}× the overall {outcome.show(overall)}"


def check_words(segment: Segment, outcome: Outcome) -> str:
    """ "41% on 412 held-out rows (likely 37% to 45%)"."""
    check = segment.held_out
    if check is None:
        return "No rows are held out to check this."
    if not check.n_rows:
        return "No held-out row lands here, so this is unchecked."
    words = f"{outcome.show(check.rate)} on {wording.count(check.n_rows, 'held-out row')}"
    likely = phrases.likely(check.low, check.high, outcome.show)
    return f"{words} ({likely})" if likely else words


def _titles(outcome: Outcome) -> tuple[str, str]:
    """Of a segment's rate, and of its share of the outcome."""
    return phrases.rate_title(outcome), "Share of cases" if outcome.is_class else "Share of total"


def table(shown: Sequence[Segment], outcome: Outcome) -> pd.DataFrame:
    """A row for each segment, with every figure as text for reading."""
    rate, cases = _titles(outcome)
    rows = []
    for segment in shown:
        row = {
            "Group": segment.rule.brief,
            "Rows": f"{segment.n_rows:,}",
            "Share of rows": wording.percent(segment.share),
            rate: outcome.show(segment.rate),
        }
        if not math.isnan(segment.lift):
            row |= {"Lift": f"{segment.lift:.2f}×", cases: wording.percent(segment.case_share)}
        if check := segment.held_out:
            row |= {
                "Held-out rows": f"{check.n_rows:,}",
                f"Held-out {rate.lower()}": outcome.show(check.rate),
                "Likely range": phrases.span(check.low, check.high, outcome.show),
            }
        rows.append(row)
    return pd.DataFrame(rows)


def bars(shown: Sequence[Segment], outcome: Outcome) -> dict[str, list[float]]:
    """The lengths, from 0 to 1, of bars beside the rates in `table`."""
    rates = [segment.rate for segment in shown]
    low, high = min(0, *rates), 1 if outcome.is_class else max(rates)
    return {phrases.rate_title(outcome): [(rate - low) / (high - low or 1) for rate in rates]}


def figures(shown: Sequence[Segment], outcome: Outcome) -> pd.DataFrame:
    """As `table`, with whole rules, their SQL and unrounded numbers, for a spreadsheet."""
    rate, cases = _titles(outcome)
    rows = []
    for segment in shown:
        row = {"Group": segment.rule.text, "Rows": segment.n_rows, "Share of rows": segment.share}
        row |= {rate: segment.rate, "Lift": segment.lift, cases: segment.case_share}
        if check := segment.held_out:
            row |= {"Held-out rows": check.n_rows, f"Held-out {rate.lower()}": check.rate}
            row |= {"Likely from": check.low, "Likely to": check.high}
        rows.append(row | {"SQL": segment.rule.sql})
    return pd.DataFrame(rows)
