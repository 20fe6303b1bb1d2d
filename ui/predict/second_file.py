"""Predicting every row of a second file."""

from functools import partial
from pathlib import PurePath

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import naming, wording
from core.analysis import Source
from core.data.reading import ENCODINGS, EncodingError, Table, read_like
from core.errors import InputError
from core.export import predictions
from core.export.predictions import Scored
from ui.act import decision
from ui.shell import cache, loading, state
from ui.shell.fits import Fit
from ui.widgets import controls, downloads, text
from views import phrases

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 200, 40
_MOST_REMARKS = 6


def show(fit: Fit, tree: Fit, top: DeltaGenerator) -> None:
    source, outcome = upload("A file with the rows to predict"), fit.study.outcome
    if source is None:
        with top:
            text.finding(
                f"Predict {naming.column(outcome.name)} for new rows.",
                "Every row comes back with its prediction and rule.",
            )
        needed = fit.study.recipe.inputs(fit.study.schema.sources)
        text.caption(f"The file needs these columns, in any order: {wording.listing(needed, most=30)}.")
        return
    try:
        table, cells, key = read(source)
        baseline, recipe = fit.study.data.baseline, fit.study.recipe
        work = partial(
            predictions.score_file,
            decision.model_of(fit),
            tree.model,
            table.frame,
            baseline,
            recipe,
            question=fit.study.asked.choice,
        )
        scored = fit.shared(("scored", tree.key, key, decision.chosen(fit.study)), work, "Predicting")
    except InputError as error:
        refuse(f"{source.name} was not predicted. {error}", error)
        return
    what = (
        f"chance of {phrases.subject(outcome)}"
        if outcome.is_class
        else f"predicted {naming.column(outcome.name)}"
    )
    with top:
        lead = f"{naming.count(scored.n_predicted)} of {source.name} predicted."
        text.finding(lead, f"On average, the {what} is {phrases.show_prediction(outcome)(scored.average)}.")
    with controls.row():
        name = f"predictions for {PurePath(source.name).stem[:20]}.csv"
        downloads.button(
            "Download with predictions", name, lambda: scored.beside(cells), of_study=False, type="primary"
        )
        sheet_picker(table)
    _remarks(scored)
    reading_notes(table)
    _preview(scored, cells)


def refuse(message: str, error: InputError) -> None:
    text.error(message)
    if isinstance(error, EncodingError):
        kept = controls.bound("second.encoding", None, partial(_choose, "encoding"))
        st.selectbox(
            "The file's encoding", list(ENCODINGS), format_func=ENCODINGS.__getitem__, width=320, **kept
        )


def sheet_picker(table: Table) -> None:
    if len(table.sheets) > 1:
        sheet = st.session_state["second.reading"].get("sheet", table.chosen.get("sheet"))
        kept = controls.bound("second.sheet", sheet, partial(_choose, "sheet"))
        st.selectbox("Sheet", table.sheets, width=200, **kept)


def uploaded() -> Source | None:
    """It is kept in the session, since an uploader forgets its file on a change of page. `state.adopt` drops it."""
    return st.session_state.get("second")


def upload(prompt: str) -> Source | None:
    def store(source: Source | None) -> None:
        st.session_state.update({"second": source, "second.reading": {}})

    loading.uploader(prompt, store)
    if source := uploaded():
        label = text.plain(f"Remove {wording.shorten(source.name)}")
        st.button(
            label, "second.remove", on_click=store, args=(None,), icon=":material/close:", type="tertiary"
        )
    return source


def _choose(name: str, value: str) -> None:
    st.session_state["second.reading"][name] = value


def read(source: Source) -> tuple[Table, pd.DataFrame, tuple[object, ...]]:
    first, earlier, reading = state.analysis(), state.table(), dict(st.session_state["second.reading"])
    key = ("second file", first.source.key, first.choices.reading, source.key, reading)
    table, cells = cache.shared(
        key, lambda _: read_like(earlier, source.raw, source.name, **reading), "Reading the file"
    )
    return table, cells, key


def _remarks(scored: Scored) -> None:
    if scored.evaluation:
        score = scored.evaluation.scores[0]
        text.info(
            f"This file has the outcome too, in {scored.evaluation.n_rows:,} rows. {score.label}: "
            f"{score.show(score.value)}, against {score.show(score.baseline)} by guessing. "
            "Any rows that the model learned from flatter it."
        )
    if scored.step_remarks:
        text.info(" ".join(scored.step_remarks[:_MOST_REMARKS]))
    if scored.remarks:
        more = len(scored.remarks) - _MOST_REMARKS
        rest = [f"And {wording.count(more, 'more remark')} like these."] if more > 0 else []
        closing = f'Such rows are still predicted, and marked under "{predictions.UNLIKE_TRAINING}".'
        text.warning(" ".join([*scored.remarks[:_MOST_REMARKS], *rest, closing]))


def reading_notes(table: Table) -> None:
    for place, doubt in enumerate(table.doubts[:_MOST_REMARKS]):
        with st.container(key=f"question-second-{place}", horizontal=True, vertical_alignment="center"):
            st.markdown(text.plain(doubt.note), width="stretch")
            reread = {"on_click": st.session_state["second.reading"].update, "args": (doubt.overrides,)}
            st.button(text.plain(doubt.offer), f"second.doubt.{place}", **reread)
    if table.notes:
        with st.expander(f"How the file was read: {wording.count(len(table.notes), 'note')}"):
            for note in table.notes[:50]:
                text.write(note)


def _preview(scored: Scored, cells: pd.DataFrame) -> None:
    shown = scored.beside(cells).head(_PREVIEW_ROWS)
    added = list(shown.columns[cells.shape[1] :])
    chance = st.column_config.ProgressColumn(min_value=0, max_value=1, format="percent")
    numbers = st.column_config.NumberColumn(format="localized")
    chances = [name for name in added[1:] if shown[name].dtype.kind == "f"]
    formats = dict.fromkeys(chances, chance) or {added[0]: numbers}
    words = dict.fromkeys(added[1 + len(chances) :], str)
    shown = shown[[*added, *cells.columns[:_PREVIEW_COLUMNS]]].astype(words)
    st.dataframe(shown, hide_index=True, column_config=formats, placeholder="")
    part = f"The first {_PREVIEW_ROWS} rows. " if len(cells) > _PREVIEW_ROWS else ""
    text.caption(
        f"{part}The download has the file's own cells first, as they were written, then the new columns."
    )
