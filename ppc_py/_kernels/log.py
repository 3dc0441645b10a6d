"""The logarithm that R uses."""

import math

import numpy as np

from rbase_py.plumbing.arrays import Floats


def log(values: Floats) -> Floats:
    """The C library's logarithm of positive numbers.

    numpy has its own for some processors. It differs in the last bit for up to one value in 300,
    which is enough to break a tie that R finds.
    """
    logs = np.fromiter(map(math.log, values.ravel().tolist()), np.float64, values.size)
    return logs.reshape(values.shape)
