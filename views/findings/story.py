"""The words of the presentation's own steps. Its other steps are the findings' sections."""

from core import wording
from core.tree.inspect.segments import Segments
from views.charts.figure import Figure, merged
from views.markup import Html, Section, joined
from views.phrases import measure
from views.tree.diagram import TreeDiagram

_LARGE_AXIS = {"tickfont": {"size": 18}, "title": {"font": {"size": 19}}}


def enlarged(figure: Figure) -> Figure:
    """A chart to be read across a room."""
    axes = {"xaxis", "yaxis", *(name for name in figure.layout if name[1:].startswith("axis"))}
    annotations = [merged(each, {"font": {"size": 17}}) for each in figure.layout.get("annotations", ())]
    large = {"font": {"size": 18}}
    return figure.with_layout(
        height=600,
        legend=large,
        annotations=annotations,
        **large,
        **dict.fromkeys(sorted(axes), _LARGE_AXIS),
    )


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
