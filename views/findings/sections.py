"""The findings in plain words and bars, for someone who has never heard of a decision tree."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from core import wording
from core.analysis.study import Study
from core.conditions import Rule
from core.data.outcome import Outcome
from core.explain import findings
from core.explain.directions import Direction, Group
from core.explain.findings import Caution, Highlight
from core.explain.importance import Importance
from core.tree.inspect.segments import Segments
from core.validation.metrics import Evaluation
from views import phrases
from views.charts import palette
from views.explain.importance import importance_sentence
from views.markup import Html, Scale, Section, joined, note, table, tag

NOT_CAUSES = (
    "These are patterns in the data, not proof of cause: changing a column may not change the outcome."
)
_MOST_RANKED = 6
_FAINT = palette.tint(palette.GREY, 0.35)


def no_pattern(study: Study) -> str:
    if not study.test:
        return (
            f"No way of splitting these {len(study.data):,} rows explains {study.outcome.name} beyond chance."
        )
    return (
        f"On {wording.count(len(study.judged), 'held-out row')}, neither one tree nor many trees together "
        f"predict {study.outcome.name} clearly better than guessing."
    )


def question(study: Study) -> Section:
    """What is asked, and how the outcome stands before any column is looked at."""
    outcome = study.outcome
    y = np.concatenate([part.y for part in (study.data, study.test) if part])
    rows = wording.count(len(y), "row")
    if outcome.is_class:
        counts = np.bincount(y.astype(np.intp), minlength=outcome.width).tolist()
        cases = counts[outcome.positive]
        lead = f"{cases:,} of the {rows} ({wording.percent(cases / len(y))}) have {outcome.subject}."
        shown = sorted(
            zip(counts, outcome.labels, palette.class_colours(outcome), strict=True), reverse=True
        )[:10]
        scale = Scale(0, max(counts))
        bars = [
            (label, scale.bar(n, colour), wording.percent(n / len(y)), wording.count(n, "row"))
            for n, label, colour in shown
        ]
    else:
        lead = f"Over {rows}, {outcome.name} averages {outcome.show(y.mean())}."
        marks = findings.landmarks(y)
        scale = Scale(min(0, *marks.values()), max(0, *marks.values()))
        bars = [
            (label, scale.bar(value, palette.ACCENT), outcome.show(value), "")
            for label, value in marks.items()
        ]
    return Section(f"What predicts {outcome.name}?", lead, table((), bars, "bars"))


def predictability(study: Study, evaluations: Mapping[str, Evaluation], best: str | None) -> Section:
    """`evaluations` are by the models' names. `best` names the one to go by, if any beats guessing."""
    outcome, title = study.outcome, "How predictable it is"
    judged = evaluations[best or list(evaluations)[-1]]
    if not study.test:
        lead = f"With no rows held out, there is no telling how well {outcome.name} can be predicted."
    elif best is None:
        lead = f"{outcome.name} cannot be reliably predicted from these columns."
    else:
        lead = _how_predictable(outcome, judged, best)
    charts = []
    for place, score in enumerate(judged.scores):
        largest = max(score.baseline, *(each.scores[place].value for each in evaluations.values()))
        scale = Scale(0, 1 if score.is_share else largest)
        bars = [("Guessing", scale.bar(score.baseline, palette.GREY), score.show(score.baseline), "")]
        for name, evaluation in evaluations.items():
            own = evaluation.scores[place]
            span = phrases.likely(own.low, own.high, own.show)
            bars.append((name, scale.bar(own.value, palette.ACCENT), own.show(own.value), span))
        heading = score.label + ("" if score.is_share else " (less is better)")
        charts.append(tag("div", tag("h4", heading, title=score.help), table((), bars, "bars")))
    rows = "Many trees: a gradient boosting model. " if len(evaluations) > 1 else ""
    rows += f"Measured on {judged.n_rows:,} {study.judged_name}"
    rows += ", which no model learned from." if study.test else ", so they flatter."
    return Section(title, lead, joined([tag("div", *charts, kind="pair"), note(rows)]))


