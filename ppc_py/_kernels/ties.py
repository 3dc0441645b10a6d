"""Choose among exact ties as R's `sample` does."""

import numpy as np

from rbase_py.plumbing.arrays import Bools, Ints
from rbase_py.semantics.random import RandomStream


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
