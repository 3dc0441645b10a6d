"""Checking arguments, reading groups and weights, and finding features by name."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lps_py._kernels.calls import UNCLASS
from lps_py._kernels.select import STATISTIC_NAMES, Criteria
from rbase_py.plumbing.arguments import as_choice, as_count, as_number
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.matrix import Matrix, as_matrix, require_finite
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import is_named, is_repeated, match, match_names, repeated
from rbase_py.semantics.factor import as_character, as_factor, require_labelled, require_two_each


def as_cut(classProbCut: Any) -> float:
    """Check the probability that a call needs."""
    cut = as_number(classProbCut, "classProbCut", 0, 1)
    if cut < 0.5:
        warn(
            f"classProbCut is {cut:g}. Below 0.5 a sample can reach it for both groups, and is "
            "then called the reference (or low) group even if the other is likelier."
        )
    return cut


def as_criteria(method: Any, top_n: Any, fdr_cut: Any, names: tuple[str, str, str]) -> Criteria:
    """Check the three arguments, which the caller knows by `names`."""
    method = as_choice(method, STATISTIC_NAMES, names[0])
    top_n = None if top_n is None else as_count(top_n, names[1])
    fdr_cut = None if fdr_cut is None else as_number(fdr_cut, names[2], 0, 1)
    return Criteria(method, top_n, fdr_cut)


def as_labels(test: Any, ref: Any, argument: str) -> tuple[str, str]:
    """The names of the two groups, as text."""
    labels = as_character(test), as_character(ref)
    if labels[0] == labels[1] or UNCLASS in labels:
        raise ValueError(
            f"{argument} names the groups {a_few(labels)}; give two different names, "
            f"neither of them {UNCLASS!r}, which marks the samples without a call."
        )
    return labels


def as_groups(groupInfo: Any, refGroup: Any, data: Matrix) -> tuple[Bools, tuple[str, str]]:
    """Which samples are in the test group, and the labels of the test and the reference group."""
    factor = as_factor(groupInfo, "groupInfo", data.columns, len(data.rows)).drop_unused()
    require_labelled(factor.codes, data.columns, "groupInfo")
    names = [as_character(level) for level in factor.levels]
    if len(names) != 2:
        raise ValueError(f"groupInfo has {len(names)} group(s) ({a_few(names)}); give exactly two.")
    if refGroup is not None and as_character(refGroup) not in names:
        raise ValueError(f"refGroup is {refGroup!r}; use one of the labels, {a_few(names)}.")
    require_two_each(factor, "groupInfo", "training")
    ref = factor.codes[0] if refGroup is None else names.index(as_character(refGroup))
    return factor.codes != ref, as_labels(names[1 - ref], names[ref], "groupInfo")


def as_weights(weights: Any, features: pd.Index, argument: str) -> tuple[Floats, pd.Index]:
    """Read weights and their names from a Series, a mapping or the first column of a table.

    `features` are the data's row names. Only data without names takes weights without names,
    one for each row.
    """
    if isinstance(weights, Mapping):
        weights = pd.Series(list(weights.values()), pd.Index(list(weights)))
    elif isinstance(weights, pd.DataFrame) and weights.shape[1]:
        weights = weights.iloc[:, 0]
    if weights is None:
        raise TypeError(f"{argument} is None; give a Series or dict of weights by feature name.")
    given = as_matrix(weights, argument)
    by_position = not is_named(features) and given.values.shape == (len(features), 1)
    if not (is_named(given.rows) or by_position):
        raise ValueError(f"{argument} has no feature names; give a Series or dict by feature name.")
    require_finite(given, argument)
    if not given.rows.is_unique:
        twice = a_few(repeated(given.rows))
        raise ValueError(f"{argument} lists {twice} more than once; keep one.")
    if not given.values.any():
        raise ValueError(f"{argument} holds only zeros; give at least one other weight.")
    return given.values[:, 0].copy(), as_names(given.rows)


def as_names(rows: pd.Index) -> pd.Index:
    """The same index, in which 0, 1, 2 are names and no longer pass for a lack of them."""
    return rows if is_named(rows) else pd.Index(rows.to_numpy())


def find_rows(names: pd.Index, data: Matrix, argument: str, *, exact: bool = True) -> Ints:
    """The row of each name, or -1. A name that several rows have is refused.

    Where R would fail on an absent name, turn `exact` off to accept another form of it.
    """
    if names.inferred_type == "string" and not is_named(data.rows):
        # Otherwise the gene id "7" would find the eighth row.
        raise ValueError(
            f"{argument} has no row names, so the features {a_few(names)} cannot be found; give "
            f"a DataFrame indexed by feature name.{transposed_hint(names, data)}"
        )
    rows = match(names, data.rows) if exact else match_names(names, data.rows, "features")
    require_unique(rows[rows >= 0], data, argument)
    return rows


def require_unique(rows: Ints, data: Matrix, argument: str) -> None:
    """Refuse rows whose names would not find them again."""
    if (shared := is_repeated(data.rows, rows)).any():
        raise ValueError(
            f"{argument} has more than one row named {a_few(data.rows[rows[shared]].unique())}; "
            "collapse the repeats or give them different names."
        )


def shared_rows(names: pd.Index, source: str, data: Matrix, argument: str) -> Ints:
    """As `find_rows`, with a warning if some names are absent and an error if all are."""
    rows = find_rows(names, data, argument)
    absent = names[rows < 0]
    if len(absent) == len(names):
        raise ValueError(
            f"None of the features in {source} ({a_few(names)}) is a row of {argument} "
            f"({a_few(data.rows)}); use the same names in both.{transposed_hint(names, data)}"
        )
    if len(absent):
        warn(
            f"{argument} lacks {len(absent)} of the {len(names)} features in {source} "
            f"({a_few(absent)}); the scores rest on the others."
        )
    return rows


def transposed_hint(names: pd.Index, data: Matrix) -> str:
    """A sentence for an error, if the features turn out to be the columns."""
    found = is_named(data.columns) and (match(names, data.columns) >= 0).any()
    return " The matrix looks transposed: features go in rows." if found else ""
