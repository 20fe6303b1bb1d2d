"""Act: whom to act on, given what an action costs and what a success is worth."""

import streamlit as st

from core.act import kept
from ui.act import listing, panels, terms
from ui.shell import fits, flow, state
from ui.widgets import charts, controls, text
from views.act import pictures, words

study = flow.begin()
if refusal := kept.why_no_plan(study):
    text.finding(*refusal)
else:
    top = st.container()
    given = terms.show(study)
    tree = fits.fit("tree", study)
    own = kept.plan_with(tree, state.analysis(), given)
    plan = listing.in_view(own)
    lead, rest = words.recommendation(plan)
    if given.is_example:
        rest += " The cost and the worth below are only an example: enter your own."
    with top:
        text.finding(lead if plan is own else f"In the second file: {lead}", rest)
    figure = pictures.profit_figure(plan)
    charts.show(figure, "act-profit", "Profit by the number acted on", words.assumptions(plan))
    flow.figures(words.cards(plan))
    if plan.cautions:
        text.info(" ".join(plan.cautions))
    controls.tabs(panels.tabs(own, plan, tree), "act")
flow.how_it_works("act")
