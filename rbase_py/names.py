"""Row and column names, and R's way of looking them up."""

import numpy as np
import pandas as pd

from rbase_py.arrays import Ints


def is_named(names: pd.Index) -> bool:
    """Tell real names from the 0, 1, 2, ... that pandas gives to an axis without any."""
    return not (isinstance(names, pd.RangeIndex) and names.start == 0 and names.step == 1)


def by_name(first: pd.Index, second: pd.Index) -> bool:
    """Tell whether two lists of features pair up by name rather than by position.

    A frame without names that was shuffled or cut down keeps its old numbers, and they still
    point into the whole one.
    """
    if is_named(first) == is_named(second):
        return is_named(first)
    names, whole = (first, second) if is_named(first) else (second, first)
    return names.dtype.kind in "iu" and names.min() >= 0 and names.max() < len(whole)


def match(names: pd.Index, among: pd.Index) -> Ints:
    """Find the first position of each name in `among`, or -1. As in R, 7 matches "7"."""
    if (names.dtype.kind in "iu") != (among.dtype.kind in "iu") and "f" not in (
        names.dtype.kind,
        among.dtype.kind,
    ):
        names, among = names.map(str), among.map(str)
    if among.is_unique:
        return among.get_indexer(names)
    first = np.flatnonzero(~among.duplicated())
    found = among[first].get_indexer(names)
    return np.where(found < 0, -1, first[found])


def repeated(names: pd.Index) -> pd.Index:
    """The names that occur more than once."""
    return names[:0] if names.is_unique else names[names.duplicated()].unique()
