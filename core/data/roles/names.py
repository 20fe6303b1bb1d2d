"""What a column's name suggests about its role. The data has the first word."""

# ruff: noqa: SIM905  (lists of words read best as text)

import re

from core.data.screening.flag import words_in
from core.data.screening.unusable import is_id_word

_COUNTS = set("freq frequency count counts cnt n anzahl effectif frecuencia".split())
_COUNTED = set("cases people persons respondents customers patients records rows obs observations".split())
_COUNT_FILLERS = set("number num no of total #".split())
_WEIGHT = r"(weights?|wgts?|wght|wts?|gewicht|peso|poids)"
_SURVEY = (
    r"(sampl(e|ing)|samp|survey|svy|design|final|fnl|fin|person|pers?|household|hh|case|post(strat\w*)?|psp|"
    r"rak(ed|ing)|population|pop|prob(ability)?|analysis|an|respondent|resp|importance|ip|asec|[pdf])"
)
_SURVEY_WEIGHT = re.compile(
    rf"{_SURVEY}+{_WEIGHT}\d*|{_WEIGHT}(final|ss\w*|int\w*yr|mec\w*yr)|pwgtp|wgtp|ipt?w"
)
_PHYSICAL = set(
    "height ht hgt length width depth volume bmi waist mpg horsepower hp price cost freight shipping "
    "product item parcel package species breed dose calories carat kg".split()
)
PEOPLE = set(
    "person individual subject subj patient participant respondent customer client user member employee worker "
    "student pupil child woman man player driver teacher prof professor doctor donor voter".split()
)
PERSONS = PEOPLE | set("passenger applicant candidate subscriber visitor guest resident politician".split())
"""Also those that seldom name a column of units."""
_CLUSTERS = set(
    "firm company store shop school classroom hospital clinic household family account device machine site "
    "plot animal cluster village district unit".split()
)
_KINDS = set("category type class kind status region group level grade channel segment zip postal".split())
_PERIODS = set("year yr quarter month week day date time timestamp t period trend step".split())
_OCCASIONS = set("wave visit occasion session round age days weeks months years".split())
_TIME_FILLERS = set("index idx no nr num number id of fiscal calendar survey".split())
_LIFE_EVENTS = re.compile(
    r"sign|join|regist|birth|born|dob|hire|enrol|creat|open|built|found|since|start|first"
)


def is_count(name: str) -> bool:
    words = set(words_in(name))
    return bool(words & _COUNTS and len(words) <= 2) or bool(
        words and words <= _COUNTS | _COUNTED | _COUNT_FILLERS
    )


def is_survey_weight(name: str) -> bool:
    return bool(_SURVEY_WEIGHT.fullmatch("".join(words_in(name))))


def is_any_weight(name: str) -> bool:
    """Of a survey, or of a body."""
    return bool(re.fullmatch(rf"{_WEIGHT}|w", "".join(words_in(name))))


def is_physical(name: str) -> bool:
    """Whether it is found beside the weight of a body or a thing."""
    return bool(_PHYSICAL.intersection(words_in(name)))


def noun_in(name: str) -> str | None:
    """ "patient" for patient, PatientID and patient_no, but not for patient_age."""
    words = [word.removesuffix("id") if is_id_word(word) else word for word in words_in(name)]
    words = [
        word for word in words if word not in ("", "no", "nr", "num", "number", "name", "code", "key", "#")
    ]
    return words[0] if len(words) == 1 and words[0] in PEOPLE | _CLUSTERS else None


def is_unit(name: str) -> bool:
    words = words_in(name)
    is_id = words == ["nr"] or any(map(is_id_word, words[:1] + words[-1:]))
    return noun_in(name) is not None or (is_id and not (_KINDS | _PERIODS | _OCCASIONS).intersection(words))


def is_period(name: str) -> bool:
    words = set(words_in(name)) - _TIME_FILLERS
    return bool(words) and words <= _PERIODS


def is_occasion(name: str) -> bool:
    """Whether it could number the rows of a unit in time."""
    words = set(words_in(name)) - _TIME_FILLERS
    return bool(words) and words <= _PERIODS | _OCCASIONS


def is_life_event(name: str) -> bool:
    """A date that describes its row, as a sign-up date does."""
    return any(_LIFE_EVENTS.match(word) for word in words_in(name))
