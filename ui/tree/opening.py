"""The words at the top of the Decision tree page."""

from ui.shell import flow
from ui.shell.fits import Fit
from ui.tree import results
from ui.widgets import text
from views.cards import Card
from views.tree import segments as segment_views
from views.tree import words


def finding(fit: Fit) -> None:
    """The finding, and how this tree compares with the one that Splitwood would choose."""
    if fit.model.lines and len(fit.model.tree) == 1 and not fit.edited:
        flow.finding(fit, "No split helps.", "One linear regression on all the rows does as well.")
    elif results.is_sketch(fit):
        text.finding(flow.NO_PATTERN, words.sketch_note(fit.model))
    elif fit.edited and len(fit.model.tree) == 1:
        text.finding("All the rows are in one group.", "Split it with the buttons beside the tree.")
    else:
        flow.finding(fit, *segment_views.finding(results.segments(fit)))
    if fit.edited:
        automatic, by_hand = results.automatic(fit).evaluation, fit.model.step is None
        text.caption(words.comparison(fit.evaluation, automatic, fit.study.judged_name, by_hand))
    else:
        text.caption(f"{flow.headline(fit)} {words.size_note(fit.model, fit.fitted)}")


def scores(fit: Fit) -> None:
    extra = []
    if fit.edited:
        automatic = results.automatic(fit)
        score, (number, parts) = automatic.evaluation.scores[0], automatic.model.size
        remark = f"{score.label.lower()}, with {number:,} {parts}"
        extra.append(Card("The automatic tree", score.show(score.value), remark))
    flow.scores(fit, extra)
