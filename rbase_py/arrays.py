"""Array types, and the blocks in which large arrays are worked through."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


def blocks(n_rows: int, row_size: int, cells: int = 1 << 16) -> Iterator[slice]:
    """Split rows into runs of about `cells` values. The default stays in the processor's cache."""
    step = max(1, cells // max(1, row_size))
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))
