"""How well any model's estimates match unseen rows, reduced to what a picture needs at any size.

Under survey weights, the counts that rates are read from are weighted too, and scaled to add up to the rows.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Array, Floats, Ints, Mask
from core.data.dataset import Dataset
from core.data.weighting import normalised
from core.validation.metrics import area_under_curve, rate_interval
from core.validation.variance import subset_variances

MOST_POINTS = 400
MOST_DOTS = 1_500
_MOST_BANDS = 10
_LEAST_BAND_ROWS = 15


@dataclass(frozen=True)
class Flagged:
    """The outcome of flagging the rows whose probability of the class of interest passes a threshold."""

    caught: int
    false_alarms: int
    missed: int
    cleared: int

    @property
    def n_flagged(self) -> int:
        return self.caught + self.false_alarms

    @property
    def n_cases(self) -> int:
        return self.caught + self.missed

    @property
    def n_others(self) -> int:
        return self.false_alarms + self.cleared

    @property
    def matrix(self) -> Ints:
        """Actual by predicted, the class of interest first."""
        return np.array([[self.caught, self.missed], [self.false_alarms, self.cleared]])


@dataclass(frozen=True, eq=False)
class Ranking:
    """Points of the ROC and gains curves, as rows are flagged from the most likely down."""

    thresholds: Floats
    """Each point flags the rows with this probability or more."""
    cases_caught: Floats
    others_flagged: Floats
    rows_flagged: Floats
    area: float

    def gain(self, share_of_rows: float) -> float:
        """The share of all cases that is among the most likely `share_of_rows`."""
        return float(np.interp(share_of_rows, self.rows_flagged, self.cases_caught))


@dataclass(frozen=True, eq=False)
class Bands:
    """Rows grouped by their prediction, in bands of about equal size."""

    n_rows: Ints
    predicted: Floats
    actual: Floats
    low: Floats
    high: Floats
    """For classes, the 95% interval of `actual`. For numbers, the 10th and 90th percentile of the misses."""


@dataclass(frozen=True, eq=False)
class ClassQuality:
    confusion: Ints
    """Actual class by predicted class."""
    by_percent: tuple[Flagged, ...]
    """What each threshold from 0% to 100% would flag."""
    flags_ties: bool
    """Whether a row exactly on the threshold is flagged, as it is by the model itself at 50%."""
    ranking: Ranking | None
    """None where the rows hold only cases, or none."""
    calibration: Bands

    def decided(self, positive: int) -> Flagged:
        """`confusion`, for one class against the others."""
        table, caught = self.confusion, int(self.confusion[positive, positive])
        false_alarms, missed = int(table[:, positive].sum()) - caught, int(table[positive].sum()) - caught
        return Flagged(caught, false_alarms, missed, int(table.sum()) - caught - false_alarms - missed)


@dataclass(frozen=True, eq=False)
class NumberQuality:
    predicted: Floats
    actual: Floats
    """At most `MOST_DOTS` rows. Everything else is of all `n_rows`."""
    n_rows: int
    bands: Bands
    miss_edges: Floats
    miss_counts: Ints
    """A histogram of actual less predicted. The outer bars include the rows beyond them."""
    half_within: float
    most_within: float
    """The size of miss that half of the rows, and nine in ten, stay within."""


def class_quality(data: Dataset, estimates: Floats) -> ClassQuality:
    outcome, data = data.outcome, normalised(data)
    pairs = np.bincount(
        data.codes * outcome.width + outcome.decide(estimates), data.weights, outcome.width**2
    )
    order = np.argsort(estimates[:, outcome.positive])
    chances, is_case, weights = estimates[order, outcome.positive], data.interest[order] > 0, data.w[order]
    cases_below, others_below = (np.append(0, np.cumsum(weights * side)) for side in (is_case, ~is_case))
    cases, others, flags_ties = _whole(cases_below), _whole(others_below), outcome.positive == 0
    cleared = np.searchsorted(chances, np.arange(101) / 100, "left" if flags_ties else "right")
    by_percent = tuple(
        Flagged(int(cases[-1]) - missed, int(others[-1]) - rightly, missed, rightly)
        for missed, rightly in zip(cases[cleared].tolist(), others[cleared].tolist(), strict=True)
    )
    bands = _bands(chances, order)
    predicted, actual = (
        _band_means(data, bands, each) for each in (estimates[:, outcome.positive], data.interest)
    )
    band_of = np.repeat(np.arange(len(bands)), list(map(len, bands)))
    spreads, _ = subset_variances(data, order, band_of, np.ones(len(data)), len(bands))
    n_effective = np.bincount(band_of, weights) ** 2 / spreads
    low, high = np.array([rate_interval(rate * n, n) for rate, n in zip(actual, n_effective, strict=True)]).T
    return ClassQuality(
        _whole(pairs).reshape(outcome.width, outcome.width),
        by_percent,
        flags_ties,
        _ranking(chances, is_case, weights, cases_below, others_below) if cases[-1] and others[-1] else None,
        Bands(np.array([data.n_cases(band) for band in bands]), predicted, actual, low, high),
    )


def number_quality(data: Dataset, estimates: Floats) -> NumberQuality:
    data, predicted = normalised(data), estimates[:, 0]
    order, misses = np.argsort(predicted), data.y - predicted
    bands = _bands(predicted[order], order)
    sizes = np.array([data.n_cases(band) for band in bands])
    low, high = np.array([data.quantiles(misses, [0.1, 0.9], band) for band in bands]).T
    means = [_band_means(data, bands, values) for values in (predicted, data.y)]
    half_within, most_within, reach = data.quantiles(np.abs(misses), [0.5, 0.9, 0.995])
    # An odd number of bars, so that one of them stands on zero.
    edges = np.linspace(-1, 1, 2 * int(np.clip(len(data) ** 0.5 / 2, 3, 20)) + 2) * (reach or 1.0)
    counts, _ = np.histogram(np.clip(misses, edges[0], edges[-1]), edges, weights=data.weights)
    dots = order[np.random.default_rng(0).choice(len(data), min(len(data), MOST_DOTS), replace=False)]
    return NumberQuality(
        predicted[dots],
        data.y[dots],
        data.n_cases(),
        Bands(sizes, means[0], means[1], low, high),
        edges,
        _whole(counts),
        float(half_within),
        float(most_within),
    )


def _whole(counts: Array) -> Ints:
    return np.rint(counts).astype(np.int64)


def _band_means(data: Dataset, bands: list[Ints], values: Floats) -> Floats:
    return np.array([data.mean(values, band) for band in bands])


def _bands(ascending: Floats, order: Ints) -> list[Ints]:
    """The rows of each band, from their predictions in that `order`. Rows with the same prediction share a band."""
    n_bands = int(np.clip(len(ascending) // _LEAST_BAND_ROWS, 2, _MOST_BANDS))
    marks = ascending[np.arange(n_bands) * len(ascending) // n_bands]
    starts = np.searchsorted(ascending, marks, "left")
    stops = np.searchsorted(ascending, marks, "right")
    # A run of ties that fills a band gets one to itself, or it would swallow the rarer values above it.
    limits = np.union1d(starts, np.append(stops[stops - starts > len(ascending) / n_bands], len(ascending)))
    return np.split(order, limits[1:-1])


def _ranking(
    chances: Floats, is_case: Mask, weights: Floats, cases_below: Floats, others_below: Floats
) -> Ranking:
    n_cases, n_others = cases_below[-1], others_below[-1]
    below = np.append(len(chances), np.flatnonzero(np.diff(chances, prepend=-1.0))[::-1])
    caught = (n_cases - cases_below[below]) / n_cases
    others = (n_others - others_below[below]) / n_others
    kept = np.arange(len(below))
    if len(below) > MOST_POINTS:
        # Even steps along the curve itself keep its steep start, where a rare class is found.
        past = np.searchsorted(caught + others, np.linspace(0, 2, MOST_POINTS // 2))
        kept = np.union1d(past, np.maximum(past - 1, 0))
    return Ranking(
        np.append(chances, 1.0)[below[kept]],
        caught[kept],
        others[kept],
        1 - (cases_below + others_below)[below[kept]] / (n_cases + n_others),
        area_under_curve(is_case, chances, weights)[0],
    )
