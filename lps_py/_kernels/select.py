"""Weighting features and choosing the best of them."""

from typing import NamedTuple

import numpy as np

from lps_py._kernels.limma import moderate, moderated_t
from lps_py._kernels.mann_whitney import mann_whitney, mann_whitney_with_ties
from lps_py._kernels.moments import Moments, group_moments
from lps_py._kernels.statistics import pearson, pearson_r, spearman, welch, welch_t
from rbase_py.plumbing.arrays import Bools, Floats, Ints, blocks
from rbase_py.semantics.rank import rank_rows

STATISTIC_NAMES = {
    "ttest": "tValue",
    "limma": "limma_t",
    "PearsonR": "Pearson_r",
    "SpearmanR": "Spearman_r",
    "MannWhitneyU": "Rank_biserial_r",
}
_LEAST_SD = 1e-7
"""PRPS's `getTrainingWeights` does not test a feature that varies less."""
R_VERSIONS = ("4.2", "4.6")
_TESTS = {"ttest": welch, "PearsonR": pearson, "SpearmanR": spearman, "MannWhitneyU": mann_whitney}
_STATISTICS = {
    "limma": lambda groups: moderate(groups).t,
    "ttest": welch_t,
    "PearsonR": pearson_r,
}


class Criteria(NamedTuple):
    """How features are weighted, and how many are kept."""

    method: str
    top_n: int | None
    fdr_cut: float | None
    r_version: str = "4.2"


class TopFeatures(NamedTuple):
    """The chosen features, best first."""

    rows: Ints
    table: Floats
    """Statistic, p-value and FDR of each."""
    untested: Ints
    """The rows that have no statistic."""


@np.errstate(all="ignore")
def select(values: Floats, is_test: Bools, criteria: Criteria, r_quirks: bool) -> TopFeatures:
    """Test each row of features x samples, and rank by FDR. Equal FDRs keep their order."""
    moments = group_moments(values, is_test)
    ranked = criteria.method in ("SpearmanR", "MannWhitneyU")
    ranks = _rank_moments(values, is_test) if ranked else moments
    if criteria.method == "MannWhitneyU" and criteria.r_version == "4.6":
        kept = _varies(moments, len(is_test))
        statistic, p = mann_whitney_with_ties(ranks, values, is_test, r_quirks)
        return _best(kept, statistic[kept], p[kept], np.arange(kept.sum()), criteria)
    return select_by_moments(moments, ranks, len(is_test), criteria)


@np.errstate(all="ignore")
def select_by_moments(moments: Moments, ranks: Moments, n: int, criteria: Criteria) -> TopFeatures:
    """As `select` for `n` samples, from the moments of the values and of their ranks.

    For a method that takes no ranks, `ranks` are the moments of the values again.
    """
    kept = _varies(moments, n)
    moments = ranks.take(kept)
    if criteria.method == "limma":
        statistic, p, log_odds = moderated_t(moments, criteria.r_version)
        return _best(kept, statistic, p, np.argsort(-log_odds, kind="stable"), criteria)
    statistic, p = _TESTS[criteria.method](moments)
    return _best(kept, statistic, p, np.arange(len(p)), criteria)


@np.errstate(all="ignore")
def statistic_by_moments(moments: Moments, method: str) -> Floats:
    """Every feature's "limma", "ttest" or "PearsonR" statistic, without the costly p-values.

    It is NaN for a feature that has none, or never varies.
    """
    kept = _varies(moments, moments.counts.sum(axis=0).max())
    statistic = np.full(len(kept), np.nan)
    statistic[kept] = _STATISTICS[method](moments.take(kept))
    return statistic


def _varies(moments: Moments, n_samples: int) -> Bools:
    """The features to test. A constant one with a gap stays, as in R, and moves limma's prior."""
    n = moments.counts.sum(axis=0)
    return (n > 0) & ~((n == n_samples) & (np.sqrt(moments.total_squares() / (n - 1)) < _LEAST_SD))


def _best(
    kept: Bools, statistic: Floats, p: Floats, order: Ints, criteria: Criteria
) -> TopFeatures:
    """Choose among the kept features, which go in the given order where their FDRs are equal."""
    order = order[~np.isnan(statistic[order])]
    fdr = benjamini_hochberg(p[order])
    best = np.argsort(fdr, kind="stable")[: criteria.top_n]
    if criteria.fdr_cut is not None:
        best = best[fdr[best] <= criteria.fdr_cut]
    chosen, rows = order[best], np.flatnonzero(kept)
    kept[rows[np.isnan(statistic)]] = False
    table = np.column_stack([statistic[chosen], p[chosen], fdr[best]])
    return TopFeatures(rows[chosen], table, np.flatnonzero(~kept))


def benjamini_hochberg(p: Floats) -> Floats:
    """False discovery rates. A missing p-value is not counted."""
    n = np.count_nonzero(~np.isnan(p))
    descending = np.argsort(p)[:n][::-1]
    fdr = np.full(len(p), np.nan)
    fdr[descending] = np.minimum.accumulate(n / np.arange(n, 0, -1) * p[descending])
    return fdr


def _rank_moments(values: Floats, is_test: Bools) -> Moments:
    ranks = (rank_rows(values[rows]) for rows in blocks(*values.shape))
    parts = [group_moments(block, is_test) for block in ranks]
    return Moments(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))
