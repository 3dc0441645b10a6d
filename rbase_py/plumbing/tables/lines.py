"""Single lines and their cells, for finding a table and for tidying its irregular rows."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rbase_py.plumbing import limits
from rbase_py.plumbing.files import FilePath

_CONTENT = re.compile(r'[^\s,;"]')
_INSIDE = r'(?:[^"]++|"")*+'
_LONGEST_CELL = 100_000


class Line(NamedTuple):
    """A line without its line end. `number` counts from 1, as an editor does."""

    number: int
    text: str


def has_content(text: str) -> bool:
    """Whether a line holds more than separators and empty cells."""
    return bool(_CONTENT.search(text) or text.count('"') % 2)


def leaves_quote_open(text: str, separator: str) -> bool:
    """Whether a quoted cell goes on in the next line. In `3" end`, the quote is plain text."""
    if '"' not in text or text.count('"', 0, end := text.rfind('"') + 1) % 2 == 0:
        return False
    padding = "" if separator == " " else " *+"
    return "" in re.findall(rf'(?:^|[{separator}]){padding}"{_INSIDE}("?)', text[:end])


def join_quoted(lines: Iterator[Line], separator: str, path: FilePath) -> Iterator[Line]:
    """Put the rows back together that have a line break inside a quoted cell."""
    closing = re.compile(rf'{_INSIDE}(?:(") *(?=[{separator}]|$)|$)')
    for line in lines:
        parts, length, is_open = [line.text], 0, leaves_quote_open(line.text, separator)
        while is_open:
            following = next(lines, None)
            found = following and closing.match(following.text)
            if not following or not found or length > _LONGEST_CELL:
                raise ValueError(f"{path} has a quote in line {line.number} that is never closed.")
            parts.append(following.text)
            length += found.end()
            is_open = not found[1] or leaves_quote_open(following.text[found.end() :], separator)
        yield Line(line.number, " ".join(parts)) if len(parts) > 1 else line


def split(text: str, separator: str, path: FilePath) -> list[str]:
    """The cells of a line, with their quotes. Where blanks separate, several count as one."""
    limits.check(text.count(separator) + 1, limits.COLUMNS, "columns", path)
    if '"' not in text:
        return text.split() if separator == " " else text.split(separator)
    if separator == " ":
        return re.findall(rf'"{_INSIDE}"\S*+|\S++', text)
    return re.findall(rf' *+((?:"{_INSIDE}")?[^{separator}]*+)[{separator}]', text + separator)


def cells_of(line: Line, separator: str, path: FilePath) -> list[str]:
    """The cells of a line as names, without their quotes."""
    cells = split(line.text, separator, path)
    return as_names(map(_unquoted, cells) if '"' in line.text else cells)


def as_names(cells: Iterable[str]) -> list[str]:
    """Make names that look the same be the same: no stray spaces, and one form of each accent."""
    return [unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip() for cell in cells]


def _unquoted(cell: str) -> str:
    quoted = re.match(rf'"({_INSIDE})"', cell) if cell.startswith('"') else None
    return quoted[1].replace('""', '"') + cell[quoted.end() :] if quoted else cell