def _how_predictable(outcome: Outcome, evaluation: Evaluation, name: str) -> str:
    first, last = evaluation.scores[0], evaluation.scores[-1]
    opening = f"{outcome.name} is {findings.grade(outcome, evaluation)} predictable."
    model = f"model of {name.lower()}"
    if not outcome.is_class:
        return (
            f"{opening} A {model} is off by {last.show(last.value)} on average, against "
            f"{last.show(last.baseline)} by always guessing the average."
        )
    right = (
        f"predicts {first.show(first.value)} of rows right, against {first.show(first.baseline)} "
        "by always guessing the most common answer."
    )
    if first is last or outcome.width > 2:
        return f"{opening} A {model} {right}"
    return (
        f"{opening} Given one row with {outcome.subject} and one without, a {model} tells which is which "
        f"{last.show(last.value)} of the time. It {right}"
    )


def ranking(importance: Importance, first_split: str | None) -> Section:
    """`first_split` is the column that the tree chose to start with."""
    title, reliable = "What matters most", importance.reliable
    if not reliable:
        return Section(title, "No single column helps by more than chance would.", Html())
    scale = Scale(0, reliable[0].rise)
    bars = [
        (
            wording.shorten(driver.column.name),
            scale.bar(driver.rise, palette.ACCENT),
            wording.number(100 * driver.rise / scale.right, 2),
        )
        for driver in reliable[:_MOST_RANKED]
    ]
    words = "How much the predictions suffer without each column's true values; the first is set to 100."
    if len(reliable) > _MOST_RANKED:
        words += f" Not shown: {wording.count(len(reliable) - _MOST_RANKED, 'lesser column')}."
    lead = importance_sentence(importance)
    if first_split not in (None, reliable[0].column.name):
        lead += f" The tree starts with {first_split}, which tells most in a single question."
    return Section(title, lead, joined([table((), bars, "bars ranking"), note(words)]))


def directions(study: Study, found: Sequence[Direction]) -> Section:
    cards = [_driver_card(rank, each) for rank, each in enumerate(found, 1)]
    words = f"The bars give what is seen in the {study.judged_name}. The upright line is the figure for all of them."
    return Section("Which way each points", "", joined([tag("div", *cards, kind="cards"), note(words)]))


def direction_sentence(found: Direction) -> str:
    name, what, show = found.column.name, phrases.measure(found.outcome), found.outcome.show

    def where(group: Group) -> str:
        return f"{show(group.rate)} where it is {group.condition.phrase(most=3)}"

    if found.ends is None:
        words = f"Taken alone, {name} shows no clear difference in the {what}."
        if found.modelled_ends is None:
            return f"{words} It matters in combination with other columns."
        low, high = (group.condition.phrase(most=3) for group in found.modelled_ends)
        similar = "Among otherwise similar rows, the model predicts"
        return f"{words} {similar} most where it is {high}, and least where it is {low}."
    lower, higher = found.ends
    more = "later" if found.column.kind == "date" else "higher"
    words = {
        "rises": f"The {more} {name} is, the higher the {what}: {where(lower)}, but {where(higher)}.",
        "falls": f"The {more} {name} is, the lower the {what}: {where(higher)}, but {where(lower)}.",
        "varies": f"The {what} differs by {name}: {where(higher)}, but {where(lower)}.",
    }[found.shape]
    if found.is_reversed:
        words += (
            " Other columns account for this: among otherwise similar rows, the model finds the opposite."
        )
    return words


def _driver_card(rank: int, found: Direction) -> Html:
    scale = Scale.around(found.overall, [group.rate for group in found.groups])
    bars = [
        (
            group.condition.phrase(most=3),
            scale.bar(
                group.rate,
                bar_colour(found.outcome, group.rate > found.overall) if group.is_sound else _FAINT,
            ),
            found.outcome.show(group.rate),
            wording.count(group.n_rows, "row"),
        )
        for group in found.groups
    ]
    heading = tag("h3", tag("span", str(rank), kind="rank"), wording.shorten(found.column.name, 60))
    return tag("div", heading, tag("p", direction_sentence(found)), table((), bars, "bars"), kind="card")


