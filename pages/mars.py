"""MARS: a formula with bends."""

from functools import partial

from ui.mars import parts
from ui.shell import flow
from views.cards import Card
from views.mars import words

study = flow.begin()
fit, top, line = flow.fit_with_controls("mars", study)
effects = parts.effects(fit)

with flow.picture_first(fit, top, partial(flow.finding, fit, *words.finding(effects, fit.study.outcome))):
    if effects:
        with line:
            shown = parts.pick_effects(effects)
        parts.picture(fit, shown)
    else:
        with line:
            plane = flow.plane(fit, "mars.flat")
        flow.picture(fit, plane, "mars-flat")

bends = sum(len(effect.knots) for effect in effects)
flow.scores(fit, [Card("Bends", f"{bends:,}", f"columns used: {len(effects):,} of {len(study.schema):,}")])

own = {
    "Bends in words": partial(parts.bends, fit),
    "Formula": partial(parts.formula, fit),
    "Pairs": partial(parts.pairs, fit),
}
lessons = {
    "Term by term": partial(parts.term_by_term, fit),
    "Move a knot": partial(parts.move_a_knot, fit),
    "Beside a tree": partial(parts.beside_a_tree, fit),
}
flow.finish(fit, "mars", own, lessons)
