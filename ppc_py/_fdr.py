"""The false discovery rate of the sites, by permuting the labels."""

from typing import Any

import numpy as np

from ppc_py._data import Data, get_array, get_classes
from ppc_py._match import get_heights
from ppc_py._parms import UserParms, as_parms
from ppc_py._predict import get_thresholds
from ppc_py._sites import get_sites
from ppc_py._splits import Cuts
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.messages import warn
from rbase_py.semantics.factor import Factor
from rbase_py.semantics.quantile import quantile
from rbase_py.semantics.random import Seed, as_stream
from rbase_py.semantics.record import Record
from rbase_py.semantics.session import r_function, warn_of_quirk


class FDRFit(Record):
    """False discovery rates, from `ppc_fdr`."""

    results: Floats
    """(thresholds, 3): the threshold, the number of sites that pass it, and their FDR."""
    pi0: float
    """The estimated share of sites at which the classes do not differ."""
    threshold: Floats


@r_function
def ppc_fdr(
    data: Data,
    centroid_fit: Any,
    peak_fit: Any,
    split_fit: Any,
    ppc_fit: Any,
    user_parms: UserParms,
    *,
    seed: Seed = None,
    r_quirks: bool = False,
) -> FDRFit:
    """Estimate the false discovery rate among the sites that pass each threshold.

    A site passes if its largest and smallest `prhat` differ by more than the threshold. For two
    classes that is twice the contrast that `ppc_predict` shrinks, so more sites pass than survive.

    Parameters
    ----------
    data : mapping
        Reads `ytr`.
    centroid_fit : CentroidFit
    peak_fit : PeakFit
    split_fit : SplitFit
    ppc_fit : PPCFit
        Gives the thresholds.
    user_parms : mapping
        Reads `nperms`, and the `nsplits` and `fix_at_one` that made `split_fit`.
    seed : int or RandomStream, optional
        Draws the permutations and breaks ties, as R does after `set.seed(seed)`.
    r_quirks : bool, default False
        Compare only the first two classes, as R does (PPC-7).

    Returns
    -------
    FDRFit
        As in R, the rate can exceed 1. Where no site passes it is NaN, or infinite if some pass
        after a permutation.

    Warns
    -----
    UserWarning
        If `pi0` is 0, as it can be with few spectra. Every rate is then 0, and means nothing.

    Examples
    --------
    >>> from ppc_py import ppc_find_splits, ppc_make_centroid_list, ppc_predict_peaks
    >>> heights = np.random.default_rng(0).random((40, 30))
    >>> heights[20:, :3] += 1  # Three of the 30 sites are higher in the second class.
    >>> data = {"peaklist": [np.c_[np.linspace(7, 9, 30), row] for row in heights],
    ...         "ytr": ["a"] * 20 + ["b"] * 20}
    >>> sites = ppc_make_centroid_list(data, {})
    >>> found = ppc_predict_peaks(sites, data)
    >>> splits = ppc_find_splits(sites, found, data, {})
    >>> ppc_fdr(data, sites, found, splits, {"threshold": [0.7]}, {}, seed=1).results
    array([[0.7, 3. , 0. ]])
    """
    parms, thresholds = as_parms(user_parms), get_thresholds(ppc_fit)
    heights = get_heights(peak_fit, len(get_sites(centroid_fit)))
    classes = get_classes(data, heights.shape[1])
    prhat = get_array(split_fit, "prhat", "split_fit", (len(heights), len(classes.levels)))
    if len(classes.levels) > 2 and not r_quirks:
        warn_of_quirk("PPC-7", "R would compare only the first two classes.")
    compared = slice(2 if r_quirks else None)
    observed = np.ptp(prhat[:, compared], axis=1)
    lower, upper = quantile(observed, [0.25, 0.75])

    cuts, stream = Cuts(heights, parms), as_stream(seed)
    passed_by_chance, central = np.zeros(len(thresholds)), 0
    for _ in range(parms.nperms):
        shuffled = Factor(classes.codes[stream.permutation(len(classes.codes))], classes.levels)
        null = np.ptp(cuts.choose(shuffled, stream).prhat[:, compared], axis=1)
        passed_by_chance += _count_above(null, thresholds)
        central += int(((lower < null) & (null < upper)).sum())

    pi0 = min(central / parms.nperms / (0.5 * len(observed)), 1.0)
    if pi0 == 0:
        warn(
            "pi0 is 0, so every false discovery rate is 0 and means nothing: there are too few "
            "spectra or sites to estimate it."
        )
    passed = _count_above(observed, thresholds)
    with np.errstate(divide="ignore", invalid="ignore"):
        fdr = passed_by_chance / parms.nperms / passed * pi0
    return FDRFit(np.column_stack([thresholds, passed, fdr]), pi0, thresholds)


def _count_above(values: Floats, thresholds: Floats) -> Ints:
    return len(values) - np.sort(values).searchsorted(thresholds, side="right")
