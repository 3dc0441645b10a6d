"""Spearman's and Kendall's correlations between the columns of two matrices."""

import numpy as np
from numpy.typing import NDArray

from ccm_py._pearson import pearson
from rbase_py.plumbing.arrays import Bools, Floats, blocks
from rbase_py.plumbing.messages import progress
from rbase_py.semantics.rank import rank_rows


def rank_columns(x: Floats) -> Floats:
    """Rank each sample's genes, in half the memory where single precision holds the ranks."""
    return rank_rows(x.T, np.float32 if len(x) < 1 << 23 else np.float64).T


def spearman(x: Floats, y: Floats, pairwise: bool, verbose: object) -> Floats:
    """Correlate ranks. With `pairwise`, they are retaken over the genes that a pair shares."""
    x_ranks = rank_columns(x)
    y_ranks = x_ranks if y is x else rank_columns(y)
    result = pearson(x_ranks, y_ranks)
    if not pairwise:
        return result
    x_codes = _codes(x_ranks.T)
    y_codes = x_codes if y is x else _codes(y_ranks.T)
    y_has_gaps = ~y_codes.all(axis=1)
    for i in progress(range(len(x_codes)), "Spearman", verbose):
        todo = np.flatnonzero(y_has_gaps) if x_codes[i].all() else np.arange(len(y_codes))
        todo = todo[todo >= i] if y is x else todo
        for part in blocks(len(todo), len(x)):
            others = y_codes[todo[part]]
            u, v = _centred_ranks(x_codes[i], others > 0), _centred_ranks(others, x_codes[i] > 0)
            spread = np.sqrt(np.vecdot(u, u) * np.vecdot(v, v))
            result[i, todo[part]] = np.vecdot(u, v) / spread
        if y is x:
            result[todo, i] = result[i, todo]
    return result


def kendall(x: Floats, y: Floats, pairwise: bool, verbose: object) -> Floats:
    """Kendall's tau-b, over all genes or with `pairwise` over those that a pair shares."""
    x_codes = _codes(rank_columns(x))
    y_codes = x_codes if y is x else _codes(rank_columns(y))
    n, a, b = len(x), x.shape[1], y.shape[1]
    # Rough nanoseconds: products grow as n squared, but sorting has to go pair by pair.
    by_products = n * n * (0.3 * (a + b) + 0.01 * a * b) * (3 if pairwise else 1)
    if by_products < a * b * (200_000 + 100 * n):
        result = _kendall_by_products(x_codes, y_codes, pairwise, verbose)
    else:
        result = _kendall_by_sorting(x_codes, y_codes, verbose)
    if not pairwise:
        result[~x_codes.all(axis=0)] = np.nan
        result[:, ~y_codes.all(axis=0)] = np.nan
    return result


def _codes(ranks: Floats) -> NDArray[np.int32]:
    """Whole numbers from 1 to n in the order of the ranks, and 0 for a gap."""
    return np.fmax(ranks, 0).astype(np.int32)


def _centred_ranks(codes: NDArray[np.int32], kept: Bools) -> Floats:
    """Rank the kept codes of each row afresh, by counting; doubled, and 0 for the other genes."""
    slots = np.multiply(codes, kept, dtype=np.intp)
    n_rows, n_slots = len(slots), slots.shape[1] + 1
    slots += n_slots * np.arange(n_rows)[:, None]
    counts = np.bincount(slots.ravel(), minlength=n_rows * n_slots).reshape(n_rows, n_slots)
    counts[:, 0] = 0
    up_to = counts.cumsum(axis=1)
    ranks = (2 * up_to - counts - up_to[:, -1:]).astype(float)
    ranks[:, 0] = 0
    return ranks.ravel().take(slots)


def _kendall_by_products(
    x: NDArray[np.int32], y: NDArray[np.int32], pairwise: bool, verbose: object
) -> Floats:
    """Tau is the cosine between two samples' signs of all gene differences."""
    u = np.ascontiguousarray(x, dtype=np.float32)
    v = u if y is x else np.ascontiguousarray(y, dtype=np.float32)
    agreement = np.zeros((x.shape[1], y.shape[1]))
    x_untied = np.zeros(agreement.shape if pairwise else (x.shape[1], 1))
    y_untied = np.zeros(agreement.shape if pairwise else (1, y.shape[1]))
    for lag in progress(range(1, len(x)), "Kendall", verbose):
        s, has_s = _signs(u, lag, pairwise)
        t, has_t = (s, has_s) if y is x else _signs(v, lag, pairwise)
        agreement += s.T @ t
        x_untied += np.abs(s).T @ has_t
        y_untied += has_s.T @ np.abs(t)
    return agreement / np.sqrt(x_untied * y_untied)


def _signs(codes: np.ndarray, lag: int, pairwise: bool) -> tuple[np.ndarray, np.ndarray]:
    """The signs of the differences between genes `lag` apart, and which of them count."""
    signs = np.clip(codes[lag:] - codes[:-lag], -1, 1)
    if not pairwise:
        return signs, np.ones((len(signs), 1), dtype=np.float32)
    observed = np.minimum(codes[lag:] * codes[:-lag], 1)
    return signs * observed, observed


def _kendall_by_sorting(x: NDArray[np.int32], y: NDArray[np.int32], verbose: object) -> Floats:
    from scipy.stats import kendalltau

    result = np.full((x.shape[1], y.shape[1]), np.nan)
    for i in progress(range(x.shape[1]), "Kendall", verbose):
        for j in range(i if y is x else 0, y.shape[1]):
            shared = (x[:, i] > 0) & (y[:, j] > 0)
            if np.count_nonzero(shared) > 1:
                result[i, j] = kendalltau(x[shared, i], y[shared, j]).statistic
        if y is x:
            result[i:, i] = result[i, i:]
    return result
