"""The background under a spectrum: Friedman's super smoother, R's `supsmu`."""

import numpy as np

from rbase_py.plumbing.arrays import ALL, Floats, Ints

# The variable span lies between these, which R holds in single precision.
_SPANS = np.array([0.05, 0.2, 0.5], dtype=np.float32).tolist()


class RunningLine:
    """Least-squares lines through a moving window. What depends on `x` alone is done once.

    `x` is ascending, and `span` is the window's share of the points.
    """

    def __init__(self, x: Floats, span: float) -> None:
        half = max(2, int(0.5 * span * len(x) + 0.5))
        self._size = min(2 * half + 1, len(x))
        self._starts = np.clip(np.arange(len(x)) - half, 0, len(x) - self._size)
        self._x = x - x.mean()  # Centred values lose less in the running sums.
        self._means = self._sums(self._x, self._starts) / self._size
        squares = self._sums(self._x**2, self._starts) - self._size * self._means**2
        # Where a window is too narrow to show a slope, the line is level.
        self._squares = np.where(squares > (1e-3 * _spread(x)) ** 2, squares, np.inf)
        self._groups = np.cumsum(np.diff(x, prepend=x[0]) > 0)

    def fit(self, y: Floats, at: Ints | slice = ALL) -> Floats:
        """The smoothed values at some of the points. Points with equal `x` share their mean."""
        if self._groups[-1] + 1 == len(y):
            return self._lines(y, at)
        totals = np.bincount(self._groups, self._lines(y, ALL))
        return (totals / np.bincount(self._groups))[self._groups[at]]

    def errors(self, y: Floats) -> Floats:
        """How far each point lies from the line through the rest of its window."""
        free = 1 - 1 / self._size - (self._x - self._means) ** 2 / self._squares
        return np.abs(y - self._lines(y, ALL)) / np.where(free > 0, free, np.inf)

    def _lines(self, y: Floats, at: Ints | slice) -> Floats:
        centre = y.mean()
        y = y - centre
        starts, means = self._starts[at], self._means[at]
        totals = self._sums(y, starts)
        slopes = (self._sums(self._x * y, starts) - means * totals) / self._squares[at]
        return centre + totals / self._size + slopes * (self._x[at] - means)

    def _sums(self, values: Floats, starts: Ints) -> Floats:
        running = np.append(0, np.cumsum(values))
        return running[starts + self._size] - running[starts]


class VariableSpan:
    """A blend of three running lines, which leans at each point to the one that predicts best."""

    def __init__(self, x: Floats) -> None:
        self._lines = [RunningLine(x, span) for span in _SPANS]

    def fit(self, y: Floats, at: Ints) -> Floats:
        """The smoothed values at some of the points."""
        narrow, middle, _ = self._lines
        best = np.argmin([middle.fit(line.errors(y)) for line in self._lines], axis=0)
        spans = middle.fit(np.take(_SPANS, best))
        weights = (np.interp(spans, _SPANS, corner) for corner in np.eye(3))
        blend = [weight * line.fit(y) for weight, line in zip(weights, self._lines, strict=True)]
        return narrow.fit(np.sum(blend, axis=0), at)


def smoother(x: Floats, span: float) -> RunningLine | VariableSpan:
    """The smoother for points at ascending `x`. As in R, a span of 0 asks for a variable one."""
    return RunningLine(x, span) if span else VariableSpan(x)


def _spread(x: Floats) -> float:
    """The distance between the quartiles, which move outwards until it is positive."""
    steps = np.arange(len(x) + 1)
    quarter = len(x) // 4
    widths = x.take(3 * quarter - 1 + steps, mode="clip") - x.take(quarter - 1 - steps, mode="clip")
    return float(widths[(widths > 0).argmax()]) or np.inf
