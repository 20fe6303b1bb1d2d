"""PRIM's boxes in words and tables."""

import math
from collections.abc import Sequence

import pandas as pd

from core import wording
from core.data.outcome import Outcome
from core.data.schema import Column
from core.methods.prim.inspection import Limit
from core.tree.inspect.segments import Segment
from views import phrases
from views.cards import Card
from views.tree import segments as segment_views

_COVERAGE = {"Share of cases": "Coverage", "Share of total": "Coverage"}
_OUTSIDE = ", outside the earlier boxes"


def finding(
    box: Segment, outcome: Outcome, overall: float, direction: str, is_edited: bool
) -> tuple[str, str]:
    """`overall` is the rate among the same kind of rows as the box's: held-out ones where it has any."""
    if not box.n_rows:
        return f"No training row is in this box: {box.rule.brief}.", "Widen or drop one of its limits."
    word = direction
    if outcome.is_class:
        word = f"{'often' if direction == 'high' else 'seldom'} {outcome.labels[outcome.positive]}"
    lead = f"{outcome.name} is unusually {word} where {box.rule.brief}:"
    figure = segment_views.evidence(box, outcome, overall)
    if is_edited:
        return f"{outcome.subject} where {box.rule.brief}:", figure
    if box.held_out and not _holds_up(box, overall, direction):
        return f"A box that may be chance: {box.rule.brief}.", f"{outcome.subject} is {figure}"
    return lead, figure


def _holds_up(box: Segment, overall: float, direction: str) -> bool:
    check = box.held_out
    return check is not None and (check.low > overall if direction == "high" else check.high < overall)


def rate_name(outcome: Outcome) -> str:
    return f"Rate of {outcome.subject}" if outcome.is_class else f"Average {outcome.name}"


def coverage_words(outcome: Outcome, direction: str) -> str:
    """What coverage is a share of."""
    if outcome.is_class:
        return f"all rows {'with' if direction == 'high' else 'without'} {outcome.subject}"
    return f"all that {outcome.name} {'rises above' if direction == 'high' else 'falls below'} its average"


def cards(box: Segment, outcome: Outcome, direction: str) -> list[Card]:
    kind = phrases.rate_title(outcome)
    found = []
    if check := box.held_out:
        likely = phrases.likely(check.low, check.high, outcome.show)
        remark = phrases.remarks(wording.count(check.n_rows, "row"), likely)
        help = "On rows that the search never saw. The range is a 95% interval."
        found.append(Card(f"{kind} on held-out rows", outcome.show(check.rate), remark, help))
    remark = f"{wording.number(box.lift, 2)}× the overall figure" if math.isfinite(box.lift) else "in the box"
    if outcome.is_class and box.n_rows:
        remark = f"{round(box.rate * box.n_rows):,} of {box.n_rows:,} · {remark}"
    help = "The box was fitted to these rows, so this tends to flatter (density)."
    return [
        *found,
        Card(f"{kind} on training rows", outcome.show(box.rate), remark, help),
        Card(
            "Size",
            wording.percent(box.share),
            wording.count(box.n_rows, "training row"),
            "The box's support.",
        ),
        Card(
            "Coverage",
            wording.percent(box.case_share),
            f"of {coverage_words(outcome, direction)}",
            "How much of what you are looking for lies inside the box, among the training rows.",
        ),
    ]


def limit_remark(limit: Limit, returns: float, outcome: Outcome) -> str:
    quasi_p = "under 0.001" if limit.quasi_p < 0.001 else wording.number(limit.quasi_p, 2)
    return (
        f"Without it: {outcome.show(limit.mean_without)} in {wording.count(limit.n_rows_without, 'row')} · "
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
        "All other rows",
    ]
    return rows


def figures(found: Sequence[Segment], outcome: Outcome) -> pd.DataFrame:
    """As `table`, for a spreadsheet."""
    return segment_views.figures(found, outcome).rename(columns=_COVERAGE)
