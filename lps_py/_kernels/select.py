"""Weighting features and choosing the best of them."""

from typing import NamedTuple

import numpy as np

from lps_py._kernels.limma import moderated_t
from lps_py._kernels.moments import Moments, group_moments
from lps_py._kernels.statistics import mann_whitney, pearson, spearman, welch
from rbase_py.arrays import Bools, Floats, Ints, blocks
from rbase_py.rank import rank_rows

STATISTIC_NAMES = {
    "ttest": "tValue",
    "limma": "limma_t",
    "PearsonR": "Pearson_r",
    "SpearmanR": "Spearman_r",
    "MannWhitneyU": "Rank_biserial_r",
}
_TESTS = {"ttest": welch, "PearsonR": pearson, "SpearmanR": spearman, "MannWhitneyU": mann_whitney}


class Criteria(NamedTuple):
    """How features are weighted, and how many are kept."""

    method: str
    top_n: int | None
    fdr_cut: float | None


class Selection(NamedTuple):
    """The chosen features, best first."""

    rows: Ints
    table: Floats
    """Statistic, p-value and FDR of each."""
    untested: Ints
    """The rows that have no statistic."""


def select(values: Floats, is_test: Bools, criteria: Criteria) -> Selection:
    """Test each row of features x samples, and rank by FDR. Equal FDRs keep their order."""
    ranked = criteria.method in ("SpearmanR", "MannWhitneyU")
    ranks = _rank_moments(values, is_test) if ranked else None
    return select_by_moments(group_moments(values, is_test), ranks, len(is_test), criteria)


@np.errstate(all="ignore")
def select_by_moments(
    moments: Moments, ranks: Moments | None, n_samples: int, criteria: Criteria
) -> Selection:
    """As `select`, from the moments of the values and, for a rank test, those of the ranks."""
    n = moments.counts.sum(axis=0)
    # A constant row with a gap stays in, as in R, where it moves limma's prior.
    kept = (n > 0) & ~((n == n_samples) & (np.sqrt(moments.total_squares() / (n - 1)) < 1e-7))
    if ranks is not None:
        moments = ranks
    if criteria.method == "limma":
        statistic, p, log_odds = moderated_t(moments.take(kept))
        order = np.argsort(-log_odds, kind="stable")
    else:
        statistic, p = _TESTS[criteria.method](moments.take(kept))
        order = np.arange(len(p))
    order = order[~np.isnan(statistic[order])]
    fdr = benjamini_hochberg(p[order])
    best = _smallest(fdr, criteria.top_n)
    if criteria.fdr_cut is not None:
        best = best[fdr[best] <= criteria.fdr_cut]
    chosen, rows = order[best], np.flatnonzero(kept)
    kept[rows[np.isnan(statistic)]] = False
    table = np.column_stack([statistic[chosen], p[chosen], fdr[best]])
    return Selection(rows[chosen], table, np.flatnonzero(~kept))


def benjamini_hochberg(p: Floats) -> Floats:
    """False discovery rates. A missing p-value is not counted."""
    n = np.count_nonzero(~np.isnan(p))
    descending = np.argsort(p)[:n][::-1]
    fdr = np.full(len(p), np.nan)
    fdr[descending] = np.minimum.accumulate(n / np.arange(n, 0, -1) * p[descending])
    return fdr


def _smallest(fdr: Floats, count: int | None) -> Ints:
    """The first `count` positions of a stable sort, without sorting the rest."""
    near = np.arange(len(fdr))
    if count is not None and count < len(fdr):
        near = near[~(fdr > np.partition(fdr, count - 1)[count - 1])]
    return near[np.argsort(fdr[near], kind="stable")[:count]]


def _rank_moments(values: Floats, is_test: Bools) -> Moments:
    parts = [
        group_moments(rank_rows(values[rows]), is_test)
        for rows in blocks(len(values), len(is_test), 1 << 18)
    ]
    return Moments(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))
