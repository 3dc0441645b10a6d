"""Classify spectra by nearest shrunken centroids, on which sites have a peak above their cut."""

from typing import Any

import numpy as np

from ppc_py._data import as_logmz, as_peaklist, as_vector, get_array
from ppc_py._match import PeakFit, match_fit
from ppc_py._splits import get_splits
from ppc_py._ties import LikeR, log, pick_tied
from rbase_py.plumbing.arguments import as_choice, as_count, as_number
from rbase_py.plumbing.arrays import BULK, Bools, Floats, Ints, blocks
from rbase_py.semantics.quantile import quantile
from rbase_py.semantics.random import RandomStream, Seed, as_stream
from rbase_py.semantics.record import Record, get_field
from rbase_py.semantics.session import r_function, warn_of_quirk
from rbase_py.semantics.sums import divide_parts, rounded_mean, rounded_sum, split_terms

_MOST_THRESHOLDS = 10_000
METRICS = ("binomial", "euclidean", "absolute")
SUMMARIES = ("mean", "median")
_SURVIVES = 1e-5  # R's limit: less than this is left by rounding alone.


class PPCFit(Record):
    """Classes at several thresholds, from `ppc_predict`."""

    yhat: Ints
    """(spectra, thresholds): class codes, which are positions in `split_fit.n_class.index`."""
    threshold: Floats
    numsites: Ints
    """The number of sites that survive each threshold."""
    sites: list[Ints]
    """Those sites, strongest first."""
    ind: Bools
    """(sites, spectra): whether there is a peak above the site's cut."""
    ind0: Bools
    """(sites, spectra): whether there is a peak at all."""
    prob: Floats
    """(spectra, classes, thresholds)."""
    ht: Floats
    """(sites, spectra): the peak's height, or 0."""


class PPCFit1(Record):
    """Classes at one threshold, from `ppc_predict1`: a `PPCFit` without its threshold axis."""

    yhat: Ints
    threshold: float
    numsites: int
    sites: Ints
    ind: Bools
    ind0: Bools
    prob: Floats
    ht: Floats


@r_function
def ppc_predict(
    centroid_fit: Any,
    split_fit: Any,
    logmz: Any,
    peaklist_te: Any,
    n_threshold: int = 30,
    threshold: Any = None,
    metric: str = "binomial",
    summ: str = "mean",
    *,
    seed: Seed = None,
    r_quirks: bool = False,
) -> PPCFit:
    """Give each spectrum the class of the nearest shrunken centroid, at a range of thresholds.

    Parameters
    ----------
    centroid_fit : CentroidFit
    split_fit : SplitFit
    logmz : array-like
        `data["logmz"]` of the training spectra.
    peaklist_te : list of arrays of shape (n_peaks, 2)
        The spectra to classify.
    n_threshold : int, default 30
        The number of thresholds, in even steps from 0 to the one that drops every site.
    threshold : array-like, optional
        Thresholds to use instead.
    metric : {"binomial", "euclidean", "absolute"}
        A site's cost. `ppc_cv` always assesses "euclidean".
    summ : {"mean", "median"}
        How the costs of all sites, dropped ones too, make a distance.
    seed : int or RandomStream, optional
        Breaks ties between peaks and between classes, as R does after `set.seed(seed)`.
    r_quirks : bool, default False
        Give R's `prob`, which does not sum to 1 (PPC-3), and match peaks as R does (PPC-4).

    Returns
    -------
    PPCFit
        `prob` is exp(-distance), scaled to sum to 1. It ranks the classes, but stays near
        1 / n_classes, as the distance is an average over sites.

    Examples
    --------
    >>> from ppc_py import ppc_find_splits, ppc_make_centroid_list, ppc_predict_peaks
    >>> data = {"peaklist": [[[7, 5]], [[7, 6]], [[9, 4]], [[9, 3]]], "ytr": list("aabb")}
    >>> sites = ppc_make_centroid_list(data, {})
    >>> splits = ppc_find_splits(sites, ppc_predict_peaks(sites, data), data, {})
    >>> fit = ppc_predict(sites, splits, [7, 9], [[[9, 5]]], threshold=[0, 0.25])
    >>> fit.yhat, fit.numsites
    (array([[1, 1]]), array([2, 2]))
    """
    if threshold is None:
        thresholds: int | Floats = as_count(n_threshold, "n_threshold", 1, _MOST_THRESHOLDS)
    else:
        thresholds = as_thresholds(threshold, "threshold")
    logmz, peaklist = as_logmz(logmz, "logmz"), as_peaklist(peaklist_te, "peaklist_te")
    how = LikeR(as_stream(seed), r_quirks)
    found = match_fit(centroid_fit, logmz, peaklist, how)
    return classify(split_fit, found, thresholds, metric, summ, how)


