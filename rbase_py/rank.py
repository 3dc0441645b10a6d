"""R's `rank`, for many rows at once."""

import numpy as np
from numpy.typing import DTypeLike

from rbase_py.arrays import Floats, blocks


def rank_rows(values: Floats, dtype: DTypeLike = np.float64) -> Floats:
    """Rank each row from 1. Ties share their mean rank; a missing value stays missing.

    >>> rank_rows(np.array([[5.0, np.nan, 2.0, 5.0]]))
    array([[2.5, nan, 1. , 2.5]])
    """
    ranks = np.empty(values.shape, dtype)
    for rows in blocks(*values.shape):
        _rank_block(np.ascontiguousarray(values[rows]), ranks[rows])
    return ranks


def _rank_block(values: Floats, out: Floats) -> None:
    n_rows, n = values.shape
    order = values.argsort(axis=1)
    order += n * np.arange(n_rows)[:, None]
    ordered = values.ravel().take(order)
    starts = np.ones(values.shape, dtype=bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=starts[:, 1:])
    if starts.all():
        out.ravel()[order] = np.arange(1.0, n + 1)
    else:
        first = np.flatnonzero(starts)
        sizes = np.diff(first, append=starts.size)
        out.ravel()[order.ravel()] = np.repeat(first % n + (sizes + 1) / 2, sizes)
    if np.isnan(ordered[:, -1]).any():
        out[np.isnan(values)] = np.nan
