"""The report's parts: drafted from the findings, then ordered, headed and switched as the user chose."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date

import pandas as pd

from core import naming, wording
from core.act.groups import by_group
from core.act.kept import plan_of
from core.analysis import Analysis
from core.analysis.outline import DRIVER, Outline, ordered
from core.analysis.study import Study
from core.findings.result import Findings
from views import phrases, roles
from views.act.sections import groups_section, plan_section
from views.data.preparing import filter_sentence
from views.findings import drivers, sections, timeline
from views.findings.blocks import Bullets, Cell, Note, Panels, PinnedChart, Section, Table, TreePicture
from views.findings.predictability import predictability
from views.report import provenance
from views.report.parts import PIN, RECOMMENDATION, SUMMARY, Part, Report, first_sentence
from views.tree import segments as segment_views

SAMPLE_ROWS = 20
_SAMPLE_COLUMNS = 12
_FEWEST_LEAVES, _MOST_LEAVES = 3, 24
_FIRST_SPLIT = "first split"

Drafts = Iterator[tuple[str, Section | None]]


def report_of(found: Findings, analysis: Analysis, notes: list[str], with_rows: bool = False) -> Report:
    """`notes` are the reader's. Only `with_rows` does the report carry any single row."""
    study = found.study
    outline: Outline = analysis.outlines.get(study.question, {})
    facts = provenance.data_facts(analysis.source, notes, study)
    facts += [(name, provenance.model_fact(fit)) for name, fit in found.fits.items()]
    facts = [fact for fact in facts if fact[1]]
    advice = [line.strip() for line in outline.get("recommendation", "").splitlines() if line.strip()]
    plan, pins = plan_of(found.tree_fit, analysis), analysis.pins.items()
    drafts: dict[str, Section | None] = {SUMMARY: None, **dict(_findings(found))}
    drafts |= {PIN + name: Section(pin["title"], "", [PinnedChart(pin, with_rows)]) for name, pin in pins}
    if plan:
        rule = groups_section(plan, by_group(plan, found.segments)) if _has_tree(found) else None
        drafts |= {"plan": plan_section(plan), "rule": rule}
    drafts |= {
        "scores": predictability(found),
        "cautions": sections.cautions(found),
        RECOMMENDATION: _recommendation(advice),
        "groups": _all_groups(found),
        "method": Section("How it was made", "", [Table((), facts, "facts")]),
        "rows": _first_rows(found) if with_rows else None,
    }
    abbreviations = _abbreviations(study)
    drafts[SUMMARY] = _summary(found, drafts, advice, abbreviations)
    drafted = {key: Part.of(key, section, abbreviations) for key, section in drafts.items() if section}
    parts = [_edited(drafted[key], outline) for key in ordered(list(drafted), outline.get("order", ()))]
    today = date.today()
    about = [analysis.source.title, filter_sentence(study.recipe)]
    about += [roles.sentence(study) if study.roles.in_force() else "", f"{today.day} {today:%B %Y}"]
    title = outline.get("title") or suggested_title(study)
    return Report(title, list(filter(None, about)), parts, facts, phrases.show(study.outcome), plan)


def suggested_title(study: Study) -> str:
    return sections.question(study).title


def _edited(part: Part, outline: Outline) -> Part:
    edits = outline.get("parts", {}).get(part.key, {})
    # The summary has these two in words, so they are shown only if they add a picture.
    is_usual = part.key != _FIRST_SPLIT and (part.key not in ("overall", "ranking") or bool(part.blocks))
    heading = edits.get("heading") or part.heading
    return replace(part, heading=heading, note=edits.get("note", ""), is_shown=edits.get("shown", is_usual))


def _findings(found: Findings) -> Drafts:
    yield "overall", replace(sections.question(found.study), title="The starting point")
    yield "timeline", timeline.over_time(found)
    yield from ((f"question:{place}", each) for place, each in enumerate(sections.own(found)))
    yield "ranking", sections.ranking(found)
    if directions := sections.directions(found):
        cards = [card for block in directions.blocks if isinstance(block, Panels) for card in block.members]
        notes = [block for block in directions.blocks if isinstance(block, Note)]
        for direction, card in zip(found.directions, cards, strict=True):
            bars, lead = replace(card, heading="", sentence=""), card.sentence
            if direction.adjusted and direction.adjusted.is_sure and direction.driver.alone:
                # As a title, the first sentence alone would point the wrong way.
                others = wording.listing(
                    [wording.shorten(naming.column(c.name)) for c in direction.adjusted.beside]
                )
                lead = f"The plain figures for {card.heading} mislead: allowing for {others} reverses them. {lead}"
            yield DRIVER + direction.driver.column.name, Section(card.heading, lead, [bars, *notes])
    yield "extremes", sections.extremes(found)
    if _has_tree(found):
        yield from _trees(found)


