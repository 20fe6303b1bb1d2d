"""The words of the presentation's own steps. Its other steps are the findings' sections."""

import plotly.graph_objects as go

from core import wording
from core.tree.segments import Segments
from views.findings import measure
from views.markup import Html, Section, joined
from views.tree_diagram import TreeDiagram

_LARGE_AXIS = {"tickfont": {"size": 18}, "title": {"font": {"size": 19}}}


def enlarged(figure: go.Figure) -> go.Figure:
    """A chart to be read across a room."""
    figure.update_layout(height=660, font={"size": 18}, legend={"font": {"size": 18}})
    return figure.update_xaxes(_LARGE_AXIS).update_yaxes(_LARGE_AXIS).update_annotations(font={"size": 17})


def first_split(segments: Segments) -> Section:
    outcome = segments.outcome
    parts = sorted((segments[child] for child in segments.train.children(0)), key=lambda part: -part.rate)
    highest, lowest = (f"{outcome.show(part.rate)} where {part.rule.brief}" for part in (parts[0], parts[-1]))
    name = wording.shorten(parts[0].rule.conditions[0].column.name)
    return Section(
        f"First, divide the rows by {name}", f"The {measure(outcome)} is {highest}, and {lowest}.", Html()
    )


def whole_tree(drawn: TreeDiagram) -> Section:
    groups = wording.count(drawn.tree.n_leaves, "group")
    return Section(f"Keep dividing, and the rows fall into {groups}", drawn.legend, Html())


def trust(predictability: Section, cautions: Section) -> Section:
    return Section("How far to trust it", predictability.lead, joined([predictability.body, cautions.body]))
