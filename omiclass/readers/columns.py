"""What the columns of a matrix file are: names, annotation or measurements."""

import re
from collections import Counter
from collections.abc import Collection, Container, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import pandas as pd

from omiclass.readers import headings as known
from omiclass.readers.load import FileTable
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.tables.find import Rows
from rbase_py.plumbing.tables.numbers import GAPS, NUMERAL, is_word


class Roles(NamedTuple):
    """Positions of columns, as the header and the first rows show them."""

    names: list[int]
    """Those that could name the rows, the likeliest first."""
    numbers: list[int]
    annotation: list[int]


def assign_roles(table: FileTable, kept: Container[str], samples: Collection[str]) -> Roles:
    """Sort the columns, unless the format has done so. Those that are `kept` hold numbers.

    `samples` are the sheet's names for the rows, if those are samples.
    """
    header, rows, path = table.header, table.top, table.path
    everything = list(range(len(header)))
    if table.first_sample is not None:
        return Roles(everything[: table.first_sample], everything[table.first_sample :], [])
    if table.guessed_header is None:  # A stored table's row names are no measurements.
        header = ["", *header[1:]]
    worded = {at for at in everything if _has_words(rows, at)}
    ids = {at for at in everything if known.GENE_IDS.fullmatch(header[at])}
    second = {cell for row in rows for cell in row[1:2]}
    if not header[0] and len(second.intersection(samples)) == len(rows) > 2:
        ids.add(1)  # Such as the animals' numbers, beside R's row numbers.
    named_next = 1 in worded | ids or any(map(known.NAMES_HEADING.fullmatch, header[1:2]))
    # The row numbers of a sorted data frame look like Entrez ids, but stand before the ids.
    shuffled = 1 in ids and not header[0] and all(row[0].isdigit() for row in rows)
    numbered = shuffled or (named_next and known.counts_rows(header[0], [row[0] for row in rows]))
    first = 1 if numbered else _names_column(header, rows, worded | ids, path)
    rest = [at for at in everything[1 if numbered else 0 :] if at != first]
    others = [at for at in rest if header[at] or at in worded]
    for at in sorted(set(rest) - set(others)):
        if any(NUMERAL.fullmatch(row[at]) for row in rows):
            raise ValueError(f"{path} has numbers in column {at + 1}, but no name above them.")
    listed = _listed_annotation(header, others) - ids - worded
    if len(set(others) - ids - worded) == 1:  # A signature's weights, or one sample.
        listed.clear()
    annotation = {at for at in listed | ids | worded if header[at] not in kept}
    names = [first, *(at for at in others if at in ids or (at in worded and header[at]))]
    numbers = [at for at in others if at not in annotation]
    return Roles(names, numbers, sorted(annotation.intersection(others)))


def refuse_no_header(table: FileTable, roles: Roles) -> None:
    """Numbers may well head columns (ids, doses, m/z), but not beside a name like those below."""
    corner = table.header[roles.names[0]]
    cells = [cell for at in roles.numbers if (cell := table.header[at]) not in GAPS]
    names = [row[roles.names[0]] for row in table.top]
    # Among names such as gene-TP53, the word "gene" is no sign of a heading.
    prefixed = 2 * sum(name[:5] == corner[:5] for name in names) > len(names) and corner[5:]
    if _is_heading(corner) and (not prefixed or known.NAMES_HEADING.fullmatch(corner)):
        return
    if not cells or any(is_word(c) or re.match(r"0\d", c) for c in cells):
        return
    numbers = pd.to_numeric(pd.Index(cells).str.replace(",", "."), errors="coerce")
    rising = len(cells) > 9 and numbers.is_monotonic_increasing and numbers.is_unique
    is_gene = any(map(str.isdigit, corner)) or corner in known.READ_TALLIES
    like_names = 2 * sum(_style(name) == _style(corner) for name in names) > len(names)
    if not rising and (is_gene or like_names or any(map(known.FRACTION.fullmatch, cells))):
        raise ValueError(
            f"{table.path} seems to have no header: line {table.guessed_header} holds numbers "
            f"({a_few([corner, *cells], 4)}). Add one; or if those are names, start it with 'id'."
        )


def leading_notes(rows: Rows, roles: Roles) -> int:
    """How many rows above the first numbers hold words, such as the samples' classes."""
    for count, row in enumerate(rows):
        cells = [row[at] for at in roles.numbers[:100] if row[at] not in GAPS]
        if len(cells) < 2 or not all(map(is_word, cells)):
            return count
    return 0


def choose(header: list[str], roles: Roles, patterns: Sequence[str]) -> Roles | None:
    """Keep the columns that fit a pattern; None if there are none. Annotation needs its name."""
    wanted = {pattern.casefold() for pattern in patterns if pattern}

    # "* Intensity" means that measure, and not "* Razor Intensity" as well.
    measures = [each.casefold() for each in _measure_patterns([header[at] for at in roles.numbers])]
    globs = [pattern.replace("[", "[[]") for pattern in wanted - set(measures)]
    chosen = [at for at in roles.annotation if header[at].casefold() in wanted]
    for at, measure in zip(roles.numbers, measures, strict=True):
        if measure in wanted or any(fnmatchcase(header[at].casefold(), glob) for glob in globs):
            chosen.append(at)
    return Roles(roles.names, sorted(chosen), []) if chosen else None


