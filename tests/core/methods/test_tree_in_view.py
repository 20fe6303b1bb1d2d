"""The opening tree, the user's changes to it, and the figures of the Pruning page."""

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.methods.cart import TREE, lessons
from core.methods.cart.branches import grown_at, split_best
from core.methods.cart.curves import Contest, EarlyStops, notable_steps, weakest_links
from core.tree.edit import operations, records
from tests.hand_trees import SPLITS, dataset, mixed
from views.tree import words

DATA = dataset(mixed("regression", n_rows=3000))


@pytest.fixture(scope="module")
def model():
    return TREE.fit(DATA)


def test_the_opening_tree_is_cut_to_twelve_leaves_and_says_what_that_costs(model):
    opening = model.revised(DATA, None)
    assert opening.tree.n_leaves <= 12 < model.path.leaves[opening.step - 1] <= model.tree.n_leaves
    loss = model.pruning_path.set_index("leaves")["cv_loss"]
    gain = 1 - loss[model.tree.n_leaves] / loss[opening.tree.n_leaves]
    assert f"with {model.tree.n_leaves}, has {gain:.0%} less error" in words.size_note(opening, model)


@pytest.mark.parametrize(
    "settings", [{"prune": None}, {"prune": "min"}, {"max_leaf_nodes": 16}, {"ccp_alpha": 1e-4}]
)
def test_a_size_that_the_settings_ask_for_is_not_cut_back(settings):
    fitted = TREE.fit(DATA, settings)
    assert fitted.revised(DATA, None).tree.n_leaves == fitted.tree.n_leaves > 12


def test_a_first_split_with_many_branches_is_not_cut_back_to_nothing():
    codes = np.arange(1500) % 15
    data = dataset(pd.DataFrame({"town": codes.astype(str), "y": 1.5 * codes}))
    assert TREE.fit(data, {"categories": "each"}).revised(data, None).tree.n_leaves == 15


def test_a_saved_size_is_a_step_on_the_path(model):
    assert model.revised(DATA, records.of_size(5)).tree.n_leaves == 5
    assert model.revised(DATA, records.of_size(10**400)).step == 0


@pytest.mark.parametrize(
    "damaged",
    [[], "x", 3, {}, {"leaves": 0}, {"leaves": "3"}, {"splits": 1}, {"splits": [1]}, {"splits": [{}]}],
)
def test_malformed_edits_are_refused(model, damaged):
    with pytest.raises(InputError):
        model.revised(DATA, damaged)


@pytest.mark.parametrize(
    "settings", [{}, {"categories": "each"}, {"leaf": "linear"}, {"leaf": "mode"}, {"cuts": "even"}]
)
def test_any_tree_predicts_the_same_once_written_as_edits(settings):
    fitted = TREE.fit(DATA, settings)
    again = fitted.revised(DATA, records.of_tree(fitted.tree, DATA.schema))
    new = dataset(mixed("regression", seed=1)).X.copy()
    new[::7, 2], new[::5, 1] = 4, np.nan
    assert again.estimate(new) == pytest.approx(fitted.estimate(new))


def test_splitting_a_bare_root_makes_the_automatic_first_split(model):
    bare = model.revised(DATA, {"splits": []})
    assert split_best(bare, 0, DATA).split(0) == model.tree.split(0)


def test_splitting_at_the_root_again_and_again_grows_the_best_first_tree(model):
    hand = model.revised(DATA, {"splits": []})
    for _ in range(7):
        hand = hand.with_tree(split_best(hand, 0, DATA), DATA)
    best_first = TREE.fit(
        DATA, {"prune": None, "max_leaf_nodes": 8, "min_samples_leaf": model.recipe.growth.min_samples_leaf}
    )
    assert hand.estimate(DATA.X) == pytest.approx(best_first.estimate(DATA.X))


def test_growing_keeps_the_splits_that_were_made_by_hand(model):
    grown = grown_at(model.revised(DATA, {"splits": SPLITS}), 0, DATA, {}, validated=True)
    splits = records.of_tree(grown, DATA.schema)["splits"]
    assert splits[: len(SPLITS)] == SPLITS != splits


def test_a_grown_branch_changes_only_its_own_rows(model):
    hand = model.revised(DATA, {"splits": SPLITS[:1]})
    validated, full = (hand.with_tree(grown_at(hand, 2, DATA, {}, flag), DATA) for flag in (True, False))
    assert 2 < validated.tree.n_leaves < full.tree.n_leaves
    outside = hand.tree.apply(DATA.X) == 1
    assert validated.estimate(DATA.X)[outside] == pytest.approx(hand.estimate(DATA.X)[outside])


def test_growing_on_noise_says_that_nothing_holds_up():
    rng = np.random.default_rng(0)
    data = dataset(pd.DataFrame({"x": rng.random(300), "y": rng.random(300)}))
    with pytest.raises(InputError, match="holds up in cross-validation"):
        grown_at(TREE.fit(data), 0, data, {}, validated=True)


def test_pruning_the_weakest_links_gives_the_next_step(model):
    for step in notable_steps(model.path)[:-1]:
        tree = (current := model.at(step)).tree
        for link in weakest_links(current)[::-1]:
            tree = operations.pruned_at(tree, link)
        assert np.array_equal(tree.apply(DATA.X), model.at(step + 1).tree.apply(DATA.X))


@pytest.mark.parametrize("least_gain", [1e-4, 1e-3, 1e-2])
def test_early_stops_are_the_trees_that_the_grower_stops_at(model, least_gain):
    path = model.path
    stops = EarlyStops(path.tree, path.risks, path.lines, path.risk)
    stopped = TREE.fit(
        DATA,
        {
            "prune": None,
            "min_samples_leaf": model.recipe.growth.min_samples_leaf,
            "min_impurity_decrease": least_gain,
        },
    )
    step = stops.step_at(least_gain)
    assert stops.leaves[step] == stopped.tree.n_leaves
    assert stops.losses(DATA)[0][step] == pytest.approx(np.mean((stopped.interest(DATA.X) - DATA.y) ** 2))


def test_stopping_early_loses_on_a_chequerboard():
    model, new = lessons.chequerboard_tree()
    contest = Contest.of(model.path, new)
    assert contest.leaves[:, contest.chosen].tolist() == [model.tree.n_leaves, 1]
    assert contest.losses[0, contest.chosen] < 0.3 * contest.losses[1, contest.chosen]


def test_the_lessons_show_what_they_claim():
    assert lessons.staircase(2).right < lessons.staircase(6).right < lessons.staircase(30).right < 1
    whole, half = lessons.chequerboard_gains()
    assert (whole.gains.max() < 0.03, half.gains.max()) == (True, 1)
    assert [lessons.Logs.of(n_leaves).n_differing for n_leaves in range(2, 21)] == [0] * 19


@pytest.mark.parametrize(
    "rule",
    [{"min_samples_split": 900}, {"max_depth": 3}, {"max_leaf_nodes": 5}, {"min_impurity_decrease": 0.05}],
    ids=str,
)
def test_splitting_once_and_growing_fully_stop_where_the_settings_do(rule):
    model = TREE.fit(DATA, {"prune": None, **rule})
    stump = once = model.with_tree(model.tree.after(1), DATA)
    with pytest.raises(InputError, match="The setting"):
        for _ in range(model.tree.n_leaves):
            once = once.with_tree(split_best(once, 0, DATA), DATA)
    assert once.tree.n_leaves == grown_at(stump, 0, DATA, rule, False).n_leaves == model.tree.n_leaves > 2
