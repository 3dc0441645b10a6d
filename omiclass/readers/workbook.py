"""An xlsx workbook's sheet as tab-separated text, which is then read like any text file.

python-calamine reads the cells. It tells neither a cell's format nor whether a formula lacks its
result, and it allocates the whole range of a sheet at once, so the XML is searched for those.
"""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from omiclass.core.extras import require
from rbase_py.plumbing import limits
from rbase_py.plumbing.files import MEGABYTE, FilePath, Source, damaged
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.tables.text import Text

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, SyntaxError)
_PLACE = re.compile(rb' r="([A-Z]{0,9})(\d{1,9})"')
_NO_RESULT = re.compile(rb"(?:</f>|<f\b[^>]*/>)\s*(?:<v ?/>|<v></v>)?\s*</c>")


def workbook_text(source: Source, sheet: str | None) -> Text:
    """The named sheet, or else the first visible one with a table. Lines keep the rows' numbers."""
    path, content = source.path, source.content()
    calamine = require("python_calamine", "excel", path)
    try:
        archive = _archive(content, path)
        book = calamine.load_workbook(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            names = a_few(book.sheet_names, 30)
            raise ValueError(f"{path} has no sheet {sheet!r}; use one of {names}.")
        visible = calamine.SheetVisibleEnum.Visible
        shown = [each.name for each in book.sheets_metadata if each.visible == visible]
        titles = shown if sheet is None else [sheet]
        tables = _tables(book, archive, titles, path)
        if not (first := next(tables, None)):
            raise ValueError(f"{path} has no table in {a_few(titles) or 'a visible sheet'}.")
        title, cells, xml = first
        text = _as_text(cells, xml, _padded_styles(archive), path)
        others = [other for other, _, _ in tables]
    except (*_DAMAGE, calamine.CalamineError) as error:
        raise damaged(path, error) from None
    if others:
        warn(
            f"{path} has more tables, on {a_few(others)}. Sheet {title!r} was read; "
            "choose with sheet (--sheet, --labels-sheet or --test-sheet)."
        )
    return Text.holding(path, text)


def _archive(content: bytes, path: FilePath) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if "xl/workbook.xml" not in archive.namelist():
        held = a_few(archive.namelist(), 3)
        raise ValueError(f"{path} is a zip archive ({held}), which is not read; give xlsx or CSV.")
    size = sum(member.file_size for member in archive.infolist())
    limits.check(size, limits.WORKBOOK_BYTES, "bytes when unpacked", path)
    return archive


def _tables(
    book: Any, archive: zipfile.ZipFile, titles: list[str], path: FilePath
) -> Iterator[tuple[str, Any, bytes]]:
    """The title, cells and XML of each sheet that has a row of two cells or more."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {each.get("Id"): each.get("Target", "") for each in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = {each.get("name"): v for each in sheets for key, v in each.items() if key[-3:] == "}id"}
    shared = b"".join(archive.read(name) for name in archive.namelist() if "sharedStrings" in name)
    sizes = list(map(len, re.split(rb"<(?:\w+:)?si\b", shared)[1:]))
    for title in titles:
        member = "xl/" + targets[ids[title]].removeprefix("/").removeprefix("xl/")
        _check_cells(archive, member, path)
        xml = archive.read(member)
        size = sum(sizes[int(at)] for at in re.findall(rb't="s"[^>]*><v>(\d+)', xml))
        limits.check(size, limits.REPEATED_TEXT, "bytes of text", path)
        cells = book.get_sheet_by_name(title, load_merged_cells=b"mergeCell" in xml)
        if cells.width > 1 and any(len(row) - row.count("") > 1 for row in cells.iter_rows()):
            yield title, cells, xml


def _check_cells(archive: zipfile.ZipFile, member: str, path: FilePath) -> None:
    """Count the cells from A1 to the last row and column that hold something, as they unpack."""
    height = width = 0
    with archive.open(member) as stream:
        for piece in iter(lambda: stream.read(16 * MEGABYTE), b""):
            for row in piece.split(b"row>"):
                # A value is in <v> or <is>. Its cell may state its place, or follow the last one.
                if (end := max(row.rfind(b"v>"), row.rfind(b"is>"))) >= 0:
                    place = _PLACE.match(row, max(row.rfind(b' r="', 0, end), 0))
                    letters, number = place.groups() if place else (b"", b"0")
                    height = max(height + 1, int(number))
                    count = (row.count(b"v>") + row.count(b"is>")) // 2
                    width = max(width, _column(letters), count)
            limits.check(height * width, limits.WORKBOOK_CELLS, "cells", path)


def _column(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _padded_styles(archive: zipfile.ZipFile) -> dict[int, int]:
    """The number of digits for each cell style that shows 1005 as 01005."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind(".//{*}numFmt")}
    used = (codes.get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {style: len(code) for style, code in enumerate(used) if re.fullmatch("0{2,30}", code)}


def _as_text(cells: Any, xml: bytes, padded: dict[int, int], path: FilePath) -> bytes:
    for found in _NO_RESULT.finditer(xml) if b"<f" in xml else ():
        cell = xml[xml.rfind(b"<c ", 0, found.start()) : found.start()]
        if b't="str"' not in cell and (place := re.search(rb'r="(\w+)"', cell)):
            raise ValueError(
                f"{path} has a formula with no stored result in cell {place[1].decode()}; "
                "open it in a spreadsheet program and save it again."
            )
    values = cells.to_python(preserve_errors=True)
    rows = [[repr(x) if type(x) is float and x % 1 else _shown(x) for x in row] for row in values]
    top, left = cells.start
    styles = "|".join(map(str, padded)).encode()
    pattern = rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="s)[^>]* s="(%b)"[^>]*><v>\d' % styles
    for letters, number, style in re.findall(pattern, xml) if padded else ():
        row, at = rows[int(number) - 1 - top], _column(letters) - 1 - left
        if row[at].isdigit():
            row[at] = row[at].zfill(padded[int(style)])
    if b"mergeCell" in xml:
        _fill_merged(rows, cells.merged_cell_ranges or [], top, left)
    return ("\n" * top + "\n".join(map("\t".join, rows))).encode()


def _fill_merged(rows: list[list[str]], ranges: Any, top: int, left: int) -> None:
    """Give every cell of a merged range its value, but for titles and notes across the table."""
    header = min(range(len(rows)), key=lambda at: rows[at].count(""))
    for (first, start), (last, end) in ranges:
        block = rows[first - top : last - top + 1] if first >= top and start >= left else []
        is_title = first - top <= header or start == left
        across = slice(start - left, (start if is_title else end) - left + 1)
        for row in block:
            row[across] = block[0][across][:1] * len(row[across])


def _shown(value: Any) -> str:
    if isinstance(value, float | datetime.datetime):
        return str(value).removesuffix(".0").removesuffix(" 00:00:00")
    # An error, such as #DIV/0!, has its text as `value`.
    text = " ".join(str(getattr(value, "value", value)).splitlines())
    return '"' + text.replace('"', '""') + '"' if '"' in text or "\t" in text else text
