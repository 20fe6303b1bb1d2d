"""The methods by name. Each is imported when first asked for, so that a page loads only its own."""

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
