"""The moderated t of Smyth (2004), for two groups, as limma's `eBayes` computes it."""

import math

import numpy as np

from lps_py._kernels.moments import Moments
from lps_py._kernels.student import two_sided_p
from rbase_py.arrays import Floats

_CHANGED_SHARE = 0.01
"""The share of features that the B statistic assumes to differ between the groups."""


def moderated_t(moments: Moments) -> tuple[Floats, Floats, Floats]:
    """Each feature's t, p-value and B, the log-odds that it differs between the groups."""
    df = np.maximum(moments.counts - 1, 0).sum(axis=0)
    squares = moments.within_squares()
    if not df.any():
        return (np.full(len(df), np.nan),) * 3
    prior_df, prior_variance = _variance_prior(squares[df > 0] / df[df > 0], df[df > 0])
    variance = np.full(len(df), prior_variance)
    if math.isfinite(prior_df):
        variance = (squares + prior_df * prior_variance) / (df + prior_df)
    unscaled = (1 / moments.counts).sum(axis=0)
    t = moments.difference() / np.sqrt(unscaled * variance)
    t[np.isinf(t)] = np.nan
    total_df = np.minimum(df + prior_df, df.sum())
    p = two_sided_p(t, total_df)
    ratio = 1 + _effect_prior(t, p, unscaled, total_df, prior_variance) / unscaled
    if prior_df > 1e6:
        evidence = t**2 * (1 - 1 / ratio) / 2
    else:
        evidence = (1 + total_df) / 2 * np.log((t**2 + total_df) / (t**2 / ratio + total_df))
    return t, p, math.log(_CHANGED_SHARE / (1 - _CHANGED_SHARE)) - np.log(ratio) / 2 + evidence


def _variance_prior(variances: Floats, df: Floats) -> tuple[float, float]:
    """The df and scale of the variances' distribution, from the moments of their logs."""
    from scipy.special import digamma, polygamma

    if len(variances) == 1:
        return 0.0, variances[0]
    variances = np.maximum(variances, 1e-5 * (np.median(variances) or 1))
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
    """Newton's method on 1 / trigamma, which is nearly straight."""
    from scipy.special import zeta

    if target < 1e-6:
        return 1 / target
    x = 0.5 + 1 / target
    for _ in range(50):
        trigamma, slope = zeta(2, x), -2 * zeta(3, x)
        step = trigamma * (1 - trigamma / target) / slope
        x += step
        if -step < 1e-8 * x:
            break
    return x


def _effect_prior(t: Floats, p: Floats, unscaled: Floats, df: Floats, variance: float) -> float:
    """The variance of the true differences, from how far the top t values exceed their ranks'."""
    from scipy.special import stdtrit

    tested = np.flatnonzero(~np.isnan(t))
    if not len(tested):
        return math.nan
    count = math.ceil(_CHANGED_SHARE / 2 * len(tested))
    top = tested[np.argpartition(p[tested], count - 1)[:count]]
    top = top[np.lexsort((top, p[top]))]
    share, most_df = max(count / len(tested), _CHANGED_SHARE), df[tested].max()
    target = ((np.arange(count) + 0.5) / len(tested) - (1 - share) * p[top]) / share
    size = np.where(df[top] == most_df, t[top], stdtrit(most_df, p[top] / 2))
    estimates = unscaled[top] * ((size / stdtrit(most_df, target / 2)) ** 2 - 1)
    return np.clip(np.where(target > p[top], estimates, 0), 0.01 / variance, 16 / variance).mean()
