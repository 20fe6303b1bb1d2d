"""Estimators for right-censored durations. `events` are 1 or 0, and `w` are the rows' weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Array, Floats, Ints
from core.runtime.compiling import entry


@dataclass(frozen=True, eq=False)
class LifeTable:
    """An entry for each distinct duration."""

    times: Floats
    ended: Floats
    """The weight of the events at that time."""
    at_risk: Floats
    places: Ints
    """Each row's entry."""

    @classmethod
    def of(cls, durations: Floats, events: Floats, w: Floats) -> "LifeTable":
        times, places = np.unique(durations, return_inverse=True)
        ended, leaving = (np.bincount(places, each).astype(np.float64) for each in (w * events, w))
        return cls(times, ended, leaving[::-1].cumsum()[::-1], places)

    @cached_property
    def _survival(self) -> Floats:
        return np.append(1, np.cumprod(np.maximum(1 - self.ended / self.at_risk, 0)))

    def share_by(self, times: Floats) -> Floats:
        """One less Kaplan-Meier's estimate. NaN past the last row's time, unless all have had the event."""
        survival = self._survival[np.searchsorted(self.times, times, "right")]
        return np.where((times > self.times[-1]) & (survival > 0), np.nan, 1 - survival)

    def median(self) -> float:
        """The time by which half have had the event, or NaN if that is never seen."""
        reached = self._survival[1:] <= 0.5 + 1e-12
        return float(self.times[reached.argmax()]) if reached.any() else np.nan

    def influences(self, events: Floats, time: float) -> Floats:
        """The derivative of the share by `time` in each row's weight. Their squares add up to Greenwood's variance."""
        left = self.at_risk - self.ended
        inverse = np.divide(self.times <= time, left, out=np.zeros(len(left)), where=left > 0)
        expected = np.cumsum(inverse * self.ended / self.at_risk)
        survival = self._survival[np.searchsorted(self.times, time, "right")]
        return survival * (events * inverse[self.places] - expected[self.places])

    def hazard_by(self, times: Floats) -> Floats:
        """The cumulative hazard, with a constant rate between events, as rpart's "exp" has it.

        Unlike Nelson and Aalen's steps, it is above zero for a row that is censored before the first event.
        """
        exposure = np.cumsum(self.at_risk * np.diff(self.times, prepend=0))
        has_event = np.flatnonzero(self.ended)
        ends = np.append(has_event[:-1], len(self.times) - 1)
        rates = self.ended[has_event] / np.diff(exposure[ends], prepend=0)
        knots = np.append(0, self.times[ends])
        return np.interp(times, knots, np.append(0, np.cumsum(rates * np.diff(knots))))


def concordance(durations: Floats, events: Floats, risks: Floats, w: Floats) -> tuple[float, Floats]:
    """Harrell's C, and its derivative in each row's weight. A half if no two rows can be compared."""
    # A row that is censored at the time of another's event outlasts it.
    keys = 2 * np.unique(durations, return_inverse=True)[1] + (events == 0)
    ranks = np.unique(risks, return_inverse=True)[1]
    as_first = events * _before(-keys, ranks, w)
    as_second = _before(keys, ranks.max() - ranks, w * events)
    if not (n_pairs := w @ as_first[1]):
        return 0.5, np.zeros(len(w))
    share, (right, compared) = w @ as_first[0] / n_pairs, as_first + as_second
    return float(share), (right - share * compared) / n_pairs


def _before(keys: Ints, ranks: Ints, w: Floats) -> Floats:
    """For each row, the weight of rows with a lower key: those of lower rank, ties counting half, and then all."""
    order = np.argsort(keys, kind="stable")
    found, lower = np.empty((2, len(keys))), np.empty(len(keys))
    firsts = np.searchsorted(keys[order], keys[order])
    _sum_lower(firsts, ranks[order], w[order], np.zeros(ranks.max() + 2), lower)
    found[:, order] = lower, np.append(0, w[order].cumsum())[firsts]
    return found


@entry
def _sum_lower(firsts: Array, ranks: Array, w: Floats, fenwick: Floats, lower: Floats) -> None:
    added = 0
    for row in range(len(ranks)):
        while added < firsts[row]:
            at = ranks[added] + 1
            while at < len(fenwick):
                fenwick[at] += w[added]
                at += at & -at
            added += 1
        total = 0.0
        for tied in range(2):
            at = ranks[row] + tied
            while at > 0:
                total += fenwick[at]
                at -= at & -at
        lower[row] = total / 2
