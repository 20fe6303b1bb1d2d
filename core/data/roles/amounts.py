"""Finding a count or a survey weight."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Floats
from core.data.roles import Candidate, names
from core.data.roles.pilot import Pilot, n_pairs, n_repeats
from core.data.schema import finite_numbers
from core.data.screening.flag import words_in

MOST_TALLIED_LEVELS = 30
_LEAST_SPREAD = 0.4
"""As a coefficient of variation. Bodies differ less than this, and counts and survey weights usually more."""


def counts(pilot: Pilot) -> Iterator[Candidate]:
    """A table of tallies lists the same predictors under several outcomes, and yet no row twice."""
    if pilot.n_levels(pilot.target) > MOST_TALLIED_LEVELS:
        return
    detailed = {name for name in pilot.columns if pilot.n_levels(name) > MOST_TALLIED_LEVELS}
    numbers = [name for name in reversed(pilot.columns) if pilot.kind(name) == "number"]
    for name in sorted(numbers, key=lambda name: not names.is_count(name)):
        is_named, is_coarse = names.is_count(name), detailed <= {name}
        others = [other for other in pilot.columns if other != name]
        if not (others and (is_named or (is_coarse and pilot.is_whole(name)))):
            continue
        cells = pilot.joint(others)
        is_tally = not n_repeats(pilot.joint([pilot.target], cells))
        expected = n_pairs(cells) * pilot.collision[pilot.target]  # The copies that single cases would have.
        is_crossed = n_repeats(cells) >= len(pilot) / 3 and pilot.n_levels(pilot.target) <= len(pilot) / 2
        is_categorical = all(pilot.kind(other) == "category" for other in (*others, pilot.target))
        if is_named and is_tally:
            is_sure = is_crossed or expected >= 3
        elif is_named:
            is_sure = is_categorical and words_in(name) == ["freq"]
        else:
            is_sure = is_tally and is_crossed and len(pilot) >= 8
        if (
            not (is_sure or (is_named and is_coarse and is_categorical))
            or (values := _amounts(pilot, name)) is None
        ):
            continue
        is_sure &= is_named or _spread(values) >= _LEAST_SPREAD
        yield Candidate("weight" if (values % 1).any() else "count", (name,), is_sure, is_sure)


def weights(pilot: Pilot) -> Iterator[Candidate]:
    """A survey weight is computed, where a body's is measured: it averages 1, or has many digits, or follows strata."""
    numbers = [name for name in pilot.columns if pilot.kind(name) == "number"]
    # Of several, the final one has been adjusted most often, and so has the most values.
    for name in sorted(filter(names.is_survey_weight, numbers), key=lambda name: -pilot.n_levels(name)):
        if _amounts(pilot, name) is not None:
            yield Candidate("weight", (name,))
    is_physical = any(map(names.is_physical, pilot.frame))
    for name in numbers:
        is_named = names.is_any_weight(name)
        if (
            not (is_named or abs(pilot.values[name].mean() - 1) < 0.01)
            or (values := _amounts(pilot, name)) is None
        ):
            continue
        is_fractional = pilot.n_levels(name) > 2 and not pilot.is_whole(name)
        if not is_named:
            if is_fractional and values.min() > 0 and abs(values.mean() - 1) < 1e-5:
                yield Candidate("weight", (name,), is_applied=False, is_sure=False)
        elif abs(values.mean() - 1) < (0.001 if is_physical else 0.03):
            yield Candidate("weight", (name,))
        elif not is_physical and _spread(values) >= _LEAST_SPREAD and words_in(name) != ["w"]:
            is_computed, recurs = _is_computed(pilot.values[name]), pilot.n_levels(name) <= len(pilot) / 10
            is_likely = (
                (recurs and (is_computed or _follows_strata(pilot, name)))
                or (is_computed and pilot.correlation(name, pilot.target) < 0.3)
            )  # fmt: skip
            yield Candidate("weight", (name,), is_likely, is_computed and recurs)


def _amounts(pilot: Pilot, name: str) -> Floats | None:
    """Its values in all cases, if they vary and could be counts or weights."""
    values = finite_numbers(pilot.full(name))
    return values if (values >= 0).all() and np.ptp(values) else None


def _spread(values: Floats) -> float:
    return float((values / values.mean()).std())


def _is_computed(values: Floats) -> bool:
    """Whether most have five or more significant digits, which few scales give."""
    values = values[values > 0]
    scaled = values / 10.0 ** (np.floor(np.log10(values)) - 3)
    return bool((np.abs(scaled - scaled.round()) > 1e-6).sum() > len(values) / 2)


def _follows_strata(pilot: Pilot, name: str) -> bool:
    strata = (other for other in pilot.columns if pilot.kind(other) == "category")
    return any(name in pilot.constant_within(pilot.codes[other]) for other in strata)
