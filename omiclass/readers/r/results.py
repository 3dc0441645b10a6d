"""`read_r`, which gives the results of mpda and ppc with underscores, and positions from 0.

A result is known by its fields. Those of CCM and PRPS need no translation.
"""

from collections.abc import Mapping
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

import mpda_py
import ppc_py
from omiclass.readers.r.file import choose, parse_r_file, plain_errors
from omiclass.readers.r.values import convert
from ppc_py._for_omiclass import Parms
from rbase_py.plumbing import limits
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.files import FilePath, opened
from rbase_py.plumbing.names import is_named
from rbase_py.semantics.record import Record

_EXPORTS = [getattr(port, name) for port in (mpda_py, ppc_py) for name in port.__all__]
# R's fields of each record. Those that the port adds have a default.
_FIELDS = {
    record: [name for name in record.__dataclass_fields__ if not hasattr(record, name)]
    for record in _EXPORTS
    if isinstance(record, type) and issubclass(record, Record)
}
# The fields that hold positions, which count from 1 in R.
POSITIONS = ("cuthat", "yhat", "sites", "folds", "order")


def read_r(path: FilePath, name: str | None = None) -> Any:
    """Read an object from an .rds or .rda file. No R is needed, and none of its code is run.

    What cannot be read whole, such as a list that holds a function, is refused by name.

    Parameters
    ----------
    path : str or path
        A file from R's `saveRDS` or `save`.
    name : str, optional
        Which object to read from an .rda file that holds several.

    Returns
    -------
    DataFrame, Series, dict, list or a result of the ports
        A matrix or data frame is a DataFrame, and a vector or factor a Series. A list is a dict if
        it has names, and its single values are plain values. A result of CCM, PRPS, mpda or ppc
        comes in a form that the port's functions take, with positions from 0.

    Examples
    --------
    >>> from omiclass import write_r
    >>> write_r({"method": "ttest", "cut": 0.9}, "settings.rds")  # Stands in for R.
    >>> read_r("settings.rds")
    {'method': 'ttest', 'cut': 0.9}
    """
    return read_with_version(path, name)[0]


def read_with_version(path: FilePath, name: str | None) -> tuple[Any, str]:
    """What `read_r` returns, and the version of R that wrote it."""
    with opened(path) as source:
        objects, r_version = parse_r_file(source)
    value = choose(objects, name, "name", path)
    with plain_errors(path):
        return as_results(convert(value)), r_version


def as_results(value: Any) -> Any:
    """Replace each list of R's that is a result of mpda or ppc by the port's record."""
    if isinstance(value, list):
        return [as_results(item) for item in value]
    if not isinstance(value, dict):
        return value
    value = {name: as_results(item) for name, item in value.items()}
    fields = {name.replace(".", "_"): item for name, item in value.items()}
    if fields.keys() == {"pairs", "X", "Levels"}:
        return mpda_py.MPDAModel(fields["pairs"], fields["X"], pd.Index(fields["Levels"]))
    # Each release of pls adds settings of its own to a model.
    is_pls = fields.keys() > set(_FIELDS[mpda_py.PLSModel])
    same = (record for record, names in _FIELDS.items() if set(names) == fields.keys())
    record = mpda_py.PLSModel if is_pls else next(same, None)
    if record is None:
        return fields if is_ppc_argument(fields) else value
    if record in (ppc_py.PPCFit, ppc_py.PPCFit1):  # They have the same fields.
        record = ppc_py.PPCFit if isinstance(fields["sites"], list) else ppc_py.PPCFit1
    try:
        return _as_record(record, fields)
    except (ValueError, TypeError, KeyError, AttributeError):  # Other contents, as in any lda.
        return value


def is_ppc_argument(fields: Mapping[str, Any]) -> bool:
    """Whether this is ppc's `data` or `user.parms`, whose names have dots in R."""
    is_data = "ytr" in fields and ("logmz" in fields or "xtr" in fields)
    return is_data or any("_" in key and key in fields for key in ("sample_labels", *Parms._fields))


def _as_record(record: type[Record], fields: dict[str, Any]) -> Record:
    fields = fields | _adjustments(record, fields)
    kinds, names = get_type_hints(record), _FIELDS[record]
    return record(*(_as_type(fields[name], kinds[name], name in POSITIONS) for name in names))


def _as_type(value: Any, kind: Any, is_position: bool) -> Any:
    if get_origin(kind) is list:
        items = value if isinstance(value, list) else np.atleast_1d(value).tolist()
        return [_as_type(item, get_args(kind)[0], is_position) for item in items]
    if kind in (Floats, Ints, Bools):
        array = np.atleast_1d(np.asarray(value, dtype=float))
        if is_position:
            array = array - 1
        if kind == Bools:
            return array > 0  # R has NA for the cuts that a site without peaks lacks.
        return array.astype(np.intp) if kind == Ints else array
    if kind in (int, float, bool):
        return kind(np.ravel(value).item())
    return kind(value) if kind in (pd.Series, pd.DataFrame, pd.Index, pd.Categorical) else value


def _adjustments(record: type[Record], fields: dict[str, Any]) -> dict[str, Any]:
    """The fields that differ from R's by more than their type."""
    if record is mpda_py.PLSModel:
        return _pls(fields)
    if record is mpda_py.PDAModel:
        return {"Selected": _named_selection(fields["Selected"], fields["PLS"].Xmeans.index)}
    if "Classifications" in fields:  # Name the calls by sample, as the table beside them is.
        samples = fields["Posteriors" if "Posteriors" in fields else "Post_means"].index
        return {"Classifications": pd.Series(fields["Classifications"]).set_axis(samples)}
    if record is mpda_py.EliminationPath:
        return {"Elimination": fields["Elimination"].rename(columns=lambda n: n.replace(".", "_"))}
    if record is ppc_py.ClustTree:
        # R numbers positions -1, -2, ... and steps 1, 2, ...; SciPy counts on through both.
        merge = np.asarray(fields["merge"])
        return {"merge": np.where(merge < 0, -1 - merge, merge + len(merge))}
    if record is ppc_py.CVFit:  # R leaves out the classes that were never predicted (PPC-22).
        tables = fields["confusion"]
        limits.check(sum(len(table) ** 2 for table in tables), limits.R_ITEMS, "cells", "confusion")
        return {"confusion": [table.reindex(columns=table.index, fill_value=0) for table in tables]}
    return {}


def _pls(fields: dict[str, Any]) -> dict[str, Any]:
    """Use the training data's names in place of those that R made up, and drop the one response."""
    samples, variables = fields["model"]["X"].axes
    counts = [f"{k + 1} comps" for k in range(np.size(fields["Xvar"]))]
    named = {"Xmeans": pd.Series(np.ravel(fields["Xmeans"]), variables)}
    for name in ("loadings", "loading_weights", "projection", "scores", "Yscores"):
        named[name] = fields[name].set_axis(samples if name.endswith("scores") else variables)
    for name in ("coefficients", "fitted_values", "residuals"):
        rows = variables if name == "coefficients" else samples
        named[name] = pd.DataFrame(fields[name].squeeze(axis=1), rows, counts)
    return named


def _named_selection(selected: pd.Series | None, variables: pd.Index) -> pd.Series | None:
    """Where R's `Selected` has no names, give it the known ones, to match new data by name."""
    if selected is None or is_named(selected.index) or not is_named(variables):
        return selected
    names = np.full(len(selected), None)
    names[selected.to_numpy(dtype=bool)] = variables
    return selected.set_axis(pd.Index(names, dtype=object))
