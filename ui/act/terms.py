"""The controls for what an action costs and earns. They show the analysis's terms, and write to them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from core import naming
from core.act import kept
from core.act.candidates import scopes, value_columns
from core.act.plan import wants_fewer
from core.act.predictor import method_named
from core.act.terms import AMOUNTS, LARGEST, LONGEST_CURRENCY, MODELS, Terms
from core.analysis.study import Study
from core.questions.difference.question import Difference
from ui.shell import state
from ui.widgets import controls, text
from views.act import words

_FIXED, _BEST = "A fixed amount", "The best on unseen rows"


def current(study: Study) -> Terms:
    """The user's, or an example."""
    terms = kept.terms_of(state.analysis(), study) or kept.example_terms(study)
    return terms if terms.among in scopes(study) else replace(terms, among="all")


def change(study: Study, **changes: Any) -> None:
    terms = current(study)
    is_example = terms.is_example and changes.keys().isdisjoint(AMOUNTS)
    kept.keep_terms(state.analysis(), study, replace(terms, **changes, is_example=is_example))


def show(study: Study) -> Terms:
    terms = current(study)

    def bound(name: str, shown: Any, read: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
        return controls.bound(f"act.{name}", shown, lambda value: change(study, **{name: read(value)}))

    def amount(width: int = 145, step: float = 1.0, most: float = LARGEST) -> dict[str, Any]:
        return {"min_value": 0.0, "max_value": most, "step": step, "format": "%.10g", "width": width}

    success = words.success(study.outcome, wants_fewer(terms, study))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        st.number_input("An action costs", **amount(), **bound("cost", terms.cost))
        _worth(study, terms, success)
        st.number_input("Amount" if terms.value is None else "Times", **amount(), **bound("gain", terms.gain))
        # An uplift already says how often the action works.
        if terms.success < 1 or not isinstance(study.outcome.recast, Difference):
            st.number_input(
                "It works (%)",
                **amount(130, 5.0, 100.0),
                help="How often acting turns out as you hope. If a call keeps 3 in 10 of those who would have left, "
                "that is 30.",
                **bound("success", round(100 * terms.success, 8), lambda percent: percent / 100),
            )
        st.number_input(
            "Budget",
            value=None,
            placeholder="No limit",
            **amount(185, 100.0),
            **bound("budget", terms.budget),
        )
        if isinstance(study.outcome.recast, Difference):
            aims = ["More is better", "Less is better"]
            aim = bound("fewer", aims[wants_fewer(terms, study)], lambda aim: aim == aims[1])
            st.selectbox(text.plain(naming.column(study.target)), aims, width=160, **aim)
        with st.popover("More", icon=":material/tune:"):
            titles = {_BEST: None} | {method_named(name).title: name for name in MODELS}
            title = method_named(terms.model).title if terms.model else _BEST
            st.selectbox("Model", list(titles), **bound("model", title, titles.get))
            sign = bound("currency", words.currency(terms, study), str.strip)
            st.text_input("Currency", max_chars=LONGEST_CURRENCY, placeholder="$, €, CHF", **sign)
            st.button(
                "Forget this plan",
                on_click=kept.keep_terms,
                args=(state.analysis(), study, None),
                disabled=kept.terms_of(state.analysis(), study) is None,
                help="Goes back to the example figures, and takes the plan out of the report",
            )
    return terms


def _worth(study: Study, terms: Terms, success: str) -> None:
    def store(place: int) -> None:
        # A factor is no amount, so the number starts afresh when its meaning changes.
        value, gain = options[place], terms.gain
        if (value is None) != (terms.value is None):
            gain = kept.example_terms(study).gain if value is None else 1
        change(study, value=value, gain=gain)

    options = list(dict.fromkeys([None, *value_columns(study), terms.value]))
    st.selectbox(
        "A success is worth",
        range(len(options)),
        format_func=lambda place: _FIXED if place == 0 else naming.column(options[place] or ""),
        width=180,
        help=text.plain(f"What you gain from each {success}: the same for all, or a column times a number."),
        **controls.bound("act.value", options.index(terms.value), store),
    )
