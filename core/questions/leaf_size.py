"""How small a leaf may be where the outcome is a recast question's working one."""

import math

from core.data.dataset import Dataset

_EVENTS_A_LEAF, _LEAST_LEAVES = 40, 20
_FINER = 3
_BOXES_A_LEAF = 4
"""A leaf that no test has accepted needs this many times the rows of a box in the opening tree."""


def least_working_rows(data: Dataset) -> int:
    """1 for other outcomes. Single working values are mostly noise, so a leaf must expect a fair number of cases."""
    if not (question := data.outcome.recast):
        return 1
    rows: float = _BOXES_A_LEAF * question.least_leaf_rows
    if question.counts_events:
        rows = _EVENTS_A_LEAF * len(data) / max(data.n_cases(data.y > 0), 1)
    return math.ceil(min(rows, len(data) / _LEAST_LEAVES))


def least_averaged_rows(data: Dataset) -> int:
    """As `least_working_rows`, in one of many trees. Together they can afford leaves with fewer events."""
    question, rows = data.outcome.recast, least_working_rows(data)
    return max(rows // _FINER, 1) if question and question.counts_events else rows


def n_events(data: Dataset) -> float:
    """Where the question counts events. An amount above zero, such as a claim's cost, is one event."""
    raw = data.extra["raw"]
    return float(data.extra["weight"] @ (raw > 0 if (raw % 1).any() else raw))
