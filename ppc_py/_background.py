"""The background under a spectrum: Friedman's running-line smoother, R's `supsmu`."""

import numpy as np

from rbase_py.arrays import Floats, Ints


class RunningLine:
    """Least-squares lines through a moving window. What depends on `x` alone is done once.

    `x` is ascending, and `span` is the window's share of the points.
    """

    def __init__(self, x: Floats, span: float) -> None:
        half = max(2, int(0.5 * span * len(x) + 0.5))
        self.size = min(2 * half + 1, len(x))
        self.starts = np.clip(np.arange(len(x)) - half, 0, len(x) - self.size)
        # Centred values lose less in the running sums.
        self.x = x - x.mean()
        self.means = self._sums(self.x, self.starts) / self.size
        squares = self._sums(self.x**2, self.starts) - self.size * self.means**2
        # Where a window is too narrow to show a slope, the line is level.
        self.squares = np.where(squares > (1e-3 * _spread(x)) ** 2, squares, np.inf)
        self.groups = np.cumsum(np.diff(x, prepend=x[0]) > 0)

    def fit(self, y: Floats, at: Ints) -> Floats:
        """The smoothed values at some of the points. Points with equal `x` share their mean."""
        if self.groups[-1] + 1 == len(self.x):
            return self._lines(y, at)
        totals = np.bincount(self.groups, self._lines(y, np.arange(len(y))))
        return (totals / np.bincount(self.groups))[self.groups[at]]

    def _lines(self, y: Floats, at: Ints) -> Floats:
        centre = y.mean()
        y = y - centre
        starts, means = self.starts[at], self.means[at]
        totals = self._sums(y, starts)
        slopes = (self._sums(self.x * y, starts) - means * totals) / self.squares[at]
        return centre + totals / self.size + slopes * (self.x[at] - means)

    def _sums(self, values: Floats, starts: Ints) -> Floats:
        running = np.zeros(len(values) + 1)
        np.cumsum(values, out=running[1:])
        return running[starts + self.size] - running[starts]


def _spread(x: Floats) -> float:
    """The distance between the quartiles, which move outwards until it is positive."""
    steps = np.arange(len(x) + 1)
    quarter = len(x) // 4
    widths = x.take(3 * quarter - 1 + steps, mode="clip") - x.take(quarter - 1 - steps, mode="clip")
    return float(widths[(widths > 0).argmax()]) or np.inf
