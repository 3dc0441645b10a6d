"""Saving a fitted estimator as one JSON file, and loading it."""

import gzip
import json
import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

import omiclass
from omiclass.core.features import Layout
from omiclass.estimators.base import Classifier
from omiclass.estimators.migrations import FORMAT_VERSION, migrate
from omiclass.estimators.pipeline.fitted import Pipeline, freeze
from omiclass.saving.records import decode, decode_setting, encode, encode_setting
from rbase_py.plumbing import limits
from rbase_py.plumbing.arguments import as_flag
from rbase_py.plumbing.files import MEGABYTE, FilePath, read_bytes, whole_file
from rbase_py.plumbing.messages import a_few, quietly
from rbase_py.semantics.record import Record

FORMAT = "omiclass model"
MOST_BYTES = 512 * MEGABYTE
_SIZES = {"slope", "mapped", "usual", "sizes", "counts", "sds", "score_sds", "most_absent"}
_ESTIMATORS = [name for name in dir(omiclass) if name.endswith("Classifier")]


def save_model(
    model: Classifier,
    path: FilePath,
    *,
    description: str | None = None,
    include_samples: bool = False,
) -> None:
    """Write a fitted estimator as JSON, gzipped if the name ends in .gz.

    The file holds no sample names and no patient's profile. It is written whole or not at all.

    Parameters
    ----------
    model : one of omiclass's classifiers, fitted
    path : path
    description : str, optional
        What its users should know, such as the tissue, the platform, the kind of gene names and
        the citation. By default `model.description`.
    include_samples : bool, default False
        Allow a model that holds the values of training samples: CCM by Kendall's tau or by a
        summary other than the mean or sum, and any model with a class of one patient.

    Examples
    --------
    >>> from omiclass import LPSClassifier, load_golub, load_model
    >>> X, y = load_golub()
    >>> save_model(LPSClassifier().fit(X[1:], y[1:]), "leukaemia.json")
    >>> load_model("leukaemia.json").predict(X[:1]).tolist()
    ['ALL']
    """
    name = type(model).__name__
    if name not in _ESTIMATORS or type(model) is not getattr(omiclass, name):
        raise TypeError(f"model is a {name}; give one of {', '.join(_ESTIMATORS)}.")
    check_is_fitted(model)
    if not isinstance(text := model.description if description is None else description, str):
        raise TypeError(f"description is a {type(text).__name__}; give text.")
    settings = {key: encode_setting(value, key) for key, value in model.get_params(False).items()}
    whole = as_flag(include_samples, "include_samples")
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "omiclass_version": omiclass.__version__,
        "estimator": name,
        "description": text,
        "settings": settings,
        "cv_accuracy": None if math.isnan(model.cv_accuracy_) else model.cv_accuracy_,
        "fitted": encode(model.fitted_ if whole else _anonymous(model.fitted_), "fitted"),
    }
    content = f"{_as_text(document)}\n".encode()
    if len(content) > MOST_BYTES:
        raise ValueError(
            f"The model takes {len(content) // MEGABYTE} MiB, past the limit of "
            f"{MOST_BYTES // MEGABYTE}; train it on fewer features."
        )
    with whole_file(path) as draft:
        packed = draft.name.lower().endswith(".gz")
        draft.write_bytes(gzip.compress(content, 6, mtime=0) if packed else content)


def load_model(path: FilePath) -> Classifier:
    """Read a model that `save_model` wrote, in this release or an earlier one. No code is run.

    Parameters
    ----------
    path : path
        At most 512 MiB when unpacked.
    """
    document = _read(path)
    try:
        if (name := document.get("estimator", "")) not in _ESTIMATORS:
            raise ValueError(f"its estimator is none of {', '.join(_ESTIMATORS)}")
        model = getattr(omiclass, name)()
        settings = document.get("settings")
        if not isinstance(settings, dict) or settings.keys() - model.get_params(False).keys():
            raise ValueError(f"its settings are not those of {name}")
        vars(model).update({k: decode_setting(v, f"settings.{k}") for k, v in settings.items()})
        model.fitted_ = freeze(decode(_migrated(document), Pipeline, "fitted"))
        model.description = str(document.get("description") or "")
        _try_out(model)
    except ValueError as error:
        raise ValueError(f"{path} is a damaged model: {error}. Save or copy it again.") from None
    return model


