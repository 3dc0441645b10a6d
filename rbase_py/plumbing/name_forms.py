"""The forms that one gene's or sample's name takes in different files.

Two names stand for the same thing if they have the same *key*, or if one is *derived* from the
other. That both derive the same form is not enough: `CD4+` and `CD4-` are both `CD4.` to R, and
two samples of one patient share the start of their barcodes.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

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


def pair_forms(first: list[str], second: list[str]) -> Ints:
    """For each of `first`, the one of `second` that is a form of it and of no other; or -1."""
    (keys, derived, sources), (other_keys, other_derived, other_sources) = map(
        _forms, (first, second)
    )
    texts = [keys, derived, other_keys, other_derived]
    codes, distinct = pd.factorize(np.concatenate([np.array(x, dtype=object) for x in texts]))
    a, b, c, d = np.split(codes, np.cumsum([len(x) for x in texts[:-1]]))
    ours, theirs = _Coded(a, b, sources), _Coded(c, d, other_sources)
    there = _only_partner(ours, theirs, len(distinct))
    back = np.append(_only_partner(theirs, ours, len(distinct)), -1)
    return np.where(back[there] >= 0, there, -1)


class _Coded(NamedTuple):
    """One side's forms, with each distinct text as a number."""

    keys: Ints
    derived: Ints
    sources: Ints
    """The name that each derived form comes from."""


def _only_partner(ours: _Coded, theirs: _Coded, n_texts: int) -> Ints:
    """The position of each name's partner, or -1 if it has none or several."""

    def sum_over_partners(values: np.ndarray) -> np.ndarray:
        by_key = np.bincount(theirs.keys, values, n_texts)
        by_derived = np.bincount(theirs.derived, values[theirs.sources], n_texts)
        from_derived = np.bincount(ours.sources, by_key[ours.derived], len(ours.keys))
        return (by_key + by_derived)[ours.keys] + from_derived

    n = len(theirs.keys)
    alone = sum_over_partners(np.ones(n)) == 1
    return np.where(alone, sum_over_partners(np.arange(n)), -1).astype(np.intp)


def _forms(names: list[str]) -> tuple[list[str], list[str], Ints]:
    """Each name's key, all derived forms, and the position of the name that each comes from."""
    keys = [name.lower() for name in names]
    derived: list[str] = []
    sources: list[int] = []
    for at, name in enumerate(keys):
        if name.isalnum() and name[0].isalpha() and name not in _RESERVED:
            continue  # The fast path: no rule applies to a plain word.
        name = " ".join(unicodedata.normalize("NFC", name).split())
        keys[at] = key = _key(name)
        for form in {_key(form) for form in _derive(name) if form != name} - {key}:
            derived.append(form)
            sources.append(at)
    return keys, derived, np.array(sources, dtype=np.intp)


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
