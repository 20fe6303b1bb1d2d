"""The question that a caller's keyword arguments mean."""

from collections.abc import Sequence
from typing import Any, Literal

import pandas as pd

from core.data.screening import suggest_target
from core.errors import InputError
from core.questions import follow_up
from core.questions.asking import PLAIN


def choice_from(
    exposure: str | Literal[False] | None, duration: str | Sequence[str] | Literal[False] | None
) -> dict[str, Any] | None:
    """None says nothing, and False asks the plain question."""
    if exposure and duration:
        raise InputError("Ask one question at a time: give an exposure or a duration, not both.")
    if exposure:
        return {"kind": "rate", "exposure": str(exposure)}
    if duration and isinstance(duration, list | tuple):
        if len(duration) != 2:
            raise InputError("Give the duration as one column, or as two: a start date and an end date.")
        return {"kind": "survival", "start": str(duration[0]), "end": str(duration[1])}
    if duration:
        return {"kind": "survival", "duration": str(duration)}
    return dict(PLAIN) if exposure is False or duration is False else None


def target_for(frame: pd.DataFrame, choice: dict[str, Any]) -> str | None:
    """A guess at the outcome that suits the question. With two dates and no column for the event, it is the end."""
    rest = frame.drop(columns=[name for part, name in choice.items() if part != "kind" and name in frame])
    if choice["kind"] == "plain" or rest.shape[1] == 0:
        return None
    if choice["kind"] == "rate":
        return suggest_target(rest)
    events = (str(name) for name, values in rest.items() if follow_up.is_event(values))
    return next(events, None) or choice.get("end") or suggest_target(rest)
