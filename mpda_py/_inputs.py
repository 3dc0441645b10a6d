"""Checks of the arguments that the public functions share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mpda_py._crossval import DimensionSearch
from mpda_py._lda import class_pairs
from mpda_py._problem import Problem, two_classes
from rbase_py.plumbing.arguments import as_count, as_number
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.matrix import Matrix, as_matrix, as_pandas
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import is_named, locate_features, match
from rbase_py.semantics.factor import Factor, as_factor, require_labelled, require_order

_VECTORS = (list, tuple, np.ndarray, pd.Index, pd.Series)


def read_problem(y: Any, X: Any, prior: Any, selected: Any) -> tuple[Problem, Matrix, Bools | None]:
    """The two-class problem, the whole matrix, and `selected` as a mask of its columns."""
    data, labels = read_two_classes(y, X, "mpda")
    mask = None if selected is None else as_selection(selected, data.columns, labels)[0]
    return two_classes(data, labels, read_prior(prior, labels), mask), data, mask


def read_two_classes(y: Any, X: Any, alternative: str) -> tuple[Matrix, Factor]:
    """The matrix and labels of exactly two classes."""
    data, labels = _read(y, X)
    require_labelled(labels.codes, data.rows, "y")
    if len(labels.levels) != 2:
        advice = f"use {alternative} for more than two" if len(labels.levels) > 2 else "give two"
        raise ValueError(f"y has {_classes(labels)}; {advice}.")
    return data, labels


def read_many_classes(y: Any, X: Any, alternative: str) -> tuple[Matrix, Factor]:
    """The matrix and labels of three or more classes. Labels may be missing."""
    data, labels = _read(y, X)
    if len(labels.levels) < 3:
        raise ValueError(f"y has {_classes(labels)}; give three or more, or use {alternative}.")
    if (missing := labels.codes < 0).any():
        warn(f"Left out {missing.sum()} sample(s) without a label: {a_few(data.rows[missing])}.")
    return data, labels


def _read(y: Any, X: Any) -> tuple[Matrix, Factor]:
    data = as_matrix(X, "X", convert=False)
    return data, as_factor(y, "y", data.rows, len(data.columns)).drop_unused()


def _classes(labels: Factor) -> str:
    return f"{len(labels.levels)} class(es), {a_few(labels.levels) or 'as all are missing'}"


def as_max_dim(max_dim: Any) -> int | None:
    """A limit on the dimensions, or None."""
    return None if max_dim is None else as_count(max_dim, "max_dim")


def as_validation(reg: Any, max_dim: Any, n_seg: Any, reg_name: str = "reg") -> DimensionSearch:
    """The three arguments that steer the choice of dimension."""
    reg = as_number(reg, reg_name)
    return DimensionSearch(reg, as_max_dim(max_dim), as_count(n_seg, "n_seg", 2))


def as_prior(
    prior: Any, levels: pd.Index, argument: str = "prior", *, rescale: bool = True
) -> Floats | None:
    """One positive share per class: by name if it has names, and otherwise by position."""
    if prior is None:
        return None
    wanted = f"give one positive number for each of the {len(levels)} classes ({a_few(levels)})"
    if _has_names(prior):
        named = pd.Series(prior)
        found = match(levels, named.index)
        if (found < 0).any() or not named.index.is_unique:
            raise ValueError(f"{argument} has the names {a_few(named.index)}; {wanted}.")
        prior = named.iloc[found]
    try:
        values = np.array(prior, dtype=float)
    except (TypeError, ValueError):
        raise TypeError(f"{argument} is {prior!r}; {wanted}.") from None
    if values.shape != levels.shape or not (np.isfinite(values) & (values > 0)).all():
        raise ValueError(f"{argument} is {values.tolist()}; {wanted}.")
    if not rescale and (total := round(sum(values.tolist()), 5)) != 1:
        raise ValueError(f"prior sums to {total:g}; give probabilities that sum to 1.")
    values /= values.max()  # The sum could overflow.
    return values / values.sum()


def read_prior(prior: Any, labels: Factor, *, rescale: bool = True) -> Floats | None:
    """As `as_prior`, but unequal shares need names if the order of the classes is in doubt."""
    shares = as_prior(prior, labels.levels, rescale=rescale)
    if shares is not None and np.ptp(shares) > 0 and not _has_names(prior):
        require_order(labels, "prior")
    return shares


def _has_names(prior: Any) -> bool:
    return isinstance(prior, Mapping) or (isinstance(prior, pd.Series) and is_named(prior.index))


def as_selection(selected: Any, variables: pd.Index, labels: Factor) -> Bools:
    """A mask of pairs of classes x variables. Named pairs and variables are matched by name."""
    n_pairs, selected = len(class_pairs(len(labels.levels))), as_pandas(selected)
    if isinstance(selected, _VECTORS) and pd.api.types.infer_dtype(selected) == "string":
        raise TypeError("selected holds names; give a boolean mask, such as X.columns.isin(names).")
    if isinstance(selected, pd.DataFrame) and selected.index.nlevels == 2:
        selected = _in_order_of_pairs(selected, labels.levels)
    elif n_pairs > 1:
        require_order(labels, "selected")
    if len(variables) > 1 and getattr(selected, "shape", None) == (len(variables), 1):
        selected = selected.T
    mask = as_matrix(selected, "selected", vector="row")
    if mask.values.shape != (n_pairs, len(variables)):
        rows = f", in one row for each of the {n_pairs} pairs of classes" if n_pairs > 1 else ""
        raise ValueError(
            f"selected has shape {np.shape(selected)}; "
            f"give True or False for each of the {len(variables)} columns of X{rows}."
        )
    chosen = mask.values == 1
    if not (chosen | (mask.values == 0)).all():
        raise ValueError("selected holds other values than True and False; give a boolean mask.")
    if (empty := ~chosen.any(axis=1)).any():
        where = f" in row {empty.argmax()}" if n_pairs > 1 else ""
        raise ValueError(f"selected has no True value{where}; select at least one variable.")
    frames = isinstance(selected, pd.DataFrame | pd.Series)
    return chosen[:, _locate(variables, mask.columns, "selected", None, frames)]


def _in_order_of_pairs(selected: pd.DataFrame, levels: pd.Index) -> pd.DataFrame:
    """Look up rows that are labelled with two classes, as those of `mEliminator` are."""
    codes = np.column_stack([match(selected.index.get_level_values(k), levels) for k in (0, 1)])
    rows = {(min(pair), max(pair)): row for row, pair in enumerate(codes.tolist())}
    pairs = class_pairs(len(levels))
    if absent := [pair for pair in pairs if pair not in rows]:
        raise ValueError(
            f"selected has no row for the classes {a_few(levels.take(absent[0]))}; "
            "give one for each pair of classes."
        )
    return selected.iloc[[rows[pair] for pair in pairs]]


def as_newdata(newdata: Any, variables: pd.Index, used: Ints | None) -> tuple[Matrix, Ints]:
    """New samples, and the column of each of `variables`; -1 for those that are not `used`.

    A vector is one sample, unless the model has a single variable.
    """
    newdata = as_pandas(newdata)
    if isinstance(newdata, pd.Series):
        one_sample = len(variables) > 1 or (is_named(variables) and variables[0] in newdata.index)
        newdata = newdata.to_frame().T if one_sample else newdata.to_frame()
    if isinstance(newdata, pd.DataFrame):
        found = _locate(variables, newdata.columns, "newdata", used)
        if newdata.shape[1] > len(found):  # The others may hold anything, such as labels.
            newdata, found = newdata.iloc[:, found], np.arange(len(found))
        data = as_matrix(newdata, "newdata", convert=False)
    else:
        vector: Any = "row" if len(variables) > 1 else "column"
        data = as_matrix(newdata, "newdata", vector, convert=False)
        found = _locate(pd.RangeIndex(len(variables)), data.columns, "newdata", used)
    columns = np.full(len(variables), -1)
    columns[slice(None) if used is None else used] = found
    return data, columns


def _locate(
    variables: pd.Index, given: pd.Index, argument: str, used: Ints | None, frames: bool = True
) -> Ints:
    """Where the `used` ones of `variables` stand among the `given` columns. None means all."""
    columns = locate_features(variables, given, argument, used=used, frames=frames)
    if (absent := columns < 0).any():
        wanted = variables if used is None else variables[used]
        raise ValueError(
            f"{argument} lacks {absent.sum()} of the {len(wanted)} variables "
            f"({a_few(wanted[absent])}); give them as columns, named as in the training data."
        )
    return columns
