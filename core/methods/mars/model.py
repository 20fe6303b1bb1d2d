"""A fitted MARS formula."""

from dataclasses import dataclass

import numpy as np

from core import solvers, wording
from core.arrays import Floats
from core.export import sql
from core.export.decision import class_sql
from core.export.dialects import HasSql
from core.methods.mars.path import Path
from core.methods.mars.terms import Term, columns_of, design
from core.model import Model

_BLOCK_ROWS = 16_384


@dataclass(frozen=True, eq=False)
class MarsModel(Model, HasSql):
    terms: tuple[Term, ...]
    """The constant first."""
    coefficients: Floats
    """Terms by scores. A score is the number, the log-odds of the class of interest among two, or else
    one class's log-probability, up to a constant."""
    path: Path
    step: int
    """The step of `path` that has these terms."""

    def scores(self, X: Floats) -> Floats:
        scores = np.empty((len(X), self.coefficients.shape[1]))
        for start in range(0, len(X), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            scores[rows] = design(self.terms, X[rows]) @ self.coefficients
        return scores

    def estimate(self, X: Floats) -> Floats:
        scores = self.scores(X)
        if not self.outcome.is_class:
            return scores
        is_first_of_two = self.outcome.width == 2 and self.outcome.positive == 0
        return np.exp(solvers.log_probabilities(-scores if is_first_of_two else scores))

    @property
    def size(self) -> tuple[int, str]:
        return len(self.terms), "term" if len(self.terms) == 1 else "terms"

    @property
    def interest_score(self) -> int:
        """The column of `coefficients` for the number, or for the class of interest."""
        return self.outcome.positive if self.outcome.width > 2 else 0

    def formula(self, digits: int | None = None, score: int | None = None) -> str:
        """A score, by default that of interest, with a term a line. Without `digits`, nothing is rounded."""
        coefficients = self.coefficients[:, self.interest_score if score is None else score]
        lines: list[str] = []
        groups = list(map(columns_of, self.terms))

        def by_columns(line: tuple[Term, float]) -> tuple[int, int]:
            return len(line[0]), groups.index(columns_of(line[0]))

        for term, coefficient in sorted(zip(self.terms, coefficients, strict=True), key=by_columns):
            rounded = float(f"{coefficient:.{digits}g}") if digits else coefficient
            size = wording.exact(abs(rounded)).replace(",", "")
            sign = "- " if coefficient < 0 else "+ " if lines else ""
            lines.append(sign + " * ".join([size, *(factor.formula for factor in term)]))
        return "\n".join(lines)

    def write_sql(self, writer: sql.Writer) -> str:
        scores = [self._score_sql(column, writer) for column in self.coefficients.T]
        if not self.outcome.is_class:
            return scores[0]
        is_first_of_two = self.outcome.width == 2 and self.outcome.positive == 0
        return class_sql(self.outcome, [f"-{scores[0]}"] if is_first_of_two else scores, writer)

    def _score_sql(self, coefficients: Floats, writer: sql.Writer) -> str:
        products = [
            " * ".join([sql.real(coefficient), *(factor.write_sql(writer) for factor in term)])
            for term, coefficient in zip(self.terms, coefficients, strict=True)
        ]
        return f"({sql.total(products)})"
