"""A file in any format as one kind of table. Its first bytes tell the format."""

import math
import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, islice, zip_longest
from json import JSONDecodeError
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from omiclass.core.h5ad import open_h5ad
from omiclass.readers import formats
from omiclass.readers.headings import is_matrix_header, is_sheet_header
from omiclass.readers.r.file import is_r_file
from omiclass.readers.r.tables import r_table
from omiclass.readers.workbook import workbook_text
from rbase_py.plumbing import limits
from rbase_py.plumbing.arrays import BULK, blocks
from rbase_py.plumbing.files import FilePath, Source, damaged, opened
from rbase_py.plumbing.tables.find import Rows, Table, find_table, table_at
from rbase_py.plumbing.tables.lines import as_names, cells_of, split
from rbase_py.plumbing.tables.parse import Batch, parse
from rbase_py.plumbing.tables.text import Text

Column = tuple[str, list[str]]
"""A heading and the cells below it."""

_PARQUET_DAMAGE = (pa.ArrowException, OSError, JSONDecodeError, UnicodeError, KeyError, TypeError)
_UNREAD = {
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook",
    rb"ARROW1|FEA1": "a Feather file",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"MATLAB \d|SQLite format|\$FL[23]|<stata_dta>": "a file of MATLAB, SQLite, SPSS or Stata",
    rb"%PDF|\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*": "a PDF document or an image",
    rb"(?s:.{257})ustar|7z\xbc\xaf|Rar!": "an archive of several files",
    rb"%%MatrixMarket": "a Matrix Market file, which has no names",
    rb"\[CEL\]|@\0\0\0\x04|;\x01\0\0|IDAT[\x01-\x04]\0": "an array's raw scan (CEL or IDAT)",
    rb"BAM\x01|CRAM[\x01-\x04]|@HD\t": "a file of aligned reads",
    rb"\^(DATABASE|SERIES|DATASET|PLATFORM|SAMPLE) =": "GEO's SOFT file, not its series matrix",
    rb"(?i:(\xef\xbb\xbf)?\s*<(!doctype html|html))": "a web page, perhaps from a failed download",
    rb"(\xef\xbb\xbf)?\s*<\?xml": "an XML file",
    rb'\s*\[?\s*\{\s*"': "a JSON file",
    rb"version https://git-lfs": "a Git LFS pointer, not the file that it stands for",
}


class FileTable(NamedTuple):
    """A file's header and first rows, what its format states, and the way to read the rest."""

    path: FilePath
    header: list[str]
    top: Rows
    read: Callable[[list[int], list[int], str, int], Iterator[Batch]]
    """Takes the columns of text, those of numbers, the decimal mark, and the rows of text to skip.
    Among the texts, a null is a value that the format stores as missing, or a bare NA."""
    marks_gaps: Container[int]
    """The columns in which a null is surely a gap, as the text NA would have been quoted."""
    separator: str = ","
    guessed_header: int | None = None
    """The header's line, if the format does not say which it is."""
    first_sample: int | None = None
    """The column from which on all are samples, if the format says so."""
    n_rows: int | None = None
    """As the format states it."""
    missing: Sequence[str] = ()
    """The format's own markers of missing values."""
    is_oriented: bool = False
    """The format says which way its samples lie, so `transpose` has no say."""
    in_order: bool = False
    """The file has no names, and lists the samples in the matrix's order."""


@contextmanager
def load(
    path: FilePath, encoding: str | None, sheet: str | None, samples: bool = False
) -> Iterator[FileTable]:
    """The table of a file. Of one that holds both, `samples` asks for the sample sheet."""
    with opened(path) as source:
        start = source.start(512)
        if start.startswith(b"\x89HDF"):
            yield _from_h5ad(source, sheet, samples)
        elif is_r_file(start):
            yield _from_frame(path, r_table(source, sheet, samples))
        elif start.startswith(b"PAR1\x15") and sheet is None:
            yield _from_frame(path, _read_parquet(source))
        else:
            yield _from_text(as_text(source, encoding, sheet), samples)


def as_text(source: Source, encoding: str | None = None, sheet: str | None = None) -> Text:
    """A text file, or a workbook's sheet as text."""
    start = source.start(512)
    for magic, kind in _UNREAD.items():
        if re.match(magic, start):
            raise ValueError(
                f"{source.path} is {kind}. That format is not read; give the table as CSV, TSV, "
                "xlsx, parquet, h5ad or rds."
            )
    if start.startswith(b"PK\x03\x04"):
        return workbook_text(source, sheet)
    if sheet is not None:
        raise ValueError(f"sheet is {sheet!r}, but {source.path} is not a workbook; leave it out.")
    return Text.of(source, encoding)


def as_cells(values: pd.Series | pd.Index, gap: str = "") -> list[str]:
    """Stored values as a table shows them: 7157.0 is 7157."""
    pairs = zip(values.tolist(), values.isna().tolist(), strict=True)
    return as_names(
        gap if is_gap else str(value).removesuffix(".0" if isinstance(value, float) else "")
        for value, is_gap in pairs
    )


def as_texts(given: object) -> list[str]:
    """An argument that is one name or number, several, or None."""
    return [] if given is None else as_cells(pd.Series(given, dtype=object))


