"""A table's rows as columns, which pyarrow parses a block at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from rbase_py.plumbing import limits
from rbase_py.plumbing.arrays import Ints
from rbase_py.plumbing.files import MEGABYTE
from rbase_py.plumbing.tables.find import Table, used_cells
from rbase_py.plumbing.tables.lines import Line, has_content, join_quoted, leaves_quote_open, split
from rbase_py.plumbing.tables.numbers import GAPS
from rbase_py.plumbing.tables.text import Block

# pyarrow has a fixed cost for each column of each block, so a wide table gets larger blocks.
_BLOCK_BYTES_PER_COLUMN = 12_000
_LARGEST_BLOCK = 128 * MEGABYTE


class Cells(NamedTuple):
    """Some rows of a table."""

    columns: pa.Table
    lines: Ints
    """The line number of each row."""


def parse(
    table: Table,
    as_text: Sequence[int],
    as_numbers: Sequence[int] = (),
    decimal: str = ".",
    bare_na_is_null: bool = False,
) -> Iterator[Cells]:
    """Read the given columns, `as_text` first.

    Where a block has more than plain numbers and gaps in `as_numbers`, they come as text too.
    """
    texts, numbers = list(map(str, as_text)), list(map(str, as_numbers))
    names = list(map(str, range(len(table.header))))
    # Each spelling of a gap has a cost in each column, so rare ones wait until they are needed.
    first_try, typed, untyped = (
        csv.ConvertOptions(
            check_utf8=False,
            include_columns=texts + numbers,
            column_types=dict.fromkeys(texts, pa.string()) | dict.fromkeys(numbers, kind),
            decimal_point=decimal,
            null_values=["NA"] if bare_na_is_null else sorted(gaps),
            strings_can_be_null=bare_na_is_null,
            quoted_strings_can_be_null=not bare_na_is_null,
        )
        for kind, gaps in ((pa.float64(), {"", "NA"}), (pa.float64(), GAPS), (pa.string(), GAPS))
    )

    def read(content: bytes, conversion: csv.ConvertOptions, rows: int) -> pa.Table | None:
        """None unless each line is one row of the right kinds of cell."""
        threads = pa.cpu_count() if len(content) > MEGABYTE else 1
        size = max(len(content) // threads + 1, 4 * len(content) // rows)
        try:
            columns = csv.read_csv(
                pa.py_buffer(content),
                csv.ReadOptions(column_names=names, use_threads=threads > 1, block_size=size),
                csv.ParseOptions(delimiter=table.separator),
                conversion,
            )
        except pa.ArrowInvalid:
            return None
        return columns if len(columns) == rows else None

    for block in _blocks(table):
        content, lines = block.content, np.arange(block.numbers.start, block.numbers.stop)
        columns = None if _needs_tidying(content, table) else read(content, first_try, len(lines))
        if columns is None:
            first_try = typed
            content, lines = _tidied(block, table)
            if not len(lines):
                continue
            columns = read(content, typed, len(lines)) or read(content, untyped, len(lines))
        if columns is None:
            raise ValueError(
                f"{table.text.path} has a stray quote or an overlong row between lines {lines[0]} "
                f"and {lines[-1]}; remove it."
            )
        yield Cells(columns, lines)


def _blocks(table: Table) -> Iterator[Block]:
    """Blocks of a size that suits the table's width, which do not end inside a quoted cell."""
    width = len(table.header)
    least = min(_BLOCK_BYTES_PER_COLUMN * width, _LARGEST_BLOCK)
    pieces: list[bytes] = []
    lines, total, quotes, measured = range(0), 0, 0, False
    for content, numbers in table.blocks:
        lines = range(lines.start if pieces else numbers.start, numbers.stop)
        cells, total = (lines[-1] - table.header_line) * (width - 1), total + len(content)
        limits.check(cells, limits.CELLS, "cells", table.text.path)
        if not measured and max(8 * cells, total) > limits.UNMEASURED_BYTES:
            table.text.check_size(width)
            measured = True
        pieces.append(content)
        quotes += _count_quotes(content)
        if sum(map(len, pieces)) >= (_LARGEST_BLOCK if quotes % 2 else least):
            content, pieces, quotes = b"".join(pieces), [], 0
            yield Block(content, lines)
    if pieces:
        yield Block(b"".join(pieces), lines)


def _count_quotes(content: bytes) -> int:
    codes = np.frombuffer(content, np.uint8)
    return int(np.count_nonzero(codes == ord('"'))) if b'"' in content else 0


def _needs_tidying(content: bytes, table: Table) -> bool:
    """Whether pyarrow would misread without a word: stray blanks, or a last quote left open."""
    last = content[content.rfind(b"\n", 0, -1) + 1 :].decode()
    if leaves_quote_open(last, table.separator):
        return True
    if table.separator != " ":
        return any(f'{table.separator} "' in line.text for line in table.first_lines)
    blanks = np.frombuffer(content, np.uint8) <= ord(" ")
    doubled = np.count_nonzero(blanks[1:] & blanks[:-1])
    line_ends = content.count(b"\r\n") if b"\r" in content else 0
    return bool(blanks[0] or b"\t" in content or doubled > line_ends)


def _tidied(block: Block, table: Table) -> tuple[bytes, Ints]:
    """Make each row one line with one cell per column, or say which row does not fit."""
    separator, width, path = table.separator, len(table.header), table.text.path
    least = used_cells(table.header)
    lines = map(Line, block.numbers, map(bytes.decode, block.content.splitlines()))
    rows, numbers = [], []
    for number, text in join_quoted((x for x in lines if has_content(x.text)), separator, path):
        cells = split(text, separator, path)
        if len(cells) < least or (not table.ragged and "".join(cells[width:]).strip(' "')):
            cause = (
                "The file may be cut off, or the line is a note; complete or remove it"
                if len(cells) < width
                else "A name or number may hold the separator; put it in quotes"
            )
            raise ValueError(
                f"{path} has {len(cells)} cells in line {number} ({text[:40]!r}), where the table "
                f"has {width} columns. {cause}."
            )
        rows.append(separator.join(cells[:width]) + separator * (width - len(cells)) + "\n")
        numbers.append(number)
    return "".join(rows).encode(), np.array(numbers, np.int64)
