"""A first guess at what the rows and the outcome are called, and at each column's unit."""

# ruff: noqa: SIM905  (lists of words read best as text)

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from os.path import commonprefix
from pathlib import PurePath

from core import wording
from core.analysis import Analysis, Source
from core.analysis.study import Study
from core.data.outcome import Outcome
from core.data.roles.names import PERSONS, noun_in
from core.data.samples import SAMPLES
from core.data.screening.flag import words_in
from core.naming import YES, Names
from core.questions.difference.question import Difference
from core.questions.survival import Survival

_NOUNS = PERSONS - {"subj", "prof", "man"} | set(
    "lead household family firm "
    "company store school hospital account device machine order transaction payment invoice loan policy claim "
    "application ticket case call visit booking trip flight shipment delivery product item listing home house "
    "property car vehicle diamond penguin animal plant wine movie film song book game match country city "
    "project campaign email review response session contract deal opportunity".split()
)
_ID_WORDS = {"id", "no", "nr", "num", "number", "key", "uuid", "ref", "name"}
_OF_PEOPLE = {"married", "marital", "sex", "gender", "female", "male", "race", "ethnicity"}
_OF_PEOPLE_OR_PLACES = {"age", "educ", "education"}
_EVENTS = [
    ("churn churned", "churn", "churn"),
    ("attrition attrited", "attrition", "left"),
    ("left exited quit", "departures", "left"),
    ("survived survival survive", "survival", "survived"),
    ("death died dead deceased", "deaths", "died"),
    ("default defaulted", "defaults", "defaulted"),
    ("converted conversion", "conversions", "converted"),
    ("responded response", "responses", "responded"),
    ("purchased purchase bought", "purchases", "bought"),
    ("clicked click", "clicks", "clicked"),
    ("subscribed", "subscriptions", "subscribed"),
    ("renewed renewal", "renewals", "renewed"),
    ("cancelled canceled", "cancellations", "cancelled"),
    ("admitted admit", "admissions", "were admitted"),
    ("readmitted readmission", "readmissions", "were readmitted"),
    ("approved", "approvals", "were approved"),
    ("rejected", "rejections", "were rejected"),
    ("failed failure", "failures", "failed"),
    ("passed", "passes", "passed"),
    ("relapse relapsed", "relapses", "relapsed"),
    ("fraud fraudulent", "fraud", "are fraudulent"),
    ("late delayed", "delays", "were late"),
]
"""Words for a column or its class, each with the event's noun and verb."""
_HEADER_UNIT = re.compile(
    r"(?:[(\[](?:in )?|[_ ])(\$|€|£|¥|₹|%|usd|eur|gbp|pct|kg|lbs|mm|cm|km|mph|kwh|sqft)[)\]]?$|[(\[_](g)[)\]]?$",
    re.IGNORECASE,
)
_LONGEST_NAME, _LEAST_STEM = 40, 24
_NUMBERED = re.compile(r"(?:([A-Za-z]{0,2}\d+\w*)[.:)]? +)?(.*)", re.DOTALL)
_SIGNS = {"usd": "$", "eur": "€", "gbp": "£", "pct": "%", "kwh": "kWh", "sqft": "sq ft"}


def names_of(analysis: Analysis, study: Study, units: dict[str, str]) -> Names:
    """The user's names, over the guesses. `units` are those that the reader found in the cells."""
    said = [_event_called(word) for word in analysis.names.get("outcomes", {}).values()]
    events = dict(zip(analysis.names.get("outcomes", {}), said, strict=True))
    given = analysis.names | {
        "outcomes": {subject: noun for subject, (noun, _) in events.items()},
        "verbs": {subject: verb for subject, (_, verb) in events.items()} | analysis.names.get("verbs", {}),
    }
    return guessed(analysis.source, study, units).overridden(given)


def _event_called(word: str) -> tuple[str, str]:
    """The noun and the verb, as far as they are known, of an outcome that the user has called by either."""
    for _, noun, verb in _EVENTS:
        if word in (noun, verb) and word != "left":
            return noun, verb
    return ("", word) if word == "left" or re.match(r"\w{2,}[^e\W]ed\b", word) else (word, "")


