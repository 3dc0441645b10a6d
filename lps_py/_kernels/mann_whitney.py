"""The Mann-Whitney test of every feature, as `wilcox.test` makes it."""

import math
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from lps_py._kernels.moments import Moments
from rbase_py.plumbing.arrays import Bools, Floats, Ints, blocks
from rbase_py.semantics.rank import rank_rows
from rbase_py.semantics.session import warn_of_quirk

_EXACT_BELOW = 50
"""As in `wilcox.test`, the p-value is exact if both groups have fewer values than this."""
_LOST_BELOW = 1e-14
"""The rounding error of a p-value that R 4.6 takes as 1 less the other tail."""


def mann_whitney(ranks: Moments) -> tuple[Floats, Floats]:
    """The rank-biserial correlation and the p-value, from the moments of the ranks.

    As in R 4.2, a feature with ties gets the normal approximation. The correlation is negative
    where the test group is higher.
    """
    from scipy.special import ndtr

    n_test, n_ref = ranks.counts
    n, pairs = n_test + n_ref, n_test * n_ref
    rank_sum = np.rint(2 * n_test * (ranks.shift + ranks.offsets[0])) / 2
    u = rank_sum - n_test * (n_test + 1) / 2
    distance = np.maximum(np.abs(u - pairs / 2) - 0.5, 0)
    p = 2 * ndtr(-distance / np.sqrt(pairs * _squares(ranks) / (n * (n - 1))))
    exact = np.flatnonzero(_is_small(ranks) & ~_has_ties(ranks))
    sizes = (_EXACT_BELOW * n_test + n_ref)[exact].astype(np.intp)  # Both group sizes in one key.
    for size in np.unique(sizes).tolist():
        rows, tail = exact[sizes == size], _lower_tails(*sorted(divmod(size, _EXACT_BELOW)))
        p[rows] = np.minimum(2 * tail[np.minimum(u[rows], pairs[rows] - u[rows]).astype(int)], 1)
    return _rank_biserial(rank_sum, n_test, n_ref), p


def mann_whitney_with_ties(
    ranks: Moments, values: Floats, is_test: Bools, r_quirks: bool
) -> tuple[Floats, Floats]:
    """As `mann_whitney`, but exact with ties too, as in R 4.6. `ranks` are those of `values`."""
    statistic, p = mann_whitney(ranks)
    small, tied = _is_small(ranks), _has_ties(ranks)
    rows = np.flatnonzero(small & tied)
    # Rows with few ties have many of their halves in common.
    subset_sums = lru_cache(maxsize=64)(_subset_sums)
    for part in blocks(len(rows), len(is_test)):
        for row, doubled in zip(rows[part], 2 * rank_rows(values[rows[part]]), strict=True):
            seen = ~np.isnan(doubled)
            p[row] = _permutation_p(doubled[seen].astype(np.intp), is_test[seen], subset_sums)
    upper = (statistic > 0) & (tied | ~small)
    if r_quirks:  # R takes the upper tail as 1 less the lower, and so loses digits.
        p[upper] = 2 * (1 - (1 - p[upper] / 2))
    elif (p[upper] < _LOST_BELOW).any():
        warn_of_quirk("PRPS-38", "Some p-values are so small that R 4.6 loses them to rounding.")
    return statistic, p


def misplaced_rank_biserial(values: Floats, is_test: Bools) -> Floats:
    """R's weights for rows with gaps (PRPS-1): it closes up the ranks but not the labels."""
    observed = ~np.isnan(values)
    taken_for_test = observed & is_test[observed.cumsum(axis=1) - 1]
    rank_sum = rank_rows(values).sum(axis=1, where=taken_for_test)
    return _rank_biserial(rank_sum, is_test.sum(), (~is_test).sum())


def _rank_biserial(rank_sum: Floats, n_test: Floats, n_ref: Floats) -> Floats:
    return 1 - (2 * rank_sum - n_test * (n_test + 1)) / (n_test * n_ref)


def _squares(ranks: Moments) -> Floats:
    """The ranks' sum of squared deviations, which is a multiple of a half."""
    return np.rint(2 * ranks.total_squares()) / 2


def _has_ties(ranks: Moments) -> Bools:
    n = ranks.counts.sum(axis=0)
    return _squares(ranks) < (n**3 - n) / 12


def _is_small(ranks: Moments) -> Bools:
    return (ranks.counts.min(axis=0) > 0) & (ranks.counts.max(axis=0) < _EXACT_BELOW)


@cache
def _lower_tails(m: int, n: int) -> Floats:
    """The chances that U is at most 0, 1, 2, ..., for two groups of these sizes without ties."""
    orderings = _subset_sums(tuple(range(m + n)))[m, m * (m - 1) // 2 :]
    return np.cumsum(orderings) / float(math.comb(m + n, m))


def _permutation_p(
    scores: Ints, chosen: Bools, subset_sums: Callable[[tuple[int, ...]], Floats]
) -> float:
    """Twice the smaller tail of the chosen whole scores' sum, among all choices of that size.

    The choices are counted by meeting in the middle: k scores come from the lower half, and the
    others from the upper.
    """
    size, n = int(chosen.sum()), len(scores)
    if scores[chosen].sum() * n > scores.sum() * size:  # Sum the near tail, to keep its digits.
        scores = -scores
    ordered = np.sort(scores)
    lower, upper = ordered[: n // 2], ordered[n // 2 :]
    first, second = (subset_sums(tuple((half - half[0]).tolist())) for half in (lower, upper))
    k = np.arange(max(0, size - len(upper)), min(size, len(lower)) + 1)
    limits = scores[chosen].sum() - k * lower[0] - (size - k) * upper[0]
    # Column j counts the upper half's subsets whose sum is below j.
    below = np.zeros((len(k), second.shape[1] + 1))
    np.cumsum(second[size - k], axis=1, out=below[:, 1:])

    def share_below(limits: Ints) -> float:
        left = np.clip(limits[:, None] - np.arange(first.shape[1]), 0, second.shape[1])
        left += below.shape[1] * np.arange(len(k))[:, None]
        return float(np.vdot(first[k], below.take(left))) / math.comb(n, size)

    near = share_below(limits + 1)
    # Ties can skew the distribution, so that the far tail is the smaller.
    return 2 * near if near < 0.5 else min(2 * (1 - share_below(limits)), 1)


def _subset_sums(scores: tuple[int, ...]) -> Floats:
    """The number of subsets by size (row) and sum (column), of whole scores that rise from 0.

    This is the shift algorithm of Streitberg and Röhmel (1986).
    """
    counts = np.zeros((len(scores) + 1, sum(scores) + 1))
    counts[0, 0], width = 1, 1
    for rows, score in enumerate(scores, start=1):
        counts[1 : rows + 1, score : score + width] += counts[:rows, :width]
        width += score
    return counts
