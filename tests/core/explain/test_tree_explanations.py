"""The ways of explaining that read a model's trees, against enumeration and against asking the model."""

from dataclasses import dataclass, replace
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from core import methods
from core.data.dataset import Dataset
from core.explain.contributions import contributions
from core.explain.dependence import average_over
from core.explain.importance import draw_donors, shuffled
from core.explain.plane import Axis
from core.explain.tree_shap import tree_shap
from core.explain.tree_sum import TreeSum
from core.model import Model
from core.runtime.threads import single_thread
from core.tree.ensemble import TreeEnsemble
from core.tree.grow.coded_table import CodedTable
from core.tree.grow.grower import Growth, grow
from tests.formula_model import FormulaModel


@dataclass(frozen=True, eq=False)
class SumModel(Model):
    trees: TreeSum
    size = (1, "sum")

    def estimate(self, X):
        totals = [ensemble.total(X, self.trees.scales) for ensemble in self.trees.ensembles]
        return self.trees.estimates(np.hstack(totals))

    def tree_sum(self):
        return self.trees


def untidy_rows(task, n_rows=600):
    rng = np.random.default_rng(0)
    x, few, many = rng.normal(size=(2, n_rows)), rng.integers(4, size=n_rows), rng.integers(60, size=n_rows)
    y = np.sin(3 * x[0]) + x[0] * x[1] + few % 3 + (many % 2) * 2 + rng.normal(size=n_rows) / 3
    frame = pd.DataFrame({"a": x[0], "b": x[1], "few": few.astype(str), "many": many.astype(str)})
    frame = frame.mask(rng.random(frame.shape) < 0.08).assign(constant=1.0)
    return Dataset.from_frame(
        frame.assign(y=y if task == "regression" else np.digitize(y, [1, 3])), "y", task
    )


def ensemble_on(data, y, width, **growth):
    table = CodedTable.of(data.X, data.schema)
    growth = Growth(max_depth=6, max_features=2, correct_levels=False, **growth)
    return TreeEnsemble.of(grow(table, y, width, growth, seed=seed) for seed in range(3))


@pytest.fixture(scope="module", params=["numbers", "a child per level", "classes", "an ensemble per class"])
def fitted(request):
    data = untidy_rows("classification" if "class" in request.param else "regression")
    if request.param == "an ensemble per class":
        ensembles = [ensemble_on(data, (data.y == k) * 1.0, 1) for k in range(3)]
        trees = TreeSum(
            ensembles, np.array([2, 1, 0.5]), np.array([0.3, 0, -1]), lambda s: softmax(s, axis=1)
        )
    else:
        categories = "each" if "level" in request.param else "subset"
        trees = TreeSum(
            [ensemble_on(data, data.y, data.outcome.width, categories=categories)], np.full(3, 1 / 3)
        )
    return SumModel(data.schema, data.outcome, trees), data


def expected_value(tree, schema, row, known, node=0):
    if tree.is_leaf[node]:
        return tree.value[node]
    children = list(tree.children(node))
    if tree.column[node] in known:
        shares = [tree.edge(child, schema).mask(row[None])[0] for child in children]
    else:
        shares = tree.n_rows[children] / tree.n_rows[node]
    pairs = zip(shares, children, strict=True)
    return sum(share * expected_value(tree, schema, row, known, child) for share, child in pairs if share)


def enumerated_shapley(worth, n):
    worths = {frozenset(s): worth(s) for size in range(n + 1) for s in combinations(range(n), size)}
    pushes = [
        sum((worths[s | {j}] - worths[s]) / (n * comb(n - 1, len(s))) for s in worths if j not in s)
        for j in range(n)
    ]
    return worths[frozenset()], np.array(pushes)


def test_tree_shap_equals_enumerating_every_subset(fitted):
    model, data = fitted
    ensembles = [list(ensemble) for ensemble in model.trees.ensembles]
    for row in [*data.X[:2], np.array([np.nan, 0.5, 4, 60, 1]), np.full(5, np.nan)]:

        def worth(known, row=row):
            values = [
                [expected_value(tree, data.schema, row, known) for tree in trees] for trees in ensembles
            ]
            return model.trees.base + np.hstack([model.trees.scales @ np.array(each) for each in values])

        for found, expected in zip(tree_shap(model.trees, row), enumerated_shapley(worth, 5), strict=True):
            assert found == pytest.approx(expected, abs=1e-11)


