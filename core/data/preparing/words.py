"""A step as an analyst would say it. What has no plain wording stays as its formula."""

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
    if test.op == "in" and test.args[0].op == "lower" and test.value in (("true", "1"), ("false", "0")):
        test = Node(
            "in", "boolean", test.args[0].args, test.value[:1]
        )  # As a tree's condition tests a boolean.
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


def merge_words(node: Node) -> str | None:
    """For a formula that only gives some levels of a column another label."""
    if node.op != "case" or len(node.args) != 3 or node.args[2].op != "column":
        return None
    test, label, column = node.args
    if test.op not in ("=", "in") or test.args[0].value != column.value or label.op != "constant":
        return None
    if label.value is None or (test.op == "=" and test.args[1].op != "constant"):
        return None
    levels = test.value if test.op == "in" else [test.args[1].value]
    listed = wording.listing(list(map(_shown, levels)), most=8)
    return f"{listed} {'become' if levels[1:] else 'becomes'} {_shown(label.value)}"


def band_words(node: Node) -> str | None:
    """For a formula that cuts a column into bands, as `steps.bands` writes it."""
    tests = node.args[:-1:2] if node.op == "case" else ()
    if [test.op for test in tests] != ["<"] * (len(tests) - 1) + [">="] or len(node.columns) != 1:
        return None
    if any([arg.op for arg in test.args] != ["column", "constant"] for test in tests):
        return None
    cuts = list(dict.fromkeys(_shown(test.args[1].value) for test in tests))
    return f"{node.columns[0]}, cut at {wording.listing(cuts)}"
