"""Slides from parts made by hand: long text, pins, and the user's template."""

import io
import json
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from PIL import Image
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE

from core.errors import InputError
from tests.office_reader import charts, slides_in, table_rows, texts, titles
from views.charts import figures
from views.findings.blocks import Bar, BarRow, Bars, Line, PinnedChart, Scale, Section, Stroke, Table
from views.report import files
from views.report.number_formats import format_of
from views.report.parts import Part, Report

BARS = Bars(
    [
        BarRow(name, Bar(Scale(0, 1), share, "#e0691b"), f"{share:.0%}")
        for name, share in (("a", 0.2), ("b", 0.7))
    ]
)


def deck(*blocks, lead="It differs.", template=None):
    parts = [Part.of(str(place), Section("Topic", lead, [block])) for place, block in enumerate(blocks)]
    return files.slides(Report("Title", ["table.csv"], parts, [], str), template)


def pinned(*traces, **layout):
    pin = {"title": "A chart", "caption": "", "figure": figures.figure(traces, **layout).json.decode()}
    return slides_in(deck(PinnedChart(pin)))[1]


@pytest.mark.parametrize(
    ("value", "shown", "expected"),
    [
        (0.043, "4.3%", ("#,##0.0%", 1)),
        (1234.4, "$1,234", ('"$"#,##0', 1)),
        (-0.041, "−4.1 points", ('#,##0.0" points";"−"#,##0.0" points"', 100)),
        (2.5e6, "2.5 million", ('#,##0.0,," million"', 1)),
        (0.0001, "under 0.1%", None),
        (0.5, "43%", None),
    ],
)
def test_a_number_format_prints_the_figure(value, shown, expected):
    assert format_of(value, shown) == expected


def test_a_long_table_continues_and_loses_no_row():
    rows = [[f"Group {place} " + "with a long rule " * (place % 9), str(place)] for place in range(40)]
    slides = slides_in(deck(Table(["Group", "Rows"], rows, "leaves")))[1:]
    assert titles(slides) == [f"It differs ({place} of {len(slides)})" for place in range(1, len(slides) + 1)]
    assert [row for slide in slides for row in table_rows(slide)[1:]] == rows and len(slides) > 1


def test_every_curve_keeps_its_row_in_the_key():
    key = [[f"Group {place} " + "with a long rule " * 20, "9%"] for place in range(7)]
    line = Line([Stroke([0, 1], [0, 1], "#e0691b")] * 7, ["0", "1"], ["0", "1"], 0.5, "Curves", key)
    assert [row[1][:7] for row in table_rows(slides_in(deck(line))[1])] == [row[0][:7] for row in key]


def test_a_message_too_long_for_the_title_moves_below_it():
    lead = "A very long message " * 22 + "ends at 69%."
    slide = slides_in(deck(BARS, lead=lead))[1]
    assert slide.shapes.title.text == "Topic" and lead in " ".join(texts(slide))


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice, and Arial or Liberation Sans")
@pytest.mark.slow
def test_libreoffice_sets_long_text_within_the_room_that_was_measured(tmp_path):
    rows = [
        ["Wide words, WWW and narrow ones, ill. " * (place % 12 + 1), "x" * 9 * place] for place in range(30)
    ]
    (file := tmp_path / "a.pptx").write_bytes(
        deck(Table(["Group", "Rows"], rows, "leaves"), lead="A long title " * 14)
    )
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", file], cwd=tmp_path, check=True)
    placed = subprocess.check_output(["pdftotext", "-tsv", "-f", "2", tmp_path / "a.pdf", "-"], text=True)
    words = [line.split("\t") for line in placed.splitlines() if line.startswith("5")]
    in_table = [[float(each) for each in word[6:10]] for word in words if word[11].startswith(("ill", "xx"))]
    assert len(in_table) > 150
    assert all(left + width <= 913 and 105 <= top <= 499 - height for left, top, width, height in in_table)


