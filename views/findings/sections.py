"""The findings as sections, in plain words, for someone who has never heard of a decision tree."""

import math
import re
from dataclasses import replace

from core import naming, wording
from core.analysis.study import Study
from core.findings import highlights
from core.findings.result import Findings
from core.tree.inspect.segments import Segment, Segments
from views import phrases
from views.charts import palette
from views.findings import drivers, timeline
from views.findings.blocks import (
    Bar,
    BarRow,
    Bars,
    Bullets,
    Cell,
    Figure,
    Note,
    Scale,
    Section,
    Table,
)
from views.questions.kinds import view_of
from views.tree import segments as segment_views
from views.tree.diagram import TreeDiagram
from views.tree.segments import Headline

POSSIBLE_CHANCE = "These are the best of the many splits that were tried, so they could well be chance."
_QUANTILES = {"Lowest tenth, up to": 0.1, "Median": 0.5, "Highest tenth, from": 0.9}


_AFTER_THE_EVENT = re.compile(
    "duration|elapsed|final|after|follow|refund|result|outcome|reason|recur|relapse|resol|closed",
    re.IGNORECASE,
)
"""In a column's name. The data cannot show that the length of a sales call is known only once it is over."""


def headline(found: Findings) -> tuple[str, str]:
    """Its lead, and the rest."""
    return headline_parts(found).in_words()


def headline_parts(found: Findings) -> Headline:
    view = view_of(found.study.outcome)
    if own := view and view.headline(found):
        return Headline(*own)
    if not found.has_pattern:
        return _no_pattern(found)
    if found.segments.featured()[1] is None:
        return Headline(drivers.order_sentence(found.drivers) if found.drivers else "No group stands out.")
    return segment_views.standout(found.segments)


def _no_pattern(found: Findings) -> Headline:
    data, outcome = found.study.data, found.study.outcome
    topic = phrases.topic(outcome)
    if data.times is not None and (course := timeline.over_time(found)):
        return Headline(
            f"No column goes with the ups and downs of {topic} over time beyond chance.", course.lead
        )
    lead = f"No difference in {topic} beyond chance in these {naming.count(data.n_cases())}."
    if outcome.is_class and found.detectable_gap >= 2 * min(rate := data.mean(data.interest), 1 - rate):
        return Headline(lead, "With so few cases, even a large one could have gone unseen.")
    gap = phrases.gap(outcome, found.detectable_gap)
    return Headline(
        lead, f"One of {gap} or more, between two halves of them, would have shown four times in five."
    )


def diagram(found: Findings) -> TreeDiagram:
    """The tree with the plain figure in each box, whatever its leaves predict."""
    return TreeDiagram.of(found.segments)


def own(found: Findings) -> list[Section]:
    """Those that only this kind of question has."""
    view = view_of(found.study.outcome)
    return view.sections(found) if view else []


def question(study: Study) -> Section:
    """What is asked, and how the outcome stands before any column is looked at."""
    outcome, data = study.outcome, study.data
    if view := view_of(outcome):
        return view.opening(study)
    rows, show = naming.count(data.n_cases()), phrases.show(outcome)
    if outcome.is_class:
        counts, shares = [data.n_cases(data.codes == k) for k in range(outcome.width)], data.baseline.tolist()
        # Of many classes, the headline may be about any, so the start is the commonest.
        first = outcome.positive if outcome.width == 2 else int(data.baseline.argmax())
        share = wording.percent(shares[first]) + ", weighted" * (
            data.weights is not None and not data.counted
        )
        lead = f"{counts[first]:,} of the {rows} ({share}) {phrases.verb(replace(outcome, positive=first))}."
        if outcome.width > 2:
            lead = f"{lead.removesuffix('.')}, the largest of {outcome.width} classes."
        shown = sorted(
            zip(shares, counts, outcome.labels, palette.class_colours(outcome), strict=True), reverse=True
        )
        scale = Scale(0, max(shares))
        bars = [
            BarRow(label, Bar(scale, part, colour), wording.percent(part), naming.count(n))
            for part, n, label, colour in shown[:10]
        ]
    else:
        lead = f"Across {rows}, {phrases.figure_within(outcome, data.baseline[0])}."
        values = data.quantiles(data.y, list(_QUANTILES.values())).tolist()
        scale = Scale.from_zero(values)
        bars = [
            BarRow(label, Bar(scale, value, palette.ACCENT), show(value))
            for label, value in zip(_QUANTILES, values, strict=True)
        ]
    title = f"What drives {phrases.topic(outcome)}?".replace("?”?", "?”")
    return Section(title, lead, [Bars(bars)])


