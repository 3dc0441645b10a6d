"""Peaks: local maxima that stand above the background."""

import numpy as np

from ppc_py._kernels.background import smoother
from ppc_py._parms import Parms
from rbase_py.plumbing.arrays import Bools, Floats, blocks


def find_peaks(mz: Floats, logmz: Floats, xtr: Floats, parms: Parms) -> list[Floats]:
    """One peak matrix per column of `xtr`, with the peaks in the order of the rows."""
    order = mz.argsort(kind="stable")
    ascending = (np.diff(order) == 1).all()
    mz = mz[order]
    line = smoother(mz, parms.smoothing_span)
    peaklist = []
    for columns in blocks(xtr.shape[1], len(mz), least=16):
        block = xtr[:, columns] if ascending else xtr[order, columns]
        for heights in np.ascontiguousarray(block.T):
            at = np.flatnonzero(local_maxima(heights, parms.span))
            at = at[heights[at] > parms.minht]
            if len(at) and np.isnan(heights.min()):
                seen = np.flatnonzero(~np.isnan(heights))
                own_line = smoother(mz[seen], parms.smoothing_span)
                background = own_line.fit(heights[seen], seen.searchsorted(at))
            else:
                background = line.fit(heights, at)
            # Counts can equal their background exactly, and rounding must not make that a peak.
            rounding = 1e-11 * np.abs(heights[at]).max(initial=0)
            at = at[heights[at] > parms.stn * background + rounding]
            at = at[order[at].argsort()]
            peaklist.append(np.column_stack([logmz[order[at]], heights[at]]))
    return peaklist


def local_maxima(x: Floats, span: float) -> Bools:
    half = int(span if span > 1 else len(x) * span) // 2
    found = np.zeros(len(x), dtype=bool)
    if 0 < 2 * half < len(x):
        # highest[i] is the maximum of x[i : i + width], and the width doubles at each pass.
        highest, width = x, 1
        while width < half:
            step = min(width, half - width)
            highest, width = np.maximum(highest[:-step], highest[step:]), width + step
        found[half:-half] = x[half:-half] > np.maximum(highest[: -half - 1], highest[half + 1 :])
    return found
