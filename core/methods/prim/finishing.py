"""Finishing a peeled box: what each limit is worth, dropping the needless ones, pasting and rounding."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats, Ints
from core.conditions import Condition, merged
from core.data.dataset import Dataset
from core.data.weighting import cases_by
from core.methods.prim.bins import cut
from core.methods.prim.kernel import FEW_LEVELS, peel_size
from core.methods.prim.limits import Box, Field, is_open, limits_of, off_values, side_of, with_levels
from core.methods.prim.objective import Aim, least_rows
from core.params import Settings

NEEDLESS = 0.05
"""A limit with a higher quasi-p does too little for the box's mean..."""
_CLEARLY_WORSE = 0.001
"""...unless the rows that it keeps out, though few, are this surely worse than those inside."""
_ROUNDING_SHARE = 0.005
"""The most of a box's rows that rounding one limit may move."""


class _Failures:
    """How many limits each row fails, and which one where it fails just one."""

    def __init__(self, limits: Sequence[Condition], field: Field) -> None:
        self._X = field.X
        self._counts, self._places = ~field.free * np.int16(2), np.zeros(len(field.X), np.int16)
        for place, limit in enumerate(limits, 1):
            self.count(place, limit, 1)

    def count(self, place: int, limit: Condition, sign: int) -> None:
        fails = ~limit.mask(self._X)
        self._counts += fails * np.int16(sign)
        self._places += fails * np.int16(sign * place)

    def near(self) -> tuple[Ints, Ints]:
        """The rows that fail at most one limit, and its place from 1; 0 for the rows inside."""
        rows = np.flatnonzero(self._counts <= 1)
        return rows, self._places[rows]

    def sums(self, aim: Aim, n_limits: int) -> tuple[Floats, Floats]:
        """`Aim.sums` of the box, and of the box without each limit."""
        rows, places = self.near()
        sums = aim.take(rows).sums(places, n_limits + 1)
        return sums[:, :1], sums[:, :1] + sums[:, 1:]


def worth(box: Box, field: Field, data: Dataset) -> tuple[Floats, Ints, Floats]:
    """For each of `limits_of(box)`: its quasi-p, and the rows and the figure of the box without it."""
    limits, aim = limits_of(box), field.aim
    failures = _Failures(limits, field)
    (inside, wider), (rows, places) = failures.sums(aim, len(limits)), failures.near()
    n_rows = cases_by(data, places, len(limits) + 1, rows)
    means = aim.as_outcome(wider[1] / np.where(wider[0], wider[0], np.nan))
    if question := data.outcome.recast:
        for place in np.flatnonzero(wider[0]):
            means[place] = question.figure(data, rows[(places == 0) | (places == place + 1)])
    return aim.chance(inside, wider), n_rows[0] + n_rows[1:], means


def simplified(box: Box, field: Field) -> Box:
    """Without its needless limits, dropped one at a time, the most needless first."""
    limits, aim = limits_of(box), field.aim
    failures, kept = _Failures(limits, field), np.ones(len(limits), bool)
    while kept.sum() > 1:
        inside, wider = failures.sums(aim, len(limits))
        in_doubt = kept & (aim.chance_of_less(wider - inside, wider) > _CLEARLY_WORSE)
        chances = np.where(in_doubt, aim.chance(inside, wider), -1)
        worst = int(chances.argmax())
        if chances[worst] <= NEEDLESS:
            break
        failures.count(worst + 1, limits[worst], -1)
        kept[worst] = False
    return merged(limit for limit, stays in zip(limits, kept, strict=True) if stays)


def pasted(box: Box, field: Field, alpha: float) -> Box:
    """Widened, a slice or a level at a time, for as long as that does not lower the mean."""
    limits, aim = limits_of(box), field.aim
    failures = _Failures(limits, field)
    while limits:
        rows, places = failures.near()
        inside = aim.take(rows[places == 0])
        mean, weight, offers = inside.mean, inside.weights.sum(), []
        k = peel_size(round(weight), float(alpha), 1)
        for place, limit in enumerate(limits, 1):
            outside = rows[places == place]
            values, weights = field.X[:, limit.column.index][outside], aim.weights[outside]
            offers += [
                (excess / (weight + added), place, wider)
                for wider, added, excess in _pastes(
                    limit, values, weights, (aim.values[outside] - mean) * weights, k
                )
                if excess >= -1e-9
            ]
        if not offers:
            break
        _, place, wider = max(offers, key=lambda offer: offer[0])
        failures.count(place, limits[place - 1], -1)
        failures.count(place, wider, 1)
        limits[place - 1] = wider
    return merged(limit for limit in limits if not is_open(limit))


