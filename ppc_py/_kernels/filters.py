"""Smoothing and the baseline of one raw spectrum, with the numbers of MALDIquant."""

from functools import lru_cache

import numpy as np

from rbase_py.plumbing.arrays import Floats

_DEGREE = 3


def smooth(y: Floats, half: int) -> Floats:
    """Savitzky and Golay (1964): a cubic through `half` points on either side, cut off at 0.

    Near the ends the window stops moving and keeps its size.
    """
    half = min(half, (len(y) - 1) // 2)
    size = 2 * half + 1
    if size <= _DEGREE + 1:  # The cubic would pass through every point.
        return y.copy()
    basis = _polynomials(size)
    smoothed = np.correlate(y, basis @ basis[half], "same")
    smoothed[:half] = basis[:half] @ (y[:size] @ basis)
    smoothed[-half:] = basis[-half:] @ (y[-size:] @ basis)
    return np.maximum(smoothed, 0, out=smoothed)


def snip(y: Floats, half: int) -> Floats:
    """The baseline by SNIP (Ryan et al. 1988), with a window that shrinks from `half` points."""
    baseline, scratch = y.copy(), np.empty(len(y))
    for reach in range(min(half, (len(y) - 1) // 2), 0, -1):
        inner = baseline[reach:-reach]
        means = np.add(baseline[: -2 * reach], baseline[2 * reach :], out=scratch[: len(inner)])
        means *= 0.5
        np.minimum(inner, means, out=inner)
    return baseline


def area_weights(mz: Floats) -> Floats:
    """The trapezoid rule. Intensities times these weights sum to the total ion current."""
    return np.convolve(np.diff(mz), [0.5, 0.5])


@lru_cache(maxsize=8)
def _polynomials(size: int) -> Floats:
    """Points x terms: an orthonormal basis of the cubics on a window."""
    return np.linalg.qr(np.vander(np.linspace(-1, 1, size), _DEGREE + 1))[0]
