"""Gradient boosting's parameters, and the recipe that they make for a table."""

import math

from core.data.dataset import Dataset
from core.methods.boosting.losses import NAMES, Loss
from core.methods.boosting.run import Recipe
from core.params import Param, Settings
from core.tree.growth import Growth

_LOSS_LABELS = ("Squared error", "Absolute error", "Huber", "Quantile", "Log loss", "Exponential")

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
    Param(
        "max_leaf_nodes",
        "Leaves a tree",
        "With two leaves each column acts on its own; more let columns act together. "
        "Automatic grows with the table, up to 31, or follows the depth if that is limited.",
        "auto",
        {"auto": "Automatic", None: "No limit"},
        low=2,
        high=math.inf,
        whole=True,
        stops=(2, 3, 4, 6, 8, 12, 16, 31, 64, 128),
        main=True,
    ),
    Param(
        "loss",
        "Loss",
        "What the trees work to lower. Absolute and Huber losses resist outliers; "
        "the exponential loss is AdaBoost's. Automatic is squared error or log loss.",
        "auto",
        {"auto": "Automatic", **dict(zip(NAMES, _LOSS_LABELS, strict=True))},
        main=True,
        choice_tasks=dict.fromkeys(NAMES[:4], "regression") | dict.fromkeys(NAMES[4:], "classification"),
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
        "Trees are added while the loss falls on training rows that are set aside for that. Automatic uses a "
        "validation part, but cross-validates under 2,000 rows, where so small a part would mislead.",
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
    Param(
        "max_depth",
        "Most questions in a row",
        "How many splits may lie between the top of a tree and a leaf (its depth).",
        None,
        {None: "No limit"},
        low=1,
        high=math.inf,
        whole=True,
        stops=(1, 2, 3, 4, 6, 8, 10),
    ),
    Param(
        "min_samples_leaf",
        "Fewest rows in a leaf",
        "No split may leave a smaller leaf. Automatic grows with the table, up to 20.",
        "auto",
        {"auto": "Automatic"},
        low=1,
        high=math.inf,
        whole=True,
        stops=(1, 2, 5, 10, 20, 50, 100, 200),
    ),
    Param(
        "min_samples_split",
        "Fewest rows to split",
        "A smaller group is not split again.",
        2,
        low=2,
        high=math.inf,
        whole=True,
        stops=(2, 5, 10, 20, 50, 100, 200, 500),
    ),
    Param(
        "max_bins",
        "Bins",
        "Numbers and dates are cut only at the edges of this many bins of about equal counts.",
        255,
        low=2,
        high=255,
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
    return Recipe(loss, growth, rate, subsample, settings["init"] == "zero", settings["max_bins"], seed)
