"""Nearest shrunken centroids, on whether each site has a peak above its cut."""

import numpy as np

from ppc_py._kernels.log import log
from ppc_py._kernels.ties import pick_tied
from rbase_py.plumbing.arrays import BULK, Bools, Floats, Ints, blocks
from rbase_py.semantics.random import RandomStream
from rbase_py.semantics.sums import divide_parts, rounded_mean, rounded_sum, split_terms

METRICS = ("binomial", "euclidean", "absolute")
SUMMARIES = ("mean", "median")
_SURVIVES = 1e-5  # Less than this is left by rounding alone.


class Centroids:
    """The class profiles `prhat` (sites x classes), ready to be shrunk towards their mean."""

    def __init__(self, prhat: Floats, class_sizes: Floats) -> None:
        self._mean = rounded_mean(prhat.T)
        self._contrasts = np.ascontiguousarray(prhat.T) - self._mean
        self._sizes = class_sizes[:, None, None]

    def thresholds(self, count: int) -> Floats:
        """Even steps from no shrinkage to the threshold that drops the last site."""
        return np.linspace(0, np.abs(self._contrasts).max(), count)

    def sites(self, thresholds: Floats) -> list[Ints]:
        """The sites that survive each threshold, strongest first."""
        sites = []
        for part in blocks(len(thresholds), self._contrasts.size):
            for strengths in rounded_sum(np.abs(self._shrunk(thresholds[part]))):
                kept = np.flatnonzero(strengths > _SURVIVES)
                sites.append(kept[np.argsort(-strengths[kept], kind="stable")])
        return sites

    def distances(self, above: Bools, thresholds: Floats, metric: str, summ: str) -> Floats:
        """Spectra x classes x thresholds, for `above` (sites x spectra). Every site counts."""
        distances = np.empty((above.shape[1], len(self._contrasts), len(thresholds)))
        summarise = _mean_cost if summ == "mean" else _median_cost
        for part in blocks(len(thresholds), self._contrasts.size):
            costs = self._costs(thresholds[part], metric)
            distances[:, :, part] = summarise(above.T, costs.reshape(2, -1, len(above))).reshape(
                -1, *costs.shape[1:3]
            )
        return distances

    def costs(self, threshold: float, metric: str) -> Floats:
        """2 x classes x sites: a site's cost at one threshold, below its cut and above it."""
        return self._costs(np.array([threshold]), metric)[:, :, 0]

    def _shrunk(self, thresholds: Floats) -> Floats:
        """Classes x thresholds x sites: the contrasts, each moved towards 0 by the threshold."""
        contrasts = self._contrasts[:, None]
        return np.copysign(np.maximum(np.abs(contrasts) - thresholds[:, None], 0), contrasts)

    def _costs(self, thresholds: Floats, metric: str) -> Floats:
        """2 x classes x thresholds x sites: a site's cost below its cut, and above it."""
        centroids = self._mean + self._shrunk(thresholds)
        if metric == "binomial":
            chances = (centroids * self._sizes + 1) / (self._sizes + 2)
            return -log(np.array([1 - chances, chances]))
        gaps = np.array([centroids, 1 - centroids])
        return gaps**2 if metric == "euclidean" else np.abs(gaps)


def nearest_class(distances: Floats, stream: RandomStream | None) -> Ints:
    """Spectra x thresholds: the nearest class. With no stream, the first of a tie wins."""
    n_spectra, n_classes, _ = distances.shape
    best = distances == distances.min(axis=1, keepdims=True)
    # R draws for all spectra at one threshold before it goes on to the next.
    return (
        pick_tied(best.transpose(2, 0, 1).reshape(-1, n_classes), stream).reshape(-1, n_spectra).T
    )


def probabilities(distances: Floats, r_quirks: bool) -> Floats:
    """Spectra x classes x thresholds: exp(-distance), as a share of its total over the classes."""
    weights = np.exp(-distances)
    totals = weights.sum(axis=1, keepdims=True)
    if r_quirks:  # R repeats the totals in column order, so most meet the wrong threshold (PPC-3).
        totals = np.resize(totals.T, weights.shape[::-1]).T
    return weights / totals


def _mean_cost(above: Bools, costs: Floats) -> Floats:
    """Spectra x centroids. The means are rounded once, as ties between classes are exact in R."""
    n_sites = above.shape[1]
    parts = [(part[0].sum(axis=1), (part[1] - part[0]).T) for part in split_terms(costs, n_sites)]
    means = np.empty((len(above), costs.shape[1]))
    for rows in blocks(len(above), n_sites, BULK):
        flags = above[rows].astype(np.float64)
        high, low = (base + flags @ extra for base, extra in parts)
        means[rows] = divide_parts(high, low, n_sites)
    return means


def _median_cost(above: Bools, costs: Floats) -> Floats:
    n_sites = above.shape[1]
    medians = np.empty((len(above), costs.shape[1]))
    for rows in blocks(len(above), costs[0].size):
        terms = np.where(above[rows, None], costs[1], costs[0])
        terms.sort(axis=2)
        medians[rows] = (terms[:, :, (n_sites - 1) // 2] + terms[:, :, n_sites // 2]) / 2
    return medians
