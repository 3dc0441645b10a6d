"""Welch's t and the correlations of every feature: a statistic, NaN where it has none, and p."""

import numpy as np

from lps_py._kernels.moments import Moments
from lps_py._kernels.student import two_sided_p
from rbase_py.plumbing.arrays import Floats


def welch_t(moments: Moments) -> Floats:
    """Welch's t, test less reference. Each step rounds as in R, so the last bit agrees too."""
    error = np.sqrt(_squared_errors(moments).sum(axis=0))
    means = moments.shift + moments.offsets
    varies = error > 10 * np.finfo(float).eps * np.abs(means).max(axis=0)
    return np.where(varies, (means[0] - means[1]) / error, np.nan)


def welch(moments: Moments) -> tuple[Floats, Floats]:
    """Welch's t and its p-value, on Satterthwaite's degrees of freedom."""
    t, parts = welch_t(moments), _squared_errors(moments)
    df = 1 / ((parts / parts.sum(axis=0)) ** 2 / (moments.counts - 1)).sum(axis=0)
    return t, two_sided_p(t, df)


def pearson_r(moments: Moments) -> Floats:
    """The correlation with the label, test being 1. It needs three values."""
    return np.where(moments.counts.sum(axis=0) > 2, _correlation(moments), np.nan)


def pearson(moments: Moments) -> tuple[Floats, Floats]:
    """Pearson's r and its p-value."""
    return pearson_r(moments), _correlation_p(moments)


def spearman(ranks: Moments) -> tuple[Floats, Floats]:
    """The correlation of the ranks with the label. The label is tied, so p comes from t."""
    return _correlation(ranks), np.where(ranks.counts.sum(axis=0) > 2, _correlation_p(ranks), 1.0)


def _squared_errors(moments: Moments) -> Floats:
    return np.where(moments.counts > 1, np.sqrt(moments.variances / moments.counts) ** 2, np.nan)


def _correlation(moments: Moments) -> Floats:
    between, within = moments.between_squares(), moments.within_squares()
    return np.copysign(np.sqrt(between / (between + within)), moments.difference())


def _correlation_p(moments: Moments) -> Floats:
    df = moments.counts.sum(axis=0) - 2
    return two_sided_p(np.sqrt(df * moments.between_squares() / moments.within_squares()), df)
