"""SIMD operations against numpy, and the padding that lets their loops run past the end of the data."""

import ctypes
import faulthandler
import mmap
import multiprocessing
import sys

import numpy as np
import pytest

from core.data.dataset import Dataset
from core.runtime import intrinsics, simd
from core.runtime.compiling import kernel
from core.runtime.intrinsics import BIN_STRIDE
from core.runtime.simd import LANES
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Growth, grow
from core.tree.grow.node_loop import Scratch
from tests.untidy_tables import untidy_table


@kernel
def _arithmetic(x, y, out):
    a, b = simd.load(x, 1), simd.load(y, 0)
    simd.store(out, 1, simd.where(a > b, simd.square_root(a * a + 1) / b, simd.lower(a - b, -0.5)))
    return simd.greatest(a), simd.least(a), simd.first_true(a > b), simd.first_true(a > 99)


def test_vectors_compute_as_numpy_does_and_store_only_their_lanes():
    x, y = np.random.default_rng(0).normal(size=(2, LANES + 2))
    out, a, b = np.full(LANES + 2, 7.0), x[1:-1], y[:LANES]
    assert _arithmetic(x, y, out) == (a.max(), a.min(), (a > b).argmax(), LANES)
    assert out == pytest.approx([7, *np.where(a > b, np.sqrt(a * a + 1) / b, np.minimum(a - b, -0.5)), 7])


@kernel
def _fields(records, out):
    three = simd.load_records(records, 1, 5, 3)
    for field in range(3):
        simd.store(out, field * LANES, three[field])


def test_records_are_loaded_as_a_vector_for_each_field():
    records, out = np.arange(5.0 * LANES).reshape(LANES, 5), np.empty((3, LANES))
    _fields(records, out)
    assert (out == records[:, 1:4].T).all()


@kernel
def _histogram(bins, pairs, histogram):
    width = bins.shape[1]
    for row in range(0, len(bins), 2):
        starts, places = (row * width, (row + 1) * width), (2 * row, 2 * row + 2)
        intrinsics.add_to_bins(histogram, bins, starts, width, pairs, places)


@pytest.mark.parametrize("n_columns", range(9))
def test_a_row_is_added_to_one_bin_of_every_column(n_columns):
    rng = np.random.default_rng(n_columns)
    bins, pairs = rng.integers(0, 256, (500, n_columns), np.uint8), rng.integers(-99, 99, (500, 2))
    found, expected = np.zeros((2, n_columns + 1, BIN_STRIDE, 2), np.int64)
    for column in range(n_columns):
        np.add.at(expected[column], bins[:, column], pairs)
    _histogram(bins, pairs, found)
    assert (found == expected).all()


def fenced(array):
    """A copy that ends where a forbidden page begins, so that any access past its end kills the process."""
    size = -(-array.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, size + mmap.PAGESIZE), np.uint8)
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(pages.ctypes.data + size), mmap.PAGESIZE, 0) == 0
    copy = pages[size - array.nbytes : size].view(array.dtype)
    copy[:] = array
    return copy


def exit_code_of(work):
    child = multiprocessing.get_context("fork").Process(target=lambda: (faulthandler.disable(), work()))
    child.start()
    child.join()
    return child.exitcode


@pytest.mark.skipif(sys.platform != "linux", reason="It needs fork and mprotect.")
@pytest.mark.parametrize("width", [1, 2, 3, 9])
def test_the_growers_padding_is_long_enough_and_its_contents_change_nothing(width):
    tables = [Dataset.from_frame(untidy_table(n, width, n), "y") for n in (15, 16, 17, 33, 160, 161, 3000)]
    growths = [Growth(categories=each, correct_levels=False) for each in ("subset", "each")]
    ordinary = Scratch.of

    def trees():
        coded = [(CodedTable.of(data.X, data.schema), data.y) for data in tables]
        return [grow(table, y, width, growth).nodes.tolist() for table, y in coded for growth in growths]

    def hostile(*sizes):
        scratch = Scratch(*map(fenced, ordinary(*sizes)))
        for array in (scratch.node_codes, scratch.slots, scratch.keys, scratch.ordered, scratch.prefix_sums):
            array.view(np.uint8)[:] = 0xFF  # NaN, or the extreme integer.
        return scratch

    def compare():
        Scratch.of = hostile
        assert trees() == expected

    expected = trees()
    assert exit_code_of(compare) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="It needs fork and mprotect.")
def test_the_fence_catches_a_load_one_item_too_far():
    x, out = np.ones(LANES + 1), np.empty(LANES + 1)
    _arithmetic(x, x, out)
    assert exit_code_of(lambda: _arithmetic(fenced(x), x, out)) == 0
    assert exit_code_of(lambda: _arithmetic(fenced(x[1:]), x, out)) < 0
