"""Match each spectrum's peaks to the sites."""

import numpy as np

from ppc_py._kernels.nearest import Candidates
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.semantics.random import RandomStream
from rbase_py.semantics.record import Record


class PeakFit(Record):
    """Sites x spectra, from `ppc_predict_peaks`; one value per site from `ppc_predict_peaks1`."""

    ind: Bools
    """Whether the spectrum has a peak within `peak_gap / 2` of the site."""
    ht: Floats
    """The height of the nearest peak, however far; 0 if the spectrum has no peak at all."""


def match_sites(
    sites: Floats,
    peak_gap: float,
    grid: Candidates,
    peaklist: list[Floats],
    stream: RandomStream | None = None,
    r_quirks: bool = False,
) -> PeakFit:
    """Match checked peak matrices to site positions. With no stream, the first of a tie wins."""
    present = np.zeros((len(peaklist), len(sites)), dtype=bool)
    found = np.zeros(present.shape)
    sites, landed = np.ascontiguousarray(sites), np.empty(len(grid.positions))
    for spectrum, peaks in enumerate(peaklist):
        if len(peaks) == 0:
            continue
        positions, heights = peaks.T.copy()
        entries = grid.nearest(positions, stream, any_repeat=True)
        targets = grid.positions[entries]
        moves = np.abs(targets - positions) <= (np.inf if r_quirks else peak_gap / 2)
        entries = entries[moves]
        landed[entries] = heights[moves]  # Peaks on one entry all take the last one's height.
        positions[moves], heights[moves] = targets[moves], landed[entries]
        nearest = Candidates(positions).nearest(sites, stream)
        present[spectrum] = np.abs(positions[nearest] - sites) <= peak_gap / 2
        found[spectrum] = heights[nearest]
    return PeakFit(present.T, found.T)
