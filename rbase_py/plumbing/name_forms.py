"""The forms that one gene's or sample's name takes in different files.

Two names stand for the same thing if they have the same *key*, or if one is *derived* from the
other. That both derive the same form is not enough: `CD4+` and `CD4-` are both `CD4.` to R, and
two samples of one patient share the start of their barcodes.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import cast

import numpy as np

from rbase_py.plumbing.arrays import Ints

# All patterns are for text in lower case.
_ACCESSION = r"ens[a-z]*\d+|[nx][mrp]_\d+"  # Ensembl and RefSeq.
_VERSIONED = re.compile(rf"({_ACCESSION})\.\d+(_par_y)?")
_GENE_ID = rf"\d+|(?:{_ACCESSION})(?:\.\d+)?"
_SYMBOL_AND_ID = re.compile(
    rf"([^(|]+?) ?\(({_GENE_ID})\)|([^|]+)\|({_GENE_ID})|({_GENE_ID})\|([^|]+)"
    rf"|((?:{_ACCESSION})(?:\.\d+)?)[_:]([a-z][^_:]*)|([^_:]+)[_:]((?:{_ACCESSION})(?:\.\d+)?)"
)
_BARCODE = re.compile(r"tcga[-._]\w\w[-._]\w{4}(?:[-._]\d\d[a-z]?(?:[-._][^\W_]{2,4}){0,4})?")
_FILE = re.compile(
    r"(?:.*[/\\])?([^/\\]+\.(?:bam|cram|sam|fastq|fq|cel|idat|rcc|counts?|results|sf|tab"
    r"|txt|csv|tsv|mzml|mzxml|mgf|raw|gz))"
)
_SUFFIX = re.compile(r"(.+?)(?:\.[a-z]+|[._]?(?:aligned|readspergene)|_(?:sorted|dedup|counts?))")
# Some programs give each sample a folder, and all their files one name.
_FOLDER = re.compile(r"(?:.*[/\\])?([^/\\]+)[/\\](?:aligned|accepted_hits|quant|abundance)\.[\w.]+")
_RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
_RESERVED |= {"true", "false", "null", "inf", "nan", "na"}
_R_START, _NOT_IN_R = re.compile(r"[^\W\d_]|\.(?!\d)"), re.compile(r"[^\w.]")


Forms = tuple[str, tuple[str, ...]]
"""A name's key, and the forms derived from it."""


def pair_forms(first: Iterable[object], second: Iterable[object]) -> Ints:
    """For each of `first`, the one of `second` that is a form of it and of no other; or -1."""
    ours, theirs = list(map(_forms, first)), list(map(_forms, second))
    there, back = _only_partners(ours, theirs), _only_partners(theirs, ours)
    return np.array([at if at >= 0 and back[at] >= 0 else -1 for at in there], np.intp)


def _only_partners(ours: list[Forms], theirs: list[Forms]) -> list[int]:
    """The position of each name's partner, or -1 if it has none or several."""
    by_key: dict[str, int] = {}
    by_any_form: dict[str, int] = {}
    for at, (key, derived) in enumerate(theirs):
        by_key[key] = -1 if key in by_key else at
        for form in (key, *derived):
            by_any_form[form] = -1 if form in by_any_form else at
    partners = ({by_any_form.get(key), *map(by_key.get, derived)} - {None} for key, derived in ours)
    return [cast(int, each.pop()) if len(each) == 1 else -1 for each in partners]


def _forms(label: object) -> Forms:
    name = str(label).lower()
    if name.isalnum() and name[0].isalpha() and name not in _RESERVED:
        return name, ()  # No rule applies to a plain word.
    name = " ".join(unicodedata.normalize("NFC", name).split())
    key = _key(name)
    return key, tuple({_key(form) for form in _derive(name) if form != name} - {key})


def _key(name: str) -> str:
    """The name without an accession's version, and with hyphens between a barcode's parts."""
    if versioned := _VERSIONED.fullmatch(name):
        return versioned[1] + (versioned[2] or "")
    return name.replace(".", "-").replace("_", "-") if _BARCODE.fullmatch(name) else name


def _derive(name: str) -> Iterator[str]:
    """What R makes of a name, and the shorter names that it holds.

    >>> list(_derive("tp53 (7157)"))
    ['tp53..7157.', 'tp53', '7157']
    >>> list(_derive("run/s1.sorted.bam"))
    ['run.s1.sorted.bam', 's1.sorted.bam', 's1.sorted', 's1']
    """
    yield _make_name(name)
    if name.endswith(".0") and name[:-2].isdigit():  # An id that passed through a float.
        yield name[:-2]
    elif both := _SYMBOL_AND_ID.fullmatch(name):
        yield from filter(None, both.groups())
    elif _BARCODE.fullmatch(name):
        # Sample types from 10 up are normal tissue and controls, which a patient's label (the
        # first 12 characters) does not describe.
        ends = (12, 15, 16, 19, 20, 25) if name[13:15] < "10" else (15, 16, 19, 20, 25)
        yield from (name[:end] for end in ends)
    elif folder := _FOLDER.fullmatch(name):
        yield folder[1]
    else:
        file = _FILE.fullmatch(name)
        while file:
            yield file[1]
            file = _SUFFIX.fullmatch(file[1])


def _make_name(name: str) -> str:
    """R's `make.names`, in lower case.

    >>> [_make_name(name) for name in ("01005", "hla-a", "_a", ".5", ".a", "na", "")]
    ['x01005', 'hla.a', 'x_a', 'x.5', '.a', 'na.', 'x']
    """
    if name in _RESERVED:
        return name + "."
    return _NOT_IN_R.sub(".", name if _R_START.match(name) else "x" + name)
