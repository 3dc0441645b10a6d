"""The results of mpda and ppc as the ports return them: with underscores, and positions from 0.

A result is known by its fields. Those of CCM and PRPS need no translation.
"""

from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

import mpda_py
import ppc_py
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.names import is_named
from rbase_py.semantics.record import Record

_RECORDS: tuple[type[Record], ...] = (
    *(mpda_py.PLSModel, mpda_py.LDAModel, mpda_py.PDAModel, mpda_py.PDAPrediction),
    *(mpda_py.MPDAPrediction, mpda_py.DimensionChoice, mpda_py.EliminationPath),
    *(ppc_py.ClustTree, ppc_py.CentroidFit, ppc_py.PeakFit, ppc_py.SplitFit, ppc_py.PPCFit),
    *(ppc_py.CVFit, ppc_py.FDRFit, ppc_py.RawSpectra, ppc_py.PeakLists),
)
_BY_FIELDS = {frozenset(record.__dataclass_fields__): record for record in _RECORDS}
_POSITIONS = ("cuthat", "yhat", "sites", "folds", "order")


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
    if record is ppc_py.PPCFit and not isinstance(fields["sites"], list):
        record = ppc_py.PPCFit1
    try:
        return _as_record(record, fields)
    except (ValueError, TypeError, KeyError, AttributeError):  # Other contents, as in any lda.
        return value


def _as_record(record: type[Record], fields: dict[str, Any]) -> Record:
    if record in _ADJUSTMENTS:
        fields = fields | _ADJUSTMENTS[record](fields)
    kinds, names = get_type_hints(record), record.__dataclass_fields__
    return record(*(_as_type(fields[name], kinds[name], name in _POSITIONS) for name in names))


def _as_type(value: Any, kind: Any, is_position: bool) -> Any:
    if get_origin(kind) is list:
        items = value if isinstance(value, list) else np.atleast_1d(value).tolist()
        return [_as_type(item, get_args(kind)[0], is_position) for item in items]
    if kind in (Floats, Ints, Bools):
        array = np.atleast_1d(np.asarray(value, dtype=float)) - is_position
        if kind == Bools:
            return array > 0  # R has NA for the cuts that a site without peaks lacks.
        return array.astype(np.intp) if kind == Ints else array
    if kind in (int, float, bool):
        return kind(np.ravel(value).item())
    return kind(value) if kind in (pd.Series, pd.DataFrame, pd.Index, pd.Categorical) else value


def _pls(fields: dict[str, Any]) -> dict[str, Any]:
    """Use the training data's names in place of those that R made up, and drop the one response."""
    samples, variables = fields["model"]["X"].axes
    counts = [f"{k + 1} comps" for k in range(int(fields["ncomp"]))]

    def so_far(name: str, rows: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(fields[name].squeeze(axis=1), rows, counts)

    by_variable = ("loadings", "loading_weights", "projection")
    return {
        **{name: fields[name].set_axis(variables) for name in by_variable},
        **{name: fields[name].set_axis(samples) for name in ("scores", "Yscores")},
        **{name: so_far(name, samples) for name in ("fitted_values", "residuals")},
        "coefficients": so_far("coefficients", variables),
        "Xmeans": pd.Series(np.ravel(fields["Xmeans"]), variables),
    }


def _pda(fields: dict[str, Any]) -> dict[str, Any]:
    """Where R's `Selected` has no names, give it the known ones, to match new data by name."""
    selected, variables = fields["Selected"], fields["PLS"].Xmeans.index
    if selected is None or is_named(selected.index) or not is_named(variables):
        return {}
    names = np.full(len(selected), None)
    names[selected.to_numpy(dtype=bool)] = variables
    return {"Selected": selected.set_axis(pd.Index(names, dtype=object))}


def _calls(fields: dict[str, Any]) -> dict[str, Any]:
    """Name the calls by sample, as the table beside them is."""
    samples = fields["Posteriors" if "Posteriors" in fields else "Post_means"].index
    return {"Classifications": pd.Series(fields["Classifications"]).set_axis(samples)}


def _elimination(fields: dict[str, Any]) -> dict[str, Any]:
    return {"Elimination": fields["Elimination"].rename(columns=lambda n: n.replace(".", "_"))}


def _tree(fields: dict[str, Any]) -> dict[str, Any]:
    """R numbers positions -1, -2, ... and steps 1, 2, ...; SciPy counts on through both."""
    merge = np.asarray(fields["merge"])
    return {"merge": np.where(merge < 0, -1 - merge, merge + len(merge))}


def _cross_validation(fields: dict[str, Any]) -> dict[str, Any]:
    """R leaves out the classes that were never predicted (PPC-22)."""
    return {"confusion": [t.reindex(columns=t.index, fill_value=0) for t in fields["confusion"]]}


_ADJUSTMENTS: dict[type[Record], Any] = {
    mpda_py.PLSModel: _pls,
    mpda_py.PDAModel: _pda,
    mpda_py.PDAPrediction: _calls,
    mpda_py.MPDAPrediction: _calls,
    mpda_py.EliminationPath: _elimination,
    ppc_py.ClustTree: _tree,
    ppc_py.CVFit: _cross_validation,
}