def _anonymous(fitted: Pipeline) -> Pipeline:
    advice = "To save it all the same, set include_samples=True (--include-samples)."
    if fitted.method.holds_samples():
        raise ValueError(f"This model cannot work without the values of training samples. {advice}")
    if len(alone := fitted.classes[fitted.sizes == 1]):
        raise ValueError(
            f"Class {a_few(alone)} has one patient, whose values would be in the file. {advice}"
        )
    return replace(fitted, method=fitted.method.anonymous())


def _as_text(value: Any, indent: str = "") -> str:
    """One field to a line, so that a person can read the file; an array stays on its line."""
    inner = indent + " "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{json.dumps(key)}: {_as_text(one, inner)}" for key, one in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[" + ", ".join(_as_text(one, indent) for one in value) + "]"
    return json.dumps(value, separators=(",", ":"))


def _read(path: FilePath) -> dict[str, Any]:
    content = read_bytes(path, MOST_BYTES)
    lists = sum(map(content.count, (b"[", b"{", b'"')))  # Each takes 50 times its byte, or more.
    limits.check(lists, limits.MODEL_ITEMS, "lists and quotation marks", path)
    limits.check(content.count(b","), limits.MODEL_NUMBERS, "numbers", path)
    if b"omiclass" not in content.replace(b"\0", b""):
        raise ValueError(f"{path} is not a model; 'omiclass train' and save_model write one.")
    try:
        document = json.loads(content)
    except RecursionError:
        raise ValueError(f"{path} is nested too deeply to be a model.") from None
    except ValueError as error:
        raise ValueError(f"{path} is cut off, or is not a model in JSON ({error}).") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not a model; 'omiclass train' and save_model write one.")
    if type(version := document.get("format_version")) is not int or version < 1:
        raise ValueError(f"{path} is a damaged model: it has no format version.")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {version}, and this omiclass reads up to "
            f"{FORMAT_VERSION}; upgrade omiclass."
        )
    return document


def _migrated(document: dict[str, Any]) -> Any:
    try:
        return migrate(document["fitted"], document["format_version"], document["settings"])
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"it lacks a part that its format has ({error})") from None


def _try_out(model: Classifier) -> None:
    """Score one sample. That finds misfits which no shape shows, such as an sd of 0."""
    fitted = model.fitted_
    try:
        columns = fitted.preparation.input_columns(fitted.features)
        saw_teeth = np.resize(np.arange(1.0, 8.0, dtype=np.float64), (1, len(columns)))
        with np.errstate(divide="raise", over="raise", invalid="raise"), quietly():
            layout = Layout.whole(columns)
            if fitted.features.undetected is not None:
                layout = layout._replace(used=fitted.features.used)
            scored = fitted.score_block(saw_teeth, pd.RangeIndex(1), layout, fitted.method)
            log_odds = scored.log_odds
            if (other := fitted.transfer) is not None:
                prepared = scored.values, scored.imputed
                scored = fitted.score_prepared(*prepared, {}, other.method, other.calibration)
                log_odds = log_odds + scored.log_odds
            model.summary()
        fits = log_odds.shape == (1, len(fitted.classes)) and bool(np.isfinite(log_odds).all())
    except Exception:
        fits = False
    distinct = len(set(fitted.classes.tolist())) >= max(2, len(fitted.classes))
    if not (fits and distinct) or _has_negative_size(fitted):
        raise ValueError("its arrays do not fit together")


def _has_negative_size(state: Any, name: str = "") -> bool:
    if isinstance(state, Record):
        return any(_has_negative_size(item, field) for field, item in state.items())
    if isinstance(state, list | tuple):
        return any(map(_has_negative_size, state))
    return name in _SIZES and bool(np.any(state < 0))
