"""The limits on a tree's size. Each method that grows trees adapts their defaults and words."""

import math

from core.params import Param

MAX_DEPTH = Param(
    "max_depth",
    "Most questions in a row",
    "How many splits may lie between the top of a tree and a leaf (its depth).",
    None,
    {None: "No limit"},
    low=1,
    high=math.inf,
    whole=True,
    stops=(1, 2, 3, 4, 6, 8, 12, 20),
)
MAX_LEAF_NODES = Param(
    "max_leaf_nodes",
    "Most leaves in a tree",
    "With a limit, each tree makes its most useful splits first.",
    None,
    {None: "No limit"},
    low=2,
    high=math.inf,
    whole=True,
    stops=(2, 4, 8, 16, 32, 64, 256, 1024),
)
MIN_SAMPLES_LEAF = Param(
    "min_samples_leaf",
    "Fewest rows in a leaf",
    "No split may leave a smaller leaf.",
    "auto",
    {"auto": "Automatic"},
    low=1,
    high=math.inf,
    whole=True,
    stops=(1, 2, 3, 5, 10, 20, 50, 100),
)
MIN_SAMPLES_SPLIT = Param(
    "min_samples_split",
    "Fewest rows to split",
    "A smaller group is not split again.",
    2,
    low=2,
    high=math.inf,
    whole=True,
    stops=(2, 5, 10, 20, 50, 100, 200, 500, 1000),
)
