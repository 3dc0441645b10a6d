"""Classify spectra."""

from typing import Any

import numpy as np

from ppc_py._api.match import match_fit
from ppc_py._api.splits import get_splits
from ppc_py._data import as_logmz, as_peaklist, as_vector, get_array
from ppc_py._kernels.centroids import METRICS, SUMMARIES, Centroids, nearest_class, probabilities
from ppc_py._kernels.match import PeakFit
from rbase_py.plumbing.arguments import as_choice, as_count, as_number
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.semantics.random import RandomStream, Seed, as_stream
from rbase_py.semantics.record import Record, get_field

_MOST_THRESHOLDS = 10_000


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
    stream = as_stream(seed)
    found = match_fit(centroid_fit, logmz, peaklist, stream, r_quirks)
    return classify(split_fit, found, thresholds, metric, summ, stream, r_quirks)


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
    fit = ppc_predict(
        centroid_fit,
        split_fit,
        logmz,
        peaklist_te,
        threshold=threshold,
        metric=metric,
        summ=summ,
        seed=seed,
        r_quirks=r_quirks,
    )
    yhat, sites, prob = fit.yhat[:, 0], fit.sites[0], fit.prob[:, :, 0]
    return PPCFit1(yhat, threshold, len(sites), sites, fit.ind, fit.ind0, prob, fit.ht)


def classify(
    split_fit: Any,
    found: PeakFit,
    thresholds: int | Floats,
    metric: str,
    summ: str,
    stream: RandomStream | None = None,
    r_quirks: bool = False,
) -> PPCFit:
    """`ppc_predict` on matched spectra, at the given thresholds or at so many default ones.

    With no stream the first of a tie wins, so that no spectrum's result depends on the others.
    """
    metric = as_choice(metric, METRICS, "metric", partial=True)
    summ = as_choice(summ, SUMMARIES, "summ", partial=True)
    prhat, cuts = get_splits(split_fit, len(found.ind))
    centroids = Centroids(prhat, get_array(split_fit, "n_class", "split_fit", prhat.shape[1:]))
    if isinstance(thresholds, int):
        thresholds = centroids.thresholds(thresholds)
    heights = np.where(found.ind, found.ht, 0.0)
    above = heights > cuts[:, None]
    distances = centroids.distances(above, thresholds, metric, summ)
    sites = centroids.sites(thresholds)
    return PPCFit(
        yhat=nearest_class(distances, stream),
        threshold=thresholds,
        numsites=np.array([len(kept) for kept in sites]),
        sites=sites,
        ind=above,
        ind0=found.ind,
        prob=probabilities(distances, r_quirks),
        ht=heights,
    )


def as_thresholds(values: Any, argument: str) -> Floats:
    """Read one threshold or several."""
    thresholds = as_vector([values] if np.isscalar(values) else values, argument).copy()
    if thresholds.min() < 0:
        raise ValueError(f"{argument} holds {thresholds.min():g}; give thresholds of 0 or more.")
    if len(thresholds) > _MOST_THRESHOLDS:
        raise ValueError(
            f"{argument} has {len(thresholds)} values; give {_MOST_THRESHOLDS} at most."
        )
    return thresholds


def get_thresholds(ppc_fit: Any) -> Floats:
    """The thresholds of a caller's `ppc_fit`."""
    return as_thresholds(get_field(ppc_fit, "threshold", "ppc_fit"), "ppc_fit['threshold']")
