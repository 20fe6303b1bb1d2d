"""Gradient boosting's parameters, and the recipe that they make for a table."""

import math
from dataclasses import replace

from core.data.dataset import Dataset
from core.methods.boosting.losses import LOG_LOSS, NAMES, Loss
from core.methods.boosting.run import Recipe, n_scores
from core.methods.boosting.tuning import MOST_TUNED_ROWS
from core.params import Param, Settings
from core.tree.grow.options import Growth
from core.tree.settings import MAX_DEPTH, MAX_LEAF_NODES, MIN_SAMPLES_LEAF, MIN_SAMPLES_SPLIT

_LOSS_LABELS = ("Squared error", "Absolute error", "Huber", "Quantile", "Poisson", "Log loss", "Exponential")
FEWEST_FOR_VALIDATION = 2_000
_LEAST_BINS, _MOST_BINS = 32, 255
_CHEAP_BINS, _ROWS_A_BIN = 8_192, 32
_AUTOMATIC = {"auto": "Automatic"}
_UNTUNED = {"learning_rate": 0.1, "subsample": 1.0, "max_features": 1.0, "l2_regularization": 0.0}

PARAMS = (
    Param(
        "learning_rate",
        "Learning rate",
        "The share of each tree's correction that is applied. Smaller steps need more trees, and fit better. "
        "Automatic is 0.1, or the rate that suits the size of tree that is chosen.",
        "auto",
        _AUTOMATIC,
        low=0.0001,
        high=1,
        stops=(0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1),
        main=True,
    ),
    replace(
        MAX_LEAF_NODES,
        label="Leaves per tree",
        help="With two leaves each column acts on its own; more let columns act together. "
        "Automatic tries several sizes on a small table. Otherwise it grows with the table, up to 31, or follows "
        "the depth if that is limited.",
        default="auto",
        choices={"auto": "Automatic", None: "No limit"},
        stops=(2, 3, 4, 6, 8, 12, 16, 31, 64, 128),
        main=True,
    ),
    Param(
        "loss",
        "Loss",
        "What the trees work to lower. Absolute and Huber losses resist outliers; Poisson suits counts and rates; "
        "the exponential loss is AdaBoost's. Automatic is squared error or log loss.",
        "auto",
        {"auto": "Automatic", **dict(zip(NAMES, _LOSS_LABELS, strict=True))},
        main=True,
        choice_tasks=dict.fromkeys(NAMES[:LOG_LOSS], "regression")
        | dict.fromkeys(NAMES[LOG_LOSS:], "classification"),
    ),
    Param(
        "alpha",
        "Quantile",
        "The quantile that the quantile loss predicts. For Huber's, the share of errors that count in full.",
        0.9,
        low=0.001,
        high=0.999,
        stops=(0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95),
        task="regression",
    ),
    Param(
        "early_stopping",
        "Choose the number of trees",
        "Trees are added while the loss falls on rows that are set aside for that. Automatic uses a "
        f"validation part, but cross-validates under {FEWEST_FOR_VALIDATION:,} rows, where so small a part "
        "would mislead.",
        "auto",
        {
            "auto": "Automatic",
            True: "On a validation part",
            "cv": "By cross-validation",
            False: "Use them all",
        },
    ),
    Param(
        "tune",
        "Try several sizes of tree",
        "Where the trees' leaves, depth and number are all left as they are, this chooses the other automatic "
        f"settings too. On up to {MOST_TUNED_ROWS:,} rows it tries 16, 6 and 2 leaves, and keeps the best. "
        "Switched off, the fit is several times quicker.",
        True,
    ),
    Param(
        "n_estimators",
        "Most stages",
        "Each stage adds a tree, or with more than two classes a tree for each. "
        "Automatic is 1,000 if the number is chosen, and otherwise 100.",
        "auto",
        _AUTOMATIC,
        low=1,
        high=20_000,
        whole=True,
        stops=(1, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000),
    ),
    Param(
        "subsample",
        "Share of rows for each tree",
        "Below 1, each stage draws its own rows at random (stochastic boosting). "
        "Automatic is 1, unless sizes of tree are tried.",
        "auto",
        _AUTOMATIC,
        low=0.01,
        high=1,
        stops=(0.1, 0.25, 0.5, 0.75, 1),
    ),
    Param(
        "max_features",
        "Share of columns for each split",
        "Below 1, each split may choose only among columns drawn at random. "
        "Automatic is 1, unless sizes of tree are tried.",
        "auto",
        _AUTOMATIC,
        low=0.001,
        high=1,
        stops=(0.1, 0.25, 0.5, 0.75, 1),
    ),
    Param(
        "splitter",
        "Cuts tried",
        "A few cuts of each number, placed at random, give smoother curves than the best of all. "
        "Automatic tries them all, unless trees of two leaves are chosen.",
        "auto",
        _AUTOMATIC | {"best": "All", "random": "A few at random"},
    ),
    Param(
        "l2_regularization",
        "Penalty on corrections",
        "Draws the corrections of small leaves toward zero. For squared error it acts as this many more rows "
        "in each leaf that need no correction. Automatic is 0, unless the settings are tuned.",
        "auto",
        _AUTOMATIC,
        low=0,
        high=math.inf,
        stops=(0, 1, 3, 10, 30, 100),
    ),
    Param(
        "init",
        "Start from",
        "The prediction before the first tree.",
        "constant",
        {"constant": "The best constant", "zero": "Zero"},
    ),
    replace(MAX_DEPTH, stops=(1, 2, 3, 4, 6, 8, 10)),
    replace(
        MIN_SAMPLES_LEAF,
        help="No split may leave a smaller leaf. Automatic grows with the table, up to 20, or is 1 to 5 "
        "where the settings are tuned.",
        stops=(1, 2, 5, 10, 20, 50, 100, 200),
    ),
    MIN_SAMPLES_SPLIT,
    Param(
        "max_bins",
        "Bins",
        "Numbers and dates are cut only at the edges of this many bins of about equal counts. "
        f"Automatic is {_MOST_BINS}, or as few as {_LEAST_BINS} on few rows of many columns or classes.",
        "auto",
        _AUTOMATIC,
        low=2,
        high=_MOST_BINS,
        whole=True,
        stops=(4, 16, 32, 64, 128, 255),
    ),
)


