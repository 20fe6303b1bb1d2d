from itertools import permutations, product

import numpy as np
import pytest

import core
from core.data import generated
from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.cart import TREE
from core.tree.inspect.partition import MOST_REGIONS, Partition, missing_strip, plane_through
from tests.hand_trees import dataset, hand_tree, mixed
from views.tree import partition as views
from views.tree.diagram import TreeDiagram

DATA = dataset(mixed())
TREE_BY_HAND = hand_tree(DATA)
AXES = [*permutations(range(4), 2), *((j,) for j in range(4))]


def through(tree, data, columns, node=0):
    rows = data.take(tree.branch(node)[tree.apply(data.X)])
    return Partition.of(
        tree, data.schema, plane_through(tree, Plane.through(data, columns), node, rows), node
    )


@pytest.mark.parametrize("columns", AXES)
def test_regions_tile_the_picture_and_hold_what_the_tree_sends_there(columns):
    tree = TREE.fit(DATA, {"prune": None, "max_leaf_nodes": 25}).tree
    for node in (0, *tree.leaves[:6]):
        partition = through(tree, DATA, columns, node)
        area = 0
        for region in partition.regions:
            for box in product(*region.spans):
                area += np.prod([span.stop - span.start for span in box])
                for corner in product(*((span.first, span.last) for span in box)):
                    row = partition.plane.anchor.copy()
                    row[list(columns)] = corner
                    assert tree.apply(row[None])[0] == region.node
        strips = [missing_strip(axis) for axis in partition.plane.axes]
        lengths = [
            np.ptp(a.edges) + (s.stop - s.start if s else 0)
            for a, s in zip(partition.plane.axes, strips, strict=True)
        ]
        assert area == pytest.approx(np.prod(lengths))


@pytest.mark.parametrize("columns", AXES)
def test_the_slice_passes_through_whichever_node_is_selected(columns):
    for node in range(len(TREE_BY_HAND)):
        assert through(TREE_BY_HAND, DATA, columns, node).selected.is_visible


def test_borders_are_the_cuts_and_fall_between_whole_numbers():
    regions = through(TREE_BY_HAND, DATA, (0, 1), node=7).selected.spans
    assert (regions[0][0].start, regions[1][0].stop) == (5.0, 3.5)


def test_levels_that_go_together_are_drawn_together():
    assert len(through(TREE_BY_HAND, DATA, (2, 0), node=3).selected.spans[0]) == 1


def test_a_node_of_far_outliers_gets_an_axis_of_its_own():
    frame = mixed()
    frame.loc[:2, "size"] = [1e6, 2e6, 3e6]
    data = dataset(frame)
    tree = hand_tree(data, [{"node": 0, "column": "size", "cut": 1000, "missing": 0}])
    assert through(tree, data, (0, 1), node=2).selected.is_visible


def test_thousands_of_leaves_are_drawn_coarsely_but_the_selected_one_exactly():
    frame = generated.moons(20_000)
    tree = core.fit("tree", frame, "Class", prune=None).tree
    deepest = int(tree.depths.argmax())
    partition = through(tree, Dataset.from_frame(frame, "Class"), (0, 1), deepest)
    assert tree.n_leaves > 1000 > MOST_REGIONS >= len(partition.regions)
    assert partition.selected in partition.regions


@pytest.mark.parametrize("leaf", ["average", "linear"])
def test_the_curve_over_one_column_is_the_models_prediction(leaf):
    data = Dataset.from_frame(generated.four_lines(), "y")
    model = TREE.fit(data, {"leaf": leaf})
    diagram = TreeDiagram(model.tree, model.schema, model.outcome)
    curve = views.figure(model, through(model.tree, data, (0,)), data, diagram, 400).data[-1]
    assert np.interp(data.X[:, 0], curve["x"], curve["y"]) == pytest.approx(model.interest(data.X))
