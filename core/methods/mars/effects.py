"""A formula read column by column: each one's broken line, and the pairs that act together."""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from scipy.special import logsumexp

from core.arrays import Floats
from core.data.dataset import Dataset
from core.data.schema import Column
from core.explain.plane import Axis
from core.methods.mars.model import MarsModel
from core.methods.mars.terms import Factor, Hinge, columns_of, design

MOST_ROWS = 5_000


@dataclass(frozen=True)
class Stretch:
    """The values between two neighbouring knots, where the line is straight. An open end is infinite."""

    low: float
    high: float
    slope: float
    """Of the score of interest."""
    share: float
    """Of the rows."""


@dataclass(frozen=True, eq=False)
class Effect:
    """The average scores when every row is given the same value of one column (their partial dependence)."""

    axis: Axis
    score: int
    """The place of the score of interest."""
    level: Floats
    """The average scores where all of `factors` are zero."""
    factors: tuple[tuple[Floats, Factor], ...]
    """Each with its coefficients, times the mean of the other factors in its term."""
    in_products: bool
    rows: Dataset
    """A sample of the training rows, in random order."""
    residuals: Floats | None
    """For a plain number, what the whole formula leaves unexplained in those rows."""

    @property
    def column(self) -> Column:
        return self.axis.column

    @property
    def values(self) -> Floats:
        return self.rows.X[:, self.column.index]

    def at(self, values: Floats) -> Floats:
        """The number, or the log-odds of the class of interest: curved a little where it has several rivals."""
        scores = self.level + sum(
            factor.evaluate(values)[:, None] * weights for weights, factor in self.factors
        )
        if scores.shape[1] == 1:
            return scores[:, 0]
        return scores[:, self.score] - logsumexp(np.delete(scores, self.score, axis=1), axis=1)

    @property
    def spread(self) -> float:
        """How far the column moves the score from its average, in an average row."""
        scores = self.at(self.values)
        return _mean_deviation(self.rows, scores)

    @property
    def knots(self) -> list[float]:
        return sorted({f.knot for _, f in self.factors if isinstance(f, Hinge) and f.side})

    @property
    def stretches(self) -> list[Stretch]:
        hinges = [(weights[self.score], f) for weights, f in self.factors if isinstance(f, Hinge)]
        found = []
        for low, high in pairwise([-np.inf, *self.knots, np.inf]):
            rising = sum(w for w, h in hinges if h.side == 0 or (h.side > 0 and h.knot <= low))
            falling = sum(w for w, h in hinges if h.side < 0 and h.knot >= high)
            share = self.rows.mean(np.where((self.values > low) & (self.values <= high), 1.0, 0.0))
            found.append(Stretch(low, high, rising - falling, share))
        return found

    @property
    def level_groups(self) -> list[tuple[float, Floats]]:
        """A category's scores, highest first, each with the encoded levels that have it (NaN: missing)."""
        codes = np.append(np.arange(float(len(self.column.levels))), [np.nan] * self.column.has_missing)
        scores = self.at(codes)
        return [(float(score), codes[scores == score]) for score in np.unique(scores)[::-1]]


def effects_of(model: MarsModel, data: Dataset) -> list[Effect]:
    """The effect of each column in the formula, the strongest first."""
    rows = data.take(np.random.default_rng(0).choice(len(data), min(len(data), MOST_ROWS), replace=False))
    scores = model.scores(rows.X)[:, model.interest_score]
    effects = []
    for j in {j for term in model.terms for j in columns_of(term)}:
        own = {k: f for k, term in enumerate(model.terms) for f in term if f.column.index == j}
        others = tuple(tuple(f for f in term if f.column.index != j) for term in model.terms)
        weights = (
            model.coefficients * np.average(design(others, rows.X), axis=0, weights=rows.weights)[:, None]
        )
        effects.append(
            Effect(
                Axis.over(data.schema[j], data.X[:, j], 120),
                model.interest_score,
                np.delete(weights, list(own), axis=0).sum(axis=0),
                tuple((weights[k], factor) for k, factor in own.items()),
                any(others[k] for k in own),
                rows,
                None if model.outcome.is_class or model.outcome.recast else rows.y - scores,
            )
        )
    return sorted(effects, key=lambda effect: -effect.spread)


def pairs_of(model: MarsModel, data: Dataset) -> list[tuple[int, int]]:
    """The pairs of columns that share a term, first those whose shared terms move the score most."""
    rows = data.sample(MOST_ROWS)
    parts = design(model.terms, rows.X) * model.coefficients[:, model.interest_score]
    joint: dict[tuple[int, int], Floats] = {}
    for term, part in zip(model.terms, parts.T, strict=True):
        for pair in combinations(columns_of(term), 2):
            joint[pair] = joint.get(pair, 0) + part
    return sorted(joint, key=lambda pair: -_mean_deviation(rows, joint[pair]))


def _mean_deviation(rows: Dataset, values: Floats) -> float:
    return rows.mean(np.abs(values - rows.mean(values)))
