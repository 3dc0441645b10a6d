"""`create_ccm`."""

from typing import Any

import numpy as np
import pandas as pd

from ccm_py._correlate import (
    constant_samples,
    correlate,
    correlate_within,
    read_options,
    skips_gaps,
    warn_of_constant,
)
from ccm_py._ranked import rank_columns
from rbase_py.arrays import Floats, Ints
from rbase_py.matrix import Matrix, as_matrix
from rbase_py.messages import a_few, warn
from rbase_py.names import by_name, match, repeated

_ALL = slice(None)
_LABELLED = (pd.DataFrame, pd.Series)


def create_ccm(
    X_test: Any,
    X_train: Any = None,
    method: str = "pearson",
    use: str = "everything",
    verbose: int = 1,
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
    test = as_matrix(X_test, "X_test")
    if X_train is None:
        result = correlate_within(test.values, method, use, "X_test", verbose)
        warn_of_constant(constant_samples(test.values, test.columns, result))
        return pd.DataFrame(result, test.columns, test.columns, copy=False)

    train = as_matrix(X_train, "X_train")
    if isinstance(X_test, _LABELLED) and isinstance(X_train, _LABELLED):
        named = by_name(test.rows, train.rows)
    else:  # An array of the same genes has them in the same order, however a frame numbers them.
        named = len(test.rows) != len(train.rows) and by_name(test.rows, train.rows)
    test_genes, train_genes = _pair_genes(test, train, named, r_quirks)
    x, y = test.values[test_genes], train.values[train_genes]
    pairwise = skips_gaps(x, use, "X_test") | skips_gaps(y, use, "X_train")
    if r_quirks and method == "spearman":
        x, y = _rank_gaps_last(test.values)[test_genes], _rank_gaps_last(train.values)[train_genes]
        method, pairwise = "pearson", False
    result = correlate(x, y, method, pairwise, verbose)
    warn_of_constant(
        constant_samples(x, test.columns, result) + constant_samples(y, train.columns, result.T)
    )
    return pd.DataFrame(result, test.columns, train.columns, copy=False)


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
        return _ALL, _ALL
    if test.rows.equals(train.rows) and not r_quirks:
        return _ALL, _ALL

    found = match(train.rows, test.rows)
    absent = train.rows[found < 0]
    lack = f"X_test lacks {len(absent)} of the {len(found)} training genes ({a_few(absent)})"
    if 2 * len(absent) > len(found):
        if any(test.columns.isin(axis).mean() > 0.5 for axis in (train.rows, train.columns)) or (
            test.rows.isin(train.columns).mean() > 0.5
        ):
            lack += ". If a matrix is transposed, put its genes in rows; otherwise"
        else:
            lack += ";"
        raise ValueError(f"Genes cannot be matched: {lack} subset both to the shared genes first.")
    if len(absent):
        warn(f"{lack}; the others are used.")
    shared = np.flatnonzero(found >= 0) if len(absent) else _ALL
    twice = repeated(train.rows[shared]).union(
        repeated(test.rows).intersection(test.rows[found[shared]]), sort=False
    )
    if len(twice):
        warn(f"{len(twice)} gene name(s) repeat ({a_few(twice)}); each takes its first test row.")
    return found[shared], shared


def _rank_gaps_last(x: Floats) -> Floats:
    """Rank columns as R does by default: gaps take the top ranks, in row order."""
    gaps = np.isnan(x)
    return np.where(gaps, (~gaps).sum(axis=0) + gaps.cumsum(axis=0), rank_columns(x))
