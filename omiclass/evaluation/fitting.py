"""Fit any scikit-learn classifier to a training part, and let it call the held-out samples."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from omiclass.core.samples import Samples
from omiclass.estimators.base import Classifier
from omiclass.evaluation.sizes import Sizes
from omiclass.evaluation.splits import Study
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.messages import quietly
from rbase_py.plumbing.names import is_named


class Calls(NamedTuple):
    """A model's answers. Those of a whole evaluation have a first axis more, for the rounds."""

    codes: Ints
    """Each sample's call, as a position among the classes; -1 for none."""
    probabilities: Floats
    """Samples x classes; NaN if the model gives none."""
    scores: Floats
    """Samples x classes, to rank the samples by; NaN if the model gives none."""
    notes: np.ndarray
    features: pd.DataFrame
    """By feature: the share of fits that have `chosen` it, and its mean `importance` or NaN."""


def run_split(
    values: Any, study: Study, models: dict[Any, Any], split: int, seed: int, config: dict[str, Any]
) -> list[tuple[Calls, list[str]]]:
    """Train one model, or all `Sizes` of one, and call a split's test rows. Also give the warnings.

    The samples' `values` come apart from the `study`, so that Dask sends them to each worker only
    once. `config` holds scikit-learn's settings, which workers do not inherit.
    """
    samples = replace(study.samples, values=values)
    levels = study.classes.levels.copy(deep=True)  # Threads cannot safely search one pandas index.
    train, test = study.splits[split]
    y, groups = levels.to_numpy()[study.classes.codes[train]], study.groups[train]
    name, model = next(iter(models.items()))
    try:
        with config_context(**config), quietly() as warnings:
            if isinstance(model, FrozenEstimator):
                fits = [model.estimator]
            elif isinstance(models, Sizes):
                name = "A panel"
                fits = model._fit_sizes(samples.take(train), y, groups, [*models])
            else:
                fits = [fit_clone(model, _as_given_to(model, samples.take(train)), y, groups, seed)]
            new = _as_given_to(fits[0], (study.new or samples).take(test))
            found = [Calls(*_call(x, new, levels), _features(x, samples, train)) for x in fits]
    except ValueError as error:
        where = "a split" if len(train) else "the samples"
        raise ValueError(f"{name} failed on {where}: {error}") from error
    return [(calls, warnings) for calls in found]


def _features(model: Any, samples: Samples, train: Ints) -> pd.DataFrame:
    names = samples.columns
    if isinstance(model, Classifier) and not len(train):  # A finished model has its own features.
        names = model.fitted_.features.names
    features = pd.DataFrame({"chosen": chosen_features(model, len(names))}, names, dtype=float)
    features["importance"] = getattr(model, "feature_importances_", np.nan)
    return features


def require_classifier(classifier: Any, argument: str) -> None:
    """Refuse what cannot be cloned, fitted and asked for calls."""
    methods = ("get_params", "fit", "predict")
    if isinstance(classifier, type) or not all(hasattr(classifier, name) for name in methods):
        advice = "give a scikit-learn classifier, such as LPSClassifier()"
        raise TypeError(f"{argument} is {classifier!r}; {advice}.")


def as_input(values: Any, names: pd.Index) -> Any:
    """A DataFrame, unless scikit-learn would refuse the names: repeated, or of mixed kinds."""
    if is_named(names) and names.is_unique and names.inferred_type != "mixed-integer":
        return pd.DataFrame(values, columns=names, copy=False)
    return values


def fit_clone(classifier: Any, X: Any, y: np.ndarray, groups: Ints, random_state: int) -> Any:
    """Fit a clone. It gets `groups` if it takes them, and a seed wherever it has none."""
    model = clone(classifier)
    for name, value in model.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            model.set_params(**{name: random_state})
    model.fit(X, y, **dict.fromkeys(_groups_arguments(model), groups))
    return model


