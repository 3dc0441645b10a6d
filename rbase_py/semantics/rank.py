"""R's `rank`, for many rows at once."""

import numpy as np
from numpy.typing import DTypeLike

from rbase_py.plumbing.arrays import Bools, Floats, Ints, blocks


def rank_rows(values: Floats, dtype: DTypeLike = np.float64) -> Floats:
    """Rank each row from 1. Ties share their mean rank; a missing value stays missing.

    >>> rank_rows(np.array([[5.0, np.nan, 2.0, 5.0]]))
    array([[2.5, nan, 1. , 2.5]])
    """
    ranks = np.empty(values.shape, dtype)
    # Strided rows are copied in bands, at least a cache line at a time.
    for band in blocks(len(values), 2 * values.shape[1], least=16):
        gathered = np.ascontiguousarray(values[band])
        for rows in blocks(len(gathered), 2 * values.shape[1]):  # The values and their keys.
            _rank_block(gathered[rows], ranks[band][rows])
    return ranks


def _rank_block(values: Floats, out: Floats) -> None:
    gaps = np.isnan(values)
    order, follows = _rough_order(values, gaps)
    out.ravel()[order] = np.arange(1, values.shape[1] + 1, dtype=out.dtype)
    if follows.any():
        _rank_runs(values, order.ravel(), follows.ravel(), out)
    out[gaps] = np.nan


def _rough_order(values: Floats, gaps: Bools) -> tuple[Ints, Bools]:
    """Flat positions that sort each row by all but its last bits, and which tie the one before.

    This is a sort of packed keys: numpy sorts several times faster than it argsorts, so each
    position replaces its value's last bits. The floats are first mapped to integers in the same
    order, as in a radix sort of floats (Herf 2001, "Radix tricks").
    """
    n_rows, n = values.shape
    largest, low_bits = np.iinfo(np.int64).max, (1 << (n - 1).bit_length()) - 1
    keys = np.add(values, 0.0, dtype=np.float64).view(np.int64)  # Turns -0.0 into 0.0.
    keys ^= (keys >> 63) & largest  # Negative floats now order as integers do.
    keys[gaps] = largest
    keys &= ~low_bits
    keys |= np.arange(n)
    keys.sort(axis=1)
    follows = np.zeros(keys.shape, dtype=bool)
    follows[:, 1:] = (keys[:, 1:] ^ keys[:, :-1]).view(np.uint64) <= low_bits
    follows &= keys < largest - low_bits
    keys &= low_bits
    keys += n * np.arange(n_rows)[:, None]
    return keys, follows


def _rank_runs(values: Floats, order: Ints, follows: Bools, out: Floats) -> None:
    """Put each run of nearly equal values in its true order, and share ranks among equal ones."""
    places = np.flatnonzero(follows | np.roll(follows, -1))
    members, starts = order.take(places), ~follows.take(places)
    found = values.ravel().take(members)
    if ((found[1:] < found[:-1]) & ~starts[1:]).any():
        exact = np.lexsort((found, starts.cumsum()))
        members, found = members[exact], found[exact]
    starts[1:] |= found[1:] != found[:-1]
    first = np.flatnonzero(starts)
    sizes = np.diff(first, append=len(starts))
    shared = places.take(first) % values.shape[1] + (sizes + 1) / 2
    out.ravel()[members] = np.repeat(shared.astype(out.dtype), sizes)
