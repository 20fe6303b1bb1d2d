"""Predictions for every row of a second table."""

from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats, Ints, Mask
from core.condition_words import needs_exact_text, unfamiliar
from core.data.dataset import Dataset
from core.data.preparing import Recipe
from core.data.preparing.recipe import Replayed
from core.data.schema import Schema
from core.errors import InputError
from core.methods.cart import TreeModel
from core.model import HasRules, Model
from core.questions.asking import PLAIN, recast_like
from core.questions.kind import Choice
from core.runtime.threads import Progress, quiet
from core.validation import metrics

UNLIKE_TRAINING = "Value not seen in training"
OUTSIDE_FILTER = "Not predicted because"
_BATCH = 50_000
_NO_RULE = "None of the rules"


@dataclass(frozen=True, eq=False)
class Scored:
    added: pd.DataFrame
    """For each row in order: the prediction, each class's chance, any values unlike training, and the rule."""
    average: float
    """The mean prediction, or the mean chance of the class of interest."""
    remarks: list[str]
    """On levels and gaps that the training rows did not have."""
    evaluation: metrics.Evaluation | None
    """Where the table has the outcome too."""
    n_predicted: int
    step_remarks: list[str] = field(default_factory=list)
    """On the rows that a filter passed over, and on formulas that had no value."""

    def beside(self, cells: pd.DataFrame) -> pd.DataFrame:
        """`cells`, then the added columns, renamed where `cells` has their names already."""
        names = []
        for name in self.added:
            while name in cells.columns:
                name += " (new)"
            names.append(name)
        return pd.concat([cells.reset_index(drop=True), self.added.set_axis(names, axis=1)], axis=1)


def prepared_like(
    frame: pd.DataFrame, recipe: Recipe, needed: list[str], outcome: str
) -> tuple[Replayed, str]:
    """A second table after the steps of `recipe`, and the reason why its filters leave rows out."""
    scoring = recipe.for_scoring([*needed, outcome], outcome)
    replayed = scoring.replay(frame)
    absent = recipe.inputs(name for name in needed if name not in replayed.frame)
    if lacking := [f'"{name}"' for name in absent if name not in frame]:
        raise InputError(f"The model needs {wording.listing(lacking, most=8)}, which the table lacks.")
    reason = f"The model is of the rows where {scoring.filter_words}"
    if not replayed.kept.any():
        raise InputError(f"{reason}, and the file has none.")
    return replayed, reason


def score_file(
    model: Model,
    tree: TreeModel,
    frame: pd.DataFrame,
    baseline: Floats,
    recipe: Recipe,
    progress: Progress = quiet,
    question: Choice = PLAIN,
) -> Scored:
    """As `score`, after the steps of `recipe`. A row that fails a filter keeps its place, with no prediction."""
    outcome = model.outcome.question.name
    replayed, reason = prepared_like(frame, recipe, model.schema.sources, outcome)
    kept, remarks, prepared = np.flatnonzero(replayed.kept), replayed.remarks, replayed.frame
    if recipe.for_scoring([], outcome).filters != recipe.filters and outcome in prepared:
        # A filter on the outcome picks the rows to judge by, and not those to predict.
        prepared = prepared.copy(deep=False)
        prepared[outcome] = prepared[outcome].where(recipe.replay(frame).kept)
    if len(kept) == len(frame):
        return replace(score(model, tree, prepared, baseline, progress, question), step_remarks=remarks)
    scored = score(model, tree, prepared.take(kept), baseline, progress, question)
    predicted = scored.added.columns[0]
    added = scored.added.astype({predicted: object} if model.outcome.is_class else {})
    added = added.set_axis(kept).reindex(range(len(frame)))
    added[OUTSIDE_FILTER] = pd.Categorical.from_codes(replayed.kept.astype(int), [reason, ""])
    passed_over = f"{reason}, which leaves {wording.count(len(frame) - len(kept), 'row')} with no prediction."
    return replace(scored, added=added, step_remarks=[passed_over, *remarks])


