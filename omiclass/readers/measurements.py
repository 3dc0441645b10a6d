"""A matrix file as it lies, before it is settled which column names its rows."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from omiclass.readers import columns, formats, values
from omiclass.readers.columns import Roles
from omiclass.readers.containers import AnnDataFile, as_cells
from omiclass.readers.headings import NAMES_HEADING, plain
from omiclass.readers.load import load
from rbase_py.plumbing.arguments import as_choice
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.tables.find import Rows, find_table, table_at
from rbase_py.plumbing.tables.numbers import decimal_mark
from rbase_py.plumbing.tables.text import Text

Column = tuple[str, list[str]]
"""A heading and the cells below it."""


class Options(NamedTuple):
    """How to read a matrix: the arguments of `read_matrix`."""

    transpose: bool = False
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    names: str | None = None
    columns: Sequence[str] = ()


class Measurements(NamedTuple):
    """The numbers of a file, in its own orientation."""

    path: FilePath
    transpose: bool
    values: Floats
    headings: list[str]
    names: list[Column]
    """The columns that could name the rows, the likeliest first."""
    annotation: list[str]
    """The headings of the columns to mention as left out, unless they name the rows."""
    notes: list[str]
    """The names of the rows of words above the numbers."""
    unused: set[str]
    """Which of the options `names` and `columns` fit no heading here."""


def read_measurements(path: FilePath, options: Options) -> Measurements:
    """Read a matrix in any format."""
    if options.decimal is not None:
        as_choice(options.decimal, (".", ","), "decimal")
    with load(path, options.encoding, options.sheet) as content:
        if isinstance(content, AnnDataFile):
            found = _from_anndata(content, options)
        elif isinstance(content, Text):
            found = _from_text(content, options)
        else:
            found = _from_frame(content, path, options)
    return found._replace(names=_likeliest_first(found.names, options.names))


def refuse_unused(options: Options, *files: Measurements) -> None:
    """An option may suit only one of the files that it is given for, but it must suit one."""
    paths = " or ".join(str(file.path) for file in files)
    if all("names" in file.unused for file in files):
        found = a_few((heading for file in files for heading, _ in file.names), 30)
        raise ValueError(
            f"names (--names) is {options.names!r}, but {paths} has no such column. "
            f"Those that could hold names are {found}."
        )
    if all("columns" in file.unused for file in files):
        found = a_few((heading for file in files for heading in file.headings), 30)
        raise ValueError(
            f"columns (--columns) is {a_few(options.columns)}, which fits no column of numbers in "
            f"{paths}. There are {found}."
        )


def _from_text(text: Text, options: Options) -> Measurements:
    path, kind = text.path, formats.format_of(text)
    described = stated = None
    if kind == "gct":
        table, described, stated = formats.gct_table(text)
    elif kind == "series":
        table, described = formats.series_table(text), 0
    elif kind == "cls":
        raise ValueError(f"{path} is a CLS file of labels, not a matrix.")
    else:
        table = formats.with_star_header(find_table(text, columns.is_header))
    rows = table.first_rows()
    roles = columns.assign_roles(table.header, rows, path, described)
    notes = 0
    if kind is None:
        columns.refuse_no_header(table, rows, roles)
        if notes := columns.leading_notes(rows, roles):
            table = table_at(text, *table[1:4], table.first_lines[notes:])
    roles, unused = _as_asked(table.header, roles, options, path, judge=kind is None)
    cells = (
        row[at] for row in rows[notes:] for at in roles.numbers[:: len(roles.numbers) // 20 + 1]
    )
    advice = ", or give the decimal mark as decimal (--decimal)"
    decimal = options.decimal or decimal_mark(cells, table.separator, path, advice)
    body = values.read_text(table, roles, decimal, sure=options.decimal is not None)
    if stated is not None:
        formats.check_gct_size(text, "genes", stated, sum(map(bool, body.names[0])))
    return _measurements(path, options, table.header, body, rows[:notes], unused)


def _from_frame(frame: pd.DataFrame, path: FilePath, options: Options) -> Measurements:
    if not frame.size:
        raise ValueError(f"{path} holds no values.")
    header = [str(frame.index.name or ""), *as_cells(frame.columns.to_flat_index(), gap="NA")]
    top = frame.head(12)
    rows = [
        as_cells(pd.Index(row, dtype=object))
        for row in zip(top.index, *top.to_numpy(object).T, strict=True)
    ]
    roles = columns.assign_roles(["", *header[1:]], rows, path, None)
    roles, unused = _as_asked(header, roles, options, path, judge=True)
    return _measurements(
        path, options, header, values.read_frame(frame, header, roles, path), [], unused
    )


def _from_anndata(file: AnnDataFile, options: Options) -> Measurements:
    """The format says which way its samples lie, so `transpose` has no say."""
    numbers, genes, samples = file.matrix()
    texts = [(str(name), each) for name, each in genes.items() if each.dtype.kind == "O"]
    names = [(name, as_cells(each)) for name, each in [("", genes.index), *texts]]
    headings, unused = as_cells(samples), set()
    if options.columns:
        every = Roles([], list(range(len(headings))), [], [])
        if chosen := columns.choose(headings, every, options.columns):
            numbers, headings = numbers[:, chosen.numbers], [headings[at] for at in chosen.numbers]
        else:
            unused.add("columns")
    if options.names is not None and all(plain(name) != plain(options.names) for name, _ in names):
        unused.add("names")
    return Measurements(file.source.path, False, numbers, headings, names, [], [], unused)


def _as_asked(
    header: list[str], roles: Roles, options: Options, path: FilePath, judge: bool
) -> tuple[Roles, set[str]]:
    """Apply `names` and `columns`, and say which of them found nothing to apply to."""
    unused = set()
    if options.names is not None:
        wanted = plain(options.names)
        at = next((at for at, heading in enumerate(header) if plain(heading) == wanted), None)
        if at is None:
            unused.add("names")
        else:
            names, numbers, words, annotation = ([x for x in each if x != at] for each in roles)
            displaced = roles.names[:1] if at != roles.names[0] else []
            roles = Roles([at, *names], numbers, words, displaced + annotation)
    if chosen := options.columns and columns.choose(header, roles, options.columns):
        return chosen, unused
    if judge and not options.transpose:
        columns.refuse_mixed_measures([header[at] for at in roles.numbers], path)
    return roles, unused | ({"columns"} if options.columns else set())


def _measurements(
    path: FilePath,
    options: Options,
    header: list[str],
    body: values.Body,
    notes: Rows,
    unused: set[str],
) -> Measurements:
    return Measurements(
        path,
        options.transpose,
        body.values,
        [header[at] for at in body.samples],
        [(header[at], cells) for at, cells in body.names.items()],
        [
            header[next(iter(body.names))],
            *(header[at] or f"column {at + 1}" for at in body.annotation),
        ],
        [row[next(iter(body.names))] for row in notes],
        unused,
    )


def _likeliest_first(names: list[Column], wanted: str | None) -> list[Column]:
    """Row numbers, and a few categories such as a study's name, give way to distinct names."""
    if wanted is not None and (asked := [c for c in names if plain(c[0]) == plain(wanted)]):
        return asked[:1]
    (heading, cells), *others = names
    # Sorting or filtering leaves row numbers close together, which Entrez ids are not.
    if others and not heading and all(c.isdecimal() and len(c) < 9 for c in cells):
        distinct = [column for column in others if len(set(column[1])) == len(cells)]
        if distinct and max(map(int, cells)) <= 20 * len(cells):
            return [*distinct, *(column for column in names if column not in distinct)]
    if others and not NAMES_HEADING.fullmatch(heading) and len(set(cells)) ** 2 <= len(cells):
        return sorted(names, key=lambda column: 2 * len(set(column[1])) <= len(cells))
    return names
