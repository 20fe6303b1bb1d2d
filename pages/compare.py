"""Compare: every method on the same folds, and which to choose."""

from functools import partial

import streamlit as st

from core import naming
from core.compare.ranking import rank
from ui.compare import comparison
from ui.shell import flow
from ui.widgets import charts, controls, text
from views.compare import ranking as compare_views

whole = flow.begin()
top = st.container()
with controls.row():
    by_misses = comparison.pick_by_misses(whole)
    study = comparison.pick_rows(whole)

found = comparison.gather(study)
ranking = rank(found.finished, study.data, by_misses)
waiting = [method.title for method in found.waiting]

with top:
    if waiting:
        done = len(found.finished) + len(found.refused)
        text.finding(
            f"{ranking.best.title} leads so far.", f"{done} of {done + len(waiting)} have been tried."
        )
    else:
        text.finding(*compare_views.finding(ranking, study.outcome.name))

title = "" if waiting else f"Which method predicts {naming.column(study.outcome.name)} best"
charts.show(
    compare_views.ranking_figure(ranking, waiting), "compare", title, comparison.caption(whole, study)
)
comparison.notes(study, found)

tabs = {
    "Accuracy against readability": partial(comparison.readability, ranking, study),
    "All the figures": partial(comparison.details, ranking),
    "Fits side by side": partial(comparison.side_by_side, ranking, study),
    "Forest against boosting": partial(comparison.forest_against_boosting, whole),
}
if not waiting:
    controls.tabs(tabs, "compare")
flow.how_it_works("compare")
