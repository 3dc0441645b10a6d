"""How much input the readers take. docs/files.md states the same figures."""

from rbase_py.files import MEGABYTE, FilePath

BYTES = 1024 * MEGABYTE
"""Of any file, after unpacking."""
LINES = 2_000_000
LINE_LENGTH = 32 * MEGABYTE
COLUMNS = 1_000_000
CELLS = BYTES // 8
"""Of a matrix: as many numbers as fit in `BYTES`."""
WORKBOOK_CELLS = 25_000_000
SAMPLE_SHEET_CELLS = 5_000_000
R_ITEMS = 1_000_000
"""Strings, vectors and lists in one R file. Each costs rdata some 400 bytes."""


def check(count: int, limit: int, what: str, path: FilePath) -> None:
    """Refuse a file once `count` of `what` is past the limit."""
    if count > limit:
        raise ValueError(
            f"{path} holds more than the limit of {limit:,} {what}; save a smaller part of it."
        )
