import re
from pathlib import Path

import pandas as pd
import pytest

import splitwood
from core.data.samples import SAMPLES
from docs import draw_samples, write_parameters

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_parameters_page_is_current():
    assert write_parameters.PAGE.read_text("utf-8") == write_parameters.page()


@pytest.mark.parametrize("name", SAMPLES)
def test_the_gallerys_picture_of_each_sample_is_current(name):
    assert (draw_samples.FOLDER / f"{name}.svg").read_text("utf-8") == draw_samples.picture(name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"`[^`\n]*`", "", page.read_text("utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_library_examples_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    for example in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text("utf-8"), re.DOTALL
    ):
        exec(example, {})
    assert capsys.readouterr().out.count("CASE") >= 2


@pytest.mark.parametrize("method", ["tree", "forest", "adaboost", "boosting", "prim", "mars", "experts"])
def test_a_methods_example_runs(method):
    example = re.search(
        r"```python\n(.*?)```", (ROOT / f"docs/methods/{method}.md").read_text("utf-8"), re.DOTALL
    )
    frame = pd.read_csv(ROOT / "assets/samples/churn.csv", nrows=300).rename(columns={"Day minutes": "price"})
    scope = {"splitwood": splitwood, "frame": frame, "new_rows": frame}
    exec(example[1], scope)
    assert len(scope["model"].predict(frame)) == len(frame)
