"""The linear reference: ridge regression for a number, ridge logistic regression for classes."""

from dataclasses import dataclass

import numpy as np

from core import solvers
from core.arrays import Floats
from core.data.dataset import Dataset
from core.design import Design, centre_and_scale, design_width
from core.model import Method, Model
from core.params import Param, Settings
from core.threads import Progress, quiet

MOST_CELLS = 100_000_000
"""The largest matrix that is built: 800 MB."""

RIDGE = Param(
    "ridge",
    "Caution",
    "How strongly the standardised coefficients are drawn towards zero (the ridge penalty).",
    1.0,
    low=1e-6,
    high=1e6,
)


@dataclass(frozen=True, eq=False)
class LinearModel(Model):
    design: Design
    coefficients: Floats
    """For the design's columns, as `core.solvers` lays them out: in the outcome's units, or in log-odds."""
    n_rows: int
    """The rows that it was fitted to: a sample, where all of them would pass `MOST_CELLS`."""

    def estimate(self, X: Floats) -> Floats:
        scores = self.design.apply(lambda Z: Z @ self.coefficients, X)
        return np.exp(solvers.log_probabilities(scores)) if self.outcome.is_class else scores

    @property
    def size(self) -> tuple[int, str]:
        return self.coefficients.size, "coefficients"


def rows_that_fit(data: Dataset, more_columns: int = 0) -> int:
    """How many rows of the design, the solvers' arrays and `more_columns` stay within `MOST_CELLS`."""
    return MOST_CELLS // (design_width(data) + 6 * data.outcome.width + more_columns)


def linear_coefficients(Z: Floats, data: Dataset, ridge: float, progress: Progress = quiet) -> Floats:
    if data.outcome.is_class:
        return solvers.logistic(Z, np.eye(data.outcome.width)[data.codes], ridge, progress=progress)
    centre, scale = centre_and_scale(data.y)
    coefficients = scale * solvers.least_squares(Z, (data.y - centre) / scale, ridge)
    coefficients[0] += centre
    return coefficients


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> LinearModel:
    data = data.sample(rows_that_fit(data), seed)
    design, Z = Design.learn(data, seed)
    coefficients = linear_coefficients(Z, data, settings["ridge"], progress)
    return LinearModel(data.schema, data.outcome, design, coefficients, len(data))


LINEAR = Method("linear", "Linear model", (RIDGE,), _train)
