"""A tree as rules, and as SQL."""

from collections.abc import Callable, Iterator

from core.conditions import Condition, Rule, merged
from core.data.schema import Schema
from core.export import sql
from core.tree.tree import Tree


def leaf_conditions(
    tree: Tree, schema: Schema, in_turn: bool = False
) -> Iterator[tuple[int, tuple[Condition, ...]]]:
    """Each leaf from left to right, with its conditions, one a column.

    `in_turn` leaves out those that hold anyway for a row that no earlier leaf has taken.
    """
    waiting: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while waiting:
        node, conditions = waiting.pop()
        if tree.is_leaf[node]:
            yield node, conditions
            continue
        split = tree.split(node)
        for place, child in reversed(list(enumerate(tree.children(node)))):
            is_implied = in_turn and place == split.n_children - 1
            added = () if is_implied else (split.condition(place, schema[split.column]),)
            waiting.append((child, merged((*conditions, *added))))


def case_sql(tree: Tree, schema: Schema, result: Callable[[int], str], writer: sql.Writer) -> str:
    """One expression that gives `result(leaf)`. It is flat, since databases limit how deep CASE may nest."""
    *leaves, (last, _) = leaf_conditions(tree, schema, in_turn=True)
    cases = [(Rule(conditions).write_sql(writer), result(leaf)) for leaf, conditions in leaves]
    return sql.first_match(cases, result(last))