def _groups_arguments(model: Any) -> list[str]:
    """The keywords of `fit` that take groups."""
    if has_fit_parameter(model, "groups"):
        return ["groups"]
    if get_config()["enable_metadata_routing"]:
        return list(get_routing_for_object(model).consumes("fit", ["groups"]))
    if isinstance(model, Pipeline):
        steps = [(name, step) for name, step in model.steps if hasattr(step, "fit")]
        return [f"{name}__{key}" for name, step in steps for key in _groups_arguments(step)]
    # A search hands them to its splitter.
    return list(get_routing_for_object(getattr(model, "cv", None)).consumes("split", ["groups"]))


def predict_codes(model: Any, X: Any, levels: pd.Index) -> Ints:
    """The calls, as positions in `levels`."""
    codes = levels.get_indexer(np.ravel(model.predict(X)))
    if (codes < 0).any():
        raise TypeError(f"classifier is {model!r}, which predicts no classes; give one that does.")
    return codes


def chosen_features(model: Any, width: int) -> Bools:
    """Which of its `width` features a fitted model uses; all, if it does not say."""
    chosen = np.ones(width, dtype=bool)
    if hasattr(model, "best_estimator_"):
        return chosen_features(model.best_estimator_, width)
    if isinstance(model, Pipeline):
        for _, step in model.steps:
            # Past a step that mixes the features or changes their number, they cannot be traced.
            count = chosen.sum()
            if hasattr(step, "components_") or getattr(step, "n_features_in_", count) != count:
                break
            chosen[chosen] = chosen_features(step, int(count))
        return chosen
    if hasattr(model, "get_support"):
        return np.asarray(model.get_support())
    weights: Any = getattr(model, "feature_importances_", getattr(model, "coef_", chosen))
    weights = np.atleast_2d(weights.toarray() if issparse(weights) else weights)
    return weights.any(axis=0) if weights.shape[1] == width else chosen


def _as_given_to(model: Any, samples: Samples) -> Any:
    if isinstance(model, Classifier):
        return samples
    if hasattr(samples.values, "toarray") and get_tags(model).input_tags.sparse:
        return samples.values
    is_float = isinstance(samples.values, np.ndarray) and samples.values.dtype.kind == "f"
    return as_input(samples.values if is_float else samples.read(), samples.columns)


def _call(model: Any, X: Any, levels: pd.Index) -> tuple[Ints, Floats, Floats, np.ndarray]:
    classes = getattr(model, "classes_", levels)
    known = levels.get_indexer(classes)
    if isinstance(model, Classifier):
        table = model.calls(X)
        codes, notes = levels.get_indexer(table["class"]), table["note"].to_numpy(dtype=object)
    else:
        codes, notes = predict_codes(model, X, levels), np.full(X.shape[0], "", dtype=object)

    probabilities, scores = np.full((2, len(codes), len(levels)), np.nan)
    by_pairs = any(isinstance(x, str) and x == "ovo" for x in model.get_params().values())
    if hasattr(model, "predict_proba"):
        probabilities[:] = 0  # For a class that the training part lacked.
        if isinstance(model, Classifier):
            probabilities[:, known] = table[[f"prob_{name}" for name in classes]]
        else:
            probabilities[:, known] = model.predict_proba(X)
        scores = _log_odds(probabilities)
    elif hasattr(model, "decision_function") and not (by_pairs and len(known) > 2):
        decisions = np.asarray(model.decision_function(X))
        decisions = np.outer(decisions, [-1, 1]) if decisions.ndim == 1 else decisions
        scores[:] = decisions.min()
        scores[:, known] = decisions
    return codes, probabilities, scores, notes


def _log_odds(probabilities: Floats) -> Floats:
    """Log-odds against the other classes' sum, as probabilities near 1 round to a tie."""
    others = probabilities @ (1 - np.eye(probabilities.shape[1]))
    tiny = np.finfo(float).tiny
    return np.log(probabilities + tiny) - np.log(others + tiny)
