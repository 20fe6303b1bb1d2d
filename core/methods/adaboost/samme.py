"""Discrete and real AdaBoost, for any number of classes.

Both add up a score for each class, and the scores of a row sum to zero. A row's weight is then in proportion
to exp(-its own class's score), and the probabilities are the scores' softmax. With two classes the scores
are -F and F. The two differ only in what a leaf adds.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import softmax

from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset
from core.explain.tree_sum import TreeSum
from core.methods.adaboost.model import (
    LEAST_WEIGHT,
    NEGLIGIBLE,
    AdaBoostModel,
    Ending,
    History,
    deciding_alpha,
    first_weights,
    tree_bytes,
)
from core.params import Settings
from core.runtime.compiling import kernel
from core.runtime.threads import Progress
from core.tree.ensemble import TreeEnsemble
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Grower
from core.tree.grow.memory_estimate import require_memory_for
from core.tree.grow.options import Growth
from core.tree.tree import Tree

SMOOTHING = 0.5
"""The weight, in average cases, that a real leaf adds to each class. It keeps a pure leaf's log-odds finite."""


@dataclass(frozen=True, eq=False)
class ClassBoost(AdaBoostModel):
    steps: TreeEnsemble
    """The same trees, whose leaves hold what they add to each class's score, and their rows' own weights."""

    def staged(self, X: Floats, rounds: Ints) -> Floats:
        return softmax(self.steps.staged(X, rounds), axis=-1)

    def tree_sum(self) -> TreeSum:
        return TreeSum([self.steps], link=partial(softmax, axis=-1))

    def learner_estimate(self, place: int, X: Floats) -> Floats:
        """The class that the tree leans to. After a few rounds its shares are too near even to tell apart."""
        return np.eye(self.outcome.width)[self.outcome.decide(super().learner_estimate(place, X))]

    def own_scores(self, data: Dataset, rounds: Ints) -> Floats:
        """Stages by rows: the score of each row's own class. With two classes it is yF."""
        return self.steps.staged(data.X, rounds)[:, np.arange(len(data)), data.codes]

    def margins(self, data: Dataset, rounds: int) -> Floats:
        """From -1 to 1: how far each row's own class leads its best rival, as a share of the most it could."""
        scores, rows = self.steps.total(data.X, stop=rounds), np.arange(len(data))
        own = scores[rows, data.codes]
        scores[rows, data.codes] = -np.inf
        trees = map(self.steps.__getitem__, range(rounds))
        most = sum(np.ptp(tree.value[tree.leaves], axis=1).max() for tree in trees)
        return (own - scores.max(axis=1)) / (most or 1)

    def _log_weights(self, data: Dataset, rounds: Ints) -> Floats:
        return -self.own_scores(data, rounds)


@kernel
def _reweigh(weights: Floats, leaves: Array, codes: Array, steps: Floats, class_weights: Floats) -> None:
    """Multiply each weight by exp(-its step), and keep the mean at 1. `class_weights` is the weight in each step."""
    factors = np.empty(steps.shape)
    total = 0.0
    for node in range(len(steps)):
        for k in range(steps.shape[1]):
            factors[node, k] = math.exp(min(-steps[node, k], 300.0))
            total += factors[node, k] * class_weights[node, k]
    scale = len(weights) / total
    for row in range(len(weights)):
        factor = factors[np.uintp(leaves[row]), np.uintp(codes[row])]
        weights[row] = max(weights[row] * factor * scale, LEAST_WEIGHT)


def boost_classes(
    data: Dataset, table: CodedTable, growth: Growth, settings: Settings, progress: Progress
) -> ClassBoost:
    n_classes, rate = data.outcome.width, settings["learning_rate"]
    is_real, n_rounds = settings["algorithm"] == "real", settings["n_estimators"]
    weights, class_codings = first_weights(data), np.eye(n_classes) - 1 / n_classes
    smoothing = SMOOTHING * len(data) / data.n_cases()
    grower, leaves = Grower(table, data.y, n_classes, growth), np.empty(len(data), np.uint32)
    learners, step_trees, errors, alphas = list[Tree](), list[Tree](), list[float](), list[float]()
    ending: Ending = "all rounds"
    while ending == "all rounds" and len(learners) < n_rounds:
        tree = grower.grow(weights, leaves=leaves)
        require_memory_for(n_rounds, tree_bytes(tree))
        class_weights = tree.value * (tree.weight * tree.is_leaf)[:, None]
        error = max(1 - class_weights.max(axis=1).sum() / tree.weight[0], 0.0)
        if error > 1 - 1 / n_classes - NEGLIGIBLE:
            ending = "chance"
            if learners:
                break
        elif not tree.impurity[tree.is_leaf].any():
            ending = "no error"
        if ending == "all rounds" and is_real:
            logs = np.log(class_weights + smoothing)
            steps = rate * (logs - logs.mean(axis=1, keepdims=True))
            alpha = np.ptp(steps, axis=1) @ tree.weight / tree.weight[0]
        else:
            if ending == "no error":
                alpha = deciding_alpha(alphas, data.n_cases(), rate)
            else:
                alpha = rate * max(math.log((1 - error) / max(error, NEGLIGIBLE) * (n_classes - 1)), 0)
            steps = alpha * class_codings[data.outcome.decide(tree.value)]
        _reweigh(weights, leaves, data.codes, steps, class_weights)
        learners.append(tree)
        cover = (
            tree.weight
            if data.weights is None
            else np.bincount(leaves, data.weights, len(tree)).astype(float)
        )
        step_trees.append(replace(tree, value=steps, weight=cover))
        errors.append(error)
        alphas.append(alpha)
        progress(len(learners) / n_rounds)
    history = History.of(errors, alphas, ending, weights / first_weights(data))
    return ClassBoost(
        data.schema, data.outcome, TreeEnsemble.of(learners), history, TreeEnsemble.of(step_trees)
    )
