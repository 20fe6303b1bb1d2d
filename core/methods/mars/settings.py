"""The parameters of MARS."""

from core.params import Param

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
