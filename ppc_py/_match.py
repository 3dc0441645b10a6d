"""Match each spectrum's peaks to the sites."""

from typing import Any

import numpy as np

from ppc_py._data import Data, as_logmz, as_peaks, get_array, get_logmz, get_peaklist
from ppc_py._nearest import Candidates
from ppc_py._sites import get_sites
from ppc_py._ties import NO_DRAWS, LikeR
from rbase_py.plumbing.arguments import as_number
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.plumbing.matrix import as_matrix, require_finite
from rbase_py.semantics.random import Seed, as_stream
from rbase_py.semantics.record import Record, get_field
from rbase_py.semantics.session import r_function, session_is_unknown, warn_of_quirk


class PeakFit(Record):
    """Sites x spectra, from `ppc_predict_peaks`; one value per site from `ppc_predict_peaks1`."""

    ind: Bools
    """Whether the spectrum has a peak within `peak_gap / 2` of the site."""
    ht: Floats
    """The height of the nearest peak, however far; 0 if the spectrum has no peak at all."""


def match_sites(
    sites: Floats, peak_gap: float, grid: Candidates, peaklist: list[Floats], how: LikeR = NO_DRAWS
) -> PeakFit:
    """Match checked peak matrices to site positions."""
    present = np.zeros((len(peaklist), len(sites)), dtype=bool)
    found = np.zeros(present.shape)
    sites, landed = np.ascontiguousarray(sites), np.empty(len(grid.positions))
    strays = []
    for spectrum, peaks in enumerate(peaklist):
        if len(peaks) == 0:
            continue
        positions, heights = peaks.T.copy()
        entries = grid.nearest(positions, how.stream, any_repeat=True)
        targets = grid.positions[entries]
        moves = np.abs(targets - positions) <= (np.inf if how.quirks else peak_gap / 2)
        if not moves.all():
            strays.append(peaks)
        entries = entries[moves]
        landed[entries] = heights[moves]  # Peaks on one entry all take the last one's height.
        positions[moves], heights[moves] = targets[moves], landed[entries]
        nearest = Candidates(positions).nearest(sites, how.stream)
        present[spectrum] = np.abs(positions[nearest] - sites) <= peak_gap / 2
        found[spectrum] = heights[nearest]
    if strays and how.stream is not None and session_is_unknown():
        ours = match_sites(sites, peak_gap, grid, strays)
        theirs = match_sites(sites, peak_gap, grid, strays, LikeR(None, quirks=True))
        if ((ours.ind != theirs.ind) | (ours.ht != theirs.ht) & (ours.ind | how.all_heights)).any():
            warn_of_quirk("PPC-4", "R would move peaks that are far from any logmz onto one.")
    return PeakFit(present.T, found.T)


@r_function
def ppc_predict_peaks(
    centroid_fit: Any, data: Data, *, seed: Seed = None, r_quirks: bool = False
) -> PeakFit:
    """Find which sites each spectrum has a peak at, and how high it is.

    Each peak first moves to the nearest entry of `logmz`. Each site then takes its nearest peak.

    Parameters
    ----------
    centroid_fit : CentroidFit
    data : mapping
        Reads `peaklist`, and `logmz` or `mz`.
    seed : int or RandomStream, optional
        Breaks ties in distance, as R does after `set.seed(seed)`.
    r_quirks : bool, default False
        Move peaks to `logmz` over any distance, as R does, which makes up peaks at sites that have
        none (PPC-4). By default, a peak further than `peak_gap / 2` from it stays where it is.

    Returns
    -------
    PeakFit
        `ind` and `ht`, each of shape (n_sites, n_spectra).

    Examples
    --------
    >>> from ppc_py import ppc_make_centroid_list
    >>> data = {"peaklist": [[[7, 5], [8, 1]], [[7, 6]]]}
    >>> ppc_predict_peaks(ppc_make_centroid_list(data, {}), data).ind
    array([[ True,  True],
           [ True, False]])
    """
    peaklist, how = get_peaklist(data), LikeR(as_stream(seed), r_quirks, all_heights=True)
    return match_fit(centroid_fit, get_logmz(data), peaklist, how)


@r_function
def ppc_predict_peaks1(
    centroid_fit: Any, logmz: Any, peaklist_new: Any, *, seed: Seed = None, r_quirks: bool = False
) -> PeakFit:
    """Find which sites one spectrum has a peak at, and how high it is.

    Parameters
    ----------
    centroid_fit : CentroidFit
    logmz : array-like
        `data["logmz"]` of the training spectra.
    peaklist_new : array-like of shape (n_peaks, 2)
        Log m/z and height.
    seed, r_quirks
        As in `ppc_predict_peaks`.

    Returns
    -------
    PeakFit
        `ind` and `ht`, each of shape (n_sites,).

    Examples
    --------
    >>> from ppc_py import ppc_make_centroid_list
    >>> sites = ppc_make_centroid_list({"peaklist": [[[7, 5], [8, 1]]]}, {})
    >>> ppc_predict_peaks1(sites, [7, 8], [[8.001, 3]]).ind
    array([False,  True])
    """
    data = {"peaklist": [as_peaks(peaklist_new, "peaklist_new")], "logmz": as_logmz(logmz, "logmz")}
    fit = ppc_predict_peaks(centroid_fit, data, seed=seed, r_quirks=r_quirks)
    return PeakFit(fit.ind[:, 0], fit.ht[:, 0])


def get_heights(peak_fit: Any, n_sites: int) -> Floats:
    """Sites x spectra from a caller's `peak_fit`: the peak's height, or 0 where there is none."""
    ht = get_array(peak_fit, "ht", "peak_fit", (n_sites, None))
    heights = np.where(get_array(peak_fit, "ind", "peak_fit", ht.shape), ht, 0.0)
    require_finite(as_matrix(heights, "peak_fit['ht']"), "peak_fit['ht']")
    return heights


def match_fit(centroid_fit: Any, logmz: Floats, peaklist: list[Floats], how: LikeR) -> PeakFit:
    """`match_sites` for a caller's `centroid_fit`."""
    sites = get_sites(centroid_fit)[:, 0]
    peak_gap = get_field(centroid_fit, "peak_gap", "centroid_fit")
    peak_gap = as_number(peak_gap, "centroid_fit['peak_gap']", 0)
    return match_sites(sites, peak_gap, Candidates(logmz), peaklist, how)
