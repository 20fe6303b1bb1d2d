"""The named columns in order, and how each stands to the others."""

from dataclasses import dataclass

from core.data.schema import Column
from core.findings.additive import Additive
from core.findings.evidence import MOST_MODELLED, Evidence

_MOST_ORDERED = 10
_OWN_WEIGHT = 0.3
"""Of two columns that add about the same, the one that tells more by itself is the better to name."""
_SURE = 3
"""Standard deviations of a chance gain."""
_MOST_LEFT, _MOST_SURELY_LEFT = 0.3, 0.1
"""The share of its strength that a column may keep beside others and still be accounted for by them."""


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
    is_mutual: bool = False
    """Whether it would account for them as well, so that neither has the better claim."""
    partner: Column | None = None
    """For a column that matters only together with another, that other."""


def ranked_drivers(evidence: Evidence) -> list[Driver]:
    """By forward selection: the strongest, and then each time the one that adds most to those above it."""
    schema, left = evidence.data.schema, [*evidence.alone[:MOST_MODELLED], *evidence.beside[:MOST_MODELLED]]
    model = Additive(evidence.table, evidence.y, left, evidence.sample)
    alone = {column: max(model.explained([column]), 1e-9) * (column in evidence.alone) for column in left}
    drivers: list[Driver] = []
    above: list[int] = []  # Only those that surely add something: the others would only add noise.

    def twins(column: int) -> tuple[Column, ...]:
        return tuple(schema[twin] for twin in evidence.twins.get(column, ()))

    def merit(column: int) -> float:
        if len(drivers) >= _MOST_ORDERED or not above:
            return round(alone[column], 9)
        return round(max(model.gain(column, above), 0) + _OWN_WEIGHT * alone[column], 9)

    while left:
        left.remove(column := max(left, key=merit))
        is_ordered = len(drivers) < _MOST_ORDERED
        others = _accounting(model, column, above) if alone[column] and is_ordered else []
        is_mutual = len(others) == 1 and model.gain(others[0], [column]) <= _MOST_LEFT * alone[others[0]]
        added, accounting = max(model.gain(column, above), 0.0), tuple(schema[other] for other in others)
        drivers.append(Driver(schema[column], alone[column], added, twins(column), accounting, is_mutual))
        if is_ordered and (not above or _surely_adds(model, column, above)):
            above.append(column)
    unmodelled = [column for column in (*evidence.alone, *evidence.beside) if column not in alone]
    drivers += [Driver(schema[j], evidence.associations[j].strength, 0.0, twins(j)) for j in unmodelled]
    for pair in evidence.interactions:
        named = {driver.column.index for driver in drivers}
        for column, partner in ((pair.first, pair.second), (pair.second, pair.first)):
            if column not in named:
                place = sum(each.added + _OWN_WEIGHT * each.alone >= pair.strength for each in drivers)
                drivers.insert(place, Driver(schema[column], 0.0, pair.strength, partner=schema[partner]))
    return drivers


def _surely_adds(model: Additive, column: int, beside: list[int]) -> bool:
    return model.gain(column, beside) > _SURE * model.chance_gain(column, beside)


def _accounting(model: Additive, column: int, above: list[int]) -> list[int]:
    """The one or two of `above` beside which `column` tells little, if there are such."""
    chosen: list[int] = []
    for _ in above[:2]:
        left = [other for other in above if other not in chosen]
        chosen.append(min(left, key=lambda other: model.gain(column, [*chosen, other])))
        most = _MOST_SURELY_LEFT if _surely_adds(model, column, chosen) else _MOST_LEFT
        if model.gain(column, chosen) <= most * model.explained([column]):
            return chosen
    return []
