"""How soon, in words and as the groups' Kaplan-Meier curves."""

import math
from typing import NamedTuple

import numpy as np

from core import naming, wording
from core.analysis.study import Study
from core.findings import highlights
from core.findings.result import Findings
from core.questions.lifetimes import LifeTable
from core.questions.survival import Survival
from core.validation.metrics import Evaluation
from views.charts import palette, ticks
from views.findings.blocks import Axis, Cell, Figure, Line, Note, Section, Stroke
from views.questions.view import QuestionView

_ABOVE, _BELOW = (palette.ORANGE, palette.PINK, palette.AMBER), (palette.BLUE, palette.GREEN, palette.SKY)
_METHOD = (
    "Kaplan-Meier curves: those without the event count for as long as they were watched. "
    "The dashed line is the horizon, at which the figures are read."
)


class _Curve(NamedTuple):
    label: Cell
    shares: tuple[float, ...]
    colour: str
    figure: Figure


class SurvivalView(QuestionView):
    def opening(self, study: Study) -> Section:
        data, question = study.data, _question(study)
        events = data.extra["raw"]
        overall = question.estimate(data, data.places())
        median = LifeTable.of(data.extra["duration"], events, data.extra["weight"]).median()
        lead = (
            f"{data.n_cases(events > 0):,} of the {naming.count(data.n_cases())} {question.verb} while they were "
            f"watched. {question.statement(overall.value)}."
        )
        lead += "" if math.isnan(median) else f" It reaches half {question.by_time(median)}."
        curve = _Curve(
            f"All {naming.rows()}",
            overall.curve,
            palette.ACCENT,
            Figure(question.show(overall.value), question.by, True),
        )
        return Section(question.title, lead, [_chart(question, [curve])])

    def sections(self, found: Findings) -> list[Section]:
        segments, question = found.segments, _question(found.study)
        if not (found.has_pattern and segments.estimates and (groups := highlights.extremes(segments))):
            return []
        above, below = ([each for each in groups if (each.lift > 1) == side] for side in (True, False))
        shown = [
            *zip(above, _ABOVE, strict=False),
            (segments[0], palette.GREY),
            *list(zip(below[::-1], _BELOW, strict=False))[::-1],
        ]
        curves = [
            _Curve(
                each.rule,
                segments.estimates[each.node].curve,
                colour,
                Figure(question.show(each.rate), naming.count(each.n_rows), True),
            )
            for each, colour in shown
        ]
        highest, lowest = (question.show(each.rate) for each in (groups[0], groups[-1]))
        lead = f"The {question.measure} is {highest} in the group where it comes soonest, and {lowest} where latest."
        return [Section("How soon, group by group", lead, [_chart(question, curves), Note(_METHOD)])]

    def how_predictable(self, study: Study, evaluation: Evaluation, model: str) -> str:
        score = evaluation.scores[0]
        return (
            f"Of any two {naming.rows()}, a model picks the one where {_question(study).named_event} comes first "
            f"{wording.percent(score.value)} of the time, against 50% by guessing."
        )


def _question(study: Study) -> Survival:
    assert isinstance(study.outcome.recast, Survival)
    return study.outcome.recast


def _chart(question: Survival, curves: list[_Curve]) -> Line:
    highest = float(np.nanmax([curve.shares for curve in curves]))
    times, shares = ticks.around(0, question.curve_times[-1]), ticks.around(0, highest or 1)
    strokes, clock = [], naming.column(question.duration) or question.unit
    for curve in curves:
        known = np.isfinite(curve.shares)
        across, up = question.curve_times[known] / times[-1], np.array(curve.shares)[known] / shares[-1]
        strokes.append(Stroke(across.repeat(2)[1:].tolist(), up.repeat(2)[:-1].tolist(), curve.colour))
    return Line(
        strokes,
        [wording.number(time) for time in times],
        [f"{100 * share:.3g}%" for share in shares],
        question.horizon / times[-1],
        f"Share that {question.verb} so far, by {clock}",
        [[curve.label, curve.figure] for curve in curves],
        (Axis(0, times[-1], clock), Axis(0, shares[-1], kind="share")),
    )
