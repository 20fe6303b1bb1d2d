"""The decision tree's parameters, and the recipe that they make for a table."""

import math
from dataclasses import dataclass, field, replace

from core.data.dataset import Dataset
from core.methods.cart.leaves import linear_columns
from core.params import Param, Settings
from core.questions.leaf_size import least_working_rows
from core.runtime.threads import Progress, quiet
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.options import Growth
from core.tree.settings import MAX_DEPTH, MAX_LEAF_NODES, MIN_SAMPLES_LEAF, MIN_SAMPLES_SPLIT

_CLASSES, _NUMBERS = "classification", "regression"

PARAMS = (
    replace(
        MAX_DEPTH,
        help="How many splits may lie between the top of the tree and a leaf (its depth).",
        low=0,
        stops=(1, 2, 3, 4, 5, 6, 8, 10, 15, 20),
    ),
    replace(
        MIN_SAMPLES_LEAF,
        label="Fewest rows in a group",
        help="No split may leave a smaller group (leaf). Automatic grows with the table, and is 1 without pruning.",
        stops=(1, 2, 5, 10, 20, 50, 100, 200, 500, 1000),
        main=True,
    ),
    Param(
        "criterion",
        "How splits are scored",
        "The measure of how mixed a group is (impurity). Each split lowers it as much as one split can.",
        "auto",
        {
            "auto": "Automatic",
            "squared_error": "Squared error",
            "gini": "Gini",
            "entropy": "Entropy",
            "misclassification": "Misclassification",
        },
        choice_tasks={
            "squared_error": _NUMBERS,
            **dict.fromkeys(("gini", "entropy", "misclassification"), _CLASSES),
        },
    ),
    Param(
        "prune",
        "Pruning",
        "The tree is grown large and cut back. Cross-validation finds the size with the least error, "
        "or the smallest whose error is within one standard error of that (the 1-SE rule).",
        "1se",
        {"1se": "Simplest that is nearly as good", "min": "Least error", None: "None"},
    ),
    Param(
        "risk",
        "Prune by",
        "Impurity rewards better rates. Misclassification counts wrong classes only, "
        "so it can prune a tree for a rare outcome to nothing.",
        "impurity",
        {"impurity": "Impurity", "misclassification": "Misclassification"},
        task=_CLASSES,
    ),
    Param(
        "n_folds",
        "Cross-validation parts",
        "The rows are dealt into this many parts (folds), and each is scored by a tree of the others.",
        10,
        low=2,
        high=50,
        whole=True,
        stops=(2, 3, 5, 10, 20),
    ),
    Param(
        "ccp_alpha",
        "Penalty for each leaf",
        "Above 0, the tree is pruned at this cost-complexity alpha, whatever cross-validation would choose.",
        0.0,
        low=0,
        high=math.inf,
    ),
    replace(
        MAX_LEAF_NODES,
        label="Most groups",
        help="Growth stops at this many leaves, having always made the split that gains most (best first).",
        low=1,
        stops=(2, 3, 4, 6, 8, 12, 16, 32, 64, 128),
    ),
    MIN_SAMPLES_SPLIT,
    Param(
        "min_impurity_decrease",
        "Least gain",
        "A split must lower the whole tree's impurity by at least this much.",
        0.0,
        low=0,
        high=math.inf,
    ),
    Param(
        "stop_at_no_gain",
        "Stop where no split gains",
        "Left off, a split that gains nothing is allowed, since the next may gain much. Pruning removes the rest.",
        False,
    ),
    Param(
        "cuts",
        "Where numbers are cut",
        "Between any two values, or only at the edges of a few bins.",
        "exact",
        {"exact": "At any value", "even": "At evenly spaced values", "quantile": "At quantiles"},
    ),
    Param(
        "n_bins",
        "Bins",
        "How many bins a column has, where cuts are evenly spaced or at quantiles.",
        32,
        low=2,
        high=4096,
        whole=True,
        stops=(2, 4, 8, 10, 16, 32, 64, 128, 256),
    ),
    Param(
        "categories",
        "How categories are split",
        "Into any two sets of levels, into one level and the rest, or into a branch for each level.",
        "subset",
        {"subset": "A set against the rest", "single": "One against the rest", "each": "A branch for each"},
    ),
    Param(
        "correct_levels",
        "Discount categories with many levels",
        "A column with many levels fits any outcome by chance. Past ten levels, it must gain more than that.",
        True,
    ),
    Param(
        "leaf",
        "What a group predicts",
        "Its rows' average or class shares; shares with one row of each class added (Laplace smoothing); "
        "its most common value; or a linear regression on its rows' numeric columns.",
        "average",
        {
            "average": "Its average or rates",
            "smoothed": "Smoothed rates",
            "mode": "Its most common value",
            "linear": "A linear regression",
        },
        choice_tasks={"smoothed": _CLASSES, "mode": _NUMBERS, "linear": _NUMBERS},
    ),
)


@dataclass(frozen=True)
class Recipe:
    """How a model's tree was made, and so how to grow more of it."""

    growth: Growth = field(default_factory=Growth)
    cuts: str = "exact"
    n_bins: int = 32
    leaf: str = "average"
    risk: str = "impurity"

    @classmethod
    def of(cls, data: Dataset, settings: Settings) -> "Recipe":
        chosen = {name: settings[name] for name in Growth.__annotations__ if name in settings}
        if chosen["criterion"] == "auto":
            chosen["criterion"] = "gini" if data.outcome.is_class else "squared_error"
        if chosen["min_samples_leaf"] == "auto":
            chosen["min_samples_leaf"] = _leaf_size(data, settings)
        risk = settings["risk"] if data.outcome.is_class else "impurity"
        leaf, question = settings["leaf"], data.outcome.recast
        if leaf == "average" and question and question.counts_events:
            leaf, risk = "rate", "deviance"
        return cls(Growth(**chosen), settings["cuts"], settings["n_bins"], leaf, risk)

    def code(self, data: Dataset, progress: Progress = quiet) -> CodedTable:
        return CodedTable.of(data.X, data.schema, self.cuts, self.n_bins, progress)


def _leaf_size(data: Dataset, settings: Settings) -> int:
    if settings["leaf"] == "linear":
        return max(3 * (len(linear_columns(data.schema)) + 1), len(data) // 200)
    if settings["prune"] is None:
        return 1
    return max(1, min(7, len(data) // 50), len(data) // 5000, least_working_rows(data))
