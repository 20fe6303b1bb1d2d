"""A plan for those who need a simple rule: act on whole groups of the tree."""

from dataclasses import dataclass

import numpy as np

from core.act import stakes
from core.act.plan import ActionPlan
from core.tree.inspect.segments import Segment, Segments
from core.validation.metrics import picked_reach
from core.validation.variance import subset_variances


@dataclass(frozen=True)
class GroupPlan:
    segment: Segment
    n_rows: int
    """The candidates in it."""
    n_acted: int
    """All of them or none, unless the budget ends here."""
    each: float
    """What acting on one of its rows would have earned on average, by their outcomes and not by any model."""
    low: float
    high: float
    """The 95% range of `each`, allowing for the group's having been picked."""


def by_group(plan: ActionPlan, segments: Segments) -> list[GroupPlan]:
    """The leaves that hold candidates, the most profitable first."""
    study, tree = plan.study, segments.tree
    predictions = plan.predictor.calibrated(plan.predictor.out_of_fold.estimates)
    rows = stakes.surprises(stakes.observed(study.data), predictions)
    earned = plan.study_gains * (predictions + rows.y) - plan.terms.cost
    leaves = tree.apply(rows.X)
    weights = np.maximum(np.bincount(leaves, rows.w, len(tree)), 1e-300)
    means = np.bincount(leaves, rows.w * earned, len(tree)) / weights
    errors = (
        subset_variances(rows, rows.places(), leaves, earned - means[leaves], len(tree))[0] ** 0.5 / weights
    )
    sizes = np.bincount(tree.apply(study.schema.encode(plan.candidates.frame)), plan.sizes, len(tree))
    groups, left = [], plan.n_affordable
    for leaf in sorted((leaf for leaf in np.unique(leaves) if sizes[leaf]), key=lambda leaf: -means[leaf]):
        mean, error, size = float(means[leaf]), float(errors[leaf]), round(sizes[leaf])
        below, above = picked_reach(mean, rows.mean(earned), tree.n_leaves)
        n_acted = min(size, left) if mean > 0 else 0
        left -= n_acted
        groups.append(
            GroupPlan(segments[leaf], size, n_acted, mean, mean - below * error, mean + above * error)
        )
    return groups


def rule_profit(groups: list[GroupPlan]) -> float:
    return sum(group.n_acted * group.each for group in groups)
