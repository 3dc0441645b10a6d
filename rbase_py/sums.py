"""Correctly rounded sums and means.

R adds in extended precision, so values that tie on paper tie in R whatever their order. Plain
float64 sums can differ in the last bit, and that bit decides labels.
"""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from rbase_py.arrays import Floats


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
    if len(terms) <= 2:
        return terms.sum(axis=0)
    high, low = split_terms(terms, len(terms))
    return high.sum(axis=0) + low.sum(axis=0)


def rounded_mean(terms: Floats) -> Floats:
    """Means over the first axis, rounded once, for terms of one scale (see `split_terms`)."""
    if len(terms) <= 2:
        return terms.sum(axis=0) / len(terms)
    high, low = split_terms(terms, len(terms))
    return divide_parts(high.sum(axis=0), low.sum(axis=0), len(terms))


def split_terms(terms: Floats, count: int) -> tuple[Floats, Floats]:
    """Split terms into high and low parts, so that `count` of either add up with no rounding.

    The parts can thus be added in any order, by a matrix product too. Together they hold about
    `2 * (51 - log2(count))` bits, counted from the top of the largest term; the rest is dropped.
    """
    spare_bits = count.bit_length() + 1
    # Adding and removing a large number rounds each term to a multiple of its last bit.
    large = math.ldexp(1.5, math.frexp(np.abs(terms).max(initial=0))[1] + spare_bits)
    high = terms + large
    high -= large
    large = math.ldexp(large, spare_bits - 53)
    low = terms - high
    low += large
    low -= large
    return high, low


def divide_parts(high: Floats, low: Floats, count: int) -> Floats:
    """`(high + low) / count`, rounded once, for sums of the parts from `split_terms`."""
    guess = (high + low) / count
    # Cut into halves of 26 bits, the guess can be multiplied by the count with no rounding.
    scaled = guess * (2**27 + 1)
    top = scaled - (scaled - guess)
    remainder = (high - top * count) - (guess - top) * count + low
    return guess + remainder / count
