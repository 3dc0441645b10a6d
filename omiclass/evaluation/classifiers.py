"""Fit any scikit-learn classifier to a training part, and ask it what it did."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from rbase_py.plumbing.arrays import Bools, Ints
from rbase_py.plumbing.names import is_named


def require_classifier(classifier: Any, argument: str) -> None:
    """Refuse what cannot be cloned, fitted and asked for calls."""
    methods = ("get_params", "fit", "predict")
    if isinstance(classifier, type) or not all(hasattr(classifier, name) for name in methods):
        raise TypeError(
            f"{argument} is {classifier!r}; give a scikit-learn classifier, such as "
            "LPSClassifier()."
        )


def needs_whole_spectra(classifier: Any) -> bool:
    """Whether this is a `PPCClassifier`, or a pipeline or search that holds one."""
    from omiclass.estimators.ppc import PPCClassifier

    parts = [classifier, *classifier.get_params().values()]
    return any(isinstance(part, PPCClassifier) for part in parts)


def as_input(values: Any, names: pd.Index) -> Any:
    """A DataFrame, unless scikit-learn would refuse the names: repeated, or of mixed kinds."""
    if is_named(names) and names.is_unique and names.inferred_type != "mixed-integer":
        return pd.DataFrame(values, columns=names, copy=False)
    return values


def fit_clone(classifier: Any, X: Any, y: np.ndarray, groups: Ints, random_state: int) -> Any:
    """Fit a clone. It gets `groups` if it takes them, and a seed wherever it has none."""
    model = clone(classifier)
    unseeded = [
        name
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    model.set_params(**dict.fromkeys(unseeded, random_state))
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
