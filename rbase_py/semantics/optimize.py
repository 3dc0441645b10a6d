"""R's `optimize`: Brent's (1973) search by golden sections and parabolas.

The search stops at about four digits, so its result depends on each step. SciPy's `fminbound`
takes the same steps but rounds one constant otherwise, which shows at 1e-10.
"""

import math
import sys
from collections.abc import Callable

_GOLDEN = (3 - math.sqrt(5)) / 2
_RELATIVE = sys.float_info.epsilon**0.5
_ABSOLUTE = sys.float_info.epsilon**0.25 / 3


def minimize(function: Callable[[float], float], low: float, high: float) -> float:
    """Where `function` has a local minimum between `low` and `high`.

    >>> round(minimize(math.cos, 0, 5), 4)
    3.1416
    """
    best = second = third = low + _GOLDEN * (high - low)
    f_best = f_second = f_third = function(best)
    step = earlier_step = 0.0
    while True:
        middle, least = (low + high) / 2, _RELATIVE * abs(best) + _ABSOLUTE
        if abs(best - middle) <= 2 * least - (high - low) / 2:
            return best
        vertex = math.inf
        if abs(earlier_step) > least:
            a, b = (best - second) * (f_best - f_third), (best - third) * (f_best - f_second)
            if a != b:
                vertex = ((best - third) * b - (best - second) * a) / (2 * (a - b))
        if abs(vertex) < abs(earlier_step) / 2 and low < best + vertex < high:
            earlier_step, step = step, vertex
            if min(best + step - low, high - best - step) < 2 * least:
                step = least if best < middle else -least
        else:
            earlier_step = (high if best < middle else low) - best
            step = _GOLDEN * earlier_step
        new = best + math.copysign(max(abs(step), least), step)
        f_new = function(new)
        if f_new <= f_best:
            low, high = (low, best) if new < best else (best, high)
            best, second, third = new, best, second
            f_best, f_second, f_third = f_new, f_best, f_second
            continue
        low, high = (new, high) if new < best else (low, new)
        if f_new <= f_second or second == best:
            second, third, f_second, f_third = new, second, f_new, f_second
        elif f_new <= f_third or third in (best, second):
            third, f_third = new, f_new