def skew_sentence(study: Study) -> str:
    outcome, data, show = study.outcome, study.data, phrases.show(study.outcome)
    return (
        f"A few extreme values pull the {phrases.measure(outcome)}, {show(data.baseline[0])}, away from the median, "
        f"{show(float(data.quantiles(data.y, 0.5)))}. They were capped to find the groups, and count in full in "
        "the averages."
    )


def ranking(found: Findings) -> Section | None:
    first = found.study.schema[found.tree.tree.column[0]] if found.has_opening_splits else None
    section, view = (
        drivers.ranking(found.drivers, first) if found.drivers else None,
        view_of(found.study.outcome),
    )
    return (
        replace(section, title=view.ranking_title(found.study) or section.title)
        if section and view
        else section
    )


def directions(found: Findings) -> Section | None:
    return drivers.directions(found.directions) if found.directions else None


def extremes(found: Findings) -> Section | None:
    segments, outcome = found.segments, found.study.outcome
    if not found.has_pattern or len(segments.tree) == 1:
        return None
    if outcome.width > 2:
        shown = highlights.by_class(segments)
        name = naming.column(outcome.name)
        title, what = "Where each class gathers", f"Share with that {name}"
        lead = " ".join(
            f"{which} holds {wording.percent(each.case_share)} of {phrases.cases(own.outcome)}."
            for which, (own, each) in zip(("One group", "Another"), shown, strict=False)
        )
        scale = Scale(0, 1)
    else:
        shown = [(segments, each) for each in highlights.extremes(segments)]
        rates, measure = [each.rate for _, each in shown], phrases.measure(outcome, segments.medians)
        title, what = "Where it is highest and lowest", phrases.capital(measure)
        scale = Scale.from_zero(rates, segments.rates[0])
        highest, lowest, overall = map(
            phrases.show(outcome), (max(rates, default=0), min(rates, default=0), segments.rates[0])
        )
        lead = f"The {measure} runs from {highest} in one group to {lowest} in another, against {overall} overall."
    if not shown:
        return None
    head = ["Group", "Size", wording.shorten(what, 50), "", "Likely range"]
    words = "A likely range is where the true figure lies 19 times in 20, allowing for the group's having been picked."
    table = Table(head, [_group_row(own, each, scale) for own, each in shown], "groups")
    return Section(title, lead, [table, Note(words)])


def _group_row(segments: Segments, each: Segment, scale: Scale) -> list[Cell]:
    outcome, check = segments.outcome, each.held_out
    figure = phrases.show(outcome)(each.rate)
    figure = f"{outcome.labels[outcome.positive]} {figure}" if outcome.width > 2 else figure
    return [
        each.rule,
        Figure(naming.count(each.n_rows), segment_views.share_words(each)),
        Bar(scale, each.rate, drivers.bar_colour(outcome, each.rate > segments.rates[0])),
        Figure(figure, "" if math.isnan(each.lift) else f"{wording.times(each.lift)} overall", is_bold=True),
        Figure(
            phrases.span(each.low, each.high, phrases.show(outcome)),
            segment_views.held_out_words(check, outcome) if check else "",
        ),
    ]


def cautions(found: Findings) -> Section | None:
    points = caution_points(found)
    return Section("Keep in mind", "", [points]) if points.serious or points.items else None


def caution_points(found: Findings) -> Bullets:
    serious = [caution.text for caution in found.cautions if caution.kind == "leak"]
    others = [caution.text for caution in found.cautions if caution.kind != "leak"]
    if found.drivers and not serious and _AFTER_THE_EVENT.search((leading := found.drivers[0].column).name):
        name, topic = wording.shorten(phrases.column(leading)), phrases.topic(found.study.outcome)
        others.append(f"If {name} is known only afterwards, it cannot help to predict {topic} ahead.")
    return Bullets(others, serious)
