"""The m/z values and intensities in one text file, however it was saved."""

import re
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pyarrow as pa

from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import MEGABYTE, FilePath, opened
from rbase_py.plumbing.spectra.spectrum import MZ_HEADING, Spectrum, are_even
from rbase_py.plumbing.tables.find import Table, find_separator, table_at, used_cells
from rbase_py.plumbing.tables.lines import Line, cells_of, has_content
from rbase_py.plumbing.tables.numbers import GAPS, NUMERAL, as_numbers, decimal_mark
from rbase_py.plumbing.tables.parse import Batch, parse
from rbase_py.plumbing.tables.text import Text

SIZE_LIMIT = 64 * MEGABYTE
"""The most that one spectrum may take: as text, about three million points."""

_INTENSITY = re.compile(r"(?i)intens|height|abundance")
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]).*")  # But not a spreadsheet's #DIV/0!.
_NOTES = 1000  # The most lines above the table or under it.
_SAMPLED = 50  # The lines that show the separator and the decimal mark.
_FEWEST_TO_JUDGE = 5  # In fewer lines, a column of unsorted numbers too often rises by chance.


def read_points(path: str) -> Spectrum:
    """Read a raw spectrum or a peak list. Every error names the file."""
    with opened(path, SIZE_LIMIT) as source:
        text = _COMMENT.sub("", Text.of(source).read()).rstrip()
    if not text:
        raise ValueError(f"{path} is empty; remove it, or export the spectrum again.")
    pairs, table, named = _read_pairs(text, path)
    complete = np.count_nonzero(~np.isnan(pairs[:, 0] + pairs[:, 1]))
    if not complete:
        raise ValueError(f"{path} has no line with both an m/z value and an intensity.")
    mz, intensity = (column[~np.isnan(pairs[:, 0])] for column in pairs.T)
    if len(table.header) > 10 * len(mz) + 20:
        raise ValueError(f"{path} has {len(mz)} line(s) of many numbers; give one line per point.")
    if not named and len(mz) >= _FEWEST_TO_JUDGE and (doubt := _doubt(mz, intensity, table)):
        raise ValueError(f"{path} {doubt}.")
    return Spectrum(path, mz, intensity, left_out=len(pairs) - int(complete))


