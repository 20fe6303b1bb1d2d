"""A weighted least-squares model that adds up a few contrasts of each column: what one column tells beside others."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.data.weighting import effective_weights
from core.validation.association import Binned, bands, pooled_levels, rank_scores

_MOST_LEVELS = 30
_MOST_BANDS, _ROWS_A_BAND = 6, 60
_MOST_CLASSES = 10


def contrasts(table: Binned, column: int, most_levels: int, most_bands: int, linear: bool = True) -> Floats:
    """Codes by contrasts, orthonormal over the rows.

    An ordered column's first is its trend: `linear` in its values, or else in their ranks.
    """
    sizes = np.bincount(table.codes[column], minlength=table.n_codes(column))
    shares, is_present = sizes / sizes.sum(), np.arange(len(sizes)) > 0
    if table.data.schema[column].is_category:
        band_of, raw = pooled_levels(sizes, most_levels), []
    else:
        band_of = bands(sizes, most_bands) if most_bands > 1 else is_present.astype(np.intp)
        raw = [rank_scores(sizes)] if most_bands > 1 or not linear else []
        if linear:
            middles = table.middles(column)
            middles = (middles - middles[1]) * (sizes > 0) * is_present
            raw.insert(0, middles / (np.abs(middles).max() or 1))
    found = np.ones((len(sizes), 1))
    for values in (*raw, *(band_of == band for band in range(band_of.max()))):
        rest = values - found @ (found.T @ (shares * values))
        if (variance := shares @ rest**2) > 1e-9:
            found = np.column_stack([found, rest / np.sqrt(variance)])
    return found[:, 1:]


def targets(table: Binned, y: Floats, rows: Ints) -> Floats:
    """Rows by centred targets: the number, or an indicator of each common class."""
    data = table.data
    if data.outcome.is_class:
        common = np.argsort(-data.baseline, kind="stable")[: _MOST_CLASSES if data.outcome.width > 2 else 1]
        values = (y[rows, None] == common).astype(np.float64)
    else:
        values = (y[rows, None] - y[0]) / (np.ptp(y) or 1)
    return values - np.average(values, axis=0, weights=data.w[rows])


class Additive:
    """`columns` on some rows. Any subset of them is then fitted from the Gram matrix alone."""

    def __init__(self, table: Binned, y: Floats, columns: Sequence[int], rows: Ints) -> None:
        n_bands = min(len(rows) // _ROWS_A_BAND, _MOST_BANDS)
        parts = [
            contrasts(table, column, _MOST_LEVELS, n_bands)[table.codes[column][rows]] for column in columns
        ]
        ends = np.cumsum([0, *(part.shape[1] for part in parts)])
        self._spans = {column: np.arange(*ends[place : place + 2]) for place, column in enumerate(columns)}
        self._Z = np.hstack([np.empty((len(rows), 0)), *parts])
        data = table.data
        self._roots = np.sqrt(data.w[rows] / data.w[rows].mean())[:, None]
        self._Z -= np.average(self._Z, axis=0, weights=data.w[rows])
        self._Z *= self._roots
        self._Y = targets(table, y, rows) * self._roots
        # Kish's size would understate rows whose weights are precisions, and so what a column adds.
        squares = ((self._Y / self._roots) ** 2).sum(axis=1)
        self._n_rows = float(effective_weights(data, squares, rows).sum())
        self._gram, self._moments = self._Z.T @ self._Z, self._Z.T @ self._Y
        self._explained: dict[frozenset[int], float] = {}

    @cached_property
    def residuals(self) -> Floats:
        """Rows by targets, with every column in the model."""
        return (self._Y - self._Z @ self._coefficients(np.arange(len(self._gram)))) / self._roots

    def explained(self, columns: Sequence[int]) -> float:
        """The adjusted R² of these columns together."""
        if (key := frozenset(columns)) not in self._explained:
            places = np.concatenate([np.empty(0, np.intp), *(self._spans[column] for column in columns)])
            share = (self._moments[places] * self._coefficients(places)).sum() / (self._total or 1)
            n_rows = self._n_rows
            self._explained[key] = float(1 - (1 - share) * (n_rows - 1) / max(n_rows - 1 - len(places), 1))
        return self._explained[key]

    def gain(self, column: int, beside: Sequence[int]) -> float:
        """What `column` adds to the adjusted R² of the others."""
        return self.explained([*beside, column]) - self.explained(beside)

    def chance_gain(self, column: int, beside: Sequence[int]) -> float:
        """The standard deviation of `gain` for a column that adds nothing."""
        left = 1 - self.explained(beside)
        return float(left * np.sqrt(2 * len(self._spans[column])) / max(self._n_rows - len(beside) - 1, 1))

    @cached_property
    def _total(self) -> float:
        return float((self._Y**2).sum())

    def _coefficients(self, places: Ints) -> Floats:
        ridge = 1e-8 * len(self._Y) * np.eye(len(places))  # Columns may repeat each other.
        return np.linalg.solve(self._gram[np.ix_(places, places)] + ridge, self._moments[places])
