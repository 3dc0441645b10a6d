"""Cross-validation of every dimension, with the folds fitted side by side.

PLS predictions depend only on the inner products of the samples (kernel PLS). Wide data are
therefore replaced by a square matrix with the same inner products: the Cholesky factor of the
Gram matrix, or the slower QR factor where squaring the data would cost digits.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from mpda_py._lda import Discriminant
from mpda_py._pls import Centred, components
from mpda_py._problem import LARGEST, SMALLEST, Problem
from rbase_py.plumbing.arrays import CACHE, Bools, Floats, Ints, blocks
from rbase_py.plumbing.folds import deal_folds
from rbase_py.plumbing.messages import progress
from rbase_py.semantics.factor import require_two_each, warn_of_order
from rbase_py.semantics.mcnemar import mcnemar_p

_AMPLIFICATION = 1e4
"""How much further than the training residuals a held-out prediction can still move, at most.

It is the data's size over the shortest score, which `components` keeps ten times below this.
"""


class DimensionSearch(NamedTuple):
    """How the dimension is chosen."""

    reg: float
    max_dim: int | None
    n_seg: int


class FoldResults(NamedTuple):
    """Dimensions x samples. Rows end early if later dimensions would change no call."""

    corrects: Bools
    margins: Floats
    """The predictions, measured from halfway between the classes."""

    def dimension(self, reg: float) -> int:
        """The fewest dimensions that McNemar's test cannot tell from the best number."""
        best = int(self.corrects.sum(axis=1).argmax())
        as_good = (a for a in range(best) if p_value(self.corrects[best], self.corrects[a]) > reg)
        return next(as_good, best) + 1


def choose_dimension(problem: Problem, search: DimensionSearch) -> tuple[int, Bools]:
    """The dimension, and whether each sample was called right with it."""
    folds = assign_folds(problem, search.n_seg)
    held_out = cross_validate(problem, folds, search.max_dim, until_perfect=True)
    dimension = held_out.dimension(search.reg)
    return dimension, held_out.corrects[dimension - 1]


def cross_validate(
    problem: Problem, folds: Ints, max_dim: int | None, until_perfect: bool, verbose: bool = False
) -> FoldResults:
    """Hold out each fold, on the data or on a square factor. Fold -1 is never called right.

    `until_perfect` stops at a dimension that calls every sample right, as no later one can win.
    """
    data, count = problem.data, most_dimensions(problem, folds, max_dim)
    if problem.gram is not None or gram_pays(data.values.shape, count, folds.max() + 1):
        gram = data.values @ data.values.T if problem.gram is None else problem.gram
        with suppress(np.linalg.LinAlgError):
            factor = cholesky_factor(gram, data.origin)
            return _hold_out(problem._replace(data=factor), folds, count, until_perfect, verbose)
        problem = problem._replace(data=qr_factor(data))
    return _hold_out(problem, folds, count, until_perfect, verbose)


def gram_pays(shape: tuple[int, ...], count: int, n_seg: int) -> bool:
    """Whether the Gram matrix is well under the data's size, and cheaper than the fits it saves."""
    n_samples, n_variables = shape
    widths = 2 if n_samples <= 300 else 8  # Factorising holds three copies, which then matter.
    return widths * n_samples < n_variables and n_samples < 10 * count * n_seg


def cholesky_factor(gram: Floats, origin: Floats) -> Centred:
    """Raises `LinAlgError` if there is none, as when samples are copies of each other."""
    if not SMALLEST**2 < (trace := gram.trace()) < LARGEST**2:
        raise np.linalg.LinAlgError("The Gram matrix is too small or too large.")
    # Centring makes the matrix singular. One more variable, a constant, undoes that.
    factor = np.linalg.cholesky(gram + trace / gram.size)
    return Centred(factor, origin, float(np.linalg.norm(factor)), from_gram=True)


def qr_factor(data: Centred) -> Centred:
    """The triangular factor, updated a block of variables at a time."""
    n_samples, n_variables = data.values.shape
    factor: Any = np.empty((0, n_samples))
    for part in blocks(n_variables, n_samples, least=2 * n_samples):
        factor = np.linalg.qr(np.vstack([factor, data.values[:, part].T]), mode="r")
    return data._replace(values=factor.T)


def most_dimensions(problem: Problem, folds: Ints, max_dim: int | None) -> int:
    """The most dimensions that every training fold allows."""
    return problem.dimensions(max_dim, held_out=int(np.bincount(folds + 1)[1:].max()))


def p_value(one: Bools, other: Bools) -> float:
    """McNemar's test of two classifiers, from the samples that each called right."""
    return mcnemar_p(int(np.count_nonzero(one & ~other)), int(np.count_nonzero(other & ~one)))


def assign_folds(problem: Problem, n_seg: int) -> Ints:
    """R's folds, which need two samples of each class."""
    require_two_each(problem.labels, "y", "cross-validation")
    warn_of_order(problem.labels, "the folds of the cross-validation")
    return deal_folds(problem.labels.codes, n_seg)


def _hold_out(
    problem: Problem, folds: Ints, count: int, until_perfect: bool, verbose: bool
) -> FoldResults:
    """Try up to `count` dimensions, on as many folds at a time as the memory allows."""
    n_samples, width = problem.data.values.shape
    # The folds' weights and scores may take a third of the memory of the original data.
    room = max(4 * CACHE, n_samples * len(problem.data.origin) // 3)
    numbers = np.unique(folds[folds >= 0])
    batches = list(blocks(len(numbers), count * width + 12 * n_samples, room))
    parts = []
    for batch in progress(batches, "Folds", verbose and len(batches) > 1):
        training = folds != numbers[batch, None]
        parts.append(_fit_folds(problem, training, count, until_perfect and len(batches) == 1))
    depth = max(len(part.margins) for _, part in parts)
    result = FoldResults(np.zeros((depth, n_samples), dtype=bool), np.zeros((depth, n_samples)))
    for sample, part in parts:
        rows = np.arange(depth).clip(max=len(part.margins) - 1)
        result.corrects[:, sample], result.margins[:, sample] = (x[rows] for x in part)
    return result


def _fit_folds(
    problem: Problem, training: Bools, count: int, until_perfect: bool
) -> tuple[Ints, FoldResults]:
    """The samples that the rows of `training` leave out, and how they fare."""
    second = problem.second
    model, sample = np.nonzero(~training)
    n, n1 = training.sum(axis=1)[model], (training & second).sum(axis=1)[model]
    n0, prediction, truth = n - n1, np.zeros(len(sample)), second[sample]
    prior0, prior1 = (n0, n1) if problem.prior is None else problem.prior
    lda = Discriminant(n0, n1, prior0, prior1, np.zeros(len(sample)), n0 * n1 / n)
    corrects, margins = [], []
    for step in components(problem.data, second, training, count, recall=1):
        prediction += step.y_loadings[model] * step.scores[model, sample]
        lda = lda._replace(explained=lda.explained + step.explained()[model], rss=step.rss[model])
        corrects.append((lda.log_odds(prediction) > 0) == truth)
        margins.append(lda.margin(prediction))
        if until_perfect and corrects[-1].all():
            break
        if problem.data.from_gram and (margins[-1] ** 2 > _AMPLIFICATION**2 * lda.rss).all():
            break
    if not corrects:  # Constant folds have only the model without dimensions.
        corrects, margins = [(lda.log_odds(prediction) > 0) == truth], [prediction]
    return sample, FoldResults(np.array(corrects), np.array(margins))
