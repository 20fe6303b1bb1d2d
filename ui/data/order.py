"""Putting a category's levels in order by hand."""

import pandas as pd
import streamlit as st

from core import wording
from core.data.meaning.base import Meaning
from core.data.meaning.ordered import MOST_LEVELS, Ordered
from core.data.schema import levels_of
from ui.data import changes
from ui.widgets import controls, text


def show(values: pd.Series, meaning: Meaning | None) -> None:
    name, order = str(values.name), meaning if isinstance(meaning, Ordered) else None
    if (meaning and not order) or not 2 < values.nunique() <= MOST_LEVELS:
        return
    labels = [wording.label(level) for level in levels_of(values)]

    def store(ranked: list[str] | bool) -> None:
        changes.mean({name: ranked})

    switch = controls.bound("column.ordered", bool(order), lambda is_on: store(labels if is_on else False))
    st.toggle("Its levels have an order", **switch)
    if not order:
        return
    ranked = [wording.label(level) for level in order.ranked]
    with st.popover("Change the order", icon=":material/swap_vert:", key="column.order"):
        for place, label in enumerate(labels):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width=340):
                st.markdown(text.plain(wording.shorten(label, 28)), width="stretch")
                others = [each for each in ranked if each != label]
                if label not in ranked:
                    st.button("Add", f"order.add.{place}", on_click=store, args=([*ranked, label],))
                    continue
                for icon, hint, key, moved in (
                    ("arrow_upward", "Earlier", "up", place > 0 and _inserted(others, place - 1, label)),
                    (
                        "arrow_downward",
                        "Later",
                        "down",
                        place < len(others) and _inserted(others, place + 1, label),
                    ),
                    ("close", "Take it off the scale", "off", len(others) > 1 and others),
                ):
                    st.button(
                        f":material/{icon}:",
                        f"order.{key}.{place}",
                        help=hint,
                        on_click=store,
                        args=(moved,),
                        type="tertiary",
                        disabled=not moved,
                    )
        st.button("Reverse", "order.reverse", on_click=store, args=(ranked[::-1],))


def _inserted(labels: list[str], place: int, label: str) -> list[str]:
    return [*labels[:place], label, *labels[place:]]
