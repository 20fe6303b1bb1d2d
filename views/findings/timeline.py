"""The section on the outcome over time."""

import numpy as np

from core import condition_words, naming
from core.data.outcome import Outcome
from core.findings.result import Findings
from core.findings.timeline import Change
from core.validation.metrics import Evaluation, Score
from views import phrases
from views.charts import palette
from views.findings.blocks import Axis, Line, Note, Section, Stroke


def over_time(found: Findings) -> Section | None:
    if (course := found.timeline) is None:
        return None
    outcome, clock = found.study.outcome, course.clock
    measure, (first, last) = phrases.modelled(outcome), course.span
    show, topic, name = phrases.show_prediction(outcome), phrases.topic(outcome), naming.column(clock.name)
    middle = clock.show(course.middle) if clock.kind == "date" else f"{name} {clock.show(course.middle)}"
    early, late = show(course.early), show(course.late)
    lead = f"The {measure} was {early} before {middle}, and {late} from then on."
    if course.change:
        lead += f" {_change_sentence(course.change, outcome)}"
    low, high = float(course.values.min()), float(course.values.max())
    low = 0 if 0 <= low <= 0.6 * high or outcome.is_class else low
    stroke = Stroke(
        ((course.moments - first) / (last - first)).tolist(),
        ((course.values - low) / (high - low or 1)).tolist(),
        palette.ACCENT,
    )
    line = Line(
        [stroke],
        (clock.show(first), clock.show(last)),
        [show(value) for value in np.linspace(low, high, 3)],
        (course.middle - first) / (last - first),
        f"{phrases.capital(measure)} by {name}",
        axes=(
            Axis(first, last, clock.name, "date" if clock.kind == "date" else "number"),
            Axis(low, high, phrases.capital(measure), "share" if outcome.is_class else "number"),
        ),
    )
    words = "Each point pools neighbouring periods. " * course.is_pooled + f"The dashed line marks {middle}."
    if found.study.data.times is not None:
        words += (
            " Any two things that drift over time seem related, so a column is named as a driver only if its "
            f"ups and downs go with those of {topic}."
        )
    return Section(f"{phrases.noun(outcome).capitalize() or topic} over time", lead, [line, Note(words)])


def guesses(evaluation: Evaluation, score: Score) -> dict[str, float]:
    """What a series' two guesses score on the measure of `score`. Empty for any other table."""
    if not (other := [each.value for each in evaluation.other_guess if each.label == score.label]):
        return {}
    average, last = (other[0], score.baseline) if evaluation.by_last_time else (score.baseline, other[0])
    return {"The average so far": average, "Same as last time": last}


def against_last_time(outcome: Outcome, evaluation: Evaluation) -> str:
    """The verdict where the same as last time is the better guess."""
    score, show = evaluation.scores[0 if outcome.is_class else -1], phrases.show(outcome)
    own, verdict = show(score.value), "better" if evaluation.beats_guessing else "no better"
    if evaluation.skill.high < 0:
        verdict = "less well"
    does = f"gets {own} of later {naming.rows()} right" if outcome.is_class else f"is off by {own} on average"
    return (
        f"These columns foretell {phrases.topic(outcome)} {verdict} than {evaluation.guess} does. "
        f"A model {does}, against {show(score.baseline)}."
    )


def _change_sentence(change: Change, outcome: Outcome) -> str:
    column, name = change.column, phrases.column(change.column)
    if change.level:
        where = f"where {name} is {change.level.phrase(1)}"
    elif column.is_flag:
        where = f"where {name} is {condition_words.value(column, 1)}"
    else:
        where = f"for each rise of {naming.amount(change.step, column.name)} in {name}"
    early, late = (
        f"{phrases.gap(outcome, abs(each))} {'higher' if each > 0 else 'lower'}"
        for each in (change.early, change.late)
    )
    return f"The pattern has changed: {where}, it was about {early} early on, but {late} later."
