"""Correctly rounded means.

R adds in extended precision, so values that tie on paper tie in R whatever their order. Plain
float64 sums can differ in the last bit, and that bit decides labels. For sums, use `math.fsum`.
"""

import math
from collections.abc import Iterable
from fractions import Fraction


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
