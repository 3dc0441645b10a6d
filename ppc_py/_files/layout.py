"""Where the numbers stand in a spectrum file: its separator, header and two columns."""

import csv
import re
from typing import NamedTuple

# A number with either decimal mark, and perhaps with its thousands set apart.
_NUMBER = re.compile(r"[-+]?\.?\d+(?:[.,'\u2019\s]\d+)*\.?(?:e[-+]?\d+)?", re.IGNORECASE)
_MZ_NAME = re.compile(r"(?<![a-z])(m[/._ ]?z|mass)(?![a-z])", re.IGNORECASE)
_INTENSITY_NAME = re.compile(r"intens|height|abundance", re.IGNORECASE)
_SEPARATORS = (";", "\t", "|", None, ",")  # The comma is last, as it is also a decimal mark.
_LONGEST_PREAMBLE = 1000
_LONGEST_LINE = 10_000

MISSING = {"", "na", "nan", "n/a", "null"}
SWAPPED = "has its intensities first and its m/z values second; swap the two columns"


class Layout(NamedTuple):
    """How to read the lines of one file."""

    separator: str | None
    """None stands for any run of blanks."""
    start: int
    """The first line of numbers."""
    columns: tuple[int, int]
    """The cells that hold m/z and intensity."""
    width: int
    """The number of cells in the header, or else in the first line of numbers."""
    named: bool
    """Whether a header says which column is m/z."""


def find_layout(lines: list[str]) -> Layout:
    """Look past titles and headers for the table. Errors follow on from the file's name."""
    separator = _separator(lines)
    header: list[str] = []
    for start, line in enumerate(lines[:_LONGEST_PREAMBLE]):
        row = cells(line, separator)
        if not any(row) or len(row) == 1:
            continue
        has_row_names = _names_columns(header) and not _MZ_NAME.search(header[0])
        if is_number(row[0]) or _is_spoilt(row) or (has_row_names and _has_pair(row)):
            return _table(separator, start, header, row)
        if _names_columns(row) or not _names_columns(header):  # Units may stand under the names.
            header = row
    raise ValueError("has no line with two numbers; give m/z and intensity, one pair per line")


def cells(line: str, separator: str | None) -> list[str]:
    """Split a line, without its comment and quotes."""
    line = line.partition("#")[0][:_LONGEST_LINE]
    if '"' not in line:
        parts = line.split(separator)
    elif separator is None:
        parts = next(csv.reader([" ".join(line.split())], delimiter=" "))
    else:
        parts = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [part.strip() for part in parts]


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number in some country's notation."""
    return bool(_NUMBER.fullmatch(cell))


def _separator(lines: list[str]) -> str | None:
    """The separator that finds two numbers, soonest, in most of a few lines across the file."""
    sample = lines[:: len(lines) // 8 + 1] + lines[-2:] if len(lines) > 50 else lines

    def merit(separator: str | None) -> tuple[int, int]:
        places = [_first_pair(cells(line, separator)) for line in sample]
        found = [place for place in places if place is not None]
        return len(found), -sum(found)

    present = [s for s in _SEPARATORS if any((s or " ") in line for line in sample)]
    return max(present, key=merit) if len(present) > 1 else next(iter(present), None)


def _first_pair(row: list[str]) -> int | None:
    return next(
        (i for i in range(len(row) - 1) if is_number(row[i]) and is_number(row[i + 1])), None
    )


def _has_pair(row: list[str]) -> bool:
    return _first_pair(row) is not None


def _is_spoilt(row: list[str]) -> bool:
    """A line of the table with a bad m/z value, which must not be skipped as if it were a title."""
    if not is_number(row[1]) or row[:3] == ["", "0", "1"]:  # pandas' own header.
        return False
    last_word = row[0].lower().rpartition(" ")[2]
    return last_word in MISSING or is_number(last_word) or last_word in ("inf", "infinity")


def _names_columns(row: list[str]) -> bool:
    return _find(_MZ_NAME, row) is not None and sum(map(bool, row)) > 1 and not _has_pair(row)


def _find(name: re.Pattern[str], header: list[str]) -> int | None:
    return next((i for i, cell in enumerate(header) if name.search(cell)), None)


def _table(separator: str | None, start: int, header: list[str], row: list[str]) -> Layout:
    filled = max(i for i, cell in enumerate(row) if cell) + 1
    if len(header) == filled - 1 > 1 and row[0] in ("0", "1"):
        header = ["", *header]  # R's write.table leaves the row numbers without a heading.
    headings = sum(map(bool, header))
    if not (
        len(header) == len(row) if separator is None else headings >= max(2, filled - 1)
    ):  # A title, or names that have blanks in them.
        return Layout(separator, start, (0, 1), len(row), named=False)
    mz, intensity = _find(_MZ_NAME, header), _find(_INTENSITY_NAME, header)
    if mz is not None and intensity is not None and intensity < mz:
        if filled == 2:
            raise ValueError(SWAPPED)
        return Layout(separator, start, (mz, intensity), len(header), named=True)
    first = mz if mz is not None else int(not header[0] and filled > 2)
    second = intensity if intensity is not None and intensity > first else first + 1
    return Layout(separator, start, (first, second), len(header), named=mz is not None)
