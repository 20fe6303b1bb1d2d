"""Mixture of experts: a tree with soft splits."""

from functools import partial

from ui.experts import parts
from ui.shell import flow

study = flow.begin()
fit, top, line = flow.fit_with_controls("hme", study)
with flow.picture_first(fit, top, partial(parts.finding, fit)):
    with line:
        model = parts.hardened(fit)
        plane = parts.plane(fit)
    parts.picture(fit, model, plane)

flow.scores(fit, parts.rivals(fit, model))

own = {"Gates and experts": partial(parts.gate_tree, fit, model)}
if len(plane.axes) == 2:
    own["Experts' lines"] = partial(parts.lines, fit, model, plane)
own["Who predicts a row"] = partial(parts.rows, fit, model)
flow.finish(fit, "experts", own, {"Round by round": partial(parts.rounds, fit, plane)})
