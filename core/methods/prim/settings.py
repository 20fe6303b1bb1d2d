"""PRIM's parameters."""

from core.params import Param

MOST_BOXES = 20

PARAMS = (
    Param(
        "direction",
        "Look for",
        "Whether to look for rows where the outcome is unusually high, or unusually low.",
        "high",
        choices={"high": "A high outcome", "low": "A low outcome"},
        main=True,
    ),
    Param(
        "min_support",
        "Smallest box (share of rows)",
        "Peeling stops before a box holds less than this share of all rows (least support).",
        0.05,
        low=0,
        high=1,
        stops=(0.001, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5),
    ),
    Param(
        "peel_alpha",
        "Peel size",
        "The share of the box's rows that one step removes (alpha). Small peels are more patient.",
        0.05,
        low=0.001,
        high=0.5,
        stops=(0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3),
    ),
    Param(
        "max_boxes",
        "Most boxes",
        "After each box the search goes on among the rows left, until no further box stands out (covering).",
        3,
        low=1,
        high=MOST_BOXES,
        whole=True,
        stops=(1, 2, 3, 4, 5, 6, 8, 10),
    ),
    Param("paste", "Widen afterwards", "Widen the peeled box wherever that costs nothing (pasting).", True),
    Param(
        "simplify",
        "Drop needless limits",
        "Leave out each limit that could well be chance (a quasi-p above 0.05), the weakest first.",
        True,
    ),
)
