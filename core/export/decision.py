"""`Outcome.decide` in SQL, for a model that scores the classes."""

import math
from collections.abc import Sequence

from core.act.decision import DecidedOutcome, cost_matrix
from core.data.outcome import Outcome
from core.export import sql


def class_sql(outcome: Outcome, scores: Sequence[str], writer: sql.Writer, odds: str = "EXP({})") -> str:
    """Of two classes, the one score is the second's log-odds. `odds` makes a score proportional to its chance."""
    decision = outcome.decision if isinstance(outcome, DecidedOutcome) else None
    labels, own = list(map(writer.literal, outcome.classes)), outcome.positive
    weights = [odds.format(score) for score in scores] if scores[1:] else ["1e0", f"EXP({scores[0]})"]
    if decision is None:
        if scores[1:]:
            return writer.highest(outcome.classes, scores)
        return f"CASE WHEN {scores[0]} > 0 THEN {labels[1]} ELSE {labels[0]} END"
    if (cutoff := decision.cutoff) is None:
        # Counted from each true class's worst decision, the savings are mostly zero, and the query stays short.
        costs = cost_matrix(outcome, decision.costs or {})
        savings = [
            [f"{sql.real(saved)} * {weight}" for saved, weight in zip(column, weights, strict=True) if saved]
            for column in (costs.max(axis=1, keepdims=True) - costs).T
        ]
        return writer.highest(outcome.classes, [f"({sql.total(terms or ['0e0'])})" for terms in savings])
    others = [place for place in range(outcome.width) if place != own]
    if others[1:]:
        rest = sql.total([weights[place] for place in others])
        test = f"{sql.real(1 - cutoff)} * {weights[own]} > {sql.real(cutoff)} * ({rest})"
        otherwise = writer.highest([outcome.classes[k] for k in others], [scores[k] for k in others])
    else:
        bar = math.log(cutoff / (1 - cutoff)) if 0 < cutoff < 1 else math.copysign(1e30, cutoff - 0.5)
        test = f"{scores[0]} > {sql.real(bar)}" if own else f"{scores[0]} < {sql.real(-bar)}"
        otherwise = labels[others[0]]
    return f"CASE WHEN {test} THEN {labels[own]} ELSE {otherwise} END"
