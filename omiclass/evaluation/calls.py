"""Train one model on one split, and call the samples that were held out."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.utils import get_tags

from omiclass.core.samples import Samples
from omiclass.estimators.base import Classifier
from omiclass.evaluation.classifiers import as_input, chosen_features, fit_clone, predict_codes
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.messages import quietly
from rbase_py.semantics.factor import Factor


class Study(NamedTuple):
    """What all splits have in common."""

    samples: Samples
    """Without their values, which Dask sends to each worker only once if they go apart."""
    classes: Factor
    groups: Ints
    new: Samples | None
    """A second cohort, to be called in place of held-out samples."""
    config: dict[str, Any]
    """scikit-learn's settings, which workers do not inherit."""


class Calls(NamedTuple):
    """A model's answers. Those of a whole evaluation have a first axis more, for the rounds."""

    codes: Ints
    """Each sample's call, as a position among the classes; -1 for none."""
    probabilities: Floats
    """Samples x classes; NaN if the model gives none."""
    scores: Floats
    """Samples x classes, to rank the samples by; NaN if the model gives none."""
    notes: np.ndarray


class Outcome(NamedTuple):
    calls: Calls
    chosen: Bools
    warnings: list[str]


def run_split(
    values: Any, study: Study, name: Any, model: Any, train: Ints, test: Ints, random_state: int
) -> Outcome:
    """Train on the rows `train`. Call the rows `test`, of the second cohort if there is one."""
    samples, levels = replace(study.samples, values=values), study.classes.levels
    labels = levels.to_numpy()[study.classes.codes[train]]
    try:
        with config_context(**study.config), quietly() as warnings:
            known = _as_given_to(model, samples.take(train))
            model = fit_clone(model, known, labels, study.groups[train], random_state)
            del known
            calls = _call(model, _as_given_to(model, (study.new or samples).take(test)), levels)
    except ValueError as error:
        raise ValueError(f"{name} failed on a split: {error}") from error
    return Outcome(calls, chosen_features(model, len(samples.columns)), warnings)


def _as_given_to(model: Any, samples: Samples) -> Any:
    if isinstance(model, Classifier):
        return samples
    if hasattr(samples.values, "toarray") and get_tags(model).input_tags.sparse:
        return samples.values
    is_float = isinstance(samples.values, np.ndarray) and samples.values.dtype.kind == "f"
    return as_input(samples.values if is_float else samples.read(), samples.columns)


def _call(model: Any, X: Any, levels: pd.Index) -> Calls:
    n = X.shape[0]
    known = levels.get_indexer(getattr(model, "classes_", levels))

    def by_class(values: Any, unseen: float) -> Floats:
        table = np.full((n, len(levels)), unseen)
        table[:, known] = values
        return table

    chances = scores = np.full((n, len(levels)), np.nan)
    if isinstance(model, Classifier):
        table = model.calls(X)
        codes, notes = levels.get_indexer(table["class"]), table["note"].to_numpy(dtype=object)
        if hasattr(model, "predict_proba"):
            chances = by_class(table.drop(columns=["class", "note"]), 0.0)
    else:
        codes, notes = predict_codes(model, X, levels), np.full(n, "", dtype=object)
        if hasattr(model, "predict_proba"):
            chances = by_class(model.predict_proba(X), 0.0)

    by_pairs = any(isinstance(x, str) and x == "ovo" for x in model.get_params().values())
    if hasattr(model, "predict_proba"):
        scores = _odds(chances)
    elif hasattr(model, "decision_function") and not (by_pairs and len(known) > 2):
        decisions = np.asarray(model.decision_function(X))
        decisions = np.outer(decisions, [-1, 1]) if decisions.ndim == 1 else decisions
        scores = by_class(decisions, decisions.min())
    return Calls(codes, chances, scores, notes)


def _odds(chances: Floats) -> Floats:
    """Log-odds against the other classes' sum, as probabilities near 1 round to a tie."""
    others = chances @ (1 - np.eye(chances.shape[1]))
    tiny = np.finfo(float).tiny
    return np.log(chances + tiny) - np.log(others + tiny)
