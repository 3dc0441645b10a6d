"""Sums, means and standard deviations of rows, skipping gaps and as exact as R's.

R adds in extended precision. Its last bits decide whether an imputed mean ties with an observed
value and whether a standard deviation is zero, and they carry the signal in data far from zero.
"""

import numpy as np

from rbase_py.arrays import Floats, blocks


def row_sums(values: Floats) -> Floats:
    """The sum of each row's observed values; NaN for a row that has none."""
    coarse, fine, counts, _ = _split_sums(values)
    return np.where(counts > 0, coarse + fine, np.nan)


@np.errstate(all="ignore")
def row_means(values: Floats) -> Floats:
    """The mean of each row's observed values; NaN for a row that has none."""
    coarse, fine, counts, anchor = _split_sums(values)
    rough = coarse / counts + anchor - anchor
    return rough + (coarse - rough * counts + fine) / counts


@np.errstate(all="ignore")
def mean_sd(values: Floats) -> tuple[Floats, Floats]:
    """Each row's mean and sd. The sd is exactly 0 for equal values, and NaN for under two."""
    means, sds = row_means(values), np.empty(len(values))
    for rows in blocks(*values.shape):
        deviations = values[rows] - means[rows, None]
        df = np.maximum(_zero_gaps(deviations) - 1, 0)
        sds[rows] = np.sqrt(np.einsum("ij,ij->i", deviations, deviations) / df)
    return means, sds


@np.errstate(all="ignore")
def _split_sums(values: Floats) -> Floats:
    """Add each row in two parts: leading bits, whose sum is exact, and the small remainders.

    Adding and subtracting `anchor` rounds a value to a grid on which no partial sum is rounded.
    """
    coarse, fine, counts, anchor = out = np.empty((4, len(values)))
    ones = np.ones(values.shape[1])
    for rows in blocks(*values.shape):
        block = values[rows].copy(order="K")
        counts[rows] = _zero_gaps(block)
        leading = np.abs(block)
        anchor[rows] = np.ldexp(6.0, np.frexp(leading @ ones)[1])
        np.add(block, anchor[rows, None], out=leading)
        leading -= anchor[rows, None]
        block -= leading
        coarse[rows], fine[rows] = leading @ ones, block @ ones
    return out


def _zero_gaps(block: Floats) -> Floats:
    """Put 0 in each gap, and count each row's other values."""
    gaps = np.isnan(block)
    if not gaps.any():
        return np.full(len(block), float(block.shape[1]))
    np.copyto(block, 0.0, where=gaps)
    return block.shape[1] - gaps @ np.ones(block.shape[1])
