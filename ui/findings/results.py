"""The findings on a study. Each piece is worked out when first asked for, so a page can show them in turn."""

from dataclasses import dataclass
from functools import cached_property

import streamlit as st

from core.analysis.study import Study
from core.explain import findings
from core.explain.directions import Direction, direction
from core.tree.inspect.segments import Segments
from core.validation.metrics import Evaluation
from ui.explain import panels
from ui.shell import fits as fitting
from ui.shell import flow
from ui.shell.fits import Fit
from ui.tree import results
from ui.widgets import controls, text, viewer
from views.findings import sections as views
from views.markup import Html, Section
from views.tree import segments as segment_views
from views.tree import words
from views.tree.diagram import TreeDiagram

ONE_TREE, MANY_TREES = "One tree", "Many trees"
PAGES = {ONE_TREE: "tree", MANY_TREES: "boosting"}
_MOST_DRIVERS = 4


@dataclass(frozen=True, eq=False)
class Findings:
    tree: Fit

    @property
    def study(self) -> Study:
        return self.tree.study

    @property
    def diagram(self) -> TreeDiagram:
        return TreeDiagram(self.tree.model.tree, self.study.schema, self.study.outcome)

    @cached_property
    def segments(self) -> Segments:
        return results.segments(self.tree)

    @property
    def tree_helps(self) -> bool:
        has_splits = len(self.diagram.tree) > 1 and not results.is_sketch(self.tree)
        return has_splits and self.tree.evaluation.beats_guessing

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """Without held-out rows there is only the tree: nothing could check what many trees claim."""
        many = {MANY_TREES: fitting.fit("boosting", self.study)} if self.study.test else {}
        return {ONE_TREE: self.tree, **many}

    @cached_property
    def evaluations(self) -> dict[str, Evaluation]:
        return {name: fit.evaluation for name, fit in self.fits.items()}

    @property
    def best(self) -> str | None:
        return None if results.is_sketch(self.tree) else findings.model_to_go_by(self.evaluations)

    def headline(self) -> tuple[str, str]:
        if self.tree_helps:
            return segment_views.finding(self.segments)
        if results.is_sketch(self.tree):
            return flow.NO_PATTERN, words.sketch_note(self.tree.model)
        if self.best is None:
            return flow.NO_PATTERN, views.no_pattern(self.study)
        rest = "Many trees together do find a pattern, but this one tree predicts no better than guessing."
        return f"No simple rule describes {self.study.outcome.name}.", rest

    def question(self) -> Section:
        return self.tree.result(("question",), lambda _: views.question(self.study))

    def predictability(self) -> Section:
        return views.predictability(self.study, self.evaluations, self.best)

    @cached_property
    def directions(self) -> list[Direction]:
        if self.best is None:
            return []
        fit, study = self.fits[self.best], self.study
        leading = panels.importance_of(fit).reliable[:_MOST_DRIVERS]
        return fit.result(
            ("directions",),
            lambda _: [direction(fit.model, study.data, study.judged, each.column) for each in leading],
            "Seeing which way each column points",
        )

    def ranking(self) -> Section | None:
        if self.best is None:
            return None
        is_chosen = self.tree_helps and not self.tree.may_flatter
        first_split = self.study.schema[self.diagram.tree.column[0]].name if is_chosen else None
        return views.ranking(panels.importance_of(self.fits[self.best]), first_split)

    def ways(self) -> Section | None:
        return views.directions(self.study, self.directions) if self.directions else None

    def extremes(self) -> Section | None:
        return views.segments(self.segments) if self.tree_helps else None

    @cached_property
    def cautions(self) -> list[findings.Caution]:
        splits = results.stability(self.tree, most_splits=1) if self.tree_helps else []
        returns = splits[0].same_column if splits and not self.tree.edited else None
        leading = self.directions[0].column.name if self.directions else None
        tuned = any(fit.may_flatter for fit in self.fits.values())
        return findings.cautions(self.study, leading, returns, tuned)

    def show_tree(self, key: str, width: int, height: int) -> None:
        """The tree, with the selected node in words below it."""
        marked = results.standout(self.tree)
        node = viewer.show_tree(self.diagram, self.tree.key, key, width, height, marked)
        if not node:
            dashed = " The dashed box is the main finding." if marked else ""
            text.caption(
                f"{self.diagram.legend} These are the training rows.{dashed} Click a box to read it."
            )
            return
        segment = self.segments[node]
        check = segment_views.check_words(segment, self.study.outcome).removesuffix(".")
        text.caption(f"{segment.rule.brief}: {segment_views.rate_words(segment, self.segments)}. {check}.")


def show(html: Html) -> None:
    st.html(f"<style>{text.asset('findings.css')}</style>{html}")


def link(label: str, page: str, tab: str | None = None) -> None:
    """A link to the page, and the tab on it, that shows a finding in full."""
    if st.button(
        f":primary[{label}]",
        f"link.{label}",
        type="tertiary",
        icon=":material/arrow_forward:",
        icon_position="right",
    ):
        if tab:
            controls.set_view(f"{page}.tab", tab)
        st.switch_page(f"pages/{page}.py")
