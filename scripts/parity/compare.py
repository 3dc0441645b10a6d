"""The one comparison of a port's result with R's, and the one table of tolerances."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rbase_py.names import is_named


class Tolerance(NamedTuple):
    """A number agrees if it is within either bound of R's."""

    relative: float
    absolute: float


TOLERANCES = {
    "exact": Tolerance(0, 0),
    "default": Tolerance(1e-10, 1e-12),
    # PLS and mixture fits iterate, and each step magnifies the rounding of the one before.
    "fit": Tolerance(1e-8, 1e-10),
}


class Comparison(NamedTuple):
    """What a function of the port returned, beside what R returned."""

    function: str
    ours: Any
    theirs: Any
    tolerance: str = "default"


def assert_matches(ours: Any, theirs: Any, tolerance: str = "default", at: str = "result") -> float:
    """Check every field of R's value: names, order, gaps and numbers. Labels must be equal.

    Names are checked wherever R has them. Returns the largest relative error, where numbers
    too small for the relative bound count as the size at which the two bounds meet.
    """
    if isinstance(theirs, Mapping):
        order = [name for name in ours if name in theirs]
        assert order == list(theirs), f"{at}: fields {list(ours)}, but R has {list(theirs)}"
        parts = [(ours[name], theirs[name], f"{at}.{name}") for name in theirs]
    elif isinstance(theirs, list):
        assert len(ours) == len(theirs), f"{at}: {len(ours)} items, but R has {len(theirs)}"
        parts = [(*pair, f"{at}[{i}]") for i, pair in enumerate(zip(ours, theirs, strict=True))]
    elif theirs is None:
        assert ours is None, f"{at}: {ours!r}, but R has NULL"
        return 0.0
    else:
        _check_names(ours, theirs, at)
        if not (isinstance(theirs, pd.DataFrame) and theirs.dtypes.nunique() > 1):
            return _check_values(ours, theirs, TOLERANCES[tolerance], at)
        parts = [(ours.iloc[:, i], theirs[name], f"{at}.{name}") for i, name in enumerate(theirs)]
    return max((assert_matches(a, b, tolerance, where) for a, b, where in parts), default=0.0)


def as_r_list(by_label: Mapping[Any, Any]) -> dict[str, Any]:
    """A mapping by class label, with the keys that the same list has when read from R."""
    return {_label_text(label).replace(".", "_"): value for label, value in by_label.items()}


def _check_names(ours: Any, theirs: Any, at: str) -> None:
    for axis, names in enumerate(getattr(theirs, "axes", ())):
        if is_named(names):
            assert hasattr(ours, "axes"), f"{at}: no names, but R has {list(names)}"
            found, wanted = _as_text(ours.axes[axis]), _as_text(names)
            assert found == wanted, f"{at}: names {found}, but R has {wanted}"


def _check_values(ours: Any, theirs: Any, tolerance: Tolerance, at: str) -> float:
    ours, theirs = np.atleast_1d(np.asarray(ours)), np.atleast_1d(np.asarray(theirs))
    assert ours.shape == theirs.shape, f"{at}: shape {ours.shape}, but R has {theirs.shape}"
    largest = 0.0
    # Where every call is the same, R can leave logical labels as they are.
    if theirs.dtype.kind in "OU" or (theirs.dtype == bool and ours.dtype.kind in "OU"):
        wrong = np.reshape(_as_text(ours.flat), ours.shape) != np.reshape(
            _as_text(theirs.flat), ours.shape
        )
    else:
        ours = np.where(pd.isna(ours), np.nan, ours).astype(float)
        same = (ours == theirs) | (np.isnan(ours) & pd.isna(theirs))
        wrong = ~same
        if theirs.dtype.kind == "f" and tolerance.relative:
            with np.errstate(all="ignore"):
                size = np.maximum(np.abs(theirs), tolerance.absolute / tolerance.relative)
                errors = np.where(same, 0, np.abs(ours - theirs) / size)
            wrong, largest = ~(errors <= tolerance.relative), errors.max(initial=0)
    if wrong.any():
        first = tuple(np.argwhere(wrong)[0].tolist())
        raise AssertionError(
            f"{at}: {wrong.sum()} of {wrong.size} values differ; "
            f"at {first} {ours[first]!r}, but R has {theirs[first]!r}"
        )
    return float(largest)


def _as_text(labels: Any) -> list[str | None]:
    """Labels as R prints them, since R passes most of them through text."""
    return [None if pd.isna(label) else _label_text(label) for label in labels]


def _label_text(label: Any) -> str:
    if isinstance(label, bool | np.bool_):
        return str(label).upper()
    return f"{label:.15g}" if isinstance(label, float) else str(label)
