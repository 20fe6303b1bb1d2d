"""The pruning path in pictures and words."""

from typing import Any

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats, Ints
from core.data.outcome import Outcome
from core.methods.cart import PruningPath, TreeModel
from core.methods.cart.curves import Contest, Errors
from views import phrases
from views.charts import figures, grid, margins, palette
from views.charts.figure import Figure, Trace
from views.tree import words as tree_words

AXES = {"leaves": "Leaves", "alpha": "Price per leaf"}
_MOST_TICKS = 6


def _error_name(outcome: Outcome, risk: str) -> str:
    if risk == "misclassification":
        return "Predicted wrong"
    if risk == "deviance":
        return "Error (Poisson deviance)"
    return "Error (Brier score)" if outcome.is_class else "Error (squared miss)"


def _groups(n_leaves: int) -> str:
    return wording.count(n_leaves, "leaf", "leaves")


def finding(path: PruningPath) -> tuple[str, str]:
    grown = _groups(path.tree.n_leaves)
    if len(path) == 1:
        return "There is nothing to prune.", "No split lowers the error, even on the rows that it is made on."
    if path.cv is None:
        return (
            f"The tree was grown to {grown}.",
            "Pruning is turned off in its settings, so no size is recommended.",
        )
    simple, best, loss = path.one_se_step, path.least_error_step, path.cv[0]
    if path.leaves[simple] == 1:
        rest = f"Of the {grown} grown, none of the splits clearly helps on rows set aside to test it."
        if len(path.lines.columns):
            return "One linear regression is enough.", rest
        if path.risk == "misclassification":
            return "No split gets more classes right.", f"{rest} Pruning by impurity may keep some."
        return "Pruning keeps no split.", f"{rest} {phrases.SEE_FINDINGS}"
    # The path starts after the splits that gain nothing.
    which = "that were grown" if path.leaves[0] == path.tree.n_leaves else "that the useful splits make"
    lead = f"{path.leaves[simple]:,} groups (leaves) are enough, of the {path.leaves[0]:,} {which}."
    rest = "No other size does better on rows set aside to test it."
    if best != simple:
        rest = (
            f"On rows set aside to test each size, {path.leaves[best]:,} do best, but the gain may be chance."
        )
    if loss[simple] and loss[0] > 1.005 * loss[simple]:
        pruned, unpruned = (wording.number(loss[step], 4) for step in (simple, 0))
        rest += f" Left unpruned, its error rises from {pruned} to {unpruned}."
    return lead, rest


def link_sentence(model: TreeModel, links: list[int]) -> str:
    """What the next step along the path removes."""
    if not links or model.step is None:
        return "Only the root is left."
    split = tree_words.split_words(model.tree.split(links[0]), model.schema)
    others = f", with {wording.count(len(links) - 1, 'other')} just as weak" if len(links) > 1 else ""
    price = wording.number(model.path.alphas[model.step + 1])
    saving = f"It saves {price} per leaf on the rows that it was made on."
    return f"Next to go (dashed, if in view): the split “{split}”{others}. {saving}"


