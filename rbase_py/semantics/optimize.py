"""R's `optimize`: Brent's (1973) search by golden sections and parabolas."""

import sys
from collections.abc import Callable

_TOLERANCE = sys.float_info.epsilon**0.25  # R's default.
_SHORTFALL = sys.float_info.epsilon**0.5 - 2.2e-16**0.5
"""SciPy rounds the machine epsilon, so its least step is shorter than R's by this share of x."""


def minimize(function: Callable[[float], float], low: float, high: float) -> float:
    """Where `function` has a local minimum between `low` and `high`.

    The search stops at about four digits, so its result depends on each step. SciPy's `fminbound`
    takes R's steps but for the `_SHORTFALL`, which shows at 1e-10. A second search makes up for
    that near the minimum through `xtol`, a third of which is added to the least step.

    >>> import math
    >>> round(minimize(math.cos, 0, 5), 4)
    3.1416
    """
    from scipy.optimize import fminbound

    rough = fminbound(function, low, high, xtol=_TOLERANCE)
    return float(fminbound(function, low, high, xtol=_TOLERANCE + 3 * _SHORTFALL * abs(rough)))
