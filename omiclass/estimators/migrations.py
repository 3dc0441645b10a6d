"""The versioned state in which estimators are stored, and every migration from an older one.

In a state, each record is a dict of its fields, with its stored name under "record". A saved model
is such a state as JSON, and a pickle holds one with its arrays as they are. A field that a record
gains needs no migration if its default gives the behaviour of the models that lack it.
"""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from omiclass.core.axis import find_axis, plain_axis
from omiclass.core.features import Features
from omiclass.core.preparation import Preparation
from omiclass.estimators.pipeline.fitted import Pipeline, freeze
from omiclass.estimators.pipeline.method import Method
from rbase_py.plumbing.stored import stored_class, stored_name
from rbase_py.semantics.record import Record

FORMAT_VERSION = 2
State = dict[str, Any]

_BARE = {"normalize": "never", "calibrate": False, "preprocess": False}
"""The estimators of 0.1.0 were the bare methods, and stay so."""


def as_state(value: Any) -> Any:
    """The state of a record, or of one of its fields."""
    if isinstance(value, Record):
        fields = {name: as_state(item) for name, item in vars(value).items() if name[0] != "_"}
        return {"record": stored_name(type(value))} | fields
    if type(value) in (list, tuple):
        return type(value)(map(as_state, value))
    return value


def from_state(value: Any) -> Any:
    """The record of a state that a pickle held. That of a file needs `saving.records.decode`."""
    if isinstance(value, dict):
        fields = {name: from_state(item) for name, item in value.items() if name != "record"}
        return stored_class(value["record"])(**fields)
    if type(value) in (list, tuple):
        return type(value)(map(from_state, value))
    return value


def migrate(fitted: State, version: int, settings: State) -> State:
    """Today's state of a pipeline, from that of an earlier format."""
    if version < 2:
        fitted = _with_defaults(_from_format_1(fitted, settings))
    return fitted


def unpickled(state: State, defaults: State, estimator: Any) -> State:
    """An estimator's attributes, from a pickle of any release. `defaults` are its settings'."""
    version = state.pop("format_version", None)
    if version is None and "layer" not in state and "fitted_" not in state:
        return _from_release_01(state, defaults, estimator)
    if "fitted_" in state:
        fitted = migrate(as_state(state["fitted_"]), version or 1, state)
        state["fitted_"] = freeze(from_state(fitted))
    return defaults | state


def _with_defaults(value: Any) -> Any:
    if isinstance(value, dict) and "record" in value:
        fields = dataclasses.fields(stored_class(value["record"]))
        defaults = {f.name: f.default for f in fields if f.default is not dataclasses.MISSING}
        return defaults | {name: _with_defaults(item) for name, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_with_defaults, value))
    return value


def _from_format_1(old: State, settings: State) -> State:
    """Format 1 had a kind of pipeline for transfer, one for spectra and one for peaks."""
    new = {name: old[name] for name in ("classes", "sizes", "features", "method", "calibration")}
    new |= {"record": "Pipeline", "preparation": old["preparation"] or {"record": "Preparation"}}
    if "transfer" in old:
        new["transfer"] = {
            "record": "Transfer",
            "method": old["transfer"],
            "calibration": old["transfer_calibration"],
            "ranks_suffice": old["ranks_suffice"],
        }
    if "step" in old:
        mean = old["mean"]
        new["preparation"] = {
            "record": "Spectra",
            "step": old["step"],
            "references": _references([mean["heights"]], mean["least_likeness"], centred=True),
            "given": old["given"],
        }
    if "has_mz" in old:
        new["preparation"], new["method"] = _peaks_from_format_1(old, settings)
    return new


