"""Find the exact ties that R finds, and choose among them as its `sample` does."""

import math
from typing import NamedTuple

import numpy as np

from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.semantics.random import RandomStream


class LikeR(NamedTuple):
    """How closely a step follows R."""

    stream: RandomStream | None
    """For R's draws. With None the first of a tie wins, so no spectrum's result rests on others."""
    quirks: bool = False
    """Whether R's wrong numbers are wanted too."""
    all_heights: bool = False
    """Whether the user sees `ht` also where there is no peak, as it may differ in R (PPC-4)."""


NO_DRAWS = LikeR(None)


def pick_tied(best: Bools, stream: RandomStream | None) -> Ints:
    """One true column of each row, drawn row by row where there are several; else the first."""
    chosen = best.argmax(axis=1)
    if stream is not None:
        counts = np.count_nonzero(best, axis=1)
        rows = np.flatnonzero(counts > 1)
        counts = counts[rows]
        columns = np.flatnonzero(best[rows]) % best.shape[1]
        chosen[rows] = columns[counts.cumsum() - counts + stream.indices(counts.tolist())]
    return chosen


def log(values: Floats) -> Floats:
    """The C library's logarithm of positive numbers.

    numpy has its own for some processors. It differs in the last bit for up to one value in 300,
    which is enough to break a tie that R finds.
    """
    logs = np.fromiter(map(math.log, values.ravel().tolist()), np.float64, values.size)
    return logs.reshape(values.shape)
