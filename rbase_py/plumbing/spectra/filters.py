"""Smoothing, baseline and drift of one raw spectrum. The first two have MALDIquant's numbers."""

import math
from functools import lru_cache

import numpy as np

from rbase_py.plumbing.arrays import Floats

_DEGREE = 3  # MALDIquant's default.
_STEPS_PER_PEAK = 4  # Shifts tried per peak width; a parabola finds the drift between them.


def smooth(y: Floats, half: int) -> Floats:
    """Savitzky and Golay (1964): a cubic through `half` points on either side, cut off at 0.

    Near the ends the window stops moving and keeps its size. SciPy's `savgol_filter` loses digits
    from windows of a few hundred points, and all of them at tens of thousands.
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
    baseline = y.copy()
    for reach in range(min(half, (len(y) - 1) // 2), 0, -1):
        inner = baseline[reach:-reach]
        np.minimum(inner, (baseline[: -2 * reach] + baseline[2 * reach :]) * 0.5, out=inner)
    return baseline


def area_weights(mz: Floats) -> Floats:
    """The trapezoid rule. Intensities times these weights sum to the total ion current."""
    return np.convolve(np.diff(mz), [0.5, 0.5])


@lru_cache(maxsize=8)
def _polynomials(size: int) -> Floats:
    """Points x terms: an orthonormal basis of the cubics on a window."""
    return np.linalg.qr(np.vander(np.linspace(-1, 1, size), _DEGREE + 1))[0]


class Aligner:
    """Cross-correlation with a reference in log m/z, where a stretch is a shift.

    `peak_width` is in m/z at the middle point of the grid, and `max_drift` is a share of m/z.
    """

    def __init__(self, mz: Floats, reference: Floats, peak_width: float, max_drift: float) -> None:
        span, width = math.log(mz[-1] / mz[0]), peak_width / mz[len(mz) // 2]
        self._mz, self._step = mz, max(width / _STEPS_PER_PEAK, span / (4 * len(mz)))
        self._nodes = mz[0] * np.exp(np.arange(0, span, self._step))
        self._lags = min(math.ceil(max_drift / self._step), len(self._nodes) // 4)
        inner = np.interp(self._nodes[self._lags : len(self._nodes) - self._lags], mz, reference)
        self._reference = inner - inner.mean()

    def align(self, y: Floats) -> Floats:
        """The spectrum without its drift, on the same grid. It stays as it is if no drift fits."""
        fits = np.correlate(np.interp(self._nodes, self._mz, y), self._reference)
        best = int(fits.argmax())
        if best in (0, len(fits) - 1) or fits[best] <= 0:
            return y
        left, top, right = fits[best - 1 : best + 2]
        vertex = (left - right) / (left - 2 * top + right) / 2  # Of the parabola through the three.
        drift = float(best - self._lags + vertex) * self._step
        return np.interp(self._mz * math.exp(drift), self._mz, y)
