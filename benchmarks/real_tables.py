"""Real tables for accuracy and speed at the defaults: small and large, many with categories, in two halves.

The "fresh" tables are in neither half. They were listed before any model was fitted to them. Tune nothing on them.
"""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.answer_tables import case_of
from benchmarks.harness import Case, real_tables

_SHARED = {
    "tuning": ("adult", "bike_hour", "carseats", "telco_churn", "spam"),
    "aside": ("bank_marketing", "california_housing", "diamonds", "hitters", "titanic"),
}
_RDATASETS = {
    "tuning": (
        "carData/Wells switch",
        "modeldata/attrition Attrition",
        "AER/CPS1985 wage",
        "modeldata/credit_data Status",
        "carData/Chile vote",
        "MASS/Boston medv",
        "AER/CPS1988 wage",
    ),
    "aside": (
        "carData/Arrests released",
        "AER/HMDA deny",
        "ISLR/Wage wage -logwage",
        "modeldata/mlc_churn churn",
        "carData/BEPS vote",
        "AER/HousePrices price",
        "AER/CollegeDistance education",
    ),
    "fresh": (
        "modeldata/ames Sale_Price",
        "Ecdat/Computers price",
        "carData/SLID wages",
        "ISLR/College Grad.Rate",
        "modeldata/hpc_data class",
        "AER/HealthInsurance insurance",
        "modeldata/cells class -case",
        "Ecdat/HI whi -wght",
    ),
}
_FLIGHTS = ["month", "day", "sched_dep_time", "sched_arr_time", "carrier", "origin", "dest", "arr_delay"]


def cases(half: str) -> Iterator[Case]:
    """`half` is "tuning", "aside", "all" for both, or "fresh". Texts become categories, and classes 0, 1 and so on."""
    for each in _SHARED if half == "all" else [half]:
        listed = [case for case in real_tables() if case.name in _SHARED.get(each, ())]
        for case in (*map(case_of, _RDATASETS[each]), *listed):
            yield _typed(case)


def flights() -> Case:
    """327,346 flights from New York, with a column of 104 levels."""
    case = case_of("nycflights13/flights arr_delay")
    return _typed(replace(case, frame=case.frame[_FLIGHTS], task="regression"))


def _typed(case: Case) -> Case:
    texts = case.frame.select_dtypes(["str", "object"])
    return replace(case, frame=case.frame.astype(dict.fromkeys(texts, "category"))).with_class_codes()
