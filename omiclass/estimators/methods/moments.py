"""Class means and variances of every feature, for every inner fold, mostly from one pass."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from lps_py._for_omiclass import Moments
from omiclass.core.samples import Samples
from omiclass.estimators.steps.training import Training
from rbase_py.plumbing.arrays import Floats, Ints


class Spread(NamedTuple):
    """Some samples' number, and each feature's mean and sum of squared deviations."""

    n: int
    means: Floats
    squares: Floats


class Spreads:
    """The spread of every feature in each class and fold. Means are measured from `origin`."""

    def __init__(self, training: Training, standardize: bool = False) -> None:
        self._training = training
        self.origin = self._first = training.samples.read(slice(1))[0].copy()
        cells, width = training.cells()
        self._by_class: list[list[Spread]] = []
        if width > 1:
            spreads = _by_cell(training.samples, cells, len(training.classes) * width, self._first)
            self._by_class = [spreads[at : at + width] for at in range(0, len(spreads), width)]
        self.scaling: Floats | None = None
        if standardize:
            self._overall = count, centre, squares = pool(self.classes())
            self.scaling = np.array([self.origin + centre, np.sqrt(squares / (count - 1))])
            self.origin = np.zeros(len(centre))

    def classes(self, without: int | None = None) -> list[Spread]:
        """Each class's spread, without the samples of one fold."""
        spreads = [
            pool(cell for fold, cell in enumerate(cells) if fold != without)
            for cells in self._by_class
        ] or self._read(without)
        if self.scaling is None:
            return spreads
        centre, sds = self._overall.means, np.where(self.scaling[1] > 0, self.scaling[1], 1)
        return [
            Spread(n, (means - centre) / sds, squares / sds**2) for n, means, squares in spreads
        ]

    def _read(self, without: int | None) -> list[Spread]:
        training = self._training
        codes = training.codes
        cells = codes if without is None else np.where(training.folds == without, -1, codes)
        return _by_cell(training.samples, cells, len(training.classes), self._first)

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


def _by_cell(samples: Samples, cells: Ints, n_cells: int, origin: Floats) -> list[Spread]:
    """Summarise each cell's samples, with means measured from `origin`. Cell -1 is left out."""
    order = np.argsort(cells, kind="stable")[np.count_nonzero(cells < 0) :]
    counts = np.bincount(cells[order], minlength=n_cells)
    starts = np.r_[0, counts.cumsum()]
    firsts, sums, squares = (np.zeros((n_cells, len(origin))) for _ in range(3))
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
    for count, first, total, square in zip(counts, firsts, sums, squares, strict=True):
        square -= total**2 / max(count, 1)
        total /= max(count, 1)
        total += first - origin
    return list(map(Spread, counts.tolist(), sums, np.maximum(squares, 0, out=squares)))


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
