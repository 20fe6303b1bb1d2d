"""Choosing how classes are decided, by a cut-off or by a table of costs, and applying that on other pages."""

from typing import Any

import pandas as pd
import streamlit as st

from core import wording
from core.act import kept
from core.act.decision import Decision, cost_matrix, decided
from core.act.mistakes import mistake_costs
from core.act.plan import ActionPlan
from core.act.terms import LARGEST
from core.analysis.fit import Fit
from core.analysis.study import Study
from ui.act import terms
from ui.shell import state
from ui.widgets import controls, text
from views import cards
from views.act import words

_WHERE = "in Quality, Predict and the SQL"


def chosen(study: Study) -> Decision | None:
    return kept.decision_of(state.analysis(), study)


def model_of(fit: Fit) -> Any:
    """The model in view, deciding between classes as the user chose."""
    return decided(fit.model, chosen(fit.study))


def remark(study: Study) -> str:
    """Empty unless the user chose a decision."""
    decision = chosen(study)
    return f"{decision.words(study.outcome)}, as you chose on the Act page." if decision else ""


def cutoff(plan: ActionPlan) -> None:
    study, decision = plan.study, chosen(plan.study)
    best = Decision(float(f"{plan.cutoff:.3g}"))
    text.write(words.cutoff_sentence(plan))
    with controls.row():
        if decision and decision.cutoff is not None:
            own = controls.bound(
                "act.cutoff",
                round(100 * decision.cutoff, 8),
                lambda percent: _choose(study, Decision(percent / 100)),
            )
            st.number_input("Your cut-off (%)", 0.0, 100.0, step=1.0, format="%.6g", width=150, **own)
        _buttons(study, best, f"Use {words.chance(best.cutoff or 0)} {_WHERE}")
    _in_force(study)


def costs(plan: ActionPlan) -> None:
    study, given = plan.study, plan.terms.costs or {}
    labels, key = study.outcome.labels, f"act.costs.{state.token()}.{study.key}"
    # The editor's own names for its columns are safe from any label.
    table = pd.DataFrame(cost_matrix(study.outcome, given), labels, [f"c{k}" for k in range(len(labels))])

    def store() -> None:
        for row, cells in st.session_state[key]["edited_rows"].items():
            for name, cost in cells.items():
                table.loc[labels[int(row)], name] = cost or 0
        terms.change(study, costs=table.set_axis(labels, axis=1).to_dict("index"))

    text.write(
        "What does each decision cost? A row is the true class, and a column the one that you decide on."
    )
    number: dict[str, Any] = {
        "min_value": -LARGEST,
        "max_value": LARGEST,
        "required": True,
        "format": "localized",
    }
    formats = {
        name: st.column_config.NumberColumn(f"Decide {wording.shorten(label, 24)}", **number)
        for name, label in zip(table, labels, strict=True)
    }
    st.data_editor(
        table.rename_axis("True class"),
        column_config=formats,
        disabled=["_index"],
        key=key,
        on_change=store,
        width="content",
    )
    found = mistake_costs(plan.predictor, given)
    text.write(words.mistakes_sentence(found))
    st.html(cards.row(words.mistake_cards(plan, found)))
    with controls.row():
        whole = table.set_axis(labels, axis=1).to_dict("index")
        _buttons(study, Decision.parse({"costs": whole}), f"Decide by these costs {_WHERE}")
    _in_force(study)


def _choose(study: Study, decision: Decision | None) -> None:
    kept.keep_decision(state.analysis(), study, decision)


def _buttons(study: Study, offered: Decision, label: str) -> None:
    decision = chosen(study)
    if decision != offered:
        st.button(text.plain(label), "act.use", on_click=_choose, args=(study, offered), type="primary")
    if decision:
        st.button("Back to the likeliest class", "act.unuse", on_click=_choose, args=(study, None))


def _in_force(study: Study) -> None:
    if decision := chosen(study):
        text.info(f"{decision.words(study.outcome)}. That holds for every model {_WHERE}, and is saved.")
    else:
        text.caption("Until you choose, every page predicts the likeliest class.")
