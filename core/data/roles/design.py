"""The one place where roles are applied: from a table's rows to cases, with their weights, groups and times."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats, Ints, Mask
from core.data.roles import Roles
from core.data.row_hashes import are_near_misses_common, duplicate_groups
from core.data.schema import Column, finite_numbers, kind_of
from core.errors import InputError

MOST_REPEATED = 100_000
"""Up to this many cases, a count repeats its row. Past it, a row is cut into weighted pieces."""
LEAST_UNITS, LEAST_PERIODS = 10, 20
"""What a panel needs to be divided by unit, and by time."""
_PIECES, _PIECES_A_ROW = 4_000, 10
_MOST_CASES = 2**53


@dataclass(frozen=True, eq=False)
class Design:
    """Each array has an entry for each of `rows`. `Dataset` says what they mean."""

    roles: Roles
    rows: Ints
    """Places in the table. A count repeats them, and a weight of zero drops them."""
    weights: Floats | None = None
    counted: bool = False
    groups: Ints | None = None
    times: Ints | None = None
    series: Ints | None = None

    @classmethod
    def of(cls, frame: pd.DataFrame, known: Ints, roles: Roles) -> "Design":
        """`known` are the places of the rows that have an outcome."""
        _require_one_role_each(roles)
        if roles.count is not None and roles.weight is not None:
            raise InputError("A table can have a count or a weight, but not both. Switch one of them off.")
        if roles.count is not None:
            design = cls(roles, *_cases(known, _amounts(frame[roles.count], known, "count")))
        elif roles.weight is not None:
            weights = _amounts(frame[roles.weight], known, "weight")
            rows, weights = known[weights > 0], weights[weights > 0] / weights.max()
            design = cls(roles, rows, weights / weights.mean() if np.ptp(weights) else None)
        else:
            design = cls(roles, known)
        return design._linked(frame)

    @property
    def withheld(self) -> dict[str, str]:
        """The columns that their role keeps from being predictors, each with that role.

        The few units of a long panel are predictors, and so are the few periods of a short one.
        """
        roles = self.roles
        unit = roles.unit[0] if len(roles.unit) == 1 and self.groups is not None else None
        time = roles.time if self.times is not None else None
        named = {"count": roles.count, "weight": roles.weight, "unit": unit, "time": time}
        return {name: role for role, name in named.items() if name is not None}

    def is_every_row(self, n_rows: int) -> bool:
        """Whether the cases are just the table's rows."""
        return len(self.rows) == n_rows and (self.roles.count is None or bool(np.diff(self.rows).all()))

    def with_copies(self, content: list[Floats]) -> "Design":
        """With the copies of a row as groups, unless a role already ties rows together or says why they repeat."""
        if self.groups is not None or self.times is not None or self.counted:
            return self
        groups = duplicate_groups(columns := [*content, *self.keys()])
        # A survey's weight follows from its strata, so its rows agree more often than independent columns would.
        if groups is not None and self.weights is not None and are_near_misses_common(columns):
            return self
        return replace(self, groups=groups)

    def keys(self) -> list[Floats]:
        """What tells rows apart besides their cells, whatever the scale of the weights."""
        ranks = None if self.weights is None else np.unique(self.weights, return_inverse=True)[1]
        return [each.astype(np.float64) for each in (ranks, self.groups, self.times) if each is not None]

    def take(self, order: Ints) -> "Design":
        parts = {name: getattr(self, name) for name in ("rows", "weights", "groups", "times", "series")}
        return replace(self, **{name: part[order] for name, part in parts.items() if part is not None})

    def _linked(self, frame: pd.DataFrame) -> "Design":
        roles = self.roles
        units = unit_numbers(frame, self.rows, roles.unit) if roles.unit else None
        times = (
            None
            if roles.time is None
            else pd.factorize(moments_of(frame[roles.time].take(self.rows)), sort=True)[0]
        )
        if units is None or times is None:
            return replace(self, groups=units, times=times)
        if times.max() + 1 < LEAST_PERIODS:
            return replace(self, groups=units)
        return replace(
            self, groups=units if units.max() + 1 >= LEAST_UNITS else None, times=times, series=units
        )


