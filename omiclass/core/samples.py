"""Samples x features in any container, read by name and a block at a time."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from omiclass.core.h5ad import open_h5ad
from rbase_py.plumbing.arrays import ALL, BULK, Bools, Floats, Ints, blocks
from rbase_py.plumbing.files import opened
from rbase_py.plumbing.matrix import as_matrix, as_pandas
from rbase_py.plumbing.messages import a_few
from rbase_py.semantics.factor import Factor, as_factor, require_labelled

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Samples:
    """Numbers with their names. An axis without names is numbered from 0."""

    values: Any
    """An array of any numeric type, or whatever else gives rows when indexed."""
    rows: pd.Index
    columns: pd.Index
    is_frame: bool = False
    """Whether the container labels its columns, if only with numbers."""
    sheet: pd.DataFrame | None = None
    """AnnData's `obs`."""
    faults: dict[str, str] | None = None
    """By name, why `read_spectra` could not read a sample; "" if it could."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def read(self, rows: slice | Ints = ALL, columns: slice | Ints = ALL) -> Floats:
        """Some values as float64. They may be the caller's own memory: do not write to them."""
        if isinstance(self.values, np.ndarray) and not isinstance(columns, slice):
            block = self.values[rows if isinstance(rows, slice) else rows[:, None], columns]
        elif self._by_feature() and not isinstance(rows, slice):
            block = self.values.T[columns].take(rows, axis=1).T
        else:
            block = self.values[rows]
            is_sparse = hasattr(block, "toarray")
            block = block.astype(np.float64).toarray() if is_sparse else np.asarray(block)
            block = block[:, columns]
        return block.astype(np.float64, copy=False)

    def blocks(
        self, rows: Ints | None = None, columns: slice | Ints = ALL
    ) -> Iterator[tuple[slice, Floats]]:
        """Whole samples, a few at a time, with their places among `rows` (by default all)."""
        count, width = len(self.rows if rows is None else rows), len(self.columns)
        if not isinstance(columns, slice) and np.array_equal(columns, np.arange(width)):
            columns = ALL
        if rows is not None and np.array_equal(rows, np.arange(len(self.rows))):
            rows = None
        # Fewer samples would waste most of each cache line if a feature's values adjoin.
        for part in blocks(count, width, BULK, least=16 if self._by_feature() else 1):
            yield part, self.read(part if rows is None else rows[part], columns)

    def gather(self, rows: Ints | None, columns: Ints) -> Floats:
        """A copy of some features, read a block at a time so that no others take up memory."""
        return np.concatenate([block for _, block in self.blocks(rows, columns)])

    def tiles(self, rows: Ints | None = None) -> Iterator[tuple[slice, slice, Floats]]:
        """As `blocks`, but cut along whichever axis reads faster. Also gives the columns."""
        if not self._by_feature():
            yield from ((part, ALL, block) for part, block in self.blocks(rows))
            return
        for part in blocks(len(self.columns), len(self.rows), BULK):
            block = self.read(ALL if rows is None else rows, part)
            yield slice(0, len(block)), part, block

    def each_block(self, func: Callable[[Floats, pd.Index], T]) -> list[T]:
        """Call `func` with each block and its samples' names; on the workers, for a Dask array."""
        if not _is_dask(self.values):
            return [func(block, self.rows[part]) for part, block in self.blocks()]
        import dask

        values = self.values.rechunk({1: -1})
        ends = np.cumsum(values.chunks[0])
        tasks = [
            dask.delayed(_each_block)(chunk, self.rows[end - size : end], self.columns, func)
            for chunk, size, end in zip(
                values.to_delayed().ravel(), values.chunks[0], ends, strict=True
            )
        ]
        return [result for results in dask.compute(*tasks) for result in results]

    def take(self, rows: Ints) -> "Samples":
        """A copy of some samples, in the container's own form.

        The features' names are copied too, as threads cannot safely search one pandas index.
        """
        sheet = None if self.sheet is None else self.sheet.iloc[rows]
        names = self.rows[rows], self.columns.copy(deep=True)
        return Samples(self.loaded().values[rows], *names, self.is_frame, sheet, self.faults)

    def thinned(self, count: int) -> "Samples":
        """The samples with every few features, of which `count` or more remain."""
        kept = slice(None, None, max(1, len(self.columns) // count))
        if isinstance(self.values, _Mapped):
            return replace(self.map(lambda block: block[:, kept]), columns=self.columns[kept])
        return replace(self, values=self.loaded().values[:, kept], columns=self.columns[kept])

    def loaded(self) -> "Samples":
        """The samples in memory, if they were on disk or on a cluster. Sparse ones stay sparse."""
        if _is_dask(self.values):
            return replace(self, values=_by_rows(self.values.compute()))
        if type(self.values).__module__.startswith(("h5py", "anndata")):
            return replace(self, values=self.values[:])
        return self

    def extremes(self) -> tuple[float, float]:
        """The lowest and highest value, of samples in memory. Sparse ones count only their own."""
        values = self.values.data if hasattr(self.values, "indices") else self.values
        if not values.size:
            return 0.0, 0.0
        return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))

    def map_cells(self, func: Callable[[Floats], Floats]) -> "Samples":
        """Pass each value through `func`, which keeps 0 at 0. Sparse samples stay sparse."""
        if not hasattr(old := self.values, "indices"):
            return self.map(func).held()
        data = func(old.data.astype(np.result_type(old.dtype, np.float32)))
        return replace(self, values=type(old)((data, old.indices, old.indptr), old.shape))

    def map(self, func: Callable[[Floats], Floats], only: Bools | None = None) -> "Samples":
        """Pass each sample, or `only` some, through `func` whenever it is read."""
        return replace(self, values=_Mapped(self, func, only))

    def held(self) -> "Samples":
        """Mapped samples as an array, if that is no larger than the data that they come from."""
        if not self.can_hold(len(self.rows) * len(self.columns)):
            return self
        values = np.empty(self.shape)
        for part, block in self.blocks():
            values[part] = block
        return replace(self, values=values)

    def can_hold(self, count: int) -> bool:
        """Whether so many floats take no more memory than the samples do, or than a few blocks."""
        values = self.values
        if isinstance(values, _Mapped):
            return values.source.can_hold(count)
        parts = [values.data, values.indices] if hasattr(values, "indices") else [values]
        return count <= 4 * BULK or 8 * count <= sum(getattr(one, "nbytes", 0) for one in parts)

    def labels(self, labels: Any, argument: str) -> Factor:
        """One label for each sample, matched by name. A string names a column of `sheet`."""
        if isinstance(labels, str) and self.sheet is not None:
            if labels not in self.sheet:
                raise ValueError(f"{argument} is {labels!r}; obs has {a_few(self.sheet, 20)}.")
            labels = self.sheet[labels].values
        factor = as_factor(labels, argument, self.rows, len(self.columns))
        require_labelled(factor.codes, self.rows, argument)
        return factor.drop_unused()

    def _by_feature(self) -> bool:
        values = self.values
        return isinstance(values, np.ndarray) and values.strides[0] < values.strides[1]


