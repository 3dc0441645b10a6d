"""Two-group tests of every feature. Each gives a statistic, NaN where it has none, and a p-value.

The rank tests take the moments of the ranks.
"""

import math
from functools import cache

import numpy as np

from lps_py._kernels.moments import Moments
from lps_py._kernels.student import two_sided_p
from rbase_py.arrays import Bools, Floats
from rbase_py.rank import rank_rows


def welch(moments: Moments) -> tuple[Floats, Floats]:
    """Welch's t, test less reference. Each step rounds as in R, so the last bit agrees too."""
    counts = moments.counts
    parts = np.where(counts > 1, np.sqrt(moments.variances / counts) ** 2, np.nan)
    variance = parts.sum(axis=0)
    error = np.sqrt(variance)
    means = moments.shift + moments.offsets
    varies = error > 10 * np.finfo(float).eps * np.abs(means).max(axis=0)
    t = np.where(varies, (means[0] - means[1]) / error, np.nan)
    return t, two_sided_p(t, 1 / ((parts / variance) ** 2 / (counts - 1)).sum(axis=0))


def pearson(moments: Moments) -> tuple[Floats, Floats]:
    """The correlation with the label, test being 1. It needs three values."""
    r, p = _correlation(moments)
    return np.where(moments.counts.sum(axis=0) > 2, r, np.nan), p


def spearman(ranks: Moments) -> tuple[Floats, Floats]:
    """The rank correlation with the label. The label is tied, so p comes from t."""
    r, p = _correlation(ranks)
    return r, np.where(ranks.counts.sum(axis=0) > 2, p, 1.0)


def mann_whitney(ranks: Moments) -> tuple[Floats, Floats]:
    """The rank-biserial correlation, which in R is negative where the test group is higher."""
    from scipy.special import ndtr

    n_test, n_ref = ranks.counts
    n, pairs = n_test + n_ref, n_test * n_ref
    rank_sum = np.rint(2 * n_test * (ranks.shift + ranks.offsets[0])) / 2
    u = rank_sum - n_test * (n_test + 1) / 2
    # Ties show as a loss in the ranks' sum of squares, which is a multiple of a half.
    squares = np.rint(2 * ranks.total_squares()) / 2
    distance = np.maximum(np.abs(u - pairs / 2) - 0.5, 0)
    p = 2 * ndtr(-distance / np.sqrt(pairs * squares / (n * (n - 1))))
    exact = np.flatnonzero((ranks.counts.max(axis=0) < 50) & (squares == (n**3 - n) / 12))
    sizes = (50 * n_test + n_ref)[exact].astype(np.intp)  # Both group sizes in one key.
    for size in np.unique(sizes).tolist():
        rows, (smaller, larger) = exact[sizes == size], sorted(divmod(size, 50))
        orderings = float(math.comb(smaller + larger, smaller))
        tail = np.cumsum(_arrangements(smaller, larger)) / orderings
        p[rows] = np.minimum(2 * tail[np.minimum(u[rows], pairs[rows] - u[rows]).astype(int)], 1)
    return _rank_biserial(rank_sum, n_test, n_ref), p


def misplaced_rank_biserial(values: Floats, is_test: Bools) -> Floats:
    """R's weights for rows with gaps (PRPS-1): it closes up the ranks but not the labels."""
    observed = ~np.isnan(values)
    taken_for_test = observed & is_test[observed.cumsum(axis=1) - 1]
    rank_sum = rank_rows(values).sum(axis=1, where=taken_for_test)
    return _rank_biserial(rank_sum, is_test.sum(), (~is_test).sum())


def _rank_biserial(rank_sum: Floats, n_test: Floats, n_ref: Floats) -> Floats:
    return 1 - (2 * rank_sum - n_test * (n_test + 1)) / (n_test * n_ref)


def _correlation(moments: Moments) -> tuple[Floats, Floats]:
    between, within = moments.between_squares(), moments.within_squares()
    df = moments.counts.sum(axis=0) - 2
    r = np.copysign(np.sqrt(between / (between + within)), moments.difference())
    return r, two_sided_p(np.sqrt(df * between / within), df)


@cache
def _arrangements(m: int, n: int) -> Floats:
    """How many orderings of two groups, of sizes m <= n, give U = 0, 1, ..., m n."""
    if m == 0:
        return np.ones(1)
    counts = np.zeros(m * n + 1)
    # The largest value is in the first group, where it beats n others, or in the second.
    counts[n:] = _arrangements(m - 1, n)
    counts[: m * (n - 1) + 1] += _arrangements(*sorted((m, n - 1)))
    return counts
