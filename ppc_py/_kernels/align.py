"""Undo a drift of the mass calibration: one stretch of the m/z axis per spectrum."""

import math

import numpy as np

from rbase_py.plumbing.arrays import Floats

_STEPS_PER_PEAK = 4


class Aligner:
    """Cross-correlation with a reference in log m/z, where a stretch is a shift.

    `peak_width` and `max_drift` are shares of m/z.
    """

    def __init__(self, mz: Floats, reference: Floats, peak_width: float, max_drift: float) -> None:
        span = math.log(mz[-1] / mz[0])
        self._mz, self._step = mz, max(peak_width / _STEPS_PER_PEAK, span / (4 * len(mz)))
        self._nodes = mz[0] * np.exp(np.arange(0, span, self._step))
        self._lags = min(math.ceil(max_drift / self._step), len(self._nodes) // 4)
        inner = np.interp(self._nodes[self._lags : len(self._nodes) - self._lags], mz, reference)
        self._reference = inner - inner.mean()

    def drift(self, y: Floats) -> float:
        """The log of the factor by which the spectrum's m/z are too high; 0 if none fits."""
        fits = np.correlate(np.interp(self._nodes, self._mz, y), self._reference)
        best = int(fits.argmax())
        if best in (0, len(fits) - 1) or fits[best] <= 0:
            return 0.0
        left, top, right = fits[best - 1 : best + 2]
        vertex = (left - right) / (left - 2 * top + right) / 2  # Of the parabola through the three.
        return float(best - self._lags + vertex) * self._step

    def align(self, y: Floats) -> Floats:
        """The spectrum without its drift, on the same grid."""
        drift = self.drift(y)
        return np.interp(self._mz * math.exp(drift), self._mz, y) if drift else y
