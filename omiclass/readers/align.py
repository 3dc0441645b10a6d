"""Match the names in one file to those in another."""

import re

import numpy as np
import pandas as pd

from omiclass.readers.lines import as_names
from rbase_py.arrays import Ints
from rbase_py.messages import a_few, warn
from rbase_py.names import repeated

_RESERVED = re.compile(
    "if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA"
    "|NA_(integer|real|character|complex)_"
)
_TRANSPOSE = "save one row per gene, or use transpose"


def align_labels(matrix: pd.DataFrame, labels: pd.Series) -> pd.Series:
    """Give each column of a matrix its label. Labels of other samples are ignored.

    Parameters
    ----------
    matrix : DataFrame of shape (n_features, n_samples)
    labels : Series
        Indexed by sample name. Stray spaces do not count, nor what R's `make.names` changed
        on one side, as long as the match is one to one.

    Returns
    -------
    Series of shape (n_samples,)
        Indexed by the matrix's columns.

    Examples
    --------
    >>> matrix = pd.DataFrame([[1.0, 2.0]], columns=["X01005", "TCGA.AB.1"])
    >>> align_labels(matrix, pd.Series({"TCGA-AB-1": "b", "01005": "a", "01006": "a"})).to_dict()
    {'X01005': 'a', 'TCGA.AB.1': 'b'}
    """
    samples, listed = _names(matrix.columns, "The matrix"), _names(labels.index, "The sample sheet")
    found = _match(samples, listed)
    unlabelled = np.append(labels.isna().to_numpy(), True)[found]
    if not unlabelled.any():
        return labels.iloc[found].set_axis(matrix.columns)
    genes = _text(matrix.index)
    if (_match(genes.unique(), listed) >= 0).sum() > (found >= 0).sum():
        raise ValueError(
            f"The matrix looks transposed: the sample sheet names its rows ({a_few(genes, 3)}), "
            f"not its columns ({a_few(samples, 3)}); {_TRANSPOSE} (--transpose)."
        )
    unused = listed.delete(found[found >= 0])
    others = f" The sheet's other samples are {a_few(unused)}." if len(unused) else ""
    if (found < 0).all():
        others += " If it has the names in another column, give that as samples (--samples)."
    raise ValueError(
        f"{unlabelled.sum()} of the {len(samples)} samples have no label "
        f"({a_few(samples[unlabelled])}); label them, or remove them from the data.{others}"
    )


def align_features(train: pd.DataFrame, test: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cut two matrices to the genes that they share, with one warning if any are left out.

    Names are matched as in `align_labels`. Fewer than half of the smaller matrix's genes in
    common is an error, as the two then seldom use the same kind of name.

    Parameters
    ----------
    train : DataFrame of shape (n_train_features, n_train_samples)
    test : DataFrame of shape (n_test_features, n_test_samples)

    Returns
    -------
    train, test : DataFrame
        Both with the shared genes, in the order and the spelling of `train`.

    Examples
    --------
    >>> train = pd.DataFrame({"s1": [1.0, 2.0]}, index=["TP53", "HLA-A"])
    >>> test = pd.DataFrame({"s2": [4.0, 3.0]}, index=["HLA.A", "TP53"])
    >>> align_features(train, test)[1]
            s2
    TP53   3.0
    HLA-A  4.0
    """
    ours, theirs = _names(train.index, "The training matrix"), _names(test.index, "The test matrix")
    found = _match(ours, theirs)
    shared = found >= 0
    count, only_ours, only_theirs = shared.sum(), ours[~shared], theirs.delete(found[shared])
    if not count or 2 * count < min(len(ours), len(theirs)):
        _refuse_transposed(train, test, count)
        raise ValueError(
            f"The matrices have {f'only {count}' if count else 'no'} genes in common. The training "
            f"matrix has {len(ours)}, such as {a_few(only_ours, 3)}; the test matrix has "
            f"{len(theirs)}, such as {a_few(only_theirs, 3)}. Use the same kind of gene name in "
            "both; if the overlap is right, cut one of them to the shared genes."
        )
    sides = {"training": only_ours, "test": only_theirs}
    if lost := [
        f"{len(genes)} that only the {side} matrix has ({a_few(genes, 3)})"
        for side, genes in sides.items()
        if len(genes)
    ]:
        warn(f"Using the {count} genes in common, without {' and '.join(lost)}.")
    train = train if shared.all() else train[shared]
    return train, test.iloc[found[shared]].set_axis(train.index)


def _refuse_transposed(train: pd.DataFrame, test: pd.DataFrame, shared: int) -> None:
    for which, flag, a, b in (
        ("The test matrix looks", "--transpose-test", train.index, test.columns),
        ("The training matrix looks", "--transpose-train", train.columns, test.index),
        ("Both matrices look", "--transpose", train.columns, test.columns),
    ):
        common = _text(a).intersection(_text(b))
        # Two cohorts often number their samples alike, so columns alone need to outnumber rows.
        wide = flag != "--transpose" or len(common) > len(train)
        if wide and len(common) > shared and 2 * len(common) >= min(len(a), len(b)):
            raise ValueError(
                f"{which} transposed, with genes in columns ({a_few(common, 3)}); "
                f"{_TRANSPOSE} ({flag})."
            )


def _text(names: pd.Index) -> pd.Index:
    return pd.Index(as_names(map(str, names.tolist())), dtype=object)


def _names(names: pd.Index, owner: str) -> pd.Index:
    text = _text(names)
    if len(again := repeated(text)):
        raise ValueError(f"{owner} lists {a_few(again)} more than once; keep one of each.")
    return text


def _match(names: pd.Index, among: pd.Index) -> Ints:
    """Find each name's place in `among`, or -1: as it is, or else as R changed it on one side."""
    found = among.get_indexer(names)
    missing = np.flatnonzero(found < 0)
    if not len(missing):
        return found
    ours, theirs = names.map(_make_name), among.map(_make_name)
    # Where two names of a file come out alike, R adds .1 to one, and nothing tells to which.
    places = np.flatnonzero(~theirs.duplicated(keep=False))
    missing = missing[~ours.duplicated(keep=False)[missing]]
    for at, place in zip(missing, theirs[places].get_indexer(ours[missing]), strict=True):
        if place >= 0 and ours[at] in (names[at], among[places[place]]):
            found[at] = places[place]
    return found


def _make_name(name: str) -> str:
    """R's `make.names`.

    >>> [_make_name(name) for name in ("01005", "TCGA-AB-1", "_a", ".5", ".a", "NA", "")]
    ['X01005', 'TCGA.AB.1', 'X_a', 'X.5', '.a', 'NA.', 'X']
    """
    if not re.match(r"[^\W\d_]|\.(?!\d)", name):
        name = "X" + name
    return name + "." if _RESERVED.fullmatch(name) else re.sub(r"[^\w.]", ".", name)
