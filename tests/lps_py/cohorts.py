"""A cohort small enough to type into R, for the tests of self-training and the plots."""

import numpy as np
import pandas as pd

Y_WEIGHTS = pd.Series([1.0, 1.0, -1.0, -1.0], index=["g1", "g2", "g3", "g4"])


def y_cohort(n, shift):
    """Four genes in n samples, of which the last half are moved along the weights."""
    i, j = np.arange(1, 5)[:, None], np.arange(1, n + 1)
    values = (i * j**2 + 3 * i * j + i) % 11 / 2 + j / 100
    values += shift * np.outer(Y_WEIGHTS, j > n - n // 2)
    return pd.DataFrame(values, Y_WEIGHTS.index, [f"s{k}" for k in j])
