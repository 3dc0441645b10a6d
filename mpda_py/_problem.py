"""Two classes cut from the caller's data, centred and found fit for training."""

import math
from typing import NamedTuple

import numpy as np

from mpda_py._lda import Discriminant
from mpda_py._pls import Centred, Components
from rbase_py.plumbing.arrays import Bools, Floats, Ints, blocks
from rbase_py.plumbing.matrix import Matrix, require_finite
from rbase_py.plumbing.messages import a_few
from rbase_py.semantics.factor import Factor, orders_differ

SMALLEST, LARGEST = 1e-100, 1e100  # Squares, and their inverses at an exact fit, stay finite.


class Problem(NamedTuple):
    """What every two-class kernel needs."""

    data: Centred
    labels: Factor
    prior: Floats | None
    """Sums to 1. With None, each fit takes the class shares of its own training samples."""
    gram: Floats | None = None
    """The samples' inner products about any origin, if they are known already."""

    @property
    def second(self) -> Bools:
        """The response: whether each sample is of the second class."""
        return self.labels.codes == 1

    def dimensions(self, max_dim: int | None, held_out: int = 0) -> int:
        """The most dimensions that the data allow, with `held_out` samples set aside."""
        n_samples, n_variables = len(self.data.values), len(self.data.origin)
        return min(n_samples - held_out - 1, n_variables, max_dim or n_variables)

    def discriminant(self, fit: Components) -> Discriminant:
        """The LDA models on the first 1, 2, ... dimensions of a fit to all samples."""
        n0, n1 = counts = self.labels.counts()
        prior0, prior1 = counts / (n0 + n1) if self.prior is None else self.prior
        return Discriminant(n0, n1, prior0, prior1, fit.explained().cumsum(), fit.rss)


def two_classes(
    X: Matrix, labels: Factor, prior: Floats | None, columns: Bools | None, rows: Ints | None = None
) -> Problem:
    """Pose the problem of the given rows and columns (None for all). `labels` fit those rows."""
    problem = Problem(centre(X, rows, columns), labels, prior)
    _require_difference(problem)
    return problem


def one_pair(
    labels: Factor, pair: tuple[int, int], prior: Floats | None
) -> tuple[Ints, Factor, Floats]:
    """The rows, labels and priors of two among several classes."""
    rows = np.flatnonzero((labels.codes == pair[0]) | (labels.codes == pair[1]))
    codes, levels = np.where(labels.codes[rows] == pair[1], 1, 0), labels.levels.take(pair)
    both = Factor(codes, levels, labels.ambiguous and orders_differ(levels))
    weights = both.counts() if prior is None else prior[list(pair)]
    return rows, both, weights / weights.sum()


def centre(X: Matrix, rows: Ints | None, columns: Bools | None) -> Centred:
    """Some rows and columns, less their means. Only these need to be finite.

    Values that are writeable, and so not the caller's, are overwritten.
    """
    source = _take(X.values, rows, columns)
    reusable = source.flags.writeable and source.dtype == np.float64
    origin = source[0].astype(np.float64)
    with np.errstate(all="ignore"):
        # Taking off one sample first leaves a constant variable at exactly 0.
        values = np.subtract(source, origin, out=source if reusable else None)
        shift = np.ones(len(values)) @ values / len(values)
        values -= shift
        origin += shift
        size = float(np.linalg.norm(values))
    if not size + np.abs(origin).max() < LARGEST or (size < SMALLEST and values.any()):
        samples = X.rows if rows is None else X.rows[rows]
        variables = X.columns if columns is None else X.columns[columns]
        require_finite(Matrix(_take(X.values, rows, columns), samples, variables), "X")
        raise ValueError(f"X has a size outside {SMALLEST:g} to {LARGEST:g}; rescale it.")
    return Centred(values, origin, size)


def _take(values: Floats, rows: Ints | None, columns: Bools | None) -> Floats:
    """Some rows and columns (None for all), in the same memory order."""
    if columns is None and rows is not None and values.flags.f_contiguous:
        return values.T.take(rows, axis=1).T
    if columns is None:
        return values if rows is None else values[rows]
    return values[:, columns] if rows is None else values[np.ix_(rows, columns)]


def _require_difference(problem: Problem) -> None:
    """Refuse data in which no variable's class means differ by more than rounding."""
    values, origin, size, _ = problem.data
    counts = problem.labels.counts()
    contrast = np.where(problem.second, 1 / counts[1], -1 / counts[0])
    for part in blocks(values.shape[1], len(values)):
        block = values[:, part]
        rounding = 1e-14 * np.abs(contrast) @ np.abs(block) + math.ulp(1) * np.abs(origin[part])
        if (np.abs(contrast @ block) > rounding).any():
            return
    found = "has equal class means in every variable" if size else "is constant"
    raise ValueError(
        f"X {found} for the classes {a_few(problem.labels.levels)}; "
        "give variables in which the classes differ."
    )
