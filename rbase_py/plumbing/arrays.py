"""Array types, and the blocks in which large arrays are worked through.

A block has one of two sizes. Work that passes over the same values several times takes `CACHE`
values, so that they stay in the processor's cache. Work with a high cost per call, such as a
matrix product or a read from disk, takes `BULK` values, which only bounds the memory.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

ALL = slice(None)
"""The index that takes a whole axis, as it is."""

CACHE = 1 << 16  # 512 KiB of float64.
BULK = 1 << 21  # 16 MiB.


def blocks(n_rows: int, row_size: int, cells: int = CACHE, *, least: int = 1) -> Iterator[slice]:
    """Split rows into blocks of about `cells` values, and of `least` rows or more but the last."""
    return runs(n_rows, max(least, cells // max(1, row_size)))


def runs(n: int, length: int) -> Iterator[slice]:
    """Split `n` items into runs of a length that the method itself sets."""
    step = max(1, length)
    return (slice(start, min(start + step, n)) for start in range(0, n, step))


def take_columns(values: Floats, columns: Ints) -> Floats:
    """As `values[:, columns]`, in C order. Each memory order has its own fast way."""
    if values.flags.c_contiguous:
        return values.take(columns, axis=1)
    return np.ascontiguousarray(values[:, columns])