def score(
    model: Model,
    tree: TreeModel,
    frame: pd.DataFrame,
    baseline: Floats,
    progress: Progress = quiet,
    question: Choice = PLAIN,
) -> Scored:
    """`frame` is typed as the training table was. A model that has no rules gets those of `tree`."""
    outcome, X = model.outcome, model.schema.encode(frame)
    estimates = np.empty((len(X), outcome.width))
    for first in range(0, len(X), _BATCH):
        estimates[first : first + _BATCH] = model.estimate(np.asfortranarray(X[first : first + _BATCH]))
        progress(min((first + _BATCH) / len(X), 1))
    added: dict[str, Any] = {f"Predicted {outcome.name}": outcome.decode(estimates)}
    added |= {f"Chance of {label}": estimates[:, place] for place, label in enumerate(outcome.labels)}
    if outcome.recast:
        added |= {f"Chance of {what}": each for what, each in outcome.recast.chances(estimates[:, 0]).items()}
    odd = {
        column.index: rows
        for column in model.schema
        if (rows := unfamiliar(column, X[:, column.index])).any()
    }
    if odd:
        added[UNLIKE_TRAINING] = _column_names(model.schema, odd)
    has_own = isinstance(model, HasRules)
    added["Rule" if has_own else "Rule in the decision tree"] = _rules(model if has_own else tree, X)
    average = float(estimates[:, outcome.positive].mean())
    evaluation = _evaluation(model, frame, X, estimates, baseline, question)
    return Scored(pd.DataFrame(added), average, _remarks(model.schema, frame, X), evaluation, len(X))


def _column_names(schema: Schema, marked: dict[int, Mask]) -> pd.Categorical:
    """For each row, the columns in which it is marked."""
    masks = np.column_stack(list(marked.values()))
    rows, names = masks.any(axis=1), [schema[index].name for index in marked]
    patterns, places = np.unique(masks[rows], axis=0, return_inverse=True)
    codes = np.zeros(len(masks), np.intp)
    codes[rows] = places + 1
    return pd.Categorical(["", *(", ".join(compress(names, pattern)) for pattern in patterns)]).take(codes)


def _rules(model: Any, X: Floats) -> pd.Categorical:
    odd_columns = {each.index for each in model.schema if needs_exact_text(each, X[:, each.index])}
    places: Ints
    if isinstance(model, TreeModel):
        leaves, places = np.unique(model.tree.apply(X), return_inverse=True)
        texts = [model.rule(leaf).text_exact_in(odd_columns) for leaf in leaves]
    else:
        rules = model.rules()
        texts = [*(rule.text_exact_in(odd_columns) for rule in rules), _NO_RULE]
        places = np.full(len(X), len(rules))
        for place, rule in enumerate(rules):
            places[rule.mask(X)] = place
    return pd.Categorical(texts).take(places)


def _remarks(schema: Schema, frame: pd.DataFrame, X: Floats) -> list[str]:
    remarks = []
    for column in schema:
        values = X[:, column.index]
        if column.is_category and (unseen := values == len(column.levels)).any():
            labels = [
                f'"{wording.shorten(wording.label(level))}"' for level in frame[column.name][unseen].unique()
            ]
            remarks.append(
                f"{column.name} has a level not seen in training in {wording.count(unseen.sum(), 'row')}: "
                f"{wording.listing(labels, most=3)}."
            )
        if not column.has_missing and (gaps := np.isnan(values).sum()):
            remarks.append(
                f"{column.name} is missing in {wording.count(gaps, 'row')}, and never was in training."
            )
    return remarks


def _evaluation(
    model: Model, frame: pd.DataFrame, X: Floats, estimates: Floats, baseline: Floats, question: Choice
) -> metrics.Evaluation | None:
    outcome = model.outcome
    if outcome.recast:
        try:
            data, rows = recast_like(outcome.recast, question, frame, model.schema, X)
        except InputError:  # It lacks the events or their exposures, as new rows do.
            return None
        return metrics.evaluate(data, estimates[rows], baseline)
    if outcome.name not in frame or not (outcome.is_class or frame[outcome.name].dtype.kind in "iuf"):
        return None
    y = outcome.encode(frame[outcome.name])
    known = y < outcome.width if outcome.is_class else ~np.isnan(y)
    if known.sum() < 2:
        return None
    return metrics.evaluate(Dataset(model.schema, outcome, X, y).take(known), estimates[known], baseline)
