"""Every page and tab gives a result on any table that has one, in words and numbers that people write."""

import plotly.graph_objects as go
import pytest

from core.analysis import Analysis, Source
from core.analysis.choices import Choices
from core.data.samples import SAMPLES
from tests import shared_data
from tests.app_driver import as_source, charts, checked, finding, open_analysis, tabs, unescaped
from tests.app_reader import PAGES, tour, unreadable
from tests.awkward_tables import TABLES, task_of
from tests.sweeps import sweep

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

EVERY_TABLE = [*TABLES, *SAMPLES, *shared_data.files()]
QUICK = [
    "two rows, classes",
    "only the outcome",
    "mostly missing, classes",
    "dates only, number",
    "nothing varies, number",
    "a class of one row",
]
REFUSED = {
    "only the outcome": "only one column",
    "a huge outcome": "too large or too small",
    "a tiny outcome": "too large or too small",
}
REFUSED_IN_ONE_VIEW = {
    "the widest range": ("experts", "too small to have a slope"),  # The slope would overflow a float.
    # The fold that tests the one odd row has nothing to learn from.
    "one case": ("Forest against boosting", "Too few rows differ"),
    "one other number": ("Forest against boosting", "Too few rows differ"),
}


def analysis_of(name):
    if name in SAMPLES:
        return Analysis(Source.from_sample(name))
    if name not in TABLES:
        file = shared_data.DATA / name
        return Analysis(Source(file.name, file.read_bytes()))
    frame = TABLES[name]
    put_back = dict.fromkeys(frame.columns[:-1], True)
    source = as_source(frame)
    return Analysis(source, Choices(target="outcome", task=task_of(name), use=put_back))


def refusal(name, page, view):
    """The words with which the page must turn the table down; None if it must give a result."""
    if name in REFUSED:
        return REFUSED[name]
    if name in REFUSED_IN_ONE_VIEW and REFUSED_IN_ONE_VIEW[name][0] in view:
        return REFUSED_IN_ONE_VIEW[name][1]
    return "at least 10" if page == "compare" and name in TABLES and len(TABLES[name]) < 10 else None


@pytest.mark.parametrize(
    ("name", "every_control"),
    [
        *(pytest.param(name, False, marks=() if name in QUICK else pytest.mark.slow) for name in EVERY_TABLE),
        *(pytest.param(name, True, marks=pytest.mark.slow) for name in QUICK),
    ],
)
def test_every_page_and_tab_gives_a_result_unless_the_table_must_be_refused(name, every_control):
    at, faults = open_analysis(analysis_of(name)), {}
    for page in PAGES[1:]:
        for view in tour(at, page, every_control):
            errors = [unescaped(error.value) for error in at.error]
            if reason := refusal(name, page, view):
                assert [reason in error for error in errors] == [True], view
            else:
                assert not errors and finding(at), view
            assert len(tabs(at)) <= 6, view
            faults |= dict.fromkeys(unreadable(at), view)
    for step in range(8):
        at.session_state["analysis"].view.update({"present": True, "present.step": step})
        faults |= dict.fromkeys(unreadable(checked(at.run())), "present")
    assert not faults


@pytest.mark.parametrize("name", sweep(["penguins", "sine"], 1))
def test_every_figure_keeps_to_plotlys_schema(name):
    """Figures are plain data, in which the browser would pass over a misspelt property in silence."""
    at = open_analysis(analysis_of(name))
    found = {str(chart): chart for page in PAGES[1:] for _ in tour(at, page) for chart in charts(at)}
    assert len(found) > 50
    for chart in found.values():
        go.Figure(chart["data"], chart["layout"])
