"""The table as bins, which are what a peel removes: one value of a column, one level, or its missing values."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.schema import Column, Schema
from core.runtime.compiling import entry
from core.runtime.threads import Progress, quiet
from core.tree.grow.coded_table import CodedTable, kinds_of
from core.tree.search.thresholds import round_cut

MOST_VALUES = 4_096
"""Past this many values, neighbours in a column share a bin, which keeps the counts in cache."""


@dataclass(frozen=True, eq=False)
class Bins:
    schema: Schema
    of_rows: Ints
    """Rows by columns: each entry's bin."""
    by_column: Ints
    """The same, columns by rows. Counting reads whole rows, while a peel reads down one column."""
    starts: Ints
    """Column j has the bins from `starts[j]` to `starts[j + 1]`, in order. The last is for missing."""
    kinds: Ints
    """Of the columns, as `round_cut` takes them."""
    lowest: Floats
    """The lowest value in each bin."""
    highest: Floats

    @classmethod
    def of(cls, data: Dataset, progress: Progress = quiet) -> "Bins":
        table = CodedTable.of(data.X, data.schema, progress=progress)
        is_category = table.kinds > 0
        n_values = np.where(is_category, table.kinds + 1, table.codes.max(axis=1))
        dropped_bits = np.where(
            is_category, 0, np.ceil(np.log2(np.maximum(n_values / MOST_VALUES, 1)))
        ).astype(int)
        starts = np.append(0, np.cumsum((n_values >> dropped_bits) + 2))
        of_rows = np.empty(data.X.shape, np.uint32)
        lowest, highest = np.full(starts[-1], np.inf), np.full(starts[-1], -np.inf)
        _fill(table.codes, table.features, dropped_bits, starts, of_rows, lowest, highest)
        return cls(data.schema, of_rows, table.codes, starts, table.kinds, lowest, highest)

    def cut(self, j: int, below: int, above: int) -> float:
        """The roundest limit between two bins of column j."""
        return round_cut(self.highest[below], self.lowest[above], self.kinds[j])


def cut(column: Column, below: float, above: float) -> float:
    """The roundest limit that parts two values of a column, as a tree would put it."""
    return round_cut(float(below), float(above), kinds_of(Schema((column,)))[0])


@entry
def _fill(
    codes: Ints,
    values: Floats,
    dropped_bits: Ints,
    starts: Ints,
    of_rows: Ints,
    lowest: Floats,
    highest: Floats,
) -> None:
    """Turn `codes` into bins in place, and write their transpose and each bin's range."""
    for block in range(0, len(of_rows), 4_096):  # Transposed in blocks that stay in cache.
        for j in range(len(codes)):
            for row in range(block, min(block + 4_096, len(of_rows))):
                code = codes[j, row]
                bin_id = np.uint32(starts[j] + ((code - 1) >> dropped_bits[j]) if code else starts[j + 1] - 1)
                of_rows[row, j] = codes[j, row] = bin_id
                lowest[bin_id], highest[bin_id] = (
                    min(lowest[bin_id], values[j, row]),
                    max(highest[bin_id], values[j, row]),
                )
