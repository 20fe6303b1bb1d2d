"""Drucker's AdaBoost.R2, which predicts a number as the weighted median of its trees."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Array, Floats, Ints
from core.data.dataset import Dataset, take_rows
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
from core.runtime.threads import Progress, parallel_map
from core.tree.ensemble import TreeEnsemble
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Grower
from core.tree.grow.memory_estimate import require_memory_for
from core.tree.grow.options import Growth
from core.tree.node_statistics import tallied
from core.tree.tree import Tree

_VALUES_PER_TASK = 400_000


@dataclass(frozen=True, eq=False)
class NumberBoost(AdaBoostModel):
    loss: str
    largest_misses: Floats
    """Each round's largest miss on a training row, by which its errors were scaled."""

    def staged(self, X: Floats, rounds: Ints) -> Floats:
        medians, size = np.empty((len(rounds), len(X), 1)), _VALUES_PER_TASK // self.n_rounds

        def fill(first: int) -> None:
            values = self._values(take_rows(X, np.arange(first, min(first + size, len(X)))))
            for stage, count in enumerate(rounds):
                medians[stage, first : first + size, 0] = weighted_medians(values[:count], self.history.says)

        parallel_map(fill, range(0, len(X), size))
        return medians

    def _values(self, X: Floats) -> Floats:
        """Trees by rows."""
        return self.learners.values(X)[..., 0]

    def _log_weights(self, data: Dataset, rounds: Ints) -> Floats:
        misses = np.abs(self._values(data.X) - data.y) * _miss_scales(data)
        errors = _errors(misses, self.largest_misses[:, None], self.loss)
        steps = np.vstack([np.zeros(len(data)), self.history.says[:, None] * errors])
        return steps.cumsum(axis=0)[rounds]


@kernel
def weighted_medians(values: Floats, alphas: Floats) -> Floats:
    """For each column of `values`, the least value that has half of the alphas' sum at or below it."""
    n_trees, n_rows = values.shape
    medians, kept = np.empty(n_rows), np.empty((2, n_trees))
    half = 0.0
    for tree in range(n_trees):
        half += alphas[tree] / 2
    for row in range(n_rows):
        for tree in range(n_trees):
            kept[0, tree], kept[1, tree] = values[tree, row], alphas[tree]
        count, needed = n_trees, half * (1 - 1e-12)
        # Quickselect, without a branch that depends on the values.
        while count:
            pivot = medians[row] = kept[0, count // 2]
            below = equal = 0.0
            for i in range(count):
                below += kept[1, i] * (kept[0, i] < pivot)
                equal += kept[1, i] * (kept[0, i] == pivot)
            if below < needed <= below + equal:
                break
            side = -1.0 if below >= needed else 1.0
            needed -= (below + equal) * (side > 0)
            left = 0
            for i in range(count):
                value = kept[0, i]
                kept[0, np.uintp(left)], kept[1, np.uintp(left)] = value, kept[1, i]
                left += side * value > side * pivot
            count = left
    return medians


def _miss_scales(data: Dataset) -> Floats | float:
    """A recast question's rows miss by more the less precise they are, which does not make them hard."""
    return np.sqrt(data.w / data.extra["weight"]) if data.outcome.recast else 1.0


def _errors(residuals: Floats, largest: Array | float, loss: str) -> Floats:
    """Misses on a scale from 0 to 1."""
    shares = residuals / np.maximum(largest, np.finfo(np.float64).tiny)
    return shares if loss == "linear" else shares**2 if loss == "square" else -np.expm1(-shares)


@kernel
def _resample(weights: Floats, seed: int) -> Floats:
    """How often each row is drawn, in as many draws as there are rows, each in proportion to `weights`."""
    np.random.seed(seed)
    n_rows = len(weights)
    # Running sums of exponential gaps are sorted uniform draws, so one walk matches them to the rows.
    draws, end, total = np.empty(n_rows + 1), 0.0, 0.0
    for draw in range(n_rows + 1):
        end = draws[draw] = end - math.log(1 - np.random.random())
    for row in range(n_rows):
        total += weights[row]
    counts, row, draw, passed, scale = np.zeros(n_rows), 0, 0, 0.0, end / total
    while draw < n_rows:
        edge = passed + weights[row] * scale
        is_hit = (draws[draw] <= edge) | (row == n_rows - 1)
        counts[row] += is_hit
        draw, row, passed = draw + is_hit, row + (not is_hit), passed if is_hit else edge
    return counts


def boost_numbers(
    data: Dataset, table: CodedTable, growth: Growth, settings: Settings, seed: int, progress: Progress
) -> NumberBoost:
    rate, loss = settings["learning_rate"], settings["loss"]
    seeds, weights = (
        np.random.SeedSequence(seed).generate_state(settings["n_estimators"]),
        first_weights(data),
    )
    learners, errors, alphas, largest = list[Tree](), list[float](), list[float](), list[float]()
    grower, scales = Grower(table, data.y, 1, growth), _miss_scales(data)
    ending: Ending = "all rounds"
    while ending == "all rounds" and len(learners) < len(seeds):
        tree = grower.grow(_resample(weights, int(seeds[len(learners)])))
        require_memory_for(len(seeds), tree_bytes(tree))
        leaves = tree.apply(data.X)
        if data.outcome.recast:
            # Every event is a large miss, so reweighted means would rise round by round. The plain ones are kept.
            plain = tallied(tree.nodes, tree.routes, leaves, data.y, data.w, 1, "squared_error")
            tree = replace(tree, value=plain.value)
        residuals = np.abs(tree.value[:, 0].take(leaves) - data.y) * scales
        worst = residuals.max()
        row_errors = _errors(residuals, worst, loss)
        error = float((row_errors * weights).sum() / weights.sum())
        if error > 0.5 - NEGLIGIBLE:
            ending, alpha = "chance", 1.0  # A lone tree is the median whatever its alpha.
            if learners:
                break
        elif worst == 0:
            ending, alpha = "no error", deciding_alpha(alphas, data.n_cases(), rate)
        else:
            alpha = rate * math.log((1 - error) / max(error, NEGLIGIBLE))
        weights *= np.exp(alpha * row_errors)
        np.maximum(weights / weights.mean(), LEAST_WEIGHT, out=weights)
        learners.append(tree)
        errors.append(error)
        alphas.append(alpha)
        largest.append(worst)
        progress(len(learners) / len(seeds))
    history = History.of(errors, alphas, ending, weights / first_weights(data))
    return NumberBoost(data.schema, data.outcome, TreeEnsemble.of(learners), history, loss, np.array(largest))
