"""Compare partitions of the same samples, and merge many into one."""

from collections.abc import Iterable, Mapping, Sized
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage

from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.arrays import BULK, Floats, Ints, blocks
from rbase_py.plumbing.matrix import Matrix, as_matrix, require_finite
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import is_named
from rbase_py.semantics.factor import as_factor, require_labelled

MAX_SAMPLES = 15_000
"""A samples x samples matrix takes 1.8 GB at this size."""

_ROUNDING = 1e-9


def pairwise_posterior(partitions: Any) -> pd.DataFrame:
    """Find the share of partitions that put each two samples together.

    Parameters
    ----------
    partitions : DataFrame or array of shape (n_partitions, n_samples)
        One partition per row. Labels are compared only within a row. A list of Series is
        aligned by sample name.

    Returns
    -------
    DataFrame of shape (n_samples, n_samples)

    Examples
    --------
    >>> pairwise_posterior([[0, 0, 1], [5, 5, 5]])
         0    1    2
    0  1.0  1.0  0.5
    1  1.0  1.0  0.5
    2  0.5  0.5  1.0
    """
    partitions = _as_table(partitions)
    if partitions.ndim != 2 or partitions.size == 0:
        raise ValueError("partitions is empty or no table; give rows of labels, of equal length.")
    samples = getattr(partitions, "columns", pd.RangeIndex(partitions.shape[1]))
    require_few_samples(len(samples), "partitions")
    codes = np.array([pd.factorize(row)[0].astype(np.int16) for row in np.asarray(partitions)])
    require_labelled(codes.min(axis=0), samples, "partitions")
    together = np.zeros((len(samples), len(samples)), dtype=np.min_scalar_type(len(codes)))
    for row in codes:
        together += row[:, None] == row
    return pd.DataFrame(together / len(codes), index=samples, columns=samples, copy=False)


def consensus_partition(pairwise: Any, n_clusters: int | None = None) -> pd.Series:
    """Cut the complete-linkage tree of one minus the pairwise matrix.

    Parameters
    ----------
    pairwise : DataFrame or array of shape (n_samples, n_samples)
        Symmetric, from 0 to 1, with ones on the diagonal, as from `pairwise_posterior`.
    n_clusters : int, optional
        By default, the cut with the largest sum of `pairwise - 1/2` over the pairs that it keeps
        together (the least Binder loss). A tie goes to fewer clusters.

    Returns
    -------
    Series of shape (n_samples,)
        Clusters numbered from 0 in order of first appearance.

    Examples
    --------
    >>> consensus_partition([[1, 0.2, 0.9], [0.2, 1, 0.1], [0.9, 0.1, 1]]).tolist()
    [0, 1, 0]
    """
    matrix = as_pairwise(pairwise)
    n = len(matrix.rows)
    if n_clusters is not None:
        n_clusters = as_count(n_clusters, "n_clusters", high=n)
    tree = complete_linkage(matrix.values)
    n_merges = _best_cut(matrix.values, tree) if n_clusters is None else n - n_clusters
    if inseparable := np.count_nonzero(tree[n_merges:, 2] == 0):
        warn(
            f"{n_clusters} clusters were asked for, but the partitions tell only "
            f"{n - n_merges - inseparable} group(s) apart; the further splits are arbitrary."
        )
    tree[:, 2] = np.arange(1, n)  # Cut by the order of the merges, as their heights often tie.
    clusters = fcluster(tree, n_merges, criterion="distance") if n > 1 else np.zeros(1)
    return pd.Series(pd.factorize(clusters)[0], index=matrix.rows, name="cluster")


def adjusted_rand_index(u: Any, v: Any) -> float:
    """Measure how well two partitions agree: 1 if they are the same, about 0 by chance.

    Parameters
    ----------
    u, v : array-like of shape (n_samples,)
        Labels of any hashable kind. Two Series indexed by sample name are aligned by name.

    Returns
    -------
    float
        Hubert and Arabie's index, from -0.5 to 1.

    Examples
    --------
    >>> adjusted_rand_index(["a", "a", "b", "b"], [7, 7, 3, 3])
    1.0
    """
    from sklearn.metrics import adjusted_rand_score  # Slow to import, and clustering needs none.

    if isinstance(u, Mapping):
        u = pd.Series(u)
    samples = pd.RangeIndex(len(u) if isinstance(u, Sized) else 0)
    if isinstance(u, pd.Series | pd.DataFrame):
        samples = u.index
        if isinstance(v, pd.Series | pd.DataFrame):
            _require_one_reading(samples, v.index, "u and v")
    codes = _codes(u, "u", samples), _codes(v, "v", samples)
    if samples.empty:
        raise ValueError("u and v are empty; give one label per sample.")
    return float(adjusted_rand_score(*codes))


