"""A model as a whole SQL query that scores a table in the user's own database."""

from typing import Any

from core import wording
from core.act.decision import DecidedOutcome
from core.data.preparing import Recipe
from core.export import sql
from core.export.dialects import writer_for
from core.export.expressions import column_sql, expression_sql
from core.methods.cart import TreeModel
from core.tree.rules import case_sql

TABLE = "your_table"


def scoring_query(model: Any, title: str, recipe: Recipe, dialect: str | None = None) -> str:
    """The rows of `TABLE` that pass the filters of `recipe`, each with its prediction."""
    outcome, writer = model.outcome, writer_for(dialect)
    replayed = recipe.for_scoring(model.schema.sources, outcome.name)
    # This comes first: it settles the names by which the model refers to prepared columns.
    source = _prepared(replayed, writer)
    added = {f"Predicted {outcome.name}": model.write_sql(writer)}
    if isinstance(model, TreeModel) and outcome.is_class:
        chances = model.values[:, outcome.positive]
        added[f"Chance of {outcome.subject}"] = case_sql(
            model.tree, model.schema, lambda leaf: sql.real(chances[leaf]), writer
        )
    comments = (
        f"For {writer.title}. {title}, from Splitwood.",
        f"Replace {TABLE} with the name of the table to score.",
        "Its columns must hold the file's values as Splitwood read them: numbers as numbers, dates as dates or",
        "ISO text, levels spelled the same, and NULL for a missing value.",
        *(f"The model is of the rows where {each.words}." for each in recipe.filters),
        *["A filter on the outcome is not applied here."] * (replayed.filters != recipe.filters),
        *([f"{outcome.decision.words(outcome)}."] if isinstance(outcome, DecidedOutcome) else []),
        *writer.assumptions,
    )
    header = "".join(f"-- {wording.shorten(line, 200)}\n" for line in comments)
    columns = [f"{expression} AS {writer.new_column(name)}" for name, expression in added.items()]
    return f"{header}{_select(columns, source)};\n"


def _select(columns: list[str], source: str) -> str:
    return ",\n".join(["SELECT *", *columns]) + f"\nFROM {source}"


def _prepared(recipe: Recipe, writer: sql.Writer) -> str:
    """What follows FROM. A column that uses another new column goes in a SELECT around that one's."""
    layers: list[list[str]] = []
    depths: dict[str, int] = {}
    taken, conditions = {name.lower() for name in recipe.columns}, []
    for each in recipe.steps:
        if (name := each.step.name) is None:
            conditions.append(expression_sql(each.node, writer))
            continue
        # SELECT * keeps a column that is replaced, and most databases ignore the case of names.
        alias = name
        while alias.lower() in taken:
            alias += " (prepared)"
        taken.add(alias.lower())
        depth = max(depths.get(column, 0) for column in each.node.columns)
        if depth == len(layers):
            layers.append([])
        layers[depth].append(f"{column_sql(each.node, writer)} AS {writer.new_column(name, alias)}")
        depths[name] = depth + 1
    source = TABLE
    for layer in layers:
        source = f"(\n{_select(layer, source)}\n) AS prepared"
    tests = [f"({condition})" for condition in conditions] if conditions[1:] else conditions
    return "\n".join([source, *(f"{'AND' if place else 'WHERE'} {test}" for place, test in enumerate(tests))])
