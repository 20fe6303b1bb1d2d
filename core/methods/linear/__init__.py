"""The linear reference: ridge regression for a number, ridge logistic regression for classes."""

from dataclasses import dataclass

import numpy as np

from core import solvers
from core.arrays import Floats
from core.data.dataset import Dataset
from core.data.design_matrix import Design, centre_and_scale, design_width
from core.model import Method, Model
from core.params import Param, Settings
from core.runtime.memory import reserve
from core.runtime.threads import Progress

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
    return MOST_CELLS // _columns_held(data, more_columns)


def reserve_design(data: Dataset, more_columns: int = 0) -> None:
    reserve("design", 8 * len(data) * _columns_held(data, more_columns))


def _columns_held(data: Dataset, more_columns: int) -> int:
    return design_width(data) + solvers.working_columns(data.outcome.width) + more_columns


def _coefficients(Z: Floats, data: Dataset, ridge: float, progress: Progress) -> Floats:
    if data.outcome.is_class:
        return solvers.logistic(Z, np.eye(data.outcome.width)[data.codes] * data.w[:, None], ridge, progress)
    centre, scale = centre_and_scale(data.y, data.weights)
    coefficients = scale * solvers.least_squares(Z, (data.y - centre) / scale, ridge, data.weights)
    coefficients[0] += centre
    return coefficients


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> LinearModel:
    data = data.sample(rows_that_fit(data), seed)
    reserve_design(data)
    design, Z = Design.learn(data, seed)
    coefficients = _coefficients(Z, data, settings["ridge"], progress)
    return LinearModel(data.schema, data.outcome, design, coefficients, len(data))


LINEAR = Method("linear", "Linear model", (RIDGE,), _train)
