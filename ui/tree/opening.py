"""The words at the top of the Decision tree page."""

from ui.shell import flow
from ui.shell.fits import Fit
from ui.tree import results
from ui.widgets import text
from views import phrases
from views.cards import Card
from views.tree import segments as segment_views
from views.tree import words


def finding(fit: Fit) -> None:
    """The finding, and how this tree compares with the one that Splitwood would choose."""
    model, is_bare = fit.model, len(fit.model.tree) == 1
    if fit.is_opening and is_bare:
        text.finding("No split goes beyond chance.", words.BARE_OPENING + flow.first_look_note(fit))
    elif fit.edited and is_bare:
        text.finding("All the rows are in one group.", "Split it with the buttons beside the tree.")
    elif model.lines and is_bare:
        flow.finding(fit, "No split helps.", "One linear regression on all the rows does as well.")
    elif is_bare:
        text.finding("With these settings, the tree keeps no split.", phrases.SEE_FINDINGS)
    else:
        # A group's figure is a fact about the rows, however well the tree predicts.
        lead, rest = segment_views.finding(results.segments(fit))
        text.finding(lead, rest + flow.first_look_note(fit))
    if fit.edited:
        automatic, by_hand = results.automatic(fit).evaluation, model.step is None
        poor = "" if fit.evaluation.beats_guessing else " It is not clearly better than guessing."
        text.caption(words.comparison(fit.evaluation, automatic, fit.study.judged_name, by_hand) + poor)
    elif not is_bare:
        note = words.OPENING if fit.is_opening else words.size_note(model, fit.fitted)
        text.caption(f"{flow.headline(fit)} {note}")


def scores(fit: Fit) -> None:
    extra = []
    if fit.edited:
        automatic = results.automatic(fit)
        score, (number, parts) = automatic.evaluation.scores[0], automatic.model.size
        remark = f"{score.label.lower()}, with {number:,} {parts}"
        extra.append(Card("The automatic tree", score.show(score.value), remark))
    flow.scores(fit, extra)
