"""The findings as sections, in plain words, for someone who has never heard of a decision tree."""

import math
from dataclasses import replace

from core import wording
from core.analysis.study import Study
from core.data.outcome import Outcome
from core.findings import highlights
from core.findings.result import MANY_TREES, Findings
from core.tree.inspect.segments import Segment, Segments
from core.validation.metrics import Evaluation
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
    Panels,
    Scale,
    Section,
    Table,
)
from views.questions.kinds import view_of
from views.tree import segments as segment_views
from views.tree.diagram import TreeDiagram

NOT_CAUSES = (
    "These are patterns in the data, not proof of cause: changing a column may not change the outcome."
)
POSSIBLE_CHANCE = "These are the best of the many splits that were tried, so they could well be chance."
_QUANTILES = {"Lowest tenth, up to": 0.1, "Middle row": 0.5, "Highest tenth, from": 0.9}


def headline(found: Findings) -> tuple[str, str]:
    """Its lead, and the rest."""
    data, view = found.study.data, view_of(found.study.outcome)
    if own := view and view.headline(found):
        return own
    if not found.has_pattern and data.times is not None and (course := timeline.over_time(found)):
        return (
            f"No column goes with the ups and downs of {data.outcome.name} over time beyond chance.",
            course.lead,
        )
    if not found.has_pattern:
        lead = f"No difference in {data.outcome.name} beyond chance in these {wording.count(data.n_cases(), 'row')}."
        if data.outcome.is_class and found.detectable_gap >= 2 * min(
            rate := data.mean(data.interest), 1 - rate
        ):
            return lead, "With so few cases, even a large one could have gone unseen."
        gap = data.outcome.question.gap(found.detectable_gap)
        return (
            lead,
            f"A gap of about {gap} between two halves of the rows would have shown, four times in five.",
        )
    if found.segments.featured()[1] is None:
        return drivers.order_sentence(found.drivers) if found.drivers else "No group stands out.", ""
    return segment_views.finding(found.segments)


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
    rows = wording.count(data.n_cases(), "row")
    if outcome.is_class:
        counts, shares = [data.n_cases(data.codes == k) for k in range(outcome.width)], data.baseline.tolist()
        share = wording.percent(shares[outcome.positive]) + ", weighted" * (
            data.weights is not None and not data.counted
        )
        lead = f"{counts[outcome.positive]:,} of the {rows} ({share}) have {outcome.subject}."
        shown = sorted(
            zip(shares, counts, outcome.labels, palette.class_colours(outcome), strict=True), reverse=True
        )
        scale = Scale(0, max(shares))
        bars = [
            BarRow(label, Bar(scale, part, colour), wording.percent(part), wording.count(n, "row"))
            for part, n, label, colour in shown[:10]
        ]
    else:
        lead = f"Over {rows}, {outcome.name} averages {outcome.show(data.baseline[0])}."
        values = data.quantiles(data.y, list(_QUANTILES.values())).tolist()
        scale = Scale(min(0, *values), max(0, *values))
        bars = [
            BarRow(label, Bar(scale, value, palette.ACCENT), outcome.show(value))
            for label, value in zip(_QUANTILES, values, strict=True)
        ]
    return Section(outcome.question.title, lead, [Bars(bars)])


