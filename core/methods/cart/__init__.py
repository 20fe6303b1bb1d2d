"""The decision tree (CART): grown large, and pruned back by cross-validation."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats, Mask
from core.data.dataset import Dataset
from core.methods.cart.leaves import fit_leaves
from core.methods.cart.model import TreeModel
from core.methods.cart.opening import opening_tree
from core.methods.cart.path import PruningPath, loss_sums, mean_and_error
from core.methods.cart.settings import PARAMS, Recipe
from core.model import Method
from core.params import Settings
from core.runtime.threads import Progress, parallel_map, part_of, quiet, steps_of, thread_count
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import grow
from core.tree.grow.memory_estimate import require_memory_to_grow
from core.tree.grow.row_order import clustered
from core.tree.node_statistics import in_cases
from core.tree.pruning import collapse_points, node_risks
from core.tree.tree import Tree
from core.validation.plan import Plan

__all__ = ["TREE", "PruningPath", "Recipe", "TreeModel"]

_CELLS_FOR_THREADS = 12_000
_CELLS_FOR_FOLDS_IN_TURN = 5_000_000


def _risks(grown: Tree, fitted: Tree, recipe: Recipe) -> Floats:
    """Errors are counted on the rows' own shares, and deviances come with the fitted leaves."""
    return node_risks(fitted if recipe.risk == "deviance" else grown, recipe.risk)


def _cross_validate(
    data: Dataset,
    table: CodedTable,
    recipe: Recipe,
    path: PruningPath,
    n_folds: int,
    seed: int,
    progress: Progress,
) -> tuple[Floats, Floats] | None:
    """The loss at each step of `path` and its standard error; None if all rows are copies of one."""
    # Masks take a quarter of the memory of places.
    pairs = [pair.masks(len(data)) for pair in Plan(data).folds(n_folds, seed)]
    alphas = path.typical_alphas

    def score(pair: tuple[Mask, Mask], progress: Progress = quiet) -> Floats:
        grown_on, tested = pair
        weights = grown_on * data.w
        tree = grow(
            table, data.y, data.outcome.width, recipe.growth, weights, progress=progress, ordered=False
        )
        fitted, lines = fit_leaves(tree, data, recipe.leaf, grown_on, lambda _: progress(1))
        collapse = collapse_points(tree, _risks(tree, fitted, recipe))
        test = data.take(np.flatnonzero(tested))
        return loss_sums(fitted, lines, collapse, alphas, test, recipe.risk, path.unit)

    if not pairs:
        return None
    is_large = data.X.size >= _CELLS_FOR_FOLDS_IN_TURN and recipe.growth.max_leaf_nodes is None
    if data.X.size > _CELLS_FOR_THREADS and not is_large:
        sums = parallel_map(score, pairs, progress)
    else:
        # A large tree shares its own work among the threads, which takes less memory and can stop sooner.
        sums = list(map(score, pairs, steps_of(progress, len(pairs))))
    return mean_and_error(np.sum(sums, axis=0), path.unit)


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> TreeModel:
    recipe, prune = Recipe.of(data, settings), settings["prune"]
    require_memory_to_grow(len(data), data.outcome.width, recipe.growth, thread_count() if prune else 1)
    grown = 1 / (1 + settings["n_folds"]) if prune else 1.0
    table = recipe.code(data, part_of(progress, 0, grown / 4))
    if prune:
        table = clustered(table, data.y, data.outcome.width, lambda _: progress(grown / 4))
    growing = part_of(progress, grown / 4, grown)
    tree = in_cases(
        grow(table, data.y, data.outcome.width, recipe.growth, data.weights, progress=growing), data
    )
    with_leaves, lines = fit_leaves(tree, data, recipe.leaf, None, lambda _: progress(grown))
    model = TreeModel(data.schema, data.outcome, with_leaves, recipe, lines if len(lines.columns) else None)
    if not prune and not settings["ccp_alpha"] and recipe.leaf != "smoothed":
        return model
    path = PruningPath(with_leaves, _risks(tree, with_leaves, recipe), lines, recipe.risk)
    if prune:
        rest = part_of(progress, grown, 1)
        path = replace(path, cv=_cross_validate(data, table, recipe, path, settings["n_folds"], seed, rest))
    model = replace(model, pruned_from=path)
    if settings["ccp_alpha"]:
        return model.at(path.step_at(settings["ccp_alpha"]))
    return model.at(path.one_se_step if prune == "1se" else path.least_error_step) if prune else model


TREE = Method("tree", "Decision tree", PARAMS, _train, opening=opening_tree)
