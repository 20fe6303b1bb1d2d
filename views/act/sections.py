"""An action plan as sections of a report."""

import numpy as np

from core import naming
from core.act.groups import GroupPlan
from core.act.plan import ActionPlan
from views import phrases
from views.act import words
from views.charts import palette, ticks
from views.findings.blocks import (
    Axis,
    Bar,
    Block,
    Bullets,
    Cell,
    Figure,
    Line,
    Note,
    Scale,
    Section,
    Stroke,
    Table,
)

_MOST_GROUPS = 12


def plan_section(plan: ActionPlan) -> Section:
    """The recommendation and the profit curve."""
    notes: list[Block] = [Bullets([words.assumptions(plan), *plan.cautions]), Note(words.method(plan))]
    return Section(
        "Whom to act on", " ".join(words.recommendation(plan)).strip(), [_profit_line(plan), *notes]
    )


def groups_section(plan: ActionPlan, groups: list[GroupPlan]) -> Section:
    show, outcome, shown = words.money(plan), plan.study.outcome, groups[:_MOST_GROUPS]
    scale = Scale(min(0, groups[-1].each), max(0, groups[0].each))

    def row(group: GroupPlan) -> list[Cell]:
        is_part = 0 < group.n_acted < group.n_rows
        verdict = f"Act on {group.n_acted:,}" if is_part else "Act" if group.n_acted else "Leave"
        is_unfunded = group.each > 0 and group.n_acted < group.n_rows
        remark = "over the budget" if is_unfunded else "a close call" * (group.low < 0 < group.high)
        return [
            group.segment.rule,
            Figure(f"{group.n_rows:,}"),
            Figure(phrases.show(outcome)(group.segment.rate)),
            Figure(show(group.each), phrases.span(group.low, group.high, show), True),
            Bar(scale, group.each, palette.ACCENT if group.n_acted else palette.GREY),
            Figure(verdict, remark, bool(group.n_acted)),
        ]

    head = [
        "Group",
        naming.rows_title(),
        outcome.question.figure_title,
        "Profit from each",
        "",
        "",
    ]
    note = (
        "Each profit follows from the group's own outcomes, with its 95% range. The groups were drawn on the same "
        "rows, so the rule's total may flatter a little."
    )
    if more := len(groups) - len(shown):
        note += f" The {more:,} least profitable groups are not shown."
    blocks: list[Block] = (
        [Table(head, list(map(row, shown)), "profits"), Note(note)] if len(groups) > 1 else []
    )
    return Section("A simple rule", words.rule_sentence(plan, groups), blocks)


def _profit_line(plan: ActionPlan) -> Line:
    n_rows, profits, lows, highs = np.array(plan.curve).T
    show, total = words.money(plan), plan.n_candidates
    bottom, *_, top = marks = ticks.around(min(lows.min(), 0), max(highs.max(), 0), 4)
    heights = (profits - bottom) / (top - bottom)
    ranked = Stroke((n_rows / total).tolist(), heights.tolist(), palette.ACCENT)
    at_random = Stroke([0, 1], [heights[0], heights[-1]], palette.GREY)
    ends = [
        ranked._replace(up=((each - bottom) / (top - bottom)).tolist(), is_faint=True)
        for each in (lows, highs)
    ]
    key: list[list[Cell]] = [
        [label, Figure(show(profit), f"from {naming.count(plan.best.n_rows)}")]
        for label, profit in (("Best first", plan.best.profit), ("At random", plan.at_random))
    ]
    across = f"{naming.rows_title()} acted on"
    return Line(
        [ranked, at_random, *ends],
        [f"{round(total * share):,}" for share in (0, 0.5, 1)],
        [show(value) for value in marks],
        plan.best.n_rows / total,
        f"Expected profit, by the number of {naming.rows()} acted on",
        key,
        (Axis(0, total, across), Axis(bottom, top, "Expected profit")),
    )
