"""Controls that override each choice that the reader made."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from core.data.reading import DATE_ORDERS, ENCODINGS, SEPARATORS, Table
from ui.data import changes
from ui.shell import state
from ui.widgets import controls, text
from views.data import columns

_ONLY_IN_DOUBT = "A column that can tell by itself keeps its own reading."


def show(table: Table) -> None:
    chosen = table.chosen
    with controls.row():
        if "encoding" in chosen:
            _choice(table, "encoding", "Encoding", ENCODINGS, "Try another if accented letters look wrong.")
            _choice(table, "separator", "Separator", SEPARATORS, "What stands between the cells of a row.")
        if "header_row" in chosen:
            _rows(chosen["header_row"])
    with controls.row():
        decimals = {".": "Point (1,234.5)", ",": "Comma (1.234,5)"}
        _choice(table, "decimal", "Decimal mark", decimals, _ONLY_IN_DOUBT)
        orders = {order: words.capitalize() for order, words in DATE_ORDERS.items()}
        _choice(table, "date_order", "Order in dates", orders, _ONLY_IN_DOUBT)
        automatic = "Automatic: missing only if the file's numbers use the same mark for their gaps."
        _choice(
            table, "na_is_missing", "NA and None among levels", {True: "Missing", False: "Levels"}, automatic
        )
        automatic = "Automatic: one level, unless they look like codes such as a and A."
        _choice(
            table, "merge_case", "Yes, yes and YES", {True: "One level", False: "Three levels"}, automatic
        )
    start_again("read.again", keep_sheet=True)
    if table.first_rows:
        text.caption("The top of the file, before anything is skipped or changed:")
        st.dataframe(columns.first_rows(table.first_rows), height=250, row_height=30)


def sheet(table: Table) -> None:
    if len(table.sheets) > 1:
        shown = table.chosen["sheet"]
        chosen = controls.bound("read.sheet", shown, partial(state.choose_sheet, shown))
        st.selectbox("Sheet", table.sheets, width=220, **chosen)


def start_again(key: str, keep_sheet: bool = False) -> None:
    kept = {name: value for name, value in changes.reading().items() if keep_sheet and name == "sheet"}
    if changes.reading() != kept:
        st.button(
            "Back to automatic", key, icon=":material/undo:", on_click=lambda: changes.choose(reading=kept)
        )


def _choice(table: Table, name: str, label: str, options: Mapping[Any, str], help: str) -> None:
    asked, made = changes.reading().get(name), table.chosen.get(name)
    automatic = f"Automatic: {options[made]}" if asked is None and made in options else "Automatic"
    words = {None: automatic, **options}
    words.setdefault(asked, str(asked))
    values = {shown: value for value, shown in words.items()}
    bound = controls.bound(
        f"read.{name}", words[asked], lambda shown: changes.reread(**{name: values[shown]})
    )
    st.selectbox(label, list(values), help=help, width=230, **bound)


def _rows(header_row: int) -> None:
    def skip(entered: list[str]) -> None:
        changes.reread(
            skip_rows=sorted({int(row) for row in entered if row.strip().isdecimal() and len(row) < 10})
        )

    row = controls.bound("read.header_row", header_row, lambda row: changes.reread(header_row=row))
    st.number_input(
        "Row with the column names", 0, 10**7, help="0 if the file has no names.", width=230, **row
    )
    skipped = [str(row) for row in changes.reading().get("skip_rows", [])]
    bound = controls.bound("read.skip_rows", skipped, skip)
    st.multiselect(
        "Rows to skip", skipped, accept_new_options=True, placeholder="Row numbers", width=230, **bound
    )
