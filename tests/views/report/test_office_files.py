"""The slides and the workbook, read back and checked against pandas."""

import sqlite3

import numpy as np
import openpyxl
import pandas as pd
import pytest

import splitwood
from tests import question_tables, shared_data
from tests.office_reader import about, charts, live_cells, shapes, sheet, slides_in, table_rows, texts, titles


def gap(rows):
    return 100 * (rows.y[rows.arm == "treated"].mean() - rows.y[rows.arm == "control"].mean())


def by_horizon(rows):
    """Kaplan-Meier at 3."""
    return 1 - np.prod(
        [1 - ((rows.span == t) & (rows.y == 1)).sum() / (rows.span >= t).sum() for t in (1, 2, 3)]
    )


CASES = {
    "telco_churn.csv": ("Churn", {}, "Contract", lambda rows: (rows.Churn == "Yes").mean()),
    "carseats.csv": ("Sales", {}, "ShelveLoc", lambda rows: rows.Sales.mean()),
    "rate": ("y", {"exposure": "span"}, "kind", lambda rows: 100 * rows.y.sum() / rows.span.sum()),
    "survival": ("y", {"duration": "span", "horizon": 3}, "kind", by_horizon),
    "difference": ("y", {"compare": "arm"}, "kind", gap),
}


class Case:
    def __init__(self, name, folder):
        target, arguments, self.driver, self.figure = CASES[name]
        self.frame = shared_data.table(name)[0] if "." in name else question_tables.table(name)
        found = splitwood.analyse(self.frame, target, **arguments)
        found.save(deck := folder / "a.pptx")
        found.save(book := folder / "a.xlsx")
        self.slides, self.book, self.groups = slides_in(deck), book, sheet(book, "Groups")
        self.frame.to_sql("t", database := sqlite3.connect(":memory:"), index=False)
        self.members = [pd.read_sql(f"SELECT * FROM t WHERE {sql}", database) for sql in self.groups.SQL]


@pytest.fixture(scope="module", params=CASES)
def case(request, tmp_path_factory):
    return Case(request.param, tmp_path_factory.mktemp("office"))


def test_the_workbooks_groups_equal_pandas(case):
    size, share, figure, low, high = (case.groups.iloc[:, place] for place in range(1, 6))
    assert size.tolist() == list(map(len, case.members)) and size.sum() == len(case.frame)
    assert np.allclose(share, size / len(case.frame))
    assert np.allclose(figure, list(map(case.figure, case.members)))
    assert ((low < figure) & (figure < high)).all()
    assert openpyxl.load_workbook(case.book)["Groups"].freeze_panes == "A5"


def test_a_drivers_chart_and_sheet_equal_pandas(case):
    expected = {level: case.figure(rows) for level, rows in case.frame.groupby(case.driver)}
    [bars] = charts(about(case.slides, case.driver)[0])[0].plots
    assert dict(zip(bars.categories, bars.series[0].values, strict=True)) == pytest.approx(expected)
    rows = sheet(case.book, "By driver").query("Column == @case.driver")
    assert dict(zip(rows["Where it is"], rows.Figure, strict=True)) == pytest.approx(expected)
    assert case.driver in sheet(case.book, "Drivers").Column.tolist()


def test_the_slide_of_extreme_groups_equals_pandas(case):
    [slide] = about(case.slides, "Where it is highest and lowest")
    groups = [(len(rows), pytest.approx(case.figure(rows))) for rows in case.members]
    sizes = [int(row[1].split()[0].replace(",", "")) for row in table_rows(slide)[1:]]
    assert len(sizes) >= 2
    assert all(each in groups for each in zip(sizes, charts(slide)[0].series[0].values, strict=True))


def test_the_tree_is_boxes_with_glued_connectors(case):
    [slide] = about(case.slides, "The tree")
    boxes = {each.shape_id: each for each in shapes(slide)}
    ends = [each.element.xpath(".//a:stCxn/@id | .//a:endCxn/@id") for each in slide.shapes]
    edges = [(boxes[int(start)], boxes[int(end)]) for start, end in filter(None, ends)]
    assert len(edges) == sum(each.name.startswith("Box") for each in slide.shapes) - 1 > 0
    assert all(parent.top + parent.height < child.top for parent, child in edges)
    assert f"{len(case.frame):,}" in edges[0][0].text