def _log_axis(title: str, values: Floats | Ints) -> dict[str, Any]:
    """Plotly's own log ticks are bare digits between the powers of ten."""
    powers = 10.0 ** np.arange(np.floor(np.log10(values.min())), np.log10(values.max()) + 1)
    for multiples in ([1, 2, 3, 5], [1, 2, 5], [1, 3], [1]):
        ticks = np.outer(powers, multiples).ravel()
        ticks = ticks[(ticks >= values.min()) & (ticks <= values.max())]
        if len(ticks) <= _MOST_TICKS + 2:
            break
    ticks = ticks[:: len(ticks) // (_MOST_TICKS + 3) + 1]
    labels = [wording.number(tick) for tick in ticks]
    return {
        "type": "log",
        "title": {"text": title, "standoff": 6},
        "tickvals": ticks,
        "ticktext": labels,
        "fixedrange": True,
    }


def _line(x: Any, y: Floats, name: str, colour: str, **more: Any) -> dict[str, Any]:
    trace = figures.line(x, y, palette.stroke(colour) | {"width": 2}, name=name)
    return trace | {"hovertemplate": "%{y:,.4~r}", **more}


def path_figure(
    path: PruningPath,
    errors: Errors,
    steps: Ints,
    step: int,
    across: str,
    outcome: Outcome,
    rows: str,
    height: int = 280,
) -> Figure:
    """The errors at `steps`, with `step` marked. Each point's `customdata` is its number of leaves."""
    # Alpha 0 has no place on a log axis, so the unpruned tree stands just before the first real price.
    places = path.leaves if across == "leaves" else np.maximum(path.alphas, path.alphas[1] / 2)
    x = places[steps]
    # Only markers can be clicked, and a click goes to whichever line is nearest.
    sizes = {"customdata": path.leaves[steps].tolist(), "mode": "lines+markers", "marker": {"size": 3}}
    traces = [_line(x, errors.training[steps], "Its own rows", palette.TRAINING, **sizes)]
    shapes = [figures.upright(places[step], color=palette.ACCENT, width=2)]
    if path.cv is not None:
        loss, error = path.cv
        band = {"fill": "toself", "fillcolor": palette.tint(palette.VALIDATION, 0.18), "mode": "none"}
        edge = np.concatenate([(loss + error)[steps], (loss - error)[steps][::-1]])
        traces.append({"type": "scatter", "x": np.append(x, x[::-1]), "y": edge, **band, **figures.SILENT})
        traces.append(_line(x, loss[steps], "Cross-validated", palette.VALIDATION, **sizes))
        bar = loss[path.least_error_step] + error[path.least_error_step]
        dotted = {"color": palette.VALIDATION, "width": 1, "dash": "dot"}
        shapes.append(
            {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": bar, "y1": bar, "line": dotted}
        )
    if errors.unseen is not None:
        traces.append(_line(x, errors.unseen[steps], rows.capitalize(), palette.HELD_OUT, **sizes))
    drawn, labels = np.concatenate([trace["y"] for trace in traces]), list[dict[str, Any]]()
    if path.cv is not None:
        markers, labels = _marks(path, places, path.cv[0], drawn)
        traces.append(markers)
    title = "Leaves" if across == "leaves" else "Price per leaf (alpha)"
    xaxis = _log_axis(title, x) | {"hoverformat": ",.6~r"}
    return figures.figure(
        traces,
        height,
        hovermode="x unified",
        hoverdistance=-1,
        dragmode=False,
        shapes=shapes,
        annotations=labels,
        legend=grid.LEGEND_FROM_THE_EDGE,
        **margins.fixed(xaxis, error_axis(outcome, drawn, path.risk), top=52),
    )


def error_axis(outcome: Outcome, losses: Any, risk: str = "impurity") -> dict[str, Any]:
    ticks = margins.worded_ticks(np.min(losses), np.max(losses), is_share=risk == "misclassification")
    return {"title": {"text": _error_name(outcome, risk)}, "fixedrange": True, **ticks}


def _marks(
    path: PruningPath, places: Floats | Ints, loss: Floats, drawn: Floats
) -> tuple[Trace, list[dict[str, Any]]]:
    """Markers at the two recommended sizes, and labels with lines to them. `drawn` has every error in view."""
    steps = [path.one_se_step, path.least_error_step]
    x, y = np.log10(places[steps]), loss[steps]
    # The labels stand towards the middle, and that of the inner marker is nearer, so their lines do not cross.
    is_on_right = x.mean() > np.log10(places[[0, -1]]).mean()
    rise = 1 if y[0] - drawn.min() > 0.6 * np.ptp(drawn) else -1
    inner = int(x.argmin() if is_on_right else x.argmax())
    line = {
        "ax": 0,
        "arrowhead": 0,
        "arrowwidth": 1,
        "arrowcolor": palette.GREY,
        "standoff": 6,
    }
    labels = [
        {"text": name, "x": x[k], "y": y[k], "ay": rise * (30 if k == inner else 50), **line}
        | {"xanchor": "right" if is_on_right else "left"}
        for k, name in enumerate(("Enough", "Least error"))
    ]
    marker = {"symbol": ["star", "diamond"], "size": 12, "color": palette.VALIDATION}
    markers = {"type": "scatter", "mode": "markers", "x": places[steps], "y": y, "marker": marker}
    return markers | figures.SILENT, labels


def path_table(path: PruningPath, errors: Errors, rows: str, steps: Any = slice(None)) -> pd.DataFrame:
    """The smallest tree first."""
    table = {
        "Leaves": path.leaves,
        "Price per leaf (alpha)": path.alphas,
        "Error on its own rows": errors.training,
    }
    if path.cv is not None:
        table |= {"Cross-validated error": path.cv[0], "Its standard error": path.cv[1]}
    if errors.unseen is not None:
        table[f"Error on {rows}"] = errors.unseen
    return pd.DataFrame(table).iloc[steps].iloc[::-1]


def contest_sentence(contest: Contest, rows: str) -> str:
    (pruned, stopped), (loss, stopped_loss) = (
        contest.leaves[:, contest.chosen],
        contest.losses[:, contest.chosen],
    )
    words = f"At the price per leaf that cross-validation picks, pruning keeps {_groups(pruned)}"
    if stopped == pruned:
        return f"{words}, and stopping early gives the same tree: here no weak split hides a strong one."
    return (
        f"{words}. Stopping early ends at {stopped:,}, because it never looks past a weak split. Its error on {rows} "
        f"is {wording.number(stopped_loss)}, against {wording.number(loss)} with pruning."
    )


def contest_figure(contest: Contest, outcome: Outcome, risk: str) -> Figure:
    names, colours = ("Grow, then prune", "Stop early"), (palette.ACCENT, palette.PINK)
    hover = {"hovertemplate": "%{y:,.4~r}, leaves: %{customdata:,}"}
    traces = [
        _line(contest.alphas, losses, name, colour, customdata=leaves, **hover)
        for losses, leaves, name, colour in zip(contest.losses, contest.leaves, names, colours, strict=True)
    ]
    traces[0]["line"]["width"] = 5
    return figures.figure(
        traces,
        340,
        hovermode="x unified",
        shapes=[figures.upright(contest.alphas[contest.chosen], color=palette.GREY, width=2)],
        xaxis=_log_axis("Price per leaf (alpha): the higher, the smaller the tree", contest.alphas),
        yaxis=error_axis(outcome, contest.losses, risk),
    )