def guessed(source: Source, study: Study, units: dict[str, str]) -> Names:
    events = dict(_events(study.outcome))
    in_headers = {
        name: _SIGNS.get(unit := (found[1] or found[2]).lower(), unit)
        for name in study.frame
        if (found := _HEADER_UNIT.search(str(name)))
    }
    return Names(
        _rows(source, study),
        outcomes={subject: noun for subject, (noun, _) in events.items()},
        verbs={subject: verb for subject, (_, verb) in events.items()},
        columns=_without_stems([str(name) for name in study.frame]),
        units=in_headers | units,
        lowest=study.lowest,
    )


def _without_stems(names: list[str]) -> dict[str, str]:
    """Survey questions that begin alike, each by its number and the words that differ: "Q7 delivery"."""
    by_opening = defaultdict(list)
    for name in names:
        if len(name) > _LONGEST_NAME and (parts := _NUMBERED.fullmatch(name)):
            by_opening[parts[2][:_LEAST_STEM]].append((name, parts[1] or "", parts[2]))
    short: dict[str, str] = {}
    for alike in (each for each in by_opening.values() if len(each) > 1):
        shared = commonprefix([words for *_, words in alike])  # noqa: RUF071 - These are not paths.
        cut = 1 + max(map(shared.rfind, " _["))
        short |= {
            name: f"{number} {own}".strip()
            for name, number, words in alike
            if (own := words[cut:].strip("?.[] "))
        }
    uses = Counter([*short.values(), *names])
    return {name: own for name, own in short.items() if uses[own] == 1}


def _rows(source: Source, study: Study) -> str:
    roles = study.roles
    if roles.unit:
        # One of them has several rows, so a count of rows is no count of them.
        noun = noun_in(roles.unit[0])
        return f"{noun} records" if noun in _NOUNS else "records"
    nouns = [*_identified(study), *_in_title(source)]
    if nouns:
        return wording.plural(nouns[0])
    return "cases" if roles.count else "people" if _is_of_people(study) else "rows"


def _identified(study: Study) -> Iterator[str]:
    """What the columns that tell every row apart are named after."""
    for name, values in study.frame.items():
        words = [word.removesuffix("id") if word[:-2] in _NOUNS else word for word in words_in(name)]
        nouns = [word for word in words if word not in _ID_WORDS]
        if len(nouns) == 1 and nouns[0] in _NOUNS and values.is_unique and not study.roles.count:
            yield nouns[0]


def _in_title(source: Source) -> Iterator[str]:
    """Only a plural will do: "customers.csv" lists customers, but "customer_orders.csv" does not."""
    title = SAMPLES[source.sample].title if source.sample else PurePath(source.name).stem
    for word in reversed(words_in(title)):
        if (noun := wording.singular(word)) != word and noun in _NOUNS:
            yield noun


def _is_of_people(study: Study) -> bool:
    names = {str(name).lower() for name in study.frame}
    signs = names & (_OF_PEOPLE | _OF_PEOPLE_OR_PLACES)
    return len(signs) > 1 and bool(signs & _OF_PEOPLE) and names.isdisjoint({"species", "breed"})


def event_key(outcome: Outcome) -> str | None:
    """What the noun and the verb for the outcome are filed under. A number has neither."""
    if isinstance(outcome.recast, Survival):
        return outcome.recast.event
    outcome = _plain(outcome)
    return outcome.subject if outcome.is_class else None


def _plain(outcome: Outcome) -> Outcome:
    return (isinstance(outcome.recast, Difference) and outcome.recast.raw) or outcome


def _events(outcome: Outcome) -> Iterator[tuple[str, tuple[str, str]]]:
    """For each class whose label, or whose column if the label is a yes, names a known event."""
    plain = _plain(outcome)
    named = {
        f"{plain.name} = {label}": plain.name if label.lower() in YES else label for label in plain.labels
    }
    if isinstance(outcome.recast, Survival):
        named = {outcome.recast.event: outcome.recast.event.rpartition(" = ")[2]}
    for key, name in named.items():
        words = [word for word in words_in(name) if word not in ("is", "has", "was", "did", "flag")]
        for spellings, noun, verb in _EVENTS:
            if len(words) == 1 and words[0] in spellings.split():
                yield key, (noun, verb)
