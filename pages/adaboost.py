"""AdaBoost: small trees in turn, each fitted with more weight on the rows that the earlier ones got wrong."""

from functools import partial

from ui.ensembles import adaboost
from ui.shell import flow

study = flow.begin()
fit, top, line = flow.fit_with_controls("adaboost", study)
with flow.picture_first(fit, top, partial(adaboost.finding, fit)):
    with line:
        plane = flow.plane(fit, "adaboost")
    adaboost.picture(fit, plane)

flow.scores(fit, adaboost.cards(fit))
own = {
    "By round": partial(adaboost.by_round, fit),
    "Hardest rows": partial(adaboost.hardest_rows, fit),
    "Single trees": partial(adaboost.trees, fit),
}
lessons = {"Margins": partial(adaboost.margins, fit)} if study.outcome.is_class else {}
flow.finish(fit, "adaboost", own, lessons)