def test_pinned_bars_and_lines_are_native_and_hold_their_numbers():
    bars = {"type": "bar", "orientation": "h", "x": [3, 1.5], "y": [0, 1]}
    [plot] = charts(pinned(bars, yaxis=figures.named_rows(["a <b>", "c"])))[0].plots
    assert (list(plot.categories), plot.series[0].values) == (["a <b>", "c"], (3, 1.5))
    curve = np.sin(np.arange(80.0))
    [chart] = charts(pinned(figures.line(np.arange(80.0), curve, {})))
    assert chart.series[0].values == pytest.approx(curve)


@pytest.mark.parametrize(("mode", "overlap"), [("group", 0), ("stack", 100)])
def test_pinned_bars_do_not_hide_one_another(mode, overlap):
    traces = [{"type": "bar", "x": [0, 1], "y": heights} for heights in ([1, 2], [3, 4])]
    [chart] = charts(pinned(*traces, barmode=mode))
    assert chart.plots[0].overlap == overlap and ("STACKED" in chart.chart_type.name) == (mode == "stack")
    assert [each.values for each in chart.series] == [(1, 2), (3, 4)]


def test_a_pinned_map_is_a_picture_of_its_cells():
    cells = {
        "type": "heatmap",
        "z": [[0, 1]],
        "colorscale": [[0, "#0000ff"], [1, "#ff0000"]],
        "showscale": False,
    }
    [picture] = [each for each in pinned(cells).shapes if each.shape_type == MSO_SHAPE_TYPE.PICTURE]
    image = Image.open(io.BytesIO(picture.image.blob)).convert("RGB")
    left, right = (image.getpixel((int(share * image.width), image.height // 3)) for share in (0.3, 0.7))
    assert left[2] > 240 > 20 > left[0] and right[0] > 240 > 20 > right[2]


@pytest.mark.parametrize("data", [[], [{"type": "pie"}], [{"type": "bar", "x": [1, 2], "base": [1, 2, 3]}]])
def test_a_pin_that_cannot_be_drawn_says_so(data):
    pin = {"title": "A chart", "caption": "", "figure": json.dumps({"data": data, "layout": {}})}
    assert any("cannot be put on a slide" in each for each in texts(slides_in(deck(PinnedChart(pin)))[1]))


def template(change=lambda _: None):
    """A 4:3 .potx with a slide of its own."""
    own, saved, potx = Presentation(), io.BytesIO(), io.BytesIO()
    own.slides.add_slide(own.slide_layouts[0]).shapes.title.text = "Last quarter's secrets"
    change(own)
    own.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(potx, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"presentation.main", b"template.main"))
    return potx.getvalue()


def test_slides_take_a_templates_size_and_layouts_but_none_of_its_slides():
    raw = deck(BARS, template=template())
    made = Presentation(io.BytesIO(raw))
    assert (made.slide_width, titles(made.slides)) == (9_144_000, ["Title", "It differs"])
    assert [slide.slide_layout.name for slide in made.slides] == ["Title Slide", "Title Only"]
    assert all(each.left + each.width <= made.slide_width for each in made.slides[1].shapes)
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        assert "docProps/thumbnail.jpeg" not in archive.namelist()
        assert not any(b"secrets" in archive.read(name) for name in archive.namelist())


def without_titles(own):
    for layout in own.slide_layouts:
        for title in layout.element.xpath(".//p:sp[.//p:ph[@type='title' or @type='ctrTitle']]"):
            title.getparent().remove(title)


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"", "cannot be read"),
        (b"a,b\n1,2", "cannot be read"),
        (template()[:9000], "cannot be read"),
        (template(without_titles), "no layout with a title"),
    ],
    ids=["empty", "text", "cut short", "no titles"],
)
def test_a_bad_template_is_refused(raw, message):
    with pytest.raises(InputError, match=message):
        files.check_template(raw)
