"""A table of the sites."""

from typing import Any

import numpy as np
import pandas as pd

from ppc_py._data import Data, get_samples
from ppc_py._match import get_heights
from ppc_py._parms import UserParms
from ppc_py._sites import get_sites
from ppc_py._splits import get_splits
from rbase_py.semantics.rank import rank_rows
from rbase_py.semantics.sums import rounded_sum


def ppc_peak_summary(
    centroid_fit: Any, peak_fit: Any, data: Data, user_parms: UserParms, split_fit: Any
) -> pd.DataFrame:
    """Tabulate each site: where it is, how well it separates the classes, and its peak heights.

    Parameters
    ----------
    centroid_fit : CentroidFit
    peak_fit : PeakFit
    data : mapping
        Reads `sample_labels`. Without them the spectra are numbered from 0.
    user_parms : mapping
        Not used, as in R.
    split_fit : SplitFit

    Returns
    -------
    DataFrame with one row per site
        `peak.position`, `min` and `max` are in m/z, and still shifted for batches after the first.
        `number.of.spectra` counts the positive heights. `rank.of.peak` is 1 for the largest sum of
        absolute differences between classes, and `height.split.point` is the cut. The class shares
        `Prop.in.class.1`, ... and their differences `Pr2-Pr1`, ... follow, with the classes
        numbered from 1 as in R. Last comes each spectrum's height, NaN where it has no peak.

    Examples
    --------
    >>> from ppc_py import ppc_find_splits, ppc_make_centroid_list, ppc_predict_peaks
    >>> data = {"peaklist": [[[7, 5], [8, 1]], [[8, 1]]], "ytr": ["a", "b"]}
    >>> sites = ppc_make_centroid_list(data, {})
    >>> found = ppc_predict_peaks(sites, data)
    >>> table = ppc_peak_summary(sites, found, data, {}, ppc_find_splits(sites, found, data, {}))
    >>> table[["peak.position", "rank.of.peak", "Pr2-Pr1"]]
       peak.position  rank.of.peak  Pr2-Pr1
    0    1096.633158           1.0     -1.0
    1    2980.957987           2.0      0.0
    """
    cent = get_sites(centroid_fit)
    heights = get_heights(peak_fit, len(cent))
    prhat, cuts = get_splits(split_fit, len(cent))
    first, second = np.triu_indices(prhat.shape[1], 1)
    differences = prhat[:, second] - prhat[:, first]
    ranks = rank_rows(-rounded_sum(np.abs(differences.T))[None])[0]
    columns = ["peak.position", "min", "max", "number.of.spectra", "rank.of.peak"]
    columns += ["height.split.point", *(f"Prop.in.class.{k + 1}" for k in range(prhat.shape[1]))]
    columns += [f"Pr{j + 1}-Pr{i + 1}" for i, j in zip(first, second, strict=True)]
    columns += list(get_samples(data, heights.shape[1]))
    counts = (heights > 0).sum(axis=1)
    heights[heights == 0] = np.nan
    values = [np.exp(cent[:, [0, 2, 3]]), counts, ranks, cuts, prhat, differences, heights]
    return pd.DataFrame(np.column_stack(values), columns=columns, copy=False)
