"""Records and settings to JSON values and back. The fields' annotations are the schema.

`Annotated[Floats, "classes used"]` names an array's axes, and `Annotated[Ints, "chosen < used"]`
says that its values are positions along another. Axes of the same name must be equally long:
throughout a model for those in `_MODEL_AXES`, and otherwise within one record.
"""

import math
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

from ccm_py._for_omiclass import read_summary
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.stored import CLASSES, stored_class, stored_name
from rbase_py.semantics.record import Record

_MODEL_AXES = ("features", "used", "classes", "sites")
_DTYPES: dict[Any, tuple[type, str]] = {
    Floats: (np.float64, "fi"),
    Ints: (np.intp, "i"),
    Bools: (np.bool_, "b"),
}
_MOST_FEATURES = 10_000_000
Axes = ChainMap[str, int]


def encode(value: Any, place: str) -> Any:
    """The JSON value for a record or one of its fields."""
    if isinstance(value, Record):
        fields = {name: encode(item, f"{place}.{name}") for name, item in value.items()}
        return {"record": stored_name(type(value))} | fields
    if isinstance(value, pd.RangeIndex) and value.equals(pd.RangeIndex(len(value))):
        return {"count": len(value)}
    if isinstance(value, pd.Index):
        return {"titles": encode(list(value.names), place), "labels": encode(value.tolist(), place)}
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "fiub" and np.isfinite(value).all():
            return value.tolist()
        return encode(value.tolist() if value.dtype.kind in "fOUT" else object(), place)
    if isinstance(value, list | tuple):
        return [item if type(item) is str else encode(item, place) for item in value]
    if isinstance(value, dict):
        return {key: encode(item, f"{place}.{key}") for key, item in value.items()}
    if isinstance(value, str | int | NoneType) or (
        isinstance(value, float) and math.isfinite(value)
    ):
        return value
    raise ValueError(f"{place} holds {value!r}, but a model can hold only text and finite numbers.")


def decode(value: Any, kind: Any, place: str, axes: Axes | None = None) -> Any:
    """The value of type `kind` that JSON's `value` stands for. A ValueError says what is amiss."""
    axes = ChainMap({}) if axes is None else axes
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _sized(decode(value, arguments[0], place, axes), arguments[1], place, axes)
    if origin in (Union, UnionType):
        for choice in arguments:
            with suppress(ValueError):
                return decode(value, choice, place, axes)
        return decode(value, arguments[0], place, axes)  # None fits; this says what is amiss.
    if kind in _DTYPES:
        return _array(value, *_DTYPES[kind], place)
    if kind is np.ndarray:
        return _labels(value, place).to_numpy()
    if kind is pd.Index:
        return _index(value, place)
    if origin in (list, tuple) and isinstance(value, list):
        return origin(decode(v, arguments[0], f"{place}[{i}]", axes) for i, v in enumerate(value))
    if origin is dict and isinstance(value, dict):
        return {key: decode(v, arguments[1], f"{place}.{key}", axes) for key, v in value.items()}
    if origin is None and issubclass(kind, Record) and isinstance(value, dict):
        return _record(value, kind, place, axes)
    if kind is float and type(value) in (int, float):
        return float(_array(value, np.float64, "fi", place))
    if type(value) is kind or (origin is Literal and isinstance(value, str) and value in arguments):
        return value
    raise ValueError(f"{place} holds the wrong kind of value")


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


def _record(value: dict[str, Any], kind: type[Record], place: str, axes: Axes) -> Record:
    name = value.get("record")
    found = stored_class(name) if isinstance(name, str) and name in CLASSES else object
    if not issubclass(found, kind):
        raise ValueError(f"{place} is no record of the kind {kind.__name__}")
    types = get_type_hints(found, include_extras=True)
    names = list(found.__dataclass_fields__)
    if odd := sorted(set(names) ^ (set(value) - {"record"})):
        raise ValueError(f"{place} {'lacks' if odd[0] in names else 'has no'} field {odd[0]!r}")
    own: Axes = ChainMap({}, axes.maps[-1])
    return found(*(decode(value[name], types[name], f"{place}.{name}", own) for name in names))


def _array(value: Any, dtype: type, kinds: str, place: str) -> np.ndarray:
    try:
        if isinstance(value, np.ndarray):  # As a migration computed it.
            value = value.tolist()
        # Text is found first, as numpy would give every item the room of the longest.
        items = np.array(value, dtype=object)
        array = np.array(value) if set(map(type, items.ravel())) <= {int, float, bool} else items
    except ValueError:
        raise ValueError(f"{place} is no array") from None
    if array.size and array.dtype.kind not in kinds:
        raise ValueError(f"{place} is no array of {np.dtype(dtype).name}")
    if not np.isfinite(array := array.astype(dtype)).all():
        raise ValueError(f"{place} holds a number that is not finite")
    return array


def _labels(value: Any, place: str) -> pd.Index:
    if not isinstance(value, list) or not set(map(type, value)) <= {str, int, float, bool}:
        raise ValueError(f"{place} is no list of names")
    return pd.Index(value)


def _index(value: Any, place: str) -> pd.Index:
    match value:
        case {"count": int(count)} if 0 < count <= _MOST_FEATURES:
            return pd.RangeIndex(count)
        case {"titles": [str() | int() | None as title], "labels": labels}:
            return _labels(labels, place).rename(title)
        case {"titles": [_, _, *_] as titles, "labels": [*rows]} if all(
            isinstance(row, list) and len(row) == len(titles) for row in rows
        ) and all(isinstance(title, str | None) for title in titles):
            levels = [_labels([row[i] for row in rows], place) for i in range(len(titles))]
            return pd.MultiIndex.from_arrays(levels, names=titles)
    raise ValueError(f"{place} is no list of names")


def _sized(value: Any, spec: str, place: str, axes: Axes) -> Any:
    """Check the lengths of a value's axes, and note those that are new."""
    sizes, _, among = spec.partition(" < ")
    names = sizes.split()
    shape = value.shape if isinstance(value, np.ndarray) else (len(value),)
    if shape == (0,) and len(names) > 1:  # JSON keeps no shape for an empty array.
        shape = (0, *(axes.get(name, 0) for name in names[1:]))
        value = value.reshape(shape)
    if len(shape) != len(names):
        raise ValueError(f"{place} has {len(shape)} dimension(s), not {len(names)}")
    for name, size in zip(names, shape, strict=True):
        known = axes.maps[-1] if name in _MODEL_AXES else axes
        if size != (wanted := int(name) if name.isdecimal() else known.setdefault(name, size)):
            raise ValueError(f"{place} has {size} entries for {name}, where {wanted} would fit")
    if among and value.size and not 0 <= value.min() <= value.max() < axes.get(among, math.inf):
        raise ValueError(f"{place} points outside the {among}")
    return value
