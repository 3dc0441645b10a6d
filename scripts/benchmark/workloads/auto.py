"""`AutoClassifier`, against the peers that are most accurate within and between studies."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from omiclass import AutoClassifier, evaluate
from scripts.benchmark.workload import Size, Workload, expression
from scripts.quality.methods import SingleR

_PATHWAYS = 20


def _correlated(genes: int, samples: int, seed: int = 0) -> tuple[pd.DataFrame, pd.Series]:
    """Samples x genes in five classes. Shared pathways make up half of each gene's variance."""
    x, y = expression(genes, samples, 5, seed)
    loadings = np.random.default_rng(1).normal(size=(genes, _PATHWAYS)) / np.sqrt(_PATHWAYS)
    x += loadings @ np.random.default_rng(seed + 2).normal(size=(_PATHWAYS, samples))
    return x.T, y


def _cohort(size: Size) -> dict[str, Any]:
    genes, samples = {"small": (2000, 40), "goal": (20_000, 500), "large": (200_000, 500)}[size]
    return dict(zip("xy", _correlated(genes, samples), strict=True))


def _trained(size: Size) -> dict[str, Any]:
    x, y = _cohort("small" if size == "small" else "goal").values()
    new, _ = _correlated(x.shape[1], {"small": 20, "goal": 2000, "large": 20_000}[size], seed=5)
    return {"new": new, "model": AutoClassifier().fit(x, y), "peer": SingleR().fit(x, y)}


def _from_elsewhere(size: Size) -> dict[str, Any]:
    """On another scale, so that every sample must be mapped onto the training quantiles."""
    inputs = _trained(size)
    return inputs | {"new": 3 * inputs["new"] + 100}


def _calibrated_logistic(x: pd.DataFrame, y: pd.Series) -> Any:
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    return CalibratedClassifierCV(model, cv=5).fit(x.to_numpy(), y)


def _eliminate(x: pd.DataFrame, y: pd.Series) -> Any:
    """In five folds, and once on all the samples."""
    model = RFE(LogisticRegression(), n_features_to_select=25, step=0.2)
    cross_val_predict(model, x.to_numpy(), y, cv=5)
    return model.fit(x.to_numpy(), y)


WORKLOADS = [
    Workload(
        "`AutoClassifier.fit`, 500 x 20,000, 5 classes",
        _cohort,
        lambda x, y: AutoClassifier().fit(x, y),
        peer=_calibrated_logistic,
        peer_name="calibrated logistic regression",
        times_peer=2,
    ),
    Workload(
        "`AutoClassifier(top_n=25).fit`, the same",
        _cohort,
        lambda x, y: AutoClassifier(top_n=25).fit(x, y),
        peer=_eliminate,
        peer_name="`RFE` of logistic regression",
        times_peer=3,
    ),
    Workload(
        "`evaluate`, the same, panels of 5, 10, 25, 50 and 100",
        _cohort,
        lambda x, y: evaluate(x, y, AutoClassifier(), top_n=[5, 10, 25, 50, 100], n_splits=5),
        peer=lambda x, y: evaluate(x, y, AutoClassifier(top_n=25), n_splits=5),
        peer_name="one panel of 25",
        times_peer=0.5,
        grows=False,
    ),
    Workload(
        "`AutoClassifier.predict`, 2000 x 20,000",
        _trained,
        lambda model, new, **_: model.predict(new),
        peer=lambda peer, new, **_: peer.predict(new),
        peer_name="singler",
        times_peer=3,
    ),
    Workload(
        "`AutoClassifier.predict`, the same, on another scale",
        _from_elsewhere,
        lambda model, new, **_: model.predict(new),
        peer=lambda peer, new, **_: peer.predict(new),
        peer_name="singler",
        times_peer=2,
    ),
]
