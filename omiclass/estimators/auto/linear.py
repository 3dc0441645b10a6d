"""Three linear classifiers, and the one weight per feature and class that they add up to."""

from collections.abc import Callable, Iterator
from typing import Annotated, NamedTuple

import numpy as np

from omiclass.estimators.pipeline.method import Method
from rbase_py.plumbing.arrays import BULK, Floats, Ints, blocks, runs

MEMBERS = ("ridge regression", "ridge LDA", "LPS")
_RIDGE = 0.25
"""The penalty, in mean eigenvalues of the Gram matrix; chosen on public cohorts."""
_TRANSFER_RIDGE = 2.0
"""The same for other studies, where a stronger one averages out each platform's own shifts."""


class Linear(Method):
    """The scores are `(values - centre) @ weights + intercepts`."""

    centre: Annotated[Floats, "used"]
    sds: Annotated[Floats, "used"]
    weights: Annotated[Floats, "used classes"]
    intercepts: Annotated[Floats, "classes"]
    shares: Annotated[Floats, "3"]
    """How much each of `MEMBERS` counts."""

    def scores(self, values: Floats) -> Floats:
        return (values - self.centre) @ self.weights + self.intercepts

    def parts(self, values: Floats, called: Ints, other: Ints) -> Floats:
        return (values - self.centre) * (self.weights.T[called] - self.weights.T[other])

    def importances(self) -> Floats:
        return np.ptp(self.weights, axis=1) * self.sds


class Members(NamedTuple):
    """As `Linear`, with a first axis for `MEMBERS` in the weights and intercepts."""

    centre: Floats
    sds: Floats
    weights: Floats
    intercepts: Floats

    def scores(self, values: Floats) -> Floats:
        """Members x samples x classes."""
        return (values - self.centre) @ self.weights + self.intercepts[:, None]

    def combine(self, slopes: Floats, offsets: Floats, shares: Floats) -> Linear:
        weights, intercepts = np.tensordot(slopes, self.weights, 1), slopes @ self.intercepts
        return Linear(self.centre, self.sds, weights, intercepts + offsets, shares)


def fit_members(
    read: Callable[[slice], Floats],
    codes: Ints,
    weights: Floats,
    signatures: Floats,
    level: float | None,
) -> Members:
    """Fit to the samples x features that `read` gives. Each class has the same total weight.

    A `level` asks for a model that transfers to other studies; it is the mean of a mapped sample.
    Each platform shifts each feature, which a stronger penalty averages out. Another platform also
    reproduces the features' usual levels only in part, so the weights avoid that direction.
    """
    n_samples, (n_features, n_classes) = len(codes), signatures.shape
    targets = np.eye(n_classes)[codes]
    # Wide data are one block. Of tall data, only a block at a time is copied.
    parts = list(runs(n_samples, max(n_features, BULK // n_features)))
    origin = read(slice(1))[0]
    means, totals = np.zeros((n_classes, n_features)), np.zeros(n_features)
    for part in parts:
        values = read(part)
        values -= origin
        means += (targets[part].T * weights[part] * n_classes).astype(values.dtype) @ values
        totals += weights[part].astype(values.dtype) @ np.square(values, out=values)
    centre = means.mean(axis=0)
    means, totals, centre = means - centre, totals - centre**2, centre + origin
    sds = moderated_sds(totals - (means**2).mean(axis=0), totals, centre)
    means /= sds

    trace, avoided = float(totals @ sds**-2) or 1.0, np.zeros(n_features)
    penalty = _RIDGE * trace / n_samples
    if level is not None:
        penalty = _TRANSFER_RIDGE * trace / min(n_samples, n_features)
        avoided = _avoidance((centre - level) / sds, penalty)
        _shrink_along(means, avoided)

    def weighted(part: slice) -> tuple[Floats, Floats]:
        values, roots = read(part), np.sqrt(weights[part])[:, None]
        values -= centre.astype(values.dtype)
        values /= sds.astype(values.dtype)
        if level is not None:
            _shrink_along(values, avoided)
        values *= roots.astype(values.dtype)
        return values, (targets[part] - 1 / n_classes) * roots

    ridge = _ridge(map(weighted, parts), penalty, n_samples < n_features)
    # By the Woodbury identity, the same solution gives LDA's: (within + penalty)^-1 means.
    lda = np.linalg.solve(np.eye(n_classes) - ridge @ means.T, ridge)
    lps = signatures.T
    # Each LPS is scaled to rise by 1 from the other classes' mean to its own, and centred between.
    own = np.vecdot(lps, means)
    rest = -own / (n_classes - 1)
    scale = 1 / np.where(own > 0, own - rest, np.inf)
    members = np.array([ridge, lda, lps * scale[:, None]])
    intercepts = [np.zeros(n_classes), -np.vecdot(lda, means) / 2, -scale * (own + rest) / 2]
    _shrink_along(members.reshape(-1, len(sds)), avoided)
    return Members(centre, sds, (members / sds).transpose(0, 2, 1), np.array(intercepts))


def _ridge(parts: Iterator[tuple[Floats, Floats]], penalty: float, wide: bool) -> Floats:
    """Targets x features, from blocks of values and targets, by the smaller Gram matrix."""
    from scipy.linalg import cho_factor, cho_solve

    values, targets = next(parts)
    if wide:
        # SciPy's solver has its own BLAS, whose waiting threads would slow these small products.
        gram = values @ values.T + penalty * np.eye(len(values))
        return np.linalg.solve(gram, targets).T @ values
    gram, products = values.T @ values, values.T @ targets.astype(values.dtype)
    for values, targets in parts:
        gram += values.T @ values
        products += values.T @ targets.astype(values.dtype)
    gram[np.diag_indices_from(gram)] += penalty
    return cho_solve(cho_factor(gram.T, overwrite_a=True), products).T.astype(float)


def moderated_sds(within: Floats, totals: Floats, centre: Floats) -> Floats:
    """Adding the median variance keeps features that hardly vary from being blown up."""
    varying = within > 1e-12 * totals + 1e-24 * centre**2
    usual = np.median(within[varying]) if varying.any() else max(totals.max(), 1e-12)
    return np.sqrt(np.maximum(within, 0) + usual)


def _avoidance(nuisance: Floats, penalty: float) -> Floats:
    """The u for which a ridge on `x - (x @ u) u` also penalises `(weights @ nuisance)**2`."""
    size = nuisance @ nuisance
    return nuisance * np.sqrt((1 - np.sqrt(penalty / (penalty + size))) / (size or 1))


def _shrink_along(rows: Floats, direction: Floats) -> None:
    direction = direction.astype(rows.dtype)
    lengths = rows @ direction
    for part in blocks(*rows.shape):
        rows[part] -= np.outer(lengths[part], direction)
