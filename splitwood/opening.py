"""A table in any form that the library takes: a path, a DataFrame, or what `read_table` returns."""

from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from core.analysis import Analysis, Source, saved, table_of
from core.data.reading import Table
from core.errors import InputError

Data: TypeAlias = str | PathLike[str] | pd.DataFrame | Table


def opened(data: Data) -> tuple[Analysis, pd.DataFrame, Table | pd.Index]:
    """With the table as it was read, or the DataFrame's own index."""
    if isinstance(data, Table):
        return Analysis(Source("A table", b"")), data.frame, data
    if isinstance(data, pd.DataFrame):
        frame = data.rename(columns=str).reset_index(drop=True)
        if not frame.columns.is_unique:
            raise InputError(f'Two columns are named "{frame.columns[frame.columns.duplicated()][0]}".')
        if frame.empty:
            raise InputError("The table is empty.")
        return Analysis(Source("A table", b"")), frame, data.index
    source = source_of(data)
    analysis = saved.load(source.raw) if saved.is_saved(source) else Analysis(source)
    table = table_of(analysis)
    return analysis, table.frame, table


def source_of(path: str | PathLike[str]) -> Source:
    try:
        return Source(Path(path).name, Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
