"""The tab on a box's limits: what each is worth, and controls to drop or move it."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from core import wording
from core.conditions import Condition
from core.methods.prim import edits, inspection
from core.methods.prim.limits import side_of, with_levels
from ui import cache, charts, controls, text
from ui.prim.focus import Focus
from views import prim, prim_words


def show(focus: Focus) -> None:
    left, right = st.columns(2, gap="large")
    with right:
        if focus.box:
            _worth(focus)
        _adjust(focus)
    with left:
        if focus.box:
            _ranges(focus)
        else:
            text.write("There is no box here yet. Set a limit on any column to start one.")


def _ranges(focus: Focus) -> None:
    train, shown = focus.fit.study.train, focus.box[: prim.MOST_COLUMNS]
    profiles = [inspection.Profile.of(train, condition.column) for condition in shown]
    caption = "Each column's training rows, with the part that the box keeps."
    if len(shown) < len(focus.box):
        caption += f" These are the first {len(shown)} of {len(focus.box)} columns."
    title = f"PRIM: the limits of box {focus.place + 1}"
    charts.show(prim.ranges_figure(shown, profiles), "prim-ranges", title, caption)


def _worth(focus: Focus) -> None:
    fit, place = focus.fit, focus.place
    model, train = fit.model, fit.study.train
    limits = fit.shared(("limits", place), lambda _: inspection.limits(model, train, place))
    # Resampling depends on the box only through its size, and hardly on small changes to that.
    size = round(5 * math.log2(max(model.n_rows[place], 1)))
    support = 2 ** (size / 5) / len(train)
    returns = cache.result(
        (*focus.search_key, "returns", size),
        lambda progress: inspection.return_rates(model, train, place, support, progress),
        "Resampling the rows",
    )
    for at, limit in enumerate(limits):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap=None):
                st.markdown(f"**{text.plain(limit.condition.brief)}**")
                text.caption(prim_words.limit_remark(limit, returns.get(side_of(limit.condition), 0), train.outcome))
            st.button("Drop", f"prim.drop.{at}", on_click=focus.store, args=(edits.without_limit(focus.box, at),))
    text.caption(
        "Quasi-p is the chance of a box this good if the limit made no difference. It ignores the search, so it "
        f"flatters. A resample repeats the peeling on a random half of the rows, {inspection.N_RESAMPLES} times."
    )


def _adjust(focus: Focus) -> None:
    schema = focus.fit.study.schema
    limited = {condition.column.name: condition for condition in focus.box}
    with st.container(border=True):
        names = list(dict.fromkeys([*limited, *schema.names]))
        column = schema[controls.pick("Adjust or add a limit on", names, "prim.adjust")]
        condition = limited.get(column.name, Condition(column, missing=column.has_missing))

        def store(changed: Condition) -> None:
            controls.set_view("prim.adjust", column.name)
            focus.store(edits.with_condition(focus.box, changed))

        bound = partial(controls.bound, f"prim.limit.{column.index}")
        if column.is_category:
            codes = np.flatnonzero(condition.passes(np.arange(len(column.levels), dtype=float))).tolist()
            # The shorter list is the one to edit.
            leaves_out = len(codes) > max(6, len(column.levels) / 2)
            others = set(range(len(column.levels))).difference
            st.multiselect(
                "Levels left out" if leaves_out else "Levels in the box",
                range(len(column.levels)),
                format_func=lambda code: wording.label(column.levels[code]),
                **bound(
                    sorted(others(codes)) if leaves_out else codes,
                    lambda picked: store(with_levels(column, others(picked) if leaves_out else picked, condition.missing)),
                ),
            )
        else:
            stops = edits.stops(condition, focus.fit.study.train.X[:, column.index])
            st.select_slider(
                "Over the first value, up to and including the second",
                stops,
                value=(stops[0], stops[-1]),
                format_func=partial(prim_words.stop_label, column),
                **bound(
                    tuple(sorted((condition.low, condition.high))),
                    lambda ends: store(replace(condition, low=ends[0], high=ends[1])),
                ),
            )
        if column.has_missing:
            keep = controls.bound("prim.gaps", condition.missing, lambda on: store(replace(condition, missing=on)))
            st.checkbox("Include rows where it is missing", **keep)
