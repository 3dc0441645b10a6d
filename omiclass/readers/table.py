"""Finding the table in a file: its separator, its header and its rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import pandas as pd

from omiclass.readers import limits
from omiclass.readers.headings import NAMES_HEADING
from omiclass.readers.lines import Line, as_names, join_quoted, lines_of, split
from omiclass.readers.r_file import is_r_file
from omiclass.readers.r_objects import r_table
from omiclass.readers.workbook import workbook_text
from rbase_py.files import FilePath, as_text, read_bytes

_SEPARATORS = "\t;, "
_FIRST_LINES, _FIRST_CHARACTERS = 100, 100_000


class Table(NamedTuple):
    """A table whose top has been looked at, and whose rows are still to be read."""

    path: FilePath
    separator: str
    header: list[str]
    """One name per column, empty where it has none."""
    header_line: Line
    first_rows: list[list[str]]
    rows: Iterator[Line]
    """All the rows below the header, the first ones included."""

    def cells(self, line: Line) -> list[str]:
        """Split a row into one cell per column, or say why it does not fit."""
        cells, width = split(line, self.separator, self.path), len(self.header)
        if len(cells) >= width and not "".join(cells[width:]).strip():
            return cells[:width]
        cause = (
            "The file may be cut off, or the line is a note; complete or remove it"
            if len(cells) < width
            else "A name or number may hold the separator; put it in quotes"
        )
        raise ValueError(
            f"{self.path} has {len(cells)} cells in line {line.number} ({line.text[:40]!r}), where "
            f"the header in line {self.header_line.number} calls for {width}. {cause}."
        )


def load(path: FilePath, encoding: str | None, sheet: str | None) -> str | pd.DataFrame:
    """The text of a file, a workbook's sheet as tab-separated text, or the table that R saved."""
    content = read_bytes(path, limits.BYTES)
    if content.startswith(b"PK\x03\x04"):
        return workbook_text(content, path, sheet)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError(f"{path} is an old or encrypted Excel workbook; save it as xlsx or CSV.")
    if is_r_file(content):
        return r_table(content, path, sheet)
    if sheet is not None:
        raise ValueError(f"sheet is {sheet!r}, but {path} is not a workbook; leave it out.")
    return as_text(content, path, encoding)


def find_table(text: str, path: FilePath, is_header: Callable[[list[list[str]]], bool]) -> Table:
    """Find the separator and the header from the first lines, passing over titles and comments.

    `is_header` judges the first of some rows. It settles whether the short line above that row
    is a title, or a header as R writes it, with no cell over the row names.
    """
    lines = lines_of(text, path)
    top = _first_lines(lines)
    if not top:
        raise ValueError(f"{path} is empty; export the table again.")
    if re.fullmatch(r'"?sep=."?[\s,;]*', top[0].text):  # A hint for Excel.
        top = top[1:]
    separator = max(_SEPARATORS, key=lambda separator: _fit(top, separator, path))
    lines = join_quoted(chain(top, lines), separator, path)
    top = _first_lines(lines)
    rows = [as_names(split(line, separator, path)) for line in top]
    if not (width := _usual_width(rows)):
        raise ValueError(
            f"{path} has only one column; separate the names from the values with commas, "
            "semicolons, tabs or spaces."
        )
    used = max(_used(row) for row in rows if len(row) == width)
    for at, (line, row) in enumerate(zip(top, rows, strict=True)):
        below = rows[at + 1 :]
        adjacent = bool(below) and top[at + 1].number == line.number + 1
        if line.text.startswith("#") and below and (top[at + 1].text[0] == "#" or is_header(below)):
            continue
        short = len(row) < width and _used(row) == used - 1
        if short and 2 * sum(_used(cells) >= used for cells in below) > len(below):
            if (len(row) == 1 and not adjacent) or is_header(below):
                continue
            row = ["", *row]
        elif _used(row) < 2 or 2 * sum(map(bool, ["corner", *row[1:]])) <= used:
            continue
        header = (row + [""] * used)[: max(used, _used(row))]
        if not below:
            break
        return Table(path, separator, header, line, below, chain(top[at + 1 :], lines))
    raise ValueError(f"{path} has no rows below a header; it may be cut off.")


def counts_rows(table: Table) -> bool:
    """Whether the first column only numbers the rows, as R, pandas and people like to."""
    cells = [row[0] for row in table.first_rows]
    counts = ([str(i + start) for i in range(len(cells))] for start in (0, 1))
    return cells in counts and not NAMES_HEADING.fullmatch(table.header[0])


def _first_lines(lines: Iterator[Line]) -> list[Line]:
    """Enough lines to reach well into the table, and no more than that where they are long."""
    first, uncommented, size = [], 0, 0
    for line in islice(lines, 20 * _FIRST_LINES):
        first.append(line)
        size += len(line.text)
        uncommented += not line.text.startswith("#")
        enough = uncommented >= (12 if size > _FIRST_CHARACTERS else _FIRST_LINES)
        if enough or (size > limits.LINE_LENGTH and len(first) > 2):
            break
    return first


def _fit(lines: list[Line], separator: str, path: FilePath) -> float:
    """How many lines this separator cuts to one width. A line one cell short counts half."""
    lines = [line for line in lines if separator in line.text and line.text[0] != "#"]
    if separator == " ":
        # Names and titles hold spaces too, so no other separator may be in sight.
        other = re.compile(r"[\t;]|,(?!\d)|(?<!\d),")
        lines = [line for line in lines if not other.search(re.sub('"[^"]*"', "", line.text))]
    rows = [split(line, separator, path) for line in lines]
    width = _usual_width(rows)
    return sum({width: 1, width - 1: 0.5}.get(len(row), 0) for row in rows) if width else 0


def _usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells above one; the greater in a tie, and 0 if there is none."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _used(row: list[str]) -> int:
    """The number of cells, without the empty ones at the end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)
