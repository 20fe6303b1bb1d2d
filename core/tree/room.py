"""Refusing an ensemble that would not fit in memory, before it is grown."""

from core import wording
from core.errors import InputError
from core.tree.growth import Growth

MOST_BYTES = 3_000_000_000
_ADVICE = "Use fewer trees, a lower depth or more rows in each leaf."


def require_room_to_grow(n_rows: int, width: int, growth: Growth) -> None:
    """While one tree is grown, every node holds a figure for each class."""
    deepest = 2 ** min(growth.max_depth or 32, 32)
    leaves = min(n_rows // growth.min_samples_leaf, deepest, growth.max_leaf_nodes or n_rows)
    if (size := 2 * leaves * 8 * width) > MOST_BYTES / 4:
        raise InputError(
            f"One tree could take {_gigabytes(size)} of memory. Use a lower depth or more rows in each leaf."
        )


def require_room_for(n_trees: int, bytes_each: float) -> None:
    """Trees vary little in size, so the first ones tell what all would take."""
    if (size := n_trees * bytes_each) > MOST_BYTES:
        raise InputError(f"{n_trees:,} such trees would take about {_gigabytes(size)} of memory. {_ADVICE}")


def _gigabytes(size: float) -> str:
    return f"{wording.number(size / 1e9, 2)} GB"
