"""Read a table of measurements."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from omiclass.readers import headings as known
from omiclass.readers.align import best_match
from omiclass.readers.columns import measure_pattern, sample_in
from omiclass.readers.genes import GeneMap, collapse_genes, refuse_dates, translate
from omiclass.readers.load import as_texts
from omiclass.readers.measurements import (
    HOW_TO_KEEP,
    Measurements,
    Options,
    read_measurements,
    refuse_unused,
)
from rbase_py.plumbing.arguments import as_flag
from rbase_py.plumbing.arrays import Bools
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import repeated
from rbase_py.plumbing.spectra.spectrum import MZ_HEADING
from rbase_py.plumbing.tables.numbers import GAPS

_NO_NAME = sorted(GAPS - {""} | {"-", "--", "---", "?", "."})

_HIGHEST_DCT, _CYCLES = 20, 40
"""A sample that reaches the first holds cycles, and not their differences. Most runs last 40."""


def read_matrix(
    path: FilePath,
    *,
    transpose: bool = False,
    collapse: str | None = None,
    names: str | None = None,
    columns: str | Sequence[str] | None = None,
    like: Iterable[object] | None = None,
    gene_map: GeneMap | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    missing: object = None,
    keep: str | Sequence[str] | None = None,
    ct: bool = False,
) -> pd.DataFrame:
    r"""Read an expression table: text, xlsx, GCT, a GEO series matrix, parquet, h5ad, rds or rda.

    The content tells the format, whatever the file is called, and it may be compressed. Rows and
    columns of annotation beside the numbers are left out, with one warning.

    Parameters
    ----------
    path : str or path
        A table with one row per gene and one column per sample.
    transpose : bool, default False
        The file has one row per sample instead. An h5ad file does not need it.
    collapse : {"mean", "median", "max", "sum", "first"}, optional
        How to combine the rows of a repeated gene, sample by sample and skipping gaps; "first"
        keeps the first row as it is. Without it, repeats with different values are refused.
    names : str, optional
        The heading of the column that names the rows. By default the one that best matches
        `like`, or else the first.
    columns : str or list of str, optional
        Read only the columns with these headings, where `*` stands for any text.
    like : list of str, optional
        Gene or sample names from another file or a model. What they name is never left out.
    gene_map : str, path, dict or Series, optional
        A table that translates gene names: from its first column to its second, or to the column
        that matches `like`.
    encoding : str, optional
        Needed only for text that is not UTF-8, UTF-16 or Windows-1252.
    decimal : {".", ","}, optional
        The decimal mark. Needed only where the first rows do not show it.
    sheet : str, optional
        The sheet of a workbook, by default the first with a table; the object in an .rda file;
        or the layer of an h5ad file, which may be "raw".
    missing : str, number or list, optional
        What marks a missing value besides the usual NA, such as -9999 or "n.d.".
    keep : str or list of str, optional
        The names of rows or columns that hold measurements, whatever they are called.
    ct : bool, default False
        The values are cycles of qPCR. They are negated, so that high means much, and
        "Undetermined" counts as 40 cycles, or in dCt values as one past the sample's highest.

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
    options = Options(transpose, encoding, decimal, sheet, names, as_texts(columns))
    options = options._replace(missing=as_texts(missing), keep=as_texts(keep), ct=as_flag(ct, "ct"))
    others = [] if like is None else list(map(str, like))
    file = read_measurements(path, options._replace(genes=others, samples=others))
    refuse_unused(names, file)
    return as_matrix(file, collapse, gene_map)


