"""Cluster the peaks of all spectra into common sites."""

from typing import Any

import numpy as np

from ppc_py._data import Data, get_array, get_peaklist
from ppc_py._kernels.sites import cut_into_sites, distinct_positions, merge_neighbours, merge_table
from ppc_py._parms import UserParms, as_parms
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.semantics.record import Record


class ClustTree(Record):
    """The clustering of m distinct peak positions."""

    merge: Ints
    """(m - 1, 2): what each step joins. As in SciPy, i < m is a position and m + j is step j."""
    height: Floats
    """(m - 1,): the distance at each step, ascending."""
    order: Ints
    """(m,): the positions from left to right."""


class CentroidFit(Record):
    """The common sites, from `ppc_make_centroid_list`."""

    cent: Floats
    """(sites, 4): position, diameter, lowest and highest peak, in log m/z and ascending."""
    peaklist: list[Floats]
    clust_tree: ClustTree
    all_peaks: Floats
    """The distinct peak positions, ascending."""
    peak_gap: float
    """A peak counts for a site within half this distance. With `nclust`, the top merge made."""
    recluster: bool


def ppc_make_centroid_list(data: Data, user_parms: UserParms) -> CentroidFit:
    """Cluster the peak positions of all spectra into sites.

    Parameters
    ----------
    data : mapping
        Reads `peaklist`.
    user_parms : mapping
        Reads `peak_gap` (the widest site, in log m/z) or `nclust` (the number of sites), and
        `recluster`, which goes on to merge sites that are closer than `peak_gap`.

    Returns
    -------
    CentroidFit
        A site's position is the median of its distinct peak positions.

    Examples
    --------
    >>> data = {"peaklist": [[[7.0, 5], [8.0, 1]], [[7.5, 6]]]}
    >>> ppc_make_centroid_list(data, {"peak_gap": 0.5}).cent
    array([[7.25, 0.5 , 7.  , 7.5 ],
           [8.  , 0.  , 8.  , 8.  ]])
    """
    parms, peaklist = as_parms(user_parms), get_peaklist(data)
    positions = distinct_positions(peaklist)
    if len(positions) == 0:
        raise ValueError(
            "data['peaklist'] holds no peak at all; for raw spectra, lower 'span', 'stn' or "
            "'minht' in user_parms."
        )
    if parms.nclust is not None and parms.nclust > len(positions):
        raise ValueError(
            f"user_parms['nclust'] is {parms.nclust}, but the peaks have only {len(positions)} "
            "distinct positions; ask for fewer sites."
        )
    links, heights = merge_neighbours(positions)
    cent, peak_gap = cut_into_sites(positions, links, heights, parms)
    tree = ClustTree(merge_table(links), heights, np.arange(len(positions)))
    return CentroidFit(cent, peaklist, tree, positions, peak_gap, parms.recluster)


def get_sites(centroid_fit: Any) -> Floats:
    """The `cent` table of a caller's `centroid_fit`."""
    return get_array(centroid_fit, "cent", "centroid_fit", (None, 4))
