"""Every formula that a fit went through: terms added, then dropped one by one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.methods.mars.basis import drop_terms
from core.methods.mars.terms import Term


@dataclass(frozen=True, eq=False)
class Step:
    kept: Ints
    """The places of its terms in `Path.terms`."""
    changed: Ints
    """The places of the terms that this step added, or of the one that it dropped."""
    adds: bool
    error: float
    """The squared error on the training rows, as a share of the constant's."""
    gcv: float
    """The GCV, as a share of the constant's. Infinite where the terms use up the rows."""


@dataclass(frozen=True, eq=False)
class Path:
    """Numbers here are in the search's own units, where the centred targets have a squared length of 1."""

    terms: tuple[Term, ...]
    sizes: tuple[int, ...]
    """The number of terms after each forward step, starting with the constant alone."""
    costs: Floats
    """The degrees of freedom that the GCV charges each term."""
    inverse: Floats
    shares: Floats
    units: Floats
    """What turns each term's coefficient into the units of the data."""
    means: Floats
    n_rows: int
    """The sample size in the GCV: under weights, the effective one."""
    stop_reason: str

    @cached_property
    def _charges(self) -> Floats:
        """Of two terms that are missed alike, the one that was searched for harder goes first."""
        error = max(1 - float((self.shares**2).sum()), 0)
        return self.costs * 2 * error / max(self.n_rows - len(self.terms), 1)

    @cached_property
    def steps(self) -> list[Step]:
        """The forward steps, then the backward ones."""
        places = np.arange(len(self.terms))
        errors = (1 - np.cumsum((self.shares**2).sum(axis=1))).tolist()
        costs = np.cumsum(self.costs).tolist()
        steps = [
            self._step(places[:size], places[before:size], True, errors[size - 1], costs[size - 1])
            for before, size in zip((0, *self.sizes), self.sizes, strict=False)
        ]
        order, rises, _ = drop_terms(self.inverse, self.shares, self._charges, len(places) - 1)
        error, cost = errors[-1], costs[-1]
        for count, term in enumerate(order):
            places, error, cost = places[places != term], error + rises[count], cost - self.costs[term]
            steps.append(self._step(places, order[count : count + 1], False, error, cost))
        return steps

    def _step(self, kept: Ints, changed: Ints, adds: bool, error: float, cost: float) -> Step:
        # Below the floor lies rounding, which must not decide between two exact fits.
        error, free = max(error, 1e-12), self.n_rows - cost
        return Step(
            kept, changed, adds, error, error * ((self.n_rows - 1) / free) ** 2 if free > 0 else np.inf
        )

    def step_with(self, n_terms: int | None) -> int:
        """The backward step that leaves at most `n_terms` terms, or else the one of least GCV."""
        last = len(self.steps) - 1
        if n_terms is not None:
            return last + 1 - min(n_terms, len(self.terms))
        return min(range(last, len(self.sizes) - 2, -1), key=lambda step: self.steps[step].gcv)

    def coefficients(self, step: int) -> Floats:
        """The least-squares coefficients of a step's terms, by targets, in the units of the data."""
        kept, n_drops = self.steps[step].kept, step + 1 - len(self.sizes)
        if n_drops > 0:
            found = drop_terms(self.inverse, self.shares, self._charges, n_drops)[2][kept]
        else:
            found = self.inverse[: len(kept), : len(kept)] @ self.shares[: len(kept)]
        found = found * self.units[kept, None]
        found[0] += self.means
        # An exact fit would otherwise print what rounding leaves of a constant of zero.
        found[0, np.abs(found[0]) < 1e-13 * np.abs(self.means)] = 0
        return found
