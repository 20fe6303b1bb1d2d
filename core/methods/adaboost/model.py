"""What a fitted AdaBoost model offers, for classes and for a number alike."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core import wording
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.model import Model
from core.tree.ensemble import TreeEnsemble
from core.tree.tree import Tree

Ending = Literal["all rounds", "no error", "chance"]
NEGLIGIBLE = 1e-10
"""An error this close to none, or to chance, counts as that."""
LEAST_WEIGHT = 1e-60
"""Weights average 1, and never fall below this: at zero a row would be lost for good."""
_HARDEST = 25


@dataclass(frozen=True, eq=False)
class History:
    errors: Floats
    """Each tree's error, by the weights that it was fitted to."""
    says: Floats
    """Each tree's weight in the vote (alpha). A real tree has one in each leaf: this is their weighted mean."""
    ending: Ending
    hardest: Ints
    """The places of the training rows whose weight grew most, in that order."""
    hardest_weights: Floats

    @classmethod
    def of(cls, errors: list[float], alphas: list[float], ending: Ending, growth: Floats) -> "History":
        """`growth` is each row's last weight over its first."""
        heavy = np.argpartition(-growth, min(_HARDEST, len(growth)) - 1)[:_HARDEST]
        heavy = heavy[np.lexsort((heavy, -growth[heavy]))]
        return cls(np.array(errors), np.array(alphas), ending, heavy, growth[heavy] / growth.mean())


@dataclass(frozen=True, eq=False)
class AdaBoostModel(Model):
    learners: TreeEnsemble
    """The trees as they were grown, with weighted class shares or means."""
    history: History

    @property
    def n_rounds(self) -> int:
        return len(self.learners)

    @property
    def size(self) -> tuple[int, str]:
        return int(self.learners.n_leaves.sum()), "leaves"

    @property
    def has_only_stumps(self) -> bool:
        return bool(self.learners.n_leaves.max() <= 2)

    @property
    def stop_reason(self) -> str:
        """Why there are fewer rounds than were asked for; empty if there are not."""
        stopped = f"AdaBoost stopped after {wording.count(self.n_rounds, 'round')}"
        return {
            "all rounds": "",
            "no error": f"{stopped}: that tree makes no error on its rows, so nothing is left to correct.",
            "chance": f"{stopped}: no further tree does better than chance on the weighted rows.",
        }[self.history.ending]

    def estimate(self, X: Floats) -> Floats:
        return self.staged(X, np.array([self.n_rounds]))[0]

    @abstractmethod
    def staged(self, X: Floats, rounds: Ints) -> Floats:
        """Stages by rows by estimates, after each of the rising numbers of `rounds`."""

    def weights(self, data: Dataset, rounds: Ints) -> Floats:
        """Stages by rows: the weights after each number of `rounds`, averaging 1 over these rows."""
        logs = self._log_weights(data, rounds) + np.log(data.w)
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        return weights / weights.mean(axis=1, keepdims=True)

    @abstractmethod
    def _log_weights(self, data: Dataset, rounds: Ints) -> Floats: ...

    def learner_estimate(self, place: int, X: Floats) -> Floats:
        """What one round's tree says on its own."""
        return self.learners.total(X, None, place, place + 1)


def first_weights(data: Dataset) -> Floats:
    return data.w / data.w.mean()


def tree_bytes(tree: Tree) -> int:
    """What a round's tree costs in all: as it was grown, and packed."""
    return 3 * (tree.nodes.nbytes + tree.value.nbytes + tree.routes.nbytes)


def deciding_alpha(earlier: list[float], n_rows: int, rate: float) -> float:
    """For a tree without error, whose alpha would be infinite: that of half a wrong row, over all earlier alphas."""
    return sum(earlier) + rate * float(np.log(2 * n_rows - 1))
