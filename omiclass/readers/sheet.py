"""A sample sheet in any format, as columns of text."""

import re
from collections.abc import Collection
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from omiclass.readers import formats
from omiclass.readers import headings as known
from omiclass.readers.columns import counts_rows
from omiclass.readers.containers import AnnDataFile, as_cells
from omiclass.readers.load import load
from rbase_py.plumbing import limits
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.tables.find import Rows, Table, find_table, table_at
from rbase_py.plumbing.tables.lines import Line, as_names, split
from rbase_py.plumbing.tables.numbers import NUMERAL, is_word
from rbase_py.plumbing.tables.parse import parse
from rbase_py.plumbing.tables.text import Text

Columns = list[tuple[str, list[str]]]
"""Each column's heading and cells. Headings may repeat, and an empty cell is a gap."""

_WIDEST_SHEET = 1000


class Sheet(NamedTuple):
    """The columns of a file, before it is settled which of them names the samples."""

    path: FilePath
    columns: Columns
    in_order: bool = False
    """The file has no names, and lists the samples in the matrix's order."""


def read_columns(
    path: FilePath,
    encoding: str | None = None,
    sheet: str | None = None,
    wanted: Collection[str] = (),
) -> Sheet:
    """Read a sheet. Of a matrix that serves as one, keep only words and what is `wanted`."""
    with load(path, encoding, sheet, samples=True) as content:
        if isinstance(content, AnnDataFile):
            columns = _from_frame(content.samples(), wanted)
        elif not isinstance(content, Text):
            columns = _from_frame(content, wanted)
        elif (kind := formats.format_of(content)) == "cls":
            return Sheet(path, [("class", formats.cls_labels(content))], in_order=True)
        elif kind == "series":
            return Sheet(path, formats.series_samples(content))
        else:
            columns = _from_text(find_table(content, _is_header), wanted)
    columns = [(heading, cells) for heading, cells in columns if heading or any(cells)]
    numbered = len(columns) > 2 and columns[0][0] not in wanted and _numbers_the_rows(columns)
    return Sheet(path, columns[numbered:])


def _from_frame(frame: pd.DataFrame, wanted: Collection[str]) -> Columns:
    header = as_cells(frame.columns.to_flat_index())
    kept = _worth_reading(header, [dtype.kind not in "fiu" for dtype in frame.dtypes], wanted)
    names = (str(frame.index.name or ""), as_cells(frame.index))
    return [names, *((header[at], as_cells(frame.iloc[:, at])) for at in kept)]


def _from_text(table: Table, wanted: Collection[str]) -> Columns:
    header, rows, text = table.header, table.first_rows(), table.text
    # Some clinical sheets repeat their header, which is no sign that they have none.
    sure = header[0] == rows[0][0] or {*map(known.plain, wanted)} & {*map(known.plain, header)}
    if not sure and not _is_header([header, *rows]) and _recurs(header, rows):
        table = table_at(
            text, table.separator, header, 0, [Line(table.header_line, ""), *table.first_lines]
        )
        header = [""] * len(header)
    elif any(header[1:]) and _has_samples_in_columns(header, rows, wanted):
        return _from_rows(table, wanted)
    kept = _worth_reading(
        header, [at == 0 or is_word(cell) for at, cell in enumerate(rows[-1])], wanted
    )
    parts, cells = [], 0
    for part in parse(table, kept, bare_na_is_null=True):
        cells += len(part.lines) * len(kept)
        limits.check(cells, limits.SAMPLE_SHEET_CELLS, "cells", text.path)
        parts.append(part.columns)
    raw = [split(line.text, table.separator, text.path) for line in table.first_lines]
    return [
        (header[at], _with_gaps(column.to_pylist(), [row[at] for row in raw if at < len(row)]))
        for at, column in zip(kept, pa.concat_tables(parts).columns, strict=True)
    ]


def _has_samples_in_columns(header: list[str], rows: Rows, wanted: Collection[str]) -> bool:
    """Whether this is a matrix, or a sheet on its side, with the classes in a row."""
    if wanted:
        return not {*map(known.plain, wanted)} & {*map(known.plain, header)} and (
            len(header) > 4 or any(known.plain(row[0]) in map(known.plain, wanted) for row in rows)
        )
    return len(header) > 4 and any(known.CLASSES_HEADING.fullmatch(row[0]) for row in rows)


def _from_rows(table: Table, wanted: Collection[str]) -> Columns:
    """Turn the rows that describe the samples into columns. With none, only the header is kept."""
    asked, found = set(map(known.plain, wanted)), []
    for columns, _ in parse(table, range(len(table.header))):
        for at, name in enumerate(as_names(columns.column(0).to_pylist())):
            if known.plain(name) in asked or known.SAMPLE_PROPERTY.fullmatch(name):
                found.append((name, as_names(column[at].as_py() for column in columns.columns[1:])))
                limits.check(
                    len(found) * len(table.header),
                    limits.SAMPLE_SHEET_CELLS,
                    "cells",
                    table.text.path,
                )
    if asked and not asked & {known.plain(name) for name, _ in found}:
        return [(heading, [""]) for heading in table.header]
    return [
        ("", table.header[1:]),
        *(
            (name, _with_gaps([None if c == "NA" else c for c in cells], []))
            for name, cells in found
        ),
    ]


def _worth_reading(header: list[str], has_words: list[bool], wanted: Collection[str]) -> list[int]:
    asked, narrow = set(map(known.plain, wanted)), len(header) <= _WIDEST_SHEET
    return [
        at
        for at, (heading, words) in enumerate(zip(header, has_words, strict=True))
        if narrow
        or words
        or known.plain(heading) in asked
        or known.SAMPLE_PROPERTY.fullmatch(heading)
    ]


def _with_gaps(cells: list[str | None], first_as_written: list[str]) -> list[str]:
    """A bare NA, here None, is a name unless it stands among quoted text or numbers, as in R."""
    written = [cell for cell in first_as_written if cell not in ("NA", "")]
    is_gap = (
        None in cells
        and any(cells)
        and (
            (written and all(cell.startswith('"') for cell in written))
            or all(map(NUMERAL.fullmatch, filter(None, cells)))
        )
    )
    return as_names(("" if is_gap else "NA") if cell is None else cell for cell in cells)


def _is_header(rows: Rows) -> bool:
    first, *others = rows
    if not first[0] or known.NAMES_HEADING.fullmatch(first[0]):
        return True
    numbered = [bool(re.search(r"\d", row[0])) for row in rows]
    stands_out = len(rows) > 2 and not numbered[0] and all(numbered[1:])
    has_classes = any(map(known.CLASSES_HEADING.fullmatch, first))
    return (stands_out or has_classes) and not _recurs(first, others)


def _recurs(first: list[str], others: Rows) -> bool:
    """Whether a cell of the first row stands in its column again, as a heading would not."""
    return any(a and a == b for row in others for a, b in zip(first[1:], row[1:], strict=False))


def _numbers_the_rows(columns: Columns) -> bool:
    """Whether R or pandas put row numbers before the column of names."""
    (corner, numbers), (heading, cells) = columns[:2]
    if (
        counts_rows(corner, numbers[:100])
        and len(set(cells)) == len(cells)
        and not "".join(cells).isdigit()
    ):
        return True
    return (
        not corner and "".join(numbers).isdigit() and bool(known.NAMES_HEADING.fullmatch(heading))
    )
