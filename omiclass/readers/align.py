"""Match the names in one file to those in another."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import SMALLEST_PANEL, match_names, repeated


def align_labels(matrix: pd.DataFrame, labels: pd.Series) -> pd.Series:
    """Give the columns of a matrix their labels. Labels of other samples are ignored.

    Parameters
    ----------
    matrix : DataFrame of shape (n_features, n_samples)
    labels : Series
        Indexed by sample name. A name also matches its other forms, such as a file's path or a
        shorter TCGA barcode, if that is one to one; a warning then says so.

    Returns
    -------
    Series of shape (n_labelled_samples,)
        Indexed by the matrix's columns. Samples with no label are left out, with a warning, so
        train on `matrix[result.index]`.

    Examples
    --------
    >>> matrix = pd.DataFrame([[1.0, 2.0]], columns=["s1", "s2"])
    >>> align_labels(matrix, pd.Series({"s2": "b", "s1": "a", "s3": "a"})).to_dict()
    {'s1': 'a', 's2': 'b'}
    """
    samples, listed = _names(matrix.columns, "The matrix"), _names(labels.index, "The sample sheet")
    found = match_names(samples, listed, "samples to the sample sheet", any_case=True)
    labelled = np.append(labels.notna().to_numpy(), False)[found]
    if not labelled.all():
        if count_shared(matrix.index, listed) > (found >= 0).sum():
            raise transposed(matrix)
        lack = f"{(~labelled).sum()} of the {len(samples)} samples have no label"
        lack += f" ({a_few(samples[~labelled])})"
        unused = listed.delete(found[found >= 0]) if (found < 0).any() else []
        others = f" The sheet's other samples ({a_few(unused)}) are unused." if len(unused) else ""
        if not labelled.any():
            raise ValueError(f"{lack}.{others} Give the column of names as samples (--samples).")
        warn(f"{lack} and are left out.{others}")
    return labels.iloc[found[labelled]].set_axis(matrix.columns[labelled])


def align_features(train: pd.DataFrame, test: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cut two matrices to the genes that they share, with one warning if any are left out.

    Names are matched as in `align_labels`. Fewer than half of the smaller matrix's genes in
    common is an error, as the two then seldom use the same kind of name. So is a panel of fewer
    than 50 genes that covers less than half of the training genes.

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
    >>> test = pd.DataFrame({"s2": [4.0, 3.0]}, index=["HLA-A", "TP53"])
    >>> align_features(train, test)[1]
            s2
    TP53   3.0
    HLA-A  4.0
    """
    ours, theirs = _names(train.index, "The training matrix"), _names(test.index, "The test matrix")
    found = match_names(ours, theirs, "training genes")
    shared = found >= 0
    count, only_ours, only_theirs = shared.sum(), ours[~shared], theirs.delete(found[shared])
    if 2 * count < min(len(ours), max(len(theirs), 2 * SMALLEST_PANEL)):
        _refuse_transposed(train, test, count)
        raise ValueError(
            f"The matrices have {f'only {count}' if count else 'no'} genes in common. The training "
            f"matrix has {len(ours)} ({a_few(only_ours, 3)}); the test matrix has "
            f"{len(theirs)} ({a_few(only_theirs if len(only_theirs) else theirs, 3)}). "
            "Give both the same genes, with the same kind of name."
        )
    sides = {"training": only_ours, "test": only_theirs}
    alone = "{} that only the {} matrix has ({})"
    if lost := [alone.format(len(x), side, a_few(x, 3)) for side, x in sides.items() if len(x)]:
        warn(f"Using the {count} genes in common, without {' and '.join(lost)}.")
    train = train if shared.all() else train[shared]
    return train, test.iloc[found[shared]].set_axis(train.index)


def best_match(candidates: Sequence[list[str]], names: Collection[str] | None) -> int:
    """The position of the list that shares most names with `names`.

    Lists are in order of likelihood, so an earlier one wins if it shares over half as many.
    """
    if not names or len(candidates) == 1:
        return 0
    if 2 * (first := count_shared(candidates[0], names)) > min(len(candidates[0]), len(names)):
        return 0
    counts = [first, *(count_shared(cells, names) for cells in candidates[1:])]
    return next((at for at, count in enumerate(counts) if 2 * count > max(counts)), 0)


def count_shared(first: Iterable[object], second: Iterable[object]) -> int:
    """How many names two lists have in common, in any form."""
    ours, theirs = (pd.Index(list(set(each) - {""}), dtype=object) for each in (first, second))
    return int((match_names(ours, theirs, None, any_case=True) >= 0).sum())


def transposed(matrix: pd.DataFrame) -> ValueError:
    """The error for a matrix whose genes are what the sample sheet names."""
    return ValueError(
        f"The matrix looks transposed: the sample sheet names its rows ({a_few(matrix.index, 3)}), "
        f"not its columns ({a_few(matrix.columns, 3)}); use transpose (--transpose)."
    )


def _refuse_transposed(train: pd.DataFrame, test: pd.DataFrame, shared: int) -> None:
    for which, flag, a, b in (
        ("The test matrix looks", "--transpose-test", train.index, test.columns),
        ("The training matrix looks", "--transpose-train", train.columns, test.index),
        ("Both matrices look", "--transpose", train.columns, test.columns),
    ):
        common = count_shared(a, b)
        # Two cohorts often number their samples alike, so columns alone need to outnumber rows.
        wide = flag != "--transpose" or common > len(train)
        if wide and common > shared and 2 * common >= min(len(a), len(b)):
            raise ValueError(f"{which} transposed, with {common} genes in columns; use {flag}.")


def _names(names: pd.Index, owner: str) -> pd.Index:
    """The names as text, as a file holds them. Repeats are refused."""
    text = pd.Index([str(name).strip() for name in names.tolist()], dtype=object)
    if len(again := repeated(text)):
        raise ValueError(f"{owner} lists {a_few(again)} more than once; keep one of each.")
    return text
