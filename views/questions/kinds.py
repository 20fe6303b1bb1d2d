"""The view of each recast question."""

from core.data.outcome import Outcome
from views.questions.view import QuestionView

_VIEWS: dict[str, QuestionView] = {}


def view_of(outcome: Outcome) -> QuestionView | None:
    return _VIEWS[outcome.recast.kind] if outcome.recast else None
