import json

import numpy as np
import pytest

from core.errors import InputError
from core.tree.edit import operations, records
from core.tree.node_statistics import measured
from tests.hand_trees import SPLITS, dataset, hand_tree, mixed

DATA = dataset(mixed())
TREE = hand_tree(DATA)


def rows_of(node):
    return DATA.take(TREE.rule(node, DATA.schema).mask(DATA.X))


def rules(tree):
    return [tree.rule(leaf, DATA.schema).text for leaf in tree.walk() if tree.is_leaf[leaf]]


def test_a_tree_survives_json():
    assert json.loads(json.dumps(records.of_tree(TREE, DATA.schema), allow_nan=False)) == {"splits": SPLITS}


def test_edits_follow_names_when_columns_move_and_levels_go():
    frame = mixed()
    other = dataset(frame[frame["town"] != "Ayr"].iloc[:, ::-1])
    assert (hand_tree(other).apply(other.X) == TREE.apply(DATA.X)[frame["town"] != "Ayr"]).all()


@pytest.mark.parametrize(
    ("place", "change"),
    [(0, {"node": node}) for node in (1, -1, "0", None, True)]
    + [(0, {"cut": cut}) for cut in ("5", float("nan"), float("inf"), 10**400, [1], True)]
    + [(0, {"missing": 2}), (0, {"column": "gone"}), (0, {"column": ["size"]}), (0, {"column": "town"})]
    + [(1, {"groups": groups}) for groups in ([["Ayr"]], [["Ayr"], ["Ayr"]], [[{}], []], "ab", [1, 2])]
    + [(1, {"other": 2}), (1, {"node": 0}), (1, {"column": "size"}), (1, {"cut": 1})]
    + [(2, {"cut": cut}) for cut in ("soon", "", 5)],
)
def test_damaged_edits_are_refused(place, change):
    splits = [split | change if i == place else split for i, split in enumerate(SPLITS)]
    with pytest.raises(InputError):
        hand_tree(DATA, splits)


def test_moving_a_cut_keeps_the_branches_below():
    moved = operations.split_at(TREE, 0, operations.by_cut(DATA, 0, 6, missing=0), DATA)
    assert rules(moved) == [
        rule.replace("over 5", "over 6").replace("is 5 ", "is 6 ") for rule in rules(TREE)
    ]


def test_a_split_that_a_move_leaves_idle_is_taken_out():
    moved = measured(operations.split_at(TREE, 0, operations.by_cut(DATA, 0, 5, missing=1), DATA), DATA)
    assert moved.n_leaves == TREE.n_leaves - 1
    assert moved.n_rows.all()


def test_another_column_replaces_the_branch():
    changed = operations.split_at(TREE, 2, operations.by_cut(rows_of(2), 1, 2), DATA)
    assert rules(changed)[-2:] == [
        "size is over 5 and visits is 2 or less",
        "size is over 5 and visits is over 2",
    ]
    assert rules(changed)[:-2] == rules(TREE)[:3]


def test_regrouped_levels_send_gaps_and_new_levels_to_the_larger_child():
    split = operations.by_levels(rows_of(2), 2, [1], child=0, missing=None)
    assert (split.groups, split.missing, split.other) == (({1}, {0, 2, 3}), 1, 1)


def test_a_child_for_each_level():
    tree = measured(operations.split_at(TREE, 0, operations.by_each_level(DATA, 2), DATA), DATA)
    assert tree.n_leaves == 4
    assert tree.n_rows[1:].sum() == len(DATA)


def test_a_split_that_parts_nothing_is_refused():
    with pytest.raises(InputError, match="same way"):
        operations.by_cut(DATA, 1, 100)
    with pytest.raises(InputError, match="same way"):
        operations.by_levels(DATA, 2, [], child=0, missing=None)


def test_a_node_is_found_again_after_an_edit_renumbers_it():
    pruned = operations.pruned_at(TREE, 2)
    found = operations.follow(pruned, operations.turns_to(TREE, 9))
    assert found != 9
    assert np.array_equal(pruned.rule(found, DATA.schema).mask(DATA.X), TREE.apply(DATA.X) == 9)
    assert operations.follow(pruned, operations.turns_to(TREE, 7)) == 2
