"""The classifiers that are measured: omiclass's, and their peers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import omiclass
from scripts.quality.cohorts import logged


@dataclass(frozen=True)
class Method:
    """A classifier, and what is done to each study before the classifier sees it."""

    title: str
    make: Callable[[], Any]
    prepare: Callable[[pd.DataFrame], pd.DataFrame] = lambda X: X


class SingleR:
    """singler with its defaults, behind `fit` and `predict`."""

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        import singler

        genes = [str(gene) for gene in range(X.shape[1])]
        self.reference = singler.train_single(np.asarray(X).T, list(y), genes)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        import singler

        return np.array(singler.classify_single(np.asarray(X).T, self.reference).column("best"))


def _ours(name: str, **settings: Any) -> Any:
    return getattr(omiclass, name)(**settings)


def _ranks(X: pd.DataFrame) -> pd.DataFrame:
    return X.rank(axis=1)


def _logistic() -> Any:
    model = LogisticRegression(class_weight="balanced", max_iter=1000)
    return make_pipeline(StandardScaler(), model)


def _svm() -> Any:
    return make_pipeline(StandardScaler(), SVC(kernel="linear", class_weight="balanced"))


def _forest() -> Any:
    return RandomForestClassifier(300, class_weight="balanced", random_state=0)


_TITLES = {"ccm": "CCM", "lps": "LPS", "prps": "PRPS", "ps": "PS", "plsda": "PLS-DA"}
_CLASSES = {key: title.replace("-", "") + "Classifier" for key, title in _TITLES.items()}

AUTO = {"auto": Method("AutoClassifier", partial(_ours, "AutoClassifier"))}
PUBLISHED = {key: Method(_TITLES[key], partial(_ours, name)) for key, name in _CLASSES.items()}
BARE = {
    f"bare-{key}": Method(
        f"{_TITLES[key]}, bare", partial(_ours, name, normalize="never", calibrate=False)
    )
    for key, name in _CLASSES.items()
}
PEERS = {
    "logistic-logs": Method("Logistic regression, logs", _logistic, logged),
    "logistic-ranks": Method("Logistic regression, ranks", _logistic, _ranks),
    "svm": Method("Linear SVM, logs", _svm, logged),
    "forest": Method("Random forest, ranks", _forest, _ranks),
    "singler": Method("SingleR", SingleR, logged),
}
METHODS = AUTO | PUBLISHED | BARE | PEERS
SETS = {"published": PUBLISHED, "bare": BARE, "peers": PEERS, "all": METHODS}
