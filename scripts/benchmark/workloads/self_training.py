"""Self-training, its extensions, and the plots of `lps_py`."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import lps_py
from scripts.benchmark.workload import Size, Workload, expression

_R = "library(PRPS); library(mclust); "


def _cohort(samples: dict[Size, int]) -> Callable[[Size], dict[str, Any]]:
    """2000 genes, with the t values of the best 100 as weights."""

    def data(size: Size) -> dict[str, Any]:
        training, labels = expression(2000, 100, seed=1)
        weights = lps_py.LPStraining(training, groupInfo=labels, topN=100).LPS_pars.weights
        x, y = expression(2000, samples[size])
        return {"x": x, "y": y, "w": weights.iloc[:, 0]}

    return data


_COHORT = _cohort({"small": 40, "goal": 200, "large": 2000})
_BATCH = _cohort({"small": 40, "goal": 700, "large": 7000})


def _family(name: str) -> list[Workload]:
    train, extend = f"{name}stableSLwithWeights", f"{name}SLextension"
    ours_train, ours_extend = getattr(lps_py, train), getattr(lps_py, extend)
    return [
        Workload(
            f"`{train}`, 100 weights, 200 samples",
            _COHORT,
            lambda x, y, w: ours_train(x, w),
            r=f"{train}(x, w)",
            r_prepare=_R,
        ),
        Workload(
            f"`{extend}`, 700 samples",
            _BATCH,
            lambda x, y, w, fit: ours_extend(fit, x),
            lambda x, y, w: {"fit": ours_train(x.iloc[:, :200], w, ratioRange=(0.4, 0.6))},
            r=f"{extend}(fit, x)",
            r_prepare=f"{_R}fit <- {train}(head(x, c(Inf, 200)), w, ratioRange = c(0.4, 0.6))",
        ),
    ]


def _plot(name: str, result: Callable[..., object], r_result: str) -> Workload:
    def write(x: object, y: object, w: object, shown: object) -> None:
        with TemporaryDirectory() as folder:
            getattr(lps_py, name)(shown, Path(folder, "plot"))

    return Workload(
        f"`{name}` to PDF, 200 samples",
        _COHORT,
        write,
        lambda x, y, w: {"shown": result(lps_py.LPStrainingWithWeights(x, w, y), x)},
        r=f'{name}(shown, "plot")',
        r_prepare=f"{_R}fit <- LPStrainingWithWeights(x, w, y); shown <- {r_result}",
        seconds=0.3,
    )


WORKLOADS = [
    *_family("PRPS"),
    *_family("PS"),
    _plot("plotTraining", lambda fit, x: fit, "fit"),
    _plot("plotTesting", lps_py.LPStesting, "LPStesting(fit, x)"),
]
