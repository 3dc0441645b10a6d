"""The numbers of a matrix file as it lies, before it is settled which column names its rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from omiclass.readers import columns
from omiclass.readers.columns import Roles
from omiclass.readers.formats import check_gct_size
from omiclass.readers.headings import NAMES_HEADING, SAMPLE_PROPERTY, fitting, plain
from omiclass.readers.load import Column, FileTable, as_texts, load
from rbase_py.plumbing.arguments import as_choice, as_flag
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.tables.lines import as_names
from rbase_py.plumbing.tables.numbers import as_numbers, decimal_mark, is_word
from rbase_py.plumbing.tables.parse import Batch

HOW_TO_KEEP = "To keep measurements, give their name as keep (--keep)."


class Options(NamedTuple):
    """How to read a matrix: the arguments of `read_matrix`, and what other files name."""

    transpose: bool = False
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    names: str | None = None
    columns: Sequence[str] = ()
    missing: Sequence[str] = ()
    keep: Sequence[str] = ()
    ct: bool = False
    genes: Sequence[str] = ()
    samples: Sequence[str] = ()

    def named(self) -> tuple[Sequence[str], Sequence[str]]:
        """What other files call the rows of this one, and what they call its columns."""
        return (self.samples, self.genes) if self.transpose else (self.genes, self.samples)


class Measurements(NamedTuple):
    """The numbers of a file, in its own orientation."""

    path: FilePath
    options: Options
    values: Floats
    headings: list[str]
    names: list[Column]
    """The columns that could name the rows, the likeliest first."""
    annotation: list[str]
    """The headings of the columns to mention as left out, unless they name the rows."""
    notes: list[str]
    """The names of the rows of words above the numbers."""
    used: set[str]
    """Which of the options `names` and `columns` fit a heading here."""


class _Texts(NamedTuple):
    """The text that stands in a column of numbers: its first cell, with that cell's line."""

    line: int
    first: str
    lead: int
    """How many more words there are than numerals such as <0.01."""


def read_measurements(path: FilePath, options: Options) -> Measurements:
    """Read a matrix in any format."""
    if options.decimal is not None:
        as_choice(options.decimal, (".", ","), "decimal")
    with load(path, options.encoding, options.sheet) as table:
        transpose = as_flag(options.transpose, "transpose") and not table.is_oriented
        options = options._replace(transpose=transpose, missing=[*options.missing, *table.missing])
        top = [["" if cell in options.missing else cell for cell in row] for row in table.top]
        table, kept = table._replace(top=top), {*options.keep, *options.named()[1]} - {""}
        roles, n_notes = columns.assign_roles(table, kept, options.samples if transpose else ()), 0
        if table.guessed_header is not None:
            if table.header[0] in kept or not kept.issuperset(table.header[1:]):
                columns.refuse_no_header(table, roles)
            n_notes = columns.leading_notes(top, roles)
        roles, used = _as_asked(table, roles, options, kept)
        roles = roles._replace(names=[at for at in roles.names if at not in roles.numbers])
        values, names, worded = _read_rows(table, roles, options, n_notes, kept)
    header, first = table.header, roles.names[0]
    if table.n_rows is not None:
        check_gct_size(path, "genes", table.n_rows, sum(map(bool, names[0][1])))
    annotation = [header[at] or f"column {at + 1}" for at in sorted([*roles.annotation, *worded])]
    if not (headings := [header[at] for at in roles.numbers if at not in worded]):
        only = a_few(annotation) or "names"
        raise ValueError(f"{path} has no column of measurements, only {only}. {HOW_TO_KEEP}")
    if worded:
        values = values[:, [at not in worded for at in roles.numbers]]
    names = names[:1] if "names" in used else _likeliest_first(names)
    notes = [row[first] for row in top[:n_notes]]
    annotation = [] if table.is_oriented else [header[first], *annotation]
    return Measurements(path, options, values, headings, names, annotation, notes, used)


def refuse_unused(names: str | None, *files: Measurements) -> None:
    """An option may suit only one of the files that it is given for, but it must suit one."""
    paths, options = " or ".join(str(file.path) for file in files), files[0].options
    named = [column for file in files for column in file.names]
    headings = [heading for file in files for heading in file.headings]
    asked = {"names": (as_texts(names), dict(named)), "columns": (options.columns, headings)}
    for option, (given, found) in asked.items():
        if given and not any(option in file.used for file in files):
            raise ValueError(
                f"{option} (--{option}) is {a_few(given)}, which fits no column in "
                f"{paths}. There are {a_few(found, 30)}."
            )
    if unused := set(options.keep).difference(options.genes, headings, *(x for _, x in named)):
        warn(f"keep (--keep) is {a_few(sorted(unused))}, which names no row or column in {paths}.")


