"""Tails of Student's t distribution."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from rbase_py.plumbing.arrays import Floats
from rbase_py.semantics.session import r_session

_FLOOR = 1e-8
"""From version 1.1.0, PRPS adds this to each tail probability, so that its logarithm is finite."""
_TABLE_END, _PIECES, _DEGREE = 16, 256, 8


def two_sided_p(t: Floats, df: ArrayLike) -> Floats:
    """The probability of a value at least as far from 0 as `t`."""
    from scipy.special import stdtr

    return 2 * stdtr(df, -np.abs(t))


@np.errstate(all="ignore")
def log_tail(t: Floats, df: float) -> Floats:
    """log10(p + floor) for the two-sided p, to within 1e-13.

    PRPS needs this twice for every value, always at the same two `df`. Piecewise Chebyshev
    interpolation (Trefethen, Approximation Theory and Approximation Practice) of exact values,
    evaluated by Horner's rule, is many times faster than the incomplete beta function.
    """
    session = r_session()
    floor = 0.0 if session and session.prps == "1.0.0" else _FLOOR
    size = np.abs(t, order="C")
    position = size * (_PIECES / _TABLE_END)
    piece = np.fmin(position, _PIECES - 1).astype(np.intp)
    position -= piece + 0.5
    np.minimum(position, 0.5, out=position)
    highest, *lower = _polynomials(df, floor)
    out = highest.take(piece)
    for coefficients in lower:
        out *= position
        out += coefficients.take(piece)
    far = size > _TABLE_END
    out[far] = _exact_log_tail(size[far], df, floor)
    return out


def _exact_log_tail(t: Floats, df: float, floor: float) -> Floats:
    return np.log10(two_sided_p(t, df) + floor)


@lru_cache(maxsize=256)
def _polynomials(df: float, floor: float) -> Floats:
    """One column of coefficients per piece, highest power first, through its Chebyshev points."""
    points = np.cos(np.pi * (np.arange(_DEGREE + 1) + 0.5) / (_DEGREE + 1)) / 2
    t = (np.arange(_PIECES) + 0.5 + points[:, None]) * (_TABLE_END / _PIECES)
    return np.ascontiguousarray(np.linalg.solve(np.vander(points), _exact_log_tail(t, df, floor)))
