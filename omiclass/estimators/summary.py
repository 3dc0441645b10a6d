"""A fitted estimator in a few lines of text."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from omiclass.core.scale import Scale
from rbase_py.plumbing.messages import a_few

if TYPE_CHECKING:
    from omiclass.estimators.base import Classifier


def summarise(model: "Classifier") -> str:
    """What was trained, on what, and how well it did in the inner folds."""
    fitted, importances = model.fitted_, model.fitted_.method.importances()
    order = np.argsort(-importances, kind="stable")[: np.count_nonzero(importances)]
    used = map(_rounded, model._scored_features[order])
    lines = [
        f"{type(model).__name__}, using {len(order)} of {model.n_features_in_} features.",
        f"Strongest: {a_few(used)}",
    ]
    if isinstance(scale := fitted.preparation, Scale):
        logs = "Values are logged. " if scale.log else ""
        which = "Every sample is" if scale.always else "Samples on another scale are"
        lines.append(f"{logs}{which} mapped onto the training quantiles.")
    if shares := getattr(model, "choices_", {}).get("shares"):
        lines.append(f"Combines: {', '.join(f'{name} {x:.0%}' for name, x in shares.items())}.")
    table = pd.DataFrame({"class": fitted.classes, "patients": fitted.sizes})
    if np.isnan(model.cv_accuracy_):
        verdict = "Not validated: that needs calibration, and two classes of two patients."
    else:
        table["called right"] = model.cv_recall_.to_numpy()
        verdict = (
            f"Cross-validated balanced accuracy: {model.cv_accuracy_:.2f} "
            f"(chance is {1 / len(fitted.classes):.2f}). 'omiclass evaluate' gives intervals."
        )
    text = table.to_string(index=False, float_format="{:.0%}".format, na_rep="not tested")
    return "\n".join([*lines, "", text, "", verdict])


def _rounded(feature: object) -> object:
    """An m/z value, also in (batch, m/z), to six digits."""
    if isinstance(feature, tuple):
        return tuple(map(_rounded, feature))
    return float(f"{feature:.6g}") if isinstance(feature, float) else feature