@dataclass(frozen=True)
class _Mapped:
    source: Samples
    func: Callable[[Floats], Floats]
    only: Bools | None

    def __getitem__(self, rows: slice | Ints) -> Floats:
        block = self.source.read(rows)
        if self.only is None:
            return self.func(block)
        if (chosen := self.only[rows]).any():
            block = block.copy()
            block[chosen] = self.func(block[chosen])
        return block


def as_samples(X: Any, layer: str | None = None) -> Samples:
    """Take an array, a data frame, a sparse matrix, AnnData, an h5ad file or a Dask array."""
    if isinstance(X, Samples):
        return X
    if isinstance(X, str | os.PathLike) and os.fspath(X).lower().endswith(".h5ad"):
        with opened(X, limit=sys.maxsize) as source:  # The values stay on disk.
            values, obs, var = open_h5ad(source, layer)
        return _annotated(values, obs, var.index)
    if hasattr(X, "obs_names") and hasattr(X, "layers"):
        if layer == "raw" and layer not in X.layers and X.raw is not None:
            return _annotated(X.raw.X, X.obs, X.raw.var_names)
        return _annotated(X.X if layer is None else _layer(X.layers, layer), X.obs, X.var_names)
    if layer is not None:
        raise ValueError(f"layer is {layer!r}, but X is no AnnData; leave layer out.")
    if is_large_container(X):
        return _unnamed(X)
    X = as_pandas(X)
    faults = getattr(X, "attrs", {}).get("faults")
    return Samples(*as_matrix(X, "X", convert=False), isinstance(X, pd.DataFrame), faults=faults)


def is_large_container(X: Any) -> bool:
    """Whether this is a sparse matrix or a Dask array, which must not be made dense whole."""
    sparse = sys.modules.get("scipy.sparse")
    return _is_dask(X) or bool(sparse and sparse.issparse(X))


def constant_rows(block: Floats) -> Bools:
    """The rows whose values are all equal. A few columns rule most rows out."""
    few = block[:, :: max(1, block.shape[1] // 32)]
    constant = ~(np.fmin.reduce(few, axis=1) < np.fmax.reduce(few, axis=1))
    constant[constant] = np.fmin.reduce(block[constant], 1) == np.fmax.reduce(block[constant], 1)
    return constant


def spread_over_classes(codes: Ints, each: int) -> Ints:
    """Positions of up to `each` samples of every class, evenly spaced."""
    picked = []
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        picked.append(rows if len(rows) <= each else rows[np.arange(each) * len(rows) // each])
    return np.sort(np.concatenate(picked))


def _unnamed(values: Any) -> Samples:
    if _is_dask(values) and np.isnan(values.shape).any():
        values = values.copy().compute_chunk_sizes()
    if len(values.shape) != 2 or not all(values.shape):
        raise ValueError(f"X has shape {values.shape}; give a matrix of samples by features.")
    if values.dtype.kind not in "fiub":
        raise ValueError(f"X holds values of type {values.dtype}; give real numbers.")
    return Samples(_by_rows(values), *map(pd.RangeIndex, values.shape))


def _annotated(values: Any, obs: pd.DataFrame, features: pd.Index) -> Samples:
    if values is None:
        raise ValueError("The AnnData has no X; name one of its layers with layer.")
    return Samples(_unnamed(values).values, obs.index, features, True, obs)


def _layer(layers: Any, name: str) -> Any:
    if name not in layers:
        raise ValueError(f"layer is {name!r}; the AnnData has {a_few(layers, 20) or 'none'}.")
    return layers[name]


def _by_rows(values: Any) -> Any:
    """Sparse values in the one format whose rows can be read quickly."""
    if getattr(values, "format", "csr") == "csr":
        return values
    return (values.to_memory() if hasattr(values, "to_memory") else values).tocsr()


def _is_dask(values: Any) -> bool:
    return type(values).__module__.startswith("dask.array")


def _each_block(values: Any, rows: pd.Index, columns: pd.Index, func: Callable[..., T]) -> list[T]:
    return Samples(_by_rows(values), rows, columns).each_block(func)
