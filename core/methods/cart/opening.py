"""The tree that the app opens on: small enough to read, and split only on columns that Findings names."""

import numpy as np

from core.arrays import Floats
from core.data.dataset import Dataset
from core.findings.evidence import MOST_MODELLED, Evidence
from core.findings.tested_tree import TestedGrower, least_leaf_rows
from core.methods.cart.model import OPENING_LEAVES, TreeModel
from core.methods.cart.settings import Recipe
from core.runtime.threads import Progress, quiet
from core.tree.grow.options import Growth
from core.tree.tree import Tree

_CHANCE_LEAVES = 4
_PICKED = 2
"""How many times stronger the prior is for splits that were picked as the best, and so overstate their gaps."""


def opening_tree(evidence: Evidence, progress: Progress = quiet) -> TreeModel:
    """It is bare only where no column differs beyond chance."""
    columns = [each for each in evidence.columns if each not in evidence.alone[MOST_MODELLED:]]
    return _model(evidence.data, TestedGrower(evidence).distil(columns, OPENING_LEAVES, progress))


def untested_tree(evidence: Evidence, columns: list[int] | None = None) -> TreeModel:
    """The best splits on `columns`, or the best few on any, whether they are beyond chance or not."""
    data, n_leaves = evidence.data, OPENING_LEAVES if columns else _CHANCE_LEAVES
    tried, least = columns or range(len(data.schema)), least_leaf_rows(data.n_cases())
    return _model(data, TestedGrower(evidence).grow(tried, n_leaves, least, level=1))


def _model(data: Dataset, tree: Tree) -> TreeModel:
    criterion = "gini" if data.outcome.is_class else "squared_error"
    recipe = Recipe(Growth(criterion, min_samples_leaf=min(least_leaf_rows(len(data)), 7)))
    return TreeModel(data.schema, data.outcome, tree, recipe, steadied=_steadied(tree, data))


def _steadied(tree: Tree, data: Dataset) -> Floats:
    """Hierarchical shrinkage: each step down counts for less, the fewer rows it was seen in.

    The prior is worth more rows the less each leaf explains, so a clean rule is not shrunk at all. A node keeps its
    plain shares where the steadied ones would name another class.
    """
    values, explained = tree.value.copy(), tree.gains.sum()
    if explained:
        prior_rows = _PICKED * tree.n_leaves * (tree.impurity @ (tree.weight * tree.is_leaf)) / explained
        for node, parent in enumerate(tree.parents[1:].tolist(), 1):
            trust = tree.n_rows[parent] / (tree.n_rows[parent] + prior_rows)
            values[node] += (
                values[parent] - tree.value[parent] - (1 - trust) * (tree.value[node] - tree.value[parent])
            )
    is_same = data.outcome.decide(values) == data.outcome.decide(tree.value)
    return np.where(is_same[:, None], values, tree.value)
