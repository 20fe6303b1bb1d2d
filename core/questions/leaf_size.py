"""How small a leaf may be where the working outcome counts events."""

import math

import numpy as np

from core.data.dataset import Dataset

_EVENTS_A_LEAF, _LEAST_LEAVES = 40, 20


def least_event_rows(data: Dataset) -> int:
    """1 for other outcomes. Squared error prizes a few early events, so a leaf must expect a fair number."""
    if not (data.outcome.recast and data.outcome.recast.counts_events):
        return 1
    rows = _EVENTS_A_LEAF * len(data) / max(int(np.count_nonzero(data.y)), 1)
    return math.ceil(min(rows, len(data) / _LEAST_LEAVES))
