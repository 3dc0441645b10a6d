"""Row and column names: when they count, and how those of two tables are matched."""

from itertools import product

import numpy as np
import pandas as pd

from rbase_py.plumbing.arrays import Ints
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.name_forms import pair_forms

SMALLEST_PANEL = 50
"""So many shared genes may stand in for a training set that has over twice as many."""


def is_named(names: pd.Index) -> bool:
    """Tell real names from the 0, 1, 2, ... that pandas gives to an axis without any."""
    return not (isinstance(names, pd.RangeIndex) and names.start == 0 and names.step == 1)


def by_name(first: pd.Index, second: pd.Index, *, frames: bool = True) -> bool:
    """Tell whether two lists of features pair up by name rather than by position.

    A frame without names that was shuffled or cut down keeps its old numbers, and they still
    point into the whole one. Turn `frames` off if either side is an array: an array of the same
    features has them in the same order, however a frame numbers them.
    """
    if not frames and len(first) == len(second):
        return False
    if is_named(first) == is_named(second):
        return is_named(first)
    names, whole = (first, second) if is_named(first) else (second, first)
    return names.dtype.kind in "iu" and names.min() >= 0 and names.max() < len(whole)


def match(names: pd.Index, among: pd.Index) -> Ints:
    """R's `match`: the first position of each name in `among`, or -1. 7 matches "7"."""
    kinds = names.dtype.kind, among.dtype.kind
    if (kinds[0] in "iu") != (kinds[1] in "iu") and "f" not in kinds:
        names, among = names.map(str), among.map(str)
    first = np.flatnonzero(~among.duplicated())
    return np.append(first, -1)[among[first].get_indexer(names)]


def match_names(
    wanted: pd.Index, among: pd.Index, what: str | None, any_case: bool = False
) -> Ints:
    """The first position of each name in `among`, as it is or else in another form; or -1.

    Other forms (see `name_forms`) are joined only one to one, and one warning says so. It calls
    the names `what`, such as "genes"; with None there is no warning. Where most names match as
    they are, letter case tells genes apart, as with the fly's Dl and dl; `any_case` is for samples.

    >>> match_names(pd.Index(["Myc", "TP53", "CD4+"]), pd.Index(["TP53 (7157)", "MYC"]), None)
    array([ 1,  0, -1])
    """
    wanted, among = naming_levels(wanted, among)
    found = match(wanted, among)
    absent, taken = found < 0, np.isin(np.arange(len(among)), found)
    plain = all(is_named(names) and names.nlevels == 1 for names in (wanted, among))
    has_text = "O" in (wanted.dtype.kind, among.dtype.kind)
    if not (plain and has_text and absent.any()) or taken.all():
        return found
    if taken.any():  # A fast path: the few names left over are seldom forms of each other.
        left_over = (names.dropna().unique() for names in (wanted[absent], among[~taken]))
        if (pair_forms(*left_over) < 0).all():
            return found
    # Names that are matched already take part, as they make a second form of theirs ambiguous.
    codes, distinct = wanted.factorize()
    places = np.flatnonzero(~among.duplicated() & among.notna())
    partners = np.append(pair_forms(distinct, among[places]), -1)
    others = np.append(places, -1)[partners[codes]]
    joined = np.flatnonzero(absent & (others >= 0) & ~taken[others])
    if taken.any() and not any_case:
        ours, theirs = (x.astype(str).str.lower() for x in (wanted[joined], among[others[joined]]))
        joined = joined[ours != theirs] if (ours == theirs).sum() < taken.sum() else joined
    found[joined] = others[joined]
    if what and len(joined):
        shown = [f"{a_few([wanted[i]])} with {a_few([among[found[i]]])}" for i in joined[:3]]
        warn(
            f"Matched {len(joined)} of the {len(wanted)} {what} by another form of the name: "
            f"{', '.join(shown)}{', ...' if len(joined) > 3 else '.'}"
        )
    return found


def locate_features(
    trained: pd.Index,
    given: pd.Index,
    argument: str,
    *,
    used: Ints | None = None,
    frames: bool = True,
    model: str = "the model",
) -> Ints:
    """Find a model's features in new data, by name or by position; -1 marks an absent one.

    `trained` are all features of the training data, and `used` the positions of those to find.
    Features that cannot be told apart, and a wrong number of unnamed ones, are refused.
    """
    used = np.arange(len(trained)) if used is None else used
    if not by_name(given, trained, frames=frames) or given.equals(trained):
        if len(given) != len(trained):
            raise ValueError(
                f"{argument} has {len(given)} features, but {model} is expecting {len(trained)} "
                "features as input. Without names, give all those of the training data, in order."
            )
        return used
    trained, given = naming_levels(trained, given)
    found = match(trained[used], given)
    if (found < 0).any():
        found = match_names(trained, given, "features")[used]
    if len(twice := trained[used[is_repeated(trained, used) | is_repeated(given, found)]]):
        raise ValueError(
            f"{argument} cannot be matched by name, as {a_few(twice.unique())} occur more than "
            "once; collapse the repeats, or give the features in the training order."
        )
    return found


def naming_levels(first: pd.Index, second: pd.Index) -> tuple[pd.Index, pd.Index]:
    """If only one side is a MultiIndex, replace it by the level that best matches the other."""
    if (first.nlevels > 1) == (second.nlevels > 1) or not (is_named(first) and is_named(second)):
        return first, second
    pairs = list(product(_levels(first), _levels(second)))
    counts = [np.count_nonzero(match_names(a.unique(), b, None) >= 0) for a, b in pairs]
    if not any(counts):
        return first.to_flat_index(), second.to_flat_index()
    return pairs[np.argmax(counts)]


def repeated(names: pd.Index) -> pd.Index:
    """The names that occur more than once."""
    return names[:0] if names.is_unique else names[names.duplicated()].unique()


def is_repeated(names: pd.Index, positions: Ints) -> np.ndarray:
    """Whether the name at each position occurs more than once. -1 gives False."""
    return np.append(names.duplicated(keep=False), False)[positions]


def _levels(names: pd.Index) -> list[pd.Index]:
    """The levels that could be names. Numbers that repeat count replicates or batches."""
    if names.nlevels == 1:
        return [names]
    levels = map(names.get_level_values, range(names.nlevels))
    return [level for level in levels if level.dtype.kind == "O" or level.is_unique]
