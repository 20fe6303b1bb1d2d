"""How a chart writes the outcome's values: as shares, as points of difference, or as numbers."""

from typing import Any

from core.data.outcome import Outcome
from core.questions.difference.question import Difference
from views.charts import figures


def _is_in_points(outcome: Outcome) -> bool:
    return isinstance(outcome.recast, Difference) and outcome.recast.is_share


def is_share(outcome: Outcome) -> bool:
    """Whether a prediction of 0.05 is shown as 5."""
    return outcome.is_class or _is_in_points(outcome)


def ticks(outcome: Outcome) -> str:
    """The d3 format of a prediction on an axis."""
    return "+.1~%" if _is_in_points(outcome) else ".1~%" if outcome.is_class else figures.NUMBERS


def hover(outcome: Outcome) -> str:
    return "+.1%" if _is_in_points(outcome) else ".1%" if outcome.is_class else ",.4~r"


def title(outcome: Outcome, words: str, most: int = 40) -> str:
    """`words`, safe for a figure, with the unit that ticks cannot give."""
    return figures.text(words, most) + " (points)" * _is_in_points(outcome)


def axis(outcome: Outcome, words: str, most: int = 40) -> dict[str, Any]:
    """For predictions."""
    return {"title": {"text": title(outcome, words, most)}, "tickformat": ticks(outcome)}


def figure_axis(outcome: Outcome, words: str) -> dict[str, Any]:
    """For groups' figures, which for a time to an event are shares."""
    is_by_horizon = outcome.recast is not None and outcome.recast.kind == "survival"
    return axis(outcome, words) | ({"tickformat": ".1~%"} if is_by_horizon else {})
