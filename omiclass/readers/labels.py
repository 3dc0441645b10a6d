"""Read the samples' classes, and what else a sample sheet says of them."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from omiclass.core.batches import names_batches
from omiclass.core.groups import names_patients
from omiclass.readers.align import best_match
from omiclass.readers.headings import CLASSES_HEADING, FRACTION, NAMES_HEADING, TOTALS, plain
from omiclass.readers.load import as_texts
from omiclass.readers.sheet import Sheet, SheetOptions, read_columns
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few, quietly, warn
from rbase_py.plumbing.names import match_names, repeated
from rbase_py.plumbing.tables.numbers import NUMERAL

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
    missing: object = None,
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
    missing : str, number or list, optional
        What marks a missing label besides the usual placeholders. The empty text turns those off,
        so `missing=""` keeps a class that is called NULL.

    Returns
    -------
    Series of shape (n_samples,)
        Text labels by sample name, in the file's order. An empty cell gives a missing label, and
        so does a placeholder such as `#N/A` or `[Not Available]`, which a warning names.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("samples.csv").write_text("sample,age,region\n01005,61,EU\n01006,47,NA\n")
    >>> read_labels("samples.csv", "region").to_dict()
    {'01005': 'EU', '01006': 'NA'}
    """
    options = SheetOptions(column, samples, encoding, sheet, as_texts(missing))
    return take_labels(read_columns(path, options), like)[0]


def read_sheet(
    path: FilePath,
    *,
    samples: str | None = None,
    like: Iterable[object] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: object = None,
) -> pd.DataFrame:
    r"""Read a whole sample sheet, for columns such as each sample's patient or batch.

    Parameters
    ----------
    path, samples, like, encoding, sheet, missing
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
    file = read_columns(path, SheetOptions(None, samples, encoding, sheet, as_texts(missing)))
    return _one_row_each(_tidied(_by_sample(file, like), file))


def name_columns(file: Sheet) -> list[int]:
    """The columns that could name the samples, the likeliest first."""
    headings, options = [heading for heading, _ in file.columns], file.options
    if options.samples is not None:
        return [find_heading(headings, options.samples, "samples", file.path)]
    places = [at for at, name in enumerate(headings) if plain(name) != plain(str(options.column))]
    # A column headed "sample" may also hold kinds of sample, such as tumour and normal.
    varied = [at for at in places if 2 * len(set(cells := file.columns[at][1])) > len(cells)]
    patterns = (_SAMPLES_HEADING, NAMES_HEADING) if headings[0] else ()
    headed = [at for pattern in patterns for at in varied if pattern.fullmatch(headings[at])]
    return list(dict.fromkeys(headed + varied + places)) or [0]


def take_labels(file: Sheet, like: Iterable[object] | None) -> tuple[pd.Series, pd.DataFrame]:
    """The labels and the other columns, with one row for each sample."""
    written, path = _by_sample(file, like), file.path
    with quietly():  # Only the markers among the labels are worth a warning.
        frame = _tidied(written, file)
    at = _labels_column(frame, file)
    labels = _tidied(written.iloc[:, [at]], file).iloc[:, 0].rename(frame.columns[at] or None)
    taken = set(written.to_numpy()[labels.isna(), at])
    if codes := a_few(sorted(filter(NUMERAL.fullmatch, taken))):
        warn(f"The label {codes} in {path} is left out by --missing. If it is a class, rename it.")
    if labels.isna().all():
        raise ValueError(f"{path} has no labels in that column; name another (--column).")
    if len(unnamed := labels[labels.index == ""].dropna()):
        raise ValueError(f"{path} has the label {a_few(unnamed)} with no sample name; add it.")
    again = labels[labels.index.duplicated(keep=False)]
    if len(conflicts := repeated(pd.Index([name for name, _ in dict.fromkeys(again.items())]))):
        raise ValueError(
            f"{path} gives {len(conflicts)} samples more than one label ({a_few(conflicts)}); keep "
            "one row for each. If the names are in another column, give it as samples (--samples)."
        )
    spellings = pd.Index(labels.dropna().unique())
    if len(alike := spellings[spellings.map(plain).duplicated(keep=False)]):
        warn(f"{path} has classes that differ only in case or punctuation ({a_few(alike)}).")
    return _one_row_each(labels), _one_row_each(frame.iloc[:, np.arange(frame.shape[1]) != at])


def find_heading(headings: list[str], wanted: str, argument: str, path: FilePath) -> int:
    """The position of a heading, as it is or as people may type it."""
    name = plain(str(wanted))
    exact = [at for at, heading in enumerate(headings) if heading == wanted]
    alike = [at for at, heading in enumerate(headings) if plain(heading) == name]
    parts = [at for at, heading in enumerate(headings) if plain(heading).startswith(name + ":")]
    found = exact or alike or parts
    if len(found) != 1:
        raise ValueError(
            f"{argument} (--{argument}) is {wanted!r}, but {path} has {len(found) or 'no'} columns "
            f"with that heading. It has {a_few([headings[at] for at in found] or headings, 30)}."
        )
    return found[0]


def _by_sample(file: Sheet, like: Iterable[object] | None) -> pd.DataFrame:
    """The other columns by the samples' names, without empty rows or a last row of totals."""
    others, columns = [] if like is None else list(map(str, like)), list(file.columns)
    if file.in_order:
        ((heading, labels),) = columns
        if others and len(others) != len(labels):
            raise ValueError(f"{file.path} has {len(labels)} labels for {len(others)} samples.")
        return pd.DataFrame({heading: labels}, others or None)
    heading, names = columns[chosen := _names_column(file, others)]
    if heading and heading in others and heading not in names:
        columns = [("", [first, *cells]) for first, cells in columns]  # It has no header.
    names = columns.pop(chosen)[1]
    cells = np.array([cells for _, cells in columns], object).reshape(len(columns), len(names))
    frame = pd.DataFrame(cells.T, names, [heading for heading, _ in columns])
    frame = frame[(frame.index != "") | (frame != "").any(axis=1)]
    if len(frame) and TOTALS.fullmatch(last := frame.index[-1]) and last not in others:
        if frame.iloc[-1].any() and not others:
            warn(f"Left out the last row of {file.path}, {last!r}. To keep it, name it in like.")
        return frame[:-1]
    return frame


