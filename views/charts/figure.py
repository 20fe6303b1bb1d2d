"""A Plotly figure as plain data. Plotly's own classes check and copy every value, which is slow."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import orjson

Trace = dict[str, Any]

_PACKED = {"f4", "f8", "i1", "i2", "i4", "u1", "u2", "u4"}
"""The number types that plotly.js reads as bytes."""


@dataclass(frozen=True)
class Film:
    """Frames that play in the browser, below a figure that shows the one at `opening`."""

    prefix: str
    """Stands before a frame's name, as in "Round 12"."""
    frames: Sequence[dict[str, Any]]
    """As Plotly's: a `name`, the changes to some `traces` as `data`, and any changes to the `layout`.

    A frame may also have its own `summary`.
    """
    opening: int


@dataclass(frozen=True, eq=False)
class Figure:
    data: list[Trace]
    layout: dict[str, Any]
    film: Film | None = None
    summary: str = ""
    """What a reader has to be told once the figure stands away from its page. Plain text."""

    def with_layout(self, **changes: Any) -> "Figure":
        return replace(self, layout=merged(self.layout, changes))

    def playing(self, frames: Sequence[dict[str, Any]], prefix: str, opening: int = 0) -> "Figure":
        return replace(self, film=Film(prefix, frames, opening) if len(frames) > 1 else None)

    def still(self, place: int | None = None) -> "Figure":
        """The film's frame at `place`, or else what the figure opens with, without the film."""
        if self.film is None:
            return self
        frame = self.film.frames[self.film.opening if place is None else place]
        named = f"{self.film.prefix} {frame['name']}."
        if place is None:
            return replace(self, film=None, summary=self.summary or named)
        changes = dict(zip(frame["traces"], frame["data"], strict=True))
        data = [merged(trace, changes.get(each, {})) for each, trace in enumerate(self.data)]
        return Figure(data, merged(self.layout, frame.get("layout", {})), None, frame.get("summary", named))

    @cached_property
    def json(self) -> bytes:
        parts = {"data": self.data, "layout": self.layout} | ({"film": self.film} if self.film else {})
        return orjson.dumps(parts, _plain)


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`changes` laid over `base`, at every depth."""
    nested = {
        name: merged(base[name], value)
        for name, value in changes.items()
        if isinstance(value, dict) and isinstance(base.get(name), dict)
    }
    return {**base, **changes, **nested}


def _plain(value: Any) -> Any:
    """Long arrays go as bytes. Short ones stay lists, which is all that some properties take."""
    array = np.asarray(value)
    kind = array.dtype.str[1:]
    if array.size > 50 and kind in _PACKED:
        shape = ",".join(map(str, array.shape))
        return {"dtype": kind, "shape": shape, "bdata": base64.b64encode(array.tobytes()).decode()}
    return (np.datetime_as_string(array) if array.dtype.kind == "M" else array).tolist()
