"""`read_r`, which gives the results of mpda and ppc with underscores, and positions from 0.

A result is known by its fields. Those of CCM and PRPS need no translation.
"""

from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

import mpda_py
import ppc_py
from omiclass.readers.r.file import choose, parse_r_file, plain_errors
from omiclass.readers.r.tables import is_experiment
from omiclass.readers.r.values import convert
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.files import FilePath, read_bytes
from rbase_py.plumbing.names import is_named
from rbase_py.semantics.record import Record

_EXPORTS = [getattr(port, name) for port in (mpda_py, ppc_py) for name in port.__all__]
_RECORDS = [each for each in _EXPORTS if isinstance(each, type) and issubclass(each, Record)]
_BY_FIELDS = {frozenset(record.__dataclass_fields__): record for record in _RECORDS}
_POSITIONS = ("cuthat", "yhat", "sites", "folds", "order")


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
    >>> import rdata
    >>> rdata.write_rds("settings.rds", {"method": "ttest", "cut": 0.9})  # Stands in for R.
    >>> read_r("settings.rds")
    {'method': 'ttest', 'cut': 0.9}
    """
    return read_with_version(path, name)[0]


def read_with_version(path: FilePath, name: str | None) -> tuple[Any, str]:
    """What `read_r` returns, and the version of R that wrote it."""
    objects, r_version = parse_r_file(read_bytes(path), path)
    value = choose(objects, name, "name", path)
    with plain_errors(path):
        if is_experiment(value):
            advice = "Use read_matrix for its values, and read_labels for its samples."
            raise value.refuse(f"an object of class {value.classes[0]!r}", advice)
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
    is_pls = fields.keys() > mpda_py.PLSModel.__dataclass_fields__.keys()
    record = mpda_py.PLSModel if is_pls else _BY_FIELDS.get(frozenset(fields))
    if record is None:
        return fields if {"logmz", "ytr"} <= fields.keys() else value  # ppc's `data`.
    if record in (ppc_py.PPCFit, ppc_py.PPCFit1):  # They have the same fields.
        record = ppc_py.PPCFit if isinstance(fields["sites"], list) else ppc_py.PPCFit1
    try:
        return _as_record(record, fields)
    except (ValueError, TypeError, KeyError, AttributeError):  # Other contents, as in any lda.
        return value


def _as_record(record: type[Record], fields: dict[str, Any]) -> Record:
    fields = fields | _adjustments(record, fields)
    kinds, names = get_type_hints(record), record.__dataclass_fields__
    return record(*(_as_type(fields[name], kinds[name], name in _POSITIONS) for name in names))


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
        return {"confusion": [table.reindex(columns=table.index, fill_value=0) for table in tables]}
    return {}


def _pls(fields: dict[str, Any]) -> dict[str, Any]:
    """Use the training data's names in place of those that R made up, and drop the one response."""
    samples, variables = fields["model"]["X"].axes
    counts = [f"{k + 1} comps" for k in range(int(fields["ncomp"]))]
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
