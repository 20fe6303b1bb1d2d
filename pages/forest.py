"""Random forest: bagging in which each split may use only a few columns, drawn at random."""

from functools import partial

from ui.ensembles import bagging, forest
from ui.shell import flow

study = flow.begin()
fit, top, line = flow.fit_with_controls("forest", study)

with flow.picture_first(fit, top, partial(forest.finding, fit)):
    with line:
        plane = flow.plane(fit, "forest")
    forest.picture(fit, plane)

flow.scores(fit, [bagging.card(fit, *forest.deep_tree(fit))])
own = {
    "Adding trees": partial(forest.adding_trees, fit),
    "Single trees": partial(bagging.trees, fit),
}
lessons = {
    "First splits": partial(forest.first_splits, fit),
    "Why it helps": partial(forest.variance, fit),
    "Columns tried": partial(forest.columns_tried, fit),
}
flow.finish(fit, "forest", own, lessons, {"Two importances": partial(forest.importances, fit)})
