"""How small a leaf may be where the outcome is a recast question's working one."""

import math

import numpy as np

from core.data.dataset import Dataset

_EVENTS_A_LEAF, _LEAST_LEAVES = 40, 20
_BOXES_A_LEAF = 4
"""A leaf that no test has accepted needs this many times the rows of a box in the opening tree."""


def least_working_rows(data: Dataset) -> int:
    """1 for other outcomes. Single working values are mostly noise, so a leaf must expect a fair number of cases."""
    if not (question := data.outcome.recast):
        return 1
    rows: float = _BOXES_A_LEAF * question.least_leaf_rows
    if question.counts_events:
        rows = _EVENTS_A_LEAF * len(data) / max(int(np.count_nonzero(data.y)), 1)
    return math.ceil(min(rows, len(data) / _LEAST_LEAVES))
