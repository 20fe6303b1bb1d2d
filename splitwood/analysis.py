"""`analyse`: what the Findings page shows, by the same code and defaults, with no server."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from core import methods, naming, wording
from core.analysis.fit import fit_in, remembering
from core.analysis.guessed_names import event_key, names_of
from core.analysis.study import Study, prepare
from core.data.preparing import Prepared, steps
from core.data.reading import Table
from core.data.roles import from_arguments
from core.errors import InputError
from core.findings.result import Findings
from core.questions.arguments import choice_from, target_for
from core.questions.difference.question import Difference
from core.questions.difference.sides import choice_from_argument
from splitwood.opening import Data, opened
from splitwood.result import Result


def analyse(
    data: Data,
    target: str | None = None,
    *,
    positive: object = None,
    columns: Mapping[str, str] | None = None,
    where: str | None = None,
    count: str | Literal[False] | None = None,
    weight: str | Literal[False] | None = None,
    unit: str | Sequence[str] | Literal[False] | None = None,
    time: str | Literal[False] | None = None,
    exposure: str | Literal[False] | None = None,
    duration: str | Sequence[str] | Literal[False] | None = None,
    horizon: float | None = None,
    compare: str | Sequence[object] | None = None,
    names: Mapping[str, Any] | None = None,
) -> Result:
    """`data` is the path of a table or a saved analysis, a DataFrame, or what `read_table` returns.

    `positive` is the class of interest.
    `columns` gives new columns their formulas, and `where` keeps some rows, both in SQL's syntax.
    A role is detected unless it is given as a column's name, or switched off with False. So is the question:
    `exposure` asks how often, and `duration`, or a start and an end date, how soon: by the time `horizon`.
    `compare` asks what makes the difference: a column of two values, `(column, first, second)` or `(column, date)`.
    `names` changes only words: `{"rows": "customers", "outcome": "churn", "verb": "left"}`, and by column
    `"columns"` and `"units"`, and by a group's `sql` `"groups"`.
    """
    analysis, frame, given = opened(data)
    notes, units = (given.notes, given.units) if isinstance(given, Table) else ([], {})
    added = [step.to_json() for step in steps.from_arguments(columns or {}, where)]
    analysis.choices = replace(analysis.choices, steps=analysis.choices.steps + added)
    prepared, question = (
        Prepared.of(frame, analysis.choices.preparation).frame,
        choice_from(exposure, duration),
    )
    if question and target is None and analysis.choices.target is None:
        target = target_for(prepared, question)
    if target is not None and (target := str(target)) != analysis.choices.target:
        if target not in prepared:
            raise InputError(f'The table has no column "{target}".')
        analysis.choices = replace(
            analysis.choices, target=target, task=None, positive=None, above=None, question=None
        )
    if positive is not None:
        analysis.choices = replace(analysis.choices, positive=wording.label(positive))
    roles = from_arguments(
        prepared.columns, analysis.choices.target, count=count, weight=weight, unit=unit, time=time
    )
    analysis.choices = replace(analysis.choices, roles=analysis.choices.roles | roles)
    if compare is not None and (exposure or duration):
        raise InputError("Ask one question at a time: give compare, an exposure or a duration.")
    if compare is not None:
        question = dict(choice_from_argument(compare))
    analysis.choices = replace(analysis.choices, question=question or analysis.choices.question)
    study = prepare(frame, analysis.choices)
    if positive is not None and not study.outcome.is_class:
        _require_classes(study)
    if horizon is not None:
        if study.asked.choice["kind"] != "survival":
            raise InputError("A horizon goes with a duration. Name its column with duration=.")
        analysis.choices = replace(
            analysis.choices, question={**study.asked.choice, "horizon": float(horizon)}
        )
        study = prepare(frame, analysis.choices)
    analysis.names = naming.merged(analysis.names, _given_names({} if names is None else names, study))
    cache = remembering()
    tree, boosting = (fit_in(analysis, methods.quick(name), study, cache) for name in ("tree", "boosting"))
    found = Findings(tree, boosting)
    return Result(analysis, notes, found, names_of(analysis, study, units), given, frame)


def _require_classes(study: Study) -> None:
    """For an outcome that is modelled as a number: only a difference between two shares has a class of interest."""
    question = study.outcome.recast
    if not (isinstance(question, Difference) and question.is_share):
        raise InputError(
            f'"{study.target}" is not explained as classes here, so it has no class of interest.'
        )


def _given_names(names: Mapping[str, Any], study: Study) -> dict[str, Any]:
    """As an analysis keeps them, where the outcome's are filed under its column or its class."""
    given, outcome = dict(names) if isinstance(names, Mapping) else {"": names}, study.outcome
    event = event_key(outcome)
    own = {
        part: {event or outcome.question.name: given.pop(argument)}
        for argument, part in (("outcome", "outcomes" if event else "columns"), ("verb", "verbs"))
        if argument in given
    }
    if not (naming.is_given(given) and naming.is_given(own)):
        raise InputError(
            'names takes a short text for "rows", "outcome" and "verb", and a dict of them for "columns", '
            '"units" and "groups".'
        )
    for column in [*given.get("columns", ()), *given.get("units", ())]:
        if column not in study.frame and column not in study.prepared.frame:
            raise InputError(f'The table has no column "{column}".')
    return naming.merged(given, own)
