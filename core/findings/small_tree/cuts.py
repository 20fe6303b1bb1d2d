"""From a cut between two bins to a number that is easy to read."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.arrays import Floats, Mask
from core.data.schema import Column, Schema
from core.findings.small_tree.histograms import ROWS, TARGETS, WEIGHT
from core.tree.grow.coded_table import kinds_of
from core.tree.search.thresholds import round_cut
from core.tree.split import Split
from core.validation.metrics import Z


def between_squares(left: Floats, total: Floats) -> Floats:
    """A split's between-groups sum of squares, from the sums of one side's amounts and of all."""
    share = left[..., WEIGHT] / total[WEIGHT]
    gaps = left[..., TARGETS:] - share[..., None] * total[TARGETS:]
    return (gaps**2).sum(axis=-1) / np.maximum(total[WEIGHT] * share * (1 - share), 1e-300)


def placed(
    split: Split,
    column: Column,
    values: Floats,
    amounts: Floats,
    is_left: Mask,
    below: Floats,
    total: Floats,
    least_rows: int,
    doubt: float,
) -> Split:
    """`split`, with the roundest cut among `values` that a likelihood-ratio test at 5% cannot tell from the best.

    `values` are those of the rows near the bins' edge, and `is_left` their side of it. `below` sums the amounts of
    the left side's other rows. The edge stands for the best unless that gains `doubt` residual variances more.
    """
    distinct, places = np.unique(values, return_inverse=True)
    sums = np.column_stack([np.bincount(places, each) for each in amounts.T])
    left = (below + sums.cumsum(axis=0))[:-1]
    is_allowed = np.minimum(left[:, ROWS], total[ROWS] - left[:, ROWS]) >= least_rows
    gains, edge = np.where(is_allowed, between_squares(left, total), -np.inf), places[is_left].max()
    # The geometric mean of the two sides' variances is 0 where a rule leaves one side pure.
    is_below = places <= gains.argmax()
    variance = math.sqrt(_residual_variance(amounts[is_below]) * _residual_variance(amounts[~is_below]))
    best = int(gains.argmax() if gains.max() > gains[edge] + doubt * variance else edge)
    exact = round_cut(distinct[best], distinct[best + 1], int(kinds_of(Schema((column,)))[0]))
    for cut in _rounder(exact, column):
        at = int(np.searchsorted(distinct, cut, "right")) - 1
        # A fraction that occurs is never a cut: a database in single precision could put it on either side.
        is_safe = 0 <= at < len(gains) and (column.whole or distinct[at] != cut)
        if is_safe and gains[at] >= gains[best] - Z**2 * variance:
            return replace(split, cut=cut)
    return replace(split, cut=exact)


def _residual_variance(amounts: Floats) -> float:
    """A row's weighted square about the mean. Unweighted, a working outcome's wild values would excuse any cut."""
    weights, total = amounts[:, WEIGHT], amounts.sum(axis=0)
    gaps = amounts[:, TARGETS:] / weights[:, None] - total[TARGETS:] / total[WEIGHT]
    return float(weights @ (gaps**2).sum(axis=1) / total[ROWS])


def _rounder(cut: float, column: Column) -> Iterator[float]:
    """The multiples of ever smaller steps on either side of `cut`, as 0, 50, 40, 30, 35, 37 for 37."""
    if column.kind != "number" or not cut or (column.whole and abs(cut) < 10):  # One digit is round enough.
        return
    top = math.floor(math.log10(abs(cut))) + 1
    for step in (
        share * 10.0**power for power in range(min(top, 300), max(top - 5, -300), -1) for share in (1, 0.5)
    ):
        if step >= 1 or not column.whole:
            multiples = math.floor(cut / step) * step, math.ceil(cut / step) * step
            yield from (float(f"{each:.12g}") for each in sorted(multiples, key=lambda each: abs(each - cut)))
