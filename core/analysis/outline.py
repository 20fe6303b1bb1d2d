"""What the user has changed in a report's outline. Whatever is left empty follows the findings."""

from collections.abc import Sequence
from typing import Any, TypedDict

DRIVER = "driver:"
"""Followed by a column's name, it is the key of that driver's part."""


class PartEdits(TypedDict, total=False):
    heading: str
    note: str
    shown: bool


class Outline(TypedDict, total=False):
    title: str
    recommendation: str
    order: list[str]
    """The keys of the parts. It may name some that the findings no longer have, and lack new ones."""
    parts: dict[str, PartEdits]


def is_outline(value: dict[str, Any]) -> bool:
    """For JSON from a file."""
    return (
        _is_typed(value, {"title": str, "recommendation": str, "order": list, "parts": dict})
        and all(isinstance(key, str) for key in value.get("order", ()))
        and all(_is_typed(part, PartEdits.__annotations__) for part in value.get("parts", {}).values())
    )


def ordered(keys: Sequence[str], order: Sequence[str]) -> list[str]:
    """`keys` in the user's `order`. One that it lacks follows the key that precedes it in `keys`."""
    arranged = [key for key in dict.fromkeys(order) if key in keys]
    for place, key in enumerate(keys):
        if key not in arranged:
            arranged.insert(arranged.index(keys[place - 1]) + 1 if place else 0, key)
    return arranged


def _is_typed(value: Any, types: dict[str, type]) -> bool:
    return isinstance(value, dict) and all(type(member) is types.get(name) for name, member in value.items())
