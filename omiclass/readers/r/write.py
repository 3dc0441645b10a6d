"""`write_r`, which undoes what `read_r` does to a result."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import lps_py
import ppc_py
from omiclass.core.extras import require
from omiclass.readers.r.results import POSITIONS, is_ppc_argument
from rbase_py.plumbing.files import FilePath, whole_file
from rbase_py.plumbing.messages import warn
from rbase_py.plumbing.names import is_named
from rbase_py.semantics.factor import as_character, as_factor

# What R's results hold in the fields of these names, where that is not a data frame.
_MATRICES = ("traitsmeansds", "traits", "traitsmeans", "xtr", "peaklist")
_TABLES = ("table", "classTable", "confusion", "n_class")
_COLUMNS = {"cent": ["pos", "diameter", "min", "max"], "results": ["threshold", "npeaks", "fdr"]}
# R's NA is the lowest integer, or a NaN with 1954 in its low bits.
_NA_INTEGER, _NA = -(2**31), np.uint64(0x7FF00000000007A2).view(np.float64)


@dataclass
class _WithAttributes:
    values: Any
    attributes: dict[str, Any]


def write_r(result: Any, path: FilePath) -> None:
    """Write an .rds file that R's `readRDS` reads, and the R package takes as its own result.

    Parameters
    ----------
    result : a result, DataFrame, Series, array or single value, or a dict or list of those
        A model of LPS, PRPS or PS, self-trained or not, a matrix from `create_ccm`, or the result
        of a step of ppc. Any other DataFrame with column names becomes a data frame. What R
        could not take, such as a `pda` model, is refused by name, and nothing is written.
    path : str or path
        Ends in .rds.

    Examples
    --------
    >>> from omiclass import read_r
    >>> write_r({"calls": pd.Series({"s1": "ABC", "s2": "GCB"}), "cut": 0.9}, "calls.rds")
    >>> read_r("calls.rds")["calls"].to_dict()
    {'s1': 'ABC', 's2': 'GCB'}
    """
    if not str(path).lower().endswith(".rds"):
        raise ValueError(f"{path} does not end in .rds, the only kind of file that write_r writes.")
    rdata, content = require("rdata", "r", path), _to_r(result, "result")
    with whole_file(path) as draft:
        rdata.write_rds(draft, content, constructor_dict={_WithAttributes: _construct})


def _construct(data: _WithAttributes, converter: Any) -> Any:
    node = converter.convert_to_r_object(data.values)
    if attributes := {name: each for name, each in data.attributes.items() if each is not None}:
        node.attributes = converter.convert_to_r_attributes(attributes)
        node.info.attributes, node.info.object = True, "class" in attributes
    return node


def _to_r(value: Any, where: str, field: str = "") -> Any:
    """The value in the terms of rdata's writer. `field` is its name, if it is part of a result."""
    if value is None:
        return None
    package = type(value).__module__.partition(".")[0]
    if package in ("mpda_py", "omiclass") or isinstance(value, ppc_py.PPCModel):
        raise _refuse(where, f"a {type(value).__name__}, which has no form that R takes")
    if isinstance(value, Mapping):
        return _list(value, where, field)
    if isinstance(value, list | tuple) and not (value and all(map(np.isscalar, value))):
        return [_to_r(item, f"{where}[{at}]", field) for at, item in enumerate(value)]
    if field in POSITIONS:
        value = np.add(value, 1)
    if field in _COLUMNS:
        return _array(pd.DataFrame(value, columns=_COLUMNS[field]), where)
    if field in _TABLES:
        return _array(value, where, "table")
    if isinstance(value, pd.DataFrame):
        kind = value.attrs.get("class")
        is_matrix = kind == "CCM" or field in _MATRICES or not is_named(value.columns)
        return _array(value, where, kind) if is_matrix else _data_frame(value, where)
    if np.ndim(value) > 1:
        return _array(value, where)
    if field == "ytr":
        value = pd.Categorical(value, as_factor(value, where, pd.Series(value).index).levels)
    return _vector(pd.Series(value), where)


