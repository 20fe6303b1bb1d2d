"""A table coded once as small whole numbers, on which any number of trees can then be grown."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Array, Floats, Ints
from core.data.schema import DAY, Column, Schema
from core.errors import InputError
from core.runtime.compiling import entry, inlined, unsigned
from core.runtime.intrinsics import float_order
from core.runtime.threads import Progress, parallel_map, quiet, thread_count
from core.tree.routing import MAX_COLUMNS, column_major

NUMBER, DAYS, SECONDS = 0, -1, -2
"""The kinds of ordered column. A category's kind is its number of levels."""
_QUANTILE_ROWS = 100_000
_VALUES_FOR_THREADS = 300_000
_VALUES_PER_TASK = 500_000
_MOST_HASHED = 2**16 - 1
"""Distinct values. Their list and its hash table then fill a megabyte, as much as a core's own cache."""


@dataclass(frozen=True, eq=False)
class CodedTable:
    features: Floats
    """The encoded values, columns by rows."""
    codes: Array
    """Columns by rows: 0 where missing, else from 1 up in the order of the values, bins or levels."""
    kinds: Array
    bounds: Floats
    """The least and greatest value in each bin of each column. It has no bins where cuts are exact."""
    order: Ints | None = None
    """Where `codes` has the rows in another order than `features`, the row at each of its places."""

    @classmethod
    def of(
        cls, X: Floats, schema: Schema, cuts: str = "exact", n_bins: int = 32, progress: Progress = quiet
    ) -> "CodedTable":
        """`cuts` is "exact", or allows `n_bins` bins a column: "even" in width, or by "quantile"."""
        features, kinds = column_major(X), kinds_of(schema)
        codes = np.empty(features.shape, np.uint32)
        bounds = np.empty((len(features), 0 if cuts == "exact" else n_bins + 1, 2))

        def code(j: int) -> None:
            if cuts != "exact" and kinds[j] <= 0:
                bin_values(features[j], bin_edges(features[j], cuts, n_bins), codes[j], bounds[j])
            elif not _code_whole_numbers(features[j], kinds[j] > 0, codes[j]):
                _code_by_rank(features[j], codes[j])

        for_each_column(code, features, progress)
        return cls(features, codes, kinds, bounds)

    @property
    def n_codes(self) -> int:
        """A bound on the number of codes of any category."""
        return max(int(self.kinds.max()), 0) + 2

    @property
    def moved_rows(self) -> Ints:
        """`order` as kernels take it: empty where there is none."""
        return np.empty(0, np.intp) if self.order is None else self.order

    def as_coded(self, by_row: Array) -> Array:
        """With its last axis in the order of `codes`."""
        return by_row if self.order is None else by_row.take(self.order, axis=-1)


def kinds_of(schema: Schema) -> Array:
    def kind(column: Column) -> int:
        if column.kind == "date":
            return DAYS if column.unit == DAY else SECONDS
        return max(len(column.levels), 1) if column.is_category and not column.scale else NUMBER

    if len(schema) > MAX_COLUMNS:
        raise InputError(f"A tree takes at most {MAX_COLUMNS:,} columns; this table has {len(schema):,}.")
    return np.array([kind(column) for column in schema], np.int32)


