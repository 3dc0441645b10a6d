"""The names by which the readers know a column or a row that holds no measurements."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rbase_py.plumbing.arrays import Bools
from rbase_py.plumbing.tables.find import Rows
from rbase_py.plumbing.tables.numbers import is_word

NAMES_HEADING = re.compile(
    r"(?i)(gene|probe|probe.?set|feature|sample|patient|subject)s?(.?(id|name|symbol)s?)?"
    r"|id|id.ref|name|symbol"
)
"""What people write above a column of gene or sample names."""
HEADING_WORD = re.compile(
    r"(?i)(?<![a-z])(gene|probe|protein|feature|transcript|sample|symbol|name|id|m[\W_]?z|mass"
    r"|ensembl|entrez|hgnc|refseq|accession|unnamed)s?(id)?(?![a-z\d])|^(x|v1)$"
)
"""A word that shows a cell to be a heading, and not the name of a gene."""
GENE_IDS = re.compile(r"(?i)(gene|probe|probe.?set|(entrez|ensembl)(.gene)?)s?(.?id)?|id|id.ref")
"""Columns that name genes, though they may hold only numbers."""
ANNOTATION = re.compile(
    r"(?i)(entrez|ncbi).?(gene)?(.?id)?|(gene|probe).?(id|symbol|name)|symbol|description"
    r"|chr|chrom|chromosome(.name)?|(gene.?)?(start|end)(.?position)?|position|strand|width"
    r"|(percent(age)?.?)(gene.)?gc.*|gc.?content|copies|gweight"
    # A property of a gene, protein or compound, perhaps with its owner and unit.
    r"|((gene|transcript|tx|exon|locus|protein|pg|row|effective|eff|average|calc)\W*_?)?"
    r"(id|len|length|version|m[\W_]?z(min|max|med)?|retention.?time|mass|mol(ecular)?\W*weight)"
    r"( ?[(\[]\D*[)\]])?|(rt|mw) ?[(\[]\D*[)\]]|rt(min|max|med)"
    r"|(#|n[._]|n(?=peaks)|number.of).*(peptides|sequences|psms|proteins|peaks|aas)"
    # What DESeq2, limma, edgeR, Illumina's software and spreadsheet users add to a matrix.
    r"|(base|row)?.?means?|average|median|total|aveexpr|log2?.?(fc|fold.?change|cpm)|lfcse"
    r"|(.*detection.?|adj.?)?p.?val(ue)?|p.?adj|q.?value|fdr|(z|risk)?.?score"
    r"|sum|variance|std?.?dev"
)
"""Columns that describe genes, though they may hold only numbers."""
SHORT_STATISTIC = re.compile(r"[tzBF]|LR|(?i:stat|sd|std|se|sem|cv|var|min|max|rt|mw)")
"""Names that a sample or gene may have too. They are annotation only right after a `STATISTIC`."""
STATISTIC = re.compile(r"(?i)mean|ave|median|fc|fold|cpm|val|sum|variance|dev|m[\W_]?z|mass")
"""Found in the heading of such annotation as is computed or measured."""
CLASSES_HEADING = re.compile(r"(?i)class|label|group|(sub)?type|condition|phenotype|diagnosis")
SAMPLE_PROPERTY = re.compile(
    rf"{CLASSES_HEADING.pattern}|classes|labels|target|outcome|status|response|cluster|batch"
    r"|age|sex|gender|stage|grade|(patient|subject|donor)(.?id)?|(.*[^a-z])?score"
    r"|(?-i:OS|RIN)|(os|[pdr]fs|dss|[pd]fi|survival|fu).?(time|months|days|stat|status|event)"
    r"|time|event|(tumou?r.?)?purity|lib(rary)?.?size|eweight"
)
"""What stands among the genes, but describes the samples."""
_MEASURE = (
    r"counts?|(num)?reads|[tcr]pm|[fr]pkm(.uq)?|(un)?stranded(.first|.second)?|coverage|intensity"
    r"|ibaq|(max)?lfq|razor|unique|spectral|abundances?|peptides|signal(.[ab])?|estimate"
    r"|quantity|peak.(area|height)|avg.(signal|beta)|(?<=pkm.)conf.(lo|hi)"
)
_VERSION = r"raw|norm(ali[sz]ed)?|corrected|log2?|mean|avg|sd|sem?|std(ev|err)?|(un)?methylated"
MEASURE, MEASURE_OR_VERSION = (
    re.compile(rf"(?i)(?<![a-z])({words})([ ._+]{{1,3}}({words}))*(?![a-z\d])")
    for words in (_MEASURE, f"{_MEASURE}|{_VERSION}")
)
"""A word for what was measured, which a file may have several of for each sample. The second also
takes words that may be part of a sample's name: `norm_1` can be a normal tissue."""
FRACTION = re.compile(r"-?\d*[.,]\d+([eE][-+]?\d+)?")
"""A measurement, and so no name."""
TOTALS = re.compile(r"(?i)(grand )?totals?:?|sum:?")
"""What people call a last row of sums."""
READ_TALLIES = [
    *("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"),
    *("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
]
"""HTSeq and STAR list the reads that belong to no gene as if they were genes."""


def plain(heading: str) -> str:
    """A heading or label without what people type differently: case, spaces, dots, underscores."""
    return re.sub(r"[\s._]+", "", unicodedata.normalize("NFKC", heading).casefold())


def fitting(names: pd.Index, pattern: str) -> Bools:
    """Which of many names a pattern matches whole, in any letter case."""
    found = pc.match_substring_regex(pa.array(names, pa.large_string()), f"(?i)^({pattern})$")
    return np.array(found, bool)


def counts_rows(heading: str, cells: list[str]) -> bool:
    """Whether a column only numbers the rows, as R, pandas and people like to."""
    counts = ([str(i + start) for i in range(len(cells))] for start in (0, 1))
    return cells in counts and not NAMES_HEADING.fullmatch(heading)


def is_matrix_header(rows: Rows) -> bool:
    """Whether the first of some rows of a matrix has headings, and no values."""
    corner, *cells = rows[0]
    only_words = any(cells) and all(map(is_word, filter(None, cells)))
    return not corner or bool(NAMES_HEADING.fullmatch(corner)) or only_words


def is_sheet_header(rows: Rows) -> bool:
    """Whether the first of some rows of a sample sheet plainly has headings."""
    first = rows[0]
    if not first[0] or NAMES_HEADING.fullmatch(first[0]):
        return True
    numbered = [bool(re.search(r"\d", row[0])) for row in rows]
    stands_out = len(rows) > 2 and not numbered[0] and all(numbered[1:])
    return (stands_out or any(map(CLASSES_HEADING.fullmatch, first))) and not recurs(rows)


def recurs(rows: Rows) -> bool:
    """Whether a cell of the first row stands in its column again, as a heading would not."""
    first = rows[0][1:]
    return any(a and a == b for row in rows[1:] for a, b in zip(first, row[1:], strict=False))
