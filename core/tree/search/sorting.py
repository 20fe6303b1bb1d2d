"""Sorting inside kernels. A key has its sort value in the high 32 bits, and a payload (a row or level) in the low."""

from core.arrays import Array
from core.runtime.compiling import inner, unsigned
from core.runtime.loops import keep_rolled
from core.runtime.simd import LANES, filled, load, store, where

PAYLOAD = 2**32 - 1
PADDING = 256
"""How much longer than the keys both arrays must be."""
_MAX_RANK_SORT = 128


@inner
def sort_keys(keys: Array, count: int, ordered: Array) -> None:
    """Put `keys[:count]`, which differ and are not negative, into `ordered`. `keys` is overwritten."""
    if count <= _MAX_RANK_SORT:
        # Comparing every pair takes no branch, which beats cleverer sorts on few keys.
        for first in range(0, count, LANES):
            own, ranks = load(keys, first), filled(0)
            for i in range(count):
                keep_rolled()
                ranks = where(own > keys[i], ranks + 1, ranks)
            store(keys, count + first, ranks)
        for i in range(count):
            keep_rolled()
            ordered[unsigned(keys[unsigned(count + i)])] = keys[i]
        return
    varying = 0
    for i in range(count):
        varying |= keys[i] ^ keys[0]
    source, target, starts = keys, ordered, keys[count:]
    moved = False
    for shift in range(32, 64, 8):
        if (varying >> shift) & 255:
            for digit in range(256):
                starts[digit] = 0
            for i in range(count):
                starts[(source[i] >> shift) & 255] += 1
            before = 0
            for digit in range(256):
                starts[digit], before = before, before + starts[digit]
            for i in range(count):
                digit = (source[i] >> shift) & 255
                target[unsigned(starts[digit])] = source[i]
                starts[digit] += 1
            source, target, moved = target, source, not moved
    if not moved:
        for i in range(count):
            ordered[i] = keys[i]
