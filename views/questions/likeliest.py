"""Where a difference varies by no column beyond chance: the column that comes closest."""

from core import naming, wording
from core.findings.result import Findings
from core.questions.difference.gap import Gap
from core.questions.difference.question import Difference
from views import phrases
from views.charts import palette
from views.findings.blocks import Bar, BarRow, Bars, Note, Scale, Section

_WORTH_A_MENTION = 0.2
"""In the headline: the most that its p-value may be, corrected for the number of columns."""


def likeliest_sentence(found: Findings, question: Difference) -> str:
    """Empty unless it comes near the bar."""
    if not found.near_miss or found.near_miss.p_value > _WORTH_A_MENTION:
        return ""
    direction = found.near_miss.direction
    large, small = sorted(direction.ends, key=lambda group: -abs(group.value))
    return (
        f"The {question.noun} may be the same for everyone. It is {question.show(large.value)} where "
        f"{naming.column(direction.driver.column.name)} is {large.label} and {question.signed(small.value)} where "
        f"it is {small.label}, but that could be chance."
    )


def likeliest_sections(found: Findings, question: Difference) -> list[Section]:
    """One, or none if no column comes close."""
    if not found.near_miss:
        return []
    direction, p_value = found.near_miss
    plain, column = question.plain(found.study.data), naming.column(direction.driver.column.name)
    gaps = [Gap.of(plain, plain.places(group.rule.mask(plain.X))).ranged for group in direction.groups]
    values = [gap.value for gap in gaps]
    scale = Scale.from_zero(values, direction.overall)
    rows = [
        BarRow(
            group.rule.brief,
            Bar(scale, gap.value, palette.GREY),
            question.show(gap.value),
            phrases.remarks(phrases.likely(gap.low, gap.high, question.signed), naming.count(group.n_rows)),
        )
        for group, gap in zip(direction.groups, gaps, strict=True)
    ]
    lead = (
        f"The {question.noun} varies most with {column}, but that could be chance. With "
        f"{wording.count(len(plain.schema), 'column')} tried, chance alone gives as much up to "
        f"{wording.percent(p_value, 0)} of the time."
    )
    note = (
        "The ranges do not allow for this column having been picked. If you meant to test it before you saw "
        "these figures, make it the only predictor."
    )
    return [Section("The likeliest variation", lead, [Bars(rows), Note(note)])]
