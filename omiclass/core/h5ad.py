"""AnnData's files, opened so that the values stay on disk."""

from typing import Any

import pandas as pd

from omiclass.core.extras import require
from rbase_py.plumbing.files import Source, damaged
from rbase_py.plumbing.messages import a_few


def open_h5ad(source: Source, layer: str | None) -> tuple[Any, pd.DataFrame, pd.DataFrame]:
    """The values of X or a layer (None if there is no X), and the tables `obs` and `var`.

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
        matrices = {"X": file.get("X"), **file.get("layers", {})}
        if layer is not None and layer not in matrices:
            raise ValueError(f"{path} has no layer {layer!r}; use one of {a_few(matrices, 30)}.")
        values = matrices[layer or "X"]
        if isinstance(values, h5py.Group):
            values = anndata.io.sparse_dataset(values)
        return values, anndata.io.read_elem(file["obs"]), anndata.io.read_elem(file["var"])
    except (OSError, KeyError) as error:
        raise damaged(path, error) from None