def _names_column(file: Sheet, samples: list[str]) -> int:
    """The column that best matches the samples, unless another gives them other rows."""
    places = name_columns(file)
    chosen = places[best_match([file.columns[at][1] for at in places], samples)]
    heading, names = file.columns[chosen]
    rows = match_names(pd.Index(samples), pd.Index(names), None, any_case=True)
    for rival, cells in (file.columns[at] for at in places if at != chosen):
        filled = pd.Index(filter(None, cells))
        if not filled.is_unique or all(map(FRACTION.fullmatch, filled[:2])):
            continue
        others = match_names(pd.Index(samples), pd.Index(cells), None, any_case=True)
        differ = (rows >= 0) & (others >= 0) & (rows != others)
        if differ.any() and 2 * (others >= 0).sum() > (rows >= 0).sum():
            raise ValueError(
                f"{file.path} has two columns that could name the samples, {heading!r} and "
                f"{rival!r}, in different orders. Name one with samples (--samples)."
            )
    return chosen


def _labels_column(frame: pd.DataFrame, file: Sheet) -> int:
    """The column that is asked for, or else the only one that could hold classes."""
    headings, kinds = frame.columns.tolist(), frame.nunique().tolist()
    if file.options.column is not None:
        return find_heading(headings, file.options.column, "column", file.path)
    found = [at for at, count in enumerate(kinds) if count > 1] or list(range(len(kinds)))
    grouping = set(map(plain, file.options.grouping))
    found = [at for at in found if plain(headings[at]) not in grouping] or found
    found = [at for at in found if not names_batches(headings[at])] or found
    # Row numbers and further names of the samples are no classes.
    naming = [at for at in found if not headings[at] or NAMES_HEADING.fullmatch(headings[at])]
    found = [at for at in found if at not in naming or kinds[at] < len(frame)] or found
    # A column headed "mouse" holds animals, and not strains, if it has too few samples of each.
    others = [at for at in found if not names_patients(headings[at])]
    is_headed = any(CLASSES_HEADING.fullmatch(headings[at]) for at in others)
    strains = [] if is_headed else [at for at in found if 3 * kinds[at] <= len(frame)]
    found = sorted({*others, *strains}) or found
    if not found:
        raise ValueError(f"{file.path} has only sample names; add a column of labels.")
    if len(found) > 1:
        choices = a_few(frame.columns[found], 30)
        raise ValueError(f"{file.path} has several columns: {choices}. Name the labels (--column).")
    return found[0]


def _tidied(frame: pd.DataFrame, file: Sheet) -> pd.DataFrame:
    """Make gaps of the markers of missing labels, and write 1.0 as 1 where both occur."""
    cells, given = frame.to_numpy(object, copy=True), file.options.missing
    marked = {"", *given, *(f"{each}.0" for each in given)}
    found: set[str] = set()
    for column in cells.T:
        kinds = set(column) - marked
        gaps = set() if "" in given else _usual_markers(kinds)
        whole = {f"{kind}.0": kind for kind in kinds if kind.isdigit()}
        changes = whole | dict.fromkeys(gaps | marked)
        column[:] = list(map(changes.get, column, column))
        found |= gaps
    if found:
        warn(
            f"Took {a_few(sorted(found))} in {file.path} for missing. If that is a class, turn "
            'the usual markers off with missing="" (--missing "").'
        )
    return pd.DataFrame(cells, frame.index, frame.columns)


def _usual_markers(kinds: set[str]) -> set[str]:
    gaps, unknown = (set(filter(words.fullmatch, kinds)) for words in (_PLACEHOLDER, _UNKNOWN))
    if len(kinds - gaps - unknown) < 2:  # As in "known" and "unknown"; or all are in brackets.
        unknown = {kind for kind in unknown if kind[0] == "[" and unknown != kinds}
    return gaps | unknown


def _one_row_each(table: Any) -> Any:
    return table[~table.index.duplicated() & (table.index != "")]
