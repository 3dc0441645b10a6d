"""Phenotype discovery and repeated hold-out, which have no R original."""

import io
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from sklearn.cluster import KMeans
from sklearn.feature_selection import SelectKBest
from sklearn.naive_bayes import GaussianNB

import omiclass
from omiclass.core.jobs import spawn_seeds
from omiclass.evaluation.splits import draw_holdouts
from rbase_py.semantics.factor import as_factor
from scripts.benchmark.workload import Size, Workload, expression


def _samples(samples: int, genes: int, classes: int, size: Size) -> dict[str, Any]:
    samples, genes = (30, 100) if size == "small" else (samples, genes)
    data, labels = expression(genes * (10 if size == "large" else 1), samples, classes)
    return {"X": data.T, "y": labels}


def _continuum(size: Size) -> dict[str, Any]:
    """Three continuous factors, along which most samples change cluster in every sweep."""
    shape = {"small": (30, 100), "goal": (2000, 500), "large": (2000, 5000)}[size]
    normal = np.random.default_rng(0).standard_normal
    return {"X": pd.DataFrame(normal((shape[0], 3)) @ normal((3, shape[1])) + normal(shape))}


def _clustering(samples: int, genes: int, n_clusters: int | None, seconds: float) -> Workload:
    return Workload(
        f"`gibbs_cluster`, {samples} x {genes:,}, k {'given' if n_clusters else 'found'}",
        partial(_samples, samples, genes, 4),
        lambda X, y: omiclass.gibbs_cluster(X, n_clusters),
        seconds=seconds,
    )


def _large_cohort(size: Size, *, correlated: bool) -> dict[str, Any]:
    """Ten classes. With `correlated`, they overlap under factors that move many genes together."""
    X = _samples(4000, 2000, 10, size)["X"]
    normal = np.random.default_rng(2).standard_normal
    return {"X": X + 0.3 * normal((len(X), 20)) @ normal((20, X.shape[1])) if correlated else X}


def _against_k_means(correlated: bool) -> Workload:
    return Workload(
        f"`gibbs_cluster`, 4000 x 2,000, k given, {'correlated' if correlated else 'independent'} "
        "genes",
        partial(_large_cohort, correlated=correlated),
        lambda X: omiclass.gibbs_cluster(X, 10),
        peer=lambda X: KMeans(10, n_init=10, random_state=0).fit(X),
        peer_name="`KMeans(n_init=10)`",
        times_peer=2 if correlated else None,
    )


def _select_and_classify(X: pd.DataFrame, y: pd.Series) -> None:
    """The same splits in scikit-learn, at its quickest: on arrays, once for two classes."""
    values, classes = X.to_numpy(), as_factor(y, "y", X.index)
    n_problems = len(classes.levels) if len(classes.levels) > 2 else 1
    for train in draw_holdouts(classes, np.arange(len(X)), 2 / 3, spawn_seeds(None, 100))[0]:
        known, held_out = values[train], values[~train]
        for k in range(n_problems):
            target = classes.codes[train] == k
            selector = SelectKBest(k=50).fit(known, target)
            model = GaussianNB().fit(selector.transform(known), target)
            model.predict_proba(selector.transform(held_out))


def _holdout(samples: int, genes: int, classes: int) -> Workload:
    return Workload(
        f"`repeated_holdout`, {samples} x {genes:,}, {classes} classes",
        partial(_samples, samples, genes, classes),
        omiclass.repeated_holdout,
        peer=_select_and_classify,
        peer_name="`SelectKBest` + `GaussianNB`",
        times_peer=10,
    )


def _partitions(size: Size, *, grow_rows: bool = False) -> np.ndarray:
    """Noisy copies of one partition. At the large size they, or their pairs, are ten times more."""
    shape = {
        "small": (20, 30),
        "goal": (20, 1000),
        "large": (200, 1000) if grow_rows else (20, 3162),
    }
    stream = np.random.default_rng(0)
    labels = np.tile(np.arange(shape[size][1]) % 4, (shape[size][0], 1))
    return np.where(
        stream.random(labels.shape) < 0.2, stream.integers(4, size=labels.shape), labels
    )


def _pairwise(size: Size) -> dict[str, Any]:
    partitions = _partitions(size)
    return {"pairwise": omiclass.pairwise_posterior(partitions), "classes": partitions[0]}


def _two_labellings(size: Size) -> dict[str, Any]:
    count = {"small": 30, "goal": 100_000, "large": 1_000_000}[size]
    return dict(zip("uv", np.random.default_rng(0).integers(10, size=(2, count)), strict=True))


def _draw(pairwise: pd.DataFrame, classes: np.ndarray) -> None:
    figure = omiclass.plot_pairwise(pairwise, classes)
    figure.savefig(io.BytesIO())
    pyplot.close(figure)


WORKLOADS = [
    _against_k_means(correlated=True),
    _against_k_means(correlated=False),
    _clustering(100, 20_000, None, seconds=1),
    _clustering(100, 20_000, 4, seconds=1),
    _clustering(2000, 500, None, seconds=15),
    _clustering(2000, 500, 4, seconds=15),
    Workload(
        "`gibbs_cluster`, 2000 x 500, no classes",
        _continuum,
        omiclass.gibbs_cluster,
        seconds=15,
    ),
    Workload(
        "`bimodal_genes`, 60 x 22,000",
        partial(_samples, 60, 22_000, 2),
        lambda X, y: omiclass.bimodal_genes(X),
        seconds=3,
    ),
    _holdout(38, 3051, 2),
    _holdout(60, 22_000, 3),
    Workload(
        "`pairwise_posterior`, 20 x 1000",
        lambda size: {"partitions": _partitions(size, grow_rows=True)},
        omiclass.pairwise_posterior,
    ),
    Workload(
        "`consensus_partition`, 1000 samples",
        _pairwise,
        lambda pairwise, classes: omiclass.consensus_partition(pairwise),
    ),
    Workload(
        "`adjusted_rand_index`, 100,000 samples", _two_labellings, omiclass.adjusted_rand_index
    ),
    Workload("`plot_pairwise`, 1000 samples, saved as PNG", _pairwise, _draw),
]
