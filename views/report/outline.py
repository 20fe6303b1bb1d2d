"""What a report holds, as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import pandas as pd

from core import wording
from core.analysis import Analysis
from core.findings.result import Findings
from views import roles
from views.data.preparing import filter_sentence
from views.findings import drivers, sections, timeline
from views.findings.blocks import Cell, PinnedChart, Section, Table, TreePicture
from views.report import provenance
from views.tree import segments as segment_views

SAMPLE_ROWS = 20
_SAMPLE_COLUMNS = 12
_MOST_LEAVES = 24


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    headline: tuple[str, str]
    summary: Sequence[str]
    """A few lines, for a reader who goes no further."""
    sections: Sequence[Section]


def report_of(found: Findings, analysis: Analysis, notes: list[str], with_rows: bool = False) -> Report:
    """`notes` are the reader's. Only `with_rows` does the report carry any single row."""
    question, scores = sections.question(found.study), sections.predictability(found)
    body = [
        *sections.own(found),
        timeline.over_time(found),
        sections.ranking(found),
        sections.directions(found),
        sections.extremes(found),
    ]
    body += [*_tree(found), scores, sections.cautions(found)]
    body += [Section(pin["title"], "", [PinnedChart(pin, with_rows)]) for pin in analysis.pins.values()]
    facts = provenance.data_facts(analysis.source, notes, found.study)
    facts += [(name, provenance.model_fact(fit)) for name, fit in found.fits.items()]
    body.append(Section("How it was made", "", [Table((), [fact for fact in facts if fact[1]], "facts")]))
    if with_rows:
        body.append(_first_rows(found))
    summary = [sections.skew_sentence(found.study) if found.is_skewed else question.lead]
    if found.drivers:
        leading = [drivers.direction_sentence(each) for each in found.directions[:1]]
        summary.append(" ".join([drivers.order_sentence(found.drivers), *leading]))
    summary += [scores.lead, *(caution.text for caution in found.cautions if caution.kind == "leak")]
    today = date.today()
    subtitle = f"{analysis.source.title} · {today.day} {today:%B %Y} · made with Splitwood"
    subtitle = f"{filter_sentence(found.study.recipe)} {subtitle}".strip()
    subtitle += f" · {roles.sentence(found.study)}" * bool(found.study.roles.in_force())
    return Report(question.title, subtitle, sections.headline(found), summary, list(filter(None, body)))


def _tree(found: Findings) -> list[Section]:
    """The picture, and every leaf as a table."""
    drawn, segments = sections.diagram(found), found.segments
    if not found.has_pattern or len(drawn.tree) == 1:
        return []
    lead = (
        f"Read it from the top down: each step divides the rows by the answer to one question. {drawn.legend}"
    )
    shown = segments.leaves(_MOST_LEAVES)
    figures = segment_views.table(shown, drawn.outcome, segments.medians)
    figures = figures.drop(columns=["Group", "Lift", "Share of cases", "Share of total"], errors="ignore")
    rows: list[list[Cell]] = [
        [leaf.rule, *cells] for leaf, cells in zip(shown, figures.to_numpy().tolist(), strict=True)
    ]
    n_leaves = drawn.tree.n_leaves
    which = f"The {_MOST_LEAVES} largest of its {n_leaves:,} groups. " * (n_leaves > _MOST_LEAVES)
    which += f"A rate is the share with {drawn.outcome.subject}." * drawn.outcome.is_class
    return [
        Section("The tree", lead, [TreePicture(drawn)]),
        Section(
            "The tree's final groups", which.strip(), [Table(["Group", *figures.columns], rows, "leaves")]
        ),
    ]


def _first_rows(found: Findings) -> Section:
    study = found.study
    names = dict.fromkeys(
        [study.outcome.name, *(each.column.name for each in found.drivers), *study.schema.names]
    )
    shown = study.frame[list(names)[:_SAMPLE_COLUMNS]].head(SAMPLE_ROWS)
    cells = shown.astype(object).map(
        lambda cell: "" if pd.isna(cell) else wording.shorten(wording.label(cell).removesuffix(" 00:00:00"))
    )
    lead = f"The first {wording.count(len(shown), 'row')}, in the columns that matter most."
    return Section("Some rows", lead, [Table(list(cells.columns), cells.to_numpy().tolist(), "rows")])
