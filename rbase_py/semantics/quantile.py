"""R's default quantiles, to the last bit."""

import numpy as np
from numpy.typing import ArrayLike

from rbase_py.plumbing.arrays import Floats


def quantile(values: Floats, probabilities: ArrayLike) -> Floats:
    """Type 7 quantiles along the last axis, skipping NaN; one per probability on that axis.

    `np.quantile` interpolates in another order, and so moves values across a cut that ties them.

    >>> quantile(np.array([4.0, 1.0, np.nan, 2.0]), [0.25, 0.5])
    array([1.5, 2. ])
    """
    ordered = np.sort(values, axis=-1)
    observed = (~np.isnan(ordered)).sum(axis=-1, keepdims=True)
    position = 1 + np.maximum(observed - 1, 0) * np.atleast_1d(probabilities)
    below = np.floor(position)
    low = np.take_along_axis(ordered, below.astype(np.intp) - 1, axis=-1)
    high = np.take_along_axis(ordered, np.ceil(position).astype(np.intp) - 1, axis=-1)
    share = position - below
    return np.where(low == high, low, (1 - share) * low + share * high)
