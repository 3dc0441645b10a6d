"""Partial least squares on a 0/1 response: the one recurrence, and what is read from it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rbase_py.plumbing.arrays import Bools, Floats

# Limits of float64 arithmetic, whose rounding unit is 1e-16.
EXACT_FIT = 1e-28
"""A residual sum of squares below this share of the total is rounding."""
_CONVERGED = 1e-14  # The same for |X'r| as a share of |X| |r|.
_EXHAUSTED = 1e-10  # The same for a score's length as a share of |X|.
_SHORTEST = 1e-3
"""The shortest score to trust from the Gram matrix, as a share of the data's size.

Its rounding error grows as the inverse square of that share, and is near 1e-10 here.
"""


class Centred(NamedTuple):
    """Samples x variables about a point near their mean, which need not be the mean itself."""

    values: Floats
    origin: Floats
    size: float
    """The root of the sum of squares of `values`."""
    from_gram: bool = False
    """Whether `values` are a factor of the Gram matrix, which holds half of the data's digits."""

    def noise(self) -> float:
        """The length up to which a score may be rounding, in the fit or in the data as given."""
        offset = math.sqrt(len(self.values)) * float(np.linalg.norm(self.origin))
        return _EXHAUSTED * self.size + math.ulp(1) * offset


class Components(NamedTuple):
    """A row for each dimension of one model, or for each model at one dimension."""

    weights: Floats
    scores: Floats
    """Of all samples, also those that the model was not trained on."""
    score_squares: Floats
    y_loadings: Floats
    residuals: Floats
    rss: Floats

    def explained(self) -> Floats:
        """The sum of squares of the response that each dimension accounts for."""
        return self.y_loadings**2 * self.score_squares


def components(
    data: Centred, second: Bools, training: Bools, count: int, recall: int
) -> Iterator[Components]:
    """Fit a model to each row of `training` (models x samples), and yield up to `count` dimensions.

    With r the residual response, a dimension has weights w ~ X'r and scores t = Xw, each made
    orthogonal to the earlier ones. That equals deflating X, but leaves X for all models to share.
    X'r is computed afresh: updating it from the loadings saves a product, but costs two digits.

    On paper Xw overlaps only with the last score, so the last `recall` are kept: one is enough
    for the predictions, and all of them keep the scores orthogonal as the fit converges.
    A model that runs out of dimensions before the others gets zeros. Data `from_gram` raise
    `LinAlgError` at a dimension for which they lack the digits.
    """
    X, noise = data.values, data.noise()
    mask = training.astype(np.float64)
    shares = mask / mask.sum(axis=1, keepdims=True)
    r = (second - (shares @ second)[:, None]) * mask
    rss = total = np.vecdot(r, r)
    weights = np.empty((len(mask), count, X.shape[1]))
    scores, duals = np.empty((2, len(mask), recall, len(X)))
    live = np.ones(len(mask), dtype=bool)
    for a in range(count):
        w = r @ X
        _remove(w, weights[:, :a], weights[:, :a])
        length = np.sqrt(np.vecdot(w, w))
        live &= (rss > EXACT_FIT * total) & (length > _CONVERGED * data.size * np.sqrt(rss))
        w /= np.where(live, length, np.inf)[:, None]
        t = w @ X.T
        t -= np.vecdot(t, shares)[:, None]
        _remove(t, scores[:, :a], duals[:, :a])
        trained = t * mask
        squares = np.vecdot(trained, trained)
        live &= squares > noise**2
        if not live.any():
            return
        if data.from_gram and ((squares > 0) & (squares < (_SHORTEST * data.size) ** 2)).any():
            raise np.linalg.LinAlgError("A score is too short to trust from the Gram matrix.")
        dual = trained / np.where(live, squares, np.inf)[:, None]
        q = np.vecdot(dual, r)
        r = r - q[:, None] * trained
        rss = np.vecdot(r, r)
        weights[:, a], scores[:, a % recall], duals[:, a % recall] = w, t, dual
        yield Components(w, t, squares, q, r, rss)


def _remove(vectors: Floats, basis: Floats, duals: Floats) -> None:
    """Take from each vector its part along its own basis. A second pass takes the rounding."""
    for _ in range(2 if basis.size else 0):
        vectors -= (np.vecdot(duals, vectors[:, None])[:, None] @ basis)[:, 0]


def fit_pls(data: Centred, second: Bools, count: int) -> Components:
    """Fit one model to all samples. It has fewer than `count` dimensions if the data run out."""
    found = list(components(data, second, np.ones((1, len(second)), dtype=bool), count, count))
    if not found:
        raise ValueError(
            "X has class means that differ by no more than rounding, given the size of its "
            "largest variables; put the variables on similar scales."
        )
    return Components(*map(np.concatenate, zip(*found, strict=True)))


def loadings_and_projection(data: Centred, fit: Components) -> tuple[Floats, Floats]:
    """The loadings P, and W (P'W)^-1, which turns centred samples into scores. Dimensions first."""
    loadings = (fit.scores / fit.score_squares[:, None]) @ data.values
    return loadings, np.linalg.inv(np.triu(loadings @ fit.weights.T)).T @ fit.weights


def dual_weights(data: Centred, second: Bools, fit: Components) -> Floats:
    """Dimensions x samples: the weights as combinations of the samples.

    They are X'r for the successive residuals r, made orthonormal.
    """
    residuals = np.vstack([second - second.mean(), fit.residuals[:-1]])
    triangle = np.tril(residuals @ data.values @ fit.weights.T)
    return np.asarray(np.linalg.solve(triangle, residuals), np.float64)


def importance(weights: Floats, explained: Floats) -> Floats:
    """Each variable's importance in projection (VIP), from weights of dimensions x variables."""
    squares = weights**2
    lengths = squares.sum(axis=1)
    shares = explained / explained.sum() / np.where(lengths > 0, lengths, 1)
    return np.sqrt(weights.shape[1] * shares @ squares)
