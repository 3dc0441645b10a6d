"""`create_ccm`."""

from typing import Any

import numpy as np
import pandas as pd

from ccm_py._correlate import (
    as_expression,
    constant_samples,
    correlate,
    correlate_within,
    read_options,
    skips_gaps,
    warn_of_constant,
)
from ccm_py._ranked import rank_columns
from rbase_py.plumbing.arrays import ALL, Floats, Ints
from rbase_py.plumbing.matrix import Matrix, as_pandas
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import SMALLEST_PANEL, by_name, is_repeated, match_names, naming_levels
from rbase_py.semantics.session import r_function, warn_of_quirk

_LABELLED = (pd.DataFrame, pd.Series)


@r_function
def create_ccm(
    X_test: Any,
    X_train: Any = None,
    method: str = "pearson",
    use: str = "everything",
    verbose: bool | int = 1,
    *,
    r_quirks: bool = False,
) -> pd.DataFrame:
    """Correlate each test sample with each training sample.

    Parameters
    ----------
    X_test : DataFrame or array of shape (n_genes, n_test)
        A Series or vector is one sample.
    X_train : DataFrame or array of shape (n_training_genes, n_train), optional
        Its genes are looked up by name among the test genes, or paired by position if either
        matrix has no names. Without it, the test samples are correlated with each other.
    method : {"pearson", "spearman", "kendall"}
    use : {"everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs"}
        The rule for missing values, as in R's `cor`. With `X_train` it applies to each pair of
        samples alone, so the last three are the same. `method` and `use` may be abbreviated.
    verbose : int, default 1
        Show a progress bar on long work.
    r_quirks : bool, default False
        Give R's numbers where they are wrong: rank before matching genes, rank gaps highest,
        and pair every repeated gene name with its first row (CCM-2 to CCM-4).
        `omiclass.like_r` turns this on.

    Returns
    -------
    DataFrame of shape (n_test, n_train)
        Without `X_train`: (n_test, n_test) with NaN on the diagonal, so that `predict_ccm`
        gives leave-one-out calls.

    Examples
    --------
    >>> train = pd.DataFrame({"r1": [1, 2, 3, 4, 5], "r2": [5, 3, 4, 1, 2]})
    >>> test = pd.DataFrame({"t1": [2, 1, 4, 3, 6], "t2": [9, 7, 2, 4, 1]})
    >>> create_ccm(test, train, method="spearman")
         r1   r2
    t1  0.8 -0.3
    t2 -0.9  0.5
    """
    method, use = read_options(method, use)
    X_test, X_train = as_pandas(X_test), None if X_train is None else as_pandas(X_train)
    test = as_expression(X_test, "X_test")
    if X_train is None:
        result = correlate_within(test.values, method, use, "X_test", verbose)
        warn_of_constant(constant_samples(test.values, test.columns, result))
        return _as_ccm(result, test.columns, test.columns)

    train = as_expression(X_train, "X_train")
    frames = isinstance(X_test, _LABELLED) and isinstance(X_train, _LABELLED)
    named = by_name(test.rows, train.rows, frames=frames)
    test_genes, train_genes = _pair_genes(test, train, named, r_quirks)
    x, y = test.values[test_genes], train.values[train_genes]
    pairwise = skips_gaps(x, use, "X_test") | skips_gaps(y, use, "X_train")
    if r_quirks and method == "spearman":
        x, y = _rank_gaps_last(test.values)[test_genes], _rank_gaps_last(train.values)[train_genes]
        method, pairwise = "pearson", False
    elif method == "spearman":
        if len(x) < len(test.rows):
            warn_of_quirk("CCM-3", "X_test has more genes than X_train, and R ranks them all.")
        if np.isnan(x.min()) or np.isnan(y.min()):
            warn_of_quirk("CCM-2", "Some values are missing, and R gives them the top ranks.")
    result = correlate(x, y, method, pairwise, verbose)
    constant = constant_samples(x, test.columns, result)
    warn_of_constant(constant + constant_samples(y, train.columns, result.T))
    return _as_ccm(result, test.columns, train.columns, method=method)


def _as_ccm(values: Floats, tests: pd.Index, training: pd.Index, **facts: str) -> pd.DataFrame:
    """A table with R's class, by which `omiclass.write_r` knows it.

    The `facts` are for the hints of `assert_matches_r`.
    """
    table = pd.DataFrame(values, tests, training, copy=False)
    table.attrs = {"class": "CCM", **facts}
    return table


def _pair_genes(
    test: Matrix, train: Matrix, named: bool, r_quirks: bool
) -> tuple[Ints | slice, Ints | slice]:
    """The rows of the two matrices that hold the same genes, in the training order."""
    if not named:
        if len(test.rows) != len(train.rows):
            hint = " A matrix looks transposed." if len(test.columns) in train.values.shape else ""
            raise ValueError(
                f"Genes cannot be matched: X_test has {len(test.rows)} rows and X_train has "
                f"{len(train.rows)}. Give both the same genes in rows, or name the rows of both."
                + hint
            )
        return ALL, ALL
    if test.rows.equals(train.rows) and not r_quirks:
        if test.rows.has_duplicates:
            warn_of_quirk("CCM-4", "Gene names repeat, and R pairs each repeat with its first row.")
        return ALL, ALL

    # Where a name has no exact match R gives only NA, so other forms change none of its numbers.
    wanted, among = naming_levels(train.rows, test.rows)
    found = match_names(wanted, among, "training genes")
    absent, shared = wanted[found < 0], np.flatnonzero(found >= 0)
    lack = f"X_test lacks {len(absent)} of the {len(found)} training genes ({a_few(absent)})"
    if len(absent) > len(shared):
        raise ValueError(f"Genes cannot be matched: {lack}. {_advice(test, train, len(shared))}")
    if len(absent):
        warn(f"{lack}; the others are used.")
    repeats = is_repeated(wanted, shared) | is_repeated(among, found[shared])
    if len(twice := wanted[shared[repeats]].unique()):
        warn(f"{len(twice)} gene name(s) repeat ({a_few(twice)}); each takes its first test row.")
    return found[shared], shared if len(absent) else ALL


def _advice(test: Matrix, train: Matrix, n_shared: int) -> str:
    crossed = (test.columns, train.rows), (test.columns, train.columns), (test.rows, train.columns)
    if n_shared >= SMALLEST_PANEL:
        return f"To use the {n_shared} shared genes alone, subset both to them first."
    if any(names.isin(others).mean() > 0.5 for names, others in crossed):
        return "If a matrix is transposed, put its genes in rows."
    return "Give both the same genes, with the same kind of name."


def _rank_gaps_last(x: Floats) -> Floats:
    """Rank columns as R does by default: gaps take the top ranks, in row order."""
    gaps = np.isnan(x)
    return np.where(gaps, (~gaps).sum(axis=0) + gaps.cumsum(axis=0), rank_columns(x))
