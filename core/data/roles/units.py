"""Finding a unit: by a column that names it, or by several on which its rows agree."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.data.roles import Candidate, names
from core.data.roles.design import LEAST_UNITS, unit_numbers
from core.data.roles.pilot import Pilot, correlation, n_pairs, n_repeats
from core.data.roles.series import occasions
from core.data.screening.unusable import is_measure, why_unusable

_LEAST_UNNAMED = 20
"""Without a name or a panel to say otherwise, fewer levels make a predictor."""
_MOST_MEAN_ROWS = 30
_LEAST_REPEATED, _LEAST_REPEATED_NAMED = 0.3, 0.05
"""Of all rows: those that belong to the unit of an earlier one."""
_DETAILED, _MOST_DETAILED, _MOST_SEEDS = 0.08, 12, 6
"""A column is detailed if two rows agree on it less often than the first of these."""
_LEAST_AGREED = 0.1
"""Of all columns. In a wide table some few are bound to go together, as parts do with their sum."""
_REDUNDANT = 0.9
_BEYOND_CHANCE = 5


def identified(pilot: Pilot) -> Iterator[Candidate]:
    """Named columns first, then those that other columns are constant within, then those with the most units."""
    traits_of = {name: _traits(pilot, name) for name in pilot.columns if _could_identify(pilot, name)}
    for name in sorted(
        traits_of, key=lambda name: (not names.is_unit(name), not traits_of[name], -pilot.n_levels(name))
    ):
        codes, is_named, traits = pilot.codes[name], names.is_unit(name), traits_of[name]
        is_alike = pilot.is_alike_within(codes)
        is_panel = bool(traits or is_alike) and any(occasions(pilot, (name,)))
        if not is_alike and _is_code(pilot, name) and any(occasions(pilot, (name,))):
            # Growth over the occasions can hide how much a unit's rows are alike.
            is_alike = pilot.is_alike_beyond_columns(codes)
            is_panel |= is_alike
        if not (is_named or len(traits) + is_panel >= 2 or (is_alike and not _is_scale(pilot, name))):
            continue
        sizes = pilot.full(name).value_counts().to_numpy()
        sizes = sizes[sizes > 0]
        if sizes.sum() < (0.5 if is_named else 0.9) * len(pilot.rows):
            continue
        if not _are_units(sizes, LEAST_UNITS, _LEAST_REPEATED_NAMED if is_named else _LEAST_REPEATED):
            continue
        is_many = len(sizes) >= _LEAST_UNNAMED
        is_small = is_many and sizes.mean() <= _MOST_MEAN_ROWS
        is_balanced = (sizes == np.median(sizes)).mean() >= 0.8 and np.median(sizes) > 1
        if names.noun_in(name) in names.PEOPLE or (is_named and is_small):
            yield Candidate("unit", (name,))
        elif not (is_alike or traits):
            continue
        elif is_panel or (is_alike and is_small and (is_balanced or len(traits) >= 2)):
            yield Candidate("unit", (name,))
        elif (is_named and is_many) or (is_alike and is_small and why_unusable(pilot.full(name))):
            yield Candidate("unit", (name,), is_sure=is_named and bool(traits))


def unidentified(pilot: Pilot) -> Iterator[Candidate]:
    """Columns are joined, each time the one that keeps most rows together, until chance cannot explain the repeats."""
    n_rows = len(pilot)
    least = max(_LEAST_REPEATED * n_rows * n_rows / len(pilot.rows), _LEAST_UNNAMED)
    detailed = [
        name
        for name in sorted(pilot.columns, key=pilot.collision.__getitem__)
        if pilot.collision[name] < _DETAILED and n_repeats(pilot.codes[name]) >= least
    ][:_MOST_DETAILED]
    for seed in detailed[:_MOST_SEEDS]:
        joined, groups = [seed], pilot.codes[seed]
        while left := [name for name in detailed if _adds_to(pilot, name, joined)]:
            joined.append(max(left, key=lambda name: n_repeats(pilot.joint([name], groups))))
            groups = pilot.joint(joined[-1:], groups)
            if n_repeats(groups) < least:
                break
            if _is_beyond_chance(pilot, joined, groups) and (found := _agreeing(pilot, joined, groups)):
                yield found
                return


def _is_beyond_chance(pilot: Pilot, joined: list[str], groups: Ints) -> bool:
    """Whether rows that agree on the other columns agree on each far more often than any two rows do."""
    return all(
        n_pairs(groups)
        >= _BEYOND_CHANCE
        * pilot.collision[name]
        * n_pairs(pilot.joint([each for each in joined if each != name]))
        for name in joined
    )


def _agreeing(pilot: Pilot, joined: list[str], groups: Ints) -> Candidate | None:
    """The unit that `joined` make with all else that their rows agree on. Plain copies are none."""
    shared = {*joined, *pilot.constant_within(groups)}
    agreed = [name for name in pilot.columns if name in shared]
    is_exact = all(pilot.n_levels(name) >= 0.9 * (groups.max() + 1) for name in joined)
    is_several = len(joined) > 2 or any(_adds_to(pilot, name, joined) for name in agreed)
    if not (is_exact or is_several) or len(agreed) < _LEAST_AGREED * len(pilot.columns):
        return None
    differing = [name for name in pilot.columns if name not in shared and not why_unusable(pilot.full(name))]
    n_copies = n_repeats(pilot.joint([*differing, pilot.target], groups))
    # Purchases in one shop and week share their prices, and are alike only through those: they are no unit.
    if n_copies > n_repeats(groups) / 2 or not pilot.is_alike_beyond_columns(groups):
        return None
    sizes = np.bincount(unit_numbers(pilot.frame, pilot.rows, tuple(agreed)))
    is_unit = _are_units(sizes, _LEAST_UNNAMED, _LEAST_REPEATED) and sizes.mean() <= _MOST_MEAN_ROWS
    return Candidate("unit", tuple(agreed)) if is_unit else None


def _could_identify(pilot: Pilot, name: str) -> bool:
    if pilot.n_levels(name) < LEAST_UNITS or not n_repeats(pilot.codes[name]) or names.is_occasion(name):
        return False
    return pilot.kind(name) == "category" or (
        pilot.is_whole(name) and (names.is_unit(name) or not is_measure(name))
    )


def _are_units(sizes: Ints, least: int, least_repeated: float) -> bool:
    """Enough of them, with enough rows that repeat one, and none that holds a large part of the table."""
    n_rows = sizes.sum()
    return bool(least <= len(sizes) <= (1 - least_repeated) * n_rows and sizes.max() <= 0.15 * n_rows)


def _is_scale(pilot: Pilot, name: str) -> bool:
    """Whether rows with neighbouring values are alike too, as they are for a quantity and not for a code."""
    if pilot.kind(name) != "number":
        return False
    codes = pilot.codes[name]
    means = pd.Series(pilot.outcome).groupby(codes).mean().to_numpy()
    return correlation(means[1:], means[:-1]) > 0.5 or not _is_code(pilot, name)


def _traits(pilot: Pilot, name: str) -> list[str]:
    """The columns that are constant within the levels of `name`, and are not just `name` recoded."""
    constant = [other for other in pilot.constant_within(pilot.codes[name]) if other != name]
    if names.is_unit(name):
        return constant
    return [
        other
        for other in constant
        if (
            pilot.correlation(name, other) < 0.7
            or (5 * pilot.n_levels(other) < pilot.n_levels(name) and _is_code(pilot, name))
        )
        and (pilot.kind(other) == "number" or pilot.n_levels(other) < pilot.n_levels(name))
    ]


def _is_code(pilot: Pilot, name: str) -> bool:
    """A quantity has common and rare values. One code has about as many rows as another."""
    sizes = np.bincount(pilot.codes[name])
    return bool(sizes.std() <= 0.7 * sizes.mean())


def _adds_to(pilot: Pilot, name: str, joined: Sequence[str]) -> bool:
    return name not in joined and all(pilot.correlation(name, other) < _REDUNDANT for other in joined)
