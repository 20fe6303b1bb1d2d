"""What the tree pages work out about a fit, each cached under it."""

from core.arrays import Ints
from core.data.dataset import Dataset
from core.methods.cart.branches import node_candidates
from core.methods.cart.stability import Stability, split_stability
from core.tree.grow.grower import Candidate
from core.tree.inspect import nodes
from core.tree.inspect.segments import Segments
from ui.shell import fits
from ui.shell.fits import Fit
from views.tree.diagram import TreeDiagram


def automatic(fit: Fit) -> Fit:
    """The tree that these settings give without any edit."""
    return fits.fit("tree", fit.study, fit.settings)


def segments(fit: Fit) -> Segments:
    study = fit.study
    return fit.shared(("segments",), lambda _: Segments.of(fit.model.tree, study.data, study.plan.held_out))


def diagram(fit: Fit) -> TreeDiagram:
    """With what the leaves predict, or for a recast question with the groups' plain figures."""
    model = fit.model
    return (
        TreeDiagram.of(segments(fit))
        if model.outcome.recast
        else TreeDiagram(model.tree, model.schema, model.outcome)
    )


def standout(fit: Fit) -> list[int]:
    """The node that the opening sentence is about, if it is about one."""
    best = segments(fit).standout() if len(fit.model.tree) > 1 else None
    return [best.node] if best else []


def stability(fit: Fit, most_splits: int = 7) -> list[Stability]:
    return fit.result(
        ("stability", most_splits),
        lambda progress: split_stability(fit.model, fit.study.data, progress, most_splits),
        "Resampling the rows",
    )


def leaves(fit: Fit) -> Ints:
    """The leaf of each row."""
    return fit.shared(("leaves",), lambda _: fit.model.tree.apply(fit.study.data.X))


def rows(fit: Fit, node: int) -> Dataset:
    """A node's rows, or a sample of them."""
    reached = leaves(fit)
    return fit.shared(
        ("rows", node), lambda _: nodes.node_rows(fit.model.tree, node, fit.study.data, reached)
    )


def candidates(fit: Fit, node: int) -> list[Candidate]:
    own = rows(fit, node)
    return fit.result(
        ("candidates", node), lambda _: node_candidates(fit.model.recipe, own), "Trying each column"
    )


def leading_columns(fit: Fit) -> list[int]:
    """The columns that the tree gains most from, and after them those that a fuller one would."""
    trees = [fit.model.tree, *([] if fit.is_opening else [fit.fitted.path.tree])]

    def ranked(_: object) -> list[int]:
        uses = [use for tree in trees for use in nodes.column_uses(tree, fit.study.schema)]
        return list(dict.fromkeys(use.column.index for use in uses))

    return fit.result(("by gain",), ranked)
