"""Columns and rows that would mislead. docs/files.md gives the rules."""

import pandas as pd

from core import wording
from core.data.row_hashes import duplicate_groups
from core.data.schema import Schema
from core.data.screening.flag import Flag
from core.data.screening.leaks import find_leaks
from core.data.screening.targets import suggest_target
from core.data.screening.unusable import why_unusable
from core.errors import InputError

__all__ = ["Flag", "column_flags", "screen", "suggest_target"]


def screen(frame: pd.DataFrame, target: str) -> list[Flag]:
    """At most one flag for each column but `target`, and one with no column if many rows are copies."""
    flags = column_flags(frame, target)
    _, X = Schema.learn(frame.drop(columns=[flag.column for flag in flags if flag.left_out]))
    if (groups := duplicate_groups(list(X.T))) is not None:
        copies = wording.count(len(groups) - groups.max() - 1, "row")
        flags.append(Flag("", "duplicates", f"{copies} repeat an earlier row, which could flatter a score."))
    return flags


def column_flags(frame: pd.DataFrame, target: str) -> list[Flag]:
    if target not in frame.columns:
        raise InputError(f'The table has no column "{target}".')
    others = [values for name, values in frame.items() if name != target]
    flags = [flag for values in others if (flag := why_unusable(values, is_alone=len(others) == 1))]
    usable = frame.drop(columns=[flag.column for flag in flags])
    if usable.shape[1] > 2:  # A lone predictor hides no other.
        flags += find_leaks(usable, target)
    return flags
