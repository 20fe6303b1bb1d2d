import json

import numpy as np
import pytest

from core.data.outcome import Outcome
from core.errors import InputError
from views.charts import figures
from views.findings.blocks import PinnedChart, Section
from views.report import document, pinned
from views.report.parts import Part, Report


def pin(data, layout=None):
    return {"title": "A chart", "caption": "", "figure": json.dumps({"data": data, "layout": layout or {}})}


def in_report(pin, rows):
    section = Section(pin["title"], "", [PinnedChart(pin, rows)])
    page = document.document(Report("", (), [Part.of("pin:a", section)], (), str))
    return page[page.index("<main") : page.index("</main>")]


def own_pin():
    dots = {"type": "scatter", "x": [123.456], "y": [7], "meta": figures.ROWS}
    bars = {"type": "bar", "y": np.arange(3.0), "hovertemplate": "<b>%{y}</b><br>a &lt; b<extra></extra>"}
    cells = {"type": "heatmap", "x": np.arange(60.0), "z": np.eye(60, dtype=np.float32)}
    drawn = figures.figure([dots, bars, cells], barmode="stack")
    return {"title": "t", "caption": "c", "figure": drawn.json.decode()}


def test_our_own_charts_come_through_unchanged():
    assert json.loads(pinned.figure_of(own_pin()).json) == json.loads(own_pin()["figure"])


def test_single_rows_reach_the_report_only_on_request():
    assert "123.456" in in_report(own_pin(), rows=True)
    assert "123.456" not in in_report(own_pin(), rows=False)


def test_a_classes_dots_leave_only_their_legend_entry():
    dots = {"x": [123.456], "name": "yes", "legendgroup": "1", "showlegend": True, "meta": figures.ROWS}
    figure = pinned.figure_of(pin([dots | {"marker": {"color": "red", "size": [123.456]}}]), rows=False)
    assert (figure.data[0]["name"], figure.data[0]["marker"]["color"]) == ("yes", "red")
    assert "123.456" not in figure.json.decode()


def test_rings_that_explain_no_map_leave_no_legend_entry():
    rings = {"x": [1], "name": "Left out", "legendgroup": "out", "showlegend": True, "meta": figures.ROWS}
    assert not pinned.figure_of(
        pin([rings | {"marker": {"color": "grey", "symbol": "circle-open"}}]), False
    ).data


def test_nothing_that_loads_an_address_is_kept():
    image = {"source": "/picture.png"}
    data = [{"type": "image", **image}, {"type": "scattermap"}, {"type": "choropleth", "geojson": "/picture"}]
    layout = {"images": [image], "map": {"style": "/picture"}, "template": {"layout": {"images": [image]}}}
    figure = pinned.figure_of(pin(data, layout))
    assert not figure.data
    assert "picture" not in figure.json.decode()


@pytest.mark.parametrize("text", ['<a href="/x">x</a>', '<span style="cursor:url(/x)">x', "</script>", "<"])
def test_links_and_styles_in_text_stay_text(text):
    figure = pinned.figure_of(pin([{"name": text, "meta": [text]}], {"annotations": [{"text": text}]}))
    for shown in (figure.data[0]["name"], figure.data[0]["meta"][0], figure.layout["annotations"][0]["text"]):
        assert "<" not in shown
        assert "url(" not in shown


def test_a_senseless_figure_is_refused_by_name():
    with pytest.raises(InputError, match='"A chart" is damaged'):
        pinned.figure_of(pin([], {"template": 3}))
    assert "cannot be drawn" in in_report(pin([], {"template": 3}), rows=False)


@pytest.mark.parametrize(
    ("title", "expected"),
    [("Entropy by stage", "Entropy by stage (y: yes)"), ("What drives y", "What drives y")],
)
def test_a_pin_names_its_outcome_once(title, expected):
    outcome = Outcome("y", "classification", ("no", "yes"), 1)
    assert pinned.pin_of(figures.figure(), title, "", outcome)["title"] == expected
