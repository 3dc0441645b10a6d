"""ppc_py from files to calls: the readers, `ppc_train`, the plots and `PPCClassifier`."""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import omiclass
import ppc_py
from scripts.benchmark.workload import Size, Workload

MARKERS = (1800.0, 2950.0, 4400.0, 6100.0, 7700.0, 8800.0)
"""The m/z of the planted peaks. Marker j belongs to class j modulo the number of classes."""
_SHARED_PEAKS = (1300.0, 2300.0, 3600.0, 5200.0, 6900.0, 9400.0)


def planted_spectra(
    count: int, points: int = 4000, classes: int = 2, effect: float = 0.8, seed: int = 0
) -> tuple[pd.DataFrame, pd.Series]:
    """Simulate spectra x points: noise and peaks on a falling baseline.

    A marker's chance to appear is `effect` higher in its own class than in the others.
    """
    rng = np.random.default_rng(seed)
    mz, codes = np.linspace(1000**0.5, 100, points) ** 2, np.arange(count) % classes
    values = rng.normal(size=(count, points))
    values += 10 + 40 * np.exp(-mz / 2500)
    chances = [0.5 + effect * ((codes == j % classes) - 0.5) for j in range(len(MARKERS))]
    for centre, chance in zip(MARKERS + _SHARED_PEAKS, chances + [0.9] * 6, strict=True):
        near = np.abs(mz / centre - 1) < 0.01
        heights = rng.lognormal(3, 0.3, count) * (rng.random(count) < chance)
        offsets = mz[near] / centre - rng.normal(1, 2e-4, (count, 1))
        values[:, near] += heights[:, None] * np.exp(-((offsets / 2e-3) ** 2))
    names = [f"s{i}" for i in range(count)]
    X = pd.DataFrame(values, index=names, columns=mz, copy=False)
    return X, pd.Series([f"c{code}" for code in codes], index=names)


def _spectra(**shapes: tuple[int, int]) -> Callable[[Size], dict[str, Any]]:
    return lambda size: dict(zip("Xy", planted_spectra(*shapes[size]), strict=True))


_STUDY = _spectra(small=(16, 2000), goal=(60, 20_000), large=(60, 200_000))
_COHORT = _spectra(small=(16, 2000), goal=(200, 20_000), large=(2000, 20_000))


def _float32(size: Size) -> dict[str, Any]:
    X, y = planted_spectra(100, {"small": 2000, "goal": 20_000, "large": 200_000}[size])
    return {"X": X.astype(np.float32), "y": y}


def _train(X: pd.DataFrame, y: pd.Series) -> ppc_py.PPCModel:
    return ppc_py.ppc_train({"xtr": X.T, "mz": X.columns, "ytr": y})