def _list(value: Mapping[str, Any], where: str, field: str) -> _WithAttributes:
    is_ppc = type(value).__module__.startswith("ppc_py") or is_ppc_argument(value)
    is_result = is_ppc or field or any(str(name).endswith("PS_pars") for name in value)
    fields = dict(value)
    if isinstance(fields.get("trained_on"), lps_py.TrainingData):
        fields = _without_additions(fields, where)
    if isinstance(value, ppc_py.ClustTree):
        steps = len(value.merge)
        fields["merge"] = np.where(value.merge <= steps, -1 - value.merge, value.merge - steps)
    items = [_to_r(x, f"{where}[{n!r}]", n if is_result else "") for n, x in fields.items()]
    names = as_texts([name.replace("_", ".") for name in fields] if is_ppc else fields)
    kind = "confusionMatrix" if field == "classCompare" else None
    return _WithAttributes(items, {"names": names, "class": kind})


def _without_additions(model: dict[str, Any], where: str) -> dict[str, Any]:
    """A model of PRPS without our two last fields, such that R still gives our scores."""
    trained_on, _ = model.pop("trained_on"), model.pop("labels")
    if not is_named(trained_on.features):
        raise _refuse(where, "a model of features without names, which R cannot find in new data")
    if trained_on.standardized and "PS_pars" not in model:
        warn(f"R does not record that {where} was standardised; test with standardization = TRUE.")
    if trained_on.unseen:  # R would score them (PRPS-29).
        weights = model["LPS_pars"].weights.drop(index=list(trained_on.unseen))
        model["LPS_pars"] = replace(model["LPS_pars"], weights=weights)
    return model


def _data_frame(table: pd.DataFrame, where: str) -> _WithAttributes:
    if table.index.has_duplicates or table.index.nlevels > 1 or table.index.hasnans:
        raise _refuse(where, "a table whose row names are not single and distinct; use reset_index")
    columns = [_vector(x.reset_index(drop=True), f"{where}[{n!r}]") for n, x in table.items()]
    # NA, -n stands for n rows without names.
    rows = as_texts(table.index) if is_named(table.index) else np.array([_NA_INTEGER, -len(table)])
    names = as_texts(table.columns)
    return _WithAttributes(columns, {"names": names, "class": "data.frame", "row.names": rows})


def _array(array: Any, where: str, kind: str | None = None) -> _WithAttributes:
    attributes: dict[str, Any] = {"dim": np.array(np.shape(array)), "class": kind}
    if any(map(is_named, axes := getattr(array, "axes", ()))):
        titles = as_texts(axis.name or "" for axis in axes) if kind == "table" else None
        attributes["dimnames"] = _WithAttributes([_names(axis) for axis in axes], {"names": titles})
    return _WithAttributes(_vector(pd.Series(np.ravel(array, "F")), where).values, attributes)


def _vector(series: pd.Series, where: str) -> _WithAttributes:
    kind = pd.api.types.infer_dtype(series)
    attributes: dict[str, Any] = {"names": _names(series.index)}
    if kind == "datetime64":
        since_1970 = pd.to_datetime(series, utc=True) - pd.Timestamp(0, tz="UTC")
        series, kind = since_1970.dt.total_seconds(), "floating"
        attributes |= {"class": as_texts(["POSIXct", "POSIXt"]), "tzone": "UTC"}
    if kind == "categorical":
        values: Any = np.ma.masked_equal(series.cat.codes.to_numpy(np.int32) + 1, 0)
        classes = ["ordered", "factor"] if series.cat.ordered else ["factor"]
        attributes |= {"levels": as_texts(series.cat.categories), "class": as_texts(classes)}
    elif kind in ("string", "empty"):
        values = series.to_numpy(object, na_value=None)
    elif kind == "boolean" or (kind == "integer" and (series.abs() < 2**31).all()):
        plain = series.to_numpy(bool if kind == "boolean" else np.int32, na_value=False)
        values = np.ma.array(plain, mask=series.isna())
    elif kind in ("floating", "integer", "mixed-integer-float"):
        values = series.to_numpy(float, na_value=np.nan)
        values = np.where(np.isnan(values), _NA, values)
    else:
        raise _refuse(where, f"of the type {kind!r}; give numbers, text or categories")
    return _WithAttributes(values, attributes)


def _names(axis: pd.Index) -> np.ndarray | None:
    return as_texts(axis) if is_named(axis) else None


def as_texts(labels: Any) -> np.ndarray:
    """Labels as R prints them, with None for a missing one."""
    return np.array([None if pd.isna(x) is True else as_character(x) for x in labels], dtype=object)


def _refuse(where: str, what: str) -> ValueError:
    return ValueError(f"Nothing was written: {where} is {what}.")
