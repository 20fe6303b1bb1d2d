"""A ranking of methods as sentences, charts and a table."""

from typing import Any

import numpy as np
import pandas as pd

from core import wording
from core.compare.ranking import READABLE_PARTS, Ranking, Standing
from core.compare.trials import LAST_TIME
from views import phrases
from views.charts import figures, palette
from views.charts.figure import Figure

VERDICTS = {
    "best": "Best score",
    "level": "As good as the best",
    "behind": "Clearly behind the best",
    "erratic": "Behind, through a few large misses",
}
_ACHIEVEMENTS = {
    "Variation explained": "explains {} of the variation",
    "Deviance explained": "explains {} of the deviance",
    "Error removed": "removes {} of the error of guessing",
    "Predicted right": "is right {} of the time",
    "Concordance": "puts {} of pairs in the right order",
    "Average miss": "misses by {} on average",
}
_STYLES = {
    "best": (palette.ACCENT, "diamond"),
    "level": (palette.ACCENT, "circle"),
    "behind": (palette.GREY, "circle-open"),
    "erratic": (palette.AMBER, "x"),
}


def finding(ranking: Ranking, outcome_name: str) -> tuple[str, str]:
    best, chosen, readable = ranking.best, ranking.recommended, ranking.best_readable
    guess = '"the same as last time"' if chosen.trial.method is LAST_TIME else "guessing"
    if (
        chosen.is_guessing
        and not best.is_guessing
        and best.score.is_share
        and best.score.low > best.score.baseline
    ):
        does = _ACHIEVEMENTS[best.score.label].format(_value(best))
        rest = f"{best.title} does best: it {does}. Among so many methods, a lead of that size could be luck."
        return f"No method is far enough ahead of {guess} to recommend.", f"{rest} {phrases.SEE_FINDINGS}"
    if chosen.is_guessing:
        return f"No method predicts {outcome_name} clearly better than {guess}.", phrases.SEE_FINDINGS
    does = _ACHIEVEMENTS[best.score.label].format(_value(chosen))
    rest = f"It {does}, with {size_words(chosen)}."
    if chosen is best:
        lead = f"{best.title} predicts {outcome_name} best, and nothing simpler matches it."
    else:
        lead = f"{chosen.title} is the simplest that is as good as the best."
        rest += f" The lead of {best.title} ({_value(best)}, {size_words(best)}) may be chance."
    if chosen.parts > READABLE_PARTS and readable:
        rest += f" The best that people can read is {readable.title} ({_value(readable)}, {size_words(readable)})."
    return lead, rest


def size_words(standing: Standing) -> str:
    number, parts = standing.trial.size
    return f"{number:,} {parts}" if not standing.is_guessing else "none"


def gap_words(standing: Standing) -> str:
    """How far behind the best, with the noise in that."""
    if standing.verdict == "best":
        return ""
    if standing.score.is_share:
        return f"{100 * standing.gap:,.1f} ± {100 * standing.margin:,.1f} points"
    return f"{wording.number(standing.gap)} ± {wording.number(standing.margin, 2)}"


