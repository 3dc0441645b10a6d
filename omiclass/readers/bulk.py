"""The short way for a large, regular table: pandas reads the file itself, on several cores.

Holding such a file as text would cost half as much again as parsing it. Whatever is not plainly
regular gets None here and takes the usual way, which has the same result or knows what to say.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from omiclass.readers import limits
from omiclass.readers.lines import as_names, split
from omiclass.readers.table import Table
from omiclass.readers.values import EXACT
from rbase_py.files import MEGABYTE, FilePath, expand

LEAST_BYTES = 4 * MEGABYTE


def large_file_top(path: FilePath) -> str | None:
    """The first lines of a large file, if they are ASCII: not compressed, and not a workbook."""
    file = expand(path)
    if not file.is_file() or not LEAST_BYTES <= file.stat().st_size <= limits.BYTES:
        return None
    with file.open("rb") as stream:
        top = stream.read(MEGABYTE).rpartition(b"\n")[0] + b"\n"
    return top.decode() if top.isascii() else None


def read_bulk(table: Table, decimal: str) -> pd.DataFrame | None:
    """Read a file whose header is its first line, and whose rows are a name and then numbers."""
    file, width = expand(table.path), len(table.header)
    if table.header_line.number > 1 or table.separator in (" ", decimal):
        return None
    if len(table.first_rows[0]) != width:  # pandas would take its extra cell for an index.
        return None
    rows, separators = _count(file, table.separator)
    regular = separators == rows * (width - 1)
    # pandas pads a short row without a word, and is slow on more columns than rows.
    if not regular or not width <= rows < limits.LINES or separators > limits.CELLS:
        return None
    short_header = len(split(table.header_line, table.separator, file)) != width
    try:
        with warnings.catch_warnings(action="error"):
            frame = pd.read_csv(
                file,
                sep=table.separator,
                names=range(width),
                converters={0: "{} ".format},  # The space keeps a gene called NA from being a gap.
                # skiprows slows the whole file by a fifth, so only a short header gets it.
                **({"skiprows": 1} if short_header else {"header": 0}),
                decimal=decimal,
                compression=None,
                **EXACT,
            )
    except (ValueError, Warning):
        return None
    names = frame.pop(0)
    kinds = {dtype.kind for dtype in frame.dtypes}
    if frame.shape != (rows, width - 1) or not kinds <= {"f", "i"}:
        return None
    genes = names.tolist()
    # A separator would have hidden a short row from the count; a quote was not taken as one.
    if {table.separator, '"'} & set("".join(genes)):
        return None
    frame.index, frame.columns = as_names(genes), table.header[1:]
    return frame if kinds == {"f"} else frame.astype(np.float64)


def _count(file: Path, separator: str) -> tuple[int, int]:
    """The line ends and separators below the first line; none unless all is ASCII, with no NUL."""
    lines = separators = 0
    buffer = np.empty(MEGABYTE // 4, np.int8)
    with file.open("rb") as stream:
        stream.readline()
        while size := stream.readinto(buffer.data):
            codes = buffer[:size]
            if codes.min() <= 0:
                return 0, 0
            lines += int(np.count_nonzero(codes == ord("\n")))
            separators += int(np.count_nonzero(codes == ord(separator)))
    return lines, separators
