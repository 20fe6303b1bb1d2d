"""Turns of phrase that several pages share, under the names in force."""

import math
import re
from collections.abc import Callable

from core import naming, wording
from core.conditions import Rule
from core.data.outcome import Outcome
from core.data.roles.names import PERSONS
from core.data.schema import Column
from core.questions.difference.question import Difference
from core.questions.rate import Rate

SEE_FINDINGS = "The outcome may still differ by a column: Findings tests that directly."
_NO = ("no", "false", "n", "none")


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


def gap(outcome: Outcome, size: float) -> str:
    """A difference between two means of the outcome that is modelled: "14 points", "$1,200"."""
    if outcome.is_class or outcome.recast:
        return outcome.question.gap(size)
    return naming.amount(size, outcome.name, 2)


def column(of: Column) -> str:
    """Its name. The column for one answer of a multiple choice begins with its source's."""
    return of.name.replace(of.source, naming.column(of.source), 1)


def group_name(rule: Rule) -> str:
    """What the user calls the rows of this rule, if anything."""
    groups = naming.current().groups
    return groups.get(rule.sql, "") if groups else ""


def noun(outcome: Outcome) -> str:
    """For the class of interest, if one is known: "churn", "deaths"."""
    return naming.current().outcomes.get(outcome.subject, "") if outcome.is_class else ""


def topic(outcome: Outcome) -> str:
    """What is being explained, whichever the class: "churn", "species", "price"."""
    if isinstance(outcome.recast, Difference) and outcome.recast.raw:
        return topic(outcome.recast.raw)
    return (outcome.width == 2 and noun(outcome)) or _quoted_question(naming.column(outcome.question.name))


def _quoted_question(name: str) -> str:
    return f"“{name}”" if name.endswith("?") else name


def subject(outcome: Outcome) -> str:
    """What a rate or a mean is of, as a label: "churn", "species: Adelie", "price"."""
    name = naming.column(outcome.name)
    if not outcome.is_class:
        return name
    label = outcome.labels[outcome.positive]
    return noun(outcome) or f"{name}: {'yes' if _is_yes(outcome) and label == '1' else label}"


def verb(outcome: Outcome) -> str:
    """What the rows in the class of interest do, to follow a count or a share: "left", "are Adelie"."""
    if known := naming.current().verbs.get(outcome.subject):
        return known
    name, label = naming.column(outcome.name), outcome.labels[outcome.positive]
    if _is_yes(outcome):
        # The name may be any part of speech, so it is quoted.
        return f"said yes to “{name}”" if name.endswith("?") else f"are marked “{name}”"
    if re.match(r"[^\W\d]{2}", label) and label.lower() not in _NO:
        return f"are {label}"
    return f"have {name} {label}" if re.match("[<>≤≥]", label) else f"have {name} = {label}"


def all_rows() -> str:
    """To follow "15% of": "customers", "the rows"."""
    return "the rows" if naming.rows() == "rows" else naming.rows()


def cases(outcome: Outcome) -> str:
    """The rows in the class of interest, to follow "of": "all deaths", "all who left", "all that are Adelie"."""
    known, does = noun(outcome), naming.current().verbs.get(outcome.subject)
    if known and (known != _event(outcome) or does in (None, known)):
        return f"all {known}"
    return f"all {_that(outcome)}"


def _that(outcome: Outcome) -> str:
    """ "who left", "that are Adelie", "marked “spam”"."""
    does = verb(outcome)
    if does.startswith("are marked "):
        return does.removeprefix("are ")
    return f"{'who' if naming.row() in PERSONS else 'that'} {does}"


def _is_yes(outcome: Outcome) -> bool:
    return outcome.width == 2 and outcome.labels[outcome.positive].lower() in naming.YES


def _event(outcome: Outcome) -> str:
    """The word that stands before "rate", if one is known."""
    return wording.singular(noun(outcome))


def measure(outcome: Outcome, medians: bool = False) -> str:
    """What a group's figure is called: "churn rate", "share that are Adelie", "average price"."""
    if isinstance(outcome.recast, Difference):
        return f"{outcome.recast.noun} in the {level(outcome.recast)}"
    if outcome.recast:
        return outcome.question.measure
    if outcome.is_class:
        return f"{event} rate" if (event := _event(outcome)) else f"share {_that(outcome)}"
    name = naming.column(outcome.name)
    is_average = re.match(r"(average|avg|mean)(\b|_)", name, re.IGNORECASE)
    return f"median {name}" if medians else name if is_average else f"average {name}"


def level(question: Difference) -> str:
    """What one side's figure is called."""
    return measure(question.raw) if question.raw else question.level


def modelled(outcome: Outcome) -> str:
    """What a mean of the outcome that is modelled is called. For a recast question, that is no group's figure."""
    return outcome.name if outcome.recast else measure(outcome)


def figure_of(outcome: Outcome, value: float, medians: bool = False) -> str:
    """The start of a sentence: "Churn is 43%", "The death rate is 9%", "98% are Adelie", "The average price is $90"."""
    figure = show(outcome)(value)
    if outcome.recast and not isinstance(outcome.recast, Difference):
        return outcome.question.statement(value)
    if outcome.is_class and not _event(outcome):
        return capital(f"{figure} {verb(outcome)}")
    if outcome.is_class and noun(outcome) == _event(outcome):
        return f"{capital(noun(outcome))} is {figure}"
    return f"The {measure(outcome, medians)} is {figure}"


def figure_within(outcome: Outcome, value: float, medians: bool = False) -> str:
    """A clause about rows that were just named: "69% left", "the complaint rate is 9%", "the average price is $90"."""
    figure = show(outcome)(value)
    if outcome.is_class and (outcome.subject in naming.current().verbs or not _event(outcome)):
        return f"{figure} {verb(outcome)}"
    if isinstance(outcome.recast, Rate):
        return f"there are {figure} {outcome.recast.named_unit}"
    return f"the {measure(outcome, medians)} is {figure}"


def rate_title(outcome: Outcome) -> str:
    """Of a mean of the outcome that is modelled."""
    return "Rate" if outcome.is_class else "Average"


def predicted(outcome: Outcome) -> str:
    """What a model predicts: "chance of churn", "price"."""
    if not outcome.is_class:
        return subject(outcome)
    return f"chance of {wording.singular(noun(outcome)) or subject(outcome)}"


def span(low: float, high: float, show: Callable[[float], str]) -> str:
    """ "37% to 45%". Empty if there is no range, and one figure if its ends read alike."""
    return " to ".join(dict.fromkeys(map(show, (low, high)))) if math.isfinite(low) else ""


def likely(low: float, high: float, show: Callable[[float], str]) -> str:
    words = span(low, high, show)
    return words and f"likely {words}"


def remarks(*parts: str) -> str:
    return " · ".join(filter(None, parts))
