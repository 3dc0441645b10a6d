"""The classifiers on large cohorts, in many classes, and on float32 and sparse input."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline

import omiclass
from scripts.benchmark.workload import Size, Workload, counts, expression
from scripts.benchmark.workloads.readers import FOLDER

Data = Callable[[Size], dict[str, Any]]
Shape = tuple[int, int, int]
"""Genes, samples and classes."""
_METHODS = ("Auto", "CCM", "LPS", "PRPS", "PS", "PLSDA")


def _dense(genes: int, samples: int, classes: int, dtype: type = np.float64) -> tuple[Any, Any]:
    data, labels = expression(genes, samples, classes)
    return data.T.astype(dtype), labels


def _data(make: Callable[..., tuple[Any, Any]], goal: Shape, large: Shape | None = None) -> Data:
    shapes = {"small": (500, 40, 4), "goal": goal, "large": large}
    return lambda size: dict(zip("Xy", make(*shapes[size] or goal), strict=True))


def _fit(method: str, X: Any, y: Any) -> Any:
    # On classes that overlap as the sparse ones do, PLS-DA would try hundreds of dimensions.
    options = {"max_dim": 10} if method == "PLSDA" and issparse(X) else {}
    return getattr(omiclass, f"{method}Classifier")(**options).fit(X, y)


def _fitting(method: str, name: str, data: Data, **goals: Any) -> Workload:
    return Workload(f"`{method}Classifier.fit`, {name}", data, partial(_fit, method), **goals)


def _predicting(method: str, name: str, data: Data) -> Workload:
    return Workload(
        f"`{method}Classifier.predict`, {name}",
        data,
        lambda X, y, model: model.predict(X),
        lambda X, y: {"model": _fit(method, X[:500], y[:500])},
    )


def _select_and_lda(X: pd.DataFrame, y: pd.Series) -> Any:
    return make_pipeline(SelectKBest(k=500), LinearDiscriminantAnalysis()).fit(X.to_numpy(), y)


def _pls_regression(X: pd.DataFrame, y: pd.Series) -> Any:
    return PLSRegression(10).fit(X.to_numpy(), pd.get_dummies(y).to_numpy(dtype=float))


def _saved(X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    omiclass.save_model(model := _fit("Auto", X, y), FOLDER / "model.json")
    return {"model": model}


_TCGA = _data(_dense, (20_000, 11_000, 33))
_CLASSES = _data(_dense, (20_000, 1000, 10), (20_000, 1000, 100))
_FLOAT32 = _data(partial(_dense, dtype=np.float32), (2000, 1000, 5), (20_000, 1000, 5))
_SPARSE = _data(counts, (2000, 5000, 10), (20_000, 5000, 10))
_CELLS = _data(counts, (2000, 10_000, 10), (2000, 100_000, 10))
_ARRAYS = _data(_dense, (48_558, 50, 5), (485_577, 50, 5))
_AGAINST_LDA = {"peer": _select_and_lda, "peer_name": "`SelectKBest(k=500)` + LDA", "times_peer": 2}
_AGAINST_PLS = {"peer": _pls_regression, "peer_name": "`PLSRegression(10)`", "times_peer": 10}
_IN_33 = "11,000 x 20,000, 33 classes"

WORKLOADS = [
    *(_fitting(m, _IN_33, _TCGA, grows=False, **_AGAINST_LDA) for m in ("LPS", "PRPS", "PS")),
    *(_fitting(m, _IN_33, _TCGA, grows=False) for m in ("Auto", "CCM")),
    _fitting("PLSDA", _IN_33, _TCGA, grows=False, seconds=60),
    _fitting(
        "PLSDA",
        "2200 x 20,000, 33 classes",
        _data(_dense, (20_000, 2200, 33)),
        grows=False,
        **_AGAINST_PLS,
    ),
    *(_fitting(m, "1000 x 20,000, 10 classes (large: 100)", _CLASSES) for m in _METHODS),
    *(_fitting(m, "float32, 1000 x 2000", _FLOAT32) for m in _METHODS),
    *(_fitting(m, "sparse, 5000 x 2000", _SPARSE) for m in _METHODS),
    *(_predicting(m, "sparse, 10,000 x 2000", _CELLS) for m in _METHODS),
    Workload(
        "`save_model`, 48,558 features",
        _ARRAYS,
        lambda X, y, model: omiclass.save_model(model, FOLDER / "model.json"),
        _saved,
    ),
    Workload(
        "`load_model`, 48,558 features",
        _ARRAYS,
        lambda X, y, model: omiclass.load_model(FOLDER / "model.json"),
        _saved,
    ),
]
