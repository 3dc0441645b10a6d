"""The correlation classification method."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib import pyplot
from scipy.stats import spearmanr

from ccm_py import cor_by_class, create_ccm, plot_ccm, predict_ccm
from omiclass import CCMClassifier
from scripts.benchmark.workload import Workload, expression

ccm = partial(Workload, r_prepare="library(CCM)")


def two_sets(size, genes=20_000, n_test=200, n_train=500):
    genes, n_test, n_train = {
        "small": (100, 20, 20),
        "goal": (genes, n_test, n_train),
        "large": (10 * genes, n_test, n_train),
    }[size]
    train, y = expression(genes, n_train, 5)
    return {"test": expression(genes, n_test, 5, seed=1)[0], "train": train, "y": y}


def one_set(size, samples=500, genes=20_000, gaps=0.0):
    shape = {"small": (100, 40), "goal": (genes, samples), "large": (10 * genes, samples)}[size]
    x, y = expression(*shape, classes=5)
    return {"x": x.mask(np.random.default_rng(2).random(shape) < gaps) if gaps else x, "y": y}


def correlations(size):
    shape = {"small": (20, 20), "goal": (2000, 2000), "large": (20_000, 2000)}[size]
    K, y = expression(*shape, classes=2 if size == "small" else 10)
    return {"K": np.tanh(K / 20), "y": y}


def samples_in_rows(size, n_test):
    n_test, n_train, genes = {
        "small": (20, 20, 100),
        "goal": (n_test, 20_000, 2000),
        "large": (10 * n_test, 20_000, 2000),
    }[size]
    train, y = expression(genes, n_train, 5)
    return {"test": expression(genes, n_test, 5, seed=1)[0].T, "train": train.T, "y": y}


def draw(K, y):
    figure = plot_ccm(K, y, 2)
    figure.canvas.draw()
    pyplot.close(figure)


def summary(name):
    return Workload(
        f"`predict_ccm`, 2000 x 2000, 10 classes, {name}",
        correlations,
        lambda K, y: predict_ccm(K, y, name),
        r=f"predict(K, y, {name})",
        r_prepare="library(CCM); class(K) <- 'CCM'",
    )


def estimator(name, n_test):
    return Workload(
        f"`CCMClassifier.predict`, {n_test} against 20,000 x 2000, {name}",
        partial(samples_in_rows, n_test=n_test),
        lambda test, model, **_: model.predict(test),
        prepare=lambda train, y, **_: {"model": CCMClassifier(func=name).fit(train, y)},
    )


WORKLOADS = [
    ccm(
        "`create_ccm`, 20,000 genes, 200 x 500 samples",
        two_sets,
        lambda test, train, y: create_ccm(test, train),
        r="create.CCM(test, train)",
        peer=lambda test, train, y: np.corrcoef(test, train, rowvar=False),
        peer_name="`np.corrcoef`",
        times_peer=2,
    ),
    ccm(
        "`create_ccm`, the same, Spearman",
        two_sets,
        lambda test, train, y: create_ccm(test, train, "spearman"),
        r="create.CCM(test, train, 'spearman')",
        peer=lambda test, train, y: spearmanr(test, train),
        peer_name="`spearmanr`",
        times_peer=4,
    ),
    ccm(
        "`create_ccm`, leave-one-out, 500 samples",
        one_set,
        lambda x, y: create_ccm(x),
        r="create.CCM(x)",
        peer=lambda x, y: np.corrcoef(x, rowvar=False),
        peer_name="`np.corrcoef`",
        times_peer=1,
    ),
    ccm(
        "`create_ccm`, pairwise, 200 samples, 4% missing",
        partial(one_set, samples=200, gaps=0.04),
        lambda x, y: create_ccm(x, use="pairwise"),
        r="create.CCM(x, use = 'pairwise')",
        peer=lambda x, y: pd.DataFrame.corr(x),
        peer_name="`DataFrame.corr`",
        times_peer=7,
    ),
    ccm(
        "`create_ccm`, pairwise Spearman, 5000 x 50, 4% missing",
        partial(one_set, samples=50, genes=5000, gaps=0.04),
        lambda x, y: create_ccm(x, method="spearman", use="pairwise"),
        r="create.CCM(x, method = 'spearman', use = 'pairwise')",
    ),
    ccm(
        "`create_ccm`, Kendall, 2000 x 20",
        partial(one_set, samples=20, genes=2000),
        lambda x, y: create_ccm(x, method="kendall"),
        r="create.CCM(x, method = 'kendall')",
    ),
    summary("mean"),
    summary("median"),
    ccm(
        "`cor_by_class`, 500 samples, 5 classes",
        one_set,
        cor_by_class,
        r="cor.by.class(x, y)",
    ),
    Workload(
        "`plot_ccm`",
        correlations,
        draw,
        r="plot(K, y, 3)",
        r_prepare="library(CCM); class(K) <- 'CCM'",
        seconds=0.3,
    ),
    Workload(
        "`CCMClassifier.fit`, 500 x 20,000",
        two_sets,
        lambda test, train, y: CCMClassifier().fit(train.T, y),
        peer=lambda test, train, y: create_ccm(test, train),
        peer_name="`create_ccm`",
        times_peer=1 / 4,
    ),
    estimator("mean", 5000),
    estimator("max", 500),
]
