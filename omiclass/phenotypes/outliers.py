"""Keep noisy samples from taking a cluster: shrink the mild ones, and set the rest aside."""

from typing import NamedTuple

import numpy as np

from omiclass.phenotypes.prepare import Singles
from rbase_py.plumbing.arrays import Bools, Ints, blocks, runs
from rbase_py.plumbing.messages import progress

_GENES_AT_ONCE = 4096


class Isolation(NamedTuple):
    """How each sample stands to its neighbours."""

    shrinkage: Singles
    """The factor that draws it towards the centre."""
    outlier: Bools
    stand_in: Ints
    """Whose cluster it takes: its own, or for an outlier that of the nearest ordinary sample."""


def measure_isolation(values: Singles, blank: Bools) -> Isolation:
    """A noisy sample lies far out alone, whereas a distinct class lies far out together.

    The `blank` samples are like each other, and outliers all the same.
    """
    n, p = values.shape
    gram = np.zeros((n, n), dtype=values.dtype)
    for genes in progress(list(runs(p, _GENES_AT_ONCE)), "Distances"):
        gram += values[:, genes] @ values[:, genes].T
    lengths = gram.diagonal().copy()
    squares = np.empty((n, 3), dtype=gram.dtype)
    for rows in blocks(n, n):
        squares[rows] = np.partition(lengths - 2 * gram[rows], 2)[:, :3]
    _, nearest, second = np.sqrt((np.sort(squares) + lengths[:, None]).clip(0)).T
    # Among few features, or replicates, neighbours are so close that the cohort's size must count.
    usual, radius = np.median(second[~blank]), np.sqrt(np.median(lengths[~blank & (lengths > 0)]))
    outlier = blank | (nearest > max(2 * usual, 1.5 * radius))
    stand_in = np.arange(n)
    stand_in[outlier] = np.where(outlier, np.inf, lengths - 2 * gram[outlier]).argmin(axis=1)
    allowed = max(usual, radius)
    return Isolation(allowed / np.maximum(second, allowed), outlier, stand_in)
