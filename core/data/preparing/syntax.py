"""Formulas as text: sqlglot's syntax tree of one, and the quoting of names and values within one."""

import re
from datetime import date

from sqlglot import Dialect, ErrorLevel, ParseError, TokenError, exp

from core import wording
from core.data.preparing.nodes import TOO_COMPLEX
from core.errors import InputError
from core.export.sql import STANDARD

_DIALECT = Dialect.get_or_raise("duckdb")
_LONGEST = 200_000
_QUOTING = "A name with spaces goes in \"double quotes\", and text in 'single quotes'."


def syntax_tree(formula: str) -> exp.Expr:
    if not formula.strip():
        raise InputError("The formula is empty.")
    if len(formula) > _LONGEST:
        raise InputError(TOO_COMPLEX)
    try:
        trees = _DIALECT.parse_into(exp.Condition, formula)
    except TokenError as error:
        raise InputError(f"A quote or a comment in the formula is not closed. {_QUOTING}") from error
    except ParseError as error:
        is_deep = "recursion" in str(error.errors[0].get("description") if error.errors else "")
        raise InputError(TOO_COMPLEX if is_deep else _unreadable(error)) from error
    except (
        Exception
    ) as error:  # sqlglot's builders raise what they happen to on a function's wrong arguments.
        raise InputError("The formula cannot be read. Check the arguments of its functions.") from error
    if len(trees) != 1 or trees[0] is None:
        raise InputError("A formula is one expression, with no semicolon.")
    return trees[0]


def _unreadable(error: ParseError) -> str:
    first = error.errors[0] if error.errors else {}
    before, at = (first.get("start_context") or "")[-30:], wording.shorten(first.get("highlight") or "")
    place = f" at «{at}»" * bool(at) + f", after «{before.strip()}»" * bool(before.strip())
    description = first.get("description") or ""
    if expected := re.match(r"Expect(?:ing|ed) (\)|END)", description):
        advice = f"A closing {'bracket' if expected[1] == ')' else 'END'} is missing."
    elif description.startswith("Required keyword"):
        advice = "A value is missing there."
    else:
        advice = _QUOTING
    return f"The formula cannot be read{place}. {advice}"


def excerpt(tree: exp.Expr) -> str:
    """A part of a formula, for a message."""
    try:
        return wording.shorten(tree.sql(_DIALECT, comments=False, unsupported_level=ErrorLevel.IGNORE), 60)
    except Exception:  # sqlglot reads some calls that it cannot write, such as DATE().
        return "A function with those arguments"


def names_in(formula: str) -> set[str]:
    """The names of columns in a formula, in lower case."""
    return {column.name.lower() for column in syntax_tree(formula).find_all(exp.Column)}


def name(column: str) -> str:
    """A column in a formula. It is quoted unless it is a plain word that SQL has no use for."""
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", column) and column.upper() not in _RESERVED
    return column if is_plain else STANDARD.identifier(column)


def literal(value: object) -> str:
    """A number, a text or a date in a formula."""
    if isinstance(value, date):
        return STANDARD.string(str(value).removesuffix(" 00:00:00"))
    return STANDARD.literal(value)


_RESERVED = {*_DIALECT.tokenizer_class.KEYWORDS, *_DIALECT.parser_class.NO_PAREN_FUNCTION_PARSERS}
