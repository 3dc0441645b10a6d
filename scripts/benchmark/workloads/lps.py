"""Training and testing in `lps_py`, and the classifiers built on them."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import lps_py
from omiclass import LPSClassifier, PRPSClassifier, PSClassifier
from scripts.benchmark.workload import Size, Workload, expression

_LIBRARY = "library(PRPS)"
_CLASSIFIERS = {"LPS": LPSClassifier, "PRPS": PRPSClassifier, "PS": PSClassifier}


def _cohort(size: Size) -> dict[str, Any]:
    x, y = expression(*{"small": (7399, 40), "goal": (20_000, 200), "large": (200_000, 200)}[size])
    return {"x": x, "y": y}


def _cohort_with_gaps(size: Size) -> dict[str, Any]:
    x, y = _cohort(size).values()
    return {"x": x.mask(np.random.default_rng(0).random(x.shape) < 0.02), "y": y}


def _small_groups_with_ties(size: Size) -> dict[str, Any]:
    x, y = expression({"small": 500, "goal": 7399, "large": 74_000}[size], 40)
    return {"x": x.round(2), "y": y}


def _cohort_and_weights(size: Size) -> dict[str, Any]:
    inputs = _cohort(size)
    return inputs | {"w": _train("LPS", **inputs).LPS_pars.weights.tValue}


def _two_cohorts(size: Size) -> dict[str, Any]:
    inputs = _cohort("small" if size == "small" else "goal")
    samples = {"small": 20, "goal": 700, "large": 7000}[size]
    return inputs | {"new": expression(len(inputs["x"]), samples, seed=1)[0]}


def _train(family: str, x: pd.DataFrame, y: pd.Series, **options: Any) -> Any:
    return getattr(lps_py, f"{family}training")(x, groupInfo=y, topN=100, **options)


def _test_alone(test: Any, x: pd.DataFrame, y: pd.Series) -> object:
    values, is_test = x.to_numpy(), np.asarray(y == "c1")
    return test(values[:, is_test], values[:, ~is_test], axis=1)


def _training(family: str, method: str = "ttest", **goals: Any) -> Workload:
    return Workload(
        f"`{family}training`, {method}",
        _cohort,
        partial(_train, family, weightMethod=method),
        r=f'{family}training(x, groupInfo = y, topN = 100, weightMethod = "{method}")',
        r_prepare=_LIBRARY,
        **goals,
    )


def _training_with_weights(family: str) -> Workload:
    name = f"{family}trainingWithWeights"
    return Workload(
        f"`{name}`",
        _cohort_and_weights,
        lambda x, y, w: getattr(lps_py, name)(x, weights=w, groupInfo=y),
        r=f"{name}(x, weights = w, groupInfo = y)",
        r_prepare=_LIBRARY,
    )


def _testing(family: str) -> Workload:
    return Workload(
        f"`{family}testing`",
        _two_cohorts,
        lambda fit, new, **_: getattr(lps_py, f"{family}testing")(fit, new),
        prepare=lambda x, y, new: {"fit": _train(family, x, y)},
        r=f"{family}testing(fit, new)",
        r_prepare=f"{_LIBRARY}; fit <- {family}training(x, groupInfo = y, topN = 100)",
    )


def _fitting(family: str) -> Workload:
    return Workload(
        f"`{family}Classifier.fit`",
        _cohort,
        lambda x, y: _CLASSIFIERS[family]().fit(x.T, y),
        peer=partial(_train, family, weightMethod="limma"),
        peer_name=f"`{family}training`",
        times_peer=1 / 4,
    )


def _predicting(family: str) -> Workload:
    return Workload(
        f"`{family}Classifier.predict`",
        _two_cohorts,
        lambda model, new, **_: model.predict(new.T),
        prepare=lambda x, y, new: {"model": _CLASSIFIERS[family]().fit(x.T, y)},
    )


WORKLOADS = [
    _training(
        "LPS",
        peer=partial(_test_alone, partial(stats.ttest_ind, equal_var=False)),
        peer_name="`ttest_ind` alone",
        times_peer=1,
    ),
    _training("LPS", "limma"),
    _training("LPS", "PearsonR"),
    _training("LPS", "SpearmanR"),
    _training(
        "LPS",
        "MannWhitneyU",
        peer=partial(_test_alone, stats.mannwhitneyu),
        peer_name="`mannwhitneyu` alone",
        times_peer=2,
    ),
    Workload(
        "`LPStraining`, imputing 2% gaps",
        _cohort_with_gaps,
        partial(_train, "LPS", imputeNA=True),
        r="LPStraining(x, groupInfo = y, topN = 100, imputeNA = TRUE)",
        r_prepare=_LIBRARY,
    ),
    Workload(
        "`LPStraining`, MannWhitneyU of R 4.6, ties",
        _small_groups_with_ties,
        partial(_train, "LPS", weightMethod="MannWhitneyU", r_version="4.6"),
    ),
    Workload(
        "`LPStraining`, limma of R 4.6, 2% gaps",
        _cohort_with_gaps,
        partial(_train, "LPS", weightMethod="limma", r_version="4.6"),
    ),
    _training("PRPS"),
    _training("PS"),
    *map(_training_with_weights, _CLASSIFIERS),
    _testing("LPS"),
    _testing("PRPS"),
    _testing("PS"),
    *map(_fitting, _CLASSIFIERS),
    *map(_predicting, _CLASSIFIERS),
]
