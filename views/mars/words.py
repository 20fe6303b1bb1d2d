"""A MARS formula in words: "above 20, each unit adds 3"."""

import math

import numpy as np
from scipy.special import expit

from core import wording
from core.arrays import Floats
from core.data.outcome import Outcome
from core.data.schema import DAY
from core.methods.mars.effects import Effect, Stretch
from core.methods.mars.model import MarsModel
from core.methods.mars.terms import Hinge
from views import phrases
from views.charts import scales

_MOST_IN_FINDING = 3


def score_name(outcome: Outcome, score: int) -> str:
    """What a formula computes."""
    if outcome.width > 2:
        return f"score of {outcome.labels[score]}"
    return f"log-odds of {phrases.subject(outcome)}" if outcome.is_class else outcome.name


def finding(effects: list[Effect], outcome: Outcome) -> tuple[str, str]:
    """The column that matters most, and what it does."""
    if not effects:
        return "No column earns a place in the formula.", "Every row gets the same prediction."
    effect = effects[0]
    what = phrases.predicted(outcome)
    if len(effects) == 1:
        lead = f"The predicted {what} depends on {phrases.column(effect.column)} alone."
    else:
        lead = f"The predicted {what} moves most with {phrases.column(effect.column)}."
    lines = bends(effect, outcome)
    if effect.column.is_category:
        sentence = lines[0][0]
    elif len(effect.stretches) > _MOST_IN_FINDING:
        sentence = _overall(effect, outcome)
    else:
        sentence = "; ".join(words for words, _ in lines[:_MOST_IN_FINDING])
    return lead, f"{'On average, ' + sentence if effect.in_products else phrases.capital(sentence)}."


def bends(effect: Effect, outcome: Outcome) -> list[tuple[str, float]]:
    """For each stretch or group of levels: what happens there, and its share of the rows."""
    if effect.column.is_category:
        return _level_lines(effect, outcome)
    lines, grid = [], effect.axis.values
    missing = effect.rows.mean(np.isnan(effect.values).astype(float))
    if any(isinstance(factor, Hinge) for _, factor in effect.factors):
        present = np.unique(effect.values[~np.isnan(effect.values)])
        if len(present) == 2 and not effect.knots:
            low, high = map(effect.column.show, present)
            change = _change(float(np.diff(effect.at(present))[0]), outcome)
            lines.append((f"being {high} rather than {low} {change}", 1 - missing))
        else:
            lines += [
                (f"{_where(effect, stretch)}, {_course(effect, stretch, outcome)}", stretch.share)
                for stretch in effect.stretches
            ]
    if effect.column.has_missing:
        middle = np.nanmedian(effect.values) if missing < 1 else grid[0]
        change = _change(float(np.diff(effect.at(np.array([middle, np.nan])))[0]), outcome)
        lines.append((f"being missing rather than {effect.column.show(middle)} {change}", missing))
    return lines


def overview(effect: Effect, outcome: Outcome) -> list[tuple[str, float]]:
    """As `bends`: one line for the whole of a column that has many, and none for any other."""
    has_many = not effect.column.is_category and len(effect.stretches) > _MOST_IN_FINDING
    return [(f"overall, {_overall(effect, outcome)}", 0.9)] if has_many else []


def formula_note(model: MarsModel) -> str:
    notes = [
        "max(0, …) is zero on one side of its knot. A condition in square brackets is 1 where it holds, else 0."
    ]
    if any(isinstance(factor, Hinge) for term in model.terms for factor in term):
        notes.append("Where a number is missing, a term that computes with it is 0.")
    if model.outcome.width > 2:
        notes.append("The class with the highest score is predicted.")
    elif model.outcome.is_class:
        notes.append("The chance is 1 / (1 + exp(−log-odds)).")
    return " ".join(notes)


def path_sentence(model: MarsModel) -> str:
    path = model.path
    least = model.step == path.step_with(None)
    why = "the estimated error on new rows is least" if least else "you asked it to stop"
    return (
        f"The formula grew to {wording.count(len(path.terms), 'term')}, and stopped because "
        f"{path.stop_reason}. Then the weakest terms were dropped, one by one: "
        f"{why} at {wording.count(len(model.terms), 'term')}."
    )


def show_score(score: float, outcome: Outcome) -> str:
    return wording.percent(expit(score)) if outcome.is_class else phrases.show_prediction(outcome)(score)


