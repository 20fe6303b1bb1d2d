"""An action plan in sentences."""

from collections.abc import Callable

import pandas as pd

from core import naming, wording
from core.act.groups import GroupPlan, rule_profit
from core.act.mistakes import MistakeCosts
from core.act.plan import ActionPlan
from core.act.terms import Terms
from core.analysis.study import Study
from core.data.outcome import Outcome
from core.questions.difference.question import Difference
from core.questions.survival import Survival
from views import phrases
from views.cards import Card

CURRENCIES = ("$", "€", "£", "¥", "₹")
Money = Callable[[float], str]


def currency(terms: Terms, study: Study) -> str:
    """The user's, or else one that the table's columns are in."""
    if terms.currency is not None:
        return terms.currency
    units = naming.current().units
    found = [units.get(terms.value or ""), units.get(study.target), *units.values()]
    return next((unit for unit in found if unit and unit.endswith(CURRENCIES)), "")


def money(plan: ActionPlan, rounded: bool = True) -> Money:
    """A forecast is `rounded` to three digits: it is never surer than that."""
    names = naming.Names(units={"": currency(plan.terms, plan.study)})

    def show(value: float) -> str:
        with naming.using(names):
            shown = naming.amount(float(f"{value:.3g}"), "") if rounded else naming.amount(value, "", 6)
        return shown.replace("-", "−")

    return show


def success(outcome: Outcome, fewer: bool = False) -> str:
    """What one gain is paid for: "case of churn", "unit of spend"."""
    question = outcome.recast
    if isinstance(question, Difference) and question.raw:
        return f"{success(question.raw)} avoided" if fewer else f"extra {success(question.raw)}"
    if isinstance(question, Survival):
        return f"case of {question.named_event} {question.by}"
    if outcome.is_class:
        noun = naming.current().outcomes.get(outcome.subject, "")
        return (
            wording.singular(noun)
            if noun != wording.singular(noun)
            else f"case of {phrases.subject(outcome)}"
        )
    return f"unit of {naming.column(outcome.question.name)}"


def recommendation(plan: ActionPlan) -> tuple[str, str]:
    """The lead and the rest."""
    best, everyone, show = plan.best, plan.everyone, money(plan)
    total = naming.count(plan.n_candidates)
    if not best.n_rows:
        if plan.n_paying:
            return "Act on nobody: the budget does not cover one action.", ""
        rest = f"Acting on all {total} would {_earn(everyone.profit, show)}."
        return (
            f"Act on nobody: no {naming.row()} is expected to repay the cost.",
            f"{rest} {_alike(plan)}".strip(),
        )
    gain = f"for a profit of about {show(best.profit)}"
    likely = f"It is likely to be {phrases.span(best.low, best.high, show)}{', so it may not pay' * (best.low < 0)}."
    likely *= show(best.low) != show(best.high)
    if best.n_rows == plan.n_candidates:
        return (
            f"Act on all {total}, {gain}.",
            f"{likely} {_alike(plan) or 'Each is expected to repay the cost.'}",
        )
    is_arbitrary = not (plan.predictor.ranks or plan.values.std() > 1e-9 * abs(plan.values).max())
    lead = f"Act on {'any' if is_arbitrary else 'the top'} {best.n_rows:,} of {total}, {gain}."
    if is_arbitrary:
        return lead, f"{likely} {_alike(plan)}"
    rest = f"{likely} Acting on all would {_earn(everyone.profit, show)}."
    if plan.n_paying > best.n_rows:
        unlimited = show(plan.forecast(plan.n_paying).profit)
        rest = f"{likely} The budget ends the list: without it, {plan.n_paying:,} would earn {unlimited}."
    return lead, f"{rest} {_alike(plan)}".strip()


def assumptions(plan: ActionPlan) -> str:
    """The terms, said back."""
    terms, show = plan.terms, money(plan, rounded=False)
    worth = show(terms.gain)
    if terms.value is not None:
        times = "" if terms.gain == 1 else f"{wording.number(terms.gain, 6)} × "
        worth = f"{times}the {naming.row()}'s {naming.column(terms.value)}"
    parts = [
        f"an action costs {show(terms.cost)}",
        f"each {success(plan.study.outcome, plan.wants_fewer)} that it reaches is worth {worth}",
    ]
    if isinstance(question := plan.study.outcome.recast, Difference):
        first, second = question.sides.names
        parts = [
            f'giving one {naming.row()} "{second}" in place of "{first}" costs {show(terms.cost)}',
            parts[1].replace(" that it reaches", "", 1),
        ]
    parts += [f"it works {wording.percent(terms.success)} of the time"] * (terms.success < 1)
    parts += [] if terms.budget is None else [f"the budget is {show(terms.budget)}"]
    return f"This assumes that {', '.join(parts[:-1])}, and {parts[-1]}."


