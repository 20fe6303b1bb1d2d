"""The list of columns, and beside it the controls for the one that is selected."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core import wording
from core.analysis.study import Study
from core.data.preparing.steps import date_parts
from core.data.reading import Table
from core.data.schema import kind_of
from core.data.summary import Summary, summarise
from core.runtime.threads import parallel_map
from ui.data import changes, order
from ui.shell import cache, state
from ui.widgets import charts, controls, text
from ui.widgets.table import show as show_table
from views.data import columns

_ROW_HEIGHT = 30


def show(table: Table, study: Study | None) -> None:
    summaries = cache.shared(
        (
            "summaries",
            *_key(study),
            study and (state.analysis().choices.meanings, list(study.meanings.applied)),
        ),
        lambda progress: parallel_map(summarise, _as_meant(table, study), progress),
        "Summing up the columns",
    )
    listing, detail = st.columns([13, 7], gap="medium")
    with detail, st.container(border=True, gap="xsmall"):
        names = [summary.name for summary in summaries]
        opening = study.target if study and study.target in names else None
        name = controls.pick("Column", names, changes.SELECTED, opening, label_visibility="collapsed")
        _detail(summaries[names.index(name)], table, study)
    with listing:
        _list(summaries, table, study, names.index(name))


def first_rows(table: Table, study: Study | None) -> None:
    frame = _frame(table, study)
    rows = cache.shared(("preview", *_key(study)), lambda _: columns.preview(frame))
    st.dataframe(rows, hide_index=True, row_height=_ROW_HEIGHT, placeholder="")
    how = "As read" if frame is table.frame else "As prepared"
    text.caption(f"{how}: {len(rows):,} of {wording.count(len(frame), 'row')}. A blank cell is missing.")


def _frame(table: Table, study: Study | None) -> pd.DataFrame:
    return study.prepared.frame if study and study.prepared.recipe.steps else table.frame


def _as_meant(table: Table, study: Study | None) -> list[pd.Series]:
    """Each column with its meaning applied. One that lists several answers is followed by theirs."""
    if study is None:
        return [values for _, values in table.frame.items()]
    meant = dict(study.prepared.frame.items()) | dict(study.meanings.frame.items())
    names = (each for name in study.prepared.frame for each in (name, *study.meanings.columns_from(name)))
    return [meant[name] for name in dict.fromkeys(names)]


def _key(study: Study | None) -> tuple[object, ...]:
    """Names all that `_frame` depends on."""
    analysis = state.analysis()
    steps = [each.step.to_json() for each in study.prepared.recipe.steps] if study else []
    return analysis.source.key, analysis.choices.reading, steps


def _list(summaries: list[Summary], table: Table, study: Study | None, selected: int) -> None:
    show_table(
        columns.overview(summaries, table.labels, study),
        "columns",
        words=["Column", "Type", "Spread", "Values", "Used"],
        on_pick=lambda row: controls.set_view(changes.SELECTED, summaries[row].name),
        selected=selected,
        height=520,
        compact=True,
    )
    text.caption("Click a column to see it larger, change its type, or put it in or out.")


def _detail(summary: Summary, table: Table, study: Study | None) -> None:
    name = summary.name
    if label := table.labels.get(name):
        st.markdown(text.plain(wording.shorten(label, 400)))
    missing = f"{wording.count(summary.n_missing, 'row')} missing" if summary.n_missing else "none missing"
    text.caption(f"{summary.words} · {missing}")
    if summary.counts:
        charts.show(columns.spread(summary, study.outcome if study else None), "column.spread")
    original = study.recipe.original(name) if study else name
    if original in table.frame and kind_of(table.frame[original]) == kind_of(_frame(table, study)[name]):
        _type_and_gaps(replace(summary, name=str(original)), table)
    if study and summary.kind == "category" and name in study.meanings.frame:
        order.show(study.meanings.frame[name], study.meanings.applied.get(name))
    if not (study and name == study.target):
        _use(name, study)
    if summary.kind == "date":
        _date_parts(name)


def _type_and_gaps(summary: Summary, table: Table) -> None:
    name, declared = summary.name, changes.reading().get("missing", {}).get(summary.name, [])
    kind = controls.bound(
        "column.type", summary.kind, lambda kind: changes.reread_columns("types", {name: kind})
    )
    st.segmented_control(
        "Type", list(columns.TYPES), format_func=columns.TYPES.__getitem__, required=True, **kind
    )
    declared = [str(value) for value in declared]
    is_banded = summary.kind != "category" and any(" to " in label for label in summary.labels)
    st.multiselect(
        "Values that mean missing",
        list(dict.fromkeys([*declared, *([] if is_banded else summary.labels)])),
        accept_new_options=True,
        placeholder="Type a value, such as -200",
        **controls.bound(
            "column.missing", declared, lambda new: changes.reread_columns("missing", {name: new})
        ),
    )
    if declared and table.frame.shape[1] > 1:
        earlier = changes.reading()["missing"]
        everywhere = {each: list(dict.fromkeys([*earlier.get(each, []), *declared])) for each in table.frame}
        if everywhere != earlier:
            st.button(
                "Also in every other column", on_click=changes.reread_columns, args=("missing", everywhere)
            )


def _use(name: str, study: Study | None) -> None:
    use = state.analysis().choices.use
    names = study.meanings.columns_from(name) if study else [name]
    is_used = not study.left_out.keys() >= set(names) if study else use.get(name, False)
    st.toggle(
        "Use it to explain the outcome",
        **controls.bound(
            "column.use", is_used, lambda used: changes.choose(use=use | dict.fromkeys(names, used))
        ),
    )
    for flag in study.flags if study else []:
        if flag.column == name:
            text.caption(flag.message)


def _date_parts(name: str) -> None:
    steps, parts = state.analysis().choices.steps, [step.to_json() for step in date_parts(name)]
    others = [step for step in steps if step not in parts]

    def store(wanted: bool) -> None:
        changes.choose(steps=others + parts * wanted)

    st.toggle("Add its year, month and weekday", **controls.bound("column.parts", steps != others, store))
