"""R's vectors, matrices, data frames and lists as their counterparts in pandas."""

from typing import Any

import numpy as np
import pandas as pd

from omiclass.readers.r.file import RValue
from rbase_py.plumbing import limits
from rbase_py.plumbing.messages import warn

# Classes whose whole content is in their values and names. An object's most basic class decides.
_CLASSES = {
    *("numeric", "double", "integer", "character", "logical", "factor", "Date", "POSIXct", "AsIs"),
    *("matrix", "array", "table", "list", "data.frame", "difftime", "DGEList", "EList"),
    *("CCM", "confusionMatrix", "mvr", "scores", "loadings", "lda"),
}
_UNREAD = {"CLO": "a function", "ENV": "an environment", "RAW": "a raw vector", "LANG": "a call"}
_FOR_S4 = "Use read_matrix and read_labels for an experiment; else save its matrix in R."
_VECTORS = ("LGL", "INT", "REAL", "STR")


def convert(value: RValue) -> Any:
    """The object with R's names. What cannot be read whole is refused."""
    kind, classes, attributes = value.kind, value.classes, value.attributes()
    if classes in (["dgCMatrix"], ["dgTMatrix"]):
        return _sparse_matrix(value)
    if classes and ("POSIXct" if classes[-2:-1] == ["POSIXct"] else classes[-1]) not in _CLASSES:
        raise value.refuse(f"an object of class {classes[0]!r}", _FOR_S4 if kind == "S4" else "")
    if kind == "NILVALUE":
        return None
    if "data.frame" in classes:
        return data_frame(value.items(), row_names(value))
    if kind == "VEC" and "dim" not in attributes:
        items = _list(value)
        if "mpda" in classes:
            return {"pairs": items} | {name: convert(attributes[name]) for name in ("X", "Levels")}
        return items
    if kind not in _VECTORS:
        raise value.refuse(_UNREAD.get(kind, f"no plain vector or matrix, but of R's type {kind}"))
    if "dim" not in attributes:
        return pd.Series(_vector(value), value.labels("names"))
    shape = attributes["dim"].node.value.tolist()
    array = _labelled(np.asarray(_vector(value)).reshape(shape, order="F"), value, "dimnames")
    if "CCM" in classes:
        array.attrs["class"] = "CCM"
    return array


def data_frame(columns: list[tuple[str, RValue]], rows: Any, whole: bool = True) -> pd.DataFrame:
    """A table of named columns. Unless it must be `whole`, the unreadable are left out."""
    vectors = {}
    for at, (name, value) in enumerate(columns):
        try:
            if not isinstance(column := convert(value), pd.Series) or len(column) != len(rows):
                raise value.refuse("a column that holds a matrix, a list or too few values")
            vectors[at] = column.array
        except ValueError as error:
            if whole:
                raise
            warn(f"Left out the column {name!r}. {error}")
    return pd.DataFrame(vectors, rows).set_axis([columns[at][0] for at in vectors], axis=1)


def row_names(frame: RValue) -> pd.Index:
    """A data frame's row names as text, or positions if nobody gave it any."""
    names = frame.attributes()["row.names"]
    if names.kind == "STR":
        return pd.Index(names.strings())
    numbers = names.node.value
    if np.ma.is_masked(numbers):
        # NA, n stands for the names 1 to n. A negative n says that nobody gave them.
        if numbers[1] <= 0:
            frame.file.spend_items(0 if frame.node.value else int(numbers[1]))  # As in `_labelled`.
            return pd.RangeIndex(-int(numbers[1]))
        numbers = range(1, numbers[1] + 1)
    frame.file.spend_items(len(numbers))
    return pd.Index([str(number) for number in numbers])


def _vector(value: RValue) -> Any:
    values, classes = value.node.value, value.classes
    if value.kind == "STR":
        return np.array(value.strings(), dtype=object)
    if "factor" in classes:
        levels = value.labels("levels") or []
        if None in levels or len(set(levels)) < len(levels):
            raise value.refuse("a factor with a missing or repeated level")
        codes = np.ma.filled(values, 0)
        # A level is stored once, but a table that is made of it repeats it in every row.
        lengths = np.array([0, *map(len, levels)])
        value.file.spend(int(lengths[codes].sum()), limits.R_TEXT, "bytes of text")
        return pd.Categorical.from_codes(codes - 1, levels, "ordered" in classes)
    if values.dtype.kind == "f":
        # R's NA is a signalling NaN, which would make numpy warn at each later step.
        values[np.isnan(values)] = np.nan
    elif np.ma.is_masked(values):
        values = values.astype(np.float64).filled(np.nan)
    else:
        values = np.asarray(values, dtype=bool if values.dtype == bool else np.int64)
    if not (timed := "POSIXct" in classes) and "Date" not in classes:
        return values
    # Given a NaN, pandas 2 reads memory that it has not set, and fails by chance (its issue 58419).
    times = pd.to_datetime(np.nan_to_num(values), unit="s" if timed else "D", utc=timed)
    return times.where(~np.isnan(values))


def _labelled(array: np.ndarray, value: RValue, attribute: str) -> Any:
    """An array of one or two dimensions with the names in that attribute; a larger one as it is."""
    if array.size == 0:  # No values in the file vouch for the length of its sides.
        value.file.spend_items(max(array.shape))
    if array.ndim > 2:
        return array
    dimnames = value.attributes().get(attribute)
    axes = [
        None if names.kind == "NILVALUE" else pd.Index(names.strings(), name=title or None)
        for title, names in (dimnames.items() if dimnames else [])
    ]
    return (pd.Series if array.ndim == 1 else pd.DataFrame)(array, *axes, copy=False)


def _sparse_matrix(value: RValue) -> pd.DataFrame:
    """Filled by numpy, which checks each index. SciPy's `toarray` crashes on damaged ones."""
    slots = value.attributes()
    rows, columns = slots["Dim"].node.value.tolist()
    value.file.spend(rows * columns, limits.CELLS, "numbers")
    matrix, values = np.zeros((rows, columns)), _vector(slots["x"])
    if "j" in slots:
        column_of = _vector(slots["j"])
    else:
        column_of = _vector(slots["p"]).searchsorted(np.arange(len(values)), "right") - 1
    np.add.at(matrix, (_vector(slots["i"]), column_of), values)  # Repeated cells add up, as in R.
    return _labelled(matrix, value, "Dimnames")


def _list(value: RValue) -> Any:
    items = value.items()
    if {"mvr", "lda"} & set(value.classes):
        # The parts of a pda model also hold R's code, and their data in a frame of matrices.
        items = [(name, item) for name, item in items if name not in ("call", "terms")]
        return {name: _list(x) if name == "model" else _single(convert(x)) for name, x in items}
    named = [(name, _single(convert(item))) for name, item in items]
    if not any(name for name, _ in named):
        return [item for _, item in named]
    if len(fields := dict(named)) < len(named) or "" in fields:
        raise value.refuse("a list in which some names are missing or repeated")
    return fields


def _single(item: Any) -> Any:
    """R has no single values, only vectors of one. In a list, such a vector is meant as one."""
    plain = isinstance(item, pd.Series) and isinstance(item.index, pd.RangeIndex)
    return item.tolist()[0] if plain and len(item) == 1 else item
