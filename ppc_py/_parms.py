"""`user_parms`: its keys, defaults and checks."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, NamedTuple, get_args

import numpy as np

from rbase_py.plumbing.arguments import as_count, as_flag, as_number, require_type
from rbase_py.plumbing.messages import a_few

UserParms = Mapping[str, Any] | None


def as_span(value: Any, argument: str) -> float:
    """A peak window: a share of the points up to 1, or a number of points from 3."""
    span = as_number(value, argument, 0)
    if span > 1 and (span < 3 or not span.is_integer()):
        raise ValueError(
            f"{argument} is {value}; give a share of the points, up to 1, "
            "or a whole number of points, 3 or more."
        )
    return span


class Parms(NamedTuple):
    """The settings, each with its check. docs/ppc-steps.md says what each one does."""

    span: Annotated[float, as_span] = 201
    smoothing_span: Annotated[float, partial(as_number, low=0, high=1)] = 0.05
    stn: Annotated[float, partial(as_number, low=0)] = 1.0
    minht: Annotated[float, as_number] = 0.0
    peak_gap: Annotated[float, partial(as_number, low=0)] = 0.005
    nclust: Annotated[int | None, as_count] = None
    recluster: Annotated[bool, as_flag] = False
    nsplits: Annotated[int, partial(as_count, low=0, high=1000)] = 10
    fix_at_one: Annotated[bool, as_flag] = False
    mz_min: Annotated[float | None, partial(as_number, low=0)] = None
    mz_max: Annotated[float | None, partial(as_number, low=0, ends=False)] = None
    nperms: Annotated[int, partial(as_count, low=1, high=100_000)] = 20


_CHECKS = {key: get_args(kind)[1] for key, kind in Parms.__annotations__.items()}


def as_parms(user_parms: UserParms) -> Parms:
    """Check the caller's settings. A key that is absent or None takes its default."""
    user_parms = {} if user_parms is None else user_parms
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