@r_function
def ppc_predict1(
    centroid_fit: Any,
    split_fit: Any,
    logmz: Any,
    peaklist_te: Any,
    threshold: float,
    metric: str = "binomial",
    summ: str = "mean",
    *,
    seed: Seed = None,
    r_quirks: bool = False,
) -> PPCFit1:
    """Give each spectrum the class of the nearest shrunken centroid, at one threshold.

    Parameters
    ----------
    centroid_fit, split_fit, logmz, peaklist_te, metric, summ, seed
        As in `ppc_predict`.
    threshold : float
        0 or more.
    r_quirks : bool, default False
        Match peaks as R does (PPC-4).

    Returns
    -------
    PPCFit1
        `yhat` has shape (n_spectra,) and `prob` (n_spectra, n_classes).

    Examples
    --------
    >>> from ppc_py import ppc_find_splits, ppc_make_centroid_list, ppc_predict_peaks
    >>> data = {"peaklist": [[[7, 5]], [[7, 6]], [[9, 4]], [[9, 3]]], "ytr": list("aabb")}
    >>> sites = ppc_make_centroid_list(data, {})
    >>> splits = ppc_find_splits(sites, ppc_predict_peaks(sites, data), data, {})
    >>> fit = ppc_predict1(sites, splits, [7, 9], [[[9, 5]], [[7, 5]]], 0.1)
    >>> list(splits.n_class.index[fit.yhat])
    ['b', 'a']
    """
    threshold = as_number(threshold, "threshold", 0)
    inputs = centroid_fit, split_fit, logmz, peaklist_te
    fit = ppc_predict(*inputs, 1, threshold, metric, summ, seed=seed, r_quirks=r_quirks)
    yhat, sites, prob = fit.yhat[:, 0], fit.sites[0], fit.prob[:, :, 0]
    return PPCFit1(yhat, threshold, len(sites), sites, fit.ind, fit.ind0, prob, fit.ht)


def classify(
    split_fit: Any, found: PeakFit, thresholds: int | Floats, metric: str, summ: str, how: LikeR
) -> PPCFit:
    """`ppc_predict` on matched spectra, at the given thresholds or at so many default ones."""
    metric = as_choice(metric, METRICS, "metric", partial=True)
    summ = as_choice(summ, SUMMARIES, "summ", partial=True)
    prhat, cuts = get_splits(split_fit, len(found.ind))
    sizes = get_array(split_fit, "n_class", "split_fit", prhat.shape[1:])
    centroids = ShrunkenCentroids(prhat, sizes)
    if isinstance(thresholds, int):
        thresholds = centroids.thresholds(thresholds)
    heights = np.where(found.ind, found.ht, 0.0)
    above = heights > cuts[:, None]
    distances = centroids.distances(above, thresholds, metric, summ)
    sites = centroids.sites(thresholds)
    numsites = np.array([len(kept) for kept in sites])
    yhat, prob = nearest_class(distances, how.stream), probabilities(distances, how.quirks)
    return PPCFit(yhat, thresholds, numsites, sites, above, found.ind, prob, heights)


def as_thresholds(values: Any, argument: str) -> Floats:
    """Read one threshold or several."""
    thresholds = as_vector([values] if np.isscalar(values) else values, argument).copy()
    if thresholds.min() < 0:
        raise ValueError(f"{argument} holds {thresholds.min():g}; give thresholds of 0 or more.")
    as_count(len(thresholds), f"The length of {argument}", 1, _MOST_THRESHOLDS)
    return thresholds


def get_thresholds(ppc_fit: Any) -> Floats:
    """The thresholds of a caller's `ppc_fit`."""
    return as_thresholds(get_field(ppc_fit, "threshold", "ppc_fit"), "ppc_fit['threshold']")


class ShrunkenCentroids:
    """The class profiles `prhat` (sites x classes), ready to be shrunk towards their mean."""

    def __init__(self, prhat: Floats, class_sizes: Floats) -> None:
        self._mean = rounded_mean(prhat.T)
        self._contrasts = np.ascontiguousarray(prhat.T) - self._mean
        self._sizes = class_sizes[:, None]

    def thresholds(self, count: int) -> Floats:
        """Even steps from no shrinkage to the threshold that drops the last site."""
        return np.linspace(0, np.abs(self._contrasts).max(), count)

    def sites(self, thresholds: Floats) -> list[Ints]:
        """The sites that survive each threshold, strongest first."""
        sites = []
        for threshold in thresholds:
            strengths = rounded_sum(np.abs(self._shrunk(threshold)))
            kept = np.flatnonzero(strengths > _SURVIVES)
            sites.append(kept[np.argsort(-strengths[kept], kind="stable")])
        return sites

    def distances(self, above: Bools, thresholds: Floats, metric: str, summ: str) -> Floats:
        """Spectra x classes x thresholds, for `above` (sites x spectra). Every site counts."""
        summarise = _mean_cost if summ == "mean" else _median_cost
        found = [
            summarise(above.T, np.hstack([self.costs(one, metric) for one in thresholds[part]]))
            for part in blocks(len(thresholds), self._contrasts.size)
        ]
        return np.hstack(found).reshape(above.shape[1], len(thresholds), -1).swapaxes(1, 2)

    def _shrunk(self, threshold: float) -> Floats:
        """Classes x sites: the contrasts, each moved towards 0 by the threshold."""
        return np.copysign(np.maximum(np.abs(self._contrasts) - threshold, 0), self._contrasts)

    def costs(self, threshold: float, metric: str) -> Floats:
        """2 x classes x sites: a site's cost below its cut, and above it."""
        centroids = self._mean + self._shrunk(threshold)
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
    by_threshold = best.transpose(2, 0, 1).reshape(-1, n_classes)
    return pick_tied(by_threshold, stream).reshape(-1, n_spectra).T


def probabilities(distances: Floats, r_quirks: bool) -> Floats:
    """Spectra x classes x thresholds: exp(-distance), as a share of its total over the classes."""
    weights = np.exp(-distances)
    totals = weights.sum(axis=1, keepdims=True)
    # R repeats the totals in column order, so most meet the wrong threshold.
    misplaced = np.resize(totals.T, weights.shape[::-1]).T
    if not (r_quirks or np.allclose(misplaced, totals, rtol=1e-10, atol=0)):
        warn_of_quirk("PPC-3", "With several thresholds, R's prob does not sum to 1.")
    return weights / (misplaced if r_quirks else totals)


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
    parts = (above[rows, None] for rows in blocks(len(above), costs[0].size))
    return np.vstack([quantile(np.where(part, costs[1], costs[0]), 0.5)[..., 0] for part in parts])
