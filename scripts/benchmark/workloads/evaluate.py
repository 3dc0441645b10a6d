"""`evaluate`, and the search for copies that it starts with."""

from typing import Any

import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import omiclass
from omiclass.core.groups import find_groups
from scripts.benchmark.workload import Size, Workload, expression


def _models() -> list[Any]:
    methods = ("CCM", "LPS", "PRPS", "PS", "PLSDA")
    return [getattr(omiclass, f"{method}Classifier")() for method in methods]


def _cohort(genes: int, samples: int, classes: int) -> dict[str, Any]:
    data, labels = expression(genes, samples, classes)
    return {"X": data.T, "y": labels}


def _many_classes(size: Size) -> dict[str, Any]:
    shapes = {"small": (100, 30, 2), "goal": (5000, 660, 33), "large": (50_000, 660, 33)}
    return _cohort(*shapes[size])


def _many_samples(size: Size) -> dict[str, Any]:
    shapes = {"small": (100, 30, 2), "goal": (2000, 11_000, 33), "large": (20_000, 11_000, 33)}
    return _cohort(*shapes[size])


def _one_by_one(X: pd.DataFrame, y: pd.Series) -> None:
    """Only the held-out probabilities: no search for copies, and no measures."""
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for model in _models():
        cross_val_predict(model, X, y, cv=folds, method="predict_proba")


WORKLOADS = [
    Workload(
        "`evaluate`, five methods, 660 x 5000, 33 classes",
        _many_classes,
        lambda X, y: omiclass.evaluate(X, y, _models(), n_splits=5),
        peer=_one_by_one,
        peer_name="`cross_val_predict`",
        times_peer=1,
    ),
    Workload("Finding copies, 11,000 x 2000", _many_samples, find_groups),
]
