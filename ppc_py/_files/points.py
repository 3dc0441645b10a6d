"""The m/z values and intensities in one text file, however it was saved."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from ppc_py._files.layout import MISSING, SWAPPED, Layout, cells, find_layout, is_number
from rbase_py.arrays import Floats
from rbase_py.files import MEGABYTE, read_text

SIZE_LIMIT = 64 * MEGABYTE
"""The most text in one file: about three million points."""

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|DIV/0!|VALUE!|NUM!|REF!|NAME\?)")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+(?:[.,]\d+)?") for mark in ".,"
}
_DECIMAL_COMMA = re.compile(r"\d{4},\d|\d,(?:\d\d?|\d{4,})(?!\d)")
_SPACER = re.compile(r"(?<=\d)['\u2019\s](?=\d{3}(?!\d))")
# In fewer lines, a column of unsorted numbers too often rises by chance.
_FEWEST_TO_JUDGE = 5
_FEWEST_IN_THREES = 25
_LONGEST_FOOTER = 1000


class Points(NamedTuple):
    """The lines of a file, in its order."""

    mz: Floats
    intensity: Floats
    """NaN where the file has none."""
    left_out: int
    """The number of lines in or under the table that lack one of the two numbers."""


def read_points(path: str) -> Points:
    """Read a raw spectrum or a peak list. Every error names the file."""
    text = read_text(path, limit=SIZE_LIMIT)
    try:
        return _parse(text)
    except ValueError as error:
        raise ValueError(f"{path} {error}.") from None


def are_even(grids: list[Floats]) -> bool:
    """Tell rising m/z as an instrument samples them, at smoothly changing steps, from peaks'."""
    steps = [np.log(np.diff(grid)) for grid in grids]
    if max(map(len, steps)) < _FEWEST_IN_THREES:
        jumps = [np.abs(np.diff(step)) > 0.3 for step in steps]
    else:
        # Rounding the printed m/z leaves steps of two sizes, but never of three in a row.
        threes = (np.sort([step[:-2], step[1:-1], step[2:]], axis=0) for step in steps)
        jumps = [np.diff(three, axis=0).min(axis=0) > 0.05 for three in threes]
    uneven = np.concatenate(jumps)
    return bool(np.count_nonzero(uneven) <= 0.2 * len(uneven))


def _parse(text: str) -> Points:
    if not text.isascii():  # Wide digits, hard spaces and the typographer's minus.
        text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    if "#" in text:  # Otherwise these would pass for comments.
        text = _SPREADSHEET_ERROR.sub("NA", text)
    text = text.rstrip().rstrip("\x1a")  # Old instrument software ends a file with Ctrl-Z.
    if not text:
        raise ValueError("is empty; remove it, or export the spectrum again")
    lines = text.splitlines()
    layout = find_layout(lines)
    table = _read_at_once(lines, layout)
    if table is None:
        table = _read_by_line(lines, layout)
    complete = np.count_nonzero(~(np.isnan(table[:, 0]) | np.isnan(table[:, 1])))
    if not complete:
        raise ValueError("has no line with both an m/z value and an intensity; export it again")
    mz, intensity = table[~np.isnan(table[:, 0])].T if complete < len(table) else table.T
    if layout.width > 10 * len(mz) + 20:
        raise ValueError(f"has {len(mz)} line(s) of many numbers; give one line per point")
    if not layout.named and len(mz) >= _FEWEST_TO_JUDGE:
        _check_columns(mz, intensity, layout, "." in text)
    return Points(mz, intensity, len(table) - int(complete))


def _read_at_once(lines: list[str], layout: Layout) -> Floats | None:
    """Read a regular table with numpy's parser. None if some line needs a closer look."""
    lines = lines[layout.start :]
    body = "\n".join(lines)
    if layout.separator == ",":
        if body.count(",") != len(lines) * (layout.width - 1):
            return None
    elif "," in body:
        if "." in body or not _DECIMAL_COMMA.search(body):
            return None
        lines = body.replace(",", ".").split("\n")
    try:
        # Without quotechar, a stray quote cannot swallow the lines after it.
        table = np.loadtxt(lines, delimiter=layout.separator, usecols=layout.columns, ndmin=2)
    except ValueError:
        return None
    shifted = '"' in body and layout.columns != (0, 1)  # A quoted name may hold the separator.
    return table if np.isfinite(table).all() and not shifted else None