def _from_text(text: Text, samples: bool) -> FileTable:
    path, start = text.path, "\n".join(line.text[:100] for line in islice(text.top(), 2))
    if re.match(r"\s*\d{1,9}[\t ]+\d{1,9}[\t ]+1\s*\n#", start):
        if not samples:
            raise ValueError(f"{path} is a CLS file of labels, not a matrix.")
        return _from_frame(path, formats.cls_labels(text))._replace(in_order=True)
    if re.match(r'(?i)\s*"?!(series|sample)_', start):
        if samples:
            return _from_frame(path, formats.series_samples(text))
        return _delimited(formats.series_table(text))._replace(first_sample=1)
    if re.match(r"(?m)#1\.[23][\t ]*$", start):
        table, first_sample, n_rows, sheet = formats.gct_table(text)
        if samples and not sheet.empty:
            return _from_frame(path, sheet)
        gaps = [formats.GCT_GAP] if start.startswith("#1.3") else []
        return _delimited(table)._replace(first_sample=first_sample, n_rows=n_rows, missing=gaps)
    table = find_table(text, is_sheet_header if samples else is_matrix_header)
    if table.header[0] == "N_unmapped" and len(table.header) == len(formats.STAR_HEADER):
        table = table._replace(header=formats.STAR_HEADER)
    return _delimited(table)._replace(guessed_header=table.header_line)


def _delimited(table: Table) -> FileTable:
    def read(texts: list[int], numbers: list[int], decimal: str, skip: int) -> Iterator[Batch]:
        rest = table_at(*table[:4], table.first_lines[skip:]) if skip else table
        return parse(rest, texts, numbers, decimal)

    path, separator, width = table.text.path, table.separator, len(table.header)
    top = [(cells_of(line, separator, path) + [""] * width)[:width] for line in table.first_lines]
    written = zip_longest(*(split(line.text, separator, path) for line in table.first_lines))
    quoted = [at for at, cells in enumerate(written) if _are_quoted(cells)]
    return FileTable(path, table.header, top, read, quoted, separator)


def _are_quoted(cells: tuple[str, ...]) -> bool:
    return {cell[0] for cell in cells if cell and cell != "NA"} == {'"'}


def _from_frame(path: FilePath, frame: pd.DataFrame) -> FileTable:
    """A stored table. Its row names become column 0."""

    def text(values: pd.Series | pd.Index) -> pa.Array:
        return pa.array(as_cells(values), pa.string(), mask=np.asarray(values.isna()))

    def read(texts: list[int], numbers: list[int], decimal: str, skip: int) -> Iterator[Batch]:
        for rows in blocks(len(frame), len(header), BULK):
            part = frame.iloc[rows]
            cells = part.iloc[:, [at - 1 for at in numbers]]
            if all(dtype.kind in "fiu" for dtype in set(cells.dtypes)):
                values = cells.to_numpy(np.float64, na_value=np.nan)
            else:
                values = pa.concat_arrays([text(each).fill_null("") for _, each in cells.items()])
            words = [text(part.iloc[:, at - 1] if at else part.index) for at in texts]
            yield Batch(words, values, np.arange(len(part)) + rows.start + 2)

    if not len(frame):
        raise ValueError(f"{path} holds no values.")
    header = [str(frame.index.name or ""), *as_cells(frame.columns.to_flat_index(), gap="NA")]
    first = zip(frame.index[:12], *frame.head(12).to_numpy(object).T, strict=True)
    top = [as_cells(pd.Index(row, dtype=object)) for row in first]
    return FileTable(path, header, top, read, range(len(header)))


def _from_h5ad(source: Source, layer: str | None, samples: bool) -> FileTable:
    stored, obs, var = open_h5ad(source, layer)
    if samples:
        return _from_frame(source.path, obs.rename_axis(None))
    if stored is None:
        raise ValueError(f"{source.path} has no X; give one of its layers as sheet (--sheet).")
    limits.check(math.prod(stored.shape), limits.CELLS, "cells", source.path)
    values = stored[:]
    values = values if isinstance(values, np.ndarray) else values.toarray()
    frame = pd.DataFrame(values.T, var.index.rename(None), obs.index, copy=False)
    names = [(heading, cells) for heading, cells in var.items() if cells.dtype.kind == "O"]
    for at, (heading, cells) in enumerate(names):
        frame.insert(at, heading, cells.to_numpy(), allow_duplicates=True)
    return _from_frame(source.path, frame)._replace(first_sample=len(names) + 1, is_oriented=True)


def _read_parquet(source: Source) -> pd.DataFrame:
    """The table, with the row names that pandas stored in it."""
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(source.random_access()) as file:
            rows = sum(file.metadata.row_group(at).num_rows for at in range(file.num_row_groups))
            limits.check(rows, limits.LINES, "rows", source.path)
            limits.check(rows * len(file.schema), limits.CELLS, "cells", source.path)
            texts = [each.path for each in file.schema if each.physical_type == "BYTE_ARRAY"]
            for size in accumulate(part.nbytes for part in file.iter_batches(256, columns=texts)):
                limits.check(size, limits.REPEATED_TEXT, "bytes of text", source.path)
            table = file.read().to_pandas()
    except _PARQUET_DAMAGE as error:
        raise damaged(source.path, error) from None
    return table.reset_index(allow_duplicates=True) if table.index.nlevels > 1 else table
