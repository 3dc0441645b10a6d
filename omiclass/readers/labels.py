"""Read the samples' classes, and what else a sample sheet says of them."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from omiclass.core.groups import names_patients
from omiclass.readers.align import best_match
from omiclass.readers.headings import NAMES_HEADING, TOTALS, plain
from omiclass.readers.sheet import Sheet, read_columns
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few, warn

_SAMPLES_HEADING = re.compile(r"(?i)samples?(.?(id|name)s?)?")
# What spreadsheets, pandas and clinical portals write for a value that nobody knows.
_PLACEHOLDER = re.compile(r"#?N/A|n/a|NaN|nan|<NA>|NULL|'?--|#[A-Z/0]+[!?]")
# These could name a class, so they are gaps only beside enough others.
_UNKNOWN = re.compile(
    r"(?i)\[[a-z ]+\]|\?+|unknown|missing"
    r"|not[ _](reported|available|applicable|evaluated|determined|specified|known)"
)


def read_labels(
    path: FilePath,
    column: str | None = None,
    *,
    samples: str | None = None,
    like: Iterable[object] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.Series:
    r"""Read each sample's class from a sample sheet, or from a file that also holds the matrix.

    Parameters
    ----------
    path : str or path
        Text, xlsx or parquet with one row per sample; a matrix with a row or column of classes;
        a GEO series matrix; GSEA's CLS; h5ad; or what R saved.
    column : str, optional
        The heading of the labels, in any letter case. Needed where several columns could be meant.
    samples : str, optional
        The heading of the sample names. By default, the column that best matches `like`; or else
        the row names that R or pandas wrote, a column headed like "Sample ID", or the first.
    like : list of str, optional
        The matrix's sample names. A CLS file has none of its own, and takes these in order.
    encoding, sheet : str, optional
        As for `read_matrix`.

    Returns
    -------
    Series of shape (n_samples,)
        Text labels by sample name, in the file's order. An empty cell gives a missing label, and
        so does a placeholder such as `#N/A` or `[Not Available]`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("samples.csv").write_text("sample,age,region\n01005,61,EU\n01006,47,NA\n")
    >>> read_labels("samples.csv", "region").to_dict()
    {'01005': 'EU', '01006': 'NA'}
    """
    file = read_columns(path, encoding, sheet, [str(x) for x in (column, samples) if x is not None])
    return take_labels(by_sample(file, samples, like, column), column, path)[0]


def read_sheet(
    path: FilePath,
    *,
    samples: str | None = None,
    like: Iterable[object] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    r"""Read a whole sample sheet, for columns such as each sample's patient or batch.

    Parameters
    ----------
    path, samples, like, encoding, sheet
        As for `read_labels`.

    Returns
    -------
    DataFrame of shape (n_samples, n_columns)
        Text by sample name, with missing values for gaps.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("samples.csv").write_text("sample,patient,class\ns1,007,A\ns2,007,B\n")
    >>> read_sheet("samples.csv")
       patient class
    s1     007     A
    s2     007     B
    """
    return _one_row_each(by_sample(read_columns(path, encoding, sheet), samples, like, None))


def name_candidates(file: Sheet, samples: str | None, column: str | None) -> list[int]:
    """The columns that could name the samples, the likeliest first."""
    headings = [heading for heading, _ in file.columns]
    if samples is not None:
        return [find_heading(headings, samples, "samples", file.path)]
    places = [at for at, name in enumerate(headings) if plain(name) != plain(str(column))]
    # A column headed "sample" may also hold kinds of sample, such as tumour and normal.
    is_varied = [2 * len(set(cells)) > len(cells) for _, cells in file.columns]
    varied = [at for at in places if at == 0 or is_varied[at]]
    patterns = (_SAMPLES_HEADING, NAMES_HEADING) if headings[0] else ()
    headed = [at for pattern in patterns for at in varied if pattern.fullmatch(headings[at])]
    return list(dict.fromkeys([*headed, *varied, *places])) or [0]


def by_sample(
    file: Sheet, samples: str | None, like: Iterable[object] | None, column: str | None
) -> pd.DataFrame:
    """The other columns by the samples' names, without empty rows or a last row of totals."""
    others, columns = None if like is None else list(map(str, like)), list(file.columns)
    if file.in_order:
        ((heading, labels),) = columns
        if others is not None and len(others) != len(labels):
            raise ValueError(
                f"{file.path} has {len(labels)} labels in the order of the samples, but the matrix "
                f"has {len(others)} samples. Give the matrix that it was written for."
            )
        return pd.DataFrame({heading: labels}, others)
    places = name_candidates(file, samples, column)
    chosen = places[best_match([columns[at][1] for at in places], others)]
    heading, names = columns[chosen]
    if heading and heading in (others or ()) and heading not in names:
        columns = [("", [first, *cells]) for first, cells in columns]  # It has no header.
    elif chosen != places[0]:
        warn(f"Took the sample names in {file.path} from {heading!r}, as those match the data.")
    names = columns.pop(chosen)[1]
    frame = pd.DataFrame({at: _tidied(cells) for at, (_, cells) in enumerate(columns)}, names)
    frame.columns = [heading for heading, _ in columns]
    frame = frame[(frame.index != "") | frame.notna().any(axis=1)]
    return frame[:-1] if any(map(TOTALS.fullmatch, frame.index[-1:])) else frame


