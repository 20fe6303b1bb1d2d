"""Every page and tab gives a result or a message on any table, in words and numbers that people write."""

import plotly.graph_objects as go
import pytest

from core.analysis import Analysis, Source
from core.analysis.choices import Choices
from core.data.samples import SAMPLES
from tests import shared_data
from tests.app_driver import as_source, charts, checked, open_analysis
from tests.app_reader import PAGES, tour, unreadable
from tests.awkward_tables import FULL_SWEEP, TABLES, task_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

QUICK = [
    "two rows, classes",
    "only the outcome",
    "one category, number",
    "mostly missing, classes",
    "dates only, number",
    "nothing varies, number",
    "huge and tiny columns, number",
    "a class of one row",
]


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


@pytest.mark.parametrize("name", [*TABLES, *SAMPLES, *shared_data.files()] if FULL_SWEEP else QUICK)
def test_every_page_and_tab_gives_a_result_or_a_message(name):
    at, faults = open_analysis(analysis_of(name)), {}
    for page in PAGES[1:]:
        for view in tour(at, page, every_control=FULL_SWEEP and name in QUICK):
            assert at.error or any('class="finding"' in each.proto.body for each in at.get("html")), view
            faults |= dict.fromkeys(unreadable(at), view)
    for step in range(8):
        at.session_state["analysis"].view.update({"present": True, "present.step": step})
        faults |= dict.fromkeys(unreadable(checked(at.run())), "present")
    assert not faults


@pytest.mark.parametrize("name", ["penguins", "sine"])
def test_every_figure_keeps_to_plotlys_schema(name):
    """Figures are plain data, in which the browser would pass over a misspelt property in silence."""
    at = open_analysis(analysis_of(name))
    found = {str(chart): chart for page in PAGES[1:] for _ in tour(at, page) for chart in charts(at)}
    assert len(found) > 50
    for chart in found.values():
        go.Figure(chart["data"], chart["layout"])
