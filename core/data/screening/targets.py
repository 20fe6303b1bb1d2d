"""A first guess at the column that the user wants explained: each gets points for its name, values and place."""

# ruff: noqa: SIM905  (lists of words read best as text)

from dataclasses import dataclass
from functools import cache
from itertools import combinations, islice

import pandas as pd

from core.data.outcome import MAX_CLASSES
from core.data.schema import kind_of
from core.data.screening.flag import words_in
from core.data.screening.unusable import why_unusable


def _points(groups: dict[float, str]) -> dict[str, float]:
    """Within a group, an earlier word is a little surer."""
    return {
        word: points - place / 1000
        for points, words in groups.items()
        for place, word in enumerate(words.split())
    }


_ANY_KIND = _points(
    {
        11: "target outcome label",
        10: "churn churned survived attrition exited fraud spam defaulted converted purchased subscribed approved "
        "cancelled canceled readmitted admitted died diagnosis response",
        6.5: "y class classes species result",
    }
)
_CLASSES = _points(
    {
        8: "default left won success successful passed failed failure fail bought purchase clicked renewed retained "
        "returned hired accepted admit approval deny denied rejected fraudulent death dead deceased survival "
        "defect defective late delayed conversion noshow completed resolved promoted recommend satisfied "
        "dropout relapse disease stroke vote voted",
        4: "status decision verdict risk choice grade satisfaction severity",
    }
)
_AMOUNTS = _points(
    {
        5.5: "profit sales revenue price salary wage charges rating stars quality satisfaction nps amount yield tip",
        4.5: "score total earnings spend cost value balance rent fare cnt gross umsatz preis betrag prix montant "
        "precio importe ventas",
        3: "income delay duration count rate loss claims demand consumption output visits",
    }
)
_VERDICTS = set(
    "good bad won lost pass fail passed failed approved rejected denied declined success failure positive negative "
    "benign malignant dead alive died churned retained default defaulted cancelled canceled fraud".split()
)
_ATTRIBUTES = set(
    "sex gender age race ethnicity marital married year month day weekday hour quarter date time country state city "
    "region county zip postcode code id name currency origin latitude longitude lat lon long lng "
    "unit per includes treatment treat trt dose diet feed arm variant block".split()
)
_SURE_POINTS, _SURE_LEAD = 6, 2
_MOST_OTHERS = 3
_ROWS_READ = 5_000
_MOST_DESIGN_COLUMNS, _MOST_DESIGN_LEVELS = 10, 12


@dataclass(frozen=True)
class Guess:
    target: str
    others: tuple[str, ...]
    """The next likeliest columns; none if `target` stands out."""


def guess_target(frame: pd.DataFrame) -> Guess:
    names, sample = list(frame.columns), frame.iloc[:: len(frame) // _ROWS_READ + 1]
    is_usable = cache(lambda name: _is_usable(frame[name]))
    # An attribute at the edge of the table, such as a year, does not hide the column beside it.
    designed = _crossed_factors(frame)
    inner = [name for name in names if not (_ATTRIBUTES & set(words_in(name)) or name in designed)]
    first, last = (next(filter(is_usable, each), None) for each in (inner, reversed(inner)))
    edges = [next(filter(is_usable, each), None) for each in (names, reversed(names))]
    is_position = len(names) > 2 and any(
        words_in(name) == ["x"] and kind_of(frame[name]) == "number" for name in names
    )
    points = {
        name: _own_points(values, is_position)
        + _place_points(values, first, last, edges)
        + (name in names[-2:] and name != last)
        for name, values in sample.items()
    }
    # Against a fine measure in the first place, a small count in the last is more often a trait than a result.
    if first and last and kind_of(frame[first]) == kind_of(frame[last]) == "number":
        points[last] -= 2 * (2 < sample[last].nunique() <= 10 < sample[first].nunique() / 2)
    ranked = filter(is_usable, sorted(names, key=points.__getitem__)[::-1])
    best, *others = list(islice(ranked, 1 + _MOST_OTHERS)) or names[-1:]
    stands_out = points[best] > _SURE_POINTS and all(points[best] - points[o] >= _SURE_LEAD for o in others)
    return Guess(best, () if stands_out else tuple(others))


def suggest_target(frame: pd.DataFrame) -> str:
    return guess_target(frame).target


def _crossed_factors(frame: pd.DataFrame) -> set[str]:
    """An experiment's settings: pairs of columns in which every combination occurs equally often, and repeatedly."""
    if len(frame) > _ROWS_READ or frame.shape[1] > _MOST_DESIGN_COLUMNS:
        return set()
    sizes = {name: n for name, n in frame.nunique().items() if 2 <= n <= _MOST_DESIGN_LEVELS}
    found: set[str] = set()
    for first, second in combinations(sizes, 2):
        each, rest = divmod(len(frame), sizes[first] * sizes[second])
        if each > 1 and not rest and (frame[[first, second]].value_counts() == each).all():
            found |= {str(first), str(second)}
    return found if len(found) < frame.shape[1] else set()


def _own_points(values: pd.Series, is_position: bool) -> float:
    """`is_position`: the table has a numeric x and other columns, so its y is no outcome."""
    words = [word for word in words_in(values.name) if word not in ("is", "has", "was", "flag")]
    if not words or (words == ["y"] and is_position):
        return 0
    levels = values.dropna().unique()
    is_number = kind_of(values) == "number" and len(levels) > 2
    known = _ANY_KIND | (_AMOUNTS if is_number else _CLASSES if len(levels) <= 10 else {})
    if len(words) == 1:
        points = known.get(words[0], 0)
    else:
        # "loan_status" is a status; "response_time" is no response, and "pay_class" only a kind of class.
        ends = (known.get(words[-1], 0) * 0.75, known.get(words[0], 0) * (0.7 if len(levels) == 2 else 0.35))
        points = max(ends) if words[-1] != "y" else 0
    if len(levels) <= 5 and any(verdicts := [bool(_VERDICTS & set(words_in(level))) for level in levels]):
        points += 3 if all(verdicts) else 1
    is_attribute = bool(_ATTRIBUTES & set(words)) and (points < _SURE_POINTS or len(levels) > 2)
    has_many_classes = not is_number and len(levels) > 10
    return points - 3 * is_attribute - 2 * has_many_classes - 3 * values.isna().mean() ** 2


def _place_points(values: pd.Series, first: str | None, last: str | None, edges: list[str | None]) -> float:
    """Outcomes are put last or else first. Two values at either end are more likely one still."""
    is_pair = values.nunique() == 2
    if values.name == last:
        return (3.5 + 2.5 * is_pair) * (1 if values.name == edges[-1] else 0.65)
    if values.name == first:
        return (2.5 + 2 * is_pair) * (1 if values.name == edges[0] else 0.5)
    return 0.5 * is_pair


def _is_usable(values: pd.Series) -> bool:
    kind = kind_of(values)
    if kind == "date" or why_unusable(values):
        return False
    return 2 <= values.nunique() <= MAX_CLASSES if kind == "category" else bool(values.min() < values.max())
