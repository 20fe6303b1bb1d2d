"""A reader of printed rules and formulas. It sees only the words and a row's cells, and uses nothing of ours.

Column names must be single words.
"""

import operator
import re

import pandas as pd

_LEVEL = re.compile(r'"((?:[^"]|"")*)"(?:, | or |$)|(.+?)(?:, | or |$)')
_VALUE = r"(-?\d[\d,.: -]*?)"
_BOUNDS = {
    rf"over {_VALUE} and at most {_VALUE}": (operator.gt, operator.le),
    rf"over {_VALUE}": (operator.gt,),
    rf"{_VALUE} or (?:less|earlier)": (operator.le,),
    rf"{_VALUE} or later and before {_VALUE}": (operator.ge, operator.lt),
    rf"{_VALUE} or later": (operator.ge,),
    rf"before {_VALUE}": (operator.lt,),
    rf"from {_VALUE} to {_VALUE}": (operator.ge, operator.le),
    rf"{_VALUE} to {_VALUE}": (operator.ge, operator.le),
    _VALUE: (operator.eq,),
}


def number(text):
    return float(text.replace(",", "").replace("−", "-").replace(" ", ""))


def _meets(words, value):
    """A gap meets only words that offer it: "anything", "missing" or "..., or missing"."""
    if words in ("anything", "missing", "not missing", "impossible"):
        return words in ("anything", "missing" if pd.isna(value) else "not missing")
    offered = words.removeprefix("missing, or ").removesuffix(", or missing")
    if pd.isna(value):
        return offered != words
    words = offered.removesuffix(", nor missing")
    if isinstance(value, str):
        listed = [
            quoted.replace('""', '"') or bare for quoted, bare in _LEVEL.findall(words.removeprefix("not "))
        ]
        return (value in listed) != words.startswith("not ")
    words = {"yes": "1", "no": "0"}.get(words, words)
    read = pd.Timestamp if isinstance(value, pd.Timestamp) else number
    for pattern, tests in _BOUNDS.items():
        if found := re.fullmatch(pattern, words):
            return all(test(value, read(end)) for test, end in zip(tests, found.groups(), strict=True))
    raise AssertionError(f"Cannot read {words!r}")


def holds(rule, row):
    """Whether a rule is true of a row, which is a dict. Of an ordered list, take the first that holds."""
    rule = rule.removesuffix(", outside the earlier boxes")
    if rule == "All rows":
        return True
    parts = re.split(rf";? and (?=(?:{'|'.join(row)})(?: is|:) )", rule)
    conditions = (re.split(" is |: ", part, maxsplit=1) for part in parts)
    return all(_meets(words, row[name]) for name, words in conditions)


def _difference(text, row):
    if found := re.fullmatch(r"(day|second)s\((.+) - (.+)\)", text):
        later, earlier = (pd.Timestamp(row.get(each, each)) for each in found.groups()[1:])
        return (later - earlier).total_seconds() / (86_400 if found[1] == "day" else 1)
    first, sign, second = (text.strip("()") + " + 0").split()[:3]
    first, second = (float(row.get(each, each)) for each in (first, second))
    return first + second if sign == "+" else first - second


def _factor(text, row):
    if text.startswith("["):
        return holds(text[1:-1], row)
    is_hinge = text.startswith("max(0, ")
    value = _difference(text[7:-1] if is_hinge else text, row)
    return 0 if pd.isna(value) else max(0, value) if is_hinge else value


def formula(text, row):
    """The value of a MARS formula, as the note under it says to work it."""
    total = 0
    for line in text.splitlines():
        coefficient, *factors = line.split(" * ")
        term = number(coefficient)
        for factor in factors:
            term *= _factor(factor, row)
        total += term
    return total


def line(text, row):
    """The value of a linear leaf's sentence."""
    total = number(re.match(r"Predicts (−?[\d,]+(?:\.\d+)?)", text)[1])
    for slope, name, shift in re.findall(r"([+−] [\d,.]+) × \((\w+) ([+−] [\d,.]+)\)", text):
        total += 0 if pd.isna(row[name]) else number(slope) * (row[name] + number(shift))
    return total


def equation(table, row):
    """The sum of a mixture's table of terms."""
    (_, _, start, _), *terms = table.to_numpy().tolist()
    total = number(start)
    for name, when, add, if_missing in terms:
        value = row[name]
        if pd.isna(value):
            total += number(if_missing or "0")
        elif when == "for each unit":
            total += number(add) * value
        elif found := re.fullmatch(rf"for each of the (\w+) from (.+) to {name}", when):
            total += number(add) * _difference(f"{found[1]}({name} - {found[2]})", row)
        elif when == f"if it is {value}":
            total += number(add)
    return total