def method(plan: ActionPlan) -> str:
    titles = [fit.method.title for fit in plan.predictor.fits]
    model = f"the average of {wording.listing(titles)}" if titles[1:] else titles[0]
    picked = (
        ""
        if plan.terms.model
        else f", chosen for {'their' if titles[1:] else 'its'} scores on unseen {naming.rows()}"
    )
    words = (
        f"The list is ranked by {model}{picked}. Where the outcome is known, the rating comes from a refit that left "
        f"that {naming.row()} out. Ratings are calibrated to what happened, and a range is a 95% interval."
    )
    if not isinstance(plan.study.outcome.recast, Difference):
        words += " The table shows where the outcome is likely, not what an action changes: only a trial can."
    return words


def cards(plan: ActionPlan) -> list[Card]:
    best, everyone, show = plan.best, plan.everyone, money(plan)
    share = wording.percent(best.n_rows / plan.n_candidates)
    spent = money(plan, rounded=False)(best.n_rows * plan.terms.cost)
    shown = [
        Card("Act on", f"{best.n_rows:,}", f"{share} of {naming.rows()}, at a cost of {spent}"),
        Card(
            "Expected profit",
            show(best.profit),
            phrases.likely(best.low, best.high, show) * bool(best.n_rows),
        ),
        Card("As many at random", show(plan.at_random), "with no model to choose them"),
        Card("Acting on all", show(everyone.profit), phrases.likely(everyone.low, everyone.high, show)),
    ]
    return shown if 0 < best.n_rows < plan.n_candidates else [*shown[:2], shown[3]][: 2 + (not best.n_rows)]


def rule_sentence(plan: ActionPlan, groups: list[GroupPlan]) -> str:
    chosen, show = [group for group in groups if group.n_acted], money(plan)
    if len(groups) == 1:
        return f"The tree does not divide these {naming.rows()}, so there is no rule by group."
    if not chosen:
        return "No whole group repays the cost."
    which = "the best group" if len(chosen) == 1 else f"the best {len(chosen)} groups"
    rows, profit, listed = (
        naming.count(sum(group.n_acted for group in chosen)),
        rule_profit(groups),
        plan.best.profit,
    )
    against = f"should earn {show(listed)}" if listed > profit else "does no better"
    return f"Acting on {rows} in {which} earns about {show(profit)}. The ranked list {against}."


def chance(cutoff: float) -> str:
    return f"{wording.number(100 * cutoff)}%"


def cutoff_sentence(plan: ActionPlan) -> str:
    outcome, show, cutoff = plan.study.outcome, money(plan), plan.cutoff or 0
    if cutoff >= 1:
        return "On these terms, no chance is high enough to repay the cost."
    whom = f"a {naming.row()} of average worth" if plan.terms.value else f"a {naming.row()}"
    limit = ", within the budget," * (plan.n_affordable < plan.n_paying)
    words = f"It pays{limit} to act on {whom} whose {phrases.predicted(outcome)} is over {chance(cutoff)}."
    if not plan.predictor.ranks:
        return f"{words} {_alike(plan)}"
    flagged = plan.sizes * (outcome.decide(plan.candidates.estimates) == outcome.positive)
    label = phrases.noun(outcome) or f"“{phrases.subject(outcome)}”"
    if not flagged.any():
        return f"{words} {phrases.capital(label)} is never the likeliest class, so it takes a cut-off to flag anyone."
    return (
        f"{words} Acting instead on the {naming.count(flagged.sum())} for whom {label} is the likeliest class would "
        f"{_earn(float(flagged @ plan.values), show)}, against {show(plan.best.profit)} from the list."
    )


def mistakes_sentence(found: MistakeCosts) -> str:
    if not found.changed:
        return f"With these costs, the cheapest decision for every {naming.row()} is its likeliest class."
    return f"For {wording.percent(found.changed)} of {naming.rows()}, the cheapest decision is not the likeliest class."


def mistake_cards(plan: ActionPlan, found: MistakeCosts) -> list[Card]:
    def show(each: float) -> str:
        return money(plan)(each * plan.n_candidates)

    rows = f"for {naming.count(plan.n_candidates)}"
    return [
        Card(
            "The cheapest decisions cost", show(found.cheapest), phrases.likely(found.low, found.high, show)
        ),
        Card("The likeliest classes cost", show(found.likeliest), rows),
        Card(f"Always {wording.shorten(found.constant_label, 24)} costs", show(found.constant), rows),
    ]


def contenders(plan: ActionPlan) -> pd.DataFrame:
    """The best first."""
    ranked = sorted(plan.predictor.losses.items(), key=lambda each: each[1])
    rows = [(title, wording.percent(1 - loss, 1) if loss < 1 else "none") for title, loss in ranked]
    return pd.DataFrame(rows, columns=["Model", "Error removed"])


def _earn(profit: float, show: Money) -> str:
    return f"{'lose' if profit < 0 else 'earn'} {show(abs(profit))}" if profit else "break even"


def _alike(plan: ActionPlan) -> str:
    if plan.predictor.ranks:
        return ""
    if isinstance(plan.study.outcome.recast, Difference):
        return f"No model can tell which {naming.rows()} respond more, so all get the average uplift."
    return f"No model tells these {naming.rows()} apart beyond chance, so all are rated at the average."
