"""The uplift curve: how much of a treatment's effect comes from treating only the most promising rows."""

import numpy as np

from core import naming, wording
from core.findings.result import Findings
from core.questions.difference.question import Difference
from core.questions.difference.uplift import Step, uplift_curve
from views import phrases
from views.charts import palette, ticks
from views.findings.blocks import Axis, Cell, Figure, Line, Note, Section, Stroke


def uplift_sections(found: Findings, question: Difference) -> list[Section]:
    """One, or none on a table too small for a curve."""
    cross = found.fits[found.judged_by].cross
    steps = uplift_curve(question.plain(cross.judged), question.leaning * cross.estimates[:, 0])
    if len(steps) < 2:
        return []
    everyone, sign = steps[-1], question.leaning
    best = max(steps[:-1], key=lambda step: sign * (step.gain.value - step.share * everyone.gain.value))
    ends = sign * best.within.low, sign * best.within.high
    lead = f"Picking the most promising {naming.rows()} does not clearly beat picking at random."
    if found.has_pattern and min(ends) > sign * everyone.within.value:
        lead = (
            f"Treating the most promising {wording.percent(best.share, 0)} gives {question.show(best.gain.value)} "
            f"overall, against {question.signed(everyone.gain.value)} for treating all."
        )
    n_rows = cross.judged.n_cases()
    basis = f"Measured on {naming.count(n_rows)}. " * (n_rows < found.study.data.n_cases())
    note = (
        f"{basis}Each {naming.row()} was ranked by a model that had not seen it. The thin lines are the 95% range, "
        "and the dashed one is where the ranking is furthest ahead."
    )
    return [Section("The uplift curve", lead, [_line(question, steps, best), Note(note)])]


def _line(question: Difference, steps: list[Step], best: Step) -> Line:
    shares = [0.0, *(step.share for step in steps)]
    gains = np.array([(0, 0, 0), *(step.gain for step in steps)]).T
    bottom, *_, top = marks = ticks.around(gains.min(), gains.max(), 4)
    value, low, high = ((gains - bottom) / (top - bottom)).tolist()
    ranked, at_random = (
        Stroke(shares, value, palette.ACCENT),
        Stroke([0, 1], [value[0], value[-1]], palette.GREY),
    )
    likely = phrases.likely(best.gain.low, best.gain.high, question.signed)
    share = wording.percent(best.share, 0)
    key: list[list[Cell]] = [
        [label, Figure(question.show(gain), remark, True)]
        for label, gain, remark in (
            (f"The most promising {share}", best.gain.value, likely),
            (f"A random {share}", best.share * steps[-1].gain.value, ""),
        )
    ]
    unit, scale = (" (points)", 100) if question.is_share else ("", 1)
    return Line(
        [ranked, at_random, *(Stroke(shares, each, palette.ACCENT, is_faint=True) for each in (low, high))],
        [wording.percent(each, 0) for each in np.linspace(0, 1, 6)],
        [question.signed(each) for each in marks],
        best.share,
        f"Change in the overall {phrases.level(question)}{unit}, by the share of {naming.rows()} treated",
        key,
        (Axis(0, 1, "Share treated", "share"), Axis(scale * bottom, scale * top, f"Overall change{unit}")),
    )
