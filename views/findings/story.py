"""Present's slides: the findings as a short story."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from core import wording
from core.findings.result import Findings
from views import phrases
from views.charts.figure import Figure, merged
from views.findings import sections, timeline
from views.findings.blocks import PinnedChart, Section, TreePicture

_LARGE_AXIS = {"tickfont": {"size": 18}, "title": {"font": {"size": 19}}}


def slides(found: Findings, pins: Iterable[dict[str, Any]]) -> list[Section]:
    story: list[Section | None] = [sections.question(found.study), timeline.over_time(found)]
    if found.has_pattern and len(found.segments.tree) > 1:
        story += [_first_split(found), _whole_tree(found), sections.extremes(found)]
    else:
        story.append(Section(*sections.headline(found)))
    story += [*sections.own(found), sections.ranking(found), sections.directions(found)]
    story += [Section(pin["title"], "", [PinnedChart(pin)]) for pin in pins]
    scores, cautions = sections.predictability(found), sections.cautions(found)
    trust = Section(
        "How far to trust it", scores.lead, [*scores.blocks, *(cautions.blocks if cautions else ())]
    )
    return [*filter(None, story), trust]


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


def _first_split(found: Findings) -> Section:
    drawn = sections.diagram(found)
    stump = replace(drawn, tree=drawn.tree.after(1))
    segments, outcome = found.segments, found.study.outcome
    children = list(stump.tree.children(0))
    if outcome.width > 2:
        segments = segments.of_class(int(abs(stump.tree.value[children[0]] - stump.tree.value[0]).argmax()))
    high, *_, low = sorted((segments[child] for child in children), key=lambda part: -part.rate)
    lead = (
        f"The {phrases.measure(segments.outcome, segments.medians)} is {outcome.question.show(high.rate)} where "
        f"{high.rule.brief}, and {outcome.question.show(low.rate)} where {low.rule.brief}."
    )
    name = wording.shorten(high.rule.conditions[0].column.name)
    return Section(f"First, divide the rows by {name}", lead, [TreePicture(stump)])


def _whole_tree(found: Findings) -> Section | None:
    drawn = sections.diagram(found)
    title = f"Keep dividing, and the rows fall into {wording.count(drawn.tree.n_leaves, 'group')}"
    return Section(title, drawn.legend, [TreePicture(drawn)]) if drawn.tree.depths.max() > 1 else None
