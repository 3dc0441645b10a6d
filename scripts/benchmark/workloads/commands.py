"""The commands from files to results, run in this process, so without the time to start Python."""

import contextlib
import io
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from omiclass.cli import main
from omiclass.cli.arguments import EXPRESSION_METHODS
from scripts.benchmark.workload import Size, Workload, expression
from scripts.benchmark.workloads.readers import FOLDER, GENES
from scripts.benchmark.workloads.spectra import planted_spectra


@cache
def tables(size: Size) -> dict[str, Any]:
    folder = FOLDER / f"tables-{size}"
    folder.mkdir()
    for seed, name in enumerate(("known", "new")):
        matrix, labels = expression(GENES[size], 40 if size == "small" else 100, seed=seed)
        matrix.round(4).to_csv(folder / f"{name}.csv")
    labels.rename("class").to_csv(folder / "labels.csv")
    return {"folder": folder}


@cache
def spectra(size: Size) -> dict[str, Any]:
    folder = FOLDER / f"spectra-{size}"
    X, y = planted_spectra(40, {"small": 2000, "goal": 20_000, "large": 200_000}[size])
    for name, heights in X.iterrows():
        (folder / "known" / y[name]).mkdir(parents=True, exist_ok=True)
        points = np.column_stack([X.columns, heights])
        np.savetxt(folder / "known" / y[name] / f"{name}.csv", points, "%.4f", ",")
    return {"folder": folder}


def run(command: str, folder: Path, output: str = "result.txt") -> None:
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())),
        contextlib.redirect_stderr(io.StringIO()) as messages,
    ):
        if main([*command.split(), "-o", output]):
            raise RuntimeError(messages.getvalue())


def trained(folder: Path) -> dict[str, Any]:
    run(TRAIN, folder, "model.json")
    return {}


TRAIN = "train known.csv labels.csv"
WORKLOADS = [
    Workload("`omiclass train`, 20,000 x 100", tables, partial(run, TRAIN, output="model.json")),
    Workload(
        "`omiclass predict`, 20,000 x 100",
        tables,
        partial(run, "predict model.json new.csv"),
        prepare=trained,
    ),
    *(
        Workload(
            f"`omiclass classify`, {method}, 20,000 x (100 + 100)",
            tables,
            partial(run, f"classify known.csv labels.csv new.csv --method {method}"),
        )
        for method in EXPRESSION_METHODS
    ),
    Workload(
        "`omiclass classify`, ppc, 20,000 x (40 + 20)",
        spectra,
        partial(run, "classify known known/c0 --method ppc"),
    ),
    Workload(
        "`omiclass evaluate`, five methods, 10 splits, 20,000 x 100",
        tables,
        partial(run, "evaluate known.csv labels.csv --splits 10"),
    ),
    Workload(
        "`omiclass evaluate`, ppc, 10 splits, 20,000 x 40",
        spectra,
        partial(run, "evaluate known --method ppc --splits 10"),
    ),
    Workload("`omiclass cluster`, 20,000 x 100", tables, partial(run, "cluster known.csv")),
    Workload("`omiclass demo`", lambda size: {"folder": FOLDER}, partial(run, "demo")),
]
