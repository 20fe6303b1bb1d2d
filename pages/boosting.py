"""Gradient boosting: small trees in turn, each fitted to what the earlier ones still get wrong."""

from functools import partial

from ui.ensembles import boosting
from ui.shell import flow

study = flow.begin()
fit, top, line = flow.fit_with_controls("boosting", study, shown=("learning_rate", "max_leaf_nodes"))
with flow.picture_first(fit, top, partial(boosting.finding, fit)):
    with line:
        plane = flow.plane(fit, "boosting")
    boosting.picture(fit, plane)

flow.scores(fit)
own = {"Loss": partial(boosting.loss, fit)}
if fit.model.n_stages:
    own["Single trees"] = partial(boosting.trees, fit)
lessons = {
    "Stages": partial(boosting.stages, fit, plane.columns[0]),
    "Learning rates": partial(boosting.rates, fit),
}
flow.finish(fit, "boosting", own, lessons)
