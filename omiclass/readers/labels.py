"""Read the samples' classes, and what else a sample sheet says of them."""

import re
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from omiclass.core.groups import names_patients
from omiclass.readers.align import best_match
from omiclass.readers.headings import NAMES_HEADING, TOTALS, plain
from omiclass.readers.sheet import Columns, Sheet, read_columns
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
    return take_labels(*split_names(file, samples, like, column), column, path)[0]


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
    return as_frame(*split_names(read_columns(path, encoding, sheet), samples, like, None))


def name_candidates(file: Sheet, samples: str | None, column: str | None) -> list[int]:
    """The columns that could name the samples, the likeliest first."""
    headings = [heading for heading, _ in file.columns]
    if samples is not None:
        return [find_heading(headings, samples, "samples", file.path)]
    places = [
        at
        for at, name in enumerate(headings)
        if column is None or plain(name) != plain(str(column))
    ]
    # A column headed "sample" may also hold kinds of sample, such as tumour and normal.
    varied = [
        at for at in places if at == 0 or 2 * len({*file.columns[at][1]}) > len(file.columns[at][1])
    ]
    headed = [
        at
        for pattern in (_SAMPLES_HEADING, NAMES_HEADING)
        for at in varied
        if headings[0] and pattern.fullmatch(headings[at])
    ]
    return list(dict.fromkeys([*headed, *varied, *places])) or [0]


def split_names(
    file: Sheet, samples: str | None, like: Iterable[object] | None, column: str | None
) -> tuple[pd.Index, Columns]:
    """The samples' names and the other columns, without empty rows or a last row of totals."""
    others = None if like is None else list(map(str, like))
    if not file.columns:
        raise ValueError(f"{file.path} is empty; export the table again.")
    if file.in_order:
        count = len(file.columns[0][1])
        if others is not None and len(others) != count:
            raise ValueError(
                f"{file.path} has {count} labels in the order of the samples, but the matrix has "
                f"{len(others)} samples. Give the matrix that it was written for."
            )
        return pd.RangeIndex(count) if others is None else pd.Index(others), file.columns
    places = name_candidates(file, samples, column)
    chosen = places[best_match([file.columns[at][1] for at in places], others)]
    heading, names = file.columns[chosen]
    if heading and others is not None and heading in others and heading not in names:
        # What passed for a header is the first sample.
        file = file._replace(columns=[("", [first, *cells]) for first, cells in file.columns])
        names = file.columns[chosen][1]
    elif chosen != places[0]:
        warn(f"Took the sample names in {file.path} from {heading!r}, as those match the data.")
    rows = [at for at, name in enumerate(names) if name or any(c[at] for _, c in file.columns)]
    if rows and TOTALS.fullmatch(names[rows[-1]]):
        del rows[-1]
    columns = [(heading, [cells[at] for at in rows]) for heading, cells in file.columns]
    names = columns.pop(chosen)[1]
    return pd.Index(names), [(heading, _tidied(cells)) for heading, cells in columns]


def take_labels(
    names: pd.Index, columns: Columns, column: str | None, path: FilePath, groups: str | None = None
) -> tuple[pd.Series, Columns]:
    """The labels by sample, and the other columns."""
    headings = [heading for heading, _ in columns]
    at = (
        _only_choice(columns, path, groups)
        if column is None
        else find_heading(headings, column, "column", path)
    )
    heading, labels = columns[at]
    if not any(labels):
        raise ValueError(
            f"{path} has no labels in that column; name another with column (--column)."
        )
    by_name: dict[object, str] = {}
    conflicts: dict[object, None] = {}
    for name, label in zip(names.tolist(), labels, strict=True):
        if label and name == "":
            raise ValueError(f"{path} has the label {label!r} with no sample name; add the name.")
        if name != "" and by_name.setdefault(name, label) != label:
            conflicts[name] = None
    if conflicts:
        raise ValueError(
            f"{path} gives {len(conflicts)} samples more than one label ({a_few(conflicts)}); keep "
            "one row for each. If the names are in another column, give it as samples (--samples)."
        )
    _warn_of_lookalikes(labels, path)
    index = names if len(by_name) == len(names) else list(by_name)
    values = [label or None for label in by_name.values()]
    return pd.Series(values, index, name=heading or None), columns[:at] + columns[at + 1 :]


def as_frame(names: pd.Index, columns: Columns) -> pd.DataFrame:
    """The columns by sample. Of a sample's several rows, the first is kept."""
    cells = {at: [cell or None for cell in each] for at, (_, each) in enumerate(columns)}
    frame = pd.DataFrame(cells, names).set_axis([heading for heading, _ in columns], axis=1)
    return frame[~names.duplicated() & (names != "")]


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


def _tidied(cells: list[str]) -> list[str]:
    """Empty the placeholders, and write 1.0 as 1 where both occur."""
    kinds = set(cells) - {""}
    gaps = set(filter(_PLACEHOLDER.fullmatch, kinds))
    unknown = set(filter(_UNKNOWN.fullmatch, kinds))
    if len(kinds - gaps - unknown) < 2:  # As in "known" and "unknown"; or all are in brackets.
        unknown = {kind for kind in unknown if kind[0] == "[" and unknown != kinds}
    changes = {f"{kind}.0": kind for kind in kinds if kind.isdigit()}
    changes |= dict.fromkeys(gaps | unknown, "")
    return [changes.get(cell, cell) for cell in cells]


def _only_choice(columns: Columns, path: FilePath, groups: str | None) -> int:
    """The one column that could hold classes: the others never vary, or hold groups or patients."""
    kinds = [len(set(cells) - {""}) for _, cells in columns]
    found = [at for at, count in enumerate(kinds) if count > 1] or range(len(columns))
    # With few values, such as yes and no, a column headed "patient" may hold the classes.
    grouping = {
        at
        for at, (heading, _) in enumerate(columns)
        if (groups and plain(heading) == plain(groups))
        or (names_patients(heading) and kinds[at] > 4)
    }
    found = [at for at in found if at not in grouping] or found
    if not found:
        raise ValueError(f"{path} has only sample names; add a column of labels.")
    if len(found) > 1:
        raise ValueError(
            f"{path} has several columns that could hold the labels: "
            f"{a_few((columns[at][0] for at in found), 30)}. Name one with column (--column)."
        )
    return found[0]


def _warn_of_lookalikes(labels: list[str], path: FilePath) -> None:
    spellings = defaultdict(list)
    for label in dict.fromkeys(labels):
        spellings[plain(label)].append(label)
    if alike := [label for group in spellings.values() if len(group) > 1 for label in group]:
        warn(
            f"{path} has labels that differ only in case or punctuation ({a_few(alike)}). They "
            "count as separate classes; spell them alike if they are one."
        )
