"""Whether the two sides are alike in the other columns, as the arms of an experiment are."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats, Mask
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.findings.evidence import Evidence
from core.questions.difference.gap import SIDE
from core.validation.metrics import area_under_curve

_LEVEL = 0.01
"""With `LEVEL_PAIRS`, the share of randomised experiments that are taken for something else."""
_GIVEN_AWAY = 0.98


def assignment(plain: Dataset) -> Dataset:
    """The same rows, with their side as the outcome."""
    return replace(plain, outcome=Outcome("side", "classification", (0, 1), 1), y=plain.extra[SIDE])


def unbalanced_columns(plain: Dataset) -> list[int]:
    """Those in which the sides differ beyond chance, the strongest first."""
    evidence = Evidence(assignment(plain))
    if evidence.interactions or any(each.p_value < _LEVEL for each in evidence.associations):
        return evidence.columns
    return []


def gives_side_away(values: Floats, is_category: bool, treated: Mask) -> bool:
    """Whether an encoded column all but tells the side, as a date does the month. No value has both to compare."""
    if not is_category:
        area, _ = area_under_curve(treated, np.nan_to_num(values, nan=-np.inf))
        return abs(2 * area - 1) >= _GIVEN_AWAY
    codes = np.nan_to_num(values + 1).astype(np.intp)
    sizes, n_treated = np.bincount(codes), np.bincount(codes, treated)
    # Pairs of rows within a level that are on different sides, against what chance gives. A lone row is in no pair.
    mixed = (n_treated * (sizes - n_treated) / np.maximum(sizes - 1, 1)).sum()
    expected = treated.var() * sizes[sizes > 1].sum()
    return bool(mixed < (1 - _GIVEN_AWAY) * expected and expected > 2)
