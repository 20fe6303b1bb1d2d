"""The Act page's tabs."""

from collections.abc import Callable
from functools import partial

from core import naming
from core.act.groups import by_group
from core.act.plan import ActionPlan
from ui.act import decision, listing
from ui.findings import results
from ui.shell.fits import Fit
from ui.tree.results import segments
from ui.widgets import table, text
from views.act import sections, words

_MOST_COSTED_CLASSES = 30


def tabs(own: ActionPlan, plan: ActionPlan, tree: Fit) -> dict[str, Callable[[], object]]:
    """`own` is the plan for the study's table, and `plan` the one in view."""
    outcome = plan.study.outcome
    panels: dict[str, Callable[[], object]] = {
        "The list": partial(listing.show, own),
        "By group": partial(_groups, plan, tree),
    }
    if outcome.is_class:
        panels["Cut-off"] = partial(decision.cutoff, plan)
    if 2 < outcome.width <= _MOST_COSTED_CLASSES:
        panels["Costs of mistakes"] = partial(decision.costs, plan)
    return panels | {"The model": partial(_model, plan)}


def _groups(plan: ActionPlan, tree: Fit) -> None:
    results.show(sections.groups_section(plan, by_group(plan, segments(tree))))


def _model(plan: ActionPlan) -> None:
    text.write(words.method(plan))
    table.show(words.contenders(plan), "act-models")
    text.caption(
        f"Error removed is the share of guessing's error on unseen {naming.rows()}. More lets you pick any model."
    )