def recipe_for(data: Dataset, settings: Settings, seed: int) -> Recipe:
    leaves, leaf_size, depth = settings["max_leaf_nodes"], settings["min_samples_leaf"], settings["max_depth"]
    if leaves == "auto":
        leaves = 2 ** min(depth, 10) if depth else min(max(round(len(data) ** 0.5 / 3), 4), 31)
    if leaf_size == "auto":
        leaf_size = min(max(len(data) // 40, 1), 20)
    growth = Growth("squared_error", depth, leaves, leaf_size, settings["min_samples_split"])
    loss = Loss.of(settings["loss"], settings["alpha"], data)
    rate, subsample, share, l2 = (
        plain if settings[name] == "auto" else float(settings[name]) for name, plain in _UNTUNED.items()
    )
    from_zero, random_cuts = settings["init"] == "zero", settings["splitter"] == "random"
    return Recipe(
        loss, growth, rate, subsample, share, l2, random_cuts, from_zero, _bins(data, settings), seed
    )


def _bins(data: Dataset, settings: Settings) -> int:
    """A split costs its bins as well as its rows, and many bins of a few rows each do not cut any better."""
    if settings["max_bins"] != "auto":
        return settings["max_bins"]
    cheap = _CHEAP_BINS // (len(data.schema) * n_scores(data))
    return min(max(cheap, len(data) // _ROWS_A_BIN, _LEAST_BINS), _MOST_BINS)
