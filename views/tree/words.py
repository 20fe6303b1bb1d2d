"""Sentences about a tree model: its size, its leaves and its splits."""

from core import naming, wording
from core.data.schema import Schema
from core.methods.cart import TreeModel
from core.tree.split import Split
from core.validation import metrics
from views import phrases

OPENING = "Only a few splits are shown, on columns that matter beyond chance."
BARE_OPENING = "To see the best splits all the same, use Split once or the slider. They may be chance."


def size_note(shown: TreeModel, chosen: TreeModel) -> str:
    """What the tree that cross-validation chose would gain over the smaller one in view."""
    path = chosen.path
    if path.cv is None or shown.step is None or chosen.step is None or shown.step <= chosen.step:
        return ""
    loss = path.cv[0]
    gain = wording.percent(1 - loss[chosen.step] / loss[shown.step])
    return (
        f"Cut back to {shown.tree.n_leaves:,} groups for reading. The fuller tree, with {chosen.tree.n_leaves:,}, "
        f"has {gain} less error in cross-validation."
    )


def comparison(own: metrics.Evaluation, automatic: metrics.Evaluation, rows: str, by_hand: bool) -> str:
    """An edited tree's scores beside the automatic tree's."""
    pairs = [
        f"{mine.label.lower()} {mine.show(mine.value)} (automatic: {theirs.show(theirs.value)})"
        for mine, theirs in zip(own.scores, automatic.scores, strict=True)
    ]
    return f"{'Your tree' if by_hand else 'Plain CART at this size'}, on {rows}: {', '.join(pairs)}."


def leaf_note(model: TreeModel) -> str:
    """How the figures in the boxes differ from plain averages, if they do."""
    return {
        "average": "",
        "rate": "",
        "smoothed": "Shares are smoothed, as if each group had one more row of each class.",
        "mode": "Here that figure is the group's most common value instead.",
        "linear": "Within a group the prediction follows a line: select a box to see it.",
    }[model.recipe.leaf]


def prediction(model: TreeModel, node: int) -> str:
    """What a node predicts as a leaf, where that is not its rate or mean."""
    outcome, value = model.outcome, model.tree.value[node]
    if model.lines:
        return f"Predicts {model.lines.formula(node, value[0], model.schema)}. A missing value adds nothing."
    if model.recipe.leaf == "mode":
        return f"Predicts its most common value, {wording.number(value[0], 4)}."
    if model.recipe.leaf == "rate":
        figure = phrases.show_prediction(outcome)(value[0])
        return f"Predicted {naming.column(outcome.name)}: {figure}, drawn slightly towards that of all rows."
    if model.recipe.leaf == "smoothed":
        return f"Predicts a smoothed {wording.percent(value[outcome.positive])}."
    if outcome.width > 2:
        return f"Most common: {outcome.labels[outcome.decide(value)]}, {wording.percent(value.max())}."
    plain, steadied = (outcome.show(each[outcome.positive]) for each in (value, model.values[node]))
    if steadied != plain:
        return f"For new rows it predicts {steadied}: a picked group's figure tends to be a little extreme."
    return ""


def split_words(split: Split, schema: Schema) -> str:
    """A split by its first child: "age is 9 or less"."""
    column = schema[split.column]
    if split.n_children > 2:
        return f"{phrases.column(column)}, in {split.n_children:,} branches"
    return split.condition(0, column).brief
