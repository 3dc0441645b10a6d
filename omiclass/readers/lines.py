"""Text as numbered lines, and lines as cells."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from omiclass.readers import limits
from rbase_py.files import FilePath


class Line(NamedTuple):
    """A line without its line end. `number` counts from 1, as an editor does."""

    number: int
    text: str


_CONTENT = re.compile(r'[^\s,;"]')


def lines_of(text: str, path: FilePath) -> Iterator[Line]:
    """The lines that hold more than separators, however they end. The text is not copied whole."""
    start, feed, number = 0, -1, 0
    while start < len(text):
        if feed < start and (feed := text.find("\n", start)) < 0:
            feed = len(text)
        if (end := text.find("\r", start, feed)) < 0:
            end = feed
        number += 1
        if number > limits.LINES or end - start > limits.LINE_LENGTH:
            limits.check(number, limits.LINES, "lines", path)
            limits.check(end - start, limits.LINE_LENGTH, "characters in a line", path)
        line = text[start:end]
        start = end + (2 if end + 1 == feed else 1)
        if "\0" in line:
            raise ValueError(
                f"{path} has a NUL character in line {number}, so it is damaged or is not text; "
                "save the table as CSV, TSV or xlsx."
            )
        if _CONTENT.search(line) or line.count('"') % 2:
            yield Line(number, line)


def join_quoted(lines: Iterator[Line], separator: str, path: FilePath) -> Iterator[Line]:
    """Put the rows back together that have a line break inside a quoted cell."""
    # A quote only counts at the start of a cell: `3" end` is plain text.
    padding = "" if separator == " " else " *+"
    quoted = re.compile(rf'(?:^|{separator}){padding}"(?:[^"]++|"")*+("?)')
    closing = re.compile(rf'(?:[^"]++|"")*+(?:(") *(?={separator}|$)|$)')

    def left_open(text: str) -> bool:
        end = text.rfind('"') + 1
        return text.count('"', 0, end) % 2 == 1 and "" in quoted.findall(text, 0, end)

    for line in lines:
        if '"' not in line.text or not left_open(line.text):
            yield line
            continue
        parts, length, still_open = [line.text], 0, True
        while still_open:
            following = next(lines, None)
            found = following and closing.match(following.text)
            if not following or not found or length > csv.field_size_limit():
                raise ValueError(
                    f"{path} has a quote in line {line.number} that is never closed. "
                    "The file is cut off, or the quote is a stray one; remove it."
                )
            parts.append(following.text)
            length += len(following.text)
            still_open = not found[1] or left_open(following.text[found.end() :])
        yield Line(line.number, " ".join(parts))


def split(line: Line, separator: str, path: FilePath) -> list[str]:
    """The cells of a line, unquoted. Where spaces separate, several count as one."""
    text = line.text
    if len(text) >= limits.COLUMNS:
        limits.check(text.count(separator) + 1, limits.COLUMNS, "columns", path)
    if '"' not in text:
        return text.split() if separator == " " else text.split(separator)
    if separator == " ":
        text = text.strip()
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # The csv module takes no cell above 128 KiB; this is the wrong separator.
        return [text]


def as_names(cells: Iterable[str]) -> list[str]:
    """Make names that look the same be the same: no stray spaces, and one form of each accent."""
    return [
        (
            cell if cell.isascii() else unicodedata.normalize("NFC", cell).replace("\xa0", " ")
        ).strip()
        for cell in cells
    ]
