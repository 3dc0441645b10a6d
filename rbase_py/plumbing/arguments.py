"""Checks of single arguments."""

import math
import reprlib
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np

from rbase_py.plumbing.messages import a_few


def require_type(value: Any, kind: type, argument: str, wanted: str) -> None:
    """Refuse a value of another type, and say what is `wanted`."""
    if not isinstance(value, kind):
        raise TypeError(f"{argument} is a {type(value).__name__}; give {wanted}.")


def as_choice(value: Any, choices: Collection[str], argument: str, *, partial: bool = False) -> str:
    """Return the choice that `value` names. With `partial`, a unique prefix will do, as in R."""
    if isinstance(value, str):
        if value in choices:
            return value
        started = [choice for choice in choices if choice.startswith(value)]
        if partial and len(started) == 1:
            return started[0]
    raise ValueError(f"{argument} is {value!r}; use one of {a_few(choices, len(choices))}.")


def as_flag(value: Any, argument: str) -> bool:
    """Return True or False. As in R a number will do, but text such as "FALSE" will not."""
    if not isinstance(value, Real | np.bool_) or math.isnan(value):
        raise TypeError(f"{argument} is {reprlib.repr(value)}; give True or False.")
    return bool(value)


def as_number(
    value: Any, argument: str, low: float = -math.inf, high: float = math.inf, *, ends: bool = True
) -> float:
    """Return a finite number from `low` to `high`, which count themselves only with `ends`."""
    if not isinstance(value, Real) or isinstance(value, bool):
        raise TypeError(f"{argument} is {value!r}; give one number.")
    number = float(value)
    if not (math.isfinite(number) and (low <= number <= high if ends else low < number < high)):
        words = ("at least", "at most") if ends else ("above", "below")
        limits = [
            f" {w} {x:g}" for w, x in zip(words, (low, high), strict=True) if math.isfinite(x)
        ]
        raise ValueError(f"{argument} is {value}; give a finite number{' and'.join(limits)}.")
    return number


def as_count(value: Any, argument: str, low: int = 1, high: float = math.inf) -> int:
    """Return a whole number from `low` to `high`. As in R, 10.0 is a whole number."""
    number = as_number(value, argument)
    if not (number.is_integer() and low <= number <= high):
        limits = f"from {low} to {int(high)}" if math.isfinite(high) else f"of at least {low}"
        raise ValueError(f"{argument} is {value}; give a whole number {limits}.")
    return int(value)