def for_each_column(work: Callable[[int], None], features: Floats, progress: Progress) -> None:
    """Run `work` on every column's place, on as many threads as the table's size repays."""
    n_tasks = (
        1 if features.size < _VALUES_FOR_THREADS else max(thread_count(), features.size // _VALUES_PER_TASK)
    )
    tasks = [range(first, len(features), n_tasks) for first in range(min(n_tasks, len(features)))]
    parallel_map(lambda task: list(map(work, task)), tasks, progress)


def bin_edges(values: Floats, cuts: str, n_bins: int) -> Floats:
    """The upper ends of all bins but the last, padded with infinity to one less than a power of two."""
    edges = np.full(2 ** (n_bins - 1).bit_length() - 1, np.inf)
    if cuts == "even":
        shares = np.arange(1, n_bins) / n_bins
        grid = np.fmin.reduce(values) * (1 - shares) + np.fmax.reduce(values) * shares
        edges[: n_bins - 1] = np.sort(np.fmin(grid, np.inf))
        return edges
    if len(values) > 2 * _QUANTILE_ROWS:
        # A fixed stride could fall in step with a period in the rows; the golden ratio falls in step with none.
        turns = np.arange(_QUANTILE_ROWS) * 0.6180339887498949
        values = values[((turns - np.floor(turns)) * len(values)).astype(np.intp)]
    _quantile_edges(np.sort(values), n_bins, edges)
    return edges


@entry
def _quantile_edges(ordered: Floats, n_bins: int, edges: Floats) -> None:
    """Bins of about equal counts. Tied values share a bin, and leave more bins to the others."""
    count, distinct = 0, 0
    while count < len(ordered) and not np.isnan(ordered[count]):
        distinct += count == 0 or ordered[count] > ordered[count - 1]
        count += 1
    made, start = 0, 0
    for i in range(1, count):
        if ordered[i] > ordered[i - 1]:
            distinct -= 1
            left = n_bins - made
            if left > 1 and (distinct < left or (i - start) * left >= count - start):
                edges[made] = ordered[i - 1]
                made, start = made + 1, i


@entry
def bin_values(values: Floats, edges: Floats, codes: Array, bounds: Floats) -> None:
    for code in range(len(bounds)):
        bounds[code, 0], bounds[code, 1] = np.inf, -np.inf
    # A binary search, one step for a whole block of rows at a time, has no branch to mispredict.
    for first in range(0, len(values), 512):
        block, places = values[first : first + 512], codes[first : first + 512]
        for i in range(len(block)):
            places[i] = 0
        step = (len(edges) + 1) >> 1
        while step:
            for i in range(len(block)):
                places[i] += step * (edges[unsigned(places[i] + step - 1)] < block[i])
            step >>= 1
        for i in range(len(block)):
            value = block[i]
            code = unsigned(0 if np.isnan(value) else places[i] + 1)
            places[i] = code
            if value < bounds[code, 0]:
                bounds[code, 0] = value
            if value > bounds[code, 1]:
                bounds[code, 1] = value


@entry
def _code_whole_numbers(values: Floats, is_category: bool, codes: Array) -> bool:
    """Code levels and small whole numbers, which need no sort, and say whether these were such."""
    for i in range(len(values)):
        value = values[i]
        if np.isnan(value):
            codes[i] = 0
        elif is_category or (0 <= value < 128 and value == np.floor(value)):
            codes[i] = int(value) + 1
        else:
            return False
    return True


def _code_by_rank(values: Floats, codes: Array) -> None:
    """Where values repeat, as in most real columns, only the distinct ones are sorted."""
    most = min(len(values) // 4, _MOST_HASHED)
    distinct = np.empty(most + 2)
    count = _number_values(values, np.zeros(2 << most.bit_length(), np.uint32), distinct, codes)
    listed, ranks = (distinct[:count], np.empty(count, np.uint32)) if count else (values, codes)
    # Sorting numbers is several times quicker than `argsort`, so each value's place rides in its last bits.
    keys, place_mask = np.empty(len(listed), np.int64), (1 << len(listed).bit_length()) - 1
    _sort_keys_of(listed, place_mask, keys)
    keys.sort()
    if not _finish_sort(listed, keys, place_mask):
        keys = np.fmax(listed, -np.inf).argsort()  # NaN would send numpy to a slower sort.
    _code_ranks(listed, keys, place_mask, ranks)
    if count:
        _renumber(codes, ranks)


@entry
def _number_values(values: Floats, table: Array, distinct: Floats, numbers: Array) -> int:
    """List the distinct values after minus infinity, which stands for missing, and give each row its place
    in the list. Gives the list's length, or 0 if it is too short. `table` is an empty hash table."""
    distinct[0], count, mask = -np.inf, 1, len(table) - 1
    for i in range(len(values)):
        value, number = values[i], 0
        if not np.isnan(value):
            slot = (float_order(value) ^ (float_order(value) >> 32)) * 0x2545F4914F6CDD1D >> 40
            while table[slot & mask] and distinct[table[slot & mask]] != value:
                slot += 1
            if table[slot & mask] == 0:
                if count == len(distinct) - 1:
                    return 0
                table[slot & mask], distinct[count] = count, value
                count += 1
            number = table[slot & mask]
        numbers[i] = number
    return count


@entry
def _renumber(codes: Array, new: Array) -> None:
    for i in range(len(codes)):
        codes[i] = new[codes[i]]


@entry
def _sort_keys_of(values: Floats, place_mask: int, keys: Ints) -> None:
    for place in range(len(values)):
        bits = float_order(-np.inf if np.isnan(values[place]) else values[place] + 0.0)
        keys[place] = ((bits ^ ((bits >> 63) & (2**63 - 1))) & ~place_mask) | place


@inlined
def _may_tie(keys: Ints, at: int, place_mask: int) -> bool:
    """Whether a key agrees with the one before it in all but their places. Only then must their values be read."""
    return at > 0 and (keys[at] ^ keys[at - 1]) & ~place_mask == 0


@entry
def _finish_sort(values: Floats, keys: Ints, place_mask: int) -> bool:
    """Order by insertion the values that differ only in the bits that their keys lack. False if they are too many."""
    moves_left = len(keys)
    for at in range(len(keys)):
        while (
            _may_tie(keys, at, place_mask)
            and values[keys[at] & place_mask] < values[keys[at - 1] & place_mask]
        ):
            keys[at], keys[at - 1] = keys[at - 1], keys[at]
            at, moves_left = at - 1, moves_left - 1
        if moves_left < 0:
            return False
    return True


@entry
def _code_ranks(values: Floats, keys: Ints, place_mask: int, codes: Array) -> None:
    """`keys` are in the order of their values, missing ones first. They may be bare places."""
    rank = 0
    for at in range(len(keys)):
        place = keys[at] & place_mask
        if rank == 0:
            rank += values[place] > -np.inf
        else:
            rank += not _may_tie(keys, at, place_mask) or values[place] > values[keys[at - 1] & place_mask]
        codes[place] = rank
