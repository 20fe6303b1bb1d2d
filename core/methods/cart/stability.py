"""How often a tree's top splits come back when the rows are drawn again."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from core.data.dataset import Dataset
from core.data.schema import Column
from core.methods.cart import Recipe, TreeModel
from core.runtime.threads import Progress, parallel_map, quiet, steps_of
from core.tree.grow.grower import grow
from core.tree.inspect.nodes import node_rows
from core.tree.inspect.partition import children_of
from core.tree.split import Split
from core.tree.tree import Tree
from core.validation.plan import Plan

RESAMPLES = 50
SAME_ROWS = 0.95
"""Two splits count as the same if they send this share of the node's rows the same way."""


@dataclass(frozen=True)
class Stability:
    node: int
    n_rows: int
    """The rows that were resampled: the node's, or a sample of them."""
    same_column: float
    """The share of resamples whose best split is on the same column."""
    same_split: float
    cuts: tuple[float, float] | None
    """For a number or date, the range that holds the middle 90% of those cuts."""
    rival: Column | None
    """The other column that wins most often."""
    rival_share: float


def split_stability(
    model: TreeModel, data: Dataset, progress: Progress = quiet, most_splits: int = 7
) -> list[Stability]:
    """For the splits with the most rows, the root's first. Each is tried with those above it held fixed."""
    tree = model.tree
    nodes = np.sort(tree.split_order)
    nodes = nodes[np.argsort(-tree.n_rows[nodes], kind="stable")[:most_splits]]
    nodes, leaves = nodes[tree.n_rows[nodes] > 1], tree.apply(data.X)
    found = []
    for node, step in zip(nodes.tolist(), steps_of(progress, len(nodes)), strict=True):
        rows = node_rows(tree, node, data, leaves)
        found.append(_compare(node, tree.split(node), _winners(model.recipe, rows, step), rows))
    return found


def _winners(recipe: Recipe, rows: Dataset, progress: Progress) -> list[Split]:
    """The best split of each bootstrap sample that has one."""
    table, plan = recipe.code(rows), Plan(rows)
    stump = replace(recipe.growth, max_depth=1, max_leaf_nodes=None, min_impurity_decrease=0.0)

    def best(seed: np.uint64) -> Tree:
        return grow(table, rows.y, rows.outcome.width, stump, plan.bootstrap(seed) * rows.w)

    seeds = np.random.SeedSequence(0).generate_state(RESAMPLES, np.uint64)
    return [tree.split(0) for tree in parallel_map(best, seeds, progress) if len(tree) > 1]


def _compare(node: int, split: Split, winners: list[Split], rows: Dataset) -> Stability:
    same = [each for each in winners if each.column == split.column]
    n_alike = sum(_agreement(split, each, rows) >= SAME_ROWS for each in same)
    cuts = [each.cut for each in same if np.isfinite(each.cut)]
    low, high = np.quantile(cuts or [0], [0.05, 0.95], method="nearest").tolist()
    rivals = Counter(each.column for each in winners if each.column != split.column).most_common(1)
    rival, wins = (rows.schema[rivals[0][0]], rivals[0][1]) if rivals else (None, 0)
    same_column, same_split, span = len(same) / RESAMPLES, n_alike / RESAMPLES, (low, high) if cuts else None
    return Stability(node, rows.n_cases(), same_column, same_split, span, rival, wins / RESAMPLES)


def _agreement(one: Split, other: Split, rows: Dataset) -> float:
    """The share of rows that two splits keep together, whichever way round they number their children."""
    first, second = (children_of(split, rows.X[:, split.column]).astype(np.int64) for split in (one, other))
    pairs, pair_of = np.unique(first * other.n_children + second, return_inverse=True)
    counts, kept = np.bincount(pair_of, rows.w), []
    for side in np.divmod(pairs, other.n_children):
        most = np.zeros(side.max() + 1)
        np.maximum.at(most, side, counts)
        kept.append(most.sum())
    return float(min(kept) / rows.w.sum())
