"""Sums, means and standard deviations of rows, skipping gaps and as exact as R's.

R adds in extended precision. Its last bits decide whether an imputed mean ties with an observed
value and on which side of a quantile a value falls, and they carry the signal in data far from
zero. Here each sum has two parts: the terms' leading bits, on a grid so coarse that adding them
rounds nothing, and their small remainders. Unlike in `rbase_py.sums`, each row has a grid of its
own, as features differ in scale.
"""

import numpy as np

from rbase_py.arrays import Floats, blocks
from rbase_py.sums import divide_parts


def row_sums(values: Floats) -> Floats:
    """The sum of each row's observed values; NaN for a row that has none."""
    coarse, fine, counts = _split_sums(values)
    return np.where(counts > 0, coarse + fine, np.nan)


@np.errstate(all="ignore")
def row_means(values: Floats) -> Floats:
    """The mean of each row's observed values; NaN for a row that has none."""
    return divide_parts(*_split_sums(values))


def mean_sd(values: Floats) -> tuple[Floats, Floats]:
    """Each row's mean and sd. The sd is exactly 0 for equal values, and NaN for under two."""
    means, variances = mean_variance(values)
    return means, np.sqrt(variances)


@np.errstate(all="ignore")
def mean_variance(values: Floats) -> tuple[Floats, Floats]:
    """As `mean_sd`, before the square root."""
    coarse, fine, counts = _split_sums(values)
    means = divide_parts(coarse, fine, counts)
    for rows in blocks(*values.shape):
        block, mean = values[rows], means[rows, None]
        if counts[rows].min() < block.shape[1]:
            block = np.where(np.isnan(block), mean, block)
        rest = block - mean
        size = np.sqrt(_dot(rest, rest))[:, None]
        # The mean is split on the same grid, so that the deviations themselves are not rounded.
        leading, centre = _leading(rest, size, 24), _leading(mean, size, 24)
        np.subtract(block, leading + centre, out=rest)
        rest -= mean - centre
        coarse[rows] = _dot(leading, leading)
        fine[rows] = 2 * _dot(leading, rest) + _dot(rest, rest)
    return means, divide_parts(coarse, fine, np.maximum(counts - 1, 0))


@np.errstate(all="ignore")
def _split_sums(values: Floats) -> Floats:
    """Three rows: the two parts of each sum, and the number of terms."""
    coarse, fine, counts = out = np.empty((3, len(values)))
    ones = np.ones(values.shape[1])
    counts[:] = len(ones)
    for rows in blocks(*values.shape):
        block = values[rows]
        size = np.abs(block) @ ones
        if np.isnan(size).any():
            gaps = np.isnan(block)
            counts[rows] -= gaps @ ones
            block = np.where(gaps, 0.0, block)
            size = np.abs(block) @ ones
        part = _leading(block, size[:, None], 50)
        coarse[rows] = part @ ones
        fine[rows] = np.subtract(block, part, out=part) @ ones
    return out


def _leading(values: Floats, size: Floats, bits: int) -> Floats:
    """Round to the grid on which a number of the given size keeps so many bits."""
    anchor = np.ldexp(1.5, np.frexp(size)[1] + 52 - bits)
    rounded = values + anchor
    rounded -= anchor
    return rounded


def _dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->i", a, b)
