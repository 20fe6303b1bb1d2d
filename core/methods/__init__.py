"""The methods by name. Each is imported when first asked for, so that a page loads only its own."""

from dataclasses import replace
from importlib import import_module

from core import wording
from core.errors import InputError
from core.model import Method

_HOMES = {
    "tree": "cart",
    "bagging": "forest",
    "forest": "forest",
    "adaboost": "adaboost",
    "boosting": "boosting",
    "prim": "prim",
    "mars": "mars",
    "hme": "hme",
}
NAMES = tuple(_HOMES)


def get(name: str) -> Method:
    """The `Method` that its home module declares under the upper-case name."""
    if name not in _HOMES:
        raise InputError(f"There is no method {name!r}. The methods are {wording.listing(NAMES)}.")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name.upper())


def quick(name: str) -> Method:
    """As `get`, but untuned by default: for work that cross-fits the method only as a reference."""
    method = get(name)
    return replace(
        method, params=[replace(p, default=False) if p.name == "tune" else p for p in method.params]
    )
