"""A first guess at the column that the user wants explained."""

# ruff: noqa: SIM905  (lists of words read best as text)

import pandas as pd

from core.data.outcome import MAX_CLASSES
from core.data.schema import kind_of
from core.data.screening.flag import words_in
from core.data.screening.unusable import why_unusable

# Each list runs from the surest word to the least sure.
_ROLES = "target outcome label response".split()
_EVENTS = (
    "churn churned survived attrition exited fraud spam defaulted converted purchased subscribed approved "
    "cancelled canceled readmitted admitted died diagnosis"
).split()
_CLASSES = "class classes species result y default".split()
_AMOUNTS = "profit sales revenue price salary charges rating quality score total".split()


def suggest_target(frame: pd.DataFrame) -> str:
    """A column that is named like an outcome, or else the last one that could be an outcome."""
    names = list(frame.columns)
    words = {name: words_in(name) for name in names}
    last = next((name for name in reversed(names) if _is_usable(frame[name])), names[-1])

    def named(wanted: list[str], *, anywhere: bool = False) -> list[str]:
        return [
            name
            for word in wanted
            for name in reversed(names)
            if (word in words[name] if anywhere else words[name] in ([word], ["is", word], ["has", word]))
            and _is_usable(frame[name])
        ]

    if sure := named(_ROLES + _EVENTS):
        return sure[0]
    if {*_ROLES, *_EVENTS, *_CLASSES} & set(words[last]):
        return last
    is_position = ["x"] in words.values()
    classes = [name for name in named(_CLASSES) if not (words[name] == ["y"] and is_position)]
    events = [name for name in named(_ROLES[:1] + _EVENTS, anywhere=True) if frame[name].nunique() == 2]
    if events or classes:
        return (events + classes)[0]
    # A last column of yes and no is likely the outcome, and an amount in mid-table one of its predictors.
    is_answer = frame[last].nunique() == 2 and not {"year", "sex", "gender"} & set(words[last])
    amounts = [name for name in named(_AMOUNTS) if not is_answer or name in (names[0], *names[-2:])]
    return amounts[0] if amounts and not set(_AMOUNTS) & set(words[last]) else last


def _is_usable(values: pd.Series) -> bool:
    kind = kind_of(values)
    if kind == "date" or why_unusable(values):
        return False
    return 2 <= values.nunique() <= MAX_CLASSES if kind == "category" else bool(values.min() < values.max())
