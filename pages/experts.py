"""Mixture of experts: a tree with soft splits."""

from functools import partial

from ui import experts, flow
from views import experts_words

study = flow.begin()
fit, top, line = flow.fit_with_controls("hme", study)
with top:
    flow.finding(fit, experts_words.finding(fit.model, experts.equations_of(fit)), flow.headline(fit))
    experts.offers(fit)
with line:
    model = experts.hardened(fit)
    plane = experts.plane(fit)

experts.picture(fit, model, plane)
flow.scores(fit, experts.rivals(fit, model))

own = {"Gates and experts": partial(experts.gate_tree, fit, model)}
if len(plane.axes) == 2:
    own["Experts' lines"] = partial(experts.lines, fit, model, plane)
own["Round by round"] = partial(experts.rounds, fit, plane)
own["Who predicts a row"] = partial(experts.rows, fit, model)
flow.finish(fit, "experts", own)
