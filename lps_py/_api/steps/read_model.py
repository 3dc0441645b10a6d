"""Reading a model, whether the port made it, R saved it or a user typed it in."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lps_py._api.steps.inputs import as_labels, as_names, as_weights, find_rows
from lps_py._api.steps.training import TRAITS, TRAITSMEANSDS, meansds_names
from lps_py._kernels.calls import UNCLASS
from lps_py._kernels.scores import Family, Signature
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.matrix import Matrix, as_matrix, require_finite
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.names import is_named
from rbase_py.semantics.record import get_field

_SELF_TRAINED = ("means2", "means1", "sds2", "sds1"), ("means1", "means2", "sds1", "sds2")
"""Self-training puts the high group first, whichever number the mixture gave it."""


def read_labels(model: Any, family: Family, argument: str) -> tuple[str, str]:
    """The test and the reference label: the model's `labels`, or else where R keeps them."""
    labels = model.get("labels")
    if labels is None and "classCompare" in model:
        test = np.ravel(get_field(model["classCompare"], "positive", f"{argument}.classCompare"))[0]
        seen = pd.Series(get_field(model, f"{family}_train", argument)["true_class"]).unique()
        labels = [test, *(label for label in seen if label != test)]
    elif labels is None:
        table = pd.DataFrame(model.get(f"{family}_test"))
        if {f"{family}_score", "stable_class"} <= set(table):
            means = table.groupby("stable_class", observed=True)[f"{family}_score"].mean()
            labels = list(means.drop(UNCLASS, errors="ignore").sort_values(ascending=False).index)
    if not isinstance(labels, Sequence | np.ndarray | pd.Series) or np.shape(labels) != (2,):
        raise ValueError(
            f"{argument} has the labels {labels!r}; give it a field 'labels' with the names of "
            "the test and the reference group, in that order."
        )
    test, ref = labels
    return as_labels(test, ref, f"{argument}.labels")


def read_signature(
    pars: Any, family: Family, features: pd.Index, where: str
) -> tuple[Signature, pd.Index]:
    weights, names = as_weights(get_field(pars, "weights", where), features, f"{where}.weights")
    if family == "LPS":
        return Signature(family, weights, np.empty((len(names), 0))), names
    if family == "PS":
        field = "traitsmeans" if "traitsmeans" in pars else "traits"
        midpoints = _read_traits(pars, field, [TRAITS[:1]], names, where)
        return Signature(family, weights, midpoints), names
    traits = _read_traits(pars, "traitsmeansds", [TRAITSMEANSDS, *_SELF_TRAINED], names, where)
    if (traits[:, 2:] < 0).any():
        raise ValueError(f"{where}.traitsmeansds has a negative sd; give {a_few(TRAITSMEANSDS)}.")
    dfs = _read_numbers(pars, "dfs", [("test", "ref")], where)
    if (dfs <= 0).any():
        raise ValueError(f"{where}.dfs is {dfs.tolist()}; give each group's size less 1.")
    return Signature(family, weights, traits, (dfs[0], dfs[1])), names


def read_meansds(pars: Any, family: Family, where: str) -> Floats:
    spellings = [meansds_names(family), meansds_names(family, ("high", "low")), TRAITSMEANSDS]
    meansds = _read_numbers(pars, "meansds", spellings, where)
    if (meansds[2:] < 0).any():
        raise ValueError(
            f"{where}.meansds is {meansds.tolist()}, with a negative sd; give the test mean, "
            "reference mean, test sd and reference sd, in that order."
        )
    return meansds


def _read_numbers(pars: Any, field: str, spellings: Sequence[Sequence[str]], where: str) -> Floats:
    given, where = get_field(pars, field, where), f"{where}.{field}"
    column = as_matrix(pd.Series(given) if isinstance(given, Mapping) else given, where)
    require_finite(column, where)
    if column.values.size != len(spellings[0]) or column.values.shape[1] != 1:
        raise ValueError(f"{where} has {column.values.size} values; give {a_few(spellings[0])}.")
    return _columns(Matrix(column.values.T, column.columns, column.rows), spellings, where)[0]


def _read_traits(
    pars: Any, field: str, spellings: Sequence[Sequence[str]], names: pd.Index, where: str
) -> Floats:
    """A table with a row per feature, in the order of the weights."""
    given, where = get_field(pars, field, where), f"{where}.{field}"
    if isinstance(given, Mapping):
        given = _as_frame(given, any(spelling[0] in given for spelling in spellings), where)
    if isinstance(given, pd.Series):
        given = given.rename(spellings[0][0])
    table = as_matrix(given, where)
    require_finite(table, where, allow_gaps=True)
    values = _columns(table, spellings, where)
    if table.rows.equals(names) or (not is_named(table.rows) and len(values) == len(names)):
        return values
    rows = find_rows(names, table, where) if is_named(table.rows) else np.full(len(names), -1)
    if (rows < 0).any():
        raise ValueError(f"{where} has no row for {a_few(names[rows < 0])}; give one per weight.")
    return values[rows]


def _as_frame(given: Mapping[Any, Any], by_column: bool, where: str) -> pd.DataFrame:
    """A table from a mapping that has an entry per column, or else per feature."""
    entries = {key: x if pd.api.types.is_list_like(x) else [x] for key, x in given.items()}
    # pandas would pad a short entry, and its feature would silently drop out.
    if len(sizes := sorted({len(entry) for entry in entries.values()})) > 1:
        raise ValueError(f"{where} has entries of lengths {a_few(sizes)}; complete the short ones.")
    table = pd.DataFrame(entries) if by_column else pd.DataFrame(entries).T
    has_keys = not by_column or any(isinstance(entry, Mapping) for entry in entries.values())
    return table.set_axis(as_names(table.index)) if has_keys else table


def _columns(table: Matrix, spellings: Sequence[Sequence[str]], where: str) -> Floats:
    """The wanted columns: by one of the spellings of their names, or by position if unnamed."""
    found, count = list(table.columns), len(spellings[0])
    for spelling in sorted(spellings, key=lambda names: list(names) != found):
        if set(spelling) <= set(found):
            return table.values[:, [found.index(name) for name in spelling]]
    if is_named(table.columns) or len(found) < count:
        raise ValueError(f"{where} has {a_few(found)}; give {a_few(spellings[0])}.")
    return table.values[:, :count]
