"""A sample sheet in any format, as columns of text."""

from collections.abc import Sequence
from typing import NamedTuple

from omiclass.readers import headings as known
from omiclass.readers.load import Column, FileTable, load
from rbase_py.plumbing import limits
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.tables.lines import as_names
from rbase_py.plumbing.tables.numbers import NUMERAL, is_word

_WIDEST_SHEET = 1000


class SheetOptions(NamedTuple):
    """How to read a sample sheet: the arguments of `read_labels`."""

    column: str | None = None
    samples: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: Sequence[str] = ()
    grouping: Sequence[str] = ()
    """The headings of the patients or batches, which are not the classes."""


class Sheet(NamedTuple):
    """The columns of a file, before it is settled which of them names the samples."""

    path: FilePath
    options: SheetOptions
    columns: list[Column]
    """Headings may repeat, and an empty cell is a gap."""
    in_order: bool
    """The file has no names, and lists the samples in the matrix's order."""


def read_columns(path: FilePath, options: SheetOptions) -> Sheet:
    """Read a sheet. Of a matrix that serves as one, keep only words and what the options name."""
    wanted = (options.column, options.samples, *options.grouping)
    asked = {known.plain(str(heading)) for heading in wanted if heading is not None}
    with load(path, options.encoding, options.sheet, samples=True) as table:
        is_headed = bool(asked & set(map(known.plain, table.header)))
        has_header = is_headed or not _lacks_header(table)
        is_across = has_header and not is_headed and _has_samples_in_columns(table, asked)
        columns = _read_across(table, asked) if is_across else _read_down(table, asked, has_header)
    columns = [(heading, cells) for heading, cells in columns if heading or any(cells)]
    is_asked = known.plain(columns[0][0]) in asked
    if table.in_order or (len(columns) > 2 and not is_asked and _numbers_the_rows(columns)):
        del columns[0]
    return Sheet(path, options, columns, table.in_order)


def _lacks_header(table: FileTable) -> bool:
    rows = [table.header, *table.top]
    # Some clinical sheets repeat their header, which is no sign that they have none.
    in_doubt = table.guessed_header is not None and rows[0][0] != rows[1][0]
    return in_doubt and not known.is_sheet_header(rows) and known.recurs(rows)


def _has_samples_in_columns(table: FileTable, asked: set[str]) -> bool:
    """Whether this is a matrix, or a sheet on its side, with the classes in a row."""
    names, is_wide = [row[0] for row in table.top], len(table.header) > 4
    if asked:
        return is_wide or bool(asked & set(map(known.plain, names)))
    return is_wide and any(map(known.CLASSES_HEADING.fullmatch, names))


def _is_about_samples(heading: str, asked: set[str]) -> bool:
    return known.plain(heading) in asked or bool(known.SAMPLE_PROPERTY.fullmatch(heading))


def _read_down(table: FileTable, asked: set[str], has_header: bool) -> list[Column]:
    """The columns of a table with one row for each sample."""
    header, last = table.header, table.top[-1]
    kept = list(range(len(header)))
    if len(header) > _WIDEST_SHEET:
        kept = [i for i in kept if not i or is_word(last[i]) or _is_about_samples(header[i], asked)]
    first = [None if heading == "NA" else heading for heading in header]
    columns = [[] if has_header else [first[at]] for at in kept]
    for batch in table.read(kept, [], ".", 0):
        count = (len(columns[0]) + len(batch.lines)) * len(kept)
        limits.check(count, limits.SAMPLE_SHEET_CELLS, "cells", table.path)
        for cells, more in zip(columns, batch.texts, strict=True):
            cells += more.to_pylist()
    return [
        (header[at] if has_header else "", _with_gaps(cells, at in table.marks_gaps))
        for at, cells in zip(kept, columns, strict=True)
    ]


def _read_across(table: FileTable, asked: set[str]) -> list[Column]:
    """Turn the rows that describe the samples into columns. With none, only the header is kept."""
    found, width = [], len(table.header)
    for batch in table.read(list(range(width)), [], ".", 0):
        for at, name in enumerate(as_names(batch.texts[0].fill_null("NA").to_pylist())):
            if _is_about_samples(name, asked):
                found.append((name, _with_gaps([each[at].as_py() for each in batch.texts[1:]])))
                limits.check(len(found) * width, limits.SAMPLE_SHEET_CELLS, "cells", table.path)
    if asked and not asked & {known.plain(name) for name, _ in found}:
        return [(heading, [""]) for heading in table.header]
    return [("", table.header[1:]), *found]


def _with_gaps(cells: Sequence[str | None], marks_gaps: bool = False) -> list[str]:
    """A bare NA, here None, is a name unless it stands among quoted text or numbers, as in R."""
    is_gap = marks_gaps or (any(cells) and all(map(NUMERAL.fullmatch, filter(None, cells))))
    return as_names(("" if is_gap else "NA") if cell is None else cell for cell in cells)


def _numbers_the_rows(columns: list[Column]) -> bool:
    """Whether R or pandas put row numbers before the column of names."""
    (corner, numbers), (heading, cells) = columns[:2]
    if not corner and "".join(numbers).isdigit() and known.NAMES_HEADING.fullmatch(heading):
        return True
    are_names = len(set(cells)) == len(cells) and not "".join(cells).isdigit()
    return are_names and known.counts_rows(corner, numbers[:100])
