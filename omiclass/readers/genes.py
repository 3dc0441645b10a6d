"""Gene names that need attention: repeated ones, and ones that a spreadsheet made into dates."""

import datetime

import pandas as pd

from omiclass.readers.headings import fitting
from rbase_py.plumbing.arguments import as_choice
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few

COLLAPSES = ("mean", "median", "max", "sum", "first")

_MONTH = r"(?:jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sept?|o[ck]t|nov|de[cz])"
# Oct-4 is a protein's name; Excel would write Oct-04.
_DATE = (
    rf"\d\d?(?:-|\. ?| ){_MONTH}(?:-\d\d(?:\d\d)?)?|{_MONTH}[- ]\d\d"
    r"|\d{4}-\d\d-\d\d(?:[ T]00:00:00)?|\d\d?/\d\d?/\d\d(?:\d\d)?|\d\d\.\d\d\.20\d\d"
)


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
