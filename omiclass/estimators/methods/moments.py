"""Class means and variances of every feature, for every inner fold, from one pass."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from lps_py._for_omiclass import Moments
from omiclass.estimators.steps.training import Training
from omiclass.samples import Samples
from rbase_py.arrays import Floats, Ints


class Spread(NamedTuple):
    """Some samples' number, and each feature's mean and sum of squared deviations."""

    n: int
    means: Floats
    squares: Floats


class Spreads:
    """The spread of every feature in each class and fold. Means are measured from `origin`."""

    def __init__(self, training: Training, standardize: bool = False) -> None:
        cells, width = training.cells()
        self.origin, spreads = _by_cell(training.samples, cells, len(training.classes) * width)
        self._by_class = [spreads[at : at + width] for at in range(0, len(spreads), width)]
        self.scaling: Floats | None = None
        if standardize:
            count, centre, squares = pool(spreads)
            sds = np.sqrt(squares / (count - 1))
            self.scaling = np.array([self.origin + centre, sds])
            self.origin, sds = np.zeros(len(sds)), np.where(sds > 0, sds, 1)
            for cell in spreads:
                np.divide(cell.means - centre, sds, out=cell.means)
                np.divide(cell.squares, sds**2, out=cell.squares)

    def classes(self, without: int | None = None) -> list[Spread]:
        """Each class's spread, without the samples of one fold."""
        return [
            pool(cell for fold, cell in enumerate(cells) if fold != without)
            for cells in self._by_class
        ]

    def against_rest(self, without: int | None = None) -> Iterator[Moments]:
        """Each class and the others, as test and reference group. Of two, only the second."""
        classes = self.classes(without)
        if len(classes) == 2:
            yield _moments(self.origin, classes[1], classes[0])
            return
        before = nothing = Spread(0, self.origin, self.origin)
        after = list(accumulate(reversed(classes[1:]), _merge, initial=nothing))
        for own in classes:
            yield _moments(self.origin, own, _merge(before, after.pop()))
            before = _merge(before, own)


def _by_cell(samples: Samples, cells: Ints, n_cells: int) -> tuple[Floats, list[Spread]]:
    """Summarise each cell's samples. Means are measured from the first sample, also returned."""
    order = np.argsort(cells, kind="stable")
    counts = np.bincount(cells, minlength=n_cells)
    starts = np.r_[0, counts.cumsum()]
    firsts, sums, squares = np.zeros((3, n_cells, len(samples.columns)))
    for rows, columns, block in samples.tiles(order):
        edges = np.unique(starts.clip(rows.start, rows.stop))
        for start, stop in pairwise(edges.tolist()):
            cell, run = cells[order[start]], block[start - rows.start : stop - rows.start]
            if start == starts[cell]:
                firsts[cell, columns] = run[0]
            # Measuring from one of the cell's own values keeps a constant's variance at exactly 0.
            run = run - firsts[cell, columns]
            sums[cell, columns] += np.ones(len(run)) @ run
            squares[cell, columns] += np.einsum("ij,ij->j", run, run)
    origin = firsts[cells[0]].copy()
    for count, first, total, square in zip(counts, firsts, sums, squares, strict=True):
        square -= total**2 / max(count, 1)
        total /= max(count, 1)
        total += first - origin
    return origin, list(map(Spread, counts.tolist(), sums, np.maximum(squares, 0, out=squares)))


def pool(spreads: Iterable[Spread]) -> Spread:
    """The spread of all these samples together."""
    return reduce(_merge, spreads)


def _merge(a: Spread, b: Spread) -> Spread:
    """The pairwise update of Chan, Golub and LeVeque (1983), in which nothing cancels."""
    if not (a.n and b.n):
        return a if a.n else b
    count, gap = a.n + b.n, b.means - a.means
    squares = a.squares + b.squares + gap**2 * (a.n * b.n / count)
    return Spread(count, a.means + gap * (b.n / count), squares)


def _moments(origin: Floats, test: Spread, ref: Spread) -> Moments:
    counts = np.repeat(np.c_[[test.n, ref.n]].astype(float), len(origin), axis=1)
    variances = np.array([one.squares / max(one.n - 1, 1) for one in (test, ref)])
    return Moments(counts, origin, np.array([test.means, ref.means]), variances)
