"""Where the numbers stand in a spectrum's text: under which header, and in which two columns."""

import re
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa

from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import FilePath, Source
from rbase_py.plumbing.tables.find import Table, find_separator, table_at, used_cells
from rbase_py.plumbing.tables.lines import Line, cells_of, has_content
from rbase_py.plumbing.tables.numbers import GAPS, NUMERAL, as_numbers, decimal_mark
from rbase_py.plumbing.tables.parse import Batch, parse
from rbase_py.plumbing.tables.text import Text

_MZ = re.compile(r"(?i)(?<![a-z])(m[/._ ]?z|mass)(?![a-z])")
_INTENSITY = re.compile(r"(?i)intens|height|abundance")
_COMMENT = re.compile(rb"#(?!N/A|[A-Z/0]+[!?])[^\r\n]*")  # But not a spreadsheet's #DIV/0!.
_LONGEST_NOTES = 1000


def read_pairs(source: Source) -> tuple[Floats, Table, bool]:
    """Rows of m/z and intensity, their table, and whether a header says which is m/z."""
    path, content = source.path, Text.of(source).read().encode()
    content = (_COMMENT.sub(b"", content) if b"#" in content else content).rstrip(b"\x1a \r\n")
    if not content.strip():
        raise ValueError(f"{path} is empty; remove it, or export the spectrum again.")
    sample = _across(content)
    separator = find_separator(sample, path, "\t;|, ")
    rows = [cells_of(line, separator, path) for line in sample]
    if separator == "\t" and any(_has_pair(row[0].split()) for row in rows if len(row) == 1):
        separator = " "  # Which stands for tabs too.
    table, columns, named = _find(Text.holding(path, content), separator)
    content, footer = _without_footer(content, separator, min(columns), path)
    if footer is not None:
        table, columns, named = _find(Text.holding(path, content), separator)
    cells = [row[at] for row in rows + table.first_rows() for at in columns if at < len(row)]
    decimal = decimal_mark(cells, separator, path) if "," in "".join(cells) else "."
    parts = list(parse(table._replace(ragged=separator != ","), (), columns, decimal))
    pairs = np.concatenate([_numbers(part, decimal, path) for part in parts])
    if (blank := np.isnan(pairs[:, 0]) & np.isnan(pairs[:, 1])).any():
        lines, numbers = content.splitlines(), np.concatenate([part.lines for part in parts])
        blank[blank] = [not has_content(lines[at - 1].decode()) for at in numbers[blank]]
        pairs = pairs[~blank]
    return np.concatenate([pairs, np.full((footer or 0, 2), np.nan)]), table, named


def _across(content: bytes) -> list[Line]:
    """A few lines from all over the text, as the notes above a short table may outnumber it."""
    if len(content) < 2000:
        lines = content.splitlines()
    else:
        pieces = (content[at : at + 1000] for at in range(0, len(content), len(content) // 8))
        lines = [line for piece in pieces for line in piece.splitlines()[1:-1][:2]]
    return [Line(0, line.decode()) for line in lines or content.splitlines()[:2] if line.strip()]


def _find(text: Text, separator: str) -> tuple[Table, tuple[int, int], bool]:
    """Look past titles and headers for the first line of numbers."""
    header: list[str] = []
    lines = text.top()
    for line in islice(lines, _LONGEST_NOTES):
        if len(row := cells_of(line, separator, text.path)) < 2:
            continue
        has_row_names = _names_columns(header) and not _MZ.search(header[0])
        if NUMERAL.fullmatch(row[0]) or _is_spoilt(row) or (has_row_names and _has_pair(row)):
            columns, named, width = _columns(header, row, separator)
            # Later rows may lack the cells after the two that are read.
            headings = ["x"] * (max(columns) + 1) + [""] * (width - max(columns) - 1)
            first = [line, *islice(lines, 5)]
            return table_at(text, separator, headings, line.number - 1, first), columns, named
        if _names_columns(row) or not _names_columns(header):  # Units may stand under the names.
            header = row
    raise ValueError(
        f"{text.path} has no line with two numbers; give m/z and intensity, one pair per line."
    )


def _columns(
    header: list[str], row: list[str], separator: str
) -> tuple[tuple[int, int], bool, int]:
    """The places of m/z and intensity, whether the header names the first, and the width."""
    filled = used_cells(row)
    if len(header) == filled - 1 > 1 and row[0] in ("0", "1"):
        header = ["", *header]  # R's write.table leaves the row numbers without a heading.
    headings = sum(map(bool, header))
    if not (len(header) == len(row) if separator == " " else headings >= max(2, filled - 1)):
        return (0, 1), False, len(row)  # A title, or names that have blanks in them.
    mz, intensity = (
        next((at for at, cell in enumerate(header) if name.search(cell)), None)
        for name in (_MZ, _INTENSITY)
    )
    first = mz if mz is not None else int(intensity == 0 or (not header[0] and filled > 2))
    second = first + 1 if intensity is None or intensity == first else intensity
    width = len(header) if separator == "," and filled > len(header) else max(len(header), len(row))
    return (first, second), mz is not None, width


def _without_footer(
    content: bytes, separator: str, start: int, path: FilePath
) -> tuple[bytes, int | None]:
    """Cut off the last lines that start with no number, and count those that hold one."""
    end, count = len(content), 0
    for _ in range(_LONGEST_NOTES):
        before = max(content.rfind(b"\n", 0, end), content.rfind(b"\r", 0, end))
        row = cells_of(Line(0, content[before + 1 : end].decode()), separator, path)
        if before < 0 or "".join(row[start:]).lstrip("+-.,")[:1].isdigit():
            break
        end, count = before, count + any(map(NUMERAL.fullmatch, row))
    return (content, None) if end == len(content) else (content[:end], count)


def _numbers(batch: Batch, decimal: str, path: FilePath) -> Floats:
    cells = batch.numbers if isinstance(batch.numbers, pa.Array) else batch.numbers.ravel("F")
    values, odd = (
        as_numbers(cells, decimal, True) if isinstance(cells, pa.Array) else (cells, False)
    )
    if (wrong := np.isinf(values) | odd).any():
        at = int(wrong.argmax())
        raise ValueError(
            f"{path} holds {str(cells[at])[:40]!r} in line {batch.lines[at % len(batch.lines)]}; "
            "give finite numbers, all with the same decimal mark."
        )
    return values.reshape(2, -1).T


def _has_pair(row: list[str]) -> bool:
    return any(NUMERAL.fullmatch(a) and NUMERAL.fullmatch(b) for a, b in pairwise(row))


def _is_spoilt(row: list[str]) -> bool:
    """A line of the table with a bad m/z value, which must not be skipped as if it were a title."""
    if not NUMERAL.fullmatch(row[1]) or row[:3] == ["", "0", "1"]:  # pandas' own header.
        return False
    last_word = row[0].rpartition(" ")[2]
    return last_word in GAPS or last_word.startswith("#") or bool(NUMERAL.fullmatch(last_word))


def _names_columns(row: list[str]) -> bool:
    return any(map(_MZ.search, row)) and sum(map(bool, row)) > 1 and not _has_pair(row)
