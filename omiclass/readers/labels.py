"""Read a sample sheet."""

import re
import unicodedata
from collections import defaultdict
from itertools import chain

import pandas as pd

from omiclass.readers import limits
from omiclass.readers.formats import is_series, series_samples
from omiclass.readers.headings import NAMES_HEADING, TOTALS
from omiclass.readers.lines import as_names
from omiclass.readers.r_objects import r_table_text
from omiclass.readers.table import Table, counts_rows, find_table, load
from rbase_py.files import FilePath
from rbase_py.messages import a_few, warn

Columns = list[tuple[str, list[str]]]
"""Each column's heading and cells. Headings may repeat."""

_SAMPLES_HEADING = re.compile(r"(?i)samples?(.?(id|name)s?)?")
_LABELS_HEADING = re.compile(r"(?i)class|label|group|(sub)?type|condition|phenotype|diagnosis")


def read_labels(
    path: FilePath,
    column: str | None = None,
    *,
    samples: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.Series:
    r"""Read each sample's class from a sample sheet, or from a GEO series matrix.

    Parameters
    ----------
    path : str or path
        CSV, TSV or xlsx with one row per sample, compressed or not, or a data frame or named
        vector that R saved.
    column : str, optional
        The heading of the labels, in any letter case. Needed where several columns could be meant.
    samples : str, optional
        The heading of the sample names. By default, the row names that R or pandas wrote, or
        a column headed like "sample" or "Sample ID", or else the first.
    encoding, sheet : str, optional
        As for `read_matrix`.

    Returns
    -------
    Series of shape (n_samples,)
        Text labels by sample name, in the file's order. An empty cell gives a missing label.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("samples.csv").write_text("sample,age,region\n01005,61,EU\n01006,47,NA\n")
    >>> read_labels("samples.csv", "region").to_dict()
    {'01005': 'EU', '01006': 'NA'}
    """
    source = load(path, encoding, sheet)
    text = source if isinstance(source, str) else r_table_text(source)
    if is_series(text):
        columns, names_at = list(series_samples(text, path).items()), 0
    else:
        table = find_table(text, path, _is_header)
        columns = _columns(table)
        if len(columns) > 2 and _only_numbers_rows(table, columns):
            del columns[0]
        names_at = _names_column(columns)
    if samples is not None:
        names_at = _find(samples, "samples", columns, path)
    _, names = columns.pop(names_at)
    at = _only_choice(columns, path) if column is None else _find(column, "column", columns, path)
    heading, labels = columns[at]
    _refuse_cut_label(text, labels, path)
    if TOTALS.fullmatch(names[-1]) and not labels[-1]:
        del names[-1], labels[-1]
    by_name = _by_name(names, labels, path)
    _warn_of_lookalikes(by_name, path)
    values = [label or None for label in by_name.values()]
    return pd.Series(values, index=list(by_name), name=heading or None)


def _is_header(rows: list[list[str]]) -> bool:
    first, *others = rows
    if not first[0] or NAMES_HEADING.fullmatch(first[0]):
        return True
    numbered = [bool(re.search(r"\d", row[0])) for row in rows]
    stands_out = len(rows) > 2 and not numbered[0] and all(numbered[1:])
    return (stands_out or any(map(_LABELS_HEADING.fullmatch, first))) and not _recurs(first, others)


def _recurs(first: list[str], others: list[list[str]]) -> bool:
    """Whether a cell of the first row stands in its column again, as a heading would not."""
    return any(a and a == b for row in others for a, b in zip(first[1:], row[1:], strict=False))


def _columns(table: Table) -> Columns:
    """Read the sheet whole. It may have no header."""
    header, lines, width = table.header, table.rows, len(table.header)
    if not _is_header([header, *table.first_rows]) and _recurs(header, table.first_rows):
        header, lines = [""] * width, chain([table.header_line], lines)
    rows: list[list[str]] = []
    texts = []
    for line in lines:
        limits.check(width * (len(rows) + 1), limits.SAMPLE_SHEET_CELLS, "cells", table.path)
        rows.append(as_names(table.cells(line)))
        texts.append(line.text)
    cells = (_blank_r_missing(list(each), texts) for each in zip(*rows, strict=True))
    return [
        (heading, each) for heading, each in zip(header, cells, strict=True) if heading or any(each)
    ]


def _blank_r_missing(cells: list[str], lines: list[str]) -> list[str]:
    """NA is a name, unless it stands bare among quoted text or numbers, as R writes a gap."""
    if "NA" not in cells:
        return cells
    others = [
        (cell, line) for cell, line in zip(cells, lines, strict=True) if cell not in ("NA", "")
    ]
    if not all(f'"{cell}"' in line or re.fullmatch(r"-?[\d.]+", cell) for cell, line in others):
        return cells
    pairs = zip(cells, lines, strict=True)
    return ["" if cell == "NA" and '"NA"' not in line and others else cell for cell, line in pairs]


def _only_numbers_rows(table: Table, columns: Columns) -> bool:
    """Whether R or pandas put row numbers before the column of names."""
    (corner, numbers), (heading, cells) = columns[:2]
    if counts_rows(table) and len(set(cells)) == len(cells) and not "".join(cells).isdigit():
        return True
    return not corner and "".join(numbers).isdigit() and bool(NAMES_HEADING.fullmatch(heading))


def _names_column(columns: Columns) -> int:
    if not columns[0][0]:
        return 0
    for pattern in (_SAMPLES_HEADING, NAMES_HEADING):
        for at, (heading, cells) in enumerate(columns):
            # A column headed "sample" may also hold kinds of sample, such as tumour and normal.
            if pattern.fullmatch(heading) and (at == 0 or 2 * len(set(cells)) > len(cells)):
                return at
    return 0


def _find(wanted: str, argument: str, columns: Columns, path: FilePath) -> int:
    headings = [heading for heading, _ in columns]
    (name,) = as_names([str(wanted)])
    found = [at for at, heading in enumerate(headings) if heading == name] or [
        at for at, heading in enumerate(headings) if _plain(heading) == _plain(name)
    ]
    if len(found) != 1:
        raise ValueError(
            f"{argument} (--{argument}) is {wanted!r}, but {path} has {len(found) or 'no'} columns "
            f"with that heading. It has {a_few(headings, 30)}."
        )
    return found[0]


def _only_choice(columns: Columns, path: FilePath) -> int:
    """The one column that could hold classes: the others are empty, or the same throughout."""
    kinds = [len(set(cells) - {""}) for _, cells in columns]
    found = [at for at, count in enumerate(kinds) if count > 1] or range(len(columns))
    if not found:
        raise ValueError(f"{path} has only sample names; add a column of labels.")
    if len(found) > 1:
        raise ValueError(
            f"{path} has several columns that could hold the labels: "
            f"{a_few((columns[at][0] for at in found), 30)}. Name one with column (--column)."
        )
    return found[0]


def _refuse_cut_label(text: str, labels: list[str], path: FilePath) -> None:
    *others, last = labels
    whole = min((label for label in others if label.startswith(last)), default=last)
    if last and text.endswith(last) and whole != last:
        raise ValueError(
            f"{path} seems to be cut off: it ends in {last!r}, the start of {whole!r}. "
            "If that label is right, end the last line."
        )


def _by_name(names: list[str], labels: list[str], path: FilePath) -> dict[str, str]:
    if not any(labels):
        raise ValueError(
            f"{path} has no labels in that column; name another with column (--column)."
        )
    by_name: dict[str, str] = {}
    conflicts: dict[str, None] = {}
    for name, label in zip(names, labels, strict=True):
        if label and not name:
            raise ValueError(f"{path} has the label {label!r} with no sample name; add the name.")
        if name and by_name.setdefault(name, label) != label:
            conflicts[name] = None
    if conflicts:
        raise ValueError(
            f"{path} gives {len(conflicts)} samples more than one label ({a_few(conflicts)}); keep "
            "one row for each. If the names are in another column, give it as samples (--samples)."
        )
    return by_name


def _warn_of_lookalikes(by_name: dict[str, str], path: FilePath) -> None:
    spellings = defaultdict(list)
    for label in dict.fromkeys(by_name.values()):
        spellings[_plain(label)].append(label)
    if alike := [label for group in spellings.values() if len(group) > 1 for label in group]:
        warn(
            f"{path} has labels that differ only in case or punctuation ({a_few(alike)}). They "
            "count as separate classes; spell them alike if they are one."
        )


def _plain(text: str) -> str:
    return re.sub(r"[\s._]+", "", unicodedata.normalize("NFKC", text).casefold())
