"""What a row is: the columns that count it, weight it, tie it to a unit or place it in time. See docs/roles.md."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from core.errors import InputError

Role = Literal["count", "weight", "unit", "time"]
ROLES: tuple[Role, ...] = ("count", "weight", "unit", "time")
Chosen = Mapping[str, str | Sequence[str] | None]
"""By role: its column, or for a unit perhaps several. None switches the role off."""


@dataclass(frozen=True)
class Roles:
    count: str | None = None
    weight: str | None = None
    unit: tuple[str, ...] = ()
    """The rows of a unit agree on all of these."""
    time: str | None = None

    @classmethod
    def of(cls, chosen: Chosen) -> "Roles":
        given: dict[str, Any] = {role: columns_of(value) for role, value in chosen.items() if value}
        return cls(**{role: names if role == "unit" else names[0] for role, names in given.items()})

    def in_force(self) -> dict[str, str | list[str]]:
        """As `Chosen`, without those that no column has."""
        named = {role: columns_of(getattr(self, role)) for role in ROLES}
        return {role: list(names) if names[1:] else names[0] for role, names in named.items() if names}


@dataclass(frozen=True)
class Candidate:
    """A role that detection proposes. If it is not sure the user is asked, and meanwhile the safer reading holds."""

    role: Role
    columns: tuple[str, ...]
    is_applied: bool = True
    is_sure: bool = True


def columns_of(value: str | Sequence[str] | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value or ())


def is_chosen(value: Any) -> bool:
    """Whether untrusted JSON is a `Chosen`."""
    return isinstance(value, dict) and all(
        role in ROLES
        and (
            names is None
            or isinstance(names, str)
            or (role == "unit" and isinstance(names, list) and all(isinstance(name, str) for name in names))
        )
        for role, names in value.items()
    )


def from_arguments(columns: Collection[Any], target: str | None, **given: Any) -> dict[str, Any]:
    """The `Chosen` that a caller's keyword arguments mean: None says nothing, and False switches a role off."""
    chosen: dict[str, Any] = {}
    for role, value in given.items():
        if value is None or value is False:
            chosen |= {} if value is None else {role: None}
            continue
        names = value if role == "unit" and isinstance(value, list | tuple) else [value]
        for name in names:
            if not isinstance(name, str | int):
                raise InputError(f"Give the {role} as the name of one of the table's columns.")
            if str(name) not in map(str, columns):
                raise InputError(f'The table has no column "{name}" to use as the {role}.')
            if str(name) == str(target):
                raise InputError(f'"{name}" is the outcome, so it cannot also be the {role}.')
        chosen[role] = str(names[0]) if len(names) == 1 else [str(name) for name in names]
    return chosen
