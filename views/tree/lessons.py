"""The pictures of the tree's demonstrations."""

from core.data.dataset import Dataset
from core.explain.plane import Plane
from core.methods.cart import TreeModel
from core.methods.cart.lessons import Trial
from core.model import Model
from core.tree.inspect.nodes import GainCurve
from core.tree.inspect.partition import Partition
from core.validation.metrics import Score
from views.charts import figures, palette, surface
from views.charts.figure import Figure
from views.charts.pair import Panel
from views.tree import node, partition
from views.tree.diagram import TreeDiagram


def scored_panel(name: str, plane: Plane, model: Model, dots: Dataset, score: Score) -> Panel:
    traces = [*surface.row_traces(plane, dots), surface.fit_trace(plane, plane.surface(model.estimate), dots)]
    return Panel(f"<b>{name}</b>: {score.label.lower()} {score.show(score.value)}", traces)


def whole_partition(model: TreeModel, data: Dataset, height: int) -> Figure:
    """For a table of one or two predictors."""
    plane = Plane.through(data, range(len(data.schema)))
    diagram = TreeDiagram(model.tree, model.schema, model.outcome)
    return partition.figure(model, Partition.of(model.tree, data.schema, plane), data, diagram, height)


def staircase_figure(trial: Trial) -> Figure:
    line = {"color": palette.ACCENT, "width": 3, "dash": palette.DASHED}
    diagonal = {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": line}
    return whole_partition(trial.model, trial.data, 440).with_layout(shapes=[diagonal])


def chequerboard_gain_figure(whole: GainCurve, half: GainCurve) -> Figure:
    traces = [
        node.gain_trace(whole, "As the first split", palette.PINK),
        node.gain_trace(half, "After X1 is cut at zero"),
    ]
    yaxis = {"title": {"text": "Gain"}, "tickformat": ".0%"}
    return figures.figure(traces, 400, xaxis={"title": {"text": "Cut of X2"}}, yaxis=yaxis)
