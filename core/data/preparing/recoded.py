"""Formulas see columns as the models do: a missing code is NULL, and the spellings of a level are one."""

from collections.abc import Mapping
from functools import cache

from core.data.preparing.nodes import Node, case, constant, null, predicate
from core.data.recoding import Recoding


def recoded(node: Node, recodings: Mapping[str, Recoding]) -> Node:
    @cache
    def rewrite(each: Node) -> Node:
        if each.op == "column":
            return _column(each, recodings.get(each.value, Recoding()))
        return Node(each.op, each.type, tuple(map(rewrite, each.args)), each.value) if each.columns else each

    return rewrite(node)


def _column(column: Node, recoding: Recoding) -> Node:
    pairs = [(constant(code), null(column.type)) for code in recoding.missing_codes]
    pairs += [(constant(written), constant(level)) for written, level in recoding.spellings]
    cases = [part for old, new in pairs for part in (predicate("=", column, old), new)]
    return case(*cases, column) if cases else column
