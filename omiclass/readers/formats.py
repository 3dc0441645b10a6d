"""Text formats of their own: GCT and CLS from GSEA, GEO's series matrix, and STAR's counts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import dropwhile, islice, takewhile

import pandas as pd

from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.tables.find import Table, first_lines, table_at, used_cells
from rbase_py.plumbing.tables.lines import Line, cells_of, join_quoted
from rbase_py.plumbing.tables.text import Block, Text

GCT_GAP = "-666"
"""How version 1.3 marks a missing value, as cmapPy reads it."""
STAR_HEADER = ["gene", "unstranded", "stranded_first", "stranded_second"]
"""What the GDC adds to STAR's file of reads per gene, which has no header."""
_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"


def gct_table(text: Text) -> tuple[Table, int, int, pd.DataFrame]:
    """The table, the column of its first sample, the stated number of genes, and the sheet."""
    lines = text.top()
    top = list(islice(lines, 3))
    stated = top[1].text.split() if len(top) == 3 else []
    if len(stated) not in (2, 4) or not all(re.fullmatch(r"[0-9]{1,9}", n) for n in stated):
        raise ValueError(f"{text.path} lacks a line with the numbers of genes and samples.")
    genes, samples, gene_notes, sample_notes = [*map(int, stated), 1, 0][:4]
    notes = [cells_of(line, "\t", text.path) for line in islice(lines, sample_notes)]
    table = _table(text, top[2], lines)
    # Some programs write no Description, and then the stated number of samples shows it.
    after_names = table.header[1:]
    if len(stated) == 2 and len(after_names) == samples > 0:
        gene_notes = 1 if after_names[0].lower().startswith("desc") else 0
    check_gct_size(text.path, "samples", samples, len(after_names) - gene_notes)
    sheet = pd.DataFrame(notes).T.reindex(range(len(table.header)))
    sheet = sheet[1:].set_axis(after_names).set_axis(sheet.iloc[0], axis=1)[gene_notes:]
    return table, gene_notes + 1, genes, sheet.mask(sheet == GCT_GAP)


def check_gct_size(path: FilePath, what: str, stated: int, found: int) -> None:
    """Refuse a GCT file whose second line is wrong."""
    if found != stated:
        raise ValueError(f"{path} states {stated} {what} in line 2, but has {found}; is it whole?")


def series_table(text: Text) -> Table:
    """The table between a series matrix's begin and end marks."""
    lines = dropwhile(lambda line: not line.text.startswith(_BEGIN), text.top())
    inside = first_lines(takewhile(lambda line: not line.text.startswith(_END), lines))[1:]
    if len(inside) < 2:
        raise ValueError(f"{text.path} has no table of values; see GEO's supplementary files.")
    table = _table(text, inside[0], iter(inside[1:]))

    def until_the_end() -> Iterator[Block]:
        for content, numbers in table.blocks:
            if b"!" in content and (end := content.find(_END.encode())) >= 0:
                if end:
                    yield Block(content[:end], numbers[: -content.count(b"\n", end)])
                return
            yield Block(content, numbers)
        raise ValueError(f"{text.path} is cut off: it lacks {_END}. Download it again.")

    return table._replace(blocks=until_the_end())


def series_samples(text: Text) -> pd.DataFrame:
    """A series matrix's sample descriptions by accession.

    A characteristic such as "tissue: liver" goes under "tissue", in whichever line it stands.
    With two channels these are "tissue:ch1" and "tissue:ch2", and repeats "tissue:1", "tissue:2".
    """
    above = takewhile(lambda line: not line.text.startswith(_BEGIN), text.top())
    lines = join_quoted((x for x in above if not x.text.startswith("!Series_")), "\t", text.path)
    rows = [cells_of(line, "\t", text.path) for line in lines]
    fields = [(row[0][8:], row[1:]) for row in rows if row[0].startswith("!Sample_")]
    samples = dict(fields).get("geo_accession")
    if not samples or any(len(cells) != len(samples) for _, cells in fields):
        raise ValueError(f"{text.path} does not describe each sample whole; download it again.")
    columns: dict[tuple[str, str, int], list[str]] = defaultdict(lambda: [""] * len(samples))
    seen: Counter[tuple[str, str, int]] = Counter()
    for heading, cells in fields:
        for at, cell in enumerate(cells):
            key, colon, value = map(str.strip, cell.partition(":"))
            channel = heading.partition("_")[2]
            if not (heading.startswith("characteristics") and colon):
                key, channel, value = heading, "", cell
            if value:
                seen[key, channel, at] += 1
                columns[key, channel, seen[key, channel, at]][at] = value
    # GEO's own fields, such as "type", give way to a characteristic of the same name.
    channels = Counter(key for key, channel, repeat in columns if channel and repeat == 1)
    headings = []
    for key, channel, repeat in columns:
        heading = f"Sample_{key}" if not channel and channels[key] else key
        if channel and channels[key] > 1:
            heading += f":{channel}"
        headings.append(f"{heading}:{repeat}" if (key, channel, 2) in columns else heading)
    return pd.DataFrame(list(columns.values()), headings).T.set_index("geo_accession")


def cls_labels(text: Text) -> pd.DataFrame:
    """The classes of a CLS file, one for each column of the matrix that it belongs to."""
    stated, listed, *rest = (line.text for line in text.top())
    samples, count = map(int, stated.split()[:2])
    classes, labels = listed[1:].split(), " ".join(rest).split()
    used = list(dict.fromkeys(labels))
    if len(labels) != samples or not len(used) <= len(classes) == count:
        raise ValueError(
            f"{text.path} states {samples} samples of {count} classes, but names {len(classes)} "
            f"classes and has {len(labels)} labels of {len(used)} kinds; correct it."
        )
    if set(used) <= set(classes):
        return pd.DataFrame({"class": labels})
    # GSEA gives the first name to the first code that it meets, and GenePattern to code 0.
    names, codes = dict(zip(used, classes, strict=False)), list(map(str, range(count)))
    if set(used) <= set(codes) and used != codes[: len(used)]:
        raise ValueError(
            f"{text.path} uses its codes in the order {a_few(used)}, so GSEA and GenePattern name "
            f"the classes ({a_few(classes)}) differently. Write the names in place of the codes."
        )
    return pd.DataFrame({"class": [names[label] for label in labels]})


def _table(text: Text, header: Line, rows: Iterator[Line]) -> Table:
    if not (first := first_lines(rows)):
        raise ValueError(f"{text.path} holds no values; it may be cut off.")
    names = cells_of(header, "\t", text.path)
    return table_at(text, "\t", names[: max(used_cells(names), 1)], header.number, first)