def _read_pairs(text: str, path: str) -> tuple[Floats, Table, bool]:
    """Rows of m/z and intensity, their table, and whether a header says which is m/z."""
    head, tail = text.split("\n", _NOTES)[:_NOTES], text.rsplit("\n", _NOTES)[-_NOTES:]
    filled = list(filter(str.strip, tail))  # At the top, notes may outnumber the table.
    sample = [Line(0, line) for line in filled[:: 1 + len(filled) // _SAMPLED]]
    separator = find_separator(sample, path, "\t;|, ")
    spaced = (line.split() for line in head[:_SAMPLED] + filled if "\t" not in line)
    if separator == "\t" and any(map(_has_pair, spaced)):
        separator = " "  # Which stands for tabs too.

    def cells(line: str) -> list[str]:
        return cells_of(Line(0, line), separator, path)

    start, header = _find_numbers(map(cells, head), path)
    columns, named, width = _columns(header, cells(head[start]), separator)
    footer = []
    for row in map(cells, reversed(tail[1:])):
        if "".join(row[min(columns) :]).lstrip("+-.,")[:1].isdigit():
            break
        footer.append(row)
    body = Text.holding(path, text.rsplit("\n", len(footer))[0].encode())
    first = [Line(at, line) for at, line in enumerate(head[start : start + 6], start + 1)]
    # Later rows may lack the cells after the two that are read.
    headings = ["x"] * (max(columns) + 1) + [""] * (width - max(columns) - 1)
    table = table_at(body, separator, headings, start, first)._replace(ragged=separator != ",")
    rows = [cells(line.text) for line in sample + first]
    seen = [row[at] for row in rows for at in columns if at < len(row)]
    decimal = decimal_mark(seen, separator, path) if "," in "".join(seen) else "."
    parts = list(parse(table, (), columns, decimal))
    pairs = np.concatenate([np.empty((0, 2)), *(_numbers(part, decimal, path) for part in parts)])
    if (blank := np.isnan(pairs[:, 0]) & np.isnan(pairs[:, 1])).any():
        lines, numbers = text.split("\n"), np.concatenate([part.lines for part in parts])
        blank[blank] = [not has_content(lines[at - 1]) for at in numbers[blank]]
        pairs = pairs[~blank]
    incomplete = [row for row in footer if any(map(NUMERAL.fullmatch, row))]
    return np.concatenate([pairs, np.full((len(incomplete), 2), np.nan)]), table, named


def _find_numbers(rows: Iterable[list[str]], path: str) -> tuple[int, list[str]]:
    """Look past titles for the first line of numbers. Give its position and its header."""
    header: list[str] = []
    for at, row in enumerate(rows):
        if len(row) < 2 or not any(row):
            continue
        has_row_names = _names_columns(header) and not MZ_HEADING.search(header[0])
        if NUMERAL.fullmatch(row[0]) or _is_spoilt(row) or (has_row_names and _has_pair(row)):
            return at, header
        if _names_columns(row) or not _names_columns(header):  # Units may stand under the names.
            header = row
    raise ValueError(f"{path} has no line with two numbers; give m/z and intensity on each line.")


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
    mz = next((at for at, cell in enumerate(header) if MZ_HEADING.search(cell)), None)
    intensity = next((at for at, cell in enumerate(header) if _INTENSITY.search(cell)), None)
    unnamed = 1 if intensity == 0 or (not header[0] and filled > 2) else 0  # Past any row names.
    first = unnamed if mz is None else mz
    second = first + 1 if intensity is None or intensity == first else intensity
    width = len(header) if separator == "," and filled > len(header) else max(len(header), len(row))
    return (first, second), mz is not None, width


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


def _doubt(mz: Floats, intensity: Floats, table: Table) -> str | None:
    """Without a header, only the numbers can show that the first column is not m/z."""
    steps, width = np.diff(mz), len(table.header)
    only_commas = table.separator == "," and not any("." in line.text for line in table.first_lines)
    if width > 2 and mz[0] in (0, 1) and (steps == 1).all():
        return "starts with row numbers; remove them, or add a header that names m/z"
    if only_commas and width in (3, 4) and not steps.all():
        return "seems to use commas both in and between its numbers; separate them with semicolons"
    if steps.min() < 0 < steps.max() or (steps == 0).mean() > 0.5:
        second = intensity[~np.isnan(intensity)]
        rises = np.diff(second)
        rising = len(rises) and rises.min() >= 0 and (rises > 0).mean() > 0.7
        # Heights fall too, in a peak list that starts with the highest, but not evenly.
        if rising or (len(rises) > 20 and rises.max() < 0 and are_even([second[::-1]])):
            return (
                "seems to have its intensities first and its m/z values second; add a header "
                "that says which is which, 'intensity,mz' or 'mz,intensity'"
            )
    return None


def _has_pair(row: list[str]) -> bool:
    return any(NUMERAL.fullmatch(a) and NUMERAL.fullmatch(b) for a, b in pairwise(row))


def _is_spoilt(row: list[str]) -> bool:
    """A line of the table with a bad m/z value, which must not be skipped as if it were a title."""
    if not NUMERAL.fullmatch(row[1]) or row[:3] == ["", "0", "1"]:  # pandas' own header.
        return False
    last_word = row[0].rpartition(" ")[2]
    return last_word in GAPS or last_word.startswith("#") or bool(NUMERAL.fullmatch(last_word))


def _names_columns(row: list[str]) -> bool:
    return any(map(MZ_HEADING.search, row)) and sum(map(bool, row)) > 1 and not _has_pair(row)