def _require_one_role_each(roles: Roles) -> None:
    seen: dict[str, str] = {}
    for role, name in roles.in_force().items():
        if isinstance(name, str) and seen.setdefault(name, role) != role:
            raise InputError(f'"{name}" cannot be both the {seen[name]} and the {role}.')


def _amounts(column: pd.Series, known: Ints, role: str) -> Floats:
    """A count or a weight for each of the `known` rows."""
    refusal = f'"{column.name}" cannot be the {role}:'
    if kind_of(column) != "number":
        held = "dates" if kind_of(column) == "date" else "text"
        raise InputError(f"{refusal} it holds {held}, and a {role} is a number.")
    values = finite_numbers(column)[known]

    def refuse(is_wrong: Mask, what: str, advice: str) -> None:
        if is_wrong.any():
            rows, first = wording.count(is_wrong.sum(), "row"), known[is_wrong.argmax()] + 1
            raise InputError(f"{refusal} it is {what} in {rows}, first in row {first:,}. {advice}")

    refuse(np.isnan(values), "missing", f"Fill it in; a {role} of 0 leaves a row out.")
    refuse(values < 0, "negative", f"A {role} is 0 or more.")
    if role == "count":
        refuse(values % 1 > 0, "not a whole number", "For fractions, make it the weight.")
        if values.sum() > _MOST_CASES:
            raise InputError(f"{refusal} it adds up to more cases than can be counted exactly.")
    if not values.any():
        raise InputError(f"{refusal} it is 0 in every row that has an outcome.")
    return values


def _cases(known: Ints, counts: Floats) -> tuple[Ints, Floats | None, bool]:
    """Each row as often as it counts, or else in pieces of multinomial sizes, so that folds divide its cases."""
    known, counts = known[counts > 0], counts[counts > 0]
    if counts.sum() <= max(MOST_REPEATED, len(counts)):
        return np.repeat(known, counts.astype(np.intp)), None, False
    step = int(np.clip(MOST_REPEATED // len(counts), 1, _PIECES_A_ROW))
    n_pieces = np.minimum(np.ceil(counts / counts.sum() * _PIECES / step) * step, counts).astype(np.intp)
    sizes, ends = np.repeat(counts / n_pieces, n_pieces), n_pieces.cumsum()
    rng, cut = np.random.default_rng(0), np.flatnonzero((n_pieces > 1) & (n_pieces < counts))
    for row in cut[np.argsort(counts[cut], kind="stable")]:
        n = n_pieces[row]
        sizes[ends[row] - n : ends[row]] = 1 + rng.multinomial(int(counts[row]) - n, np.full(n, 1 / n))
    return np.repeat(known, n_pieces), sizes, True


def unit_numbers(frame: pd.DataFrame, rows: Ints, names: tuple[str, ...]) -> Ints:
    """Each row's unit, from 0. A row with none of these cells filled in is a unit of its own."""
    cells = frame[list(names)].take(rows)
    units = cells.groupby(list(names), dropna=False, observed=True).ngroup().to_numpy()
    units = np.unique(np.where(cells.isna().all(axis=1), len(rows) + rows, units), return_inverse=True)[1]
    if not units.any():
        named = wording.listing([f'"{name}"' for name in names])
        raise InputError(
            f"{named} cannot be the unit: all rows would be one unit, leaving no other to check the results on."
        )
    return units


def moments_of(values: pd.Series) -> Floats:
    """A time column as numbers: its own, or seconds since 1970."""
    refusal = f'"{values.name}" cannot be the time:'
    if kind_of(values) == "category":
        try:
            values = pd.to_datetime(values.astype("string"), format="ISO8601")
        except (ValueError, TypeError) as error:
            raise InputError(f"{refusal} it holds text, and a time is a date or a number.") from error
    moments = Column("", 0, kind_of(values), unit=1).encode(values)
    if n_missing := np.isnan(moments).sum():
        raise InputError(f"{refusal} it is missing in {wording.count(n_missing, 'row')}.")
    if not np.ptp(moments):
        raise InputError(f"{refusal} it is the same in every row.")
    return moments
