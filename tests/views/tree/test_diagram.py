import io
import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pygraphviz
import pytest
from PIL import Image, ImageFont

import core
from core.data import generated
from views import diagram, diagram_files, font
from views.tree.diagram import TreeDiagram


def diagram_of(frame, **settings):
    model = core.fit("tree", frame, frame.columns[-1], **{"prune": None, **settings})
    return TreeDiagram(model.tree, model.schema, model.outcome)


def texts(drawing):
    return [each.text for each in ElementTree.fromstring(drawing.svg).findall(".//{*}text")]


@pytest.mark.parametrize("room", [(400, 300), (690, 550), (1500, 800)])
def test_a_large_tree_is_folded_to_fit_and_every_leaf_is_accounted_for(room):
    tree = diagram_of(generated.moons(5000))
    drawing = tree.fitted(*room)
    assert max(drawing.width / room[0], drawing.height / room[1]) * diagram.LEAST_SCALE <= 1
    folded = sum(int(card.folded.split()[1].replace(",", "")) for card in drawing.cards if card.folded)
    assert folded + sum(tree.tree.is_leaf[card.id] for card in drawing.cards) == tree.tree.n_leaves


def test_any_node_can_be_brought_into_view_with_its_children():
    tree = diagram_of(generated.moons(5000))
    node = int(tree.tree.parents[tree.tree.depths.argmax()])
    assert {node, *tree.tree.children(node)} <= {card.id for card in tree.fitted(690, 550, node).cards}


def test_a_hundred_branches_are_shown_a_few_at_a_time_until_all_were_seen():
    codes = np.arange(1000) % 100
    tree = diagram_of(pd.DataFrame({"town": codes.astype(str), "y": 1.5 * codes}), categories="each")
    seen, focus = set(), 0
    for _ in range(15):
        cards = tree.fitted(690, 550, focus).cards
        seen |= {card.id for card in cards if card.title}
        focus = cards[-1].id
    assert len(seen) == 101


@pytest.mark.parametrize("name", ["R&D <5", "C:\\new", 'size 6"', "$a$", "![x](y)", "a]]>b", "\\N"])
def test_names_reach_the_picture_as_typed(name):
    frame = pd.DataFrame({name: [name, name, "O'Neil", "O'Neil"], "y": ["<15", "<15", "b", "b"]})
    assert {f"{name} is", name, "O'Neil"} <= set(texts(diagram_of(frame).fitted(690, 550)))


def test_a_level_that_cannot_get_there_is_not_on_an_edge():
    words = texts(diagram_of(pd.DataFrame({"size": ["S", "M", "L"], "y": [1.0, 2, 10]})).fitted(690, 550))
    assert [each for each in words if "L" in each] == ["L"]
    assert {"S", "M"} <= set(words)


def test_the_edge_says_where_missing_values_go():
    frame = pd.DataFrame({"x": [1, 2, 3, 4, None], "y": [0, 0, 1, 1, 1]})
    assert [(card.condition, *card.lines) for card in diagram_of(frame).unfolded()[1:]] == [
        ("2 or less", "2 rows"),
        ("over 2, or missing", "3 rows"),
    ]


@pytest.mark.parametrize("weight", font.FILES)
@pytest.mark.parametrize("words", ["Month-to-month", "1,234 rows", "Zürich, Москва"])
def test_text_is_as_wide_as_freetype_sets_it(words, weight):
    expected = ImageFont.truetype(font.FILES[weight], 1000).getlength(words) * 13 / 1000
    assert font.width(words, 13, weight) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("flat", [False, True])
def test_cards_keep_their_order_and_neither_overlap_nor_leave_the_picture(flat):
    cards = diagram_of(generated.moons(2000)).unfolded(40)
    drawing, boxes = diagram.draw(cards, flat=flat), {}
    for node in ElementTree.fromstring(drawing.svg).findall("{*}g[@class='node']"):
        x, y = map(float, re.findall(r"[\d.]+", node.get("transform")))
        left, top, width, height = (float(node[0].get(name)) for name in ("x", "y", "width", "height"))
        boxes[int(node.get("id")[1:])] = (x + left, y + top, x + left + width, y + top + height)
    assert all(
        a >= 0 and b >= 0 and c <= drawing.width and d <= drawing.height for a, b, c, d in boxes.values()
    )
    for first, second in combinations(cards, 2):
        one, other = boxes[first.id], boxes[second.id]
        assert one[2] < other[0] or other[2] < one[0] or one[3] < other[1] or other[3] < one[1]
        assert first.parent != second.parent or one[2] < other[0]


def test_the_png_is_set_in_the_font_that_ships():
    words = "WWW mmm 1,234 iii"
    drawing = diagram.draw([diagram.Card(0, None, words)])
    ink = np.asarray(Image.open(io.BytesIO(diagram_files.png(drawing))).convert("L")) < 90
    zoom = ink.shape[1] / float(ElementTree.fromstring(diagram_files.svg(drawing)).get("width"))
    assert np.ptp(np.flatnonzero(ink.any(axis=0))) / zoom == pytest.approx(
        font.width(words, 15, font.BOLD), abs=3
    )


@pytest.mark.parametrize("name", ["R&D <5", "C:\\new", 'size 6"', "a]]>b", "[x]", "\\N"])
def test_names_reach_the_svg_and_dot_files_as_typed(name):
    cards = [diagram.Card(0, None, name), diagram.Card(1, 0, "1%", condition=f"is {name}")]
    from_dot = pygraphviz.AGraph(string=diagram_files.dot(cards)).draw(format="svg", prog="dot")
    for file in (diagram_files.svg(diagram.draw(cards)), from_dot):
        assert {name, f"is {name}"} <= set(ElementTree.fromstring(file).itertext())
