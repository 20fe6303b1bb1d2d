"""The findings in plain words and bars, for someone who has never heard of a decision tree."""

import math
from collections.abc import Mapping, Sequence

from core import wording
from core.data.outcome import Outcome
from core.explain import findings
from core.explain.directions import Direction, Group
from core.explain.findings import Caution, Highlight
from core.explain.importance import Importance
from core.metrics import Evaluation
from core.study import Study
from core.tree.segments import Segments
from views import palette
from views.markup import Html, Scale, Section, joined, note, table, tag

NOT_CAUSES = (
    "These are patterns in the data, not proof of cause: changing a column may not change the outcome."
)


def measure(outcome: Outcome) -> str:
    """What a rate or a mean is called: "share with Churn = Yes", "average price"."""
    return f"{'share with' if outcome.is_class else 'average'} {outcome.subject}"


def no_pattern(study: Study) -> str:
    if not study.test:
        return f"No way of splitting these {len(study.train):,} rows explains {study.outcome.name} beyond chance."
    return (
        f"On {wording.count(len(study.judged), 'held-out row')}, neither one tree nor many trees together "
        f"predict {study.outcome.name} clearly better than guessing."
    )


def question(study: Study) -> Section:
    """What is asked, and how the outcome stands before any column is looked at."""
    outcome, values = study.outcome, study.frame[study.outcome.name]
    y = outcome.encode(values.take([*study.train_rows, *study.test_rows]))
    rows = wording.count(len(y), "row")
    if outcome.is_class:
        counts = [int((y == place).sum()) for place in range(outcome.width)]
        cases = counts[outcome.positive]
        lead = f"{cases:,} of the {rows} have {outcome.subject}: {wording.percent(cases / len(y))}."
        shown = sorted(
            zip(counts, outcome.labels, palette.class_colours(outcome), strict=True), reverse=True
        )[:10]
        scale = Scale(0, max(counts))
        bars = [
            (label, scale.bar(n, colour), wording.percent(n / len(y)), f"{n:,} rows")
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
    return Section(f"What goes with {outcome.subject}?", lead, table((), bars, "bars"))


def predictability(study: Study, evaluations: Mapping[str, Evaluation], best: str | None) -> Section:
    """`evaluations` are by the models' names. `best` names the one to go by, if any beats guessing."""
    outcome, title = study.outcome, "How predictable it is"
    judged = evaluations[best or list(evaluations)[-1]]
    if not study.test:
        lead = f"With no rows held out, there is no telling how well {outcome.name} can be predicted."
    elif best is None:
        lead = f"{outcome.name} cannot be reliably predicted from these columns."
    else:
        lead = f"{outcome.name} is {findings.grade(outcome, judged)} predictable. {_scores(outcome, judged, best)}"
    charts = []
    for place, score in enumerate(judged.scores):
        scale = Scale(
            0,
            1
            if score.is_share
            else max(score.baseline, *(e.scores[place].value for e in evaluations.values())),
        )
        bars = [("Guessing", scale.bar(score.baseline, palette.GREY), score.show(score.baseline), "")]
        for name, evaluation in evaluations.items():
            own = evaluation.scores[place]
            span = f"likely {own.show(own.low)} to {own.show(own.high)}" if math.isfinite(own.low) else ""
            bars.append((name, scale.bar(own.value, palette.ACCENT), own.show(own.value), span))
        heading = score.label + ("" if score.is_share else " (less is better)")
        charts.append(tag("div", tag("h4", heading, title=score.help), table((), bars, "bars")))
    rows = f"Measured on {judged.n_rows:,} {study.judged_name}"
    rows += (
        ": rows set aside at the start, which no model learned from." if study.test else ", so they flatter."
    )
    return Section(title, lead, joined([tag("div", *charts, kind="pair"), note(rows)]))


def _scores(outcome: Outcome, evaluation: Evaluation, name: str) -> str:
    first, last = evaluation.scores[0], evaluation.scores[-1]
    if not outcome.is_class:
        return (
            f"With {name.lower()}, a prediction is off by {last.show(last.value)} on average, against "
            f"{last.show(last.baseline)} by always guessing the average."
        )
    words = (
        f"With {name.lower()}, {first.show(first.value)} of rows are predicted right, against "
        f"{first.show(first.baseline)} by always guessing the most common answer."
    )
    if first is not last and len(outcome.classes) == 2:
        words += (
            f" A row with {outcome.subject} is ranked above one without it {last.show(last.value)} of the time; "
            "a coin toss would manage 50%."
        )
    return words


def drivers(study: Study, importance: Importance, directions: Sequence[Direction]) -> Section:
    """`directions` are those of the leading reliable columns of `importance`."""
    title, reliable = "What matters most", importance.reliable
    if not directions:
        return Section(title, "No single column helps by more than chance would.", Html())
    names = [wording.shorten(each.column.name) for each in directions]
    lead = f"The predictions lean most on {names[0]}"
    lead += f", then on {wording.listing(names[1:])}." if names[1:] else ", and reliably on no other column."
    if rest := [wording.shorten(driver.column.name) for driver in reliable[len(directions) :]]:
        lead += f" Also useful: {wording.listing(rest, most=4)}."
    cards = [_driver_card(rank, each, study.judged_name) for rank, each in enumerate(directions, 1)]
    words = (
        f"The bars give what is seen in the {study.judged_name}; the upright line is the figure for all of them. "
        "Columns are ranked by how much worse the predictions get when their values are shuffled."
    )
    return Section(title, lead, joined([tag("div", *cards, kind="cards"), note(words)]))


def direction_sentence(found: Direction) -> str:
    name, what, show = found.column.name, measure(found.outcome), found.outcome.show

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
        "rises": f"The {more} {name} is, the higher the {what}: from {where(lower)} to {where(higher)}.",
        "falls": f"The {more} {name} is, the lower the {what}: from {where(higher)} to {where(lower)}.",
        "varies": f"The {what} differs by {name}: {where(higher)}, but {where(lower)}.",
    }[found.shape]
    if found.is_reversed:
        words += (
            " Other columns account for this: among otherwise similar rows, the model finds the opposite."
        )
    return words