def test_every_slide_has_a_title_and_notes_and_keeps_within_its_edges(case):
    assert all(titles(case.slides))
    for slide in case.slides:
        assert "95% confidence interval" in slide.notes_slide.notes_text_frame.text
        for each in slide.shapes:
            if not getattr(each, "begin_x", None):  # A turned connector's frame is not where it is drawn.
                assert 0 <= each.left <= each.left + each.width <= 12_192_000
                assert 0 <= each.top <= each.top + each.height <= 6_858_000


def test_with_many_classes_the_slides_equal_pandas(tmp_path):
    frame = shared_data.table("penguins.csv")[0]
    found = splitwood.analyse(frame, "species")
    found.save(deck := tmp_path / "a.pptx")
    slides = slides_in(deck)
    [bars] = charts(about(slides, "The starting point")[0])[0].plots
    shares = dict(zip(bars.categories, bars.series[0].values, strict=True))
    assert shares == pytest.approx(frame.species.value_counts(normalize=True).to_dict())

    frame.to_sql("t", database := sqlite3.connect(":memory:"), index=False)
    members = [pd.read_sql(f"SELECT species FROM t WHERE {group.sql}", database) for group in found.groups]
    counts = [rows.species.value_counts() for rows in members]
    expected = [(str(each.sum()), each.index[0], f"{each.iloc[0] / each.sum():.0%}") for each in counts]
    rows = [row for slide in about(slides, "The tree's final groups") for row in table_rows(slide)[1:]]
    assert sorted((row[1], row[3], row[4]) for row in rows) == sorted(expected)


def test_users_text_stays_text(tmp_path):
    rng, levels = (
        np.random.default_rng(0),
        ["=1+1", "https://example.org/x", "{=SUM(A1)}", 'b\x07e"l<l\uffff&'],
    )
    frame = pd.DataFrame(
        {"=A1\x0b": rng.choice(levels, 600), "St. Louis\x00": rng.choice(["St. Paul", "no"], 600)}
    )
    frame["@y"] = (
        3 * frame.iloc[:, 0].map(levels.index) + 2 * (frame.iloc[:, 1] == "no") + rng.normal(size=600)
    )
    found = splitwood.analyse(frame, "@y")
    found.plan(cost=5, gain=1)
    found.save(deck := tmp_path / "a.pptx")
    found.save(book := tmp_path / "a.xlsx")
    slides = slides_in(deck)
    drawn = [chart for slide in slides for chart in charts(slide)]
    assert "=1+1" in {name.strip() for chart in drawn[:4] for name in chart.plots[0].categories}
    assert not [cell for chart in drawn for cell in live_cells(chart.part.chart_workbook.xlsx_part.blob)]
    assert not any(title.endswith("St") for title in titles(slides))
    assert not live_cells(book)
    assert "=1+1" in sheet(book, "By driver")["Where it is"].tolist()


def test_a_plan_gives_slides_and_the_action_list(tmp_path):
    frame = (
        question_tables.table("difference").drop(columns="arm").assign(id=lambda rows: rows.index + 10_000)
    )
    found = splitwood.analyse(frame, "y")
    plan = found.plan(cost=10, gain=32)
    found.save(deck := tmp_path / "a.pptx")
    found.save(book := tmp_path / "a.xlsx")
    listed = sheet(book, "Action list")
    assert listed["id"].tolist() == frame["id"][plan.rows.index].tolist() and len(listed)
    assert listed["Expected value"].sum() == pytest.approx(plan.profit)
    [slide] = about(slides_in(deck), "Whom to act on")
    assert max(charts(slide)[0].series[0].values) == pytest.approx(plan.profit, rel=0.01)
    assert any(f"{len(listed):,}" in words for words in texts(slide))


def test_a_frame_saved_as_an_analysis_reopens_to_the_same_findings(tmp_path):
    frame = question_tables.table("rate")
    frame = frame.assign(
        kind=frame.kind.map({"a": "NA", "b": "12%"}),
        flag=frame.noise > 5,
        day=pd.Timestamp("2024-01-01", tz="UTC"),
    )
    found = splitwood.analyse(frame, "y", exposure="span", where="noise < 11")
    found.save(file := tmp_path / "a.splitwood")
    again = splitwood.analyse(file)
    assert (again.headline, again.groups) == (found.headline, found.groups)
