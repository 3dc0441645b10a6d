"""R's `cor`: the choice of method, and the rules for missing values."""

from typing import Any

import numpy as np
import pandas as pd

from ccm_py._pearson import pairwise_pearson, pearson
from ccm_py._ranked import kendall, spearman
from rbase_py.plumbing.arguments import as_choice
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.matrix import Matrix, as_matrix
from rbase_py.plumbing.messages import a_few, warn

METHODS = ("pearson", "kendall", "spearman")
_USES = ("all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete")


def as_expression(data: Any, argument: str) -> Matrix:
    """Genes x samples. float32 is not copied, as the kernels widen it a block at a time."""
    matrix = as_matrix(data, argument, convert=False)
    if matrix.values.dtype == np.float32:
        return matrix
    return matrix._replace(values=matrix.values.astype(np.float64, copy=False))


def read_options(method: str, use: str) -> tuple[str, str]:
    """Spell out `method` and `use`, which may be abbreviated."""
    method = as_choice(method, METHODS, "method", partial=True)
    return method, as_choice(use, _USES, "use", partial=True)


def correlate(x: Floats, y: Floats, method: str, pairwise: bool, verbose: object = False) -> Floats:
    """Correlate each column of `x` with each of `y`. Without `pairwise`, a gap gives NaN."""
    with np.errstate(all="ignore"):
        if method == "pearson":
            return pairwise_pearson(x, y) if pairwise else pearson(x, y)
        return (spearman if method == "spearman" else kendall)(x, y, pairwise, verbose)


def correlate_within(x: Floats, method: str, use: str, argument: str, verbose: object) -> Floats:
    """Correlate the columns of `x` with each other, with NaN on the diagonal."""
    pairwise = skips_gaps(x, use, argument)
    if pairwise and use != "pairwise.complete.obs":
        x, pairwise = x[~np.isnan(x).any(axis=1)], False
    if len(x) == 0:
        if use == "complete.obs":
            raise ValueError(
                f"Every gene of {argument} has a missing value, so use='complete.obs' leaves "
                "none; try use='pairwise.complete.obs'."
            )
        return np.full((x.shape[1], x.shape[1]), np.nan)
    result = correlate(x, x, method, pairwise, verbose)
    np.fill_diagonal(result, np.nan)
    return result


def skips_gaps(x: Floats, use: str, argument: str) -> bool:
    """Tell whether `x` has gaps that `use` says to skip; refuse those that it forbids."""
    if use == "everything" or not np.isnan(x.min()):
        return False
    if use == "all.obs":
        raise ValueError(
            f"{argument} has {np.isnan(x).sum()} missing value(s), which use='all.obs' forbids; "
            "try use='pairwise.complete.obs'."
        )
    return True


def constant_samples(x: Floats, samples: pd.Index, correlations: Floats) -> list[object]:
    """Name the constant columns of `x`, looking only at those whose row of results is all NaN."""
    suspects = np.flatnonzero(np.isnan(correlations[:, 0]))
    suspects = suspects[np.isnan(correlations[suspects]).all(axis=1)]
    return [samples[j] for j in suspects if np.fmin.reduce(x[:, j]) == np.fmax.reduce(x[:, j])]


def warn_of_constant(samples: list[object]) -> None:
    """Say why these samples have no correlations."""
    if samples:
        count = len(samples)
        warn(f"{count} sample(s) are constant and so have no correlations: {a_few(samples)}.")
