"""The one comparison of a port's result with R's, and the one table of tolerances."""

import reprlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from omiclass.readers.r.write import as_texts
from rbase_py.plumbing.names import is_named
from rbase_py.semantics.factor import as_character

# A number agrees if it is within the relative or the absolute bound of R's. PLS and mixture fits
# iterate, and each step magnifies the rounding of the one before.
TOLERANCES = {"exact": (0, 0), "default": (1e-10, 1e-12), "fit": (1e-8, 1e-10)}
Tolerance = str | tuple[float, float]


class Finding(NamedTuple):
    """How one field compares with R's."""

    field: str
    problem: str | None = None
    """What differs and where, or None if the field agrees."""
    error: float = np.inf
    """The largest relative error. A number too small for the relative bound counts as the size
    at which the two bounds meet. It is infinite for a wrong name, label, count or gap."""


def compare(
    ours: Any, theirs: Any, tolerance: Tolerance = "default", at: str = "", by_column: bool = False
) -> Iterator[Finding]:
    """Compare every field that R's value has: names, shape, gaps, labels and numbers.

    A table is one field, unless its columns have several types or `by_column` is set.
    """
    if all(isinstance(x, pd.DataFrame) and is_named(x.columns) for x in (ours, theirs)):
        found, wanted = pd.Index(as_texts(ours.columns)), pd.Index(as_texts(theirs.columns))
        for side, has, lacks in ("Python", wanted, found), ("R", found, wanted):
            for name in has.difference(lacks):
                yield Finding(_join(at, name), f"{side} has no such column")
        ours, theirs = ours.loc[:, found.isin(wanted)], theirs.loc[:, wanted.isin(found)]
    if isinstance(theirs, Mapping | list):
        for part in pair_up(ours, theirs, at):
            if isinstance(part, Finding):
                yield part
            else:
                yield from compare(part.ours, part.theirs, tolerance, part.field, by_column)
    elif ours is None and theirs is None:
        yield Finding(at, error=0)
    elif ours is None or theirs is None or isinstance(ours, Mapping):
        yield _unlike(ours, theirs, at)
    elif problem := _layout_problem(ours, theirs):
        yield Finding(at, problem)
    elif isinstance(theirs, pd.DataFrame) and (by_column or theirs.dtypes.nunique() > 1):
        for i, name in enumerate(theirs):
            column = pd.DataFrame(ours).iloc[:, i]
            yield _compare_values(column, theirs.iloc[:, i], tolerance, _join(at, name))
    else:
        yield _compare_values(ours, theirs, tolerance, at)


class Pair(NamedTuple):
    """The same item of our list and of R's."""

    field: str
    ours: Any
    theirs: Any


def pair_up(ours: Any, theirs: Any, at: str) -> Iterator[Pair | Finding]:
    """Each item of R's list with ours, or a finding if we lack it. A dot equals an underscore."""
    if isinstance(theirs, Mapping) and isinstance(ours, Mapping):
        fields = {field_name(name): name for name in ours}
        for name, value in theirs.items():
            # Two classes may differ by only a dot and an underscore.
            if (key := name if name in ours else fields.get(field_name(name))) is None:
                yield Finding(_join(at, name), "Python has no such field")
            else:
                yield Pair(_join(at, key), ours[key], value)
    elif isinstance(theirs, Mapping) or not isinstance(ours, list | tuple):
        yield _unlike(ours, theirs, at)
    elif len(ours) != len(theirs):
        yield Finding(at, f"{len(ours)} items, but R has {len(theirs)}")
    else:
        yield from (Pair(f"{at}[{i}]", ours[i], item) for i, item in enumerate(theirs))


def field_name(name: Any) -> str:
    """The name in Python of an item in R's list, which may be a class label."""
    return as_character(name).replace(".", "_")


def _join(at: str, name: Any) -> str:
    return f"{at}.{name}" if at else str(name)


def _unlike(ours: Any, theirs: Any, at: str) -> Finding:
    return Finding(at, f"{_kind(ours)}, but R has {_kind(theirs)}")


def _kind(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"the fields {reprlib.repr(list(value))}"
    return "nothing" if value is None else f"a {type(value).__name__}"


def _as_array(values: Any) -> np.ndarray:
    # As objects, a list's items may be of any length, and labels are not turned into text.
    return np.atleast_1d(np.asarray(values, dtype=object if isinstance(values, list) else None))


def _layout_problem(ours: Any, theirs: Any) -> str | None:
    """Compare the shapes, and the names wherever R has them."""
    shape, r_shape = _as_array(ours).shape, _as_array(theirs).shape
    if shape != r_shape:
        return f"shape {shape}, but R has {r_shape}"
    for axis, names in enumerate(getattr(theirs, "axes", ())):
        if not is_named(names) or names.empty:
            continue
        what = "column names" if axis else "names"
        if not hasattr(ours, "axes"):
            return f"no {what}, but R has {reprlib.repr(list(names))}"
        found, wanted = as_texts(ours.axes[axis]), as_texts(names)
        if (wrong := (found != wanted) & pd.notna(wanted)).any():
            how = "are in another order" if set(found) == set(wanted) else "differ"
            at = wrong.argmax()
            return f"{what} {how}; at {at}: {found[at]!r}, but R has {wanted[at]!r}"
    return None


def _compare_values(ours: Any, theirs: Any, tolerance: Tolerance, at: str) -> Finding:
    found, wanted = _as_array(ours), _as_array(theirs)
    relative, absolute = TOLERANCES[tolerance] if isinstance(tolerance, str) else tolerance
    if _holds_text(found) or _holds_text(wanted):
        found, wanted = (as_texts(each.flat).reshape(each.shape) for each in (found, wanted))
        errors = np.where(found == wanted, 0, np.inf)
    else:
        exact = wanted.dtype.kind != "f" or not relative
        a, b = (np.where(pd.isna(each), np.nan, each).astype(float) for each in (found, wanted))
        with np.errstate(all="ignore"):
            errors = np.abs(a - b) / (0 if exact else np.maximum(np.abs(b), absolute / relative))
        errors = np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0, errors)
        errors[np.isnan(errors)] = np.inf
    largest = float(errors.max(initial=0))
    if largest <= relative:
        return Finding(at, error=largest)
    worst = np.unravel_index(errors.argmax(), errors.shape)
    axes = getattr(ours, "axes", None) or [range(length) for length in errors.shape]
    place = ", ".join(_show(axis[i]) for axis, i in zip(axes, worst, strict=True))
    size = f", by up to {largest:.1e} relative" if np.isfinite(largest) else ""
    problem = (
        f"{(errors > relative).sum()} of {errors.size} differ{size}; "
        f"at [{place}]: {_show(found[worst])}, but R has {_show(wanted[worst])}"
    )
    return Finding(at, problem, largest)


def _holds_text(values: np.ndarray) -> bool:
    """Whether there is anything in it but numbers, truth values and gaps."""
    numbers = ("floating", "integer", "mixed-integer-float", "boolean", "empty")
    return pd.api.types.infer_dtype(values.ravel()) not in numbers


def _show(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return reprlib.repr(value.item() if isinstance(value, np.generic) else value)
