"""Find the peak height that best separates the classes at each site."""

from typing import Any

import numpy as np
import pandas as pd

from ppc_py._data import Data, get_array, get_classes
from ppc_py._match import get_heights
from ppc_py._parms import Parms, UserParms, as_parms
from ppc_py._sites import get_sites
from ppc_py._ties import pick_tied
from rbase_py.plumbing.arrays import Bools, Floats, Ints, blocks
from rbase_py.semantics.factor import Factor
from rbase_py.semantics.random import RandomStream, Seed, as_stream
from rbase_py.semantics.record import Record
from rbase_py.semantics.session import r_function
from rbase_py.semantics.sums import rounded_mean, rounded_sum

_CLOSE = 0.9  # R's `prclose`: the share of the best score at which a cut is nearly as good.


class SplitFit(Record):
    """The cut of each site, from `ppc_find_splits`."""

    prhat: Floats
    """(sites, classes): the share of each class with a peak above the chosen cut."""
    pr: Floats
    """(sites, nsplits + 1, classes): that share for every cut."""
    n_class: pd.Series
    """The number of spectra, by class label. Class codes are positions in this index."""
    cutpoints: Floats
    """(sites, nsplits + 1): 0, then quantiles of the site's heights (NaN if it has none)."""
    cuthat: Ints
    """(sites,): the chosen column of `cutpoints`."""
    prclose: Bools
    """(sites, nsplits + 1): the cuts that score within 10% of the best."""
    nsplits: int
    fix_at_one: bool


class Cuts:
    """The cuts to try on heights (sites x spectra). They serve for any labelling of the spectra."""

    def __init__(self, heights: Floats, parms: Parms) -> None:
        self._parms = parms
        self._points = np.zeros((len(heights), parms.nsplits + 1))
        # For each height, the number of cuts below it.
        self._passed = np.zeros(heights.shape, dtype=np.int16)
        shares = np.arange(1, parms.nsplits + 1) / (parms.nsplits + 1)
        for rows in blocks(*heights.shape):
            block = np.ascontiguousarray(heights[rows])
            counts = np.count_nonzero(block > 0, axis=1)[:, None]
            ranks = np.maximum(1, (counts * shares).astype(np.intp))
            places = np.minimum(ranks - 1 - counts, -1)
            points = np.take_along_axis(np.sort(block, axis=1), places, axis=1)
            self._points[rows, 1:] = np.where(counts > 0, points, np.nan)
            for cut in self._points[rows].T:
                self._passed[rows] += block > cut[:, None]

    def choose(self, classes: Factor, stream: RandomStream | None) -> SplitFit:
        """The best cut of each site. With no stream, the first of a tie wins."""
        sizes = classes.counts()
        shares = self._count_above(classes.codes, len(sizes)) / sizes[:, None, None]
        untried = np.isnan(self._points)
        if self._parms.fix_at_one:
            cuthat, close = np.zeros(len(untried), dtype=np.intp), np.zeros_like(untried)
        else:
            scores = rounded_sum(np.abs(shares - rounded_mean(shares)))
            scores[untried] = -1
            best = scores.max(axis=1, keepdims=True)
            cuthat, close = pick_tied(scores == best, stream), scores > _CLOSE * best
        pr = shares.transpose(1, 2, 0)
        pr[untried] = np.nan
        prhat, n_class = pr[np.arange(len(pr)), cuthat], pd.Series(sizes, index=classes.levels)
        settings = self._parms.nsplits, self._parms.fix_at_one
        return SplitFit(prhat, pr, n_class, self._points, cuthat, close, *settings)

    def _count_above(self, codes: Ints, n_classes: int) -> Ints:
        """Classes x sites x cuts: the spectra that are above the cut."""
        n_sites, bins = len(self._points), self._points.shape[1] + 1
        cells = self._passed + codes * (n_sites * bins)
        cells += np.arange(n_sites)[:, None] * bins
        counts = np.bincount(cells.ravel(), minlength=n_classes * n_sites * bins)
        running = counts.reshape(n_classes, n_sites, bins).cumsum(axis=2)
        return running[:, :, -1:] - running[:, :, :-1]


@r_function
def ppc_find_splits(
    centroid_fit: Any, peak_fit: Any, data: Data, user_parms: UserParms, *, seed: Seed = None
) -> SplitFit:
    """Choose for each site the height at which the classes' shares of higher peaks differ most.

    Parameters
    ----------
    centroid_fit : CentroidFit
    peak_fit : PeakFit
    data : mapping
        Reads `ytr`, with two or more classes.
    user_parms : mapping
        Reads `nsplits` (the cuts to try besides 0) and `fix_at_one` (always choose the cut 0).
    seed : int or RandomStream, optional
        Chooses among equally good cuts, as R does after `set.seed(seed)`.

    Returns
    -------
    SplitFit

    Examples
    --------
    >>> from ppc_py import ppc_make_centroid_list, ppc_predict_peaks
    >>> data = {"peaklist": [[[7, 1]], [[7, 2]], [[7, 8]], [[7, 9]]], "ytr": list("aabb")}
    >>> sites = ppc_make_centroid_list(data, {})
    >>> fit = ppc_find_splits(sites, ppc_predict_peaks(sites, data), data, {"nsplits": 3})
    >>> fit.cutpoints, fit.cuthat, fit.prhat
    (array([[0., 1., 2., 8.]]), array([2]), array([[0., 1.]]))
    """
    parms, heights = as_parms(user_parms), get_heights(peak_fit, len(get_sites(centroid_fit)))
    return Cuts(heights, parms).choose(get_classes(data, heights.shape[1]), as_stream(seed))


def get_splits(split_fit: Any, n_sites: int) -> tuple[Floats, Floats]:
    """`prhat` and each site's chosen height, from a caller's `split_fit`."""
    prhat = get_array(split_fit, "prhat", "split_fit", (n_sites, None))
    if prhat.shape[1] < 2 or not ((prhat >= 0) & (prhat <= 1)).all():
        raise ValueError("split_fit['prhat'] must hold shares from 0 to 1, of two or more classes.")
    cutpoints = get_array(split_fit, "cutpoints", "split_fit", (n_sites, None))
    cuthat = get_array(split_fit, "cuthat", "split_fit", (n_sites,))
    if not ((cuthat >= 0) & (cuthat < cutpoints.shape[1])).all():
        raise ValueError("split_fit['cuthat'] must hold columns of 'cutpoints', counted from 0.")
    return prhat, cutpoints[np.arange(n_sites), cuthat.astype(np.intp)]
