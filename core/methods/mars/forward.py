"""The forward pass: again and again, add the children of a term that lower the error most."""

import math
from dataclasses import dataclass

import numpy as np

from core import wording
from core.arrays import Floats, Ints, Mask
from core.conditions import Condition
from core.data.dataset import Dataset
from core.data.weighting import effective_weights
from core.errors import InputError
from core.methods.mars import search, sums
from core.methods.mars.basis import extend_basis, invert
from core.methods.mars.knot_grid import knot_grid_of
from core.methods.mars.path import Path
from core.methods.mars.terms import Factor, Hinge, Switch, Term, columns_of
from core.runtime import threads
from core.runtime.memory import reserve
from core.runtime.threads import Progress

BASIS_BYTES = 2_000_000_000
_PARENT_BYTES = 500_000_000
MOST_PARENTS = 12
_WORK_FOR_THREADS = 400_000


@dataclass(eq=False)
class _Parent:
    term: int
    sums: sums.Sums
    columns: Ints
    candidates: Floats
    chosen: Mask
    n_read: int = 0
    best_column: int = 0
    score: float = math.inf


def targets_of(data: Dataset) -> Floats:
    """Targets by rows: the number, the class of interest among two, or one indicator for each class."""
    if data.outcome.width <= 2:
        return data.interest[None]
    return (data.codes == np.arange(data.outcome.width)[:, None]).astype(np.float64)


def terms_that_fit(data: Dataset) -> int:
    """The most terms whose basis stays within `BASIS_BYTES`."""
    return BASIS_BYTES // (8 * len(data)) - data.outcome.width


def knot_spacing(n_rows: int, n_columns: int) -> float:
    """Friedman's least number of rows between knots, which a run of like errors is unlikely to span."""
    return (2.97 + math.log(n_columns * n_rows)) / 1.733


