"""Tables that read a tree: its prominent paths, its columns and the stability of its splits."""

from collections.abc import Callable, Sequence

import pandas as pd

from core import naming, wording
from core.data.schema import Schema
from core.methods.cart import TreeModel
from core.methods.cart.stability import RESAMPLES, Stability
from core.tree.grow.grower import Candidate
from core.tree.inspect.nodes import ColumnUse
from core.tree.inspect.paths import Path
from core.tree.inspect.segments import Segments
from views import phrases
from views.tree import words as tree_words

Heading = tuple[str, Callable[[float], str]]
"""A column's title, and how its numbers are worded."""


def paths(found: Sequence[Path], segments: Segments, figure: Heading) -> pd.DataFrame:
    outcome, rows = segments.outcome, []
    for path in found:
        segment = segments[path.leaf]
        row = {"Path": segment.rule.brief, figure[0]: figure[1](path.figure)}
        if pd.notna(path.share):
            row["Share of the total"] = wording.percent(path.share)
        row |= {
            naming.rows_title(): f"{segment.n_rows:,}",
            outcome.question.figure_title: phrases.show(outcome)(segment.rate),
        }
        if segment.held_out:
            row[f"Held-out {outcome.question.figure_title.lower()}"] = phrases.show(outcome)(
                segment.held_out.rate
            )
        rows.append(row)
    return pd.DataFrame(rows)


def candidates(found: Sequence[Candidate], schema: Schema) -> pd.DataFrame:
    rows = [(tree_words.split_words(each.split, schema), wording.percent(each.gain, 1)) for each in found]
    return pd.DataFrame(rows, columns=["Each column's best split", "Impurity removed"])


def columns(uses: Sequence[ColumnUse]) -> pd.DataFrame:
    rows = [
        (use.column.name, f"{use.depth + 1:,}", f"{use.n_splits:,}", wording.percent(use.gain_share))
        for use in uses
    ]
    return pd.DataFrame(rows, columns=["Column", "First asked at level", "Times used", "Share of the gain"])


def stability_sentence(root: Stability, model: TreeModel) -> str:
    name = model.schema[model.tree.column[root.node]].name
    times = round(root.same_column * RESAMPLES)
    words = f"{name} makes the first split in {times} of {RESAMPLES} resamples of the rows."
    if root.rival and root.same_column < 0.8:
        wins = round(root.rival_share * RESAMPLES)
        words += f" {root.rival.name} takes its place in {wins}, so do not read much into which comes first."
    return words


def stability(found: Sequence[Stability], model: TreeModel) -> pd.DataFrame:
    rows = []
    for each in found:
        split = model.tree.split(each.node)
        cuts = dict.fromkeys(model.schema[split.column].show(cut) for cut in each.cuts or ())
        rows.append(
            {
                "Split": tree_words.split_words(split, model.schema),
                "Within": model.tree.rule(each.node, model.schema).brief,
                "Same column": wording.percent(each.same_column, 0),
                "Same split": wording.percent(each.same_split, 0),
                "Usual cut": " to ".join(cuts),
                "Closest rival": f"{each.rival.name} ({wording.percent(each.rival_share, 0)})"
                if each.rival
                else "",
            }
        )
    return pd.DataFrame(rows)
