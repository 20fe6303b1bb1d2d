"""Data: what was read and what was assumed, each column at a glance, and the choices behind every result."""

from collections.abc import Callable
from functools import partial

from core.analysis.study import Study
from core.errors import InputError
from ui.data import columns, holdout, notes, preparing, reading
from ui.shell import flow, state
from ui.widgets import controls, text
from views.data import columns as column_views

# This is the page on which a refusal gets mended, so it carries on without a study.
try:
    study: Study | None = flow.begin()
except InputError as error:
    study = None
    text.error(str(error))
    reading.start_again("refused.reading")

table = state.table()
text.finding(*column_views.finding(table.frame, study))
reading.sheet(table)
notes.show(table, study)
preparing.show(study)
columns.show(table, study)

tabs: dict[str, Callable[[], None]] = {
    "First rows": lambda: columns.first_rows(table, study),
    "How the file is read": lambda: reading.show(table),
}
if study is not None:
    tabs["How scores are checked"] = partial(holdout.show, study)
controls.tabs(tabs, "data")
flow.how_it_works("data")
