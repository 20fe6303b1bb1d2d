"""MARS: a formula with bends."""

from functools import partial

from ui import flow, mars
from views import mars_words
from views.cards import Card

study = flow.begin()
fit, top, line = flow.fit_with_controls("mars", study)
effects = mars.effects(fit)

with top:
    lead, rest = mars_words.finding(effects, fit.study.outcome)
    flow.finding(fit, lead, rest)

if effects:
    with line:
        shown = mars.pick_effects(effects)
    mars.picture(fit, shown)
else:
    with line:
        plane = flow.plane(fit, "mars.flat")
    flow.picture(fit, plane, "mars-flat")

bends = sum(len(effect.knots) for effect in effects)
flow.scores(fit, [Card("Bends", f"{bends:,}", f"columns used: {len(effects):,} of {len(study.schema):,}")])

tabs = {
    "Bends in words": mars.bends,
    "Formula": mars.formula,
    "Pairs": mars.pairs,
    "Term by term": mars.term_by_term,
    "Move a knot": mars.move_a_knot,
    "Beside a tree": mars.beside_a_tree,
}
flow.finish(fit, "mars", {label: partial(panel, fit) for label, panel in tabs.items()})
