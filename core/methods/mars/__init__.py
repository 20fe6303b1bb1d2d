"""Multivariate adaptive regression splines: a linear model on hinges and their products."""

import numpy as np

from core import solvers
from core.arrays import Floats
from core.data.dataset import Dataset
from core.design import centre_and_scale
from core.methods.mars.forward import ForwardPass, terms_that_fit
from core.methods.mars.model import MarsModel
from core.methods.mars.terms import Term, design
from core.model import Method
from core.params import Param, Settings
from core.threads import Progress, part_of

MOST_TERMS = 301
_TERM_STOPS = (3, 5, 7, 11, 15, 21, 31, 41, 61, 81, 101, 151, 201, MOST_TERMS)

PARAMS = (
    Param(
        "degree",
        "Columns in one term",
        "With 1, each column's effect is the same whatever the others hold. With 2 or 3, a column's effect "
        "may depend on one or two others (the degree of interaction).",
        1,
        low=1,
        high=3,
        whole=True,
        stops=(1, 2, 3),
        main=True,
    ),
    Param(
        "max_terms",
        "Terms to try",
        "The most terms that the forward pass adds, counting the constant. Automatic allows from 21 to 101, "
        "more for more rows and columns.",
        None,
        choices={None: "Automatic"},
        low=1,
        high=MOST_TERMS,
        whole=True,
        stops=_TERM_STOPS,
        main=True,
    ),
    Param(
        "kept_terms",
        "Terms to keep",
        "Where the backward pass stops, counting the constant. Automatic keeps the size with the least "
        "estimated error on new rows (the GCV).",
        None,
        choices={None: "Automatic"},
        low=1,
        high=MOST_TERMS,
        whole=True,
        stops=(*range(1, 13), *_TERM_STOPS[4:]),
        main=True,
    ),
    Param(
        "penalty",
        "Price of a bend",
        "The degrees of freedom that the GCV charges for choosing a knot. More gives a shorter formula. "
        "Automatic is 2, or 3 where terms may combine columns.",
        None,
        choices={None: "Automatic"},
        low=0,
        high=100,
        stops=(0, 1, 2, 3, 4, 6, 10, 20),
    ),
    Param(
        "min_gain",
        "Least gain",
        "The forward pass stops when the best new terms would explain less than this share of the variation.",
        0.0005,
        low=0,
        high=0.5,
        stops=(0, 0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01),
    ),
    Param(
        "ridge",
        "Caution",
        "How strongly the logistic fit draws its standardised coefficients towards zero (the ridge penalty).",
        1.0,
        low=1e-6,
        high=1e6,
        stops=(0.001, 0.01, 0.1, 0.3, 1, 3, 10, 100),
        task="classification",
    ),
)


def _train(data: Dataset, settings: Settings, seed: int, progress: Progress) -> MarsModel:
    degree, penalty = settings["degree"], settings["penalty"]
    max_terms = settings["max_terms"] or _automatic_terms(data)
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
    centres, scales = np.array([(0.0, 1.0), *map(centre_and_scale, Z.T[1:])]).T
    Z -= centres
    Z /= scales
    codes = data.codes if data.outcome.width > 2 else data.interest.astype(np.intp)
    coefficients = solvers.logistic(Z, np.eye(data.outcome.width)[codes], ridge, progress=progress)
    coefficients /= scales[:, None]
    coefficients[0] -= centres @ coefficients
    return coefficients


MARS = Method("mars", "MARS", PARAMS, _train)
