"""The moderated t of Smyth (2004), for two groups, as limma's `eBayes` computes it."""

import math
from typing import NamedTuple

import numpy as np

from lps_py._kernels.moments import Moments
from lps_py._kernels.student import two_sided_p
from rbase_py.plumbing.arrays import Floats
from rbase_py.semantics.optimize import minimize

_CHANGED_SHARE = 0.01
"""The share of features that the B statistic assumes to differ between the groups.

This and the next three constants are limma's.
"""
_EFFECT_VARIANCES = (0.01, 16)
"""The limits of the variance of true differences: the squares of `stdev.coef.lim`."""
_VAST_DF = 1e6
"""Above this prior df, B takes the variances as known."""
_LEAST_SHARE = 1e-5
"""In fitting the prior by moments, no variance counts as less than this share of their median."""


class Moderated(NamedTuple):
    """Each feature's t and degrees of freedom, and the prior of the variances."""

    t: Floats
    df: Floats
    prior_df: float
    prior_variance: float


def moderate(moments: Moments, r_version: str = "4.2") -> Moderated:
    """Each feature's t, with its variance shrunk towards the others'."""
    df = np.maximum(moments.counts - 1, 0).sum(axis=0)
    squares = moments.within_squares()
    if not df.any():
        return Moderated(np.full(len(df), np.nan), df, math.nan, math.nan)
    prior_df, prior_variance = _prior(moments, squares, df, r_version)
    variance = np.full(len(df), prior_variance)
    if math.isfinite(prior_df):
        variance = (squares + prior_df * prior_variance) / (df + prior_df)
    t = moments.difference() / np.sqrt((1 / moments.counts).sum(axis=0) * variance)
    t[np.isinf(t)] = np.nan
    return Moderated(t, np.minimum(df + prior_df, df.sum()), prior_df, prior_variance)


def moderated_t(moments: Moments, r_version: str = "4.2") -> tuple[Floats, Floats, Floats]:
    """Each feature's t, p-value and B, the log-odds that it differs between the groups."""
    t, total_df, prior_df, prior_variance = moderate(moments, r_version)
    p, unscaled = two_sided_p(t, total_df), (1 / moments.counts).sum(axis=0)
    ratio = 1 + _effect_prior(t, p, unscaled, total_df, prior_variance) / unscaled
    if prior_df > _VAST_DF:
        evidence = t**2 * (1 - 1 / ratio) / 2
    else:
        evidence = (1 + total_df) / 2 * np.log((t**2 + total_df) / (t**2 / ratio + total_df))
    return t, p, math.log(_CHANGED_SHARE / (1 - _CHANGED_SHARE)) - np.log(ratio) / 2 + evidence


def _prior(moments: Moments, squares: Floats, df: Floats, r_version: str) -> tuple[float, float]:
    """The df and scale of the variances' distribution. R 4.6 stands for limma 3.62 and later."""
    known = df > 0
    variances, df = squares[known] / df[known], df[known]
    if len(variances) == 1 or (r_version == "4.6" and len(known) < 3):
        return 0.0, float(np.median(variances))
    if r_version == "4.6" and np.ptp(df) and np.count_nonzero(variances) > 1:
        # limma's median is of the variances above 0. Its rounding error puts those of constant
        # features among them, unless the values are all 0 (PRPS-41).
        nonzero = (np.abs(moments.shift + moments.offsets)[:, known] > 0).any(axis=0)
        floor = _least_variance(variances[variances > 0], (nonzero & (variances == 0)).sum())
        return _prior_by_likelihood(np.maximum(variances, floor), df)
    return _prior_by_moments(variances, df)


def _least_variance(positive: Floats, n_constant: int) -> float:
    return 1e-12 * float(np.median(np.append(positive, np.zeros(n_constant))) or positive.min())


def _prior_by_likelihood(variances: Floats, df: Floats) -> tuple[float, float]:
    """The scale from the weighted mean of the logs, and the df of largest profile likelihood.

    This is limma's `fitFDistUnequalDF1`: each variance is the scale times an F variate.
    """
    from scipy.special import digamma, gammaln, polygamma

    halves, which, counts = np.unique(df / 2, return_inverse=True, return_counts=True)
    logs = np.log(variances) - (digamma(halves) - np.log(halves))[which]
    mean_log = np.average(logs, weights=1 / polygamma(1, halves)[which])
    half_squares = df / 2 * variances

    def prior(share: float) -> tuple[float, float]:
        half = share / (1 - share)
        return 2 * half, math.exp(mean_log + digamma(half) - math.log(half))

    def deviance(share: float) -> float:
        prior_df, scale = prior(share)
        half = prior_df / 2
        by_df = gammaln(halves + half) - gammaln(half) - halves * math.log(half * scale)
        return ((df / 2 + half) * np.log1p(half_squares / (half * scale))).sum() - counts @ by_df

    return prior(minimize(deviance, 0.5, 0.9998))


def _prior_by_moments(variances: Floats, df: Floats) -> tuple[float, float]:
    """The df and scale that give the logs of the variances their mean and variance."""
    from scipy.special import digamma, polygamma

    variances = np.maximum(variances, _LEAST_SHARE * (np.median(variances) or 1))
    # The special functions are slow, and few distinct df occur.
    which = df.astype(np.intp) - 1
    halves = np.arange(1, df.max() + 1) / 2
    logs = np.log(variances) - (digamma(halves) - np.log(halves))[which]
    excess = logs.var(ddof=1) - polygamma(1, halves)[which].mean()
    if not excess > 0:
        return math.inf, variances.mean()
    half = _inverse_trigamma(excess)
    return 2 * half, np.exp(logs.mean() + digamma(half) - math.log(half))


def _inverse_trigamma(target: float) -> float:
    """Trigamma lies between 1 / x and 1 / (x - 1). For a tiny `target`, limma takes the first."""
    from scipy.optimize import brentq
    from scipy.special import zeta

    if target < 1e-6:
        return 1 / target
    return brentq(lambda x: zeta(2, x) - target, 1 / target, 1 / target + 1, xtol=1e-16)


def _effect_prior(t: Floats, p: Floats, unscaled: Floats, df: Floats, variance: float) -> float:
    """The variance of the true differences, from how far the top t values exceed their ranks'."""
    from scipy.special import stdtrit

    tested = np.flatnonzero(~np.isnan(t))
    if not len(tested):
        return math.nan
    count = math.ceil(_CHANGED_SHARE / 2 * len(tested))
    top = tested[np.argsort(p[tested], kind="stable")[:count]]
    share, most_df = max(count / len(tested), _CHANGED_SHARE), df[tested].max()
    target = ((np.arange(count) + 0.5) / len(tested) - (1 - share) * p[top]) / share
    size = np.where(df[top] == most_df, t[top], stdtrit(most_df, p[top] / 2))
    estimates = unscaled[top] * ((size / stdtrit(most_df, target / 2)) ** 2 - 1)
    limits = np.divide(_EFFECT_VARIANCES, variance)
    return np.clip(np.where(target > p[top], estimates, 0), *limits).mean()
