"""How often, in words and bars."""

import numpy as np

from core import naming, wording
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
            f"{rate.statement(overall.value)} overall, {phrases.likely(*rate.interval(overall, Z, Z), rate.show)}. "
            f"The {naming.count(data.n_cases())} hold {naming.amount(events, rate.name)} {naming.column(rate.name)} "
            f"for {wording.number(exposure)} {naming.column(rate.exposure)}{', weighted' * bool(study.roles.weight)}."
        )
        return Section(rate.title, lead)

    def how_predictable(self, study: Study, evaluation: Evaluation, model: str) -> str:
        part, name = wording.percent(evaluation.skill.value), phrases.topic(study.outcome)
        return (
            f"Allowing for exposure, these columns account for {part} of the variation in {name}. "
            "A count is always partly chance."
        )
