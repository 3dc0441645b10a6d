"""Cluster the peaks of all spectra into common sites, by merging neighbours on a line."""

import heapq
import math
from typing import Any

import numpy as np

from ppc_py._data import Data, get_array, get_peaklist
from ppc_py._parms import Parms, UserParms, as_parms
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.semantics.record import Record
from rbase_py.semantics.sums import exact_mean

_FEW_LINKS = 50  # Below this number, or 1 in this many, links are faster merged one by one.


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
            "No spectrum has a peak. Lower 'span', 'stn' or 'minht' among the settings, or "
            "if the files are peak lists, say so with peaks=True."
        )
    if parms.nclust is not None and parms.nclust > len(positions):
        raise ValueError(
            f"user_parms['nclust'] is {parms.nclust}, but the peaks have only {len(positions)} "
            "distinct positions; ask for fewer sites."
        )
    links, heights = merge_neighbours(positions)
    cent, peak_gap = cut_into_sites(positions, links, heights, parms)
    tree = ClustTree(_merge_table(links), heights, np.arange(len(positions)))
    return CentroidFit(cent, peaklist, tree, positions, peak_gap, parms.recluster)


def get_sites(centroid_fit: Any) -> Floats:
    """The `cent` table of a caller's `centroid_fit`."""
    return get_array(centroid_fit, "cent", "centroid_fit", (None, 4))


def distinct_positions(peaklist: list[Floats]) -> Floats:
    """The positions that have a peak in any spectrum, ascending."""
    return np.unique(np.concatenate([peaks[:, 0] for peaks in peaklist]))


def merge_neighbours(positions: Floats) -> tuple[Ints, Floats]:
    """The links in the order of their merging, and their heights. Link i joins i and i + 1.

    The shortest link goes first, the leftmost on ties, and adds its length to the links on either
    side. That is an upper bound on complete linkage (PPC-1).
    """
    lengths = np.diff(positions)
    heights, links = np.empty(len(lengths)), np.arange(len(lengths))
    # A link that is shorter than its neighbours goes before them, so all such links can go at once.
    # The order of the additions is no matter: they are exact for sums below the lowest position.
    while len(links) > _FEW_LINKS:
        padded = np.concatenate([[np.inf], lengths, [np.inf]])
        merged = (lengths < padded[:-2]) & (lengths <= padded[2:])
        if np.count_nonzero(merged) < len(links) / _FEW_LINKS:
            break  # As on a grid, where they shrink in turn.
        heights[links[merged]] = lengths[merged]
        added = np.where(merged, lengths, 0)
        lengths[1:] += added[:-1]
        lengths[:-1] += added[1:]
        links, lengths = links[~merged], lengths[~merged]
    heights[links] = _merge_in_turn(lengths)
    order = heights.argsort(kind="stable")
    return order, heights[order]


def cut_into_sites(
    positions: Floats, links: Ints, heights: Floats, parms: Parms
) -> tuple[Floats, float]:
    """The `cent` table and the `peak_gap` that goes with it."""
    if parms.nclust is None:
        peak_gap, merged = parms.peak_gap, int((heights <= parms.peak_gap).sum())
    else:
        merged = max(len(positions) - parms.nclust, 0)
        peak_gap = float(heights[merged - 1]) if merged else 0.0
    first, last = _clusters(links, merged)
    centres = (positions[(first + last) // 2] + positions[(first + last + 1) // 2]) / 2
    low, high = positions[first], positions[last]
    while parms.recluster and parms.nclust is None and (np.diff(centres) < peak_gap).any():
        links, heights = merge_neighbours(centres)
        first, last = _clusters(links, int((heights <= peak_gap).sum()))
        members, centres, low, high = centres, centres[first], low[first], high[last]
        for site in np.flatnonzero(first < last):
            centres[site] = exact_mean(members[first[site] : last[site] + 1])
    return np.column_stack([centres, high - low, low, high]), peak_gap


def _merge_in_turn(gaps: Floats) -> list[float]:
    """The length that each link has when its turn comes."""
    count = len(gaps)
    # Both ends point at a spare last item, which is never merged.
    lengths = [*gaps.tolist(), math.inf]
    before, after = [count, *range(count)], [*range(1, count + 1), count]
    queue = list(zip(lengths[:count], range(count), strict=True))
    heapq.heapify(queue)
    while queue:
        length, link = queue[0]
        if length < lengths[link]:  # Links only grow, so a stale entry can wait until it is first.
            heapq.heapreplace(queue, (lengths[link], link))
            continue
        heapq.heappop(queue)
        left, right = before[link], after[link]
        lengths[left] += length
        lengths[right] += length
        after[left], before[right] = right, left
    return lengths[:count]


def _clusters(links: Ints, merged: int) -> tuple[Ints, Ints]:
    """The first and last member of each cluster, once so many links are merged."""
    last = np.append(np.sort(links[merged:]), len(links))
    return np.append(0, last[:-1] + 1), last


def _merge_table(links: Ints) -> Ints:
    """`ClustTree.merge`."""
    count = len(links) + 1
    # Each cluster is known at its two ends, by its number and by where its other end is.
    number, other_end, rows = list(range(count)), list(range(count)), []
    for step, link in enumerate(links.tolist(), count):
        rows += number[link : link + 2]
        first, last = other_end[link], other_end[link + 1]
        number[first] = number[last] = step
        other_end[first], other_end[last] = last, first
    return np.array(rows, dtype=np.intp).reshape(-1, 2)
