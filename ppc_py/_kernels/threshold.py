"""Choose the threshold from the cross-validation: the middle one of those that are good."""

import numpy as np

from rbase_py.plumbing.arrays import Bools, Floats, Ints

_SLOPES = np.geomspace(0.3, 100, 25)


def by_error(err: Floats, se: Floats, usable: Bools, count: int) -> int:
    """Good is within one standard error, or one of the `count` spectra, of the smallest error."""
    errors = np.where(usable, err, np.inf)
    # An error of 0 has no spread, yet one more mistake is no evidence against a threshold.
    return _middle(errors, max(se[errors == errors.min()].max(), 1 / count))


def by_log_loss(prob: Floats, codes: Ints, usable: Bools, count: int) -> int:
    """Good is within one unit of the best log-likelihood of `count` independent samples.

    That varies less by chance than a count of errors. R's `prob` (spectra x classes x thresholds)
    is too flat for it, so each threshold's is sharpened by the best of several factors. The
    targets are pulled slightly from 0 and 1, as in Platt (1999).
    """
    scores = prob - prob.max(axis=1, keepdims=True)
    units = -scores.mean(axis=(0, 1))
    scores /= np.where(units > 0, units, 1)
    own = scores[np.arange(len(codes)), codes]
    expected = own + (scores.mean(axis=1) - own) / count
    losses = [(np.log(np.exp(k * scores).sum(axis=1)) - k * expected).mean(axis=0) for k in _SLOPES]
    return _middle(np.where(usable, np.min(losses, axis=0), np.inf), 1 / count)


def _middle(losses: Floats, margin: float) -> int:
    """The largest good threshold would drop true peaks, and the smallest would list noise."""
    good = np.flatnonzero(losses <= losses.min() + margin + 1e-12)
    return int(good[len(good) // 2])
