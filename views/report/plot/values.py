"""Arrays and texts as Plotly's JSON holds them."""

import base64
import html
import re
from typing import Any

import numpy as np

Layout = dict[str, Any]


def array_of(written: Any) -> Any:
    if isinstance(written, dict):
        shape = [int(each) for each in str(written.get("shape", -1)).split(",")]
        return np.frombuffer(base64.b64decode(written["bdata"]), written["dtype"]).reshape(shape)
    return np.asarray(written)


def title_of(owner: Layout) -> str:
    return plain_text((owner.get("title") or {}).get("text", ""))


def plain_text(markup: object) -> str:
    """Plotly's markup as one line of plain text."""
    return " ".join(html.unescape(re.sub("<[^>]*>", "", str(markup).replace("<br>", " "))).split())
