"""Buttons that download a model: as a picture, as rules, as SQL."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core import wording
from core.analysis.fit import Fit
from core.export.dialects import DATABASES, HasSql
from core.export.query import scoring_query
from core.model import HasRules
from core.tree.inspect.segments import Segments
from ui.act import decision
from ui.widgets import controls, downloads, text
from views import diagram, diagram_files
from views.report.rules import rules_table
from views.tree.diagram import TreeDiagram


def tree_files(fit: Fit) -> None:
    """The tree as SVG, PNG and DOT. Call it within a `controls.row()`, as the others."""
    model = fit.model
    tree = TreeDiagram(model.tree, model.schema, model.outcome)
    if model.outcome.recast:
        tree = TreeDiagram.of(Segments.of(model.tree, fit.study.data))

    def cards() -> list[diagram.Card]:
        root, *rest = tree.unfolded()
        words = wording.shorten(fit.study.recipe.filter_words, 120)
        return [replace(root, subject=f"Rows where {words}") if words else root, *rest]

    def drawn() -> diagram.Drawing:
        return diagram.draw(cards())

    downloads.button("SVG", "tree.svg", lambda: diagram_files.svg(drawn()), help="For slides and print")
    downloads.button("PNG", "tree.png", lambda: diagram_files.png(drawn()))
    downloads.button("DOT", "tree.dot", lambda: diagram_files.dot(cards()), help="For Graphviz")


def rules(fit: Fit) -> None:
    """Nothing for a model that is not a list of rules."""

    def table() -> pd.DataFrame:
        return rules_table(model, fit.study.data)

    if isinstance(model := decision.model_of(fit), HasRules):
        downloads.button("Rules as CSV", f"{fit.method.name} rules.csv", table)


def sql(fit: Fit) -> None:
    """Which database, and the query for it. Nothing for a model that has no SQL."""
    if not isinstance(fit.model, HasSql):
        return
    model = decision.model_of(fit)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", width="content"):
        dialect = controls.pick(
            "Your database",
            list(DATABASES),
            "sql.dialect",
            show=lambda name: DATABASES[name].title,
            width=190,
        )
        downloads.button(
            "SQL",
            f"{fit.method.name} {dialect}.sql",
            lambda: scoring_query(model, fit.method.title, fit.study.recipe, dialect),
            help="A query that gives this model's prediction for every row of a table in that database. "
            + text.plain(decision.remark(fit.study)),
        )
