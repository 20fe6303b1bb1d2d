"""Tests along a series. Two wandering series seem related when they are not, so their changes are compared.

The outcome is prewhitened by its regression on exponential averages of its own past, and a column is passed
through the same filter. That is generalised least squares: plain differences for a random walk, and next to no
change for independent rows.
"""

from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtbtrs
from scipy.special import chdtrc, fdtrc

from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset
from core.data.schema import Column

_RATES = (1.0, 0.5, 0.2, 0.05)
"""Of the exponential averages. The first is the period before."""
_PERIODS_A_RATE = 15
_UNIT_ROOT = 14
"""Dickey and Fuller's 5% point for n(1 - rho): a filter that is this close to a difference is made one."""
_CLIP = 3.5
"""In standard deviations: one jump in each of two series must not tie them together."""
_SURE = 1e-4
MOST_ROWS = 20_000


class Periods:
    """The rows of each series in each period, as cells in order of time."""

    def __init__(self, times: Ints, series: Ints | None, weights: Floats) -> None:
        span = int(times.max()) + 1
        keys, self.cell_of = np.unique(
            times if series is None else series * span + times, return_inverse=True
        )
        is_first = np.diff(keys // span, prepend=-1) != 0
        self._continues = np.append(~is_first[1:], False)
        self._shares = weights / np.bincount(self.cell_of, weights)[self.cell_of]
        self.has_past = ~is_first[self.cell_of]
        self.mean_length = len(keys) / is_first.sum()

    def past(self, values: Floats, rates: tuple[float, ...] = (1.0,)) -> Floats:
        """Rates by rows by columns: the exponential average of the earlier periods of the row's series."""
        means = [np.bincount(self.cell_of, self._shares * column) for column in values.T]
        ones, found = np.ones(len(self._continues)), []
        for rate in rates:
            # The recursion s[t] = x[t] + (1 - rate) s[t - 1] is a bidiagonal system. Ones give the sums of weights.
            band = np.column_stack([ones, (rate - 1) * self._continues]).T
            sums = dtbtrs(band, np.array([ones, *means]).T, uplo="L", diag="U")[0]
            found.append((sums[:, 1:] / sums[:, :1]).take(self.cell_of - 1, axis=0))
        return np.array(found)


def last_time(data: Dataset) -> Floats:
    """The estimates of "the same as last time": the outcome in the period before. NaN at the start of a series."""
    assert data.times is not None
    periods = Periods(data.times, data.series, data.w)
    y = data.codes[:, None] == np.arange(data.outcome.width) if data.outcome.is_class else data.y[:, None]
    return np.where(periods.has_past[:, None], periods.past(y * 1.0)[0], np.nan)


class Innovations:
    """What is new in each row's `y`, given the periods before it. `y` is rows by targets."""

    def __init__(self, data: Dataset, y: Floats, by_series: bool = True) -> None:
        assert data.times is not None
        series = data.series if by_series else None
        self._periods = periods = Periods(data.times, series, data.w)
        self._data, self._rates = data, _RATES[: int(periods.mean_length // _PERIODS_A_RATE) + 1]
        self._used, self._y = periods.has_past, _standard(y)
        self._roots = np.sqrt(data.w / data.w.mean())[self._used, None]
        self._y_scale = y.std(axis=0)
        levels = np.zeros(len(data), np.intp) if series is None else np.unique(series, return_inverse=True)[1]
        own = np.column_stack([np.bincount(levels, each) / np.bincount(levels) for each in self._y.T])[levels]
        pasts = np.array([self._detrended(each) for each in periods.past(self._y - own, self._rates)])
        self._filter = np.linalg.lstsq(
            pasts.reshape(len(pasts), -1).T, self._detrended(self._y - own).ravel(), rcond=1e-9
        )[0]
        if (total := self._filter.sum()) > max(1 - _UNIT_ROOT / periods.mean_length, 0.5):
            self._filter /= total

    def p_value(self, design: Floats, beside: Floats | None = None) -> float:
        """Of `y` against the columns of `design`, allowing for those `beside` it."""
        Z, E, n_beside = _clipped(self._whitened(design)), _clipped(self._innovations), 0
        if beside is not None:
            B = _orthonormal(self._whitened(beside))
            Z, E, n_beside = Z - B @ (B.T @ Z), E - B @ (B.T @ E), B.shape[1]
        Z, E = _orthonormal(Z), _orthonormal(E)
        n_left = len(Z) - Z.shape[1] - n_beside - len(self._rates) - 2
        if not (Z.size and E.size) or n_left < 2:
            return 1.0
        moments = Z.T @ E
        # A rare class has too few cases for its residuals to give a variance, so there the null's is taken.
        residuals = E if self._data.outcome.is_class else E - Z @ moments
        contributions = (Z[:, :, None] * residuals[:, None, :]).reshape(len(Z), -1)
        plain = max(float((residuals**2).sum()), 1e-12) * Z.shape[1] / n_left
        variance = max(plain, *(_sum_of_squares(each, contributions) for each in self._clusterings))
        ratio = float((moments**2).sum()) / variance
        if self._data.outcome.is_class:
            return float(chdtrc(moments.size, ratio * moments.size))
        return float(fdtrc(moments.size, n_left, ratio))

    def slopes(self, design: Floats) -> Floats:
        """Of the first target on the columns of `design`, in their own units."""
        found = np.linalg.lstsq(self._whitened(design), self._innovations[:, 0], rcond=1e-9)[0]
        return found * self._y_scale[0] / np.where(design.std(axis=0) > 0, design.std(axis=0), 1)

    @cached_property
    def _innovations(self) -> Floats:
        return self._whitened(self._y)

    @cached_property
    def _clusterings(self) -> list[Ints]:
        data = self._data
        assert data.times is not None
        return [each[self._used] for each in (data.times, *data.clusterings)]

    @cached_property
    def _trend(self) -> Floats:
        assert self._data.times is not None
        times = _standard(self._data.times[:, None].astype(np.float64))[self._used]
        return _orthonormal(np.hstack([self._roots, self._roots * times]))

    def _detrended(self, values: Floats) -> Floats:
        """Without the rows that have no past. Whatever merely grows with time is left as zero."""
        values = values[self._used] * self._roots
        return values - self._trend @ (self._trend.T @ values)

    def _whitened(self, values: Floats) -> Floats:
        values = _standard(values)
        found = self._detrended(
            values - np.tensordot(self._filter, self._periods.past(values, self._rates), 1)
        )
        return found * (np.abs(found).max(axis=0, initial=0) > 1e-9)


class SerialTester:
    """Tests columns against `y` on some rows of a series. Many rows are thinned, which leaves a series."""

    def __init__(self, data: Dataset, y: Array, rows: Ints) -> None:
        """`y` has a value, or a class, for each row of `data`."""
        self.rows = rows[:: len(rows) // MOST_ROWS + 1]
        self._data, y = data.take(self.rows), y[self.rows]
        is_class = y.dtype.kind != "f"
        self._y = indicators(y) if is_class else y[:, None]

    def p_value(self, designs: list[Floats], between_units: float = 1.0) -> float:
        """The least of `designs`, each for `rows`, allowing for their number.

        In a panel a column may also tell units apart, which changes within them cannot show. That counts if it
        holds both unit by unit, as `between_units` says, and period by period.
        """
        if not self._y.size:
            return 1.0
        within = min(map(self._within.p_value, designs)) * len(designs)
        if self._data.groups is None:
            return min(within, 1.0)
        if between_units < within:
            between_units = max(between_units, min(map(self._pooled.p_value, designs)) * len(designs))
        return min(2 * within, 2 * between_units, 1.0)

    @cached_property
    def _within(self) -> Innovations:
        return Innovations(self._data, self._y)

    @cached_property
    def _pooled(self) -> Innovations:
        return Innovations(self._data, self._y, by_series=False)


def moves_with_outcome(data: Dataset, column: Column) -> bool:
    """Whether their changes are surely related. A column that only follows the passing of time fails this."""
    tester = SerialTester(data, data.codes if data.outcome.is_class else data.y, np.arange(len(data)))
    values = data.X[tester.rows, column.index]
    own = (
        indicators(np.nan_to_num(values + 1).astype(np.intp))
        if column.is_category
        else filled(values)[:, None]
    )
    return tester.p_value([own, np.isnan(values)[:, None] * 1.0]) < _SURE


def indicators(codes: Ints, most: int = 12) -> Floats:
    """Rows by the commonest codes, less one where they are all there are."""
    counts = np.bincount(codes)
    common = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts) - 1, most)]
    return (codes[:, None] == common) * 1.0


def filled(values: Floats) -> Floats:
    """With the mean where a value is missing."""
    known = ~np.isnan(values)
    return np.where(known, values, values[known].mean() if known.any() else 0)


def _standard(values: Floats) -> Floats:
    values = values - values[:1]
    values = values / np.where(values.any(axis=0), np.abs(values).max(axis=0), 1)  # Squares could overflow.
    return (values - values.mean(axis=0)) / np.where(values.any(axis=0), values.std(axis=0), 1)


def _clipped(values: Floats) -> Floats:
    if not len(values):
        return values
    reach = _CLIP * values.std(axis=0)
    values = np.clip(values, -reach, reach)
    return values - values.mean(axis=0)


def _orthonormal(values: Floats) -> Floats:
    if not values.size:
        return values[:, :0]
    vectors, sizes, _ = np.linalg.svd(values, full_matrices=False)
    return vectors[:, sizes > 1e-7]


def _sum_of_squares(clusters: Ints, contributions: Floats) -> float:
    """The sandwich: the squares of each cluster's total, about their mean."""
    centred = contributions - contributions.mean(axis=0)
    n_clusters = int(np.count_nonzero(np.bincount(clusters)))
    squares = sum(float((np.bincount(clusters, each) ** 2).sum()) for each in centred.T)
    return squares * n_clusters / max(n_clusters - 1, 1)
