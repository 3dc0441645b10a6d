"""A table's rows as columns, which pyarrow parses a block at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from rbase_py.plumbing import limits
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.files import MEGABYTE
from rbase_py.plumbing.tables.find import Table, used_cells
from rbase_py.plumbing.tables.lines import Line, has_content, join_quoted, leaves_quote_open, split
from rbase_py.plumbing.tables.text import Block

# Each spelling of a gap has a cost in each column, so rarer ones are read as text.
_USUAL_GAPS = ["", "NA", "null", "#N/A"]


class Batch(NamedTuple):
    """Some rows of a table."""

    texts: list[pa.Array]
    numbers: Floats | pa.Array
    """Rows x columns; or if any is no plain number or gap, their text, column after column."""
    lines: Ints
    """The line number of each row."""


def parse(
    table: Table, as_text: Sequence[int], as_numbers: Sequence[int] = (), decimal: str = "."
) -> Iterator[Batch]:
    """Read the given columns.

    Where only text is asked for, a bare NA is null, as R writes a missing value so.
    """
    texts, numbers = list(map(str, as_text)), list(map(str, as_numbers))
    names = list(map(str, range(len(table.header))))

    def read(content: bytes, rows: int, kind: str = "float64") -> pa.Table | None:
        """None unless each line is one row, with this kind of cell in the columns of numbers."""
        conversion = csv.ConvertOptions(
            check_utf8=False,
            include_columns=texts + numbers,
            column_types=dict.fromkeys(texts, "string") | dict.fromkeys(numbers, kind),
            decimal_point=decimal,
            null_values=_USUAL_GAPS if numbers else ["NA"],
            strings_can_be_null=not numbers,
            quoted_strings_can_be_null=bool(numbers),
        )
        threads = pa.cpu_count() if len(content) > MEGABYTE else 1
        size = max(len(content) // threads + 1, 4 * len(content) // rows)
        reading = csv.ReadOptions(column_names=names, use_threads=threads > 1, block_size=size)
        parsing = csv.ParseOptions(delimiter=table.separator)
        try:
            columns = csv.read_csv(pa.py_buffer(content), reading, parsing, conversion)
        except pa.ArrowInvalid:
            return None
        return columns if len(columns) == rows else None

    for block in _within_limits(table):
        content, lines = block.content, np.arange(block.numbers.start, block.numbers.stop)
        columns = None if _needs_tidying(content, table) else read(content, len(lines))
        if columns is None:
            content, lines = _tidied(block, table)
            if not len(lines):
                continue
            columns = read(content, len(lines)) or read(content, len(lines), "string")
        if columns is None:
            where = f"between lines {lines[0]} and {lines[-1]}"
            raise ValueError(f"{table.text.path} has a stray quote or an overlong row {where}.")
        (batch,) = columns.combine_chunks().to_batches()
        cells = batch.select(numbers)
        if not numbers:
            values = np.empty((len(lines), 0))
        elif cells.column(0).type == pa.string():
            values = pa.concat_arrays(cells.columns)
        else:
            values = np.asarray(cells.to_tensor(null_to_nan=True))
        yield Batch(batch.select(texts).columns, values, lines)


def _within_limits(table: Table) -> Iterator[Block]:
    """The table's blocks. Before much is held, the whole text is checked against the limits."""
    held, unchecked = 0, table.text.blocks()
    for block in table.blocks:
        held += max(len(block.content), 8 * len(block.numbers) * len(table.header))
        for checked in chain([block], unchecked if held > limits.UNMEASURED_BYTES else ()):
            cells = (checked.numbers[-1] - table.header_line) * (len(table.header) - 1)
            limits.check(cells, limits.CELLS, "cells", table.text.path)
        yield block


def _needs_tidying(content: bytes, table: Table) -> bool:
    """Whether pyarrow would misread without a word: stray blanks, or a last quote left open."""
    last = content[content.rfind(b"\n", 0, -1) + 1 :].decode()
    if leaves_quote_open(last, table.separator):
        return True
    if table.separator != " ":
        return any(f'{table.separator} "' in line.text for line in table.first_lines)
    blanks = np.frombuffer(content, np.uint8) <= ord(" ")
    return bool(blanks[0] or b"\t" in content or (blanks[1:] & blanks[:-1]).any())


def _tidied(block: Block, table: Table) -> tuple[bytes, Ints]:
    """Make each row one line with one cell per column, or say which row does not fit."""
    separator, width, path = table.separator, len(table.header), table.text.path
    least = used_cells(table.header)
    lines = map(Line, block.numbers, block.content.decode().split("\n"))
    rows, numbers = [], []
    for number, text in join_quoted((x for x in lines if has_content(x.text)), separator, path):
        cells = split(text, separator, path)
        if len(cells) < least or (not table.ragged and "".join(cells[width:]).strip(' "')):
            raise ValueError(
                f"{path} has {len(cells)} cells in line {number} ({text[:40]!r}), but has {width} "
                "columns. Is the file cut off, the line a note, or a name in need of quotes?"
            )
        rows.append(separator.join(cells[:width]) + separator * (width - len(cells)) + "\n")
        numbers.append(number)
    return "".join(rows).encode(), np.array(numbers, np.int64)
