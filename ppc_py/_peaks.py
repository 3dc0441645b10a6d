"""Find the peaks of raw spectra: local maxima that stand above the background."""

from typing import Any

import numpy as np

from ppc_py._background import smoother
from ppc_py._data import Data, as_vector, get_spectra, require_positive_mz
from ppc_py._parms import UserParms, as_parms, as_span
from rbase_py.plumbing.arrays import Bools, Floats


def ppc_peaks(x: Any, span: float) -> Bools:
    """Mark the points that are higher than all others in a window centred on them.

    Parameters
    ----------
    x : array-like of shape (n_points,)
    span : float
        The window's width: a share of the points, up to 1, or a number of points, 3 or more.
        An even width is raised by one.

    Returns
    -------
    bool array of shape (n_points,)
        False on plateaus, and within half a window of either end or of a missing value.

    Examples
    --------
    >>> ppc_peaks([1, 2, 9, 2, 1, 0], 3)
    array([False, False,  True, False, False, False])
    """
    return local_maxima(as_vector(x, "x", finite=False), as_span(span, "span"))


def ppc_make_peaklist(data: Data, user_parms: UserParms) -> list[Floats]:
    """Find the peaks of each spectrum: local maxima that stand above the background.

    Parameters
    ----------
    data : mapping
        `xtr` (points x spectra), and `mz` or `logmz`. Missing intensities are left out of the
        background, and no peak lies within half a window of one.
    user_parms : mapping
        Reads `span` (see `ppc_peaks`), `smoothing_span`, `stn` and `minht`.

    Returns
    -------
    list of arrays of shape (n_peaks, 2)
        Log m/z and height, one matrix per spectrum. Store the list as `data["peaklist"]`.

    Examples
    --------
    >>> data = {"logmz": [1, 2, 3, 4, 5, 6], "xtr": [1, 2, 9, 2, 1, 0]}
    >>> ppc_make_peaklist(data, {"span": 3})
    [array([[3., 9.]])]
    """
    parms = as_parms(user_parms)
    mz, logmz, xtr = get_spectra(data)
    logmz, order = require_positive_mz(logmz), mz.argsort(kind="stable")
    mz = mz[order]
    line = smoother(mz, parms.smoothing_span)
    peaklist = []
    for spectrum in xtr.T:
        heights = spectrum[order]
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
    """`ppc_peaks` on checked input."""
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
