"""The plan and the decision that an analysis keeps, for each question and class of interest."""

import math
from typing import Any

import numpy as np
import pandas as pd

from core.act import stakes
from core.act.candidates import Candidates
from core.act.decision import Decision
from core.act.plan import ActionPlan
from core.act.predictor import Predictor
from core.act.terms import LARGEST, Terms
from core.analysis import Analysis
from core.analysis.fit import Fit, fit_in
from core.analysis.study import Study
from core.errors import InputError
from core.questions.difference.question import Difference
from core.questions.rate import Rate


def terms_of(analysis: Analysis, study: Study) -> Terms | None:
    """None until the user has given any."""
    kept = _kept(analysis, study)
    return Terms.parse(kept["terms"]) if "terms" in kept else None


def decision_of(analysis: Analysis, study: Study) -> Decision | None:
    """None unless the user has chosen one."""
    kept = _kept(analysis, study)
    return Decision.parse(kept["decision"]) if "decision" in kept and study.outcome.is_class else None


def keep_terms(analysis: Analysis, study: Study, terms: Terms | None) -> None:
    _keep(analysis, study, "terms", terms and terms.to_json())


def keep_decision(analysis: Analysis, study: Study, decision: Decision | None) -> None:
    _keep(analysis, study, "decision", decision and decision.to_json())


def example_terms(study: Study) -> Terms:
    """Round figures at which acting on everyone about breaks even, so that choosing matters."""
    seen, question = stakes.observed(study.data), study.outcome.recast
    usual = abs(seen.mean(seen.y))
    if isinstance(question, Rate):
        usual *= float(np.mean(study.data.extra["exposure"])) / question.scale
    elif isinstance(question, Difference):
        usual = max(usual, float(np.std(study.data.extra["raw"])) / 20)
    usual = usual or float(np.std(seen.y)) or 1.0
    cost, gain = (10, _round(10 / usual)) if usual < 1 else (_round(usual), 1)
    return Terms(cost, gain, is_example=True)


def why_no_plan(study: Study) -> tuple[str, str] | None:
    """The reason, and what to do."""
    question = study.outcome.recast
    if isinstance(question, Difference) and question.sides.are_periods:
        return (
            "A period is no action that can be taken.",
            "To plan one, ask a plain question, or compare two arms.",
        )
    return None


def predictor_for(tree: Fit, analysis: Analysis, terms: Terms) -> Predictor:
    """The contenders have the user's settings and edits, and share the cache of `tree`."""
    study = tree.study
    if refusal := why_no_plan(study):
        raise InputError(" ".join(refusal))
    return Predictor.best(lambda method: fit_in(analysis, method, study, tree.cache), study, terms.model)


def plan_with(tree: Fit, analysis: Analysis, terms: Terms, index: pd.Index | None = None) -> ActionPlan:
    """For the study's own table."""
    predictor = predictor_for(tree, analysis, terms)
    return ActionPlan(terms, predictor, Candidates.of_study(predictor, terms.among, index))


def plan_of(tree: Fit, analysis: Analysis) -> ActionPlan | None:
    """The user's plan, if there is one and it still suits the table."""
    try:
        terms = terms_of(analysis, tree.study)
        return plan_with(tree, analysis, terms) if terms and not terms.is_example else None
    except InputError:
        return None


def _label(study: Study) -> str:
    return study.outcome.labels[study.outcome.positive] if study.outcome.is_class else ""


def _kept(analysis: Analysis, study: Study) -> dict[str, Any]:
    return analysis.plans.get(study.question, {}).get(_label(study), {})


def _keep(analysis: Analysis, study: Study, part: str, value: Any) -> None:
    """What is left empty is dropped, so that it does not count as work."""

    def filled(parts: dict[str, Any]) -> dict[str, Any]:
        return {name: each for name, each in parts.items() if each}

    own = {_label(study): filled(_kept(analysis, study) | {part: value})}
    analysis.plans = filled(
        analysis.plans | {study.question: filled(analysis.plans.get(study.question, {}) | own)}
    )


def _round(value: float) -> float:
    """To one significant digit."""
    return min(round(value, -math.floor(math.log10(value))), LARGEST)
