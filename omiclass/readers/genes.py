"""Gene names: translated by the user's table, cut to a list, repeated, or turned into dates."""

import datetime
import os
import re
from collections.abc import Mapping, Sequence
from itertools import product, zip_longest
from typing import TypeAlias

import pandas as pd

from omiclass.readers.align import best_match
from omiclass.readers.headings import fitting
from omiclass.readers.load import as_cells, as_text
from omiclass.readers.sheet import SheetOptions, read_columns
from rbase_py.plumbing.arguments import as_choice
from rbase_py.plumbing.files import FilePath, opened
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import match_names, repeated
from rbase_py.plumbing.tables.lines import as_names
from rbase_py.plumbing.tables.numbers import GAPS

GeneMap: TypeAlias = FilePath | Mapping[str, str] | pd.Series
COLLAPSES = ("mean", "median", "max", "sum", "first")

_MONTH = r"(?:jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sept?|o[ck]t|nov|de[cz])"
# Oct-4 is a protein's name; Excel would write Oct-04.
_DATE = (
    rf"\d\d?(?:-|\. ?| ){_MONTH}(?:-\d\d(?:\d\d)?)?|{_MONTH}[- ]\d\d"
    r"|\d{4}-\d\d-\d\d(?:[ T]00:00:00)?|\d\d?/\d\d?/\d\d(?:\d\d)?|\d\d\.\d\d\.20\d\d"
)
# A spreadsheet's count of days from 1899 to the dates that MARCH1, SEPT15 or DEC1 become.
_DAY_NUMBERS = {
    str((datetime.date(*day) - datetime.date(1899, 12, 30)).days)
    for day in product(range(2000, 2050), (3, 9, 12), range(1, 16))
}


def translate(genes: pd.Index, gene_map: GeneMap, like: Sequence[str]) -> pd.Index:
    """Put genes into the map's second column, or the one that matches `like`.

    A name with no translation, or with several, stays as it is.
    """
    if isinstance(gene_map, str | os.PathLike):
        # The map may have no header, and a heading does no harm among the names.
        file = read_columns(gene_map, SheetOptions())
        columns = [[heading, *cells] for heading, cells in file.columns]
    else:
        columns = [as_cells(pd.Series(gene_map).index), as_cells(pd.Series(gene_map))]
    if len(columns) < 2:
        raise ValueError(f"{gene_map} needs two columns: the genes' names, and their other names.")
    source = columns[best_match(columns, genes.tolist())]
    # A column of a few categories, such as the genes' types, comes last.
    targets = sorted([*columns[1:], columns[0]], key=lambda each: len(set(each)) ** 2 < len(each))
    if (target := targets[best_match(targets, like)]) is source:
        return genes
    pairs = pd.DataFrame({"old": source, "new": target}).drop_duplicates()
    table = pairs[~pairs["new"].isin(GAPS)].drop_duplicates("old", keep=False)
    found = match_names(genes, pd.Index(table["old"]), "genes in the gene map")
    if (found < 0).all():
        raise ValueError(
            f"gene_map (--gene-map) translates none of the genes ({a_few(genes, 3)}); it has "
            f"names such as {a_few((column[-1] for column in columns), 3)}."
        )
    if len(kept := genes[found < 0]):
        share = f"{len(kept)} of the {len(genes)} genes ({a_few(kept)})"
        warn(f"The gene map has no single translation for {share}. They keep their names.")
    return genes.where(found < 0, table["new"].to_numpy()[found])


def on_panel(X: pd.DataFrame, path: FilePath) -> pd.DataFrame:
    """Cut samples x genes to the genes that a file lists on one line, or in a column."""
    columns = _listed_genes(path)
    listed = pd.Index(columns[best_match(columns, X.columns.tolist())])
    listed = listed[listed != ""].unique()
    found = match_names(listed, X.columns, "genes of the panel")
    absent = listed[1:][found[1:] < 0]  # The first may be a heading.
    if (found >= 0).sum() <= len(absent):
        raise ValueError(
            f"The matrix has only {(found >= 0).sum()} of the genes in {path}, and lacks "
            f"{a_few(absent)}. Use the same kind of name in both, such as {a_few(X.columns, 3)}."
        )
    if len(absent):
        warn(f"The matrix lacks {len(absent)} of the genes in {path} ({a_few(absent)}).")
    return X.iloc[:, sorted(found[found >= 0])]


def _listed_genes(path: FilePath) -> list[list[str]]:
    with opened(path) as source:
        lines = as_text(source).read().strip().splitlines()
    if not lines:
        raise ValueError(f"{path} lists no genes; give text or xlsx with a gene on each line.")
    rows = [as_names(cell.strip(' "') for cell in re.split("[,;\t]", line)) for line in lines]
    return rows if len(rows) == 1 else list(map(list, zip_longest(*rows, fillvalue="")))


def refuse_dates(genes: pd.Index, path: FilePath) -> None:
    """Refuse names such as 1-Mar, which stands for MARCH1 and for MARC1."""
    dates = genes[fitting(genes, _DATE)].tolist()
    numbers = genes[fitting(genes, r"\d+")].tolist()
    if 2 * len(numbers) < len(genes) and set(numbers) <= _DAY_NUMBERS:
        dates += numbers
    if dates:
        raise ValueError(
            f"{path} has {len(dates)} gene names that a spreadsheet turned into dates "
            f"({a_few(dates)}), as with MARCH1 and SEPT2. Restore them, and import names as text."
        )


def collapse_genes(matrix: pd.DataFrame, how: str | None, path: FilePath) -> pd.DataFrame:
    """Leave one row per gene, at the place of its first row."""
    if how is not None:
        as_choice(how, COLLAPSES, "collapse")
    if matrix.index.is_unique:
        return matrix
    if how not in (None, "first"):
        groups = matrix.groupby(level=0, sort=False)
        return groups.sum(min_count=1) if how == "sum" else groups.agg(how)
    again = matrix[matrix.index.duplicated(keep=False)]
    distinct = pd.util.hash_pandas_object(again).drop_duplicates()
    if how is None and len(genes := repeated(distinct.index)):
        raise ValueError(
            f"{path} has several rows of different values for {len(genes)} genes "
            f"({a_few(genes)}). Combine them with collapse='mean' (--collapse mean), "
            f"or {a_few(COLLAPSES[1:])}. If those are samples, use transpose (--transpose)."
        )
    return matrix[~matrix.index.duplicated()]
