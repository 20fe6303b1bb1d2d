"""Some columns as bins of one byte, in which a node's best splits are found from its histogram."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Array, Floats, Ints, Mask
from core.data.schema import Column
from core.findings.small_tree.histograms import ROWS, add_rows, best_splits, partition
from core.tree.split import Split
from core.validation.association import Binned

_MOST_BINS = 256


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[Column]
    bin_of: list[Array]
    """For each column, the bin of each of `Binned`'s codes. Past `_MOST_BINS`, the rarest levels share the last."""
    bins: Array
    """Rows by columns."""
    starts: Ints
    """Where each column's bins begin in a histogram, and where the last one's end."""
    n_ranked: Ints
    """How many of each column's bins are in order, after that of missing values."""
    is_cycle: Mask

    @classmethod
    def of(cls, table: Binned, places: Sequence[int]) -> "Grid":
        columns = [table.data.schema[place] for place in places]
        bin_of = [_bins_of_codes(table, column) for column in columns]
        bins = np.column_stack(
            [own.take(table.codes[place]) for place, own in zip(places, bin_of, strict=True)]
        )
        sizes = [int(own.max()) + 1 for own in bin_of]
        n_ranked = [
            min(each.scale.size if each.scale else 0 if each.is_category else size, size - 1)
            for each, size in zip(columns, sizes, strict=True)
        ]
        is_cycle = [bool(each.scale and each.scale.kind == "cycle") for each in columns]
        return cls(columns, bin_of, bins, np.cumsum([0, *sizes]), np.array(n_ranked), np.array(is_cycle))

    def span(self, place: int) -> slice:
        return slice(self.starts[place], self.starts[place + 1])

    def best_splits(
        self,
        seen: Floats,
        taught: Floats,
        least_rows: int,
        least_seen: float,
        chance: float,
        evenness: float,
    ) -> tuple[Floats, Mask]:
        """As the kernel of that name: each column's gain, and each bin's side."""
        gains, goes_left = np.empty(len(self.columns)), np.zeros(len(seen), bool)
        limits = float(least_rows), float(least_seen), float(chance), float(evenness)
        best_splits(seen, taught, self.starts, self.n_ranked, self.is_cycle, *limits, gains, goes_left)
        return gains, goes_left

    def split(self, place: int, goes_left: Mask, seen: Floats) -> Split:
        """All of a split but its cut, from the sides and sums of its column's bins.

        Values that the node has not seen go with the larger side, except those within a scale's range.
        """
        column, counts = self.columns[place], seen[:, ROWS]
        larger = int(counts @ goes_left < counts.sum() / 2)
        missing = int(not goes_left[0]) if counts[0] else larger
        if not column.is_category:
            return Split(column.index, missing=missing)
        bins = self.bin_of[place][1 : len(column.levels) + 1]
        is_placed = (counts[bins] > 0) | (bins <= self.n_ranked[place])
        left, right = (
            frozenset(np.flatnonzero(is_placed & side[bins]).tolist()) for side in (goes_left, ~goes_left)
        )
        return Split(column.index, groups=(left, right), missing=missing, other=larger)


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows on a grid, real or synthetic."""

    bins: Array
    amounts: Floats
    """Each row's cases, its weight, and its weighted targets."""

    @classmethod
    def of(cls, bins: Array, cases: Floats, w: Floats, Y: Floats) -> "Sample":
        return cls(
            np.ascontiguousarray(bins), np.ascontiguousarray(np.column_stack([cases, w, w[:, None] * Y]))
        )


@dataclass(frozen=True, eq=False)
class Part:
    """The rows of a sample that reach a node, and their histogram."""

    sample: Sample
    starts: Ints
    rows: Array
    histogram: Floats

    @classmethod
    def of(cls, sample: Sample, starts: Ints, rows: Array | None = None) -> "Part":
        rows = np.arange(len(sample.bins), dtype=np.uint32) if rows is None else rows
        histogram = np.zeros((starts[-1], sample.amounts.shape[1]))
        add_rows(sample.bins, sample.amounts, rows, starts, histogram)
        return cls(sample, starts, rows, histogram)

    def by_bins(self, place: int, goes_left: Mask) -> list["Part"]:
        left, right = np.empty((2, len(self.rows)), np.uint32)
        n_left = partition(self.sample.bins, place, goes_left, self.rows, left, right)
        return self.divided(left[:n_left].copy(), right[: len(self.rows) - n_left].copy())

    def divided(self, left: Array, right: Array) -> list["Part"]:
        """Only the smaller side is summed: the other is the rest."""
        if len(left) > len(right):
            return self.divided(right, left)[::-1]
        smaller = Part.of(self.sample, self.starts, left)
        return [smaller, Part(self.sample, self.starts, right, self.histogram - smaller.histogram)]


def _bins_of_codes(table: Binned, column: Column) -> Array:
    codes = np.arange(table.n_codes(column.index))
    if len(codes) > _MOST_BINS and column.scale:
        codes = np.minimum(codes, _MOST_BINS - 1)
    elif len(codes) > _MOST_BINS:
        sizes = np.bincount(table.codes[column.index], minlength=len(codes))[1:]
        codes[1:] = np.minimum(np.argsort(-sizes, kind="stable").argsort() + 1, _MOST_BINS - 1)
    return codes.astype(np.uint8)