def _model(X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    return {"m": _train(X[:60], y[:60])}


@cache
def _folder(peaks: bool) -> Callable[[Size], dict[str, Any]]:
    """Files as `folder/class/batch/file`, with one class and one batch, so that R can read them."""

    @cache
    def write(size: Size) -> dict[str, Any]:
        count, points = {"small": (4, 2000), "goal": (20, 20_000), "large": (200, 20_000)}[size]
        folder = Path(tempfile.mkdtemp(), "c", "b")
        folder.mkdir(parents=True)
        atexit.register(shutil.rmtree, folder.parents[1])
        X, _ = planted_spectra(count, points // 40 if peaks else points)
        line = "{:.4f} {:.3f} 1.5 20 800 0.2 1\n" if peaks else "{:.4f},{:.3f}\n"
        for name, row in zip(X.index, X.to_numpy(), strict=True):
            (folder / f"{name}.csv").write_text("".join(map(line.format, X.columns, row.tolist())))
        paths = np.array([folder.parents[1], folder.parent, folder], dtype=str)
        # Memory is measured against the numbers in the files.
        return {"paths": paths, "numbers": X.to_numpy()}

    return write


def _names(size: Size) -> dict[str, Any]:
    count = {"small": 5, "goal": 10_000, "large": 100_000}[size]
    return {"names": np.array([f"serum/control/patient{i}.csv" for i in range(count)])}


def _with_r(name: str, data: Callable[[Size], Any], ours: Callable[..., Any], r: str) -> Workload:
    return Workload(name, data, ours, r=r, r_prepare="library(ppc)")


def _plot(name: str, draw: Callable[..., Any], prepare: Callable[..., Any] = _model) -> Workload:
    def render(X: pd.DataFrame, y: pd.Series, m: Any) -> None:
        from matplotlib import pyplot

        draw(m).canvas.draw()
        pyplot.close("all")

    return Workload(name, _STUDY, render, prepare)


def _fdr(X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    m = _train(X, y)
    return {"m": ppc_py.ppc_fdr(m.data, m.centroid_fit, m.peak_fit, m.split_fit, m.ppc_fit, {})}


def _raw(size: Size) -> dict[str, Any]:
    X, _ = planted_spectra(*((16, 2000) if size == "small" else (1000, 40_000)))
    step: Any = omiclass.SpectrumPreprocessor().fit(X[:: len(X) // 16]).step_.parts[0]
    halves = np.round(np.array([step.smoothing, step.baseline]) / np.median(np.diff(step.mz)) / 2)
    return {"values": X.to_numpy(), "mz": step.mz, "halves": halves}


def _dense_table(size: Size) -> dict[str, Any]:
    """Whole numbers without m/z, about half of them 0, like the data set Arcene."""
    count, columns = {"small": (20, 1000), "goal": (200, 10_000), "large": (200, 100_000)}[size]
    rng, y = np.random.default_rng(0), np.arange(count) % 2
    X = rng.integers(1, 1000, (count, columns)) * (rng.random((count, columns)) < 0.55)
    X[:, :20] *= y[:, None]
    return {"X": X, "y": y}


WORKLOADS = [
    Workload(
        "`SpectrumPreprocessor`, 1000 spectra x 40,000 points, against MALDIquant",
        _raw,
        lambda values, mz, halves: omiclass.SpectrumPreprocessor(mz).fit_transform(values),
        r="""alignSpectra(halfWindowSize = halves[1], tolerance = 0.01, calibrateIntensity(
            method = "TIC", removeBaseline(method = "SNIP", iterations = halves[2], smoothIntensity(
            halfWindowSize = halves[1], transformIntensity(spectra, "sqrt")))))""".replace(
            "\n", ""
        ),
        r_prepare="library(MALDIquant); "
        "spectra <- lapply(seq_len(nrow(values)), function(i) createMassSpectrum(mz, values[i, ]))",
        times_r=3,
        grows=False,
    ),
    Workload(
        "`PPCClassifier.fit`, a dense table of 200 x 10,000",
        _dense_table,
        lambda X, y: omiclass.PPCClassifier().fit(X, y),
        seconds=1,
    ),
    Workload(
        "`ppc_train`, 1000 spectra x 40,000 points",
        _spectra(small=(16, 2000), goal=(1000, 40_000)),
        _train,
        seconds=30,
        grows=False,
    ),
    Workload("`ppc_train`, 60 x 20,000", _STUDY, _train),
    Workload(
        "`PPCClassifier.fit`, 60 x 20,000",
        _STUDY,
        lambda X, y: omiclass.PPCClassifier().fit(X, y),
        peer=_train,
        peer_name="`ppc_train`",
        times_peer=1 / 4,
    ),
    Workload(
        "`PPCClassifier.fit`, float32, 100 x 20,000",
        _float32,
        lambda X, y: omiclass.PPCClassifier().fit(X, y),
    ),
    Workload(
        "`AutoClassifier.fit`, float32 spectra, 100 x 20,000",
        _float32,
        lambda X, y: omiclass.AutoClassifier().fit(X, y),
    ),
    Workload(
        "`PPCModel.predict`, 200 x 20,000",
        _COHORT,
        lambda X, y, m: m.predict({"xtr": X.T}),
        _model,
    ),
    Workload(
        "`PPCClassifier.predict`, 200 x 20,000",
        _COHORT,
        lambda X, y, m: m.predict(X),
        lambda X, y: {"m": omiclass.PPCClassifier().fit(X[:60], y[:60])},
    ),
    Workload(
        "`ppc_load`, 20 files x 20,000",
        _folder(False),
        lambda paths, numbers: ppc_py.ppc_load(paths[0]),
    ),
    Workload(
        "`ppc_load_new`, the same files",
        _folder(False),
        lambda paths, numbers, training: ppc_py.ppc_load_new(paths[1], training),
        lambda paths, numbers: {"training": ppc_py.ppc_load(paths[0])},
    ),
    _with_r(
        "`ppc_read_raw_nobatch`, the same files",
        _folder(False),
        lambda paths, numbers: ppc_py.ppc_read_raw_nobatch(paths[2], np.arange(1000, 10_000)),
        "ppc.read.raw.nobatch(paths[3], 1000:9999)",
    ),
    _with_r(
        "`ppc_read_raw_batch`, the same files",
        _folder(False),
        lambda paths, numbers: ppc_py.ppc_read_raw_batch(paths[1], "b"),
        "ppc.read.raw.batch(paths[2], 'b')",
    ),
    _with_r(
        "`ppc_read_peaks_nobatch`, 20 files x 500 peaks",
        _folder(True),
        lambda paths, numbers: ppc_py.ppc_read_peaks_nobatch(paths[2]),
        "ppc.read.peaks.nobatch(paths[3])",
    ),
    _with_r(
        "`ppc_read_peaks_batch`, the same files",
        _folder(True),
        lambda paths, numbers: ppc_py.ppc_read_peaks_batch(paths[1], "b"),
        "ppc.read.peaks.batch(paths[2], 'b')",
    ),
    _with_r(
        "`ppc_remove_suffix`, 10,000 names",
        _names,
        lambda names: ppc_py.ppc_remove_suffix(names),
        "ppc.remove.suffix(names)",
    ),
    _with_r(
        "`ppc_remove_beforeslash_and_suffix`, 10,000 names",
        _names,
        lambda names: ppc_py.ppc_remove_beforeslash_and_suffix(names),
        "ppc.remove.beforeslash.and.suffix(names)",
    ),
    _plot(
        "`ppc_plot_hist`, 25 sites",
        lambda m: ppc_py.ppc_plot_hist(m.peak_fit, m.ppc_fit, m.centroid_fit, m.split_fit, m.data),
    ),
    _plot("`ppc_plotcv`", lambda m: ppc_py.ppc_plotcv(m.cv)),
    _plot("`ppc_plotcvprob`", lambda m: ppc_py.ppc_plotcvprob(m.cv, m.data, 0.1)),
    _plot("`ppc_plotfdr`", ppc_py.ppc_plotfdr, _fdr),
]
