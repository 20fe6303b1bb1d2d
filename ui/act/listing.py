"""The ranked list, and the choice of the rows that it is drawn from."""

from contextlib import suppress
from functools import partial

import pandas as pd
import streamlit as st

from core import naming
from core.act.candidates import Candidates, scopes
from core.act.listing import Listing
from core.act.plan import ActionPlan
from core.errors import InputError
from ui.act import terms
from ui.predict import second_file
from ui.widgets import controls, downloads, text
from views import phrases

_SECOND = "act.second"
_FILE = "A second file"
_SCOPES = {"all": "This table", "open": "Those with no outcome yet", "latest": "Each one's latest row"}
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 200, 40


def in_view(own: ActionPlan) -> ActionPlan:
    """The plan for the second file, if the user turned to one that can be ranked. The list's tab says why not."""
    with suppress(InputError):
        return _for_second_file(own) or own
    return own


def show(own: ActionPlan) -> None:
    is_second = controls.view(_SECOND) is True
    line = controls.row()
    with line:
        _scope(own, is_second)
    source = second_file.upload("A file with the rows to rank") if is_second else None
    try:
        plan = _for_second_file(own) if is_second else own
    except InputError as error:
        second_file.refuse(f"{source.name if source else 'The file'} was not ranked. {error}", error)
        return
    if plan is None:
        needed = own.study.recipe.inputs(Candidates.needed(own.study, own.terms.value))
        text.caption(f"The file needs these columns, in any order: {', '.join(needed[:30])}.")
        return
    ranked = Listing(plan)
    with line:
        if n_acted := plan.best.n_rows:
            downloads.button(
                f"Download the {n_acted:,} to act on",
                "action list.csv",
                partial(_rounded, ranked, False),
                type="primary",
            )
        downloads.button("Download all, ranked", "ranked list.csv", partial(_rounded, ranked, True))
        if source:
            second_file.sheet_picker(second_file.read(source)[0])
    if source:
        second_file.reading_notes(second_file.read(source)[0])
    _preview(plan, ranked)


def _rounded(ranked: Listing, everyone: bool) -> pd.DataFrame:
    """A spreadsheet would show all of a CSV file's digits."""
    table = ranked.table(everyone)
    return table.assign(**{name: table[name].map("{:.6g}".format).astype(float) for name in ranked.figures})


def _scope(plan: ActionPlan, is_second: bool) -> None:
    by_label = {_SCOPES[scope]: scope for scope in scopes(plan.study)}

    def store(label: str) -> None:
        controls.set_view(_SECOND, label == _FILE)
        if by_label.get(label, plan.terms.among) != plan.terms.among:
            terms.change(plan.study, among=by_label[label])

    chosen = controls.bound("act.among", _FILE if is_second else _SCOPES[plan.terms.among], store)
    st.segmented_control(
        text.plain(f"Rank the {naming.rows()} of"), [*by_label, _FILE], required=True, **chosen
    )


def _for_second_file(own: ActionPlan) -> ActionPlan | None:
    if controls.view(_SECOND) is not True or (source := second_file.uploaded()) is None:
        return None
    table, cells, key = second_file.read(source)
    model, value = own.predictor.model, own.terms.value
    rows = own.predictor.kept(
        ("candidates", key, value),
        lambda _: Candidates.of_table(own.study, model.estimate, table.frame, cells, value),
    )
    return ActionPlan(own.terms, own.predictor, rows)


def _preview(plan: ActionPlan, ranked: Listing) -> None:
    shown = ranked.table(everyone=not plan.best.n_rows, most=_PREVIEW_ROWS).iloc[:, :_PREVIEW_COLUMNS]
    (title, value), config = ranked.figures, st.column_config
    outcome = plan.study.outcome
    label = phrases.capital(phrases.predicted(outcome)) if outcome.is_class else title
    formats = {
        title: config.ProgressColumn(label, min_value=0, max_value=1, format="percent", step=0.001)
        if plan.predictor.out_of_fold.calibration.link == "logit"
        else config.NumberColumn(label, format="localized"),
        value: config.NumberColumn(format="%,.2f"),
    }
    words = {name: "string" for name, values in shown.items() if values.dtype.kind == "O"}
    st.dataframe(shown.astype(words), hide_index=True, column_config=formats, placeholder="")
    first = f"The first {_PREVIEW_ROWS}. " * (len(shown) == _PREVIEW_ROWS)
    reasons = " The reasons are the values that lift its rating most." * plan.predictor.ranks
    text.caption(
        f"{first}The expected value is what acting on that {naming.row()} should earn, after its cost.{reasons}"
    )