def refuse_mixed_measures(headings: list[str], path: FilePath) -> None:
    """Refuse columns that are several measures of the same samples, and not several samples."""
    patterns = _measure_patterns(headings)
    kinds = Counter(patterns)
    others = kinds.pop("", 0)
    most = max(kinds.values(), default=0)
    is_one_measure = len(kinds) == 1 and not others
    # A lone sample may have such a word in its name.
    if kinds.total() < 2 or is_one_measure or (most == 1 and others > len(kinds)):
        return
    offers = [f'--columns "{pattern}"' for pattern, count in kinds.items() if 3 * count > 2 * most]
    examples = dict(zip(patterns[::-1], headings[::-1], strict=True))
    raise ValueError(
        f"{path} seems to have several measures of a sample ({a_few(examples.values(), 8)}). "
        f"Choose one with columns ({' or '.join(offers[:12])}), or '*' if all columns are samples."
    )


def measure_pattern(heading: str, words: re.Pattern[str] = known.MEASURE) -> str:
    """The pattern for all columns of this one's measure; empty if it names none.

    >>> [measure_pattern(name) for name in ("LFQ intensity S01", "S01_FPKM", "TPM", "S01")]
    ['LFQ intensity *', '*_FPKM', 'TPM', '']
    """
    if not (matches := list(words.finditer(heading))):
        return ""
    # In S01.raw.PG.Quantity, the measure is the second of the two words.
    found = next((match for match in matches if known.MEASURE.search(match[0])), matches[0])
    if len(heading) > found.end() + 1:
        return heading[: found.end() + 1] + "*"
    return "*" + heading[found.start() - 1 :] if found.start() else heading


def sample_in(heading: str, pattern: str) -> str:
    """What the pattern's star stands for; the whole heading if it has none."""
    before, star, after = pattern.partition("*")
    return heading.removeprefix(before).removesuffix(after) if star else heading


def _measure_patterns(headings: list[str]) -> list[str]:
    """Each heading's pattern. Words such as raw and norm count if samples recur under them."""
    patterns = [measure_pattern(heading, known.MEASURE_OR_VERSION) for heading in headings]
    samples = Counter(map(sample_in, headings, patterns))
    again = [count for count in samples.values() if count > 1]
    if not any(patterns) or (len(again) > 1 and 2 * sum(again) > len(headings)):
        return patterns
    return list(map(measure_pattern, headings))


def _listed_annotation(header: list[str], places: list[int]) -> set[int]:
    """The usual properties of genes, and such as limma's `t` and `B` right after a statistic."""
    found = {at for at in places if known.ANNOTATION.fullmatch(header[at])}
    statistics = {at for at in found if known.STATISTIC.search(header[at])}
    for at in places:
        if at - 1 in statistics and known.SHORT_STATISTIC.fullmatch(header[at]):
            statistics.add(at)
    return found | statistics


def _style(name: str) -> tuple[bool, bool, bool]:
    """What tells TP53, Trp53, tp53 and recA apart."""
    return name.isupper(), name.islower(), name[:1].isupper()


def _has_words(rows: Rows, at: int) -> bool:
    if NUMERAL.fullmatch(rows[-1][at]) and NUMERAL.fullmatch(rows[len(rows) // 2][at]):
        return False
    cells = [row[at] for row in rows if row[at] not in GAPS]
    return 2 * sum(map(is_word, cells)) > len(cells)


def _names_column(header: list[str], rows: Rows, others: set[int], path: FilePath) -> int:
    """The first column, unless it holds measurements."""
    corner, cells = header[0], [row[0] for row in rows]
    if _is_heading(corner) or known.ANNOTATION.fullmatch(corner):
        return 0
    fractions = 2 * sum(map(bool, map(known.FRACTION.fullmatch, cells))) > len(cells)
    # Whole numbers may be ids. They are counts if headed like the next sample, as S01 and S02 are.
    alike = len({re.sub(r"\d+", "0", heading) for heading in header[:2]}) == 1 and is_word(corner)
    named_last = len(header) > 2 and others == {len(header) - 1} and _is_heading(header[-1])
    if not fractions and not ((alike or named_last) and all(map(NUMERAL.fullmatch, cells))):
        return 0
    if not others:
        raise ValueError(
            f"{path} seems to have no gene names: its first column holds numbers "
            f"({a_few(cells, 3)}). Add a column of names; if these are the names, head it 'id'."
        )
    return min(others)


def _is_heading(cell: str) -> bool:
    """Whether a cell is plainly the one above the names."""
    return bool(not cell or known.NAMES_HEADING.fullmatch(cell) or known.HEADING_WORD.search(cell))
