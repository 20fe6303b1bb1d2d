"""Bagging: many trees, each on its own resample of the rows, averaged."""

from functools import partial

from ui.ensembles import bagging
from ui.shell import flow

study = flow.begin()
fit, top, line = flow.fit_with_controls("bagging", study)

idea = "Each tree learns from its own random draw of the rows, so their mistakes partly cancel."
with flow.picture_first(fit, top, partial(bagging.finding, fit, idea)):
    with line:
        plane = flow.plane(fit, "bagging")
    bagging.picture(fit, plane)

flow.scores(fit, [bagging.card(fit, *bagging.one_tree(fit))])
own = {"Adding trees": partial(bagging.adding_trees, fit), "Single trees": partial(bagging.trees, fit)}
lessons = {"The vote": partial(bagging.vote, fit), "Disagreement": partial(bagging.disagreement, fit, plane)}
flow.finish(fit, "bagging", own, lessons)