def skew_sentence(study: Study) -> str:
    outcome, data = study.outcome, study.data
    return (
        f"{outcome.name} is skewed: it averages {outcome.show(data.baseline[0])}, and its median is "
        f"{outcome.show(float(data.quantiles(data.y, 0.5)))}. Its most extreme values were capped to find the groups, "
        "and count in full in the averages."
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


def predictability(found: Findings) -> Section:
    study, evaluations, judged = found.study, found.evaluations, found.evaluations[found.judged_by]
    if judged.by_last_time and not study.outcome.recast:
        lead = timeline.against_last_time(study.outcome, judged, found.judged_by)
    elif judged.beats_guessing and found.has_pattern:
        view, name = view_of(study.outcome), found.judged_by
        lead = (
            view.how_predictable(study, judged, name.lower())
            if view
            else _how_predictable(study.outcome, judged, name)
        )
    elif found.has_pattern:
        lead = f"The differences are real, but they are no sure guide to a single row's {study.outcome.name}."
    else:
        lead = f"These columns give no sure way to predict {study.outcome.name}."
    panels = []
    for score in judged.scores:
        own = {name: s for name, each in evaluations.items() for s in each.scores if s.label == score.label}
        guesses = timeline.guesses(judged, score) or {"Guessing": score.baseline}
        scale = Scale(
            0, 1 if score.is_share else max(*guesses.values(), *(each.value for each in own.values()))
        )
        rows = [
            BarRow(name, Bar(scale, value, palette.GREY), score.show(value))
            for name, value in guesses.items()
        ]
        rows += [
            BarRow(
                name,
                Bar(scale, each.value, palette.ACCENT),
                each.show(each.value),
                phrases.likely(each.low, each.high, each.show),
            )
            for name, each in own.items()
        ]
        panels.append(
            Bars(rows, score.label + ("" if score.is_share else " (less is better)"), help=score.help)
        )
    how = (
        "held-out rows"
        if study.plan.held_out is not None
        else "rows, each predicted by a model that had not seen it"
        if study.data.times is None
        else "later rows, each predicted by a model that had seen only earlier ones"
    )
    words = f"Measured on {judged.n_rows:,} {how}. Many trees: gradient boosting"
    n_boosted = len(found.fits[MANY_TREES].study.data)
    words += f", on a sample of {n_boosted:,} rows." if n_boosted < len(study.data) else "."
    return Section("How predictable it is", lead, [Panels(panels), Note(words)])


def _grade(outcome: Outcome, evaluation: Evaluation) -> str:
    skill, high, middle = evaluation.skill.value, 0.75, 0.25
    if outcome.width == 2 and len(evaluation.scores) > 1:
        # By the ranking: a rare class can be well told apart while little of the error is removed.
        skill, high, middle = evaluation.scores[-1].value, 0.9, 0.7
    return "highly" if skill >= high else "partly" if skill >= middle else "only weakly"


def _how_predictable(outcome: Outcome, evaluation: Evaluation, name: str) -> str:
    first, last = evaluation.scores[0], evaluation.scores[-1]
    opening = f"{outcome.name} is {_grade(outcome, evaluation)} predictable. A model of {name.lower()}"
    if not outcome.is_class:
        return (
            f"{opening} is off by {last.show(last.value)} on average, against "
            f"{last.show(last.baseline)} by always guessing the average."
        )
    if outcome.width == 2 and first is not last:
        return (
            f"{opening} rates a row with {outcome.subject} above one without "
            f"{last.show(last.value)} of the time, against 50% by guessing."
        )
    return (
        f"{opening} gets {first.show(first.value)} of rows right, against {first.show(first.baseline)} "
        "by always guessing the most common answer."
    )


def extremes(found: Findings) -> Section | None:
    segments, outcome = found.segments, found.study.outcome
    if not found.has_pattern or len(segments.tree) == 1:
        return None
    if outcome.width > 2:
        shown = highlights.by_class(segments)
        title, lead, what = "Where each class gathers", "", f"Share with that {outcome.name}"
        scale = Scale(0, 1)
    else:
        shown = [(segments, each) for each in highlights.extremes(segments)]
        rates, measure = [each.rate for _, each in shown], phrases.measure(outcome, segments.medians)
        title, what = "Where it is highest and lowest", phrases.capital(measure)
        scale = Scale.around(segments.rates[0], rates)
        highest, lowest, overall = map(
            outcome.question.show, (max(rates, default=0), min(rates, default=0), segments.rates[0])
        )
        lead = f"The {measure} runs from {highest} down to {lowest}, against {overall} overall."
    if not shown:
        return None
    head = ["Group", "Size", wording.shorten(what, 50), "", "Likely range"]
    words = "A likely range is a 95% interval, widened because the group was picked for standing out."
    table = Table(head, [_group_row(own, each, scale) for own, each in shown], "groups")
    return Section(title, lead, [table, Note(words)])


def _group_row(segments: Segments, each: Segment, scale: Scale) -> list[Cell]:
    outcome, check = segments.outcome, each.held_out
    figure = outcome.question.show(each.rate)
    figure = f"{outcome.labels[outcome.positive]} {figure}" if outcome.width > 2 else figure
    return [
        each.rule,
        Figure(wording.count(each.n_rows, "row"), f"{wording.percent(each.share)} of all"),
        Bar(scale, each.rate, drivers.bar_colour(outcome, each.rate > segments.rates[0])),
        Figure(
            figure, "" if math.isnan(each.lift) else f"{wording.number(each.lift, 2)}× overall", is_bold=True
        ),
        Figure(
            phrases.span(each.low, each.high, outcome.question.show),
            segment_views.held_out_words(check, outcome) if check else "",
        ),
    ]


def cautions(found: Findings) -> Section | None:
    serious = [caution.text for caution in found.cautions if caution.kind == "leak"]
    others = [caution.text for caution in found.cautions if caution.kind != "leak"]
    if found.drivers:
        # The data cannot show this. The length of a sales call predicts the sale, but only once it is over.
        leading, outcome = wording.shorten(found.drivers[0].column.name), found.study.outcome.question.name
        others += [f"To predict ahead, {leading} must be known before {outcome} is."] * (not serious)
        others.append(NOT_CAUSES)
    return Section("Keep in mind", "", [Bullets(others, serious)]) if serious or others else None
