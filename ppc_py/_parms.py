"""`user_parms`: its keys, defaults and checks."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rbase_py.plumbing.arguments import as_count, as_flag, as_number, require_type
from rbase_py.plumbing.messages import a_few

UserParms = Mapping[str, Any] | None


class Parms(NamedTuple):
    """Checked settings. docs/ppc-steps.md says what each one does."""

    span: float = 201
    smoothing_span: float = 0.05
    stn: float = 1.0
    minht: float = 0.0
    peak_gap: float = 0.005
    nclust: int | None = None
    recluster: bool = False
    nsplits: int = 10
    fix_at_one: bool = False
    mz_min: float | None = None
    mz_max: float | None = None
    nperms: int = 20


def as_parms(user_parms: UserParms) -> Parms:
    """Check the caller's settings. A key that is absent or None takes its default."""
    if user_parms is None:
        return Parms()
    wanted = "a mapping such as {'peak_gap': 0.005}, or {} for the defaults"
    require_type(user_parms, Mapping, "user_parms", wanted)
    if unknown := [key for key in user_parms if key not in _CHECKS]:
        raise ValueError(
            f"user_parms has the unknown key(s) {a_few(unknown)}; "
            f"use {a_few(_CHECKS, len(_CHECKS))}."
        )
    stated = {key: value for key, value in user_parms.items() if value is not None}
    given = {key: _CHECKS[key](value, f"user_parms[{key!r}]") for key, value in stated.items()}
    if "peak_gap" in given and "nclust" in given:
        raise ValueError("user_parms has both 'peak_gap' and 'nclust'; give only one of them.")
    if given.get("mz_min", -np.inf) >= given.get("mz_max", np.inf):
        raise ValueError(
            f"user_parms has mz_min {given['mz_min']:g} and mz_max {given['mz_max']:g}; "
            "give an mz_min below mz_max."
        )
    return Parms(**given)


def as_span(value: Any, argument: str) -> float:
    """A peak window: a share of the points up to 1, or a number of points from 3."""
    span = as_number(value, argument, 0)
    if span > 1 and (span < 3 or not span.is_integer()):
        raise ValueError(
            f"{argument} is {value}; give a share of the points, up to 1, "
            "or a whole number of points, 3 or more."
        )
    return span


_CHECKS: dict[str, Any] = {
    "span": as_span,
    "smoothing_span": lambda value, name: as_number(value, name, 0, 1),
    "stn": lambda value, name: as_number(value, name, 0),
    "minht": as_number,
    "peak_gap": lambda value, name: as_number(value, name, 0),
    "nclust": as_count,
    "recluster": as_flag,
    "nsplits": lambda value, name: as_count(value, name, 0, 1000),
    "fix_at_one": as_flag,
    "mz_min": lambda value, name: as_number(value, name, 0),
    "mz_max": lambda value, name: as_number(value, name, 0, ends=False),
    "nperms": lambda value, name: as_count(value, name, 1, 100_000),
}
