"""The formats that wrap a tab-separated table: GCT and GEO's series matrix."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice

from omiclass.readers.lines import Line, as_names, lines_of, split
from omiclass.readers.table import Table
from rbase_py.files import FilePath


def is_gct(text: str) -> bool:
    """Whether the text starts with a GCT version line."""
    return bool(re.match(r"#1\.[23][\t ]*[\r\n]", text))


def is_series(text: str) -> bool:
    """Whether the text starts as a series matrix does."""
    return bool(re.match(r'(?i)\s*"?!(series|sample)_', text))


def gct_table(text: str, path: FilePath) -> tuple[Table, int]:
    """The table of a GCT 1.2 or 1.3 file, and how many columns after the names describe genes."""
    lines = lines_of(text, path)
    top = list(islice(lines, 3))
    stated = top[1].text.split() if len(top) == 3 else []
    if len(stated) not in (2, 4) or not all(re.fullmatch(r"[0-9]{1,9}", n) for n in stated):
        raise ValueError(
            f"{path} starts as a GCT file, but lacks a line with the numbers of genes and samples, "
            "or the header below it. It may be cut off."
        )
    genes, samples, gene_notes, sample_notes = [*map(int, stated), 1, 0][:4]
    table = _table(top[2], islice(lines, sample_notes, None), path)

    def check(what: str, stated: int, found: int) -> None:
        if found != stated:
            raise ValueError(
                f"{path} states {stated} {what} in line {top[1].number}, but has {found}. "
                "It is cut off, or was edited; copy it again, or correct that line."
            )

    def counted(rows: Iterator[Line]) -> Iterator[Line]:
        found = 0
        for line in rows:
            found += 1
            yield line
        check("genes", genes, found)

    check("samples", samples, len(table.header) - 1 - gene_notes)
    return table._replace(rows=counted(table.rows)), gene_notes


def series_table(text: str, path: FilePath) -> Table:
    """The table between a series matrix's begin and end marks."""
    lines = lines_of(text, path)

    def rows() -> Iterator[Line]:
        if not any(line.text.startswith("!series_matrix_table_begin") for line in lines):
            return
        for line in lines:
            if line.text.startswith("!series_matrix_table_end"):
                return
            yield line
        raise ValueError(
            f"{path} is cut off: it lacks !series_matrix_table_end. Download it again."
        )

    inside = rows()
    header = next(inside, None)
    if not header or not (table := _table(header, inside, path)).first_rows:
        raise ValueError(
            f"{path} is a series matrix with no table of values. For sequencing studies, GEO keeps "
            "them in the series' supplementary files; read one of those."
        )
    return table


def series_samples(text: str, path: FilePath) -> dict[str, list[str]]:
    """A series matrix's sample descriptions by heading, starting with the accessions.

    A characteristic such as "tissue: liver" goes under "tissue", in whichever line it stands.
    """
    fields = []
    for line in lines_of(text, path):
        if line.text.startswith("!series_matrix_table_begin"):
            break
        if line.text.startswith("!Sample_"):
            heading, *cells = as_names(split(line, "\t", path))
            fields.append((heading.removeprefix("!Sample_"), cells))
    samples = dict(fields).get("geo_accession")
    if not samples or any(len(cells) != len(samples) for _, cells in fields):
        raise ValueError(f"{path} does not describe each sample whole; download it again.")
    columns = defaultdict(lambda: [""] * len(samples), geo_accession=samples)
    for heading, cells in fields:
        for at, cell in enumerate(cells):
            key, colon, value = cell.partition(":")
            if heading.startswith("characteristics") and colon:
                columns[key.strip()][at] = value.strip()
            elif cell:
                columns[heading][at] = cell
    return dict(columns)


def _table(header: Line, rows: Iterator[Line], path: FilePath) -> Table:
    first = list(islice(rows, 12))
    names = as_names(split(header._replace(text=header.text.rstrip()), "\t", path))
    first_rows = [as_names(split(line, "\t", path)) for line in first]
    return Table(path, "\t", names, header, first_rows, chain(first, rows))
