"""Files for the commands that are timed as whole processes. Each writer returns their arguments."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import omiclass
from scripts.benchmark.workload import counts, expression

Command = list[str]
_DISTINCT = 2000
"""Rows. They are repeated under new names, to save time."""


def one_sample(folder: Path) -> Command:
    """A saved model, and one new sample."""
    data, labels = expression(20_000, 101, 5)
    model = omiclass.AutoClassifier().fit(data.T[1:], labels[1:])
    omiclass.save_model(model, folder / "model.json")
    data[["s0"]].round(4).to_csv(folder / "new.csv")
    return _predict(folder, "new.csv")


def _text(features: int, samples: int, classes: int, folder: Path) -> list[Command]:
    data, labels = expression(_DISTINCT, samples, classes)
    header, *rows = data.to_csv(index=False, float_format="%.4f").splitlines()
    with (folder / "matrix.csv").open("w") as file:
        file.write(f"gene,{header}\n")
        for i in range(features):
            # Each repeat is rotated, or the most variable features would all be the same one.
            *moved, rest = rows[i % _DISTINCT].split(",", i // _DISTINCT * classes % samples)
            file.write(",".join([f"g{i}", rest, *moved]) + "\n")
    labels.rename("class").to_csv(folder / "labels.csv")
    matrix, sheet, model = (str(folder / x) for x in ("matrix.csv", "labels.csv", "model.json"))
    return [["train", matrix, sheet, "-o", model], _predict(folder, "matrix.csv")]


def _cells(cells: int, genes: int, folder: Path) -> list[Command]:
    from anndata import AnnData

    values, labels = counts(genes, 10 * _DISTINCT, 10)
    var = pd.DataFrame(index=[f"g{i}" for i in range(genes)])
    model = omiclass.AutoClassifier().fit(AnnData(values[:_DISTINCT], var=var), labels[:_DISTINCT])
    omiclass.save_model(model, folder / "model.json")
    AnnData(values[np.arange(cells) % len(labels)], var=var).write_h5ad(folder / "cells.h5ad")
    return [_predict(folder, "cells.h5ad")]


def _predict(folder: Path, new: str) -> Command:
    return ["predict", str(folder / "model.json"), str(folder / new), "-o", str(folder / "out.csv")]


LARGEST: list[tuple[str, Callable[[Path], list[Command]], float | None]] = [
    ("1,000,000 sparse cells x 2000 genes, h5ad", partial(_cells, 1_000_000, 2000), 2),
    ("TCGA's shape, 20,531 x 11,069 in 33 classes, CSV", partial(_text, 20_531, 11_069, 33), None),
    ("methylation arrays, 485,577 x 500, CSV", partial(_text, 485_577, 500, 5), None),
]
"""A name, the writer, and any limit on memory in GiB."""
