"""Growing more of a tree at a node that the user has picked, by the recipe that made the rest."""

from dataclasses import replace

import numpy as np

from core.data.dataset import Dataset
from core.errors import InputError
from core.methods.cart import TREE, Recipe, TreeModel
from core.params import Settings
from core.runtime.threads import Progress, part_of, quiet
from core.tree.edit.operations import split_at
from core.tree.grow.grower import Candidate, candidates
from core.tree.inspect.nodes import node_rows
from core.tree.node_statistics import measured
from core.tree.tree import Tree

MOST_NEW_LEAVES = 2_000
_MOST_LEAVES_TRIED = 32
NO_SPLIT = "This group cannot be split: its rows are all alike, or too few for the smallest group allowed."


def node_candidates(recipe: Recipe, rows: Dataset) -> list[Candidate]:
    """Each column's best split of a node's `rows`, with `gain` as a share of their impurity."""
    if len(rows) < 2:
        return []
    found = candidates(recipe.code(rows), rows.y, rows.outcome.width, recipe.growth, rows.weights)
    impurity = measured(Tree.blank(rows.outcome.width), rows, recipe.growth.criterion).impurity[0]
    return [replace(each, gain=each.gain / impurity) for each in found if impurity]


def split_best(model: TreeModel, node: int, data: Dataset) -> Tree:
    """The model's tree with one more split: the best at any leaf of the branch at `node`."""
    tree, reached = model.tree, model.tree.apply(data.X)
    amounts = tree.impurity * tree.weight
    best, most = None, -1.0
    for leaf in _leaves_below(tree, node)[:_MOST_LEAVES_TRIED]:
        if amounts[leaf] <= most:  # No split gains more than the impurity that there is.
            break
        rows = node_rows(tree, leaf, data, reached)
        for candidate in node_candidates(model.recipe, rows)[:1]:
            if (gain := candidate.score * tree.weight[leaf]) > most:
                best, most = (leaf, candidate.split), gain
    if best is None:
        raise InputError(NO_SPLIT)
    return split_at(tree, *best, data)


def grown_at(
    model: TreeModel,
    node: int,
    data: Dataset,
    settings: Settings,
    validated: bool,
    progress: Progress = quiet,
) -> Tree:
    """The model's tree, grown on from every leaf of the branch at `node`. The splits that it has stay.

    Each leaf grows until a stopping rule ends it. If `validated`, it is then pruned to the size with the
    least cross-validated error on its rows.
    """
    tree, reached, leaves = model.tree, model.tree.apply(data.X), _leaves_below(model.tree, node)
    least = model.recipe.growth.min_samples_leaf
    settings = {
        **settings,
        "min_samples_leaf": least,
        "prune": "min" if validated else None,
        "ccp_alpha": 0.0,
    }
    shares = np.append(0, tree.n_rows[leaves].cumsum()) / max(tree.n_rows[node], 1)
    for leaf, start, stop in zip(leaves, shares, shares[1:], strict=False):
        branch = TREE.fit(data.take(reached == leaf), settings, progress=part_of(progress, start, stop))
        assert isinstance(branch, TreeModel)
        most = 1 + int(MOST_NEW_LEAVES * (stop - start))
        if branch.tree.n_leaves > most:
            branch = branch.at(branch.path.step_within(most))
        tree = tree.grafted(leaf, branch.tree)[0]
    if len(tree) == len(model.tree):
        why = "holds up in cross-validation" if validated else "is allowed by the stopping rules"
        raise InputError(f"No further split here {why}, so the tree was left as it was.")
    return tree


def _leaves_below(tree: Tree, node: int) -> list[int]:
    """The mixed leaves of a branch, the one with the most impurity in all first."""
    leaves = np.flatnonzero(tree.branch(node) & tree.is_leaf & (tree.impurity > 0))
    return leaves[np.argsort(-(tree.impurity * tree.weight)[leaves], kind="stable")].tolist()
