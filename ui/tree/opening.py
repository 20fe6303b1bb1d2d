"""The words at the top of the Decision tree page."""

import numpy as np
import streamlit as st

from core import wording
from ui.shell import flow
from ui.shell.fits import Fit
from ui.tree import history, results
from ui.widgets import text
from views import phrases
from views.cards import Card
from views.tree import segments as segment_views
from views.tree import words


def finding(fit: Fit) -> None:
    """It is about the rows, and so need not wait for the scores."""
    model, is_bare = fit.model, len(fit.model.tree) == 1
    if fit.is_opening and is_bare:
        text.finding("No split goes beyond chance.", words.BARE_OPENING + flow.first_look_note(fit))
    elif fit.edited and is_bare:
        text.finding("All the rows are in one group.", "Split it with the buttons beside the tree.")
    elif model.lines and is_bare:
        text.finding("No split helps.", "One linear regression on all the rows does as well.")
    elif is_bare:
        text.finding("With these settings, the tree keeps no split.", phrases.SEE_FINDINGS)
    else:
        # A group's figure is a fact about the rows, however well the tree predicts.
        lead, rest = segment_views.finding(results.segments(fit))
        text.finding(lead, rest + flow.first_look_note(fit))


def score_caption(fit: Fit) -> None:
    """How well the tree predicts, and how it compares with the one that Splitwood would choose."""
    model, is_bare = fit.model, len(fit.model.tree) == 1
    if fit.edited:
        automatic, by_hand = results.automatic(fit).evaluation, model.step is None
        poor = "" if fit.evaluation.beats_guessing else " It is not clearly better than guessing."
        text.caption(words.comparison(fit.evaluation, automatic, fit.study.judged_name, by_hand) + poor)
    elif not is_bare:
        note = words.OPENING if fit.is_opening else words.size_note(model, fit.fitted)
        text.caption(f"{flow.headline(fit)} {note}")


def overridden_settings(fit: Fit) -> None:
    """Where the user's size or splits stand in the way of their settings, say so and offer to apply those."""
    if not (fit.edited and fit.settings):
        return
    own, asked = fit.model.tree, results.automatic(fit).model.tree
    if np.array_equal(own.column, asked.column):
        return
    what = "Your edits fix the splits" if fit.model.step is None else "You picked the size"
    with st.container(horizontal=True, vertical_alignment="center"):
        text.caption(
            f"{what}, which overrides the settings. They would give {wording.count(asked.n_leaves, 'group')}."
        )
        st.button("Apply the settings", on_click=history.replace, args=(None,))


def scores(fit: Fit) -> None:
    extra = []
    if fit.edited:
        automatic = results.automatic(fit)
        score, (number, parts) = automatic.evaluation.scores[0], automatic.model.size
        remark = f"{score.label.lower()}, with {number:,} {parts}"
        extra.append(Card("The automatic tree", score.show(score.value), remark))
    flow.scores(fit, extra)
