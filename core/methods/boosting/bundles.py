"""Columns of few codes share a byte, so that one addition counts a row in all of their histograms.

A bundle's code has a digit for each column. The lowest is its host's, and the others are its guests'. Once the
rows are counted, each guest's histogram is summed out of the joint one, and the host's is what remains.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.arrays import Array, Ints
from core.runtime.compiling import entry, inlined, unsigned
from core.runtime.intrinsics import BIN_STRIDE, add_two

BYTE_CODES = 256
_MOST_TRIED = 16
"""Of the latest bundles, for room. Trying all would take quadratic time on a wide table."""


class Bundles(NamedTuple):
    bins: Array
    """Rows by bundles. A column of more than `BYTE_CODES` codes is in none."""
    task_starts: Ints
    """Where each task's bundles start."""
    guests: Ints
    """Highest digit first, each one's bundle, first bin in a partial histogram, number of codes, and place value."""
    offsets: Ints
    """Where each column starts in a partial histogram, and where that ends. Bundles come first, at a fixed stride."""


def bundled(
    byte_codes: Array, lowest: Ints, n_codes: Ints, n_bins: Ints, starts: Sequence[int], most: int
) -> Bundles:
    """First fit, largest column first, within the columns of each task. A bundle has up to `most` codes."""
    joints: list[Array] = []
    sizes: list[int] = []
    guests, task_starts, homes = [], [0], np.full(len(n_codes), -1)
    for first, past in pairwise(starts):
        for column in first + np.argsort(-n_codes[first:past], kind="stable"):
            if n_codes[column] > BYTE_CODES:
                continue
            span = int(n_codes[column] - lowest[column])
            latest = range(max(task_starts[-1], len(sizes) - _MOST_TRIED), len(sizes))
            room = next((at for at in latest if sizes[at] * span <= min(most, BYTE_CODES)), None)
            if room is None:
                homes[column] = len(sizes)
                joints.append(byte_codes[column])
                sizes.append(int(n_codes[column]))
            else:
                digits = byte_codes[column] - np.uint8(lowest[column])
                joints[room] = joints[room] + digits * np.uint8(sizes[room] % BYTE_CODES)
                guests.append((room, column, span, sizes[room]))
                sizes[room] *= span
        task_starts.append(len(sizes))
    own_bins = n_bins * (homes < 0)
    ends = BIN_STRIDE * len(sizes) + own_bins.cumsum()
    offsets = np.append(np.where(homes < 0, ends - own_bins, BIN_STRIDE * homes), ends[-1])
    listed = np.array(guests[::-1], np.int64).reshape(-1, 4)
    listed[:, 1] = (offsets[:-1] + lowest)[listed[:, 1]]
    bins = np.empty((byte_codes.shape[1], len(joints)), np.uint8)
    _transpose(np.array(joints, np.uint8).reshape(bins.shape[::-1]), bins)
    return Bundles(bins, np.array(task_starts), listed, offsets)


@entry
def _transpose(columns: Array, rows: Array) -> None:
    for first in range(0, len(rows), 1024):
        block = rows[first : first + 1024]
        for place in range(len(columns)):
            column = columns[place, first:]
            for i in range(len(block)):
                block[i, place] = column[i]


@inlined
def sum_out_guests(partial: Array, guests: Array, first: int, past: int) -> None:
    """Of the bundles from `first` to `past`."""
    for guest in range(len(guests)):
        bundle, start, span, size = guests[guest, 0], guests[guest, 1], guests[guest, 2], guests[guest, 3]
        lowest = 2 * BIN_STRIDE * bundle
        for digit in range(span * (first <= bundle < past)):
            gradient = packed = 0
            for code in range(size):
                at = lowest + 2 * (digit * size + code)
                gradient, packed = gradient + partial[unsigned(at)], packed + partial[unsigned(at + 1)]
                if digit:
                    add_two(partial, lowest + 2 * code, partial, at)
                    partial[unsigned(at)] = partial[unsigned(at + 1)] = 0
            partial[unsigned(2 * (start + digit))], partial[unsigned(2 * (start + digit) + 1)] = (
                gradient,
                packed,
            )
