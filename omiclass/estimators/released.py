"""Opening the estimators that version 0.1 pickled. They were the bare methods, and stay so."""

from typing import TYPE_CHECKING, Any

import numpy as np

from omiclass.estimators.steps.features import Features
from omiclass.estimators.steps.fitted import Fitted, freeze

if TYPE_CHECKING:
    from omiclass.estimators.base import Classifier

_BARE = {"normalize": "never", "calibrate": False, "preprocess": False}


def migrate(estimator: "Classifier", old: dict[str, Any]) -> dict[str, Any]:
    """Today's attributes for those of an old pickle, fitted or not."""
    defaults = vars(type(estimator)())
    state = {name: old.get(name, _BARE.get(name, value)) for name, value in defaults.items()}
    if "selected_features_" in old:
        features = Features(
            old["_features"],
            old["_saw_frame"],
            old["_used"],
            old["_means"],
            estimator._fill_by_rank,
            float(old["_usual_gaps"]),
            estimator._most_absent,
        )
        sizes = np.bincount(
            old.get("_codes", np.arange(0)), minlength=len(old["classes_"])
        )  # Or unknown.
        method = estimator._migrate(old)
        state["fitted_"] = freeze(Fitted(old["classes_"], sizes, features, None, method, None))
    return state
