"""`cor_by_class`."""

from typing import Any

import numpy as np

from ccm_py._correlate import (
    as_expression,
    constant_samples,
    correlate_within,
    read_options,
    warn_of_constant,
)
from rbase_py.plumbing.arrays import Floats
from rbase_py.semantics.factor import as_factor
from rbase_py.semantics.session import r_function


@r_function
def cor_by_class(
    x: Any, y: Any, method: str = "pearson", use: str = "complete"
) -> dict[Any, Floats]:
    """Correlate the samples of each class with each other, to spot outliers and loose classes.

    Parameters
    ----------
    x : DataFrame or array of shape (n_genes, n_samples)
    y : array-like of shape (n_samples,)
        Class labels. Samples without one are skipped.
    method, use : str
        As in `create_ccm`. Missing values are handled class by class.

    Returns
    -------
    dict of class to ndarray
        The class's correlation matrix, column by column, without its diagonal and without NaN.
        As in R, each pair is listed twice.

    Examples
    --------
    >>> x = [[1, 2, 5, 9], [2, 1, 3, 7], [3, 4, 4, 2], [4, 3, 1, 4], [5, 6, 2, 1]]
    >>> cor_by_class(x, ["A", "A", "B", "B"], method="spearman")
    {'A': array([0.8, 0.8]), 'B': array([0.5, 0.5])}
    """
    method, use = read_options(method, use)
    values, genes, samples = as_expression(x, "x")
    classes = as_factor(y, "y", samples, len(genes))
    result, constant = {}, []
    for code, label in enumerate(classes.levels):
        members = np.flatnonzero(classes.codes == code)
        if len(members) < 2:
            result[label] = np.empty(0)
            continue
        part = values.take(members, axis=1) if values.flags.c_contiguous else values[:, members]
        within = correlate_within(part, method, use, f"class {label!r}", verbose=True)
        constant += constant_samples(part, samples[members], within)
        result[label] = within[~np.isnan(within)]
    warn_of_constant(constant)
    return result
