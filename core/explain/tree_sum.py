"""How a model offers its trees, so that explanations can be exact, and quicker than asking it row by row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from core.arrays import Floats
from core.model import Model
from core.runtime.compiling import inlined, unsigned
from core.tree.ensemble import TreeEnsemble


@dataclass(frozen=True, eq=False)
class TreeSum:
    """A model's estimates as `link(base + the ensembles' totals, side by side)`."""

    ensembles: Sequence[TreeEnsemble]
    """One, as wide as the scores; or one for each column of the scores."""
    scales: Floats | None = None
    """What each tree of an ensemble is multiplied by, if not 1."""
    base: Floats | float = 0.0
    link: Callable[[Floats], Floats] | None = None
    """A smooth map from rows by scores to rows by estimates. None where the scores are the estimates."""

    @property
    def width(self) -> int:
        return sum(ensemble.width for ensemble in self.ensembles)

    def parts(self) -> Iterator[tuple[TreeEnsemble, Floats, int]]:
        """Each ensemble, with its trees' scales and the first column of the scores that it adds to."""
        for place, ensemble in enumerate(self.ensembles):
            scales = np.ones(len(ensemble)) if self.scales is None else np.array(self.scales, np.float64)
            yield ensemble, scales, place * ensemble.width

    def estimates(self, totals: Floats) -> Floats:
        """From the ensembles' totals, rows by `width`."""
        return totals + self.base if self.link is None else self.link(totals + self.base)


@runtime_checkable
class HasTreeSum(Protocol):
    def tree_sum(self) -> TreeSum | None:
        """None where the model's settings make it no sum: a weighted median, or lines in the leaves."""


def tree_sum_of(model: Model) -> TreeSum | None:
    return model.tree_sum() if isinstance(model, HasTreeSum) else None


@inlined
def leaf_output(cut: float, outputs: Floats, output: int) -> float:
    """One of the values of an ensemble's leaf, from its `cut` and its own tree's `outputs`."""
    if outputs.shape[1] == 1:
        return cut
    return (1.0 if -1 - cut == output else 0.0) if cut < 0 else outputs[unsigned(cut), output]


@inlined
def add_leaf(scores: Floats, first: int, cut: float, outputs: Floats, scale: float) -> None:
    """Add all the values of an ensemble's leaf, times `scale`, to `scores` from `first` on."""
    for output in range(outputs.shape[1]):
        scores[unsigned(first + output)] += scale * leaf_output(cut, outputs, output)