def segments(found: Segments) -> Section:
    outcome, shown, overall = found.outcome, findings.highlights(found), findings.overall_rate(found)
    title = "Where it is highest and lowest"
    if not shown:
        return Section(title, f"The tree's groups do not differ in the {phrases.measure(outcome)}.", Html())
    rates = [each.rate for each in shown]
    where = "In the held-out rows of these groups" if found.test else "Among these groups"
    lead = (
        f"{where}, the {phrases.measure(outcome)} runs from {outcome.show(max(rates))} "
        f"down to {outcome.show(min(rates))}, against {outcome.show(overall)} overall."
    )
    scale = Scale.around(overall, rates)
    rows = [
        (
            conditions(each.segment.rule),
            joined(
                [wording.count(each.n_rows, "row"), tag("small", f"{wording.percent(each.share)} of all")]
            ),
            scale.bar(each.rate, bar_colour(outcome, each.is_high)),
            joined([tag("b", outcome.show(each.rate)), tag("small", _lift(each))]),
            _confirmation(each, outcome),
        )
        for each in shown
    ]
    what = wording.shorten(phrases.capital(phrases.measure(outcome)), 50)
    head = ("Group", "Size", what, "", "Does it hold up?")
    words = "No rows were held out, so these figures come from the rows that the groups were found in."
    if found.test:
        words = (
            "The groups were found in the training rows and then measured on the held-out rows. "
            "A group holds up if its likely range there is clear of the overall figure."
        )
    return Section(title, lead, joined([table(head, rows, "groups"), note(words)]))


def conditions(rule: Rule, most_levels: int = 5) -> Html:
    """A rule with each condition set apart, which is easier to scan than one long sentence."""
    parts = [
        tag("span", tag("b", each.column.name), f" is {each.phrase(most_levels)}") for each in rule.conditions
    ]
    return tag("div", *(piece for part in parts[:-1] for piece in (part, " and ")), *parts[-1:], kind="rule")


def bar_colour(outcome: Outcome, is_high: bool) -> str:
    """Of many classes, each keeps its own colour: orange and blue stand for two of them."""
    return palette.interest_colour(outcome) if is_high or outcome.width > 2 else palette.LOW


def _lift(each: Highlight) -> str:
    return "" if math.isnan(each.lift) else f"{wording.number(each.lift, 2)}× overall"


def _confirmation(each: Highlight, outcome: Outcome) -> Html:
    check = each.segment.held_out
    if check is None or not check.n_rows:
        return joined(["Not checked", tag("small", "no held-out rows")])
    words = wording.count(check.n_rows, "held-out row")
    if likely := phrases.likely(check.low, check.high, outcome.show):
        words = f"{likely}, from {words}"
    return joined([tag("b", "✓ Yes") if each.confirmed else "Not clearly", tag("small", words)])


def summary_points(
    study: Study, asked: Section, predictable: Section, leading: Sequence[Direction], found: Sequence[Caution]
) -> list[str]:
    """The report in a few lines, for a reader who goes no further."""
    points = [asked.lead]
    if leading:
        names = [wording.shorten(each.column.name) for each in leading]
        then = f", then {wording.listing(names[1:])}" if names[1:] else ""
        simple = [direction_sentence(each) for each in leading if each.is_simple and not each.is_reversed]
        points.append(" ".join([f"{names[0]} matters most{then}.", *simple[:1]]))
    points.append(predictable.lead)
    if study.test:
        points.append(
            f"To check these findings, {wording.count(len(study.test), 'row was', 'rows were')} held out: "
            f"kept aside while the models learned from the other {len(study.data):,}, the training rows."
        )
    return points + [caution.text for caution in found if caution.kind == "leak" or not study.test]


def cautions(found: Sequence[Caution]) -> Section:
    items = [tag("li", caution.text, kind="serious" * (caution.kind == "leak")) for caution in found]
    return Section("Keep in mind", "", tag("ul", *items, tag("li", NOT_CAUSES), kind="cautions"))
