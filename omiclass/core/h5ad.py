"""AnnData's files, opened so that the values stay on disk."""

from functools import partial
from typing import Any

import pandas as pd

from omiclass.core.extras import require
from rbase_py.plumbing import limits
from rbase_py.plumbing.files import FilePath, Source, damaged
from rbase_py.plumbing.messages import a_few


def open_h5ad(source: Source, layer: str | None) -> tuple[Any, pd.DataFrame, pd.DataFrame]:
    """The values of X (None if it has none), a layer or "raw"; and the tables `obs` and `var`.

    AnnData's own backed mode would load every layer.
    """
    path = source.path
    anndata, h5py = (require(name, "anndata", path) for name in ("anndata", "h5py"))
    try:
        file = h5py.File(source.random_access(), "r")
        if "encoding-type" not in getattr(file.get("obs"), "attrs", ()):
            raise ValueError(
                f"{path} is an HDF5 file, such as loom or 10x's h5, but no h5ad of anndata "
                "0.7 or later. That format is not read; convert it to h5ad."
            )
        matrices = {name: file[name] for name in ("X", "raw") if name in file}
        matrices |= file.get("layers", {})
        if layer is not None and layer not in matrices:
            raise ValueError(f"{path} has no layer {layer!r}; use one of {a_few(matrices, 30)}.")
        values, var = matrices.get(layer or "X"), file["var"]
        if values is not None and values.name == "/raw":  # It has genes of its own.
            values, var = file["raw/X"], file["raw/var"]
        if isinstance(values, h5py.Group):
            values = anndata.io.sparse_dataset(values)
        for table in (file["obs"], var):
            table.visititems(partial(_check_length, path))
        obs, var = map(anndata.io.read_elem, (file["obs"], var))
    except (OSError, KeyError) as error:
        raise damaged(path, error) from None
    if values is not None and tuple(values.shape) != (len(obs), len(var)):
        raise ValueError(
            f"{path} states a matrix of shape {values.shape}, but its names set the limit at "
            f"{len(obs)} samples and {len(var)} genes; save it again."
        )
    return values, obs, var


def _check_length(path: FilePath, name: str, stored: Any) -> None:
    limits.check(getattr(stored, "size", 0) or 0, limits.LINES, "samples or genes", path)
