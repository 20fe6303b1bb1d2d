"""Turns of phrase that several pages share."""

import math
from collections.abc import Callable

from core.data.outcome import Outcome


def capital(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the names within `words` as they are."""
    return words[:1].upper() + words[1:]


def measure(outcome: Outcome) -> str:
    """What a rate or a mean is called: "share with Churn = Yes", "average price"."""
    return f"{'share with' if outcome.is_class else 'average'} {outcome.subject}"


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
