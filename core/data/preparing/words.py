"""A filter as an analyst would say it. What has no plain wording stays as its formula."""

from core import wording
from core.data.preparing.nodes import Node

_PHRASES = {
    "=": "{}",
    "<>": "not {}",
    "<": "under {}",
    "<=": "{} or less",
    ">": "over {}",
    ">=": "{} or more",
}
_DATE_PHRASES = {"<": "before {}", ">=": "{} or later"}


def condition_words(node: Node, formula: str) -> str:
    return _words(node) or " ".join(formula.split())


def _words(node: Node, within: str | None = None) -> str | None:
    if node.op in ("and", "or"):
        parts = [_words(arg, node.op) for arg in node.args]
        if not all(parts):
            return None
        joined = f" {node.op} ".join(filter(None, parts))
        return f"({joined})" if within not in (None, node.op) else joined
    negated = node.op == "not"
    test = node.args[0] if negated else node
    if not test.args or (column := test.args[0]).op != "column":
        return None
    if test.op == "is_null":
        return f"{column.value} is {'not ' * negated}missing"
    if test.op == "in":
        return (
            f"{column.value} is {'not ' * negated}{wording.listing(list(map(_shown, test.value)), 'or', 8)}"
        )
    if negated or test.op not in _PHRASES or (other := test.args[1]).op != "constant" or other.value is None:
        return None
    phrase = (_DATE_PHRASES if column.type == "date" else _PHRASES)[test.op]
    return f"{column.value} is {phrase.format(_shown(other.value))}"


def _shown(value: object) -> str:
    return wording.exact(value) if isinstance(value, float) else str(value).removesuffix(" 00:00:00") or '""'
