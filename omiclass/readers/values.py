"""A table's rows as names and an array of numbers, with a tally of any text among them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from omiclass.readers.columns import Roles
from omiclass.readers.containers import as_cells
from omiclass.readers.headings import SAMPLE_PROPERTY
from rbase_py.plumbing.arrays import Floats, Ints, blocks
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.tables.find import Table
from rbase_py.plumbing.tables.lines import as_names
from rbase_py.plumbing.tables.numbers import NUMERAL, as_numbers
from rbase_py.plumbing.tables.parse import parse


class Body(NamedTuple):
    """What was read below the header. Columns go by their position in the file."""

    values: Floats
    samples: list[int]
    """The column of each column of `values`."""
    names: dict[int, list[str]]
    annotation: list[int]


class _Part(NamedTuple):
    texts: dict[int, pa.Array]
    numbers: Floats | pa.Array
    """Rows x columns, or else their text, one column after another."""
    lines: Ints


def read_text(table: Table, roles: Roles, decimal: str, sure: bool) -> Body:
    """Read the rows of a text table."""
    texts = list(dict.fromkeys(roles.names + roles.words))

    def parts() -> Iterator[_Part]:
        for columns, lines in parse(table, texts, roles.numbers, decimal):
            for batch in columns.to_batches():
                here, lines = lines[: len(batch)], lines[len(batch) :]
                cells = {at: batch.column(place) for place, at in enumerate(texts)}
                rest = batch.select(range(len(texts), batch.num_columns))
                if not roles.numbers:
                    yield _Part(cells, np.empty((len(here), 0)), here)
                elif rest.column(0).type == pa.string():
                    yield _Part(cells, pa.concat_arrays(rest.columns), here)
                elif len(here):
                    yield _Part(cells, np.asarray(rest.to_tensor(null_to_nan=True)), here)

    return _gather(parts(), table.header, roles, decimal, sure, table.text.path)


def read_frame(frame: pd.DataFrame, header: list[str], roles: Roles, path: FilePath) -> Body:
    """Read a stored table, whose row names are column 0."""
    columns = (
        frame.iloc[:, [at - 1 for at in roles.numbers]]
        if frame.shape[1] > len(roles.numbers)
        else frame
    )

    def text(values: pd.Series | pd.Index) -> pa.Array:
        return pa.array(as_cells(values, gap="NA"), pa.string())

    texts = {
        at: text(frame.iloc[:, at - 1] if at else frame.index) for at in roles.names + roles.words
    }
    if {dtype.kind for dtype in columns.dtypes} <= set("fiu"):
        numbers = columns.to_numpy(np.float64, na_value=np.nan)
    else:
        numbers = pa.concat_arrays([text(column) for _, column in columns.items()])
    return _gather(
        [_Part(texts, numbers, np.arange(len(frame)) + 2)], header, roles, ".", False, path
    )


def _gather(
    parts: Iterable[_Part],
    header: list[str],
    roles: Roles,
    decimal: str,
    sure: bool,
    path: FilePath,
) -> Body:
    names: dict[int, list[str]] = {at: [] for at in roles.names}
    row_names, width = names[roles.names[0]], len(roles.numbers)
    values, tally = np.empty((0, width)), _Tally(header, decimal, sure)
    for texts, numbers, lines in parts:
        start = len(row_names)
        for at, cells in names.items():
            cells += as_names(texts[at].to_pylist())
        if isinstance(numbers, pa.Array):
            numbers = tally.read(numbers, roles.numbers, lines, row_names[start:])
        for at in roles.words:
            tally.read(texts[at], [at], lines, row_names[start:])
        if len(row_names) > len(values):  # In place, so the rows are never held twice.
            values.resize((len(row_names) + start // 16, width), refcheck=False)
        values[start : len(row_names)] = numbers
    values.resize((len(row_names), width), refcheck=False)
    worded = tally.annotation(values, roles, path)
    kept = [at not in worded for at in roles.numbers]
    samples = [at for at in roles.numbers if at not in worded]
    annotation = sorted([*roles.annotation, *worded])
    if not samples:
        shown = a_few(header[at] for at in annotation) or "names"
        raise ValueError(f"{path} has no column of numbers, only {shown}.")
    return Body(values if all(kept) else values[:, kept], samples, names, annotation)


class _Tally:
    """Counts, for each column, the text that stands where numbers might."""

    def __init__(self, header: list[str], decimal: str, sure: bool) -> None:
        self._header, self._decimal, self._sure = header, decimal, sure
        self._words = np.zeros(len(header), np.int64)
        self._numerals = np.zeros(len(header), np.int64)
        self._numbers = np.zeros(len(header), np.int64)
        self._first: dict[int, tuple[int, int, str]] = {}

    def read(self, cells: pa.Array, columns: list[int], lines: Ints, names: list[str]) -> Floats:
        """Turn text into rows x columns of numbers, with NaN for what is none."""
        values, odd = as_numbers(cells, self._decimal, self._sure)
        values, odd = values.reshape(len(columns), -1), odd.reshape(len(columns), -1)
        self._numbers[columns] += (~np.isnan(values)).sum(axis=1)
        # A row of classes is left out later, whatever it holds.
        odd[:, [r for r in np.flatnonzero(odd.any(0)) if SAMPLE_PROPERTY.fullmatch(names[r])]] = 0
        for place in np.flatnonzero(odd.any(axis=1)):
            at, rows = columns[place], np.flatnonzero(odd[place])
            found = pc.utf8_trim_whitespace(cells.take(rows + place * len(lines))).to_pylist()
            numerals = sum(map(bool, map(NUMERAL.fullmatch, found)))
            self._numerals[at] += numerals
            self._words[at] += len(found) - numerals
            self._first.setdefault(at, (lines[rows[0]], at, found[0]))
        return values.T

    def annotation(self, values: Floats, roles: Roles, path: FilePath) -> set[int]:
        """The columns that mostly hold words. Any other text is refused."""
        if self._first:
            counts = (
                np.isfinite(values[rows]).sum(0) for rows in blocks(len(values), values.shape[1])
            )
            self._numbers[roles.numbers] = sum(counts)
        worded = {
            at for at in self._first if self._words[at] > self._numerals[at] + self._numbers[at]
        }
        if odd := sorted(found for at, found in self._first.items() if at not in worded)[:3]:
            shown = ", ".join(
                f"{cell[:30]!r} in line {line} under {self._header[at]!r}" for line, at, cell in odd
            )
            marks = any(re.fullmatch(r"-?[\d.,]+", cell) for _, _, cell in odd)
            raise ValueError(
                f"{path} has text among the numbers: {shown}. Write plain numbers"
                f"{' with one kind of decimal mark' * marks}, and NA or nothing for a missing "
                "value; or choose the samples' columns with columns (--columns)."
            )
        for at in roles.words:
            if at not in worded and self._numbers[at]:
                raise ValueError(
                    f"{path} has numbers in column {at + 1}, but no name for it. Name it; "
                    "the header may be shifted to the left."
                )
        return worded