def _read_by_line(lines: list[str], layout: Layout) -> Floats:
    """Cope with quotes, gaps, grouped digits and footers, or say which line is at fault."""
    end = len(lines)
    earliest = max(layout.start + 1, end - _LONGEST_FOOTER)
    while end > earliest and not _starts_with_number(lines[end - 1], layout):
        end -= 1
    numbers, texts = [], []
    for number, line in enumerate(lines[layout.start : end], layout.start + 1):
        row = cells(line, layout.separator)
        if not any(row):
            continue
        if len(row) <= max(layout.columns):
            raise ValueError(
                f"has no intensity in line {number}, {line[:40]!r}; check that it is not cut off"
            )
        if layout.separator == "," and any(map(is_number, row[layout.width :])):
            raise ValueError(
                f"has more than {layout.width} cells in line {number}, {line[:40]!r}; "
                "if commas are part of its numbers, separate the columns with semicolons"
            )
        numbers.append(number)
        texts += [row[column] for column in layout.columns]
    mark = _decimal_mark(texts, layout.separator)
    values = [_value(text, mark, numbers[i // 2]) for i, text in enumerate(texts)]
    footer = sum(any(map(is_number, cells(line, layout.separator))) for line in lines[end:])
    return np.reshape(values + [np.nan, np.nan] * footer, (-1, 2))


def _starts_with_number(line: str, layout: Layout) -> bool:
    rest = "".join(cells(line, layout.separator)[min(layout.columns) :])
    return rest.lstrip("+-.,")[:1].isdigit()


def _decimal_mark(texts: list[str], separator: str | None) -> str:
    """The mark that some number uses where it cannot be setting thousands apart."""
    for mark in ".,":
        if any(mark in t and not _GROUPED[mark].fullmatch(t) and is_number(t) for t in texts):
            return mark
    doubtful = next((text for text in texts if "," in text and is_number(text)), None)
    if doubtful is None:
        return "."
    if separator == ";":
        return ","
    raise ValueError(
        f"holds {doubtful!r}, whose comma may mark decimals or thousands; "
        "save it with decimal points and no thousands separators"
    )


def _value(text: str, mark: str, line: int) -> float:
    if text.lower() in MISSING:
        return np.nan
    plain, grouping = _SPACER.sub("", text), "," if mark == "." else "."
    if _GROUPED[grouping].fullmatch(plain):
        plain = plain.replace(grouping, "")
    try:
        if grouping not in plain and np.isfinite(value := float(plain.replace(mark, "."))):
            return value
    except ValueError:
        pass
    raise ValueError(
        f"holds {text[:40]!r} in line {line}; give finite numbers, all with the same decimal mark"
    )


def _check_columns(mz: Floats, intensity: Floats, layout: Layout, has_dots: bool) -> None:
    """Without a header, only the numbers can show that the first column is not m/z."""
    steps = np.diff(mz)
    if layout.width > 2 and mz[0] in (0, 1) and (steps == 1).all():
        raise ValueError("starts with row numbers; remove them, or add a header that names m/z")
    if layout.separator == "," and layout.width in (3, 4) and not has_dots and not steps.all():
        raise ValueError(
            "seems to use commas both in and between its numbers; "
            "separate the columns with semicolons"
        )
    if steps.min() < 0 < steps.max() or (steps == 0).mean() > 0.5:
        second = intensity[~np.isnan(intensity)]
        rises = np.diff(second)
        rising = len(rises) and rises.min() >= 0 and (rises > 0).mean() > 0.7
        # Heights fall too, in a peak list that starts with the highest, but not evenly.
        if rising or (len(rises) > 20 and rises.max() < 0 and are_even([second[::-1]])):
            raise ValueError(f"{SWAPPED}, or if they are right, add the header 'mz,intensity'")
