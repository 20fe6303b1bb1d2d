"""The named columns in order, and how each stands to the others."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.data.schema import Column
from core.findings.additive import Additive
from core.findings.evidence import MOST_MODELLED, Evidence

_LEAST_GAIN = 0.02
"""Of what the columns above explain."""
_SURE = 3
"""Standard deviations of a chance gain."""
_MOST_LEFT = 0.3
"""A column is accounted for if, beside others, it keeps no more than this share of its strength."""


@dataclass(frozen=True)
class Driver:
    column: Column
    alone: float
    """The share of the outcome's variation that it explains by itself; 0 unless that is beyond chance."""
    added: float
    """What it adds to the drivers above it."""
    twins: tuple[Column, ...] = ()
    """The columns that carry the same information."""
    accounted_for_by: tuple[Column, ...] = ()
    partner: Column | None = None
    """For a column that matters only together with another, that other."""


def ranked_drivers(evidence: Evidence) -> list[Driver]:
    """By forward selection: the strongest, then whichever adds most to it. Those that add little follow."""
    schema, modelled = (
        evidence.data.schema,
        [*evidence.alone[:MOST_MODELLED], *evidence.beside[:MOST_MODELLED]],
    )
    model = Additive(evidence.table, evidence.y, modelled, evidence.sample)
    leaders = _selected(model, evidence.alone[:MOST_MODELLED], evidence.beside[:MOST_MODELLED])

    def described(column: int) -> Driver:
        twins = tuple(schema[twin] for twin in evidence.twins.get(column, ()))
        if column not in modelled:
            return Driver(schema[column], 0.0, 0.0, twins)
        above = leaders[: leaders.index(column)] if column in leaders else leaders
        alone = max(model.explained([column]), 1e-9) if column in evidence.alone else 0.0
        others = tuple(schema[other] for other in _accounting(model, column, above)) if alone else ()
        return Driver(schema[column], alone, max(model.gain(column, above), 0.0), twins, others)

    leading = [described(column) for column in leaders]
    rest = [described(column) for column in (*evidence.alone, *evidence.beside) if column not in leaders]
    for pair in evidence.interactions:
        named = {driver.column.index for driver in leading + rest}
        for column, partner in ((pair.first, pair.second), (pair.second, pair.first)):
            if column not in named:
                place = sum(driver.added >= pair.strength for driver in leading)
                leading.insert(place, Driver(schema[column], 0.0, pair.strength, partner=schema[partner]))
    return leading + sorted(rest, key=lambda driver: -driver.alone)


def _selected(model: Additive, alone: Sequence[int], beside: Sequence[int]) -> list[int]:
    chosen = [max(alone, key=lambda column: round(model.explained([column]), 9))] if alone else []
    left = [column for column in (*alone, *beside) if column not in chosen]
    while left:
        least = _LEAST_GAIN * model.explained(chosen)
        left_gains = {column: round(model.gain(column, chosen), 9) for column in left}
        adding = [
            j for j, gain in left_gains.items() if gain > max(least, _SURE * model.chance_gain(j, chosen))
        ]
        if not adding:
            break
        chosen.append(max(adding, key=left_gains.__getitem__))
        left.remove(chosen[-1])
    return chosen


def _accounting(model: Additive, column: int, above: list[int]) -> list[int]:
    """The one or two of `above` beside which `column` tells little, if there are such."""
    chosen: list[int] = []
    for _ in above[:2]:
        left = [other for other in above if other not in chosen]
        chosen.append(min(left, key=lambda other: model.gain(column, [*chosen, other])))
        if model.gain(column, chosen) <= _MOST_LEFT * model.explained([column]):
            return chosen
    return []