def _peaks_from_format_1(old: State, settings: State) -> tuple[State, State]:
    """The method held the sites too."""
    method, means = old["method"], [np.ones(len(old["method"]["cuts"]))]
    if old["calibration"] is not None:
        old["calibration"]["centroids"]["record"] = "Centroids"
        means = old["calibration"]["centroids"]["means"]
    rule = {name: method[name] for name in ("record", "threshold", "metric")}
    rule |= {name: np.array(method[name], float) for name in ("cuts", "shares", "sizes")}
    sites = {name: method[name] for name in ("finder", "grid", "sites", "peak_gap")}
    sites |= {name: old[name] for name in ("mz", "batch", "has_mz")}
    sites |= {
        "record": "PeakSites",
        "site_mz": method["mz"],
        "site_batch": method["batch"],
        "needed": from_state(rule).chosen(),
        "kind_given": settings.get("peaks") is not None,
        "references": _references(means, old["least_likeness"], centred=False),
    }
    return sites, rule


def _references(heights: Any, least: float, centred: bool) -> State:
    fields = {"heights": np.array(heights, float), "least_likeness": least, "centred": centred}
    return {"record": "ReferenceSpectra"} | fields


def _from_release_01(old: State, defaults: State, estimator: Any) -> State:
    """These estimators kept what they learned in attributes of their own."""
    state = {name: old.get(name, _BARE.get(name, value)) for name, value in defaults.items()}
    if "selected_features_" not in old:
        return state
    given = old["_features"], old["_saw_frame"], old["_used"], old["_means"]
    rules = estimator._impute_by_rank, float(old["_usual_gaps"]), estimator._most_absent
    classes, preparation = old["classes_"], Preparation()
    sizes = np.bincount(old.get("_codes", np.arange(0)), minlength=len(classes))  # Or unknown.
    if "model_" in old:
        state["model_"] = old["model_"]
        preparation, method = _ppc_from_release_01(old)
    elif "_contrasts" in old:
        method = _lps_from_release_01(old, estimator._family)
    elif "_ldas" in old:
        method = _plsda_from_release_01(old)
    else:
        method = _ccm_from_release_01(old)
    fitted = Pipeline(classes, sizes, Features(*given, *rules), preparation, method, None)
    return state | {"fitted_": freeze(fitted)}


def _ccm_from_release_01(old: State) -> Method:
    from omiclass.estimators.ccm import Correlations

    return Correlations.of(old["_method"], old["_summary"], old["_training"].T, old["_codes"])


class PickledContrast(NamedTuple):
    """As 0.1.0 pickled one class against the rest."""

    features: Any
    signature: Any
    meansds: Any


def _lps_from_release_01(old: State, family: Any) -> Method:
    from omiclass.estimators.lps.signatures import Contrast, Signatures

    contrasts = []
    for features, (_, weights, traits, dfs), meansds in old["_contrasts"]:
        means, sds = np.zeros((2, 2, len(features)))
        if family == "PRPS":
            means, sds = traits.T[:2], traits.T[2:]
        elif family == "PS":
            means = traits.T[:0:-1]
        elif old["_scaling"] is None:
            means += old["_means"][features]
        counts = np.nan_to_num(np.add(dfs, 1.0))
        contrasts.append(Contrast(features, weights, means, sds, counts, *meansds.reshape(2, 2)))
    scaling = None if old["_scaling"] is None else np.array(old["_scaling"])
    return Signatures(family, tuple(contrasts), scaling, linear=False)


def _plsda_from_release_01(old: State) -> Method:
    """Class means were not kept. Without them, `explain` measures from the training mean."""
    from omiclass.estimators.plsda.models import PairModels, Primal

    means, weights, n_classes = old["_means"], old["_weights"].T, len(old["classes_"])
    return PairModels(
        np.tile(means, (n_classes, 1)),
        Primal(weights, old["vip_"].to_numpy().T),
        old["_offsets"] + weights @ (old["_origin"] - means),
        old["n_components_"].to_numpy(),
        np.array(old["_ldas"], dtype=float).T,
        None,
        np.zeros(n_classes),
    )


def _ppc_from_release_01(old: State) -> tuple[Preparation, Method]:
    from omiclass.estimators.ppc.peaks import split_model

    axis = plain_axis(old["_mz"])
    return split_model(
        old["model_"],
        mz=axis.mz,
        batch=axis.batch,
        has_mz=old["mz"] is not None or find_axis(old["_features"]) is not None,
        kind_given=old.get("peaks") is not None,
    )
