import io
import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pygraphviz
import pytest
from PIL import Image, ImageFont

import core
from core.data import generated
from core.data.dataset import Dataset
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
    drawing = tree.fitted(690, 550, node)
    in_view = {card.id for card in drawing.cards} | {joint.node for joint in drawing.joints}
    assert {node, *tree.tree.children(node)} <= in_view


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
    assert sorted([name, name, "O'Neil"]) == sorted(
        each for each in texts(diagram_of(frame).fitted(690, 550)) if each in (name, "O'Neil")
    )


def test_a_level_that_cannot_get_there_is_not_on_an_edge():
    words = texts(diagram_of(pd.DataFrame({"size": ["S", "M", "L"], "y": [1.0, 2, 10]})).fitted(690, 550))
    assert [each for each in words if "L" in each] == ["L"]
    assert {"S", "M"} <= set(words)


def test_the_edge_says_where_missing_values_go():
    frame = pd.DataFrame({"x": [1, 2, 3, 4, None], "y": [0, 0, 1, 1, 1]})
    assert [(card.condition, *card.lines) for card in diagram_of(frame).unfolded()[1:]] == [
        ("2 or less", "2 rows", "40% of all"),
        ("over 2, or missing", "3 rows", "60% of all"),
    ]


@pytest.mark.parametrize("weight", font.FILES)
@pytest.mark.parametrize("words", ["Month-to-month", "1,234 rows", "Zürich, Москва"])
def test_text_is_as_wide_as_freetype_sets_it(words, weight):
    expected = ImageFont.truetype(font.FILES[weight], 1000).getlength(words) * 13 / 1000
    assert font.width(words, 13, weight) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("room", [None, (1, 1), (5000, 3000)])
@pytest.mark.parametrize("style", ["full", "flat"])
def test_cards_keep_their_order_and_neither_overlap_nor_leave_the_picture(style, room):
    tree = diagram_of(generated.moons(2000))
    drawing = diagram.draw(tree.cards(set(range(80)), style=style), room)
    shapes = [(box.card.id, each) for box in drawing.boxes for each in (box, box.question) if each]
    assert all(
        0 <= each.x <= drawing.width - each.width and 0 <= each.y <= drawing.height - each.height
        for _, each in shapes
    )
    for (first, one), (second, other) in combinations(shapes, 2):
        across = one.x + one.width < other.x or other.x + other.width < one.x
        assert first == second or across or one.y + one.height < other.y or other.y + other.height < one.y
    for one, other in combinations(drawing.boxes, 2):
        assert one.card.parent != other.card.parent or one.x < other.x


@pytest.mark.parametrize("n_leaves", [4, 8, 40])
def test_a_tree_fills_its_frame(n_leaves):
    drawing = diagram_of(generated.moons(2000), max_leaf_nodes=n_leaves).fitted(690, 430)
    scale = min(690 / drawing.width, 430 / drawing.height, diagram.MOST_SCALE)
    assert scale * diagram.FONT_SIZE >= 12
    assert scale * drawing.width > 0.8 * 690 and scale * drawing.height > 0.8 * 430


def steps():
    months = np.arange(600) % 30 + 1
    return pd.DataFrame({"months": months, "y": 10.5 * np.digitize(months, [5.5, 15.5, 24.5])})


def test_a_chain_of_cuts_is_one_row_of_bands_with_a_handle_for_each_node_between():
    tree = diagram_of(steps())
    drawing = tree.fitted(690, 430)
    bands = drawing.cards[1:]
    assert {card.parent for card in bands} == {0}
    assert [card.lines[0] for card in bands] == ["100 rows", "200 rows", "180 rows", "120 rows"]
    assert [bool(re.search(r"\b15\b.*\b24\b|\b16 to 24", card.condition)) for card in bands] == [0, 0, 1, 0]
    handles = {joint.node for joint in drawing.joints} - {None}
    assert handles | {card.id for card in drawing.cards} == set(range(len(tree.tree)))


def test_the_group_that_the_page_speaks_of_keeps_its_box_within_a_chain():
    tree = diagram_of(steps())
    inner = int(np.flatnonzero(~tree.tree.is_leaf)[-1])
    assert inner in [card.id for card in replace(tree, featured=(inner,)).fitted(690, 430).cards]


@pytest.mark.parametrize("whole", [False, True])
def test_a_nodes_histogram_counts_its_own_rows(whole):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=500)})
    frame["y"] = (20 * frame.x + rng.gamma(2, 9, 500)).round(0 if whole else 6)
    tree = diagram_of(frame, max_depth=2)
    data = Dataset.from_frame(frame, "y")
    found = tree.with_distributions(data).histograms
    edges = np.linspace(found.low - whole / 2, found.high + whole / 2, found.weights.shape[1] + 1)
    for node in range(len(tree.tree)):
        own = data.y[tree.tree.rule(node, tree.schema).mask(data.X)]
        assert found.weights[node].tolist() == np.histogram(own.clip(edges[0], edges[-1]), edges)[0].tolist()


def test_class_bars_give_each_class_its_share():
    frame = pd.DataFrame({"x": [1] * 4 + [2] * 4, "y": list("aaabbccc")})
    left = diagram_of(frame).with_distributions(Dataset.from_frame(frame, "y")).unfolded()[1]
    assert [each[:2] for each in left.class_bars] == [("a", "75%"), ("b", "25%"), ("c", "0%")]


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
