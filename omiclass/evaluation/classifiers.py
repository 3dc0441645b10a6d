"""Run a scikit-learn classifier on one split."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from rbase_py.arrays import Bools, Floats, Ints


def require_classifier(classifier: Any) -> None:
    """Refuse what cannot be cloned, fitted and asked for calls."""
    methods = ("get_params", "fit", "predict")
    if isinstance(classifier, type) or not all(hasattr(classifier, name) for name in methods):
        raise TypeError(
            f"classifier is {classifier!r}; give a scikit-learn classifier, such as "
            "LPSClassifier(), or None for diagonal LDA."
        )


def needs_whole_spectra(classifier: Any) -> bool:
    """Whether this is a `PPCClassifier`, or a pipeline or search that holds one."""
    from omiclass.estimators.ppc import PPCClassifier

    parts = [classifier, *classifier.get_params().values()]
    return any(isinstance(part, PPCClassifier) for part in parts)


def fit_and_test(
    classifier: Any,
    values: Floats,
    train: Bools,
    member: Bools,
    genes: Ints,
    names: pd.Index | None,
    random_state: int,
) -> tuple[Bools, Floats]:
    """Fit a clone to one class (1) against the rest (0). Return the held-out calls and scores."""

    def part(samples: Bools) -> Any:
        whole = len(genes) == values.shape[1]
        chosen = values[samples] if whole else values[np.ix_(samples, genes)]
        return chosen if names is None else pd.DataFrame(chosen, columns=names[genes], copy=False)

    model = clone(classifier)
    unseeded = [
        name
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    model.set_params(**dict.fromkeys(unseeded, random_state))
    model.fit(part(train), member[train].astype(int))

    held_out = part(~train)
    calls = np.ravel(model.predict(held_out))
    if not np.isin(calls, (0, 1)).all():
        raise TypeError(
            f"classifier is {classifier!r}, which predicts no classes; give one that does."
        )
    if hasattr(model, "decision_function"):
        scores = np.ravel(model.decision_function(held_out))
    elif hasattr(model, "predict_proba"):
        scores = np.asarray(model.predict_proba(held_out))[:, 1]
    else:
        scores = np.full(len(calls), np.nan)
    return calls == 1, scores
