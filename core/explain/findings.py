"""What is worth saying about a study: how predictable it is, which segments stand out, and what to beware of."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core import wording
from core.analysis.study import Study
from core.arrays import Floats
from core.data.outcome import Outcome
from core.tree.inspect.segments import Segment, Segments
from core.validation.metrics import Evaluation

Grade = Literal["highly", "partly", "only weakly"]

FEW_ROWS = 200
FEW_CASES = 30
_MOST_SEGMENTS = 3
# Past the first on its side, a segment needs this many rows, and this share of the first one's gap.
_LEAST_ROWS, _LEAST_GAP = 20, 0.25


def model_to_go_by(evaluations: Mapping[str, Evaluation]) -> str | None:
    """Of models listed from the simplest up, the last that beats guessing. None means no reliable pattern.

    It is not the one that scores best: that choice would make its held-out score flatter.
    """
    return next((name for name in reversed(list(evaluations)) if evaluations[name].beats_guessing), None)


def grade(outcome: Outcome, evaluation: Evaluation) -> Grade:
    """How predictable the outcome is, for a model that beats guessing."""
    first, last = evaluation.scores[0], evaluation.scores[-1]
    if len(outcome.classes) == 2 and first is not last:
        # By the ranking: a rare class can be well told apart while accuracy barely moves.
        skill, high, middle = last.value, 0.9, 0.7
    elif first.is_share:
        skill, high, middle = (first.value - first.baseline) / (1 - first.baseline or 1), 0.75, 0.25
    else:
        return "only weakly"
    return "highly" if skill >= high else "partly" if skill >= middle else "only weakly"


@dataclass(frozen=True)
class Highlight:
    """A leaf that is far from the average. `rate` and `lift` come from held-out rows, where it has any."""

    segment: Segment
    is_high: bool
    n_rows: int
    """Training and held-out rows together."""
    share: float
    rate: float
    lift: float
    confirmed: bool
    """Whether the held-out interval lies wholly on the same side of the held-out average."""


def overall_rate(segments: Segments) -> float:
    """The rate of all held-out rows, or without any, of the training rows."""
    whole = segments[0]
    return (whole.held_out or whole).rate


def highlights(segments: Segments) -> list[Highlight]:
    """The highest and the lowest leaves, highest first. They are picked on the training rows alone."""
    tree, rates, whole = segments.train, segments.rates, segments[0]
    leaves = tree.leaves[tree.n_rows[tree.leaves] > 0]
    spread = whole.rate * (1 - whole.rate) if segments.outcome.is_class else tree.impurity[0]
    # Less two standard errors, so that a handful of lucky rows does not outrank a solid segment.
    gaps = rates[leaves] - whole.rate
    sure_gaps = np.abs(gaps) - 2 * np.sqrt(spread / tree.n_rows[leaves])
    order = np.argsort(-sure_gaps, kind="stable")
    is_large, found = tree.n_rows[leaves] >= _LEAST_ROWS, []
    for side in (gaps > 0, gaps < 0):
        picked = order[side[order]][:_MOST_SEGMENTS].tolist()
        least = _LEAST_GAP * sure_gaps[picked].max(initial=0)
        picked = picked[:1] + [each for each in picked[1:] if sure_gaps[each] > least and is_large[each]]
        found += [_highlight(segments, segments[leaves[place]]) for place in picked]
    return sorted(found, key=lambda each: (not each.is_high, -each.rate))


def _highlight(segments: Segments, segment: Segment) -> Highlight:
    whole, check, overall = segments[0], segment.held_out, overall_rate(segments)
    is_high = segment.rate > whole.rate
    rate = check.rate if check and check.n_rows else segment.rate
    lift = rate / overall if segments.has_ratios and overall > 0 and rate >= 0 else math.nan
    confirmed = check is not None and (check.low > overall if is_high else check.high < overall)
    return Highlight(segment, is_high, _size(segment), _size(segment) / _size(whole), rate, lift, confirmed)


def _size(segment: Segment) -> int:
    return segment.n_rows + (segment.held_out.n_rows if segment.held_out else 0)


@dataclass(frozen=True)
class Caution:
    kind: Literal["leak", "rows", "unstable", "tuned", "timing"]
    text: str


def cautions(
    study: Study, leading: str | None, first_split_returns: float | None, tuned: bool
) -> list[Caution]:
    """Those that apply.

    `leading` is the column that matters most, and `first_split_returns` is the share of resamples that are
    split first by the same column as the tree.
    """
    leaks = [flag for flag in study.flags if flag.kind == "leak" and flag.column in study.schema.names]
    found = [
        Caution(
            "leak",
            f"{flag.column} nearly gives {study.outcome.name} away. If it is only known after the event, "
            "these results look better than they would be in use.",
        )
        for flag in leaks[:3]
    ]
    found += [Caution("rows", words) for words in (*study.cautions, *_too_few(study))]
    if first_split_returns is not None and first_split_returns < 0.7:
        words = (
            "The tree is unstable: with the rows drawn afresh, it starts with the same column only "
            f"{wording.percent(first_split_returns)} of the time. Other trees would describe the data as well."
        )
        found.append(Caution("unstable", words))
    if tuned and study.test:
        words = "A model was tuned or edited with the held-out rows in view, so its scores may flatter."
        found.append(Caution("tuned", words))
    if leading is not None and leading not in [flag.column for flag in leaks]:
        # The data cannot show this. The length of a sales call predicts the sale, but only once it is over.
        words = (
            f"To predict ahead, {leading} must be known before {study.outcome.name} is. If not, leave it out."
        )
        found.append(Caution("timing", words))
    return found


def _too_few(study: Study) -> list[str]:
    parts = [part for part in (study.data, study.test) if part]
    n_rows, n_cases = (
        sum(map(len, parts)),
        sum(int(part.interest.sum()) for part in parts if part.outcome.is_class),
    )
    if n_rows < FEW_ROWS:
        return [f"With only {n_rows} rows, every figure is rough, and a real pattern can go unseen."]
    if study.outcome.is_class and n_cases < FEW_CASES:
        return [f"With {study.outcome.subject} in only {wording.count(n_cases, 'row')}, its rates are rough."]
    return []


def landmarks(y: Floats) -> dict[str, float]:
    """A numeric outcome's spread, in three values that occur in it."""
    values = np.quantile(y, [0.1, 0.5, 0.9], method="inverted_cdf").tolist()
    return dict(zip(("Lowest tenth, up to", "Middle row", "Highest tenth, from"), values, strict=True))
