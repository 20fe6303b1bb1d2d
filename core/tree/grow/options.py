"""The settings by which a tree is grown."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.tree.search.categorical import CHANCE, EACH, SINGLE, SUBSET
from core.tree.search.gain import ENTROPY, MISCLASSIFICATION, SQUARED, Search

_CRITERIA = {"entropy": ENTROPY, "misclassification": MISCLASSIFICATION}
_GROUPINGS = {"subset": SUBSET, "single": SINGLE, "each": EACH}
NO_LIMIT = 2**31 - 1


def criterion_code(name: str) -> int:
    return _CRITERIA.get(name, SQUARED)


def checked_outcome(y: Floats) -> Floats:
    """`y` as kernels read it, if the squares of sums of its values are numbers that a float can hold."""
    half_range = y.max() / 2 - y.min() / 2
    if half_range and not 1e-120 < half_range < 1e120:
        size = "close together" if half_range < 1 else "far apart"
        raise InputError(f"The outcome's values are too {size} to compute with. Give it in other units.")
    return np.require(y, np.float64, ["C", "W"])


@dataclass(frozen=True)
class Growth:
    criterion: str = "gini"
    """For classes: "gini", "entropy" or "misclassification". A number always uses squared error."""
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    """With a limit, the leaf that gains most is split first."""
    min_samples_leaf: int = 1
    min_samples_split: int = 2
    min_impurity_decrease: float = 0.0
    """The least gain, as a share of all the rows' weight."""
    stop_at_no_gain: bool = False
    max_features: int | None = None
    """How many columns each node draws. It draws on while none of them can be split."""
    categories: str = "subset"
    """A "subset" of levels against the rest, a "single" level against the rest, or a child for "each"."""
    correct_levels: bool = True
    """Whether a category of many levels must first gain what it would by chance."""

    def most_leaves(self, n_rows: int) -> int:
        is_bounded = self.max_depth is not None and (self.categories != "each" or self.max_depth == 0)
        by_depth = 2 ** min(self.max_depth or 0, 31) if is_bounded else n_rows
        return max(min(self.max_leaf_nodes or n_rows, by_depth, n_rows // self.min_samples_leaf), 1)

    def write(self, search: Search, width: int) -> None:
        """Put the settings where kernels read them. `width` is the number of classes, or 1."""
        has_least = self.min_impurity_decrease or self.stop_at_no_gain
        search["min_gain"] = self.min_impurity_decrease if has_least else -math.inf
        search["chance"] = CHANCE * self.correct_levels
        search["criterion"] = criterion_code(self.criterion) if width > 1 else SQUARED
        search["n_classes"] = width if width > 1 else 0
        search["grouping"] = _GROUPINGS[self.categories]
        search["max_features"] = min(self.max_features or NO_LIMIT, NO_LIMIT)
        search["max_depth"] = NO_LIMIT if self.max_depth is None else min(self.max_depth, NO_LIMIT)
        search["max_leaves"] = min(self.max_leaf_nodes or NO_LIMIT, NO_LIMIT)
        search["min_split"] = min(self.min_samples_split, NO_LIMIT)
        search["min_leaf"] = min(self.min_samples_leaf, NO_LIMIT)