def as_matrix(
    file: Measurements, collapse: str | None, gene_map: GeneMap | None, like: Sequence[str] = ()
) -> pd.DataFrame:
    """Name a file's numbers as other files do, and leave out what is no measurement.

    `like` are the genes of another matrix. They choose among names, but keep nothing.
    """
    path, options = file.path, file.options
    _refuse_long_form(file)
    by_rows, by_columns = options._replace(genes=like or options.genes).named()
    corner, names = file.names[best_match([cells for _, cells in file.names], by_rows)]
    forms = _heading_forms(file)
    matrix = pd.DataFrame(file.values, names, forms[best_match(forms, by_columns)], copy=False)
    left_out = []
    if notes := [name or "column 1" for name in file.annotation if name != corner]:
        left_out.append(f"{len(notes)} annotation column(s) ({a_few(notes)})")
    if file.notes:
        left_out.append(f"{len(file.notes)} row(s) of words ({a_few(file.notes)})")

    def leave_out(matrix: pd.DataFrame, rows: Bools, what: str) -> pd.DataFrame:
        if rows.any():
            left_out.append(f"{rows.sum()} {what} ({a_few(matrix.index[rows].unique())})")
        return matrix[~rows] if rows.any() else matrix

    if "" in matrix.index:  # An empty row is not worth a word.
        matrix = matrix[(matrix.index != "") | matrix.notna().any(axis=1)]
    tallies = _are_tallies(matrix.index) & ~matrix.index.isin([*options.keep, *options.named()[0]])
    matrix = leave_out(matrix, tallies, "row(s) of sums or unassigned reads")
    matrix = leave_out(matrix, matrix.index == "", "row(s) with no name")
    if options.transpose:
        matrix = matrix.T
    elif MZ_HEADING.search(corner):
        matrix.index.name = "m/z"
    kept = matrix.index.isin([*options.keep, *options.genes])
    matrix = leave_out(matrix, _describe_samples(matrix.index) & ~kept, "that describe the samples")
    matrix = leave_out(matrix, _found_no_symbol(matrix), "gene(s) with no name")
    if not matrix.size:
        raise ValueError(
            f"{path} has no genes, only {'; '.join(left_out) or 'gaps'}. {HOW_TO_KEEP}"
        )
    if len(twice := repeated(matrix.columns)):
        raise ValueError(
            f"{path} has {len(twice)} sample names more than once ({a_few(twice)}); rename them. "
            f"If those are genes, {'leave out' if options.transpose else 'use'} --transpose."
        )
    refuse_dates(matrix.index, path)
    if options.ct:
        undetermined = np.isposinf(matrix)
        beyond = matrix.mask(undetermined).max() + 1
        beyond = beyond.mask(beyond.between(_HIGHEST_DCT, _CYCLES), _CYCLES)
        matrix = -matrix.mask(undetermined, beyond, axis=1)
    if gene_map is not None:
        matrix.index = translate(matrix.index, gene_map, like or options.genes)
    matrix = collapse_genes(matrix, collapse, path)
    if left_out:
        warn(f"Left out of {path}: {'; '.join(left_out)}. {HOW_TO_KEEP}")
    return matrix


def gene_names(file: Measurements) -> list[str]:
    """All that could name a file's genes."""
    if file.options.transpose:
        return [name for form in _heading_forms(file) for name in form]
    return [name for _, cells in file.names for name in cells]


def _heading_forms(file: Measurements) -> list[list[str]]:
    """The headings, and if they all name one measure, the samples' names within them."""
    forms = [file.headings]
    for words in (known.MEASURE, known.MEASURE_OR_VERSION):
        pattern = measure_pattern(file.headings[0], words)
        before, star, after = pattern.partition("*")
        if star and all(h.startswith(before) and h.endswith(after) for h in file.headings):
            forms.append([sample_in(heading, pattern) for heading in file.headings])
    return forms


def _refuse_long_form(file: Measurements) -> None:
    """With one row for each gene in each sample, collapsing would merge the samples."""
    if len(file.headings) > 3:
        return
    for (first, a), (second, b) in combinations(file.names[:6], 2):
        sizes = len(set(a)), len(set(b))
        crossed = min(sizes) > 1 and max(sizes) <= len(a) / 2 and sizes[0] * sizes[1] < 2 * len(a)
        if crossed and len(set(zip(a, b, strict=True))) == len(a):
            raise ValueError(
                f"{file.path} is in long form, with a row for each {first!r} and {second!r}. "
                "Pivot it to one row per gene and one column per sample."
            )


def _are_tallies(names: pd.Index) -> Bools:
    """The reads that belong to no gene, and a last row of sums."""
    found = names.isin(known.READ_TALLIES)
    found[-1:] |= known.fitting(names[-1:], known.TOTALS.pattern)
    return found


def _describe_samples(names: pd.Index) -> Bools:
    """What stands among the genes, but is a class, an age, or a spot's place beside m/z values."""
    found = known.fitting(names, known.SAMPLE_PROPERTY.pattern)
    if {"x", "y"} <= set(names[:4].str.lower()) and known.FRACTION.fullmatch(names[-1]):
        found |= known.fitting(names, "x|y")
    are_few = 2 * found.sum() < len(names)  # Scores may be the features themselves.
    return found if are_few else np.zeros_like(found)


def _found_no_symbol(matrix: pd.DataFrame) -> Bools:
    """One gene may be called NA, but several rows of that name with different values are none."""
    found = matrix.index.isin(_NO_NAME) & matrix.index.duplicated(keep=False)
    return found if len(matrix[found].drop_duplicates()) > 1 else np.zeros_like(found)
