"""What a row is, in plain words."""

import numpy as np

from core import naming, wording
from core.analysis.study import Study
from core.data.roles import Candidate, Role, names
from core.data.screening.flag import words_in

LABELS: dict[Role, tuple[str, str]] = {
    "count": ("Count", "Each row stands for this many cases. Every result is that of the rows repeated."),
    "weight": (
        "Weight",
        "A survey or importance weight. Shares, rates and averages are weighted; counts are of real rows.",
    ),
    "unit": ("Unit", "Rows of one person, shop or machine. They are never on both sides of a check."),
    "time": (
        "Time",
        "The rows follow one another. Models learn from earlier rows and are checked on later ones.",
    ),
}
"""Each role's label and help."""
_OF_PEOPLE = {"married", "sex", "gender", "educ", "education", "female", "male"}
_ROWS_READ = 2_000
_NOUNS = {"subj": "subject", "prof": "professor", "individual": "person"}


def sentence(study: Study) -> str:
    """ "4,360 rows from 545 people (nr); each person is checked as a whole". With no role, just the rows."""
    roles, data, clauses = study.roles, study.data, []
    size = wording.count(len(study.frame), "row") if roles.count else naming.count(len(study.frame))
    if roles.count:
        size = f"{naming.count(data.n_cases())} in {size}, counted by {_named(roles.count)}"
    if roles.unit:
        noun, units = _noun(study), data.series if data.groups is None else data.groups
        assert units is not None
        n_units, which, each = len(np.unique(units)), _named(*roles.unit), f"each {noun}"
        if roles.unit[1:]:
            noun, each = noun if noun == "person" else "person or thing", "each"
            clauses.append(
                f"those with the same {which} are taken to be about one {noun} ({n_units:,} in all)"
            )
        else:
            size += f" from {wording.count(n_units, noun, wording.plural(noun))} ({which})"
        clauses += [f"{each} is checked as a whole"] * (data.groups is not None)
    if roles.time:
        size += (
            f", followed over {_named(roles.time)}" if roles.unit else f" in order of {_named(roles.time)}"
        )
        clauses += ["models learn from the past and are checked on what follows"] * (data.times is not None)
    if roles.weight:
        clauses.insert(0, f"shares and averages are weighted by {_named(roles.weight)}")
    return "; ".join([size, *clauses])


def question(doubt: Candidate) -> str:
    name = _named(*doubt.columns)
    asked = {
        "count": f'Does "{name}" say how many cases each row stands for?',
        "weight": f'Is "{name}" a survey weight, saying how much each row should count?',
        "unit": f'Are rows with the same "{name}" about the same person or thing?',
        "time": f'Are the rows a series over time, in order of "{name}"?',
    }
    return f"{asked[doubt.role]} For now, Splitwood assumes {'so' if doubt.is_applied else 'not'}."


def _named(*columns: str) -> str:
    return wording.listing([wording.shorten(name, 24) for name in columns], most=3)


def _noun(study: Study) -> str:
    unit = study.roles.unit
    if len(unit) == 1 and (noun := names.noun_in(unit[0])):
        return _NOUNS.get(noun, noun)
    if len(unit) == 1 and words_in(unit[0]) in (["state"], ["country"], ["county"], ["city"]):
        return words_in(unit[0])[0]
    is_plain = len(unit) > 1 or names.is_unit(unit[0])
    personal = [name for name in study.frame if str(name).lower() in _OF_PEOPLE]
    if not (is_plain and personal):
        return "unit"
    # The occupants of a car have a sex each, but not the same one.
    head = study.frame.head(_ROWS_READ)
    is_fixed = head.groupby([head[name] for name in unit], observed=True)[personal].nunique() <= 1
    return "person" if is_fixed.mean().max() >= 0.9 else "unit"
