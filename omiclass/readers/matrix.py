"""Read a table of measurements."""

import re

import numpy as np
import pandas as pd

from omiclass.readers.bulk import large_file_top, read_bulk
from omiclass.readers.formats import gct_table, is_gct, is_series, series_table
from omiclass.readers.genes import COLLAPSES, collapse_genes, refuse_dates
from omiclass.readers.headings import ANNOTATION, GENE_IDS, NAMES_HEADING, READ_TALLIES, TOTALS
from omiclass.readers.lines import as_names
from omiclass.readers.r_objects import r_table_text
from omiclass.readers.table import Table, counts_rows, find_table, load
from omiclass.readers.values import MISSING, NUMERAL, Numbers, decimal_mark
from rbase_py.arguments import as_choice
from rbase_py.arrays import Floats
from rbase_py.files import MEGABYTE, FilePath
from rbase_py.messages import a_few, warn
from rbase_py.names import repeated

_FRACTION = re.compile(r"-?\d*[.,]\d+([eE][-+]?\d+)?")


def read_matrix(
    path: FilePath,
    *,
    transpose: bool = False,
    collapse: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    r"""Read an expression table: CSV, TSV, xlsx, GCT, a GEO series matrix, or R's rds or rda.

    The content tells the format, whatever the file is called, and it may be compressed. Columns
    of annotation beside the numbers are left out, with one warning.

    Parameters
    ----------
    path : str or path
        A table with one row per gene, named in the first column, and one column per sample.
    transpose : bool, default False
        The file has one row per sample instead.
    collapse : {"mean", "median", "max", "sum", "first"}, optional
        How to combine the rows of a repeated gene, sample by sample and skipping gaps; "first"
        keeps the first row as it is. Without it, repeats with different values are refused.
    encoding : str, optional
        Needed only for text that is not UTF-8, UTF-16 or Windows-1252.
    decimal : {".", ","}, optional
        The decimal mark. Needed only where the first rows do not show it.
    sheet : str, optional
        The sheet of a workbook, by default the first with a table; or the object in an .rda file.

    Returns
    -------
    DataFrame of shape (n_features, n_samples)
        Floats, with NaN for missing values. All names are text.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("expression.csv").write_text("gene;01005;01006\n7157;1,5;NA\nNA;2,25;3\n")
    >>> read_matrix("expression.csv")
          01005  01006
    7157   1.50    NaN
    NA     2.25    3.0
    """
    if collapse is not None:
        as_choice(collapse, COLLAPSES, "collapse")
    if decimal is not None:
        as_choice(decimal, (".", ","), "decimal")
    # Once it has freed a piece this large, glibc keeps pandas' buffers from block to block.
    # Fetching them from the system each time would make a large file up to twice as slow.
    np.empty(30 * MEGABYTE, np.uint8)
    matrix = _read_large(path, decimal) if encoding is None and sheet is None else None
    notes: list[str] = []
    if matrix is None:
        source = load(path, encoding, sheet)
        matrix, notes = (
            _parse(source, path, decimal) if isinstance(source, str) else _from_r(source, path)
        )
    matrix, left_out = _drop_rows(matrix, path)
    if notes:
        left_out.insert(0, f"{len(notes)} annotation column(s) ({a_few(notes)})")
    if transpose:
        matrix = matrix.T
    if len(samples := repeated(matrix.columns)):
        raise ValueError(
            f"{path} has {len(samples)} sample names more than once ({a_few(samples)}); give each "
            "sample its own name. If those are genes, the file is transposed: "
            f"{'leave out' if transpose else 'use'} transpose (--transpose)."
        )
    refuse_dates(matrix.index.tolist(), path)
    matrix = collapse_genes(matrix, collapse, path)
    if left_out:
        warn(f"Left out of {path}: {'; '.join(left_out)}.")
    return matrix


def _parse(text: str, path: FilePath, decimal: str | None) -> tuple[pd.DataFrame, list[str]]:
    """The numbers as the file lays them out, and the headings of the annotation columns."""
    names_at, unwanted = 0, set[int]()
    if is_gct(text):
        table, descriptions = gct_table(text, path)
        unwanted.update(range(1, descriptions + 1))
    elif is_series(text):
        table = series_table(text, path)
    else:
        table = _find_table(text, path)
        names_at = _names_column(table)
        unwanted.update([0] if names_at and _has_row_numbers(table) else [])
    if len(table.header) < 2 or not table.first_rows:
        raise ValueError(f"{path} holds no values.")
    numbers = Numbers(table, names_at, decimal or decimal_mark(table))
    values = numbers.read()
    _refuse_cut_number(text, table, values)
    columns = [at for at in range(len(table.header)) if at != names_at]
    samples, notes = _sort_columns(
        table, numbers, dict(zip(columns, values.T, strict=True)), unwanted
    )
    if len(samples) < len(columns):
        values = values[:, np.isin(columns, samples)]
    headings = [table.header[at] for at in samples]
    matrix = pd.DataFrame(values, as_names(numbers.names), headings, copy=False)
    return matrix, notes


def _from_r(table: pd.DataFrame, path: FilePath) -> tuple[pd.DataFrame, list[str]]:
    """Take named numbers as they are. Anything else is judged as text is."""
    genes, samples = (as_names(map(str, names.fillna("NA"))) for names in table.axes)
    numeric = {dtype.kind for dtype in table.dtypes} <= {"f", "i"}
    described = any(ANNOTATION.fullmatch(name) or GENE_IDS.fullmatch(name) for name in samples)
    if numeric and table.size and not described:
        return pd.DataFrame(table.to_numpy(np.float64), genes, samples, copy=False), []
    return _parse(r_table_text(table), path, ".")


def _read_large(path: FilePath, decimal: str | None) -> pd.DataFrame | None:
    """Read a large file by the short way, if its top shows only names and numbers."""
    top = large_file_top(path)
    if not top or is_gct(top) or is_series(top):
        return None
    try:
        table = _find_table(top, path)
        names_at, decimal = _names_column(table), decimal or decimal_mark(table)
    except ValueError:  # The top alone may not be enough to judge by.
        return None
    headings, cells = table.header[1:], table.first_rows[0]
    described = any(not heading or ANNOTATION.fullmatch(heading) for heading in headings)
    numeric = all(cell in MISSING or NUMERAL.fullmatch(cell) for cell in cells[1:])
    return read_bulk(table, decimal) if numeric and not described and not names_at else None


def _drop_rows(matrix: pd.DataFrame, path: FilePath) -> tuple[pd.DataFrame, list[str]]:
    """Leave out the rows that are no genes, and say which."""
    left_out = []
    if TOTALS.fullmatch(matrix.index[-1]):
        left_out.append(f"the last row, {matrix.index[-1]!r}")
        matrix = matrix.iloc[:-1]
    if (tallies := matrix.index.isin(READ_TALLIES)).any():
        left_out.append(f"the counts of unassigned reads ({a_few(matrix.index[tallies])})")
        matrix = matrix[~tallies]
    if (unnamed := matrix.index == "").any():
        left_out.append(f"{unnamed.sum()} row(s) with no name")
        matrix = matrix[~unnamed]
    if not len(matrix):
        raise ValueError(f"{path} has no row with a name; put the names in the first column.")
    return matrix, left_out


def _is_header(rows: list[list[str]]) -> bool:
    corner, *cells = rows[0]
    has_values = any(
        NUMERAL.fullmatch(cell) or cell in MISSING or cell.lower() in ("inf", "-inf")
        for cell in filter(None, cells)
    )
    return not corner or bool(NAMES_HEADING.fullmatch(corner)) or (any(cells) and not has_values)


def _find_table(text: str, path: FilePath) -> Table:
    table = find_table(text, path, _is_header)
    corner, *names = table.header
    # Numbers may well name columns (ids, doses, m/z), but then the corner says what the rows are.
    # Whole ones so often do that they only count beside a name such as TP53 or ENSG00000141510.
    number = NUMERAL if re.search(r"[^\W\d].*\d", corner[:100]) else _FRACTION
    numbers = [name for name in names if number.fullmatch(name) and not re.match(r"0\d", name)]
    if corner and not NAMES_HEADING.fullmatch(corner) and 2 * len(numbers) > len(names):
        raise ValueError(
            f"{table.path} seems to have no header: line {table.header_line.number} holds numbers "
            f"({a_few(numbers, 3)}). Add a line of sample names; if these are the names, "
            "make the line's first cell 'id'."
        )
    return table


def _refuse_cut_number(text: str, table: Table, values: Floats) -> None:
    """A cut inside the last cell leaves every row its length, but may show in the cell itself."""
    last = text[-100:].rpartition(table.separator)[2]
    if last:
        cells = [last, *(row[-1] for row in table.first_rows[:-1])]
        ours, *theirs = (len(re.sub(r"^-?\d*", "", cell)) for cell in cells)
        fixed_decimals = len(theirs) >= 10 and len(set(theirs)) == 1
        cut = fixed_decimals and ours < theirs[0] and re.fullmatch(r"[-\d.,]+", last)
    else:
        cut = np.isnan(values[-1, -1]) and np.isnan(values).sum() == 1
    if cut:
        raise ValueError(
            f"{table.path} seems to be cut off in its last number. If that cell is right, "
            "end the last line."
        )


def _names_column(table: Table) -> int:
    """The first column, unless it holds row numbers or measurements and another holds text."""
    rows = [row for row in table.first_rows if len(row) >= len(table.header)]
    fractions = sum(bool(_FRACTION.fullmatch(row[0])) for row in rows)
    corner = table.header[0]
    named = not corner or NAMES_HEADING.fullmatch(corner) or re.fullmatch(r"(?i)m.?z|mass", corner)
    measured = 2 * fractions > len(rows) and not named
    if measured or _has_row_numbers(table):
        for at in range(1, len(table.header)) if measured else [1]:
            cells = [row[at] for row in rows if row[at] not in MISSING]
            words = cells and not any(map(NUMERAL.fullmatch, cells))
            if words or GENE_IDS.fullmatch(table.header[at]):
                return at
    if measured:
        raise ValueError(
            f"{table.path} seems to have no gene names: its first column holds numbers "
            f"({a_few((row[0] for row in rows), 3)}). Add a column of names; if these are the "
            "names, head the column 'id'."
        )
    return 0


def _has_row_numbers(table: Table) -> bool:
    """Those of a sorted or filtered data frame look like Entrez ids, but stand before the ids."""
    unnamed_numbers = not table.header[0] and all(row[0].isdigit() for row in table.first_rows)
    return counts_rows(table) or (unnamed_numbers and bool(GENE_IDS.fullmatch(table.header[1])))


def _sort_columns(
    table: Table, numbers: Numbers, columns: dict[int, Floats], unwanted: set[int]
) -> tuple[list[int], list[str]]:
    """The places of the columns of measurements, and the headings of those of annotation."""
    samples, notes, text = [], [], []
    for at, values in columns.items():
        heading = table.header[at]
        if at in unwanted:
            continue
        if ANNOTATION.fullmatch(heading):
            notes.append(heading)
        elif at in numbers.examples:
            if numbers.words[at] > numbers.numerals[at] + (~np.isnan(values)).sum():
                notes.append(heading or f"column {at + 1}")
            else:
                text += [(line, at, cell) for line, cell in numbers.examples[at]]
        elif heading:
            samples.append(at)
        elif not np.isnan(values).all():
            raise ValueError(
                f"{table.path} has numbers in column {at + 1}, but no name for it in line "
                f"{table.header_line.number}. Name it; the header may be shifted to the left."
            )
    if text:
        shown = ", ".join(
            f"{cell[:30]!r} in line {line} under {table.header[at]!r}"
            for line, at, cell in sorted(text)[:3]
        )
        raise ValueError(
            f"{table.path} has text among the numbers: {shown}. Write plain numbers, with one kind "
            "of decimal mark and no thousands separators, and NA or nothing for a missing value. "
            "If the mark was mistaken, give it as decimal (--decimal)."
        )
    if not samples:
        raise ValueError(f"{table.path} has no column of numbers, only {a_few(notes) or 'names'}.")
    return samples, notes
