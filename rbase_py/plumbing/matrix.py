"""Labelled numeric input."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.names import is_named


class Matrix(NamedTuple):
    """Numbers with their names. An axis without names is numbered from 0."""

    values: Floats
    """Read-only, as it may be the caller's own memory, and in the caller's memory order."""
    rows: pd.Index
    columns: pd.Index


def as_matrix(
    data: Any, argument: str, vector: Literal["row", "column"] = "column", *, convert: bool = True
) -> Matrix:
    """Read any data frame, array or nested list, without a copy where it holds float64 already.

    A Series or flat list becomes one row or one column, as `vector` says. A caller that uses only
    part of the numbers can turn `convert` off, and must then make that part float64 itself.
    """
    data = as_pandas(data)
    if isinstance(data, pd.Series):
        data = data.to_frame() if vector == "column" else data.to_frame().T
    if isinstance(data, pd.DataFrame):
        values, rows, columns = _frame_values(data), data.index, data.columns
    else:
        values = _array_values(data, argument, vector)
        rows, columns = map(pd.RangeIndex, values.shape)
    if values.size == 0:
        raise ValueError(f"{argument} is empty: its shape is {values.shape}.")
    if values.dtype.kind not in "fiub":
        values = _numbers_only(values, rows, columns, argument)
    values = (values.astype(np.float64, copy=False) if convert else values).view()
    values.flags.writeable = False
    return Matrix(values, rows, columns)


def as_pandas(data: Any) -> Any:
    """Turn another library's table or vector (polars, Arrow, xarray) into pandas', names and all.

    Most of them have no row names, so a first column of text serves, if it is the only one.
    Anything else is returned as it is.
    """
    if isinstance(data, np.ndarray | pd.DataFrame | pd.Series | pd.Index | Sequence | Mapping):
        return data
    import narwhals

    table = narwhals.from_native(data, pass_through=True)
    if isinstance(table, narwhals.LazyFrame):
        table = table.collect()
    if not hasattr(table, "to_pandas"):
        return data
    table = table.to_pandas()
    if table.ndim == 2 and table.shape[1] > 1 and not is_named(table.index):
        is_text = pd.api.types.infer_dtype(table.iloc[:, 0]) in ("string", "categorical")
        if is_text and (table.shape[1] == 2 or all(t.kind != "O" for t in table.dtypes.iloc[1:])):
            return table.set_index(table.columns[0])
    return table


@np.errstate(all="ignore")
def surely_finite(values: Floats) -> bool:
    """Whether the sum of a matrix is finite, and so every value. A sum may also overflow.

    One product finds the usual all-clear several times faster than a test of each value.
    """
    return bool(np.isfinite((values @ np.ones(values.shape[1])).sum()))


def require_finite(matrix: Matrix, argument: str, *, allow_gaps: bool = False) -> bool:
    """Refuse infinite values, and missing ones unless allowed. Tell whether any is missing."""
    values = matrix.values
    if surely_finite(values):
        return False
    bad = np.isinf(values) if allow_gaps else ~np.isfinite(values)
    if bad.any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        kind = "infinite" if allow_gaps else "missing (NaN) or infinite"
        raise ValueError(
            f"{argument} has {bad.sum()} {kind} value(s), the first being {values[row, column]} "
            f"in row {matrix.rows[row]}, column {matrix.columns[column]}; remove or replace them."
        )
    return bool(np.isnan(values).any())


def _frame_values(frame: pd.DataFrame) -> np.ndarray:
    # Nullable columns would be boxed one value at a time. The first row shows whether any is there.
    if frame.iloc[:1].to_numpy().dtype == object and all(t.kind in "fiub" for t in frame.dtypes):
        return frame.to_numpy(dtype=np.float64, na_value=np.nan)
    return frame.to_numpy()


def _array_values(data: Any, argument: str, vector: str) -> np.ndarray:
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(np.float64), np.nan)
    try:
        values = np.asarray(data)
    except ValueError:
        raise ValueError(f"{argument} has rows of different lengths; give a matrix.") from None
    if values.dtype.kind in "US":
        values = np.asarray(data, dtype=object)  # Keeps the numbers, so the text can be named.
    if values.ndim == 0:
        raise TypeError(f"{argument} is a {type(data).__name__}; give a DataFrame or dense array.")
    if values.ndim > 2:
        raise ValueError(f"{argument} has shape {values.shape}; give a matrix.")
    if values.ndim == 1:
        return values[:, None] if vector == "column" else values[None, :]
    return values


def _numbers_only(values: np.ndarray, rows: pd.Index, columns: pd.Index, argument: str) -> Floats:
    if values.dtype.kind in "mM":
        raise ValueError(f"{argument} holds dates or durations; give numbers only.")
    values = np.where(pd.isna(values), np.nan, values.astype(object))
    if not all(issubclass(kind, Real | np.bool_) for kind in set(map(type, values.flat))):
        for (row, column), value in np.ndenumerate(values):
            if not isinstance(value, Real | np.bool_):
                raise ValueError(
                    f"{argument} holds {value!r} in row {rows[row]}, column {columns[column]}; "
                    "give numbers only, with any names as row and column labels."
                )
    return values.astype(np.float64)
