"""An estimator's arguments to JSON values and back."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ccm_py._for_omiclass import read_summary
from omiclass.saving.records import decode, encode
from rbase_py.plumbing.arrays import Floats


def encode_setting(value: Any, name: str) -> Any:
    """Numbers by name, such as `weights`, are written as a table."""
    if callable(value) and callable(value := read_summary(value, {})):
        raise ValueError(
            f"{name} is a function of your own, and a saved model holds no code; "
            "use one of the summaries that have a name, such as 'mean'."
        )
    if isinstance(value, Mapping):
        value = pd.Series(value)
    if isinstance(value, pd.Series | pd.DataFrame):
        numbers = value.apply(pd.to_numeric, errors="coerce") if value.ndim == 2 else value
        table = {"rows": value.index, "values": numbers.fillna(0).to_numpy(float)}
        return encode(table | ({"columns": value.columns} if value.ndim == 2 else {}), name)
    return encode(value.to_numpy() if isinstance(value, pd.Index) else value, name)


def decode_setting(value: Any, place: str) -> Any:
    """The argument that `encode_setting` wrote."""
    if isinstance(value, list):
        return decode(value, Floats, place)
    if not isinstance(value, dict):
        return value
    values = decode(value.get("values"), Floats, place)
    axes = [decode(value[axis], pd.Index, place) for axis in ("rows", "columns") if axis in value]
    if not axes or values.shape != tuple(map(len, axes)):
        raise ValueError(f"{place} has names that do not fit its values")
    return (pd.Series if values.ndim == 1 else pd.DataFrame)(values, *axes)
