"""What `analyse` returns: the findings as plain values, and their plans, reports and files."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, wraps
from os import PathLike
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import pandas as pd

from core import naming, wording
from core.act import kept
from core.act.candidates import Candidates
from core.act.decision import decided, require_classes
from core.act.plan import ActionPlan
from core.act.terms import Costs, Terms
from core.analysis import Analysis, Source, saved, stored_table
from core.data.reading import Table, read_like
from core.errors import InputError
from core.findings import drivers as ranked
from core.findings.result import MOST_DIRECTIONS, ONE_TREE, Findings
from core.methods.cart import TreeModel
from core.model import Model
from core.questions.difference.breakdown import Part
from core.questions.difference.gap import Gap, Ranged
from core.questions.difference.question import Difference
from core.tree.inspect.segments import Segments
from core.validation.metrics import Score
from splitwood.opening import Data, opened, source_of
from splitwood.plan import Plan
from views.findings import drivers, sections
from views.markup import tag
from views.questions.difference import parts_of
from views.report import files
from views.report.document import document
from views.report.outline import report_of

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Driver:
    column: str
    shared_with: list[str]
    """The columns that carry the same information."""
    _worded: Callable[[], str] = field(repr=False, compare=False)

    @property
    def text(self) -> str:
        return self._worded()


@dataclass(frozen=True)
class Group:
    text: str
    sql: str
    n_rows: int
    value: float
    """The plain figure of all its rows, such as the share of the class of interest or the mean outcome."""
    low: float
    high: float
    """A 95% interval that allows for the group's having been picked."""


@dataclass(frozen=True)
class Comparison:
    value: float
    """Treated less control, or later less earlier."""
    low: float
    high: float
    sides: tuple[str, str]
    adjusted: Ranged | None
    """Among rows that are alike, where the sides are not."""


