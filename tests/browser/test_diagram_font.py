"""Text stays in its box, as the browser sets it, whichever fonts the machine has."""

from views import diagram, diagram_files
from views.diagram import Card

CARDS = [
    Card(
        0,
        None,
        "14%",
        ("WWWW MMMM wwww 1,234,567",),
        "",
        "All rows",
        "Churn = yes",
        1,
        bar=((0.14, "#e0691b"),),
    ),
    Card(1, 0, "Wyoming or Delaware", ("3 rows",), "", "Zürich is", "Ωμέγα or Москва", 0.5),
    Card(
        2,
        0,
        "100%",
        ("lilliputian, illicit fill",),
        "",
        "Zürich is",
        "WWWWWWWWWWWWWWWW",
        0.5,
        folded="+ 2 leaves",
    ),
]
_ROOM = """nodes => nodes.map((node) => {
  const widths = [...node.querySelectorAll("text")].map((text) => text.getComputedTextLength());
  return node.querySelector(".box").getBBox().width - Math.max(...widths);
})"""


def test_the_svg_file_carries_the_font_that_it_was_laid_out_in(browser, tmp_path):
    file = tmp_path / "tree.svg"
    file.write_bytes(diagram_files.svg(diagram.draw(CARDS, room=(1, 1))))
    with browser.new_page(offline=True) as page:
        page.goto(file.as_uri())
        faces = page.evaluate("document.fonts.ready.then((all) => [...all].map((face) => face.status))")
        assert faces == ["loaded", "loaded"]
        assert all(-0.5 < room < 25 for room in page.eval_on_selector_all(".node", _ROOM))
