"""The section on how well the outcome can be predicted."""

import re
from functools import partial

from core import naming, wording
from core.arrays import Floats
from core.data.outcome import Outcome
from core.findings.result import MANY_TREES, Findings
from core.questions.difference.question import Difference
from core.validation.gains import quantile_rates
from core.validation.metrics import Evaluation, Score
from views import phrases
from views.charts import palette
from views.findings import timeline
from views.findings.blocks import Bar, BarRow, Bars, Note, Panels, Scale, Section
from views.questions.kinds import view_of

_HARMS = re.compile(
    "churn|attrition|depart|death|default|cancel|readmi|fail|relapse|fraud|delay|loss|risk", re.IGNORECASE
)
_LEAST_VISIBLE = 0.02
_MOST_HELD = 1 / 3
"""Of a class that is commoner than this, even a perfect top fifth holds too little to speak of."""


def predictability(found: Findings) -> Section:
    study, outcome, judged = found.study, found.study.outcome, found.evaluations[found.judged_by]
    scores = judged.scores[:1] if outcome.is_class else judged.scores
    if outcome.width == 2 and judged.ranking and scores[0].low < scores[0].baseline + _LEAST_VISIBLE:
        # Where one class is the likelier nearly everywhere, accuracy makes a useful model look like guessing.
        scores = (judged.ranking,)
    panels, topic = [_score_bars(found, score) for score in scores], phrases.topic(outcome)
    if isinstance(outcome.recast, Difference):
        topic = f"the {outcome.recast.noun} in {topic}"
    if judged.by_last_time and not outcome.recast:
        lead = timeline.against_last_time(outcome, judged)
    elif not found.has_pattern:
        lead = f"These columns give no sure way to predict {topic}."
    elif outcome.width == 2 and judged.ranking:
        cross = found.fits[found.judged_by].cross
        rates = quantile_rates(cross.judged.interest, cross.estimates[:, outcome.positive], cross.judged.w)
        lead, panels = _fifths_sentence(outcome, rates), [_fifths_bars(outcome, rates), *panels]
    elif not judged.beats_guessing:
        lead = f"The differences are real, but no model surely beats guessing {topic} for any one {naming.row()}."
    elif view := view_of(outcome):
        lead = view.how_predictable(study, judged, found.judged_by.lower())
    else:
        lead = _score_sentence(outcome, judged)
    return Section("How predictable it is", lead, [Panels(panels), Note(_method(found, judged))])


def _ends(outcome: Outcome) -> tuple[str, str]:
    is_harm = _HARMS.search(phrases.noun(outcome))
    return ("riskiest", "safest") if is_harm else ("likeliest", "least likely")


def _fifths_sentence(outcome: Outcome, rates: Floats) -> str:
    (top, bottom), held = _ends(outcome), float(rates[0] / rates.sum())
    highest = phrases.figure_within(outcome, rates[0])
    contrast = f"{highest}, against {wording.percent(rates[-1])} in the {bottom} fifth."
    if rates.mean() > _MOST_HELD:
        return f"In the {top} fifth of {phrases.all_rows()}, {contrast}"
    part = "half" if abs(held - 0.5) < 0.015 else wording.percent(held)
    return f"The {top} fifth of {phrases.all_rows()} holds {part} of {phrases.cases(outcome)}. In that fifth {contrast}"


def _fifths_bars(outcome: Outcome, rates: Floats) -> Bars:
    (top, bottom), scale = _ends(outcome), Scale(0, float(rates.max()), 0, float(rates.mean()))
    labels = [
        phrases.capital(f"{top} fifth"),
        "Second",
        "Third",
        "Fourth",
        phrases.capital(f"{bottom} fifth"),
    ]
    rows = [
        BarRow(label, Bar(scale, rate, palette.interest_colour(outcome)), wording.percent(rate))
        for label, rate in zip(labels, rates.tolist(), strict=True)
    ]
    explanation = (
        f"The {naming.rows()} in order of a model's {phrases.predicted(outcome)}, in five equal parts."
    )
    return Bars(rows, f"The {phrases.measure(outcome)}, as a model ranks them", help=explanation)


def _score_sentence(outcome: Outcome, evaluation: Evaluation) -> str:
    first, last, skill = evaluation.scores[0], evaluation.scores[-1], evaluation.skill.value
    name, show = naming.column(outcome.name), phrases.show(outcome)
    if outcome.is_class:
        return (
            f"A model gets {name} right for {wording.percent(first.value)} of {phrases.all_rows()}, against "
            f"{wording.percent(first.baseline)} by always guessing the most common answer."
        )
    part = "most" if skill >= 0.75 else "part" if skill >= 0.25 else "only a little"
    return (
        f"These columns account for {part} of the variation in {name}. A model is off by "
        f"{show(last.value)} on average, against {show(last.baseline)} by always guessing the average."
    )


def _score_bars(found: Findings, score: Score) -> Bars:
    outcome = found.study.outcome
    own = {name: s for name, each in found.evaluations.items() for s in each.scores if s.label == score.label}
    guesses = timeline.guesses(found.evaluations[found.judged_by], score) or {"Guessing": score.baseline}
    scale = Scale(0, 1 if score.is_share else max(*guesses.values(), *(each.value for each in own.values())))
    show = score.show if score.is_share else partial(naming.amount, column_name=outcome.name)
    rows = [BarRow(name, Bar(scale, value, palette.GREY), show(value)) for name, value in guesses.items()]
    rows += [
        BarRow(
            name,
            Bar(scale, each.value, palette.ACCENT),
            show(each.value),
            phrases.likely(each.low, each.high, show),
        )
        for name, each in own.items()
    ]
    return Bars(rows, score.label + ("" if score.is_share else " (less is better)"), help=score.help)


def _method(found: Findings, judged: Evaluation) -> str:
    study, n_boosted = found.study, len(found.fits[MANY_TREES].study.data)
    if study.plan.held_out is not None:
        rows = naming.count(judged.n_rows, "held-out")
    elif study.data.times is None:
        rows = f"{naming.count(judged.n_rows)}, each predicted by a model built on others"
    else:
        rows = f"{naming.count(judged.n_rows, 'later')}, each predicted by a model built on earlier ones"
    sample = f", on a sample of {naming.count(n_boosted)}" * (n_boosted < len(study.data))
    return f"Measured on {rows}. Many trees: gradient boosting{sample}."
