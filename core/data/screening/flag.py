"""One finding of the screening, and the words in a column's name."""

import re
from dataclasses import dataclass
from typing import Literal

FlagKind = Literal["identifier", "free text", "constant", "empty", "split", "leak", "duplicates"]


@dataclass(frozen=True)
class Flag:
    column: str
    kind: FlagKind
    message: str

    @property
    def left_out(self) -> bool:
        """Whether the column is left out by default. A leak is only a question: it may be a real cause."""
        return self.kind not in ("leak", "duplicates")


def words_in(name: object) -> list[str]:
    """ "customerID" and "customer_id" both give "customer" and "id"."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())
