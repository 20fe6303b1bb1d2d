"""Turns of phrase that several pages share."""

import math
from collections.abc import Callable

from core import wording
from core.data.outcome import Outcome

SEE_FINDINGS = "The outcome may still differ by a column: Findings tests that directly."


def capital(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the names within `words` as they are."""
    return words[:1].upper() + words[1:]


def measure(outcome: Outcome, medians: bool = False) -> str:
    """What a rate or a mean is called: "share with Churn = Yes", "average price"."""
    return f"{'share with' if outcome.is_class else 'median' if medians else 'average'} {outcome.subject}"


def figure_of(outcome: Outcome, value: float, medians: bool = False) -> str:
    """ "Churn is Yes in 43%", "price averages 1,200", "The median price is 900"."""
    if outcome.is_class:
        return f"{outcome.name} is {outcome.labels[outcome.positive]} in {outcome.show(value)}"
    return (
        f"The median {outcome.name} is {outcome.show(value)}"
        if medians
        else f"{outcome.name} averages {outcome.show(value)}"
    )


def gap(outcome: Outcome, size: float) -> str:
    """A difference between two rates or means: "14 points", "1,200"."""
    return f"{wording.number(100 * size, 2)} points" if outcome.is_class else wording.number(size, 2)


def rate_title(outcome: Outcome) -> str:
    return "Rate" if outcome.is_class else "Average"


def predicted(outcome: Outcome) -> str:
    """What a model predicts: "chance of Churn = Yes", "price"."""
    return f"chance of {outcome.subject}" if outcome.is_class else outcome.name


def span(low: float, high: float, show: Callable[[float], str]) -> str:
    """ "37% to 45%". Empty if there is no range, and one figure if its ends read alike."""
    return " to ".join(dict.fromkeys(map(show, (low, high)))) if math.isfinite(low) else ""


def likely(low: float, high: float, show: Callable[[float], str]) -> str:
    words = span(low, high, show)
    return words and f"likely {words}"


def remarks(*parts: str) -> str:
    return " · ".join(filter(None, parts))
