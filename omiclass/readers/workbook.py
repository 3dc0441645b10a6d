"""An xlsx workbook's sheet as tab-separated text, which then takes the way of any text file."""

import datetime
import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from omiclass.readers import limits
from omiclass.readers.extras import require
from rbase_py.arguments import as_choice
from rbase_py.files import FilePath
from rbase_py.messages import a_few, warn

# What zipfile, openpyxl and the XML parser raise on a broken workbook.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, SyntaxError, TypeError)


def workbook_text(content: bytes, path: FilePath, sheet: str | None) -> str:
    """The named sheet, or else the first that holds a table. Line numbers are row numbers."""
    try:
        # zipfile never unpacks more than the size that the archive states.
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.check(size, limits.BYTES, "bytes when unpacked", path)
        # openpyxl warns of styles and extensions that it does not keep.
        with warnings.catch_warnings(action="ignore"):
            sheets = _sheets(content, path, results=False)
            title, *others = _choose(sheets, sheet, path)
            text = _join(_rows(sheets[title], content, path), path)
    except _DAMAGE as error:
        raise ValueError(
            f"{path} is cut off, damaged or not an xlsx workbook ({error}); "
            "save the table again as xlsx or CSV."
        ) from None
    if others:
        warn(
            f"{path} has more tables, on {a_few(others)}. Sheet {title!r} was read; "
            "choose with sheet (--sheet, --labels-sheet or --test-sheet)."
        )
    return text


def _sheets(content: bytes, path: FilePath, results: bool) -> dict[str, Any]:
    """The sheets by name, showing either their formulas or the stored results of those."""
    book = require("openpyxl", "excel", path).load_workbook(
        io.BytesIO(content), read_only=True, data_only=results, keep_links=False
    )
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table.
    return {sheet.title: sheet for sheet in book.worksheets}


def _choose(sheets: dict[str, Any], sheet: str | None, path: FilePath) -> list[str]:
    if sheet is not None:
        return [as_choice(sheet, sheets, "sheet")]
    titles = [
        title
        for title, each in sheets.items()
        if any(len(row) - row.count(None) > 1 for row in islice(each.values, 100))
    ]
    if not titles:
        raise ValueError(f"{path} has no table that starts in the first 100 rows of a sheet.")
    return titles


def _rows(sheet: Any, content: bytes, path: FilePath) -> Iterator[list[str]]:
    """Each row's cells as text. Only a sheet with formulas is read a second time, for results."""
    results = cache(lambda: enumerate(_sheets(content, path, results=True)[sheet.title].rows, 1))
    for number, row in enumerate(sheet.rows, 1):
        limits.check(number, limits.LINES, "lines", path)
        if formulas := [at for at, cell in enumerate(row) if cell.data_type == "f"]:
            row = next(cells for at, cells in results() if at == number)
            if any(row[at].value is None and row[at].data_type == "n" for at in formulas):
                raise ValueError(
                    f"{path} has a formula with no stored result in row {number}; "
                    "open it in a spreadsheet program and save it again."
                )
        yield [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        value = " ".join(value.splitlines()).replace("\t", " ")
        return '"' + value.replace('"', '""') + '"' if '"' in value else value
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # 1005 shown as 01005.
    return str(value)


def _join(rows: Iterator[list[str]], path: FilePath) -> str:
    """Join the rows, all made as wide as the table, without the empty columns to its left."""
    lines, width, margin, cells = [], 0, limits.COLUMNS, 0
    for row in rows:
        cells += len(row)
        line = "\t".join(row).rstrip("\t")
        lines.append(line)
        if line:
            width = max(width, line.count("\t"))
            margin = min(margin, len(line) - len(line.lstrip("\t")))
        limits.check(cells, limits.WORKBOOK_CELLS, "cells", path)
    limits.check(width * sum(map(bool, lines)), limits.WORKBOOK_CELLS, "cells", path)
    return "".join(
        line[margin:] + "\t" * (width - line.count("\t")) + "\n" if line else "\n" for line in lines
    )
