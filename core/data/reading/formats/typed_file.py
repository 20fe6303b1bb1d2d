"""What comes of a file that names its own columns, so that no header need be found."""

from dataclasses import dataclass, field

import pyarrow as pa


@dataclass(frozen=True, eq=False)
class TypedFile:
    names: list[str]
    columns: list[pa.Array]
    """Numbers; dictionaries, for levels in the file's own order; or texts, which are typed like any others."""
    labels: dict[str, str] = field(default_factory=dict)
