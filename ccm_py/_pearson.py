"""Pearson's correlation between the columns of two matrices, as matrix products.

Every kernel of this package takes genes x samples, and saves half its work when `y is x`.
"""

import numpy as np

from rbase_py.plumbing.arrays import Bools, Floats, blocks, runs

_GENES_PER_BLOCK = 4096
# Below this share of the sum of squares, the subtraction that gives a variance has lost digits.
_TRUSTED_SHARE = 1e-3
_SAFE_SIZES = (1e-100, 1e100)  # Values of these sizes can be squared and summed in float64.


def pearson(x: Floats, y: Floats) -> Floats:
    """Correlate all genes. A sample that is constant or not finite gives NaN."""
    left = _Shifted(x)
    right = left if y is x else _Shifted(y)
    products, x_squares, y_squares = None, np.zeros(x.shape[1]), np.zeros(y.shape[1])
    for genes in _gene_blocks(x, y):
        u = v = left.block(genes)
        if y is not x:
            v = right.block(genes)
            x_squares += _squares(u)
            y_squares += _squares(v)
        products = u.T @ v if products is None else np.add(products, u.T @ v, out=products)
    assert products is not None
    if y is x:
        x_squares = y_squares = products.diagonal().copy()
    for rows in blocks(*products.shape):
        x_moments = left.sums[rows, None], x_squares[rows, None]
        _finish(products[rows], len(x), x_moments, (right.sums, y_squares))
    return products


def pairwise_pearson(x: Floats, y: Floats) -> Floats:
    """Correlate each pair of samples over the genes that both have."""
    left = _Shifted(x)
    right = left if y is x else _Shifted(y)
    n, products, x_sums, x_squares, y_sums, y_squares = np.zeros((6, x.shape[1], y.shape[1]))
    for genes in _gene_blocks(x, y):
        u, has_u = left.observed_block(genes)
        v, has_v = (u, has_u) if y is x else right.observed_block(genes)
        n += has_u.T @ has_v
        products += u.T @ v
        x_sums += u.T @ has_v
        x_squares += np.square(u, out=u).T @ has_v
        if y is not x:
            y_sums += has_u.T @ v
            y_squares += has_u.T @ np.square(v, out=v)
    if y is x:
        y_sums, y_squares = x_sums.T, x_squares.T
    _finish(products, n, (x_sums, x_squares), (y_sums, y_squares))
    doubtful = _lost_digits(n, x_sums, x_squares) | _lost_digits(n, y_sums, y_squares)
    # An infinite value has spoilt its sample's sums even where the other sample lacks that gene.
    doubtful |= ~np.isfinite(x_squares + y_squares) & (n > 1)
    for i, j in np.argwhere(doubtful):
        shared = ~(np.isnan(x[:, i]) | np.isnan(y[:, j]))
        products[i, j] = pearson(x[shared, i, None], y[shared, j, None])[0, 0]
    return products


def unit_columns(x: Floats) -> Floats:
    """Centre each column and give it length 1, so that products of columns are correlations."""
    shifted = _Shifted(x)
    units = shifted.block(slice(None))
    units -= shifted.sums / len(x)
    units /= np.sqrt(_squares(units))
    return units


class _Shifted:
    """A matrix, handed out in blocks with each column moved to lie around 0.

    The shift is one of the column's own values, near its median. That takes no pass over the
    data, keeps sums of squares accurate under any offset, and turns a constant into exact zeros.
    """

    def __init__(self, values: Floats) -> None:
        probe = np.sort(values[:: max(1, len(values) // 64)], axis=0)
        finite = np.isfinite(probe)
        middle = (probe == -np.inf).sum(axis=0) + finite.sum(axis=0) // 2
        shift = probe[np.minimum(middle, len(probe) - 1), np.arange(probe.shape[1])]
        self.values, self.shift = values, np.where(np.isfinite(shift), shift, 0).astype(float)
        size = np.abs(probe).max(axis=0, where=finite, initial=0).astype(float)
        extreme = (size > 0) & ((size < _SAFE_SIZES[0]) | (size > _SAFE_SIZES[1]))
        self.unit = np.where(extreme, size, 1) if extreme.any() else None
        self.sums = np.zeros(values.shape[1])

    def block(self, genes: slice) -> Floats:
        """The shifted genes, which are also added to `sums`."""
        block = self._shift(genes)
        self.sums += np.ones(len(block)) @ block
        return block

    def observed_block(self, genes: slice) -> tuple[Floats, Floats]:
        """The shifted genes with 0 in each gap, and 1 or 0 for observed or not."""
        block = self._shift(genes)
        gaps = np.isnan(block)
        np.copyto(block, 0, where=gaps)
        return block, (~gaps).astype(float)

    def _shift(self, genes: slice) -> Floats:
        block = self.values[genes] - self.shift
        return block if self.unit is None else block / self.unit


def _squares(block: Floats) -> Floats:
    return np.einsum("ij,ij->j", block, block)


def _gene_blocks(x: Floats, y: Floats) -> list[slice]:
    # With many samples a block must be long, or adding up the products would cost the most.
    return list(runs(len(x), max(_GENES_PER_BLOCK, x.shape[1], y.shape[1])))


def _finish(
    products: Floats, n: float | Floats, x: tuple[Floats, Floats], y: tuple[Floats, Floats]
) -> None:
    """Turn sums of products into correlations, in place. `x` and `y` are (sums, squares).

    Everything is multiplied through by n, so ranks give exact terms and equal values stay equal.
    """
    products *= n
    products -= x[0] * y[0]
    products /= np.sqrt(n * x[1] - x[0] ** 2) * np.sqrt(n * y[1] - y[0] ** 2)
    np.clip(products, -1, 1, out=products)


def _lost_digits(n: Floats, sums: Floats, squares: Floats) -> Bools:
    return n * squares - sums**2 < _TRUSTED_SHARE * n * squares