def _named(
    method: Callable[Concatenate["Result", Arguments], Value],
) -> Callable[Concatenate["Result", Arguments], Value]:
    """For whatever words a result: its names are in force meanwhile."""

    @wraps(method)
    def with_names(result: "Result", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        with naming.using(result._names):
            return method(result, *args, **kwargs)

    return with_names


@dataclass(frozen=True, eq=False)
class Result:
    """Each part is worked out when first asked for."""

    _analysis: Analysis = field(repr=False)
    _notes: list[str] = field(repr=False)
    _found: Findings = field(repr=False)
    _names: naming.Names = field(repr=False)
    _given: Table | pd.Index = field(repr=False)
    """The table as it was read, or the index of the DataFrame that was given."""
    _frame: pd.DataFrame = field(repr=False)
    """Before any step."""

    @property
    def target(self) -> str:
        return self._found.study.target

    @property
    @_named
    def headline(self) -> str:
        return " ".join(sections.headline(self._found)).strip()

    @property
    def roles(self) -> dict[str, str | list[str]]:
        """The column of each role in force. A unit with no column of its own has those that its rows agree on."""
        return self._found.study.roles.in_force()

    @property
    def has_pattern(self) -> bool:
        return self._found.has_pattern

    @cached_property
    @_named
    def drivers(self) -> list[Driver]:
        """The columns that matter beyond chance, the strongest first."""
        found = self._found
        return [
            Driver(
                each.column.name,
                [twin.name for twin in each.twins],
                naming.carried(partial(_text, found, each)),
            )
            for each in found.drivers
        ]

    @property
    @_named
    def cautions(self) -> list[str]:
        """What qualifies the findings, a suspected leak first."""
        points = sections.caution_points(self._found)
        return [*points.serious, *points.items]

    @property
    def tree(self) -> TreeModel:
        """The opening tree, or a saved analysis's own. With no pattern it has no split."""
        return self._found.tree if self.has_pattern else self._found.tree_fit.model

    @cached_property
    @_named
    def groups(self) -> list[Group]:
        """The tree's leaves, from the highest figure down."""
        leaves = Segments.of(self.tree.tree, self._found.study.data).leaves()
        return [Group(s.rule.text, s.rule.sql, s.n_rows, s.rate, s.low, s.high) for s in leaves]

    @cached_property
    def difference(self) -> Comparison | None:
        """Between the two sides of `compare`, if it was given."""
        data = self._found.study.data
        if not isinstance(question := data.outcome.recast, Difference):
            return None
        return Comparison(*Gap.of(question.plain(data)).ranged, question.sides.names, question.adjusted(data))

    @cached_property
    @_named
    def breakdown(self) -> list[Part]:
        """With `compare`: groups whose mix and rate add up to the difference, the largest first."""
        return parts_of(self._found) if self.difference else []

    @property
    def score(self) -> Score:
        """The share of guessing's squared error that is removed on unseen rows.

        For how often it is the share of the Poisson deviance, and for how soon the concordance.
        """
        judged = self._found.evaluations[self._found.judged_by]
        return judged.scores[0] if self._found.study.outcome.recast else judged.skill

    @property
    def model(self) -> Model:
        """The model that `score` is about, fitted to all rows: gradient boosting, or else the tree."""
        found = self._found
        fit = found.tree_fit if found.judged_by == ONE_TREE else found.boosting_fit
        return decided(fit.model, kept.decision_of(self._analysis, found.study))

    def plan(
        self,
        cost: float | None = None,
        gain: float | str | tuple[str, float] | None = None,
        budget: float | None = None,
        *,
        success: float | None = None,
        data: Data | None = None,
        among: str | None = None,
        model: str | None = None,
        fewer: bool | None = None,
        costs: Costs | pd.DataFrame | None = None,
        currency: str | None = None,
    ) -> Plan:
        """Whom to act on, in this table or in a second one, `data`. A report then includes the plan for this table.

        `gain` is what a success is worth: a number, a column, or `(column, factor)`. Without `cost` and `gain`,
        the last plan's terms hold, or a saved analysis's. docs/act.md describes the rest.
        """
        analysis, tree, study = self._analysis, self._found.tree_fit, self._found.study
        is_new = cost is not None or gain is not None
        terms = Terms() if is_new else kept.terms_of(analysis, study) or kept.example_terms(study)
        worth = (gain, 1) if isinstance(gain, str) else gain
        value, factor = worth if isinstance(worth, tuple) and len(worth) == 2 else (None, worth)
        given: dict[str, Any] = {
            "cost": cost,
            "gain": factor,
            "value": value,
            "budget": budget,
            "success": success,
        }
        given |= {"among": among, "model": model, "fewer": fewer, "currency": currency}
        given["costs"] = costs.to_dict("index") if isinstance(costs, pd.DataFrame) else costs
        terms = replace(terms, **{name: each for name, each in given.items() if each is not None})
        if costs is not None:
            require_classes(study.outcome, terms.costs or {})
        if data is None:
            plan = kept.plan_with(
                tree, analysis, terms, None if isinstance(self._given, Table) else self._given
            )
        else:
            predictor, frame = kept.predictor_for(tree, analysis, terms), self._second_table(data)
            rows = Candidates.of_table(study, predictor.model.estimate, frame, frame, terms.value)
            plan = ActionPlan(terms, predictor, rows)
        kept.keep_terms(analysis, study, terms)
        return Plan(plan, lambda: Segments.of(self.tree.tree, study.data), self._names)

    def _second_table(self, data: Data) -> pd.DataFrame:
        """A file is read as the first was."""
        if isinstance(data, pd.DataFrame):
            return opened(data)[1].set_axis(data.index)
        if isinstance(data, Table) or not isinstance(self._given, Table):
            return opened(data)[1]
        source = source_of(data)
        return read_like(self._given, source.raw, source.name)[0].frame

    @_named
    def html(self) -> str:
        """The report, as one page that needs nothing else."""
        return document(report_of(self._found, self._analysis, self._notes))

    @_named
    def save(self, path: str | PathLike[str], template: str | PathLike[str] | None = None) -> None:
        """Write the report (.html), its slides (.pptx), a workbook (.xlsx) or the analysis (.splitwood).

        `template` is a PowerPoint file whose look the slides take.
        """
        file = Path(path)
        kind = file.suffix.lower()
        report = partial(report_of, self._found, self._analysis, self._notes)
        writers: dict[str, Callable[[], bytes]] = {
            ".html": lambda: self.html().encode(),
            ".pptx": lambda: files.slides(report(), None if template is None else source_of(template).raw),
            ".xlsx": lambda: files.workbook_writer(self._found, report())(),
            f".{saved.EXTENSION}": self._saved,
        }
        if kind not in writers:
            raise InputError(f'"{file.name}" must end in {wording.listing(list(writers), "or")}.')
        if template is not None and kind != ".pptx":
            raise InputError("A template goes with slides: give a name that ends in .pptx.")
        if template is not None and file.resolve() == Path(template).resolve():
            raise InputError(f'"{file.name}" is the template, which this would overwrite. Give another name.')
        file.write_bytes(writers[kind]())

    def _saved(self) -> bytes:
        analysis, table = self._analysis.copy(), self._given
        # Named outright: a later Splitwood might suggest another outcome.
        analysis.choices = replace(analysis.choices, target=self.target)
        if not isinstance(table, Table):
            table = stored_table.of_frame(self._frame)
        if not analysis.source.raw:
            analysis.source = Source("table.parquet", table.frame.to_parquet())
        return saved.save(analysis, table)

    def __repr__(self) -> str:
        points = [f"- {driver.text}" for driver in self.drivers[:MOST_DIRECTIONS]]
        return "\n".join([self.headline, *points, *(f"Caution: {each}" for each in self.cautions)])

    def _repr_html_(self) -> str:
        """For Jupyter. A frame keeps the report's styles and the notebook's apart."""
        style = "width:100%;height:720px;border:0"
        return tag("iframe", sandbox="allow-scripts", srcdoc=self.html(), style=style)


def _text(found: Findings, driver: ranked.Driver) -> str:
    direction = found.direction_of(driver)
    return (
        drivers.direction_sentence(direction) if direction else f"{driver.column.name} matters beyond chance."
    )