def _overall(effect: Effect, outcome: Outcome) -> str:
    """A line of many bends, by its lowest and highest points among the middle nine tenths of the rows."""
    values = np.nanquantile(effect.values, np.linspace(0.05, 0.95, 46), method="nearest")
    scores = effect.at(values)
    ends = sorted((int(scores.argmin()), int(scores.argmax())))
    bent = wording.count(len(effect.knots), "bend")
    if ends[0] == ends[1]:
        return f"it is flat for most rows, and has {bent} among the others"
    name, show = phrases.column(effect.column), effect.column.show
    start, end = (show_score(scores[k], outcome) for k in ends)
    low, high = (show(values[k]) for k in ends)
    moves = "rises" if scores[ends[1]] > scores[ends[0]] else "falls"
    return f"it {moves} from {start} to {end} as {name} goes from {low} to {high}, on a line with {bent}"


def _level_lines(effect: Effect, outcome: Outcome) -> list[tuple[str, float]]:
    """Each group against the one with most rows, the largest difference first."""

    def named(codes: Floats) -> str:
        return wording.listing([wording.shorten(effect.column.show(code), 28) for code in codes], "or", 3)

    groups, values = effect.level_groups, np.nan_to_num(effect.values, nan=-1)
    shares = [
        effect.rows.mean(np.isin(values, np.nan_to_num(codes, nan=-1)).astype(float)) for _, codes in groups
    ]
    usual_score, usual = groups[int(np.argmax(shares))]
    order = sorted(range(len(groups)), key=lambda k: -abs(groups[k][0] - usual_score) * shares[k])
    return [
        (
            f"being {named(groups[k][1])} rather than {named(usual)} {_change(groups[k][0] - usual_score, outcome)}",
            shares[k],
        )
        for k in order
        if groups[k][1] is not usual
    ]


def _where(effect: Effect, stretch: Stretch) -> str:
    show = wording.exact if effect.column.kind == "number" else effect.column.show
    low, high = (show(end) if math.isfinite(end) else "" for end in (stretch.low, stretch.high))
    if low and high:
        return f"from {low} to {high}"
    if low:
        return f"{'after' if effect.column.kind == 'date' else 'above'} {low}"
    return f"up to {high}" if high else "throughout"


def _course(effect: Effect, stretch: Stretch, outcome: Outcome) -> str:
    if outcome.width > 2:
        # Against several rivals the odds have no one rate, so the stretch is told by its ends.
        reach = np.clip(effect.axis.values[[0, -1]], stretch.low, stretch.high)
        start, end = (show_score(score, outcome) for score in effect.at(reach))
        return f"the chance stays at {start}" if start == end else f"the chance goes from {start} to {end}"
    step, each = _step(effect, stretch)
    return f"{each} {_change(stretch.slope * step, outcome)}" if stretch.slope else "it is flat"


def _step(effect: Effect, stretch: Stretch) -> tuple[float, str]:
    """A round step that is a small part of the column's range and fits within the stretch, and its name."""
    column, (first, last) = effect.column, effect.axis.values[[0, -1]]
    reach = (last - first) / 4 or 1.0
    if (width := min(stretch.high, last) - max(stretch.low, first)) > 0:
        reach = min(reach, width)
    if column.kind == "date":
        periods = {
            "year": 365.25 * DAY,
            "week": 7 * DAY,
            "day": DAY,
            "hour": 3_600,
            "minute": 60,
            "second": 1,
        }
        name = next(name for name, seconds in periods.items() if max(reach, 1) * column.unit >= seconds)
        return periods[name] / column.unit, f"each {name}"
    step = 10.0 ** math.floor(math.log10(reach) + 1e-9)
    if 1 <= reach < 25 or (column.whole and step < 1):
        return 1.0, "each unit"
    return step, f"each {wording.number(step)} more"


def _size(amount: float, outcome: Outcome) -> str:
    return f"{wording.number(100 * amount)} points" if scales.is_share(outcome) else wording.number(amount)


def _change(amount: float, outcome: Outcome) -> str:
    if amount == 0:
        return "changes nothing"
    if not outcome.is_class:
        return f"{'adds' if amount > 0 else 'takes off'} {_size(abs(amount), outcome)}"
    ratio = math.exp(min(abs(amount), 700))
    if ratio >= 2:
        size = wording.number(ratio, 2) if ratio < 1_000 else "over 1,000"
        return f"{'multiplies' if amount > 0 else 'divides'} the odds by {size}"
    return f"{'raises' if amount > 0 else 'lowers'} the odds by {wording.percent(abs(math.expm1(amount)))}"
