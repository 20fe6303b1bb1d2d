"""Column names as the options of a narrow picker, which shows only the start of each."""

from collections import defaultdict
from collections.abc import Sequence
from os.path import commonprefix

SHOWN = 20
"""How many characters a closed picker has room for."""


def told_apart(names: Sequence[str]) -> dict[str, str]:
    """A label for each name. Long names that begin alike, as survey questions do, lead with what differs."""
    labels = {name: name for name in names}
    _lead_with_difference(list(labels), 0, labels)
    return labels


def _lead_with_difference(names: list[str], start: int, labels: dict[str, str]) -> None:
    by_opening = defaultdict(list)
    for name in names:
        by_opening[name[start : start + SHOWN - 2]].append(name)
    for alike in by_opening.values():
        if len(alike) == 1 or max(map(len, alike)) - start <= SHOWN:
            continue
        shared = commonprefix(alike)  # noqa: RUF071 - These are not paths.
        last_word = 1 + max(map(shared.rfind, " _.[("))
        cut = last_word if len(shared) - last_word < SHOWN // 2 else len(shared)
        labels |= {name: f"…{name[cut:].lstrip()} ({name[:cut].rstrip()}…)" for name in alike if name[cut:]}
        _lead_with_difference(alike, cut, labels)
