"""The paths from root to leaf that stand out: the most travelled, the most accurate, the most valuable."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from core.analysis.study import Study
from core.arrays import Floats
from core.tree.inspect.segments import Segments
from core.tree.tree import Tree
from core.validation import metrics

MOST_PATHS = 5


@dataclass(frozen=True)
class Path:
    leaf: int
    figure: float
    check: float
    """A second figure; NaN where there are no rows for it."""


def most_travelled(segments: Segments) -> list[Path]:
    """With each leaf's share of the training rows, and of the held-out ones."""
    shares = [tree.n_rows / tree.n_rows[0] for tree in (segments.train, segments.test) if tree]
    return _best(segments.train, shares[0], *shares)


def most_accurate(segments: Segments) -> list[Path]:
    """With the share of the leaf's most common class, or the standard deviation about its mean.

    Leaves are ranked by the poor end of a 95% interval, so that a handful of lucky rows does not win.
    The check is the same figure for held-out rows.
    """
    train, test = segments.train, segments.test
    if segments.outcome.is_class:
        nodes, classes = np.arange(len(train)), train.value.argmax(axis=1)
        figures = [
            np.where(tree.n_rows > 0, tree.value[nodes, classes], np.nan) for tree in (train, test) if tree
        ]
        counts = zip(np.nan_to_num(figures[0] * train.n_rows).round(), train.n_rows.tolist(), strict=True)
        return _best(train, np.array([metrics.rate_interval(hits, n)[0] for hits, n in counts]), *figures)
    figures = [
        np.where(tree.n_rows > 0, np.sqrt(tree.impurity + (tree.value - train.value)[:, 0] ** 2), np.nan)
        for tree in (train, test)
        if tree
    ]
    ceiling = train.impurity * train.n_rows / chdtri(np.maximum(train.n_rows - 1, 1), 0.975)
    return _best(train, np.where(train.n_rows > 1, -ceiling, -np.inf), *figures)


def most_valuable(tree: Tree, study: Study, name: str) -> list[Path]:
    """With each leaf's total of a numeric column over training and held-out rows, and its share of the whole."""
    values = study.frame[name].to_numpy(np.float64, na_value=np.nan)
    values = np.where(np.isfinite(values), values, 0)
    totals = np.zeros(len(tree)) + np.bincount(tree.apply(study.data.X), values[study.rows], len(tree))
    if study.test:
        totals += np.bincount(tree.apply(study.test.X), values[study.test_rows], len(tree))
    shares = [totals / totals.sum()] if totals.min() >= 0 and totals.any() else []
    return _best(tree, totals, totals, *shares)


def _best(tree: Tree, merit: Floats, figure: Floats, check: Floats | None = None) -> list[Path]:
    leaves = tree.leaves[np.argsort(-merit[tree.leaves], kind="stable")[:MOST_PATHS]].tolist()
    return [
        Path(leaf, float(figure[leaf]), np.nan if check is None else float(check[leaf])) for leaf in leaves
    ]