def rounded(box: Box, field: Field) -> Box:
    """With the roundest limits that make no real difference: "over 0.47", not "over 0.470097"."""
    limits, aim = limits_of(box), field.aim
    rows, places = _Failures(limits, field).near()
    inside = aim.take(rows[places == 0])
    moved, mean = int(_ROUNDING_SHARE * len(inside.values)), inside.mean
    slack = (inside.variance_weights @ (inside.values - mean) ** 2) ** 0.5 / 4
    for place, limit in enumerate(limits):
        side = side_of(limit)[1]
        if not moved or side == "set":
            continue
        near = rows[(places == 0) | (places == place + 1)]
        values = field.X[:, limit.column.index][near]
        ordered = np.sort(values[~np.isnan(values)])
        above = int(np.searchsorted(ordered, getattr(limit, side), "right"))
        if 0 < above < len(ordered):
            end = cut(limit.column, ordered[max(above - 1 - moved, 0)], ordered[: above + moved + 1][-1])
            rounder = replace(limit, low=end) if side == "low" else replace(limit, high=end)
            kept = aim.take(near[rounder.passes(values)])
            if ((kept.values - mean) * kept.weights).sum() > -slack:
                limits[place] = rounder
    return merged(limits)


def finished(box: Box, field: Field, settings: Settings) -> Box:
    """A peeled box, simplified and pasted as the settings ask."""
    if not box:
        return box
    if settings["simplify"]:
        box = simplified(box, field)
    if settings["paste"] and (wider := pasted(box, field, settings["peel_alpha"])) != box:
        box = simplified(wider, field) if settings["simplify"] else wider
    weights = field.aim.weights
    least = least_rows(weights.sum(), settings["min_support"])
    if settings["simplify"] and weights @ field.inside(rounder := rounded(box, field)) >= least:
        box = rounder
    return tuple(_between_values(each, field.X[:, each.column.index]) for each in tidied(box, field))


def _between_values(condition: Condition, values: Floats) -> Condition:
    low, high = (off_values(condition.column, end, values) for end in (condition.low, condition.high))
    return replace(condition, low=low, high=high)


def tidied(box: Box, field: Field) -> Box:
    """The same rows, without naming gaps or levels that none of them has, unless that takes more words."""
    rows, tidy = field.inside(box), []
    for each in box:
        values = field.X[:, each.column.index][rows]
        each = replace(each, missing=bool(np.isnan(values).any()))
        if each.levels is not None:
            present = np.unique(values[~np.isnan(values)]).astype(int).tolist()
            if len(present) <= max(3, len(each.column.levels) - len(each.levels)):
                each = with_levels(each.column, present, each.missing)
        tidy.append(each)
    return tuple(each for each in tidy if not is_open(each))


def _pastes(
    limit: Condition, values: Floats, weights: Floats, excess: Floats, k: int
) -> list[tuple[Condition, float, float]]:
    """The ways to widen a limit that keeps out `values`, each with the weight that it adds and their `excess`."""
    gaps, pastes = np.isnan(values), []
    if gaps.any():
        pastes.append((replace(limit, missing=True), weights[gaps].sum(), excess[gaps].sum()))
        values, weights, excess = values[~gaps], weights[~gaps], excess[~gaps]
    if not len(values):
        return pastes
    if limit.levels is not None:
        column, codes = limit.column, values.astype(np.intp)
        counts, sums = np.bincount(codes, weights), np.bincount(codes, excess)
        known = limit.levels - {len(column.levels)}
        # Among many small levels, some would raise the mean by chance.
        is_offered = counts > 0 if len(column.levels) <= FEW_LEVELS else counts >= max(k, 10)
        for level in np.flatnonzero(is_offered).tolist():
            pastes.append((with_levels(column, known | {level}, limit.missing), counts[level], sums[level]))
    elif math.isfinite(limit.high) or math.isfinite(limit.low):
        upwards = math.isfinite(limit.high)
        distances = values if upwards else -values
        reach = _reach(distances, weights, k)
        added = distances <= reach
        beyond = distances[~added].min(initial=math.inf)
        if upwards:
            wider = replace(limit, high=beyond if added.all() else cut(limit.column, reach, beyond))
        else:
            wider = replace(limit, low=-beyond if added.all() else cut(limit.column, -beyond, -reach))
        pastes.append((wider, weights[added].sum(), excess[added].sum()))
    return pastes


def _reach(distances: Floats, weights: Floats, k: int) -> float:
    """The least distance within which the rows weigh `k`, or else the greatest. Only the nearest are sorted."""
    n_nearest = min(math.ceil(k / weights.min()), len(distances))
    nearest = np.argpartition(distances, n_nearest - 1)[:n_nearest]
    nearest = nearest[distances[nearest].argsort()]
    return distances[nearest[min(np.searchsorted(weights[nearest].cumsum(), k - 1e-9), n_nearest - 1)]]
