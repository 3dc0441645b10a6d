"""Square stand-ins for wide data.

PLS predictions depend only on the inner products of the samples (kernel PLS).
Wide data are therefore replaced by a square matrix with the same inner products: the Cholesky
factor of the Gram matrix, or the slower QR factor where squaring the data would cost digits.
"""

from typing import Any

import numpy as np

from mpda_py._pls import Centred, Fit
from mpda_py._problem import LARGEST, SMALLEST, root_sum_of_squares
from rbase_py.plumbing.arrays import Floats, blocks

_SHORTEST = 1e-3
"""The shortest score to trust from the Gram matrix, as a share of the data's size.

Its rounding error grows as the inverse square of that share, and is near 1e-10 here.
"""


def gram_pays(shape: tuple[int, ...], count: int, n_seg: int) -> bool:
    """Whether the Gram matrix is well under the data's size, and cheaper than the fits it saves."""
    n_samples, n_variables = shape
    widths = 2 if n_samples <= 300 else 8  # Factorising holds three copies, which then matter.
    return widths * n_samples < n_variables and n_samples < 10 * count * n_seg


def cholesky_factor(gram: Floats, origin: Floats) -> Centred | None:
    """None if there is no such factor, as when samples are copies of each other."""
    if not SMALLEST**2 < (trace := gram.trace()) < LARGEST**2:
        return None
    try:
        # Centring makes the matrix singular. One more variable, a constant, undoes that.
        factor = np.linalg.cholesky(gram + trace / gram.size)
    except np.linalg.LinAlgError:
        return None
    return Centred(factor, origin, root_sum_of_squares(factor))


def too_short(fit: Fit, factor: Centred) -> bool:
    """Whether a score is too short to trust from a Cholesky factor."""
    squares = fit.score_squares
    return bool(((squares > 0) & (squares < (_SHORTEST * factor.size) ** 2)).any())


def qr_factor(data: Centred) -> Centred:
    """The triangular factor, updated a block of variables at a time."""
    values = data.values
    n_samples, n_variables = values.shape
    factor: Any = np.empty((0, n_samples))
    for part in blocks(n_variables, n_samples, least=2 * n_samples):
        factor = np.linalg.qr(np.vstack([factor, values[:, part].T]), mode="r")
    return data._replace(values=factor.T)
