"""Mixtures of two normals in one dimension, with the model and classes that mclust finds.

mclust stops EM early, so its classes depend on where it starts and when it stops. Both are kept.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from rbase_py.plumbing.arrays import Bools, Floats, blocks
from rbase_py.semantics.quantile import quantile

# The defaults of mclust's `emControl`.
_TOLERANCE = 1e-5
_LEAST_VARIANCE = np.finfo(float).eps
_LEAST_WEIGHT = np.sqrt(_LEAST_VARIANCE)
# Each step gains at least the tolerance, so only rounding error could keep EM going this long.
_MOST_STEPS = 10_000


class Normals(NamedTuple):
    """Normals fitted to one set of scores."""

    model: str
    """mclust's name: "E" for two normals with one variance, "V" with two, "X" for one normal."""
    proportions: Floats
    means: Floats
    variances: Floats
    loglik: float
    bic: float
    second: Bools
    """Which scores belong to class 2, the one that started from the upper half."""


def two_normals(scores: Floats) -> list[Normals | None]:
    """Fit each row of finite scores, as `Mclust(row, G = 2)` does. None where no model fits.

    >>> [fit] = two_normals(np.array([[0.1, 0.3, 0.2, 4.0, 4.1]]))
    >>> fit.model, fit.second.tolist()
    ('E', [False, False, False, True, True])
    """
    fits: list[Normals | None] = []
    for block in blocks(len(scores), 4 * scores.shape[1]):  # Two models of two classes each.
        rows = scores[block]
        # Every row runs twice, side by side: first as model E, then as model V.
        shared = np.arange(2 * len(rows)) < len(rows)
        # EM magnifies rounding, so scores that all lie far to one side of 0 are moved there.
        shifts = np.where(np.abs(rows[:, 0]) > 1e3 * np.ptp(rows, axis=1), rows[:, 0], 0)
        found = _em(np.tile(rows - shifts[:, None], (2, 1)), np.tile(_start(rows), (2, 1)), shared)
        for shift, equal, unequal in zip(shifts, found, found[len(rows) :], strict=False):
            fit = _best(equal, unequal)
            fits.append(fit and fit._replace(means=fit.means + shift))
    return fits


def one_or_two_normals(scores: Floats) -> Normals | None:
    """Fit one set of finite scores, as `Mclust(scores, G = 1:2)` does. None if all are equal."""
    n, variance = len(scores), scores.var(keepdims=True)
    if np.ptp(scores) == 0 or variance == 0:
        return None
    loglik = -n / 2 * float(np.log(2 * np.pi * variance[0]) + 1)
    mean, bic = scores.mean(keepdims=True), 2 * loglik - 2 * np.log(n)
    single = Normals("X", np.ones(1), mean, variance, loglik, bic, np.zeros(n, dtype=bool))
    return _best(single, *two_normals(scores[None]))


def _best(*fits: Normals | None) -> Normals | None:
    return max((fit for fit in fits if fit is not None), key=lambda fit: fit.bic, default=None)


def _start(scores: Floats) -> Bools:
    """The first guess at class 2: the scores from the median up."""
    low, cuts, high = quantile(scores, [0, 0.5, 1]).T
    for row in np.flatnonzero((cuts == low) | (cuts == high)):
        cuts[row] = _cut_among_ties(np.sort(scores[row]))
    return scores >= cuts[:, None]


def _cut_among_ties(ordered: Floats) -> float:
    """Where the median is also an extreme, take ever finer quantiles until one lies between."""
    if len(np.unique(ordered)) < 3:
        return ordered[-1]
    # Only a quantile from the last lowest to the first highest score can be new, so the grids
    # that miss this stretch are passed over. That keeps the search linear in the number of scores.
    n = len(ordered)
    start = ((ordered == ordered[0]).sum() - 1.001) / (n - 1)
    end = ((ordered < ordered[-1]).sum() + 0.001) / (n - 1)
    for count in itertools.count(4):
        first = max(1, math.ceil(start * (count - 1)))
        if first > min(end * (count - 1), count - 2):
            continue
        cuts = np.unique(quantile(ordered, np.linspace(0, 1, count)))
        if len(cuts) >= 3:
            break
    narrowest = np.argsort(np.diff(cuts), kind="stable")[: len(cuts) - 3]
    return np.delete(cuts, narrowest)[1]


def _em(scores: Floats, second: Bools, shared: Bools) -> list[Normals | None]:
    """Run EM on all rows together. A row leaves as soon as it has converged or failed."""
    fits: list[Normals | None] = [None] * len(scores)
    rows = np.arange(len(scores))
    posterior = np.stack([~second, second], axis=1).astype(float)
    before = np.full(len(rows), np.inf)
    with np.errstate(all="ignore"):
        for _ in range(_MOST_STEPS):
            normals, squares, usable = _m_step(scores, posterior, shared)
            posterior, loglik = _e_step(normals, squares)
            usable &= np.isfinite(loglik)
            going = usable & (np.abs(loglik - before) / (1 + np.abs(loglik)) > _TOLERANCE)
            for i in np.flatnonzero(usable & ~going):
                fits[rows[i]] = _finish(scores[i], posterior[i], shared[i], normals[i], loglik[i])
            if not going.any():
                break
            rows, scores, shared = rows[going], scores[going], shared[going]
            posterior, before = posterior[going], loglik[going]
    return fits


def _m_step(scores: Floats, posterior: Floats, shared: Bools) -> tuple[Floats, Floats, Bools]:
    """Estimate the normals of each row from its posterior, of shape (rows, 2, n).

    Returns their proportions, means and variances, as (rows, 3, 2); each score's squared distance
    from each mean; and which rows still have two classes with some weight and spread.
    """
    n = scores.shape[1]
    weights = posterior.sum(axis=2)
    means = np.vecdot(posterior, scores[:, None]) / weights
    squares = scores[:, None] - means[..., None]
    squares *= squares
    spread = np.vecdot(posterior, squares)
    variances = np.where(shared[:, None], spread.sum(axis=1, keepdims=True) / n, spread / weights)
    usable = ((weights > _LEAST_WEIGHT) & (variances > _LEAST_VARIANCE)).all(axis=1)
    return np.stack([weights / n, means, variances], axis=1), squares, usable


def _e_step(normals: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """The posterior, which takes the place of `squares`, and each row's log-likelihood."""
    proportions, variances = normals[:, 0, :, None], normals[:, 2, :, None]
    logs = np.multiply(squares, -0.5 / variances, out=squares)
    logs += np.log(proportions / np.sqrt(2 * np.pi * variances))
    larger = np.maximum(logs[:, 0], logs[:, 1])
    logs -= larger[:, None]
    posterior = np.exp(logs, out=logs)
    total = posterior[:, 0] + posterior[:, 1]
    posterior /= total[:, None]
    return posterior, (larger + np.log(total)).sum(axis=1)


def _finish(
    scores: Floats, posterior: Floats, shared: bool, normals: Floats, loglik: float
) -> Normals:
    # mclust takes one more M step if the proportions are still moving.
    if np.square(normals[0] - posterior.mean(axis=1)).sum() > _LEAST_WEIGHT:
        [newer], _, [usable] = _m_step(scores[None], posterior[None], np.array([shared]))
        normals = newer if usable else normals
    model, parameters = ("E", 4) if shared else ("V", 5)
    bic = 2 * loglik - parameters * np.log(len(scores))
    proportions, means, variances = normals
    return Normals(model, proportions, means, variances, loglik, bic, posterior[1] > posterior[0])
