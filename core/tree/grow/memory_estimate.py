"""Reserving memory for trees before they are grown, and refusing those that would not fit."""

from core import wording
from core.errors import InputError
from core.runtime.memory import MOST_BYTES, reserve
from core.tree.grow.options import Growth

_ADVICE = "Use fewer trees, a lower depth or more rows in each leaf."
_GROWER_BYTES_PER_ROW = 150
_BYTES_PER_NODE = 80


def require_memory_to_grow(n_rows: int, width: int, growth: Growth, n_at_once: int = 1) -> None:
    """While one tree is grown, every node holds a figure for each class."""
    n_nodes = 2 * growth.most_leaves(n_rows)
    if (size := n_nodes * 8 * width) > MOST_BYTES / 4:
        raise InputError(
            f"One tree could take {_gigabytes(size)} of memory. Use a lower depth or more rows in each leaf."
        )
    reserve("growing", n_at_once * (size + n_nodes * _BYTES_PER_NODE + n_rows * _GROWER_BYTES_PER_ROW))


def require_memory_for(n_trees: int, bytes_each: float, n_copies: int = 1) -> None:
    """Trees vary little in size, so the first ones tell what all would take."""
    if (size := n_trees * bytes_each) > MOST_BYTES:
        raise InputError(f"{n_trees:,} such trees would take about {_gigabytes(size)} of memory. {_ADVICE}")
    reserve("trees", n_copies * size)


def _gigabytes(size: float) -> str:
    return f"{wording.number(size / 1e9, 2)} GB"
