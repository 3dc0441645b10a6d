"""Gene names: translated by the user's table, cut to a list, repeated, or turned into dates."""

import datetime
import os
import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import TypeAlias

import pandas as pd

from omiclass.readers.align import best_match
from omiclass.readers.headings import fitting
from omiclass.readers.load import as_cells, as_text
from omiclass.readers.sheet import SheetOptions, read_columns
from rbase_py.plumbing.arguments import as_choice
from rbase_py.plumbing.files import FilePath, opened
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import match_names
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


def translate(genes: pd.Index, gene_map: GeneMap, like: Sequence[str]) -> pd.Index:
    """Put genes into the map's second column, or the one that matches `like`.

    A name with no translation, or with several, stays as it is.
    """
    if isinstance(gene_map, str | os.PathLike):
        # The map may have no header, and a heading does no harm among the names.
        columns = [
            [heading, *cells] for heading, cells in read_columns(gene_map, SheetOptions()).columns
        ]
    else:
        pairs = pd.Series(gene_map)
        columns = [as_cells(pairs.index), as_cells(pairs)]
    if len(columns) < 2:
        raise ValueError(f"{gene_map} needs two columns: the genes' names, and their other names.")
    source = columns[best_match(columns, genes.tolist())]
    # A column of a few categories, such as the genes' types, comes last.
    targets = sorted([*columns[1:], columns[0]], key=lambda each: len(set(each)) ** 2 < len(each))
    if (target := targets[best_match(targets, like)]) is source:
        return genes
    both = {(old, new) for old, new in zip(source, target, strict=True) if new not in GAPS}
    table = pd.DataFrame(sorted(both), columns=["old", "new"], dtype=object)
    table = table.drop_duplicates("old", keep=False)
    found = match_names(genes, pd.Index(table["old"]), "genes in the gene map")
    if (found < 0).all():
        raise ValueError(
            f"gene_map (--gene-map) translates none of the genes ({a_few(genes, 3)}); it has "
            f"names such as {a_few((column[-1] for column in columns), 3)}."
        )
    if len(kept := genes[found < 0]):
        warn(
            f"The gene map has no single translation for {len(kept)} of the {len(genes)} genes "
            f"({a_few(kept)}). They keep their names."
        )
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
    if 2 * len(numbers) < len(genes) and all(map(_is_day_number, numbers)):
        dates += numbers
    if dates:
        raise ValueError(
            f"{path} has {len(dates)} gene names that a spreadsheet turned into dates "
            f"({a_few(dates)}), as it does with MARCH1 and SEPT2. Restore or remove them, "
            "and import that column as text."
        )


def collapse_genes(matrix: pd.DataFrame, how: str | None, path: FilePath) -> pd.DataFrame:
    """Leave one row per gene, at the place of its first row."""
    if how is not None:
        as_choice(how, COLLAPSES, "collapse")
    if matrix.index.is_unique:
        return matrix
    first = matrix[~matrix.index.duplicated()]
    if how == "first":
        return first
    again = matrix[matrix.index.duplicated(keep=False)]
    if how is None:
        expected = first.loc[again.index].to_numpy()
        values = again.to_numpy()
        differs = ~((values == expected) | (pd.isna(values) & pd.isna(expected))).all(axis=1)
        if differs.any():
            genes = again.index[differs].unique()
            raise ValueError(
                f"{path} has several rows of different values for {len(genes)} genes "
                f"({a_few(genes)}). Combine them with collapse='mean' (--collapse mean), "
                f"or {a_few(COLLAPSES[1:])}. If those are samples, use transpose (--transpose)."
            )
        return first
    groups = again.groupby(level=0, sort=False)
    combined = groups.sum(min_count=1) if how == "sum" else groups.agg(how)
    result = first.to_numpy(copy=True)
    result[first.index.get_indexer(combined.index)] = combined.to_numpy()
    return pd.DataFrame(result, first.index, first.columns, copy=False)


def _is_day_number(name: str) -> bool:
    """Whether this is a spreadsheet's count of days to a date such as MARCH1, SEPT15 or DEC1."""
    if len(name) != 5:
        return False
    date = datetime.date(1899, 12, 30) + datetime.timedelta(int(name))
    return 2000 <= date.year < 2050 and date.month in (3, 9, 12) and date.day <= 15
