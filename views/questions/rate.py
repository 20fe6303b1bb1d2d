"""How often, in words and bars."""

import numpy as np

from core import wording
from core.analysis.study import Study
from core.questions.rate import Rate
from core.validation.metrics import Evaluation, Z
from views import phrases
from views.findings.blocks import Section
from views.questions.view import QuestionView


class RateView(QuestionView):
    def opening(self, study: Study) -> Section:
        data, rate = study.data, study.outcome.recast
        assert isinstance(rate, Rate)
        events, exposure = (float(data.extra["weight"] @ data.extra[name]) for name in ("raw", "exposure"))
        overall = rate.estimate(data, np.arange(len(data)))
        lead = (
            f"The {wording.count(data.n_cases(), 'row')} hold {wording.number(events)} {rate.name} for "
            f"{wording.number(exposure)} {rate.exposure}{', weighted' * bool(study.roles.weight)}: "
            f"{rate.show(overall.value)} {rate.unit}, {phrases.likely(*rate.interval(overall, Z, Z), rate.show)}."
        )
        return Section(rate.title, lead)

    def how_predictable(self, study: Study, evaluation: Evaluation, model: str) -> str:
        skill = evaluation.skill
        return (
            f"Given each row's exposure, a model of {model} removes {skill.show(skill.value)} of the error in "
            f"{study.outcome.question.name} that one rate for all would leave. A count is always partly chance."
        )
