"""Turns of phrase that several pages share."""

import math
from collections.abc import Callable

from core import naming
from core.conditions import Rule
from core.data.outcome import Outcome

SEE_FINDINGS = "The outcome may still differ by a column: Findings tests that directly."


def capital(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the names within `words` as they are."""
    return words[:1].upper() + words[1:]


def show(outcome: Outcome) -> Callable[[float], str]:
    """How a group's figure is written: "43%", "$1,200"."""
    if outcome.is_class or outcome.recast:
        return outcome.question.show
    return lambda value: naming.amount(value, outcome.name)


def show_prediction(outcome: Outcome) -> Callable[[float], str]:
    """How a value of the outcome that is modelled is written. For a recast question, that is no group's figure."""
    return outcome.show if outcome.recast else show(outcome)


def subject(outcome: Outcome) -> str:
    """What a rate or a mean is of, as a label: "churn", "species: Adelie", "price"."""
    name = naming.column(outcome.name)
    if not outcome.is_class:
        return name
    label = outcome.labels[outcome.positive]
    return naming.current().outcomes.get(outcome.subject) or f"{name}: {label}"


def group_name(rule: Rule) -> str:
    """What the user calls the rows of this rule, if anything."""
    groups = naming.current().groups
    return groups.get(rule.sql, "") if groups else ""


def measure(outcome: Outcome, medians: bool = False) -> str:
    """What a group's figure is called."""
    return f"median {outcome.name}" if medians else outcome.question.measure


def modelled(outcome: Outcome) -> str:
    """What a mean of the outcome that is modelled is called. For a recast question, that is no group's figure."""
    return outcome.name if outcome.recast else outcome.question.measure


def figure_of(outcome: Outcome, value: float, medians: bool = False) -> str:
    """ "Churn is Yes in 43%", "price averages 1,200", "The median price is 900"."""
    return (
        f"The median {outcome.name} is {outcome.show(value)}"
        if medians
        else outcome.question.statement(value)
    )


def rate_title(outcome: Outcome) -> str:
    """Of a mean of the outcome that is modelled."""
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
