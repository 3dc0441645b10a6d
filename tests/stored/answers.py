"""What a stored object holds and answers, as plain lists that any release can compare."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

import lps_py
import mpda_py
import ppc_py

_ATTRIBUTES = (
    *("classes_", "selected_features_", "n_features_in_", "feature_names_in_"),
    *("weights_", "vip_", "n_components_", "peaks_", "threshold_", "model_"),
)
_METHODS = (
    *("predict", "class_scores", "decision_function", "predict_proba"),
    *("raw_scores", "predict_or_unclass", "transform"),
)
_USES = {
    "LPSModel": lps_py.LPStesting,
    "PRPSModel": lps_py.PRPStesting,
    "PSModel": lps_py.PStesting,
    "PRPSSLModel": lps_py.PRPSSLextension,
    "PSSLModel": lps_py.PSSLextension,
    "PDAModel": mpda_py.predict_pda,
    "MPDAModel": mpda_py.predict_mpda,
    "PPCModel": lambda model, new: [model.predict(new), model.predict_proba(new)],
    "RandomStream": lambda stream, new: ppc_py.ppc_find_splits(*new, seed=stream),
}


def answers(stored, new, wanted=None):
    """A flat dict of the object's content and of its results for `new`."""
    if hasattr(stored, "get_params"):
        names = [name for name in _ATTRIBUTES + _METHODS if hasattr(stored, name)]
        if wanted is not None:
            names = [name for name in names if any(key.split("/")[1] == name for key in wanted)]
        found = {name: getattr(stored, name) for name in names}
        return dict(_flatten({k: v(new) if k in _METHODS else v for k, v in found.items()}))
    found = {} if isinstance(stored, ppc_py.RandomStream) else {"fields": stored}
    if new is not None:
        found["result"] = _USES[type(stored).__name__](stored, new)
    return dict(_flatten(found))


def _flatten(value, path=""):
    if isinstance(value, pd.DataFrame | pd.Series):
        yield f"{path}/names", [str(name) for axis in value.axes for name in axis]
        mixed = value.ndim == 2 and value.dtypes.nunique() > 1
        value = [column.to_numpy() for _, column in value.items()] if mixed else value.to_numpy()
    if isinstance(value, Mapping | list | tuple):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _flatten(item, f"{path}/{key}")
    else:
        yield path, np.asarray(value).tolist()
