"""PRIM's boxes in words and tables."""

import math
from collections.abc import Sequence

import pandas as pd

from core import naming, wording
from core.data.outcome import Outcome
from core.data.schema import Column
from core.methods.prim.inspection import Limit, Verdict
from core.tree.inspect.segments import Segment
from views import phrases
from views.cards import Card
from views.tree import segments as segment_views

_COVERAGE = {"Share of cases": "Coverage", "Share of total": "Coverage"}
_OUTSIDE = ", outside the earlier boxes"


def finding(
    box: Segment, outcome: Outcome, overall: float, direction: str, verdict: Verdict | None
) -> tuple[str, str]:
    """There is no `verdict` on a box that the user made."""
    if not box.n_rows:
        return f"No {naming.row()} is in this box: {box.rule.brief}.", "Widen or drop one of its limits."
    figure = segment_views.evidence(box, outcome, overall)
    subject = rate_name(outcome) if outcome.recast else phrases.subject(outcome)
    if verdict is None:
        return f"{subject} where {box.rule.brief}:", figure
    if not verdict.stands_out:
        doubt = "When the search is repeated with some rows left out, its boxes do not clearly stand out on those."
        return f"A box that PRIM cannot confirm: {box.rule.brief}.", f"{subject}: {figure} {doubt}"
    if outcome.recast:
        return f"The {phrases.measure(outcome)} is unusually {direction} where {box.rule.brief}:", figure
    word = direction
    if outcome.is_class:
        word = f"{'often' if direction == 'high' else 'seldom'} {outcome.labels[outcome.positive]}"
    return f"{naming.column(outcome.name)} is unusually {word} where {box.rule.brief}:", figure


def rate_name(outcome: Outcome) -> str:
    return phrases.capital(phrases.measure(outcome))


def coverage_words(outcome: Outcome, direction: str) -> str:
    """What coverage is a share of."""
    if outcome.is_class:
        return (
            f"all {naming.rows()} {'with' if direction == 'high' else 'without'} {phrases.subject(outcome)}"
        )
    if outcome.recast and outcome.recast.counts_events:
        return f"all the events {'beyond' if direction == 'high' else 'short of'} those expected"
    way = "rises above" if direction == "high" else "falls below"
    return f"all that {naming.column(outcome.name)} {way} its average"


def cards(box: Segment, outcome: Outcome, direction: str, verdict: Verdict | None) -> list[Card]:
    kind = outcome.question.figure_title
    lift = f"{wording.times(box.lift)} the overall figure" if math.isfinite(box.lift) else ""
    remark = phrases.remarks(phrases.likely(box.low, box.high, phrases.show(outcome)), lift)
    help = f"Of all the {naming.rows()} in the box (density). The 95% range allows for the box having been picked."
    found = [Card(f"{kind} in the box", phrases.show(outcome)(box.rate), remark, help)]
    if (check := box.held_out) and check.n_rows:
        remark = f"{naming.count(check.n_rows)} of the box"
        found.append(Card(f"Among its held-out {naming.rows()}", phrases.show(outcome)(check.rate), remark))
    if verdict:
        inside, value, remark = verdict.inside, "Unknown", f"no unseen {naming.row()} fell in such a box"
        if inside.n_rows:
            likely = phrases.likely(inside.low, inside.high, phrases.show(outcome))
            value = phrases.show(outcome)(inside.rate)
            remark = phrases.remarks(naming.count(inside.n_rows, "unseen"), likely)
        help = (
            "The search is repeated with some rows left out, and the box that it finds is measured on those."
        )
        found.append(Card("When the search is repeated", value, remark, help))
    return [
        *found,
        Card(
            "Size by weight" if box.is_weighted else "Size",
            wording.percent(box.share),
            naming.count(box.n_rows),
            "The box's support.",
        ),
        Card(
            "Coverage",
            wording.percent(box.case_share),
            f"of {coverage_words(outcome, direction)}",
            "How much of what you are looking for lies inside the box.",
        ),
    ]


def limit_remark(limit: Limit, returns: float, outcome: Outcome) -> str:
    quasi_p = "under 0.001" if limit.quasi_p < 0.001 else wording.number(limit.quasi_p, 2)
    return (
        f"Without it: {phrases.show(outcome)(limit.mean_without)} in {naming.count(limit.n_rows_without)} · "
        f"quasi-p {quasi_p} · returns in {wording.percent(returns, 0)} of resamples"
    )


def stop_label(column: Column, value: float) -> str:
    """One end of a range, exactly as its condition would print it."""
    if math.isinf(value):
        return "lowest" if value < 0 else "highest"
    return column.show(math.floor(value)) if column.kind == "date" else wording.exact(value)


def table(found: Sequence[Segment], outcome: Outcome) -> pd.DataFrame:
    """The boxes and the rest, for reading."""
    rows = segment_views.table(found, outcome).rename(columns=_COVERAGE)
    rows["Group"] = [
        *(f"Box {place}: {box.rule.brief.removesuffix(_OUTSIDE)}" for place, box in enumerate(found[:-1], 1)),
        f"All other {naming.rows()}",
    ]
    return rows


def figures(found: Sequence[Segment], outcome: Outcome) -> pd.DataFrame:
    """As `table`, for a spreadsheet."""
    return segment_views.figures(found, outcome).rename(columns=_COVERAGE)