def _driver_card(rank: int, found: Direction, rows: str) -> Html:
    scale = Scale.around(found.overall, [group.rate for group in found.groups])
    bars = [
        (
            group.condition.phrase(most=2),
            scale.bar(group.rate, palette.HIGH if group.rate > found.overall else palette.LOW),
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
        return Section(title, f"The tree's groups do not differ in the {measure(outcome)}.", Html())
    lead = (
        f"Among the tree's groups, the {measure(outcome)} runs from {outcome.show(shown[0].rate)} "
        f"down to {outcome.show(shown[-1].rate)}, against {outcome.show(overall)} overall."
    )
    scale = Scale.around(overall, [each.rate for each in shown])
    rows = [
        (
            each.segment.rule.brief,
            joined(
                [wording.count(each.n_rows, "row"), tag("small", f"{wording.percent(each.share)} of all")]
            ),
            scale.bar(each.rate, palette.HIGH if each.is_high else palette.LOW),
            joined([tag("b", outcome.show(each.rate)), tag("small", _lift(each))]),
            _confirmation(each, outcome),
        )
        for each in shown
    ]
    what = measure(outcome)
    head = ("Group", "Size", wording.shorten(what[0].upper() + what[1:], 50), "", "Does it hold up?")
    words = "No rows were held out, so these figures come from the rows that the groups were found in."
    if found.test:
        words = (
            "The groups were found in the training rows and then measured on the held-out rows. "
            "A group holds up if its likely range there is clear of the overall figure."
        )
    return Section(title, lead, joined([table(head, rows, "groups"), note(words)]))


def _lift(each: Highlight) -> str:
    return "" if math.isnan(each.lift) else f"{wording.number(each.lift, 2)}× overall"


def _confirmation(each: Highlight, outcome: Outcome) -> Html:
    check = each.segment.held_out
    if check is None or not check.n_rows:
        return joined(["Not checked", tag("small", "no held-out rows")])
    words = wording.count(check.n_rows, "held-out row")
    if not math.isnan(check.low):
        words = f"likely {outcome.show(check.low)} to {outcome.show(check.high)}, from {words}"
    return joined([tag("b", "✓ Yes") if each.confirmed else "Not clearly", tag("small", words)])


def summary_points(
    study: Study, predictable: Section, directions: Sequence[Direction], found: Sequence[Caution]
) -> list[str]:
    """The report in a few lines, for a reader who goes no further."""
    points = [question(study).lead]
    if directions:
        names = wording.listing([wording.shorten(each.column.name) for each in directions])
        points.append(f"What matters most: {names}. {direction_sentence(directions[0])}")
    return [*points, predictable.lead, *(caution.text for caution in found if caution.kind == "leak")]


def cautions(found: Sequence[Caution]) -> Section:
    items = [tag("li", caution.text, kind="serious" * (caution.kind == "leak")) for caution in found]
    return Section("Keep in mind", "", tag("ul", *items, tag("li", NOT_CAUSES), kind="cautions"))