def require_few_samples(n: int, argument: str) -> None:
    """Refuse more samples than a samples x samples matrix should have."""
    if n > MAX_SAMPLES:
        advice = "check that it is not transposed, or take a subset"
        raise ValueError(f"{argument} has {n} samples, over the limit of {MAX_SAMPLES}; {advice}.")


def as_pairwise(pairwise: Any) -> Matrix:
    """Read a matrix of the shares with which samples go together."""
    matrix = as_matrix(pairwise, "pairwise")
    values, rows, columns = matrix
    if len(rows) != len(columns):
        raise ValueError(f"pairwise has shape {values.shape}; give a square matrix.")
    require_few_samples(len(rows), "pairwise")
    require_finite(matrix, "pairwise")
    if is_named(rows) and is_named(columns) and not rows.map(str).equals(columns.map(str)):
        raise ValueError("pairwise names its rows and columns differently; give both one order.")
    lowest, highest = values.min(), values.max()
    if lowest < -_ROUNDING or highest > 1 + _ROUNDING:
        raise ValueError(f"pairwise runs from {lowest:g} to {highest:g}; give shares from 0 to 1.")
    if len(wrong := rows[values.diagonal() < 1 - _ROUNDING]):
        raise ValueError(f"pairwise is not 1 on the diagonal for {a_few(wrong)}; give shares.")
    for part in blocks(len(rows), len(rows), BULK):
        if (uneven := np.abs(values[part] - values.T[part]).max(axis=1) > _ROUNDING).any():
            names = a_few(rows[part][uneven])
            raise ValueError(f"pairwise is not symmetric for {names}; give both triangles.")
    return matrix


def complete_linkage(shares: Floats) -> Floats:
    """SciPy's linkage matrix for the distances 1 - `shares`. One sample has no merges."""
    if len(shares) == 1:
        return np.empty((0, 4))
    # SciPy copies a matrix that is a view, so the upper triangle is gathered here.
    distances = np.concatenate([row[i + 1 :] for i, row in enumerate(shares)])
    np.subtract(1, distances, out=distances)
    return linkage(distances.clip(0, 1, out=distances), method="complete")


def _best_cut(shares: Floats, tree: Floats) -> int:
    """The number of merges after which Binder's loss is least."""
    n = len(shares)
    members: dict[int, Ints] = dict(enumerate(np.arange(n)[:, None]))
    gains = np.zeros(n)
    for merge, children in enumerate(tree[:, :2].astype(int)):
        left, right = map(members.pop, children)
        gains[merge + 1] = shares[left[:, None], right].sum() - len(left) * len(right) / 2
        members[n + merge] = np.concatenate([left, right])
    totals = gains.cumsum()
    # Shares such as 0.3 and 0.7 cancel on paper but not in binary.
    return int(np.flatnonzero(totals >= totals.max() - 1e-13 * n * n)[-1])


def _as_table(partitions: Any) -> pd.DataFrame | np.ndarray:
    """One partition per row. A list of Series is aligned by sample name."""
    if isinstance(partitions, pd.DataFrame | np.ndarray):
        return partitions
    rows = list(partitions) if isinstance(partitions, Iterable) else []
    if not (rows and all(isinstance(row, pd.Series) for row in rows)):
        return np.asarray(rows, dtype=object)
    samples = rows[0].index
    for row in rows:
        _require_one_reading(samples, row.index, "partitions")
    return pd.DataFrame([_codes(row, "partitions", samples) for row in rows], columns=samples)


def _codes(labels: Any, argument: str, samples: pd.Index) -> np.ndarray:
    """A number for each sample's label."""
    codes = as_factor(labels, argument, samples).codes
    require_labelled(codes, samples, argument)
    return codes


def _require_one_reading(first: pd.Index, second: pd.Index, argument: str) -> None:
    """Refuse 0, 1, 2, ..., which may be no names at all, beside a shuffle of those numbers."""
    comparable = is_named(first) != is_named(second) and len(first) == len(second)
    if comparable and not first.equals(second) and first.isin(second).all():
        raise ValueError(
            f"{argument} number the samples in different orders; use .sort_index() to pair them "
            "by number, or .to_numpy() to pair them by position."
        )
