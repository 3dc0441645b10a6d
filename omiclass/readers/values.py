"""A table's rows as an array of numbers, with a tally of the text found among them.

pandas parses a block of rows at a time, laid end to end and folded into a few columns. It is much
faster on those than on a thousand. A block that it refuses is read cell by cell.
"""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from omiclass.readers import limits
from omiclass.readers.lines import Line
from omiclass.readers.table import Table
from rbase_py.arrays import Floats
from rbase_py.files import MEGABYTE
from rbase_py.messages import a_few

MISSING = frozenset(
    {"", "NA", "NaN", "nan", "-NaN", "-nan", "null", "NULL", "None", "N/A", "n/a", "<NA>"}
    | {"#N/A", "#N/A N/A", "#NA", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
)
"""What `read_csv` takes for a gap."""
NUMERAL = re.compile(r"[-+\u2212(<>~]?[\s.,']*+\d[\d\s.,']*+([eE][-+]?\d+)?[-)%*]?")
"""A number in any spelling, even one that is not read, such as (12) or <0.01."""
# By decimal mark: numbers whose thousands are set apart beyond doubt, as in 1,234.5 or 1 234.
_GROUPED = {
    mark: re.compile(
        rf"-?[1-9]\d{{0,2}}(([{other}]\d{{3}})+[{mark}]\d+|(\s\d{{3}})+([{mark}]\d+)?)"
    )
    for mark, other in (".,", ",.")
}

_BLOCK_CHARACTERS = 3 * MEGABYTE
_MOST_LEADING_COLUMNS = 20
_FOLD = 8
EXACT: dict[str, Any] = {}
# Before 3.1, pandas' default parser reads 17 digits and counts leading zeros among them.
if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
    EXACT["float_precision"] = "round_trip"


def decimal_mark(table: Table) -> str:
    """Tell a decimal comma from a decimal point by the first rows, or say that they cannot."""
    cells = [cell for row in table.first_rows for cell in row[1:100] if NUMERAL.fullmatch(cell)]
    points, commas = ([c for c in cells if c.rfind(a) > c.rfind(b)] for a, b in (".,", ",."))
    if not points and not commas:
        return "," if table.separator == ";" else "."
    mark, marked = (",", commas) if len(commas) > len(points) else (".", points)
    if all(re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", cell) for cell in marked):
        usual = (mark == ",") == (table.separator == ";")
        whole = any(cell.isdigit() and cell != "0" for cell in cells)
        if not usual and (whole or mark == ","):
            raise ValueError(
                f"{table.path} has numbers such as {a_few(marked, 3)}, where {mark!r} may mark "
                "decimals or thousands. Save it without thousands separators, or give "
                f"decimal={mark!r} (--decimal {mark})."
            )
    return mark


class Numbers:
    """Reads a table, leaving out the column of names. Text becomes NaN, and is tallied."""

    def __init__(self, table: Table, names_at: int, decimal: str) -> None:
        self._table, self._names_at, self._decimal = table, names_at, decimal
        self._columns = [at for at in range(len(table.header)) if at != names_at]
        self.names: list[str] = []
        self.words: Counter[int] = Counter()
        """By column of the file: how many cells hold text that is nothing like a number."""
        self.numerals: Counter[int] = Counter()
        """By column: how many hold a number in a spelling that is not read."""
        self.examples: dict[int, list[tuple[int, str]]] = defaultdict(list)
        """By column: the first cells of either kind, with their line numbers."""

    def read(self) -> Floats:
        """Read all rows."""
        width = len(self._columns)
        values = np.empty((0, width))
        for block in self._blocks():
            start, end = len(self.names), len(self.names) + len(block)
            limits.check(end * width, limits.CELLS, "cells", self._table.path)
            if end > len(values):
                values.resize((end + end // 16, width), refcheck=False)
            if not self._read_plain(block, values[start:end]):
                self._read_split(block, values[start:end])
        values.resize((len(self.names), width), refcheck=False)
        return values

    def _blocks(self) -> Iterator[list[Line]]:
        # The first blocks are small, as they find the columns of text by the slow way.
        block, size, most = [], 0, _BLOCK_CHARACTERS // 64
        for line in self._table.rows:
            block.append(line)
            size += len(line.text)
            if size >= most:
                yield block
                block, size, most = [], 0, min(2 * most, _BLOCK_CHARACTERS)
        if block:
            yield block

    def _read_plain(self, block: list[Line], out: Floats) -> bool:
        """Read rows that end in a run of bare numbers, without cutting that run into cells."""
        separator = self._table.separator
        lead = max(self._names_at, *self.examples, 0) + 1
        if lead > min(_MOST_LEADING_COLUMNS, len(self._columns)) or separator == self._decimal:
            return False
        start = re.compile(rf'(?:(?:(?:"[^"]*+")++|[^{separator}"]*+){separator}){{{lead}}}')
        starts = [start.match(line.text) for line in block]
        found = [each for each in starts if each]
        if len(found) < len(block):
            return False
        tails = [each.string[each.end() :] for each in found]
        try:
            leads = (each[0][:-1] for each in found)
            heads = list(csv.reader(leads, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return False
        if any(len(head) != lead for head in heads):
            return False
        if not self._parse(tails, separator, out[:, lead - 1 :]):
            return False
        self._read_cells(block, heads, self._columns[: lead - 1], out)
        return True

    def _read_split(self, block: list[Line], out: Floats) -> None:
        """Read any rows: with quotes, with text in any column, or of the wrong length."""
        rows = [self._table.cells(line) for line in block]
        clean = [at for at in self._columns if at not in self.examples]
        values = np.empty((len(rows), len(clean)))
        if self._parse(["\t".join([row[at] for at in clean]) for row in rows], "\t", values):
            out[:, [self._place(at) for at in clean]] = values
            self._read_cells(block, rows, list(self.examples), out)
        else:
            self._read_cells(block, rows, self._columns, out)

    def _parse(self, rows: list[str], separator: str, out: Floats) -> bool:
        """Fill `out`, if each row holds one number or gap for each of its columns."""
        # Zeros go first, or pandas would take a column of TRUE for one of ones.
        rows = [separator.join("0" * _FOLD), *rows]
        text = separator.join([*rows, ""])
        content = np.frombuffer(bytearray(text, "utf-8"), np.uint8)
        ends = np.flatnonzero(content == ord(separator))
        row_ends = np.cumsum([len(row) + 1 for row in rows]) - 1
        if not out.size or not np.array_equal(ends[_FOLD - 1 :: out.shape[1]], row_ends):
            return False
        content[ends[_FOLD - 1 :: _FOLD]] = ord("\n")
        try:
            folded = pd.read_csv(
                io.BytesIO(content.data),
                sep=separator,
                header=None,
                dtype=np.float64,
                decimal=self._decimal,
                quoting=csv.QUOTE_NONE,
                skipinitialspace=separator != " " and " " in text,  # It costs a quarter more.
                skip_blank_lines=False,
                low_memory=False,
                **EXACT,
            )
        except ValueError:
            return False
        out[:] = folded.to_numpy().ravel()[_FOLD : _FOLD + out.size].reshape(out.shape)
        return True

    def _read_cells(
        self, block: list[Line], rows: list[list[str]], columns: list[int], out: Floats
    ) -> None:
        """Read the names and the given columns, one cell at a time."""
        self.names.extend(row[self._names_at] for row in rows)
        for at in columns:
            out[:, self._place(at)] = [
                self._number(row[at].strip(), line.number, at)
                for line, row in zip(block, rows, strict=True)
            ]

    def _number(self, cell: str, line: int, column: int) -> float:
        if cell in MISSING:
            return np.nan
        # Python reads 1_000 as a number, and it is more likely a name.
        if "_" not in cell and (self._decimal == "." or "." not in cell):
            try:
                return float(cell.replace(self._decimal, ".").replace("\u2212", "-"))
            except ValueError:
                pass
        if _GROUPED[self._decimal].fullmatch(cell):
            return float(re.sub(rf"[^-\d{self._decimal}]", "", cell).replace(",", "."))
        (self.numerals if NUMERAL.fullmatch(cell) else self.words)[column] += 1
        if len(self.examples[column]) < 3:
            self.examples[column].append((line, cell))
        return np.nan

    def _place(self, column: int) -> int:
        return column - (column > self._names_at)
