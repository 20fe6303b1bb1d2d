"""Changing choices from the Data page, which keeps its place while it does."""

from collections.abc import Mapping
from typing import Any

from ui.shell import state
from ui.widgets import controls

SELECTED = "data.column"


def choose(**changes: Any) -> None:
    selected = controls.view(SELECTED)
    state.choose(**changes)
    controls.set_view(SELECTED, selected)


def reading() -> dict[str, Any]:
    """A link may give None for a choice that is left to the reader."""
    return {name: value for name, value in state.analysis().choices.reading.items() if value is not None}


def reread(**overrides: Any) -> None:
    """Change some reading choices. None, or an empty list, leaves one to the reader again."""
    merged = reading() | overrides
    choose(reading={name: value for name, value in merged.items() if value not in (None, [], {})})


def reread_columns(choice: str, values: dict[str, Any]) -> None:
    """Change a reading choice that is made column by column."""
    merged = reading().get(choice, {}) | values
    reread(**{choice: {name: value for name, value in merged.items() if value}})


def mean(chosen: Mapping[str, bool | list[str]]) -> None:
    """Undo or apply the meaning of some columns, or give their levels an order."""
    choose(meanings={**state.analysis().choices.meanings, **chosen})
