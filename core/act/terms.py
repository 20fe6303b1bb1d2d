"""What an action costs and earns, as the user gave it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from numbers import Real
from typing import Any

from core import methods, wording
from core.errors import InputError

LARGEST = 1e15
LONGEST_CURRENCY = 8
MODELS = ("linear", *methods.NAMES)
AMOUNTS = ("cost", "gain", "value", "success", "budget")
AMONG = ("all", "open", "latest")
"""Every row; those with no outcome yet; each unit's latest."""

Costs = Mapping[str, Mapping[str, float]]
"""By the label of the true class, then by that of the class decided on."""


@dataclass(frozen=True)
class Terms:
    """Acting on a row earns `success * gain * (its value, if a column is named) * its outcome - cost`."""

    cost: float = 10
    gain: float = 50
    value: str | None = None
    success: float = 1
    budget: float | None = None
    fewer: bool | None = None
    """With two arms: whether the gain is for a lower outcome. None leaves it to the outcome's name."""
    model: str | None = None
    """None for the best."""
    among: str = "all"
    costs: Costs | None = None
    """Of deciding between classes. A pair that is left out costs 0 if it is right, and else 1."""
    currency: str | None = None
    """None takes one from the table."""
    is_example: bool = False
    """Whether the user has yet to give an amount. A report leaves such a plan out."""

    def __post_init__(self) -> None:
        amounts = {"cost": "The cost", "gain": "The worth of a success", "success": "The success rate"}
        for name, what in (amounts | ({} if self.budget is None else {"budget": "The budget"})).items():
            object.__setattr__(self, name, _amount(getattr(self, name), what))
        if self.success > 1:
            raise InputError(f"The success rate is a share from 0 to 1, not {wording.number(self.success)}.")
        if not isinstance(self.value, str | None):
            raise InputError(f"The value must be a column's name, not {self.value!r}.")
        if self.currency is not None and not (
            isinstance(self.currency, str) and len(self.currency) <= LONGEST_CURRENCY
        ):
            raise InputError("The currency must be a sign or a short code, such as $ or CHF.")
        for name, kinds in (("fewer", bool | None), ("is_example", bool)):
            if not isinstance(getattr(self, name), kinds):
                raise InputError(f"{name} must be True or False, not {getattr(self, name)!r}.")
        for name, allowed in (("model", (None, *MODELS)), ("among", AMONG)):
            if getattr(self, name) not in allowed:
                options = wording.listing([repr(each) for each in allowed], "or")
                raise InputError(f"{name} must be {options}, not {getattr(self, name)!r}.")
        if self.costs is not None:
            object.__setattr__(self, "costs", checked_costs(self.costs))

    @classmethod
    def parse(cls, given: Any) -> "Terms":
        """From a file, where anything may be wrong."""
        if not isinstance(given, dict) or not given.keys() <= {each.name for each in fields(cls)}:
            raise InputError("The terms of the plan cannot be read.")
        return cls(**given)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def checked_costs(costs: Any) -> dict[str, dict[str, float]]:
    if not isinstance(costs, Mapping) or not all(isinstance(row, Mapping) for row in costs.values()):
        raise InputError("The table of costs must give, for each true class, the cost of each decision.")
    return {
        wording.label(true): {
            wording.label(decided): _amount(cost, f'The cost of taking "{true}" for "{decided}"', -LARGEST)
            for decided, cost in row.items()
        }
        for true, row in costs.items()
    }


def _amount(value: Any, what: str, least: float = 0) -> float:
    number: Any = value
    if isinstance(value, bool) or not isinstance(value, Real) or number != number:
        raise InputError(f"{what} must be a number, not {value!r}.")
    if abs(number) > LARGEST:
        raise InputError(f"{what} is too large. Give it in larger units.")
    if number < least:
        raise InputError(f"{what} cannot be negative. It is {wording.number(float(number))}.")
    return float(number)
