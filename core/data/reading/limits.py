"""The largest table that is read. Each limit is checked before the memory for it is taken."""

from core.errors import InputError

MEGABYTE = 2**20
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 30_000_000
"""Lower than `MAX_CELLS`, because each cell of a sheet passes through a Python object."""
SPARE_ROWS = 1_000
"""Room for a header, titles and footnotes, while it is not yet known which rows those are."""


def check_file(n_bytes: int) -> None:
    if n_bytes > MAX_FILE_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_FILE_BYTES // MEGABYTE:,} MB.")


def check_unpacked(n_bytes: int) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise InputError(f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE:,} MB.")


def check_shape(n_rows: int, n_columns: int, spare_rows: int = 0) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(f"The table has more than the limit of {MAX_COLUMNS:,} columns.")
    if n_rows > MAX_ROWS + spare_rows:
        raise InputError(f"The table has more than the limit of {MAX_ROWS:,} rows.")
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"The table has {n_rows:,} rows of {n_columns:,} columns; the limit is {MAX_CELLS:,} cells."
        )


def check_sheet(n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet reaches over {n_rows:,} rows and {n_columns:,} columns; the limit for a workbook is "
            f"{MAX_SHEET_CELLS:,} cells. Clear any stray cells far from the table, or save it as CSV."
        )
