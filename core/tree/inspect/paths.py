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
    share: float
    """Where `figure` is a total, its part of the whole; else NaN."""


def most_travelled(segments: Segments) -> list[Path]:
    """With each leaf's share of all."""
    return _best(segments.tree, segments.shares, segments.shares)


def most_accurate(segments: Segments) -> list[Path]:
    """With the share of the leaf's most common class, or the standard deviation about its mean.

    Leaves are ranked by the poor end of a 95% interval, so that a handful of lucky rows does not win.
    """
    tree = segments.tree
    if segments.outcome.is_class:
        right = np.where(tree.n_rows > 0, tree.value.max(axis=1), np.nan)
        counts = zip(np.nan_to_num(right * tree.n_rows).round(), tree.n_rows.tolist(), strict=True)
        return _best(tree, np.array([metrics.rate_interval(hits, n)[0] for hits, n in counts]), right)
    spread = np.where(tree.n_rows > 0, np.sqrt(tree.impurity), np.nan)
    ceiling = tree.impurity * tree.n_rows / chdtri(np.maximum(tree.n_rows - 1, 1), 0.975)
    return _best(tree, np.where(tree.n_rows > 1, -ceiling, -np.inf), spread)


def most_valuable(tree: Tree, study: Study, name: str) -> list[Path]:
    """With each leaf's total of a numeric column, and its share of the whole."""
    values = study.frame[name].to_numpy(np.float64, na_value=np.nan)
    values = np.where(np.isfinite(values), values, 0)
    totals = np.zeros(len(tree)) + np.bincount(
        tree.apply(study.data.X), values[study.rows] * study.data.w, len(tree)
    )
    shares = [totals / totals.sum()] if totals.min() >= 0 and totals.any() else []
    return _best(tree, totals, totals, *shares)


def _best(tree: Tree, merit: Floats, figure: Floats, share: Floats | None = None) -> list[Path]:
    leaves = tree.leaves[np.argsort(-merit[tree.leaves], kind="stable")[:MOST_PATHS]].tolist()
    return [
        Path(leaf, float(figure[leaf]), np.nan if share is None else float(share[leaf])) for leaf in leaves
    ]
