"""Names made of Markdown, HTML, DOT, SQL, Plotly templates and formulas stay text, on every page and export."""

import csv
import io
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pygraphviz
import pytest

import app
from benchmarks.browser_driver import downloaded
from core.analysis import saved
from tests.office_reader import live_cells, slides_in, texts
from tests.sweeps import sweep

TITLES = [title for members in app.PAGES.values() for _, title, _ in members][1:]
LEVELS = ["l1 =1+1 O'Neil", 'l2 "];a->b\\N', "=2+2 l3 **b**"]
CLASSES = ["c1 <15 &amp;", "c2 %{y} `t`"]
OUTCOME, FILE = "n0 $a$ :red[r]", "f1 <u>&amp; *b* [a].csv"

# All text that can be read, in components and frames too, and any element that a name could have made.
READ = """() => {
  const texts = [], made = [];
  const walk = node => {
    if (node.nodeType === 3) texts.push(node.data);
    if (node.matches?.('style, script, annotation')) return;
    if (node.matches?.('u, .katex, img[src*=mock], a[href*=mock], [data-testid=stException]'))
      made.push(node.outerHTML);
    for (const child of [...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])]) walk(child);
  };
  walk(document.body);
  return [texts, made];
}"""


@pytest.fixture
def mock():
    """The address that the names point at. The test fails if anything asks for it."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/mock"
        server.shutdown()
    assert asked == []


def table(address, task):
    rng = np.random.default_rng(0)
    a, b, c, d = rng.uniform(0, 10, (4, 400)).round(1)
    level = rng.choice(LEVELS, 400)
    y = 2 * np.maximum(a - 4, 0) + b / 2 + c / 2 + d / 3 + 5 * (level == LEVELS[1]) + rng.normal(size=400)
    return pd.DataFrame(
        {
            "n1 <u>%{x}</u> *b*": a,
            'n2 ";DROP--\\n|_i_': level,
            f"n3 ![x]({address})": b,
            f"n4 <img src={address}>": c,
            f"@n5 {address}": d,
            OUTCOME: np.where(y > 11, *CLASSES) if task == "classes" else y.round(2),
        }
    )


def assert_as_typed(texts, names):
    """Each name starts with a tag of its own. The rest follows it, unless it is cut short or wrapped."""
    met = set()
    for name in names:
        tag = next(word for word in name.split() if word[-1].isdigit() and word[-2].isalpha())
        rest = "".join(name.partition(tag)[2].split())
        for text in texts:
            for after in text.replace("\u2060", "").split(f"{tag} ")[1:]:
                start = "".join(after.partition("…")[0].split())[: len(rest)]
                assert rest.startswith(start), text
                met.add(name)
    return met


def check_file(file, frame, names):
    if file.suffix == ".csv":
        cells = [cell for row in csv.reader(io.StringIO(file.read_text("utf-8-sig"))) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]
        # SQL doubles its quotes.
        assert_as_typed([cell for cell in cells if '""' not in cell and "''" not in cell], names)
    elif file.suffix == ".sql":
        frame.to_sql("your_table", database := sqlite3.connect(":memory:"))
        assert len(pd.read_sql(file.read_text("utf-8"), database)) == len(frame)
    elif file.suffix in (".svg", ".dot"):
        svg = file.read_bytes() if file.suffix == ".svg" else pygraphviz.AGraph(file).draw(None, "svg", "dot")
        assert assert_as_typed(list(ElementTree.fromstring(svg).itertext()), names)
    elif file.suffix == ".pptx":
        assert assert_as_typed([words for slide in slides_in(file) for words in texts(slide)], names)
    elif file.suffix == ".xlsx":
        assert not live_cells(file)
    elif file.suffix == ".splitwood":
        assert saved.load(file.read_bytes()).source.name == FILE


@pytest.mark.parametrize("task", sweep(["classes", "number"], 1))
def test_names_are_seen_as_typed_everywhere(mock, visitor, task, tmp_path):
    frame, page, met, kinds = table(mock, task), visitor.page, set(), set()
    names = [*frame.columns, *LEVELS, FILE, *CLASSES * (task == "classes")]
    frame.to_csv(tmp_path / FILE, index=False)

    def read(view):
        for each in view.frames:
            texts, made = each.evaluate(READ)
            assert made == []
            met.update(assert_as_typed(texts, names))

    def download_all(done):
        for button in page.get_by_test_id("stDownloadButton").locator("button:visible").all():
            if button.inner_text() not in done:
                done.add(button.inner_text())
                file = downloaded(button, tmp_path)
                check_file(file, frame, names)
                kinds.add(file.suffix)

    visitor.upload(tmp_path / FILE)
    for title in TITLES:
        visitor.link(title).click()
        page.get_by_role("heading", name=title, exact=True).wait_for()
        read(visitor.settle(250).page)
        download_all(done := set())
        if title in ("Random forest", "MARS"):
            visitor.click("Pin")
        for _, button in visitor.other_panels():
            button.click()
            read(visitor.settle(250).page)
            download_all(done)
    page.get_by_test_id("stSidebar").get_by_text("Present", exact=True).click()
    for _ in range(14):
        read(visitor.settle(250).page)
        page.keyboard.press("ArrowRight")
    page.goto(next(tmp_path.glob("*.html")).as_uri())
    visitor.requests.remove(page.url)
    page.locator(".js-plotly-plot .main-svg").first.wait_for()
    read(page)
    assert met == set(names)
    assert kinds >= {".csv", ".sql", ".svg", ".png", ".dot", ".html", ".pptx", ".xlsx", ".splitwood"}
