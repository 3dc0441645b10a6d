"""Finding the table in a text: its separator, its header and where its rows start."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from rbase_py.plumbing.files import MEGABYTE, FilePath
from rbase_py.plumbing.tables.lines import Line, cells_of, join_quoted, split
from rbase_py.plumbing.tables.text import LARGEST_BLOCK, Block, Text

Rows = list[list[str]]

_FIRST_LINES, _FIRST_CHARACTERS = 100, 100_000
# pyarrow has a fixed cost for each column of each block, so a wide table gets larger blocks.
_BLOCK_PER_COLUMN = 12_000
_NUMBER = re.compile(r'\s*"?[-+]?[\d.,\xa0\u202f]+([eE][-+]?\d+)?"?\s*')


class Table(NamedTuple):
    """A table whose top has been looked at, and whose rows are still to be read."""

    text: Text
    separator: str
    header: list[str]
    """One heading per column, empty where it has none."""
    header_line: int
    first_lines: list[Line]
    blocks: Iterator[Block]
    """All the rows below the header, the first ones included."""
    ragged: bool = False
    """Whether a row may have more cells than the header."""


def table_at(text: Text, separator: str, header: list[str], line: int, rows: list[Line]) -> Table:
    """The table with the header in that line, whose rows start with the given ones."""
    size = min(max(_BLOCK_PER_COLUMN * len(header), 4 * MEGABYTE), LARGEST_BLOCK)
    return Table(text, separator, header, line, rows, text.blocks(rows[0].number, size))


def find_table(text: Text, is_header: Callable[[Rows], bool]) -> Table:
    """Find the separator and the header from the first lines, passing over titles and comments.

    `is_header` judges the first of some rows. It settles whether the short line above that row
    is a title, or a header as R writes it, with no cell over the row names.
    """
    path = text.path
    if not (top := first_lines(text.top())):
        raise ValueError(f"{path} is empty; export the table again.")
    hints = 1 if re.fullmatch(r'"?sep=."?[\s,;]*', top[0].text) else 0  # Meant for Excel.
    separator = find_separator(top[hints:], path)
    top = first_lines(join_quoted(islice(text.top(), hints, None), separator, path))
    rows = [cells_of(line, separator, path) for line in top]
    if not (width := _usual_width(rows)):
        raise ValueError(f"{path} has only one column; separate the cells with commas or tabs.")
    used = max(used_cells(row) for row in rows if len(row) == width)
    for at, (line, row) in enumerate(zip(top[:-1], rows, strict=False)):
        below = rows[at + 1 :]
        if line.text[0] == "#" and (top[at + 1].text[0] == "#" or is_header(below)):
            continue
        short = len(row) < width and used_cells(row) == used - 1
        if short and 2 * sum(used_cells(cells) >= used for cells in below) > len(below):
            if (len(row) == 1 and top[at + 1].number > line.number + 1) or is_header(below):
                continue
            row = ["", *row]
        elif used_cells(row) < 2 or 2 * sum(map(bool, ["corner", *row[1:]])) <= used:
            continue
        header = (row + [""] * width)[: max(width, used_cells(row))]
        return table_at(text, separator, header, line.number, top[at + 1 :])
    raise ValueError(f"{path} has no rows below a header; it may be cut off.")


def first_lines(lines: Iterator[Line]) -> list[Line]:
    """Enough lines to reach well into the table, and no more than that where they are long."""
    first, uncommented, size = [], 0, 0
    for line in islice(lines, 20 * _FIRST_LINES):
        first.append(line)
        size += len(line.text)
        if line.text[0] != "#":
            uncommented += 1
        enough = 12 if size > _FIRST_CHARACTERS else _FIRST_LINES
        if uncommented >= enough or size > LARGEST_BLOCK:
            break
    return first


def find_separator(lines: list[Line], path: FilePath, choices: str = "\t;, ") -> str:
    """The separator that cuts most lines to one width, and leaves the numbers whole."""
    texts = [line.text for line in lines if line.text[0] != "#"]

    def fit(separator: str) -> float:
        cut = [text for text in texts if separator in text]
        if separator == " ":
            # Names and titles hold spaces too, so no other separator may be in sight.
            other = re.compile(r"[\t;]|,(?!\d)|(?<!\d),")
            cut = [text for text in cut if not other.search(re.sub('"[^"]*"', "", text))]
        rows = [split(text, separator, path) for text in cut]
        if not (width := _usual_width(rows)):
            return 0
        cells = [cell for row in rows[-5:] for cell in row[-5:]]
        numeric = sum(map(bool, map(_NUMBER.fullmatch, cells))) / len(cells)
        fitting = sum({width: 1, width - 1: 0.5}.get(len(row), 0) for row in rows)
        return fitting * (1 + numeric / 4)

    present = [each for each in choices if any(each in text for text in texts)]
    return max(present, key=fit) if len(present) > 1 else (present or choices)[0]


def used_cells(row: list[str]) -> int:
    """The number of cells, without the empty ones at the end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def _usual_width(rows: Rows) -> int:
    """The commonest number of cells above one; the greater in a tie, and 0 if there is none."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    return max(counts, key=lambda width: (counts[width], width), default=0)
