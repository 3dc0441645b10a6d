"""A blocked Gibbs sampler for a mixture of spherical normals with one shared variance.

The priors are conjugate: a Dirichlet for the weights, an inverse gamma for the variance, and for
each mean a wide normal around 0. Labels are arrays of starts x samples, all advanced together.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from rbase_py.plumbing.arrays import Floats, Ints

VAGUE = 0.01
"""The weight, in samples, of the priors on a mean and on the variance."""

_WEIGHT_PRIORS = (0.1, 1.0)
"""The worth of the weights' prior as a share of the samples, for the chains in turn. The weak one
finds small classes, but alone it would lump classes that overlap into one cluster."""

_STARTS = 5
"""A chain seldom leaves the optimum next to its start, so it shares its sweeps among several."""
_CANDIDATES = 3
"""For each centre of greedy k-means++; scikit-learn takes 2 + log(k)."""
_GREEDY_SWEEPS = 20
"""A bound on classification EM, which usually ends within a few."""
_GRID = 2.0**20
"""On a binary grid sums are exact, so they do not depend on a worker's BLAS or its threads."""


class ChainResult(NamedTuple):
    """The best partition of a chain, among those that leave no cluster empty."""

    labels: Ints
    score: float
    unexplained: float
    """The share of the sum of squares that lies within the clusters."""


class Labellings(NamedTuple):
    """The labels of each start, and their clusters' sufficient statistics."""

    labels: Ints
    sizes: Floats
    means: Floats
    within: Floats


class Mixture:
    """The model for centred points, samples x dimensions, in `k` clusters."""

    def __init__(self, points: Floats, k: int, chain: int = 0) -> None:
        self.points = np.rint(points * (_GRID / np.sqrt(np.mean(points**2)))) / _GRID
        self.k = k
        self.lengths = (self.points**2).sum(axis=1)
        self.concentration = _WEIGHT_PRIORS[chain % len(_WEIGHT_PRIORS)] * len(points) / k

    def state(self, labels: Ints) -> Labellings:
        members = (labels[:, None] == np.arange(self.k)[:, None]).astype(float)
        sizes = members.sum(axis=2)
        weights = sizes[..., None] + VAGUE
        means = members @ self.points / weights
        within = self.lengths.sum() + VAGUE - (weights * means**2).sum(axis=(1, 2))
        return Labellings(labels, sizes, means, within)

    def score(self, state: Labellings) -> Floats:
        """The log likelihood at the best means and variance, plus the labels' log prior."""
        log_prior = gammaln(state.sizes + self.concentration).sum(axis=1)
        return log_prior - self.points.size / 2 * np.log(state.within)

    def sweep(self, state: Labellings, stream: np.random.Generator) -> Labellings:
        """Draw the variance, means and weights given the labels, then the labels given those."""
        variance = state.within / stream.chisquare(self.points.size + VAGUE, len(state.within))
        error = np.sqrt(variance[:, None] / (state.sizes + VAGUE))[..., None]
        means = state.means + error * stream.standard_normal(state.means.shape)
        odds = self._log_odds(means, variance, stream.gamma(state.sizes + self.concentration))
        odds -= odds.max(axis=1, keepdims=True)
        np.exp(np.maximum(odds, -100, out=odds), out=odds)  # Underflow is slow.
        odds = odds.cumsum(axis=1)
        drawn = stream.random(state.labels.shape) * odds[:, -1]
        return self.state((odds < drawn[:, None]).sum(axis=1))

    def climb(self, state: Labellings) -> Labellings:
        """Put each sample in its likeliest cluster, until none moves (classification EM).

        A start stops short of the step that would empty a cluster.
        """
        for _ in range(_GREEDY_SWEEPS):
            variance, weights = state.within / self.points.size, state.sizes + self.concentration
            labels = self._log_odds(state.means, variance, weights).argmax(axis=1)
            full = (labels[:, None] == np.arange(self.k)[:, None]).any(axis=2).all(axis=1)
            labels[~full] = state.labels[~full]
            if np.array_equal(labels, state.labels):
                break
            state = self.state(labels)
        return state

    def start(self, count: int, stream: np.random.Generator) -> Labellings:
        """Spread centres over the samples by greedy k-means++ (Arthur and Vassilvitskii 2007)."""
        n, starts = len(self.points), np.arange(count)
        nearest = self._distances(stream.integers(n, size=count))
        labels = np.zeros((count, n), dtype=np.intp)
        for j in range(1, self.k):
            totals = nearest.cumsum(axis=1)[:, None]
            drawn = stream.random((count, _CANDIDATES, 1)) * totals[..., -1:]
            trials = self._distances((totals < drawn).sum(axis=2))
            best = trials[starts, np.minimum(trials, nearest[:, None]).sum(axis=2).argmin(axis=1)]
            labels[best < nearest] = j
            nearest = np.minimum(best, nearest)
        return self.state(labels)

    def _distances(self, centres: Ints) -> Floats:
        products = self.points[centres] @ self.points.T
        return self.lengths[centres][..., None] + self.lengths - 2 * products

    def _log_odds(self, means: Floats, variance: Floats, weights: Floats) -> Floats:
        """Starts x clusters x samples, up to a constant for each sample."""
        slopes = means / variance[:, None, None]
        odds = slopes @ self.points.T
        odds += (np.log(weights) - (slopes * means).sum(axis=2) / 2)[..., None]
        return odds


def run_chain(
    points: Floats, k: int, n_sweeps: int, seed: np.random.SeedSequence, chain: int = 0
) -> ChainResult:
    """Sample from several starts, polish the best partition of each, and keep the best."""
    mixture, stream = Mixture(points, k, chain), np.random.default_rng(seed)
    state = mixture.start(min(_STARTS, n_sweeps), stream)
    best, best_scores = state.labels.copy(), mixture.score(state)
    for _ in range(math.ceil(n_sweeps / _STARTS)):
        state = mixture.sweep(state, stream)
        scores = mixture.score(state)
        better = (scores > best_scores) & state.sizes.all(axis=1)
        best[better], best_scores[better] = state.labels[better], scores[better]
    state = mixture.climb(mixture.state(best))
    scores = mixture.score(state)
    kept = scores.argmax()
    return ChainResult(state.labels[kept], scores[kept], state.within[kept] / points.size)
