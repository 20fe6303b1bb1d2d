"""A column's value in a sentence."""

from core import naming
from core.data.schema import Column


def statement(column: Column, shown: str) -> str:
    """ "plan is basic"; or for one of several answers, "channels includes Post"."""
    if (option := column.option) and shown in ("yes", "no"):
        return (
            option.name
            if shown == "yes"
            else f"{naming.column(option.source)} does not include {option.text}"
        )
    return f"{naming.column(column.source)} is {shown}"
