"""The one plan that divides rows. Scores, pruning, early stopping, target encoding and bootstraps all ask it.

Divisions are stratified by the outcome, and keep each of `Dataset.groups` whole. A series is divided by time
instead: a pair trains on the past and tests on what follows. A panel is divided both ways at once.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.arrays import Array, Floats, Ints, Mask
from core.data.dataset import Dataset
from core.data.row_hashes import content_order
from core.validation.bootstrap import draw_counts

_SMALL_ROWS = 300
"""Below this, ten folds in place of five: a fifth of so few rows would be missed in training."""
_ENOUGH_ROWS, _ENOUGH_CASES = 5_000, 300
"""Once this many rows are judged, and this many of the rarer side, further folds add little."""
_MOST_TESTED = 100_000
_LATEST_SHARE = 0.4
"""Of a series: the part that folds test. The rest is the least that any of them trains on."""


class Pair(NamedTuple):
    """The places, in rising order, of the rows to train on and of those to test on."""

    train: Ints
    test: Ints

    @classmethod
    def testing(cls, tested: Mask) -> "Pair":
        return cls(np.flatnonzero(~tested), np.flatnonzero(tested))

    def masks(self, n_rows: int) -> tuple[Mask, Mask]:
        """The two sides, as masks over all the rows. A row may be on neither."""
        train, test = np.zeros((2, n_rows), bool)
        train[self.train], test[self.test] = True, True
        return train, test

    @property
    def is_usable(self) -> bool:
        return bool(len(self.train) and len(self.test))


@dataclass(frozen=True, eq=False)
class Plan:
    data: Dataset
    held_out: Mask | None = None
    """The rows that the user set aside to score on. Without them, scores are cross-validated."""

    @cached_property
    def pairs(self) -> list[Pair]:
        """The pairs that scores come from. No row is tested twice, and a large table needs only one pair."""
        if self.held_out is not None:
            return [_with_smaller_test(Pair.testing(self.held_out))]
        data = self.data
        folds = self.folds(10 if len(data) < _SMALL_ROWS else 5)
        share = _ENOUGH_ROWS * data.outcome.question.noisiness / len(data)
        if data.outcome.is_class:
            cases = data.interest.sum()
            share = max(share, _ENOUGH_CASES / max(min(cases, len(data) - cases), 1))
        return [_with_smaller_test(pair) for pair in folds[: math.ceil(share * len(folds))]]

    def folds(self, n_folds: int, seed: int = 0) -> list[Pair]:
        """Cross-validation. There are fewer pairs where there are fewer groups than folds, and none for one."""
        if self.data.times is not None:
            return [pair for pair in self._forward_folds(n_folds, seed) if pair.is_usable]
        numbers = self.fold_numbers(n_folds, seed)
        return [pair for fold in range(n_folds) if (pair := Pair.testing(numbers == fold)).is_usable]

    def fold_numbers(self, n_folds: int, seed: int = 0) -> Ints:
        """The fold in which each row is tested, for work that sums all folds in one pass.

        Those of a series are contiguous blocks.
        """
        if self.data.times is not None and self.data.groups is None:
            return (self._elapsed * n_folds).astype(np.intp)
        return self._stratified_places(seed) % n_folds

    def split(self, test_share: float, seed: int = 0) -> Pair:
        """One division. On very few rows a side may be empty."""
        if self.data.times is not None and self.data.groups is None:
            return Pair.testing(self._elapsed >= min(1 - test_share, self._elapsed.max()))
        places = self._stratified_places(seed)
        return Pair.testing(np.floor((places + 1) * test_share) > np.floor(places * test_share))

    def bootstrap(self, seed: np.uint64, share: float = 1.0) -> Floats:
        """How many times each row is drawn, when a `share` of the groups or time blocks are drawn with replacement.

        Take seeds from `np.random.SeedSequence`: neighbouring ones give related samples.
        """
        return self.bootstraps(np.array([seed], np.uint64), share)[0]

    def bootstraps(self, seeds: Ints, share: float = 1.0) -> Floats:
        """Seeds by rows: the `bootstrap` of each."""
        is_plain = not self.data.clusterings
        size = len(self.data) if is_plain else len(self._groups[0])
        counts = draw_counts(seeds, size, max(round(share * size), 1))
        return counts if is_plain else counts.take(self._groups[1], axis=1)

    def _forward_folds(self, n_folds: int, seed: int) -> Iterator[Pair]:
        """The latest first, as a large table uses only the first."""
        elapsed = self._elapsed
        start = min(1 - _LATEST_SHARE, elapsed.max())
        if self.data.groups is None:
            for begin, end in reversed(list(pairwise(np.linspace(start, 1, n_folds + 1)))):
                yield Pair(
                    np.flatnonzero(elapsed < begin), np.flatnonzero((begin <= elapsed) & (elapsed < end))
                )
        else:
            numbers, is_late = self.fold_numbers(n_folds, seed), elapsed >= start
            for fold in range(n_folds):
                yield Pair(
                    np.flatnonzero((numbers != fold) & ~is_late), np.flatnonzero((numbers == fold) & is_late)
                )

    @cached_property
    def _elapsed(self) -> Floats:
        """For each row of a series, the share of all rows that are in earlier periods."""
        assert self.data.times is not None
        sizes = np.bincount(self.data.times)
        return (sizes.cumsum() - sizes)[self.data.times] / len(self.data)

    @cached_property
    def _groups(self) -> tuple[Ints, Ints]:
        """Each group's first row, and each row's group."""
        _, first_rows, group_of = np.unique(self.data.clusterings[0], return_index=True, return_inverse=True)
        return first_rows, group_of

    def _stratified_places(self, seed: int) -> Ints:
        if self.data.groups is None:
            return (
                _places_by_row(self.data, seed)
                if self.data.counted
                else _places_by_outcome(self.data.y, seed)
            )
        first_rows, group_of = self._groups
        return _places_by_outcome(self.data.y[first_rows], seed)[group_of]


def _places_by_outcome(y: Floats, seed: int) -> Ints:
    """Each row's place when sorted by outcome, with ties in random order. Every k-th is a stratified fold."""
    order = np.random.default_rng(seed).permutation(len(y))
    keys: Array = y[order]
    if not ((keys >= 0) & (keys < 256) & (np.floor(keys) == keys)).all():
        # Ten bands are enough to balance a numeric outcome, and small integers sort in linear time.
        keys = np.searchsorted(np.quantile(keys[:10_000], np.arange(1, 10) / 10), keys)
    places = np.empty(len(y), np.intp)
    places[order[np.argsort(keys.astype(np.uint8), kind="stable")]] = np.arange(len(y))
    return places


def _places_by_row(data: Dataset, seed: int) -> Ints:
    """The pieces of a counted row stand together, so that every fold gets its share of that row's cases."""
    order = np.random.default_rng(seed).permutation(len(data))
    order = order[content_order(values[order] for values in (*data.X.T, data.y))]
    return np.argsort(order)


def _with_smaller_test(pair: Pair) -> Pair:
    if len(pair.test) <= _MOST_TESTED:
        return pair
    return Pair(pair.train, np.sort(np.random.default_rng(0).choice(pair.test, _MOST_TESTED, replace=False)))
