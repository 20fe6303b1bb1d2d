"""A prepared column or a filter as SQL, with the meaning that `core.data.preparing.evaluation` gives it."""

import re

from core.data.preparing.nodes import NUMBER_PATTERN, Node, labelled
from core.data.schema import DAY
from core.export.sql import Writer

_INFIX = {"+", "-", "=", "<>", "<", "<=", ">", ">=", "and", "or"}
_BRACKETED = _INFIX | {"*", "/", "||", "negate", "not", "is_null", "in", "like", "weekday"}
_TEMPLATES = {
    # Integers would overflow, or be divided to a whole number. An undefined value is NULL, and not an error.
    "*": "CAST({0} AS DOUBLE) * {1}",
    "/": "CAST({0} AS DOUBLE) / NULLIF({1}, 0)",
    "power": "CASE WHEN {0} > 0 OR ({0} = 0 AND {1} >= 0) OR ({0} < 0 AND {1} = FLOOR({1})) "
    "THEN POWER(CAST({0} AS DOUBLE), {1}) END",
    "sqrt": "CASE WHEN {0} >= 0 THEN SQRT({0}) END",
    "ln": "CASE WHEN {0} > 0 THEN LN({0}) END",
    "log10": "CASE WHEN {0} > 0 THEN LOG10({0}) END",
    **{name: f"{name.upper()}({{0}})" for name in ("abs", "sign", "floor", "ceil", "exp")},
    **{name: f"{name.upper()}({{0}})" for name in ("lower", "upper", "trim", "length")},
    "negate": "-{0}",
    "not": "NOT {0}",
    "is_null": "{0} IS NULL",
    "||": "{0} || {1}",
    "spelled": "CAST({0} AS TEXT)",
    "to_text": "CASE WHEN {0} = FLOOR({0}) THEN CAST(CAST({0} AS BIGINT) AS TEXT) ELSE CAST({0} AS TEXT) END",
    "to_number": "TRY_CAST({0} AS DOUBLE)",
}
"""In DuckDB's syntax, for the writer to translate."""
_BY_CHARACTERS = (
    "CASE WHEN TRIM({0}, '0123456789.eE+- ') = '' AND TRIM({0}, '.eE+- ') <> '' THEN CAST({0} AS DOUBLE) END"
)
_TO_NUMBER = {
    None: _BY_CHARACTERS,
    "sqlite": _BY_CHARACTERS,
    "snowflake": "TRY_TO_DOUBLE({0})",
    "postgres": f"CASE WHEN {{0}} ~ '{NUMBER_PATTERN}' THEN CAST({{0}} AS DOUBLE PRECISION) END",
    "mysql": f"CASE WHEN {{0}} REGEXP '{NUMBER_PATTERN}' THEN CAST({{0}} AS DOUBLE) END",
}
_SQL_TYPES = {"number": "DOUBLE", "null": "DOUBLE", "text": "TEXT"}


def column_sql(node: Node, writer: Writer) -> str:
    return expression_sql(labelled(node, "yes", "no") if node.type == "boolean" else node, writer)


def expression_sql(node: Node, writer: Writer) -> str:
    op, value = node.op, node.value
    args = [_operand(arg, writer) for arg in node.args]
    of = node.args[0].type if node.args else None
    if op in _INFIX:
        if of == "text":
            is_ordering = writer.dialect == "postgres" and op not in ("=", "<>")
            args[0] = f'{args[0]} COLLATE "C"' if is_ordering else writer.case_sensitive(args[0])
        elif of == "date":
            args[0] = writer.as_date(args[0], 1)
        return f" {op.upper()} ".join(args)
    match op:
        case "column":
            return writer.identifier(value)
        case "constant":
            return _constant(node, writer)
        case "case":
            cases = (
                f"WHEN {test} THEN {result}" for test, result in zip(args[:-1:2], args[1::2], strict=True)
            )
            is_null = node.args[-1].op == "constant" and node.args[-1].value is None
            return f"CASE {' '.join(cases)}{'' if is_null else f' ELSE {args[-1]}'} END"
        case "lookup":
            cases = (f"WHEN {place} THEN {writer.string(label)}" for place, label in enumerate(value, 1))
            return f"CASE {args[0]} {' '.join(cases)} END"
        case "coalesce":
            return f"COALESCE({', '.join(args)})"
        case "in":
            tested = writer.case_sensitive(args[0]) if of == "text" else args[0]
            return f"{tested} IN ({', '.join(map(writer.literal, value))})"
        case "like":
            return _like(args[0], value, writer)
        case "replace":
            return f"REPLACE({args[0]}, {', '.join(map(writer.string, value))})"
        case "substring":
            return writer.translate(f"SUBSTRING({{0}}, {value[0]}, {value[1]})", *args)
        case "to_number" if writer.dialect in _TO_NUMBER:
            return _TO_NUMBER[writer.dialect].format(*args)
        case "date_part":
            return writer.date_part(args[0], value)
        case "days" | "seconds":
            return writer.encoded_date(args[0], DAY if op == "days" else 1)
        case "weekday":  # The remainder of a day before 1970 is negative.
            return writer.remainder(f"{writer.remainder(args[0], 7)} + {7 + value}", 7)
        case "midnight":
            return (
                writer.as_date(args[0], DAY)
                if writer.dialect
                else f"SUBSTR({writer.as_text(args[0])}, 1, 10)"
            )
    return writer.translate(_TEMPLATES[op], *args)


def _operand(node: Node, writer: Writer) -> str:
    text = expression_sql(node, writer)
    return f"({text})" if node.op in _BRACKETED or text.startswith("-") else text


def _constant(node: Node, writer: Writer) -> str:
    if node.type == "date":
        moment = "NULL" if node.value is None else f"'{str(node.value).removesuffix(' 00:00:00')}'"
        return writer.as_date(moment, 1)
    if node.value is None:
        return writer.translate(f"CAST(NULL AS {_SQL_TYPES[node.type]})")
    return writer.literal(node.value)


def _like(text: str, pattern: str, writer: Writer) -> str:
    """`pattern` escapes with a backslash. SQLite's LIKE ignores case, so it gets GLOB."""
    parts = re.findall(r"\\.|.", pattern, re.DOTALL)
    if writer.dialect in (None, "sqlite"):
        glob = {"%": "*", "_": "?", "*": "[*]", "?": "[?]", "[": "[[]", "\\\\": "[\\]"}
        return f"{text} GLOB {writer.string(''.join(glob.get(part, part[-1]) for part in parts))}"
    if writer.dialect == "bigquery":  # It has no ESCAPE.
        return f"{text} LIKE {writer.string(pattern)}"
    # MySQL's exact comparison is by bytes, in which _ would not stand for a whole character.
    text = (
        f"CAST({text} AS CHAR) COLLATE utf8mb4_bin"
        if writer.dialect == "mysql"
        else writer.case_sensitive(text)
    )
    escaped = {"\\%": "!%", "\\_": "!_", "!": "!!"} | ({"[": "!["} if writer.dialect == "tsql" else {})
    return f"{text} LIKE {writer.string(''.join(escaped.get(part, part[-1]) for part in parts))} ESCAPE '!'"