def ranking_figure(ranking: Ranking, waiting: list[str]) -> Figure:
    """Each score with its interval, beside its size and time. Methods still `waiting` hold their rows open."""
    standings, span = ranking.standings, score_range(ranking)
    traces = []
    for verdict, name in VERDICTS.items():
        shown = {place: each for place, each in enumerate(standings) if each.verdict == verdict}
        value, low, high = (
            np.clip([getattr(each.score, end) for each in shown.values()], *span)
            for end in ("value", "low", "high")
        )
        whiskers = {
            "array": high - value,
            "arrayminus": value - low,
            "color": _STYLES[verdict][0],
            "width": 0,
        }
        traces.append(
            dots(list(shown.values()), verdict)
            | {"x": value, "y": list(shown), "error_x": whiskers, "name": name}
        )
    columns = {
        "Score": (0.63, [_value(each) for each in standings]),
        "Size": (0.84, [size_words(each) for each in standings]),
        "Fit time": (0.99, [_time(each.trial.seconds) for each in standings]),
    }
    cell = {"xref": "paper", "xanchor": "right", "showarrow": False}
    cells = [
        cell | {"x": x, "y": place, "text": text}
        for x, texts in columns.values()
        for place, text in enumerate(texts)
    ]
    heads = [cell | {"x": x, "y": -0.8, "text": f"<b>{name}</b>"} for name, (x, _) in columns.items()]
    pending = [
        cell | {"x": 0.63, "y": place, "text": "to come", "font": {"color": palette.GREY}}
        for place in range(len(standings), len(standings) + len(waiting))
    ]
    rows = figures.named_rows([*(each.title for each in standings), *waiting]) | {
        "range": [len(standings) + len(waiting) - 0.4, -1.2]
    }
    shapes = []
    if not waiting:
        place = standings.index(ranking.recommended)
        band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": place - 0.46, "y1": place + 0.46}
        shapes.append(band | shading(0.12))
    return figures.figure(
        traces,
        130 + 34 * (len(standings) + len(waiting)),
        xaxis=score_axis(ranking) | {"domain": [0, 0.54], "showgrid": True},
        yaxis=rows | {"tickfont": {"size": 14}},
        annotations=[*heads, *cells, *pending],
        shapes=shapes,
        showlegend=True,
    )


def table(ranking: Ranking) -> pd.DataFrame:
    """Every figure, as text."""
    rows = []
    for each in ranking.standings:
        score = each.score
        others = {
            other.label: other.show(other.value) for other in each.trial.scores if other.label != score.label
        }
        rows.append(
            {
                "Method": each.title,
                score.label: _value(each),
                "Likely range": phrases.span(score.low, score.high, score.show),
                "Behind the best by": gap_words(each),
                "Verdict": VERDICTS[each.verdict],
                **others,
                "Size": size_words(each),
                "Fit time": _time(each.trial.seconds),
            }
        )
    return pd.DataFrame(rows)


def _value(standing: Standing) -> str:
    return standing.score.show(standing.score.value)


def _time(seconds: float) -> str:
    return f"{wording.number(seconds, 2)} s" if seconds >= 0.01 else "under 0.01 s"


def dots(standings: list[Standing], verdict: str) -> dict[str, Any]:
    colour, symbol = _STYLES[verdict]
    texts = [
        f"{each.title}: {_value(each)}" + (f"<br>behind by {gap_words(each)}" if gap_words(each) else "")
        for each in standings
    ]
    marker = {"color": colour, "symbol": symbol, "size": 12, "line": {"width": 2 * (verdict == "behind")}}
    return {"type": "scatter", "mode": "markers", "marker": marker, "hoverinfo": "text", "hovertext": texts}


def shading(opacity: float) -> dict[str, Any]:
    return {"fillcolor": palette.tint(palette.ACCENT, opacity), "line": {"width": 0}, "layer": "below"}


def score_range(ranking: Ranking) -> tuple[float, float]:
    """It reaches a little past guessing, so that one wild model cannot squeeze the others together."""
    scores = [each.score for each in ranking.standings]
    low, high = min(score.low for score in scores), max(score.high for score in scores)
    best = ranking.best.score
    if best.is_share:
        return max(low, best.baseline - max(best.high - best.baseline, 0.5)), high
    return low, min(high, 2 * best.baseline)


def score_axis(ranking: Ranking) -> dict[str, Any]:
    """Better is always to the right, or up."""
    score, (low, high) = ranking.best.score, score_range(ranking)
    pad = (high - low) / 25 or 0.05
    if score.is_share:
        return {"title": {"text": score.label}, "tickformat": ".1~%", "range": [low - pad, high + pad]}
    title = f"{score.label} (less is better)"
    return {"title": {"text": title}, "tickformat": figures.NUMBERS, "range": [high + pad, low - pad]}