def _summary(
    found: Findings, drafts: Mapping[str, Section | None], advice: list[str], abbreviations: set[str]
) -> Section:
    """The headline, and the other messages that it does not already hold."""
    headline = " ".join(sections.headline(found)).strip()
    leads = {key: section for key, section in drafts.items() if section and section.lead}
    points = [("Overall", sections.skew_sentence(found.study) if found.is_skewed else leads["overall"].lead)]
    points += [
        (each.title, first_sentence(each.lead, abbreviations)[0])
        for key, each in leads.items()
        if key.startswith("question:") or key == "plan"
    ]
    if found.drivers:
        leading = [drivers.direction_sentence(each) for each in found.directions[:1]]
        points.insert(1, ("What matters", " ".join([drivers.order_sentence(found.drivers), *leading])))
    points.append(("How predictable", leads["scores"].lead))
    points += [("Caution", caution.text) for caution in found.cautions if caution.kind == "leak"]
    points += [("Recommendation", advice[0])] if advice else []
    return Section(
        "In short", headline, [Table((), [each for each in points if each[1] not in headline], "summary")]
    )


def _recommendation(advice: list[str]) -> Section | None:
    """Its first line is the message, and any others are the steps."""
    return (
        Section("Recommendation", advice[0], [Bullets(advice[1:])] if advice[1:] else []) if advice else None
    )


def _has_tree(found: Findings) -> bool:
    return found.has_pattern and len(found.segments.tree) > 1


def _trees(found: Findings) -> Drafts:
    drawn = sections.diagram(found)
    tree, schema = drawn.tree, found.study.schema
    nodes = sorted(range(len(tree)), key=lambda node: -tree.gains[node] if node else -float("inf"))
    columns = dict.fromkeys(schema[tree.column[node]].name for node in nodes if not tree.is_leaf[node])
    names = [wording.shorten(naming.column(name)) for name in columns]
    if tree.depths.max() > 1:
        lead = f"The first question to ask is about {names[0]}."
        stump = replace(drawn, tree=tree.after(1))
        yield _FIRST_SPLIT, Section("The first split", lead, [TreePicture(stump), Note(drawn.legend)])
    by = f"by {wording.listing(names)}" if sum(map(len, names)) < 36 else f"first by {names[0]}"
    lead = f"The {naming.rows()} fall into {wording.count(tree.n_leaves, 'group')}, {by}."
    legend = Note(f"Read it from the top down. {drawn.legend}")
    yield "tree", Section("The tree", lead, [TreePicture(drawn), legend])


def _all_groups(found: Findings) -> Section | None:
    """A tree with few has them all among the highest and lowest."""
    segments, outcome = found.segments, found.study.outcome
    if not _has_tree(found) or (n_leaves := segments.tree.n_leaves) < _FEWEST_LEAVES:
        return None
    shown, order = (
        segments.leaves(_MOST_LEAVES),
        f"highest {phrases.measure(outcome, segments.medians)} to the lowest",
    )
    if outcome.width > 2:
        leading = outcome.decide(segments.tree.value)
        shown = [segments.of_class(leading[each.node])[each.node] for each in shown]
        shown, order = sorted(shown, key=lambda each: -each.n_rows), "largest to the smallest"
    figures = segment_views.table(shown, outcome, segments.medians)
    figures = figures.drop(columns=["Group", "Lift", "Share of cases", "Share of total"], errors="ignore")
    if outcome.width > 2:
        figures.insert(
            2, "Most common", [wording.shorten(outcome.labels[leading[each.node]]) for each in shown]
        )
    names = {"Rate": "Its share"} if outcome.width > 2 else {}
    head = ["Group", *(names.get(name, name) for name in figures)]
    rows: list[list[Cell]] = [
        [leaf.rule, *cells] for leaf, cells in zip(shown, figures.to_numpy().tolist(), strict=True)
    ]
    which = f"The {len(shown)} largest of the {n_leaves:,} groups" if len(shown) < n_leaves else "Every group"
    return Section("The tree's final groups", f"{which}, from the {order}.", [Table(head, rows, "leaves")])


def _abbreviations(study: Study) -> set[str]:
    """The words of the table's names and levels that end with a full stop."""
    names = [study.outcome.name, *study.schema.names]
    levels = [level for column in study.schema for level in column.levels]
    texts = [
        *names,
        *map(naming.column, names),
        *study.outcome.labels,
        *naming.current().groups.values(),
        *levels,
    ]
    return {word for text in texts if isinstance(text, str) for word in text.split() if word.endswith(".")}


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
