"""Find the peak height that best separates the classes at each site."""

from typing import Any

import numpy as np

from ppc_py._api.match import get_heights
from ppc_py._api.sites import get_sites
from ppc_py._data import Data, get_array, get_classes
from ppc_py._kernels.cuts import Cuts, SplitFit
from ppc_py._parms import UserParms, as_parms
from rbase_py.plumbing.arrays import Floats
from rbase_py.semantics.random import Seed, as_stream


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
        raise ValueError(
            "split_fit['prhat'] must hold shares from 0 to 1, for two or more classes."
        )
    cutpoints = get_array(split_fit, "cutpoints", "split_fit", (n_sites, None))
    cuthat = get_array(split_fit, "cuthat", "split_fit", (n_sites,))
    if not ((cuthat >= 0) & (cuthat < cutpoints.shape[1])).all():
        raise ValueError("split_fit['cuthat'] must hold columns of 'cutpoints', counted from 0.")
    return prhat, cutpoints[np.arange(n_sites), cuthat.astype(np.intp)]
