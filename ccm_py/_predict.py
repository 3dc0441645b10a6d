"""`predict_ccm`."""

from typing import Any

import numpy as np
import pandas as pd

from ccm_py._summaries import Summary, read_summary, summarise
from rbase_py.plumbing.matrix import Matrix, as_matrix, require_finite
from rbase_py.plumbing.names import is_named
from rbase_py.semantics.factor import Factor, as_factor, warn_of_order
from rbase_py.semantics.session import r_function


@r_function
def predict_ccm(
    object: Any, y: Any, func: Summary = np.mean, ret_scores: bool = False, **kwargs: Any
) -> pd.Series | pd.DataFrame:
    """Give each test sample the class that it correlates with best.

    Parameters
    ----------
    object : DataFrame or array of shape (n_test, n_train)
        Correlations from `create_ccm`. A Series or vector is one test sample.
    y : array-like of shape (n_train,)
        The training labels. Samples without one are left out.
    func : callable or {"mean", "median", "max", "min", "sum"}, default numpy.mean
        Turns a sample's correlations with one class, NaN removed, into one score.
    ret_scores : bool, default False
        Return the scores instead of the calls.
    **kwargs
        Passed to `func`. The mean takes R's `trim`.

    Returns
    -------
    Series of shape (n_test,)
        The label with the highest score: the first class on a tie, and missing where a sample
        has no correlations.
    DataFrame of shape (n_classes, n_test)
        With `ret_scores`.

    Examples
    --------
    >>> K = [[0.5, 0.5, 0.2, 0.9], [0.8, 0.6, 0.9, 0.1]]
    >>> predict_ccm(K, ["B", "B", "A", "A"]).tolist()
    ['A', 'B']
    >>> predict_ccm(K, ["B", "B", "A", "A"], func="min", ret_scores=True)
         0    1
    A  0.2  0.1
    B  0.5  0.6
    """
    summary = read_summary(func, kwargs)
    correlations, classes = read_correlations(object, "object", y)
    scores = summarise(correlations.values, classes.codes, len(classes.levels), summary)
    if ret_scores:
        return pd.DataFrame(scores.T, classes.levels, correlations.rows, copy=False)
    is_best = scores == np.fmax.reduce(scores, axis=1, keepdims=True)
    if (is_best.sum(axis=1) > 1).any():
        warn_of_order(classes, "the calls of samples whose scores tie")
    codes = np.where(is_best.any(axis=1), is_best.argmax(axis=1), -1)
    return classes.label(codes, correlations.rows)


def read_correlations(data: Any, argument: str, y: Any) -> tuple[Matrix, Factor]:
    """Check a result of `create_ccm`, and the labels of its columns."""
    correlations = as_matrix(data, argument, vector="row")
    require_finite(correlations, argument, allow_gaps=True)
    if isinstance(y, pd.Series) and _names_only_the_rows(y.index, correlations):
        raise ValueError(
            f"y labels the rows of {argument}, which are the test samples; "
            "give the labels of the training samples, which are its columns."
        )
    classes = as_factor(y, "y", correlations.columns, len(correlations.rows))
    if (classes.codes < 0).all():
        raise ValueError("Every label in y is missing; give the classes of the training samples.")
    return correlations, classes


def _names_only_the_rows(names: pd.Index, matrix: Matrix) -> bool:
    if names.inferred_type != "string" or not is_named(matrix.columns):
        return False
    return bool(names.isin(matrix.rows).all() and not names.isin(matrix.columns).any())