def take_labels(
    frame: pd.DataFrame, column: str | None, path: FilePath, groups: str | None = None
) -> tuple[pd.Series, pd.DataFrame]:
    """The labels and the other columns, with one row for each sample."""
    if column is None:
        at = _only_choice(frame, path, groups)
    else:
        at = find_heading(frame.columns.tolist(), column, "column", path)
    labels = frame.iloc[:, at].rename(frame.columns[at] or None)
    if labels.isna().all():
        raise ValueError(f"{path} has no labels in that column; name another (--column).")
    if len(unnamed := labels[labels.index == ""].dropna()):
        raise ValueError(f"{path} has the label {a_few(unnamed)} with no sample name; add it.")
    kinds = labels[labels.index.duplicated(keep=False)].groupby(level=0).nunique(dropna=False)
    if len(conflicts := kinds.index[kinds > 1]):
        raise ValueError(
            f"{path} gives {len(conflicts)} samples more than one label ({a_few(conflicts)}); keep "
            "one row for each. If the names are in another column, give it as samples (--samples)."
        )
    spellings = pd.Index(labels.dropna().unique())
    if len(alike := spellings[spellings.map(plain).duplicated(keep=False)]):
        warn(
            f"{path} has labels that differ only in case or punctuation ({a_few(alike)}). They "
            "count as separate classes; spell them alike if they are one."
        )
    return _one_row_each(labels), _one_row_each(frame.iloc[:, np.arange(frame.shape[1]) != at])


def find_heading(headings: list[str], wanted: str, argument: str, path: FilePath) -> int:
    """The position of a heading, as it is or as people may type it."""
    name = plain(str(wanted))
    found = (
        [at for at, heading in enumerate(headings) if heading == wanted]
        or [at for at, heading in enumerate(headings) if plain(heading) == name]
        or [at for at, heading in enumerate(headings) if plain(heading).startswith(name + ":")]
    )
    if len(found) != 1:
        raise ValueError(
            f"{argument} (--{argument}) is {wanted!r}, but {path} has {len(found) or 'no'} columns "
            f"with that heading. It has {a_few([headings[at] for at in found] or headings, 30)}."
        )
    return found[0]


def _one_row_each(table: Any) -> Any:
    return table[~table.index.duplicated() & (table.index != "")]


def _tidied(cells: list[str]) -> list[str | None]:
    """Make gaps of the placeholders, and write 1.0 as 1 where both occur."""
    kinds = set(cells) - {""}
    gaps = set(filter(_PLACEHOLDER.fullmatch, kinds))
    unknown = set(filter(_UNKNOWN.fullmatch, kinds))
    if len(kinds - gaps - unknown) < 2:  # As in "known" and "unknown"; or all are in brackets.
        unknown = {kind for kind in unknown if kind[0] == "[" and unknown != kinds}
    whole = {f"{kind}.0": kind for kind in kinds if kind.isdigit()}
    gaps |= unknown | {""}
    return [None if cell in gaps else whole.get(cell, cell) for cell in cells]


def _only_choice(frame: pd.DataFrame, path: FilePath, groups: str | None) -> int:
    """The one column that could hold classes: the others never vary, or hold groups or patients."""
    headings, kinds = frame.columns, frame.nunique().tolist()
    found = [at for at, count in enumerate(kinds) if count > 1] or range(len(kinds))
    # With few values, such as yes and no, a column headed "patient" may hold the classes.
    grouping = {at for at in found if names_patients(headings[at]) and kinds[at] > 4}
    grouping |= {at for at in found if groups and plain(headings[at]) == plain(groups)}
    found = [at for at in found if at not in grouping] or found
    if not found:
        raise ValueError(f"{path} has only sample names; add a column of labels.")
    if len(found) > 1:
        raise ValueError(
            f"{path} has several columns that could hold the labels: "
            f"{a_few(headings[found], 30)}. Name one with column (--column)."
        )
    return found[0]