def _as_asked(
    table: FileTable, roles: Roles, options: Options, kept: set[str]
) -> tuple[Roles, set[str]]:
    """Apply `names` and `columns`, and say which of them found something to apply to."""
    used, header = set(), table.header
    if options.names and plain(options.names) in (headings := list(map(plain, header))):
        at = headings.index(plain(options.names))
        names, numbers, annotation = ([x for x in each if x != at] for each in roles)
        displaced = roles.names[:1] if at != roles.names[0] else []
        roles, used = Roles([at, *names], numbers, displaced + annotation), {"names"}
    if options.columns and (chosen := columns.choose(header, roles, options.columns)):
        return chosen, used | {"columns"}
    if table.first_sample is None and not options.transpose:
        in_doubt = [header[at] for at in roles.numbers if header[at] not in kept]
        columns.refuse_mixed_measures(in_doubt, table.path)
    return roles, used


def _read_rows(
    table: FileTable, roles: Roles, options: Options, skip: int, kept: set[str]
) -> tuple[Floats, list[Column], set[int]]:
    """The numbers, the columns of names, and the columns that turned out to hold words."""
    some = roles.numbers[:: len(roles.numbers) // 20 + 1]
    cells = (row[at] for row in table.top[skip:] for at in some)
    advice = ", or give the decimal mark as decimal (--decimal)"
    decimal = options.decimal or decimal_mark(cells, table.separator, table.path, advice)
    names: list[Column] = [(table.header[at], []) for at in roles.names]
    values = bytearray()  # It grows in place, so the rows are never held twice.
    texts: dict[int, _Texts] = {}
    for batch in table.read(roles.names, roles.numbers, decimal, skip):
        found = [as_names(each.fill_null("NA").to_pylist()) for each in batch.texts]
        for (_, column), more in zip(names, found, strict=True):
            column += more
        if isinstance(numbers := batch.numbers, pa.Array):
            numbers = _from_text(batch, found[0], options, decimal, texts)
        values += np.ascontiguousarray(numbers).data
    matrix = np.frombuffer(values).reshape(len(names[0][1]), len(roles.numbers))
    for marker in pd.to_numeric(pd.Index(options.missing), errors="coerce").dropna():
        matrix[matrix == marker] = np.nan
    headings = [table.header[at] for at in roles.numbers]
    unkept = (at for at in texts if headings[at] not in kept)
    worded = {at for at in unkept if texts[at].lead > np.isfinite(matrix[:, at]).sum()}
    if odd := sorted((texts[at].line, at, texts[at].first) for at in texts.keys() - worded)[:3]:
        shown = (f"{cell[:30]!r} in line {line} under {headings[at]!r}" for line, at, cell in odd)
        raise ValueError(
            f"{table.path} has text among the numbers: {', '.join(shown)}. Write plain numbers "
            "with one kind of decimal mark; name what marks a missing value (--missing); choose "
            "the samples' columns (--columns); or read qPCR's Undetermined with ct (--ct)."
        )
    return matrix, names, {roles.numbers[at] for at in worded}


def _from_text(
    batch: Batch, names: list[str], options: Options, decimal: str, texts: dict[int, _Texts]
) -> Floats:
    """Rows x columns of numbers. What is none becomes NaN, and is noted in `texts` by column."""
    cells = pc.utf8_trim_whitespace(batch.numbers)
    if options.ct:
        cells = pc.replace_substring_regex(cells, "(?i)^undetermined$", "inf")
    values, odd = as_numbers(cells, decimal, sure=options.decimal is not None)
    odd &= ~np.array(pc.is_in(cells, pa.array(options.missing, pa.string())), bool)
    # A row of classes is left out later, whatever it holds.
    odd = odd.reshape(-1, len(names)) & ~fitting(pd.Index(names), SAMPLE_PROPERTY.pattern)
    for at in np.flatnonzero(odd.any(axis=1)).tolist():
        rows = np.flatnonzero(odd[at])
        found = cells.take(rows + at * len(names)).to_pylist()
        line, first, lead = texts.get(at, (batch.lines[rows[0]], found[0], 0))
        texts[at] = _Texts(line, first, lead + sum(1 if is_word(cell) else -1 for cell in found))
    return values.reshape(-1, len(names)).T


def _likeliest_first(names: list[Column]) -> list[Column]:
    """Row numbers, and a few categories such as a study's name, give way to distinct names."""
    (heading, cells), *others = names
    # Sorting or filtering leaves row numbers close together, which Entrez ids are not.
    if others and not heading and all(c.isdecimal() and len(c) < 9 for c in cells):
        distinct = [column for column in others if len(set(column[1])) == len(cells)]
        if distinct and max(map(int, cells)) <= 20 * len(cells):
            return [*distinct, *(column for column in names if column not in distinct)]
    if others and not NAMES_HEADING.fullmatch(heading) and len(set(cells)) ** 2 <= len(cells):
        return sorted(names, key=lambda column: 2 * len(set(column[1])) <= len(cells))
    return names
