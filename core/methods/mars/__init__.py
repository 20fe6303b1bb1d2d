"""Multivariate adaptive regression splines: a linear model on hinges and their products."""

import numpy as np

from core import solvers
from core.arrays import Floats
from core.data.dataset import Dataset
from core.data.design_matrix import centre_and_scale
from core.methods.mars.forward import ForwardPass, terms_that_fit
from core.methods.mars.model import MarsModel
from core.methods.mars.settings import PARAMS
from core.methods.mars.terms import Term, design
from core.model import Method
from core.params import Settings
from core.runtime.memory import reserve
from core.runtime.threads import Progress, part_of


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> MarsModel:
    degree, penalty = settings["degree"], settings["penalty"]
    max_terms = settings["max_terms"] or _automatic_terms(data)
    reserve("logistic fit", 8 * solvers.working_columns(data.outcome.width) * len(data))
    forward_share = 0.7 if data.outcome.is_class else 1.0
    path = ForwardPass(data, degree, max_terms, min(degree + 1, 3) if penalty is None else penalty).run(
        settings["min_gain"], part_of(progress, 0, forward_share)
    )
    step = path.step_with(settings["kept_terms"])
    terms = tuple(path.terms[place] for place in path.steps[step].kept)
    if data.outcome.is_class:
        coefficients = _logistic_refit(terms, data, settings["ridge"], part_of(progress, forward_share, 1))
    else:
        coefficients = path.coefficients(step)
    return MarsModel(data.schema, data.outcome, terms, coefficients, path, step)


def _automatic_terms(data: Dataset) -> int:
    """With under 40 rows a term, the search finds so many chance bends that the GCV keeps some."""
    return max(min(21 + 4 * len(data.schema), max(len(data) // 40, 21), 101, terms_that_fit(data)), 1)


def _logistic_refit(terms: tuple[Term, ...], data: Dataset, ridge: float, progress: Progress) -> Floats:
    Z = design(terms, data.X)
    centres, scales = np.array([(0.0, 1.0), *(centre_and_scale(each, data.weights) for each in Z.T[1:])]).T
    Z -= centres
    Z /= scales
    codes = data.codes if data.outcome.width > 2 else data.interest.astype(np.intp)
    targets = np.eye(data.outcome.width)[codes] * data.w[:, None]
    coefficients = solvers.logistic(Z, targets, ridge, progress=progress)
    coefficients /= scales[:, None]
    coefficients[0] -= centres @ coefficients
    return coefficients


MARS = Method("mars", "MARS", PARAMS, _train)
