"""Correctly rounded sums and means.

R adds in extended precision, so values that tie on paper tie in R whatever their order. Plain
float64 sums can differ in the last bit, and that bit decides labels, and on which side of a
quantile a value falls.

Arrays are summed by error-free splitting (Rump, Ogita and Oishi 2008, "Accurate floating-point
summation"): each term's high part lies on a grid so coarse that adding the parts rounds nothing.
The `rounded_` functions use one grid for the whole array. The functions of rows give each row its
own, as features differ in scale, and skip gaps.
"""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from rbase_py.plumbing.arrays import Floats, blocks


def exact_mean(values: Iterable[float]) -> float:
    """The mean of finite values, rounded once.

    >>> exact_mean([0.1, 0.2, 0.3]) == exact_mean([0.3, 0.2, 0.1])
    True
    """
    terms = list(values)
    count, total = len(terms), Fraction(0)
    while part := math.fsum(terms):  # Each pass takes the next 53 bits of the exact sum.
        total += Fraction(part)
        terms.append(-part)
    return float(total / count)


def rounded_sum(terms: Floats) -> Floats:
    """Sums over the first axis, rounded once, for terms of one scale (see `split_terms`).

    >>> rounded_sum(np.array([[0.1, 0.3], [0.2, 0.2], [0.3, 0.1]])).tolist()
    [0.6, 0.6]
    """
    high, low = split_terms(terms, len(terms))
    return high.sum(axis=0) + low.sum(axis=0)


def rounded_mean(terms: Floats) -> Floats:
    """Means over the first axis, rounded once, for terms of one scale (see `split_terms`)."""
    high, low = split_terms(terms, len(terms))
    return divide_parts(high.sum(axis=0), low.sum(axis=0), len(terms))


def split_terms(terms: Floats, count: int) -> tuple[Floats, Floats]:
    """Split terms into high and low parts, so that `count` of either add up with no rounding.

    The parts can thus be added in any order, by a matrix product too. Together they hold about
    `2 * (51 - log2(count))` bits, counted from the top of the largest term; the rest is dropped.
    """
    size, bits = np.abs(terms).max(initial=0), 51 - count.bit_length()
    high = _round_to_grid(terms, size, bits)
    return high, _round_to_grid(terms - high, size, 2 * bits + 1)


def divide_parts(high: Floats, low: Floats, count: int | Floats) -> Floats:
    """`(high + low) / count`, rounded once, for sums of the parts from `split_terms`."""
    guess = (high + low) / count
    # Veltkamp's splitting: halves of 26 bits can be multiplied by the count with no rounding.
    scaled = guess * (2**27 + 1)
    top = scaled - (scaled - guess)
    remainder = (high - top * count) - (guess - top) * count + low
    return guess + remainder / count


def row_sums(values: Floats) -> Floats:
    """The sum of each row's observed values; NaN for a row that has none."""
    high, low, counts = _split_sums(values)
    return np.where(counts > 0, high + low, np.nan)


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
    high, low, counts = _split_sums(values)
    means = divide_parts(high, low, counts)
    for rows in blocks(*values.shape):
        block, mean = values[rows], means[rows, None]
        if counts[rows].min() < block.shape[1]:
            block = np.where(np.isnan(block), mean, block)
        rest = block - mean
        size = np.sqrt(np.vecdot(rest, rest))[:, None]
        # The mean is split on the same grid, so that the deviations themselves are not rounded.
        leading, centre = _round_to_grid(rest, size, 24), _round_to_grid(mean, size, 24)
        np.subtract(block, leading + centre, out=rest)
        rest -= mean - centre
        high[rows] = np.vecdot(leading, leading)
        low[rows] = 2 * np.vecdot(leading, rest) + np.vecdot(rest, rest)
    return means, divide_parts(high, low, np.maximum(counts - 1, 0))


@np.errstate(all="ignore")
def _split_sums(values: Floats) -> Floats:
    """Three rows: the two parts of each sum, and the number of terms."""
    high, low, counts = out = np.empty((3, len(values)))
    ones = np.ones(values.shape[1])
    for rows in blocks(*values.shape):
        seen = ~np.isnan(values[rows])
        block = values[rows] if seen.all() else np.where(seen, values[rows], 0.0)
        counts[rows] = len(ones) if seen.all() else seen @ ones
        part = _round_to_grid(block, (np.abs(block) @ ones)[:, None], 50)
        high[rows] = part @ ones
        low[rows] = np.subtract(block, part, out=part) @ ones
    return out


def _round_to_grid(values: Floats, size: Floats, bits: int) -> Floats:
    """Round to the grid on which a number of the given size keeps so many bits."""
    # Adding and removing a large number rounds each value to a multiple of its last bit.
    large = np.ldexp(1.5, np.frexp(size)[1] + 52 - bits)
    rounded = values + large
    rounded -= large
    return rounded
