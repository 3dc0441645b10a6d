"""Files that store a table with its types: parquet, and AnnData's h5ad."""

from collections.abc import Iterator
from contextlib import contextmanager
from json import JSONDecodeError
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from omiclass.core.extras import require
from rbase_py.plumbing import limits
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import Source
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.tables.lines import as_names


def as_cells(values: pd.Series | pd.Index, gap: str = "") -> list[str]:
    """Stored values as a table shows them: 7157.0 is 7157."""
    pairs = zip(values.tolist(), values.isna().tolist(), strict=True)
    return as_names(
        gap if is_gap else str(value).removesuffix(".0" if isinstance(value, float) else "")
        for value, is_gap in pairs
    )


def parquet_table(source: Source) -> pd.DataFrame:
    """The table, with the row names that pandas stored in it."""
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(source.random_access()) as file:
            cells = file.metadata.num_rows * file.metadata.num_columns
            limits.check(cells, limits.CELLS, "cells", source.path)
            table = file.read().to_pandas()
    except (
        pa.ArrowException,
        OSError,
        JSONDecodeError,
        UnicodeError,
        KeyError,
        TypeError,
    ) as error:
        raise ValueError(f"{source.path} is cut off or damaged ({error}); copy it again.") from None
    if table.index.nlevels > 1:
        table = table.reset_index(allow_duplicates=True)
    return table


class AnnDataFile(NamedTuple):
    """An h5ad file, of which only the parts that are asked for are read."""

    source: Source
    layer: str | None

    def samples(self) -> pd.DataFrame:
        """The sample sheet, `obs`."""
        with self._open() as (file, read):
            return read(file["obs"]).rename_axis(None)

    def matrix(self) -> tuple[Floats, pd.DataFrame, pd.Index]:
        """The values as genes x samples, the table of the genes, and the samples' names."""
        with self._open() as (file, read):
            matrices = {"X": file.get("X")} | dict(file.get("layers", {}))
            matrices = {name: each for name, each in matrices.items() if each is not None}
            if (stored := matrices.get(self.layer or "X")) is None:
                raise ValueError(
                    f"{self.source.path} has no layer {self.layer or 'X'!r}; give sheet (--sheet) "
                    f"as one of {a_few(matrices, 30) or 'its layers, once it has any'}."
                )
            rows, columns = map(
                int, stored.shape if hasattr(stored, "shape") else stored.attrs["shape"]
            )
            limits.check(rows * columns, limits.CELLS, "cells", self.source.path)
            values = read(stored).astype(np.float64, copy=False)
            values = values if isinstance(values, np.ndarray) else values.toarray()
            return values.T, read(file["var"]), read(file["obs"]).index

    @contextmanager
    def _open(self) -> Iterator[tuple[Any, Any]]:
        path = self.source.path
        anndata, h5py = (require(name, "anndata", path) for name in ("anndata", "h5py"))
        try:
            with h5py.File(self.source.random_access(), "r") as file:
                if "encoding-type" not in getattr(file.get("obs"), "attrs", ()):
                    raise ValueError(
                        f"{path} is an HDF5 file, such as loom or 10x's h5, but no h5ad of anndata "
                        "0.7 or later. That format is not read; convert it to h5ad."
                    )
                yield file, anndata.io.read_elem
        except (OSError, KeyError) as error:
            raise ValueError(f"{path} is cut off or damaged ({error}); copy it again.") from None
