"""Gradient boosting's parameters, and the recipe that they make for a table."""

from dataclasses import replace

from core.data.dataset import Dataset
from core.methods.boosting.losses import LOG_LOSS, NAMES, Loss
from core.methods.boosting.run import Recipe, n_scores
from core.params import Param, Settings
from core.tree.grow.options import Growth
from core.tree.settings import MAX_DEPTH, MAX_LEAF_NODES, MIN_SAMPLES_LEAF, MIN_SAMPLES_SPLIT

_LOSS_LABELS = ("Squared error", "Absolute error", "Huber", "Quantile", "Poisson", "Log loss", "Exponential")
FEWEST_FOR_VALIDATION = 2_000
_LEAST_BINS, _MOST_BINS = 32, 255
_CHEAP_BINS, _ROWS_A_BIN = 8_192, 32

PARAMS = (
    Param(
        "learning_rate",
        "Learning rate",
        "The share of each tree's correction that is applied. Smaller steps need more trees, and fit better.",
        0.1,
        low=0.0001,
        high=1,
        stops=(0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1),
        main=True,
    ),
    replace(
        MAX_LEAF_NODES,
        label="Leaves per tree",
        help="With two leaves each column acts on its own; more let columns act together. "
        "Automatic grows with the table, up to 31, or follows the depth if that is limited.",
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
        "n_estimators",
        "Most stages",
        "Each stage adds a tree, or with more than two classes a tree for each. "
        "Automatic is 1,000 if the number is chosen, and otherwise 100.",
        "auto",
        {"auto": "Automatic"},
        low=1,
        high=20_000,
        whole=True,
        stops=(1, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000),
    ),
    Param(
        "subsample",
        "Share of rows for each tree",
        "Below 1, each stage draws its own rows at random (stochastic boosting).",
        1.0,
        low=0.01,
        high=1,
        stops=(0.1, 0.25, 0.5, 0.75, 1),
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
        help="No split may leave a smaller leaf. Automatic grows with the table, up to 20.",
        stops=(1, 2, 5, 10, 20, 50, 100, 200),
    ),
    MIN_SAMPLES_SPLIT,
    Param(
        "max_bins",
        "Bins",
        "Numbers and dates are cut only at the edges of this many bins of about equal counts. "
        f"Automatic is {_MOST_BINS}, or as few as {_LEAST_BINS} on few rows of many columns or classes.",
        "auto",
        {"auto": "Automatic"},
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
    rate, subsample = float(settings["learning_rate"]), float(settings["subsample"])
    return Recipe(loss, growth, rate, subsample, settings["init"] == "zero", _bins(data, settings), seed)


def _bins(data: Dataset, settings: Settings) -> int:
    """A split costs its bins as well as its rows, and many bins of a few rows each do not cut any better."""
    if settings["max_bins"] != "auto":
        return settings["max_bins"]
    cheap = _CHEAP_BINS // (len(data.schema) * n_scores(data))
    return min(max(cheap, len(data) // _ROWS_A_BIN, _LEAST_BINS), _MOST_BINS)
