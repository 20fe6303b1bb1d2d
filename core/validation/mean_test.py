"""Tests of whether a weighted mean differs by a column, where a row's weight is its precision.

The spread of such rows differs with their weights, so only the mean is the same under the null hypothesis.
"""

import numpy as np
from scipy.special import fdtrc

from core.arrays import Floats, Ints
from core.data.weighting import variance_weights
from core.validation.association import Association, Binned, bands, pooled_levels, rank_scores
from core.validation.variance import subset_variances

_MOST_BANDS, _ROWS_A_BAND = 5, 10


class MeanTester:
    """As `Tester`. Each variance is the larger of the sandwich and the quasi-likelihood one.

    The first holds under any overdispersion, and the second where a band has too few events to show its own.
    """

    def __init__(self, table: Binned, y: Floats, rows: Ints | None = None) -> None:
        self._table, self._rows = table, table.data.places(rows)
        self._w, y = table.data.w[self._rows], y[self._rows]
        self._cases, self._squares = table.data.cases[self._rows], variance_weights(table.data)[self._rows]
        self._deviations = y - np.average(y, weights=self._w) if np.ptp(y) else np.zeros(len(y))
        self._n_pieces = subset_variances(table.data, self._rows, np.zeros_like(self._rows), y, 1)[1][0]

    def test(self, column: int) -> Association:
        table, n_rows = self._table, int(self._cases.sum())
        codes, is_category = table.codes[column][self._rows], table.data.schema[column].is_category
        sizes = np.bincount(codes, minlength=table.n_codes(column))
        band_of = (
            pooled_levels(sizes) if is_category else bands(sizes, min(n_rows // _ROWS_A_BAND, _MOST_BANDS))
        )
        if not band_of.max() or n_rows < band_of.max() + 3 or not self._deviations.any():
            return Association()
        tests = [(self._between(band_of[codes]), int(band_of.max()))]
        if not is_category and np.count_nonzero(sizes[1:]) > 2:
            tests.append((self._along(rank_scores(sizes)[codes]), 1))
        p_value = min(
            fdtrc(freedom, max(self._n_pieces - freedom - 1, 2), chi / freedom) for chi, freedom in tests
        )
        strength = max((chi - freedom) / (n_rows + chi) for chi, freedom in tests)
        return Association(min(float(p_value) * len(tests), 1.0), max(strength, 0.0))

    def _between(self, band: Ints) -> float:
        """Cochran's Q for the bands' means."""
        weights = np.bincount(band, self._w)
        means = np.bincount(band, self._w * self._deviations) / weights
        residuals = self._left_out(self._deviations - means[band], self._w / weights[band])
        sandwich, _ = subset_variances(self._table.data, self._rows, band, residuals, len(weights))
        precisions = weights**2 / np.maximum(sandwich, self._dispersion(residuals) * weights)
        return float(precisions @ (means - np.average(means, weights=precisions)) ** 2)

    def _along(self, ranks: Floats) -> float:
        """The squared t statistic of the slope on the column's ranks."""
        ranks = ranks - np.average(ranks, weights=self._w)
        spread, total = self._w @ ranks**2, self._w @ (ranks * self._deviations)
        leverages = self._w * (1 / self._w.sum() + ranks**2 / spread)
        residuals = self._left_out(self._deviations - ranks * total / spread, leverages)
        sandwich, _ = subset_variances(
            self._table.data, self._rows, np.zeros(len(ranks), np.intp), ranks * residuals, 1
        )
        return float(total**2 / max(sandwich[0], self._dispersion(residuals) * spread))

    def _left_out(self, residuals: Floats, leverages: Floats) -> Floats:
        """Residuals that allow for a heavy row's pull on the fit (HC2)."""
        return residuals / np.sqrt(np.maximum(1 - leverages / self._cases, 1e-6))

    def _dispersion(self, residuals: Floats) -> float:
        """The variance of a weighted total, for each unit of weight."""
        squares = self._squares
        return float(max(squares @ residuals**2, 1e-12 * squares @ self._deviations**2) / self._w.sum())
