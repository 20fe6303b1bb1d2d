"""A forest's parameters, and what their named values mean for a table."""

import math
from dataclasses import replace

from core.data.dataset import Dataset
from core.errors import InputError
from core.params import Param, Settings
from core.questions.leaf_size import least_averaged_rows
from core.tree.grow.options import Growth
from core.tree.settings import MAX_DEPTH, MAX_LEAF_NODES, MIN_SAMPLES_LEAF, MIN_SAMPLES_SPLIT

_ROWS_FOR_FULL_TREES = 100_000

_MAX_FEATURES = Param(
    "max_features",
    "Columns tried per split",
    "Each split may choose only among this many columns, drawn at random. Fewer make the trees less alike, "
    "but each one weaker. Automatic tries a few numbers, and takes the one that best predicts the rows that "
    "trees left out. "
    "A fraction up to 1.0 is a share of the columns.",
    "auto",
    {"auto": "Automatic", "sqrt": "Square root", "third": "A third", "log2": "Logarithm", None: "All"},
    low=0.001,
    high=math.inf,
    stops=(1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50),
    main=True,
)
_TREES = Param(
    "n_estimators",
    "Trees",
    "More trees steady the average. They never overfit; they only take longer.",
    100,
    low=1,
    high=5000,
    whole=True,
    stops=(1, 2, 3, 5, 10, 25, 50, 100, 200, 300, 500, 1000),
    main=True,
)
_VOTING = Param(
    "voting",
    "Combine the trees by",
    "Average each tree's probabilities, or give each tree one vote for its most likely class. "
    "The two differ only where leaves hold a mix of classes.",
    "average",
    {"average": "Averaging", "majority": "Majority vote"},
    task="classification",
)
_GROWTH = (
    replace(
        MIN_SAMPLES_LEAF,
        help="Larger leaves give smoother, smaller trees. Automatic takes the size that best predicts the rows "
        "that trees left out.",
    ),
    replace(MAX_DEPTH, help="The greatest depth of each tree. Averaging works best on deep trees."),
    MAX_LEAF_NODES,
    MIN_SAMPLES_SPLIT,
    Param(
        "subsample",
        "Rows drawn per tree",
        "How many rows each tree draws, with replacement, as a share of all rows. "
        "Automatic is 1, or 2 in a wholly automatic forest of an outcome with little noise.",
        "auto",
        {"auto": "Automatic"},
        low=0.01,
        high=2,
        stops=(0.1, 0.25, 0.5, 0.75, 1.0, 2.0),
    ),
    Param(
        "criterion",
        "How splits are scored",
        "The measure of how mixed a group is (impurity). Automatic is squared error for a number, and for classes "
        "Gini, or entropy in a wholly automatic forest of two classes.",
        "auto",
        {"auto": "Automatic", "gini": "Gini", "entropy": "Entropy", "squared_error": "Squared error"},
        choice_tasks={"gini": "classification", "entropy": "classification", "squared_error": "regression"},
    ),
)
_TUNE = Param(
    "tune",
    "Tune the automatic settings",
    "Small trial forests choose whatever is left automatic. Switched off, the textbook's settings hold: the "
    "smallest leaves, and in a forest the square root of the columns, or a third of them for a number.",
    True,
)
BAGGING_PARAMS = (_TREES, replace(_VOTING, main=True), *_GROWTH, _TUNE)
FOREST_PARAMS = (_TREES, _MAX_FEATURES, _VOTING, *_GROWTH, _TUNE)


def columns_tried(asked: str | float | None, data: Dataset) -> int:
    """`max_features` as a count. "auto" gives the textbook's: the square root, or a third for a number."""
    n_columns = len(data.schema)
    if asked == "auto":
        asked = "sqrt" if data.outcome.is_class else "third"
    if asked is None or isinstance(asked, str):
        named = {"sqrt": math.isqrt(n_columns), "third": n_columns // 3, "log2": int(math.log2(n_columns))}
        return n_columns if asked is None else max(named[asked], 1)
    if isinstance(asked, float) and asked <= 1:
        return max(int(asked * n_columns + 1e-9), 1)
    if asked % 1:
        raise InputError(
            f"{_MAX_FEATURES.label} (max_features) must be a whole number or at most 1, not {asked}."
        )
    return min(int(asked), n_columns)


def least_leaf(data: Dataset) -> int:
    """The smallest automatic leaf, which keeps a forest's memory level as the table grows."""
    # Trees for a few classes stop early, at pure leaves, and so take less; a leaf of many classes takes more.
    cost = max(data.outcome.width / 12, 0.5) if data.outcome.is_class else 1
    return max(math.ceil(len(data) / _ROWS_FOR_FULL_TREES * cost), least_averaged_rows(data))


def growth_of(data: Dataset, settings: Settings, n_tried: int) -> Growth:
    leaf = least_leaf(data) if settings["min_samples_leaf"] == "auto" else settings["min_samples_leaf"]
    limits = {name: settings[name] for name in ("max_depth", "max_leaf_nodes", "min_samples_split")}
    criterion = "entropy" if settings["criterion"] == "entropy" else "gini"
    return Growth(criterion, min_samples_leaf=leaf, max_features=n_tried, **limits)