def test_a_path_through_nine_columns_is_still_exact():
    x = np.tril(np.ones((10, 9)), -1)
    data = Dataset.from_frame(pd.DataFrame(x).assign(y=9.0 ** -np.arange(10)), "y")
    tree = grow(CodedTable.of(data.X, data.schema), data.y, 1, Growth())
    assert tree.depths.max() == 9
    _, expected = enumerated_shapley(lambda known: expected_value(tree, data.schema, x[-1], known), 9)
    assert tree_shap(TreeSum([TreeEnsemble.of([tree])]), x[-1])[1] == pytest.approx(expected, abs=1e-14)


def test_a_branch_that_no_training_row_reached_still_adds_up():
    data = untidy_rows("regression")
    tree = grow(CodedTable.of(data.X, data.schema), data.y, 1, Growth(max_depth=3))
    emptied = replace(tree, n_rows=np.where(tree.branch(1), 0, tree.n_rows).astype(np.int32))
    for row in data.X[:20]:
        start, pushes = tree_shap(TreeSum([TreeEnsemble.of([emptied])]), row)
        assert start + pushes.sum(axis=0) == pytest.approx(tree.value[tree.apply(row[None])[0]])


def test_contributions_lead_from_the_start_to_the_prediction(fitted):
    model, data = fitted
    for row in data.X[:10]:
        found = contributions(model, data, row)
        assert found.exact
        assert found.start + sum(push.amount for push in found.pushes) == pytest.approx(found.prediction)
        assert next(push.amount for push in found.pushes if push.column.name == "constant") == 0


def test_with_one_score_the_pushes_keep_their_ratios_as_chances():
    numbers = untidy_rows("regression")
    data = replace(
        numbers, outcome=replace(numbers.outcome, task="classification", classes=(0, 1), positive=1)
    )
    trees = TreeSum([ensemble_on(data, data.y, 1)], None, -6.0, lambda s: expit(np.hstack([-s, s])))
    start, scores = tree_shap(trees, data.X[0])
    found = contributions(SumModel(data.schema, data.outcome, trees), data, data.X[0])
    slope = (found.prediction - expit(start[0])) / scores.sum()
    for push in found.pushes:
        assert push.amount == pytest.approx(slope * scores[push.column.index, 0], abs=1e-5)


def test_sampled_contributions_are_marked_and_within_their_margins_of_enumeration():
    x = np.random.default_rng(0).random((300, 4))
    data = Dataset.from_frame(pd.DataFrame(x).assign(y=x[:, 0]), "y")
    model, row = FormulaModel.on(data, lambda X: X[:, 0] * X[:, 1] * np.exp(X[:, 2])), np.full(4, 0.9)
    _, expected = enumerated_shapley(
        lambda known: model.interest(np.where(np.isin(range(4), known), row, x)).mean(), 4
    )
    found = contributions(model, data, row)
    assert not found.exact
    assert "sampling" in found.note
    assert found == contributions(model, data, row)
    assert found.start + sum(push.amount for push in found.pushes) == pytest.approx(found.prediction)
    for push in found.pushes:
        assert abs(push.amount - expected[push.column.index]) <= push.margin < 0.05


def test_rerouting_shuffled_rows_equals_asking_the_model(fitted):
    model, data = fitted
    donors = draw_donors(len(data), 3, 0)
    asked = shuffled(FormulaModel.on(data, model.estimate), data.X, donors)
    for found, expected in zip(shuffled(model, data.X, donors), asked, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("columns", [[0], [2], [3], [4], [0, 1], [3, 0], [2, 3]])
def test_sending_the_grid_down_equals_asking_the_model(fitted, columns):
    model, data = fitted
    axes = [Axis.over(data.schema[j], data.X[:, j], 15) for j in columns]
    asked = average_over(FormulaModel.on(data, model.estimate), data.X[:250], axes)
    for found, expected in zip(average_over(model, data.X[:250], axes), asked, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-12)


def test_the_number_of_threads_changes_nothing(fitted):
    model, data = fitted
    donors = draw_donors(len(data), 2, 0)
    with single_thread():
        alone = list(shuffled(model, data.X, donors))
    np.testing.assert_array_equal(np.vstack(list(shuffled(model, data.X, donors))), np.vstack(alone))


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("name", methods.NAMES)
def test_every_methods_pushes_add_up_and_the_trees_it_offers_are_the_model(name, task):
    data = untidy_rows(task)
    model = methods.get(name).fit(data)
    found = contributions(model, data, data.X[0])
    assert found.start + sum(push.amount for push in found.pushes) == pytest.approx(
        found.prediction, abs=1e-9
    )
    is_sum = name in ("tree", "bagging", "forest", "boosting") or (name, task) == (
        "adaboost",
        "classification",
    )
    assert found.exact == is_sum
    unshuffled = next(shuffled(model, data.X, draw_donors(len(data), 1, 0)))
    np.testing.assert_allclose(unshuffled, model.estimate(data.X), atol=1e-12)
