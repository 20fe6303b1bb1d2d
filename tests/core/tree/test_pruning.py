"""The pruning path and its cross-validation, against slow and plain ways to get both."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import core
from core.data.dataset import Dataset
from core.methods.cart import TREE
from core.validation.metrics import row_losses
from core.validation.plan import Plan
from tests import shared_data
from tests.untidy_tables import untidy_table


def cheapest(tree, risks, alpha, node=0):
    """The least `risk + alpha * leaves` of any subtree, and the fewest leaves that reach it."""
    below = [cheapest(tree, risks, alpha, child) for child in tree.children(node)]
    cost = sum(each[0] for each in below) if below else np.inf
    return (
        (risks[node] + alpha, 1) if risks[node] + alpha <= cost + 1e-13 else (cost, sum(n for _, n in below))
    )


@pytest.mark.parametrize(
    ("width", "settings"),
    [
        (1, {}),
        (2, {}),
        (2, {"risk": "misclassification", "min_samples_leaf": 3}),
        (4, {"criterion": "entropy"}),
        (3, {"categories": "each"}),
    ],
)
def test_each_step_is_the_cheapest_subtree_over_its_whole_range_of_alphas(width, settings):
    model = core.fit("tree", untidy_table(150, width, 1), "y", prune=None, **settings)
    path, frame = model.path, model.pruning_path
    assert (np.diff(frame["leaves"]) < 0).all()
    assert (frame["alpha"].iloc[0], frame["leaves"].iloc[-1]) == (0, 1)
    ends = [*(frame["alpha"][1:] * (1 - 1e-6)), 1e3]
    for step, (start, leaves, risk) in enumerate(frame[["alpha", "leaves", "risk"]].to_numpy()):
        assert model.at(step).tree.n_leaves == leaves
        for alpha in (start, ends[step]):
            assert cheapest(path.tree, path.risks, alpha) == pytest.approx((risk + alpha * leaves, leaves))


def test_a_penalty_prunes_as_scikit_learns_does():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 10**5, (400, 3))
    y = X[:, 0] / 3e4 + rng.normal(size=400)
    for alpha in (0.004, 0.01, 0.1):
        model = core.fit("tree", pd.DataFrame(X).assign(y=y), "y", ccp_alpha=alpha, min_samples_leaf=1)
        peer = DecisionTreeRegressor(ccp_alpha=alpha).fit(X, y)
        assert model.predict(pd.DataFrame(X)) == pytest.approx(peer.predict(X))


@pytest.mark.parametrize(
    ("width", "settings"), [(1, {}), (1, {"leaf": "linear"}), (3, {}), (2, {"risk": "misclassification"})]
)
def test_cross_validation_is_that_of_refitting_on_each_fold(width, settings):
    data = Dataset.from_frame(untidy_table(200, width, 2), "y")
    settings = {"min_samples_leaf": 8, **settings}
    model, folds = TREE.fit(data, {"n_folds": 4, **settings}, seed=3), Plan(data).fold_numbers(4, 3)
    losses = np.zeros((len(model.path), 200))
    for fold in range(4):
        full, out = TREE.fit(data.take(folds != fold), {"prune": None, **settings}), data.take(folds == fold)
        for step, alpha in enumerate(model.path.typical_alphas):
            said = full.at(full.path.step_at(alpha)).estimate(out.X)
            by_errors = "risk" in settings
            losses[step, folds == fold] = (
                said.argmax(1) != out.y if by_errors else row_losses(data.outcome, out.y, said)
            )
        by_step = [
            row_losses(data.outcome, out.y, full.at(s).estimate(out.X)).mean() for s in range(len(full.path))
        ]
        assert full.path.losses(out, "impurity")[0] == pytest.approx(by_step)
    mean, error = losses.mean(axis=1), losses.std(axis=1, ddof=1) / 200**0.5
    assert model.pruning_path["cv_loss"].to_numpy() == pytest.approx(mean)
    assert model.pruning_path["cv_se"].to_numpy() == pytest.approx(error)
    assert model.step == np.flatnonzero(mean <= mean.min() + error[mean.argmin()]).max()
    least = TREE.fit(data, {"n_folds": 4, "prune": "min", **settings}, seed=3)
    assert mean[least.step] == pytest.approx(mean.min())


def test_a_split_that_gains_nothing_stays_only_if_it_leads_somewhere():
    xor = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]})
    assert core.fit("tree", xor, "y", prune=None).pruning_path["leaves"].tolist() == [4, 1]
    assert core.fit("tree", xor, "y", prune=None, stop_at_no_gain=True).tree.n_leaves == 1
    stump = core.fit("tree", xor, "y", prune=None, max_depth=1)
    assert (stump.tree.n_leaves, stump.at(0).tree.n_leaves) == (2, 1)


def test_noise_is_pruned_to_the_root():
    rngs = [np.random.default_rng(seed) for seed in range(10, 30)]
    frames = [untidy_table(400, 2, 0).assign(y=rng.integers(0, 2, 400)) for rng in rngs]
    assert sum(core.fit("tree", frame, "y").tree.n_leaves == 1 for frame in frames) >= 18


def test_a_rare_outcome_is_not_pruned_away():
    frame = pd.DataFrame(
        {"group": np.repeat(["a", "b"], 500), "y": np.repeat([1, 0, 1, 0], [10, 490, 150, 350])}
    )
    assert core.fit("tree", frame, "y").tree.n_leaves == 2
    assert core.fit("tree", frame, "y", risk="misclassification").tree.n_leaves == 1


@pytest.mark.parametrize("seed", range(3))
def test_the_one_se_tree_gets_at_most_a_tenth_of_spam_wrong(seed):
    train, test, target = shared_data.published_split("spam.csv")
    assert (core.fit("tree", train, target, seed=seed).predict(test) != test[target]).mean() <= 0.10
