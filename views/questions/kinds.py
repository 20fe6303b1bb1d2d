"""The view of each recast question."""

from core.data.outcome import Outcome
from views.questions.difference import DifferenceView
from views.questions.rate import RateView
from views.questions.survival import SurvivalView
from views.questions.view import QuestionView

_VIEWS: dict[str, QuestionView] = {
    "rate": RateView(),
    "survival": SurvivalView(),
    "difference": DifferenceView(),
}


def view_of(outcome: Outcome) -> QuestionView | None:
    return _VIEWS[outcome.recast.kind] if outcome.recast else None
