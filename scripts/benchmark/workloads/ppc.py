"""The computing steps of ppc_py."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import ppc_py
from scripts.benchmark.workload import Size, Workload

PARMS = {"span": 0.001, "peak_gap": 0.0015, "stn": 1.5}
LIMITS = {"mz_min": 1000, "mz_max": 10_000}

_R_SETUP = """
library(ppc); library(class); set.seed(1)
parms <- list(span = span, smoothing.span = 0.05, stn = 1.5, minht = 0, peak.gap = 0.0015,
              recluster = FALSE, nsplits = 10, fix.at.one = FALSE, nperms = 20)
data <- list(mz = mz, logmz = log(mz), xtr = unname(xtr), ytr = factor(ytr),
             sample.labels = colnames(xtr))
"""
_R_STEPS = """
data$peaklist <- ppc.make.peaklist(data, parms)
sites <- ppc.make.centroid.list(data, parms)
found <- ppc.predict.peaks(sites, data)
splits <- ppc.find.splits(sites, found, data, parms)
fit <- ppc.predict(sites, splits, data$logmz, data$peaklist)
"""
_R_BATCHES = """
data$batches <- c("A", "B"); data$batch.labels <- rep(data$batches, each = ncol(xtr) / 2)
data$patient.labels <- rep(seq_len(ncol(xtr) / 2), 2); data$ytr <- NULL
parms$mz.min <- 1000; parms$mz.max <- 10000
"""


def spectra(points: int, count: int, n_sites: int) -> dict[str, Any]:
    """Simulate noisy spectra of two classes, each with a peak at about half of the sites."""
    rng = np.random.default_rng(0)
    mz = np.linspace(2000, 10_000, points).round(3)
    centres = np.interp(np.geomspace(2020, 9950, n_sites), mz, np.arange(points)).astype(int)
    chances = np.where(rng.random((n_sites, 2)) < 0.05, 0.9, 0.5)
    xtr = rng.normal(size=(count, points))
    xtr += 20 + 1e5 / mz
    for j, spectrum in enumerate(xtr):
        tops = centres[rng.random(n_sites) < chances[:, j % 2]]
        tops += rng.integers(-1, 2, len(tops))
        heights = rng.gamma(4, 50, len(tops))
        for step in range(-3, 4):
            spectrum[tops + step] += heights * np.exp(-(step**2) / 3)
    names = [f"s{j}" for j in range(count)]
    return {
        "mz": mz,
        "xtr": pd.DataFrame(xtr.T, columns=names, copy=False),
        "ytr": pd.Series([f"c{j % 2}" for j in range(count)], index=names),
        "span": 7.5 / points,
    }


def _study(size: Size) -> dict[str, Any]:
    shapes = {"small": (2000, 10, 30), "goal": (20_000, 60, 700), "large": (20_000, 600, 700)}
    return spectra(*shapes[size])


def _cohort(size: Size) -> dict[str, Any]:
    shapes = {"small": (2000, 10, 30), "goal": (40_000, 1000, 1000), "large": (40_000, 3000, 1000)}
    return spectra(*shapes[size])


def _steps(mz: np.ndarray, xtr: pd.DataFrame, ytr: pd.Series, span: float) -> dict[str, Any]:
    data, parms = {"mz": mz, "logmz": np.log(mz), "xtr": xtr, "ytr": ytr}, PARMS | {"span": span}
    data["peaklist"] = ppc_py.ppc_make_peaklist(data, parms)
    sites = ppc_py.ppc_make_centroid_list(data, parms)
    found = ppc_py.ppc_predict_peaks(sites, data)
    splits = ppc_py.ppc_find_splits(sites, found, data, parms)
    fit = ppc_py.ppc_predict(sites, splits, data["logmz"], data["peaklist"])
    count = xtr.shape[1] // 2
    batches = {"batch_labels": np.repeat(["A", "B"], count), "patient_labels": [*range(count)] * 2}
    return {
        "data": data,
        "parms": parms,
        "sites": sites,
        "found": found,
        "splits": splits,
        "fit": fit,
        "batched": data | batches | {"ytr": None},
    }


def _with_cv(**inputs: Any) -> object:
    done = _steps(**inputs)
    return ppc_py.ppc_cv(done["fit"], done["data"], done["parms"])


def _step(name: str, ours: Callable[..., object], r: str, before: str = "") -> Workload:
    """One function, timed on the results of the steps before it."""
    prepare = _R_SETUP + _R_STEPS + before
    return Workload(name, _study, ours, _steps, r=r, r_prepare=prepare)


WORKLOADS = [
    Workload(
        "ppc, peaks to prediction, 60 spectra x 20,000 points, 700 sites",
        _study,
        _steps,
        r=_R_STEPS,
        r_prepare=_R_SETUP,
    ),
    _step(
        "`ppc_cv`, the same",
        lambda fit, data, parms, **_: ppc_py.ppc_cv(fit, data, parms),
        "ppc.cv(fit, data, parms)",
    ),
    _step(
        "`ppc_fdr`, the same",
        lambda data, sites, found, splits, fit, parms, **_: ppc_py.ppc_fdr(
            data, sites, found, splits, fit, parms
        ),
        "ppc.fdr(data, sites, found, splits, fit, parms)",
    ),
    _step(
        "`ppc_subset_and_reshape`, two batches",
        lambda batched, **_: ppc_py.ppc_subset_and_reshape(batched, LIMITS),
        "ppc.subset.and.reshape(data, parms)",
        before=_R_BATCHES,
    ),
    _step(
        "`ppc_subset_and_reshape_peakdata`, two batches",
        lambda batched, **_: ppc_py.ppc_subset_and_reshape_peakdata(batched, LIMITS),
        "ppc.subset.and.reshape.peakdata(data, parms)",
        before=_R_BATCHES,
    ),
    _step(
        "`ppc_peaks`",
        lambda xtr, span, **_: ppc_py.ppc_peaks(xtr.iloc[:, 0], span),
        "ppc.peaks(data$xtr[, 1], span)",
    ),
    _step(
        "`ppc_make_peaklist`",
        lambda data, parms, **_: ppc_py.ppc_make_peaklist(data, parms),
        "ppc.make.peaklist(data, parms)",
    ),
    _step(
        "`ppc_make_centroid_list`",
        lambda data, parms, **_: ppc_py.ppc_make_centroid_list(data, parms),
        "ppc.make.centroid.list(data, parms)",
    ),
    _step(
        "`ppc_predict_peaks`",
        lambda sites, data, **_: ppc_py.ppc_predict_peaks(sites, data),
        "ppc.predict.peaks(sites, data)",
    ),
    _step(
        "`ppc_predict_peaks1`",
        lambda sites, data, **_: ppc_py.ppc_predict_peaks1(
            sites, data["logmz"], data["peaklist"][0]
        ),
        "ppc.predict.peaks1(sites, data$logmz, data$peaklist[[1]])",
    ),
    _step(
        "`ppc_find_splits`",
        lambda sites, found, data, parms, **_: ppc_py.ppc_find_splits(sites, found, data, parms),
        "ppc.find.splits(sites, found, data, parms)",
    ),
    _step(
        "`ppc_predict`, median",
        lambda sites, splits, data, **_: ppc_py.ppc_predict(
            sites, splits, data["logmz"], data["peaklist"], summ="median"
        ),
        "ppc.predict(sites, splits, data$logmz, data$peaklist, summ = 'median')",
    ),
    _step(
        "`ppc_predict1`",
        lambda sites, splits, data, **_: ppc_py.ppc_predict1(
            sites, splits, data["logmz"], data["peaklist"], 0.1
        ),
        "ppc.predict1(sites, splits, data$logmz, data$peaklist, 0.1)",
    ),
    _step(
        "`ppc_peak_summary`",
        lambda sites, found, data, splits, **_: ppc_py.ppc_peak_summary(
            sites, found, data, {}, splits
        ),
        "ppc.peak.summary(sites, found, data, parms, splits)",
    ),
    Workload("ppc, peaks to `ppc_cv`, 1000 spectra x 40,000 points", _cohort, _with_cv, seconds=30),
]