class ForwardPass:
    """Weighted least squares is plain least squares on rows scaled by the roots of their weights.

    The targets and the constant term are scaled so, and every other term is a multiple of the constant.
    """

    def __init__(self, data: Dataset, degree: int, max_terms: int, penalty: float) -> None:
        self.data, self.degree, self.term_cost = data, degree, 1 + penalty / 2
        self.max_terms = min(max_terms, len(data))
        if self.max_terms > terms_that_fit(data):
            raise InputError(
                f"{max_terms:,} terms on {len(data):,} rows would need too much memory. "
                f"At most {max(terms_that_fit(data), 0):,} fit: allow fewer terms, or use fewer rows."
            )
        self.grid = knot_grid_of(data, knot_spacing(len(data), len(data.schema)))
        targets = targets_of(data)
        parent_bytes = sums.bytes_of_sums(self.grid, len(targets), self.max_terms)
        parents_that_fit = _PARENT_BYTES // parent_bytes
        if parents_that_fit == 0:
            raise InputError(
                "So many columns, levels and classes would need too much memory. Leave some columns out."
            )
        self.most_parents = min(parents_that_fit, MOST_PARENTS)
        reserve("parents", parent_bytes * (self.most_parents if degree > 1 else 1))
        reserve("basis", 8 * (2 * len(targets) + self.max_terms) * len(data))
        self.vectors = np.empty((len(targets) + self.max_terms, len(data)))
        standard = self.vectors[: len(targets)]
        self.means, self.target_length = _standardise(targets, data.weights, standard)
        squares = np.einsum("ij,ij->j", standard, standard) / data.w
        self.n_effective = max(round(effective_weights(data, squares).sum()), min(len(data), 2))
        self.triangle = np.zeros((self.max_terms, self.max_terms))
        self.shares = np.zeros((self.max_terms, len(targets)))
        self.terms: list[Term] = []
        self.costs: list[float] = []
        self.units: list[float] = []
        self.parents: list[_Parent] = []
        self.error = 1.0
        self._add((), np.sqrt(data.w), 1.0, 1.0)

    def run(self, min_gain: float, progress: Progress) -> Path:
        sizes, weak_steps = [1], 0
        while not (reason := self._exhausted()):
            self._update_candidates(lambda _: progress(len(self.terms) / self.max_terms))
            parent = max(self.parents, key=lambda each: each.score)
            column = parent.best_column
            if parent.score == -math.inf:
                reason = "no further term could be formed"
                break
            # A product may gain much where neither factor gains alone, so its first factors get a chance.
            weak_steps = weak_steps + 1 if parent.candidates[column, search.GAIN] < min_gain else 0
            if weak_steps >= self.degree:
                reason = f"the next would explain less than {wording.exact(round(100 * min_gain, 9))}% more"
                break
            self._accept(parent, column)
            sizes.append(len(self.terms))
        size = len(self.terms)
        return Path(
            tuple(self.terms),
            tuple(sizes),
            np.array(self.costs),
            invert(self.triangle[:size, :size].copy()),
            self.shares[:size].copy(),
            np.array(self.units) * self.target_length,
            self.means,
            self.n_effective,
            reason,
        )

    def _exhausted(self) -> str:
        if self.error < 1e-10:
            return "the fit was exact"
        if sum(self.costs) >= self.n_effective:
            return "the rows could support no more"
        return "the limit on terms was reached" if len(self.terms) == self.max_terms else ""

    def _limits(self, in_product: bool) -> search.Limits:
        n_rows, n_terms = len(self.data), len(self.terms)
        end_rows = (7.32 + math.log2(len(self.data.schema))) * (3 if in_product else 1)
        end_rows = max(int(min(end_rows, n_rows / 4)), 1)
        set_rows = end_rows if in_product else min(3, n_rows // 50 + 1)
        price = 2 * self.error / (self.n_effective - sum(self.costs))
        return search.Limits(end_rows, set_rows, self.max_terms - n_terms, n_terms, price, self.term_cost)

    def _update_candidates(self, progress: Progress) -> None:
        # As in Friedman's Fast MARS, only the most promising parents stay. A new one is searched at least once.
        if len(self.parents) > self.most_parents:
            self.parents[1:] = sorted(self.parents[1:], key=lambda each: -each.score)[: self.most_parents - 1]
        limits = [self._limits(in_product) for in_product in (False, True)[: self.degree]]

        def update(job: tuple[_Parent, Ints]) -> None:
            parent, columns = job
            search.find_candidates(
                self.grid,
                parent.sums,
                columns,
                self.vectors,
                parent.n_read,
                self.shares,
                limits[parent.term > 0],
                parent.candidates,
                parent.chosen,
            )

        if self.grid.values.size * len(self.parents) < _WORK_FOR_THREADS:
            for parent in self.parents:
                update((parent, parent.columns))
            progress(1)
        else:
            n_parts = math.ceil(threads.thread_count() / len(self.parents))
            jobs = [
                (each, part) for each in self.parents[::-1] for part in np.array_split(each.columns, n_parts)
            ]
            threads.parallel_map(update, jobs, progress)
        for parent in self.parents:
            parent.n_read = len(self.means) + len(self.terms)
            parent.best_column = int(parent.candidates[:, search.SCORE].argmax())
            parent.score = parent.candidates[parent.best_column, search.SCORE]

    def _accept(self, parent: _Parent, j: int) -> None:
        cost = self.term_cost + float(parent.candidates[j, search.SEARCH_COST])
        weights = np.zeros(len(self.data))
        weights[parent.sums.rows] = parent.sums.weights
        for factor in self._factors(parent, j):
            scale = self.grid.scales[j] if isinstance(factor, Hinge) else 1.0
            values = factor.evaluate(self.grid.values[j]) * scale * weights
            self._add((*self.terms[parent.term], factor), values, cost, self.units[parent.term] * scale)

    def _factors(self, parent: _Parent, j: int) -> list[Factor]:
        """The factors that `parent` proposes in column `j`. A knot closes its neighbours to that parent."""
        column, span = self.data.schema[j], slice(self.grid.starts[j], self.grid.starts[j + 1])
        if column.is_category:
            chosen = parent.chosen[span]
            levels = frozenset(map(int, self.grid.knots[span][:-1][chosen[:-1]]))
            return [Switch(Condition(column, levels=levels, missing=bool(chosen[-1])))]
        bin_id, parts = int(parent.candidates[j, search.BIN]), int(parent.candidates[j, search.PARTS])
        knot = float(self.grid.knots[bin_id])
        factors: list[Factor] = (
            [Switch(Condition.only_missing(column))] if parts & search.WITH_MISSING else []
        )
        if parts & search.WITH_UP:
            factors.append(Hinge(column, knot, int(bin_id > span.start)))
        if parts & search.WITH_DOWN:
            factors.append(Hinge(column, knot, -1))
        if parts != search.WITH_MISSING:
            apart = np.abs(parent.sums.counts[span, sums.DOWN] - parent.sums.counts[bin_id, sums.DOWN])
            parent.sums.blocked[span] |= apart < knot_spacing(len(parent.sums.rows), len(self.data.schema))
        return factors

    def _open_columns(self, term: Term, unit: float) -> Ints:
        """Those that `term` does not use, unless the product or its coefficient could overflow."""
        powers = (
            np.abs(np.log10(self.grid.scales)) + abs(math.log10(unit)) + abs(math.log10(self.target_length))
        )
        is_open = powers < (280 if term else np.inf)
        is_open[list(columns_of(term))] = False
        return np.flatnonzero(is_open)

    def _add(self, term: Term, values: Floats, cost: float, unit: float) -> None:
        place, n_columns = len(self.terms), len(self.data.schema)
        extend_basis(self.vectors, place, values, self.triangle, self.shares)
        self.error -= float(self.shares[place] @ self.shares[place])
        self.terms.append(term)
        self.costs.append(cost)
        self.units.append(unit)
        if len(term) < self.degree and len(columns := self._open_columns(term, unit)):
            blank = sums.blank_sums(self.grid, values, len(self.means), self.max_terms)
            candidates = np.full((n_columns, search.SEARCH_COST + 1), -np.inf)
            self.parents.append(
                _Parent(place, blank, columns, candidates, np.zeros(len(self.grid.knots), bool))
            )


def _standardise(targets: Floats, weights: Floats | None, standard: Floats) -> tuple[Floats, float]:
    """Write the centred targets, at a joint length of 1, into `standard`. Returns their means and length."""
    means = np.average(targets, axis=1, weights=weights)
    np.subtract(targets, means[:, None], out=standard)
    if weights is not None:
        standard *= np.sqrt(weights)
    largest = float(np.abs(standard).max()) or 1.0
    standard /= largest
    length = math.sqrt(np.einsum("ij,ij->", standard, standard)) or 1.0
    standard /= length
    return means, largest * length
