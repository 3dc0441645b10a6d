"""McNemar's test with R's continuity correction."""

import math


def mcnemar_p(b: int, c: int) -> float:
    """The p-value for the discordant counts `b` and `c`: 1 if they are equal, NaN if both are 0."""
    if b + c == 0:
        return math.nan
    statistic = max(abs(b - c) - 1, 0) ** 2 / (b + c)
    return math.erfc(math.sqrt(statistic / 2))
