"""How much input the readers take. docs/files.md states the same figures."""

import os

BYTES = 8 << 30
"""Of any file, after unpacking."""
LINES = 10_000_000
LINE_BYTES = 32 << 20
COLUMNS = 1_000_000
CELLS = 1_000_000_000
"""Of a matrix."""
WORKBOOK_BYTES = 1 << 30
WORKBOOK_CELLS = 25_000_000
REPEATED_TEXT = 256 << 20
"""Bytes of text in a workbook's sheet or a parquet file, with a string counted at each use."""
SAMPLE_SHEET_CELLS = 25_000_000
R_ITEMS = 5_000_000
"""In one R file: strings, numbers in sequences such as 1:n, and vectors and lists, as several."""
R_TEXT = 256 << 20
"""Bytes of text in one R file, with a factor's levels counted at each use."""
MODEL_ITEMS = 10_000_000
MODEL_NUMBERS = 100_000_000
UNMEASURED_BYTES = 256 << 20
"""Before a reader holds more than this, it checks the whole file against the limits."""


def check(count: float, limit: int, what: str, path: str | os.PathLike[str]) -> None:
    """Refuse a file once `count` of `what` is past the limit."""
    if count > limit:
        raise ValueError(f"{path} holds more than the limit of {limit:,} {what}; save a part.")
