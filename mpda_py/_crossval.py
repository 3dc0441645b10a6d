"""Cross-validation of every dimension, with the folds fitted side by side."""

from typing import NamedTuple

import numpy as np

from mpda_py._gram import cholesky_factor, gram_pays, qr_factor, too_short
from mpda_py._lda import Discriminant
from mpda_py._pls import components
from mpda_py._problem import Problem
from rbase_py.plumbing.arrays import CACHE, Bools, Floats, Ints, blocks
from rbase_py.plumbing.folds import deal_folds
from rbase_py.plumbing.messages import a_few, progress
from rbase_py.semantics.mcnemar import mcnemar_p

_AMPLIFICATION = 1e4
"""How much further than the training residuals a held-out prediction can still move, at most.

It is the data's size over the shortest score, which `too_short` keeps ten times below this.
"""


class Validation(NamedTuple):
    """How the dimension is chosen."""

    reg: float
    max_dim: int | None
    n_seg: int


class HeldOut(NamedTuple):
    """Dimensions x samples. Rows end early if later dimensions would change no call."""

    corrects: Bools
    margins: Floats
    """The predictions, measured from halfway between the classes."""

    def dimension(self, reg: float) -> int:
        """The fewest dimensions that McNemar's test cannot tell from the best number."""
        corrects = self.corrects
        best = int(corrects.sum(axis=1).argmax())
        return (
            next((a for a in range(best) if p_value(corrects[best], corrects[a]) > reg), best) + 1
        )


def choose_dimension(
    problem: Problem, plan: Validation, gram: Floats | None = None
) -> tuple[int, Bools]:
    """The dimension, and whether each sample was called right with it."""
    held_out = cross_validate(problem, assign_folds(problem, plan.n_seg), plan.max_dim, gram)
    dimension = held_out.dimension(plan.reg)
    return dimension, held_out.corrects[dimension - 1]


def cross_validate(
    problem: Problem,
    folds: Ints,
    max_dim: int | None,
    gram: Floats | None = None,
    *,
    until_perfect: bool = True,
    verbose: bool = False,
) -> HeldOut:
    """Hold out each fold, on the data or on a square factor of them.

    `gram` holds the samples' inner products about any origin, if the caller has them already.
    `until_perfect` stops at a dimension that calls every sample right, as no later one can win.
    """
    data, count = problem.data, most_dimensions(problem, folds, max_dim)
    if gram is None and gram_pays(data.values.shape, count, folds.max() + 1):
        gram = data.values @ data.values.T
    if gram is not None:
        if (factor := cholesky_factor(gram, data.origin)) is not None:
            square = problem._replace(data=factor)
            if found := hold_out(square, folds, count, until_perfect, verbose, squared=True):
                return found
        problem = problem._replace(data=qr_factor(data))
    found = hold_out(problem, folds, count, until_perfect, verbose)
    assert found is not None
    return found


def most_dimensions(problem: Problem, folds: Ints, max_dim: int | None) -> int:
    """The most dimensions that every training fold allows."""
    return problem.dimensions(max_dim, held_out=int(np.bincount(folds + 1)[1:].max()))


def p_value(one: Bools, other: Bools) -> float:
    """McNemar's test of two classifiers, from the samples that each called right."""
    return mcnemar_p(int(np.count_nonzero(one & ~other)), int(np.count_nonzero(other & ~one)))


def assign_folds(problem: Problem, n_seg: int) -> Ints:
    """R's folds, which need two samples of each class."""
    labels = problem.labels
    if (single := labels.counts() < 2).any():
        raise ValueError(
            f"y has only one sample of class {a_few(labels.levels[single])}; "
            "cross-validation needs at least two of each class."
        )
    return deal_folds(labels.codes, n_seg)


def hold_out(
    problem: Problem,
    folds: Ints,
    count: int,
    until_perfect: bool,
    verbose: bool = False,
    *,
    squared: bool = False,
) -> HeldOut | None:
    """Try up to `count` dimensions. A sample in fold -1 is never called right.

    `squared` data come from a Gram matrix. The result is then None if they lack the digits.
    """
    n_samples, width = problem.data.values.shape
    # The folds' weights and scores may take a third of the memory of the original data.
    room = max(4 * CACHE, n_samples * len(problem.data.origin) // 3)
    numbers = np.unique(folds[folds >= 0])
    batches = list(blocks(len(numbers), count * width + 12 * n_samples, room))
    parts = []
    for batch in progress(batches, "Folds", verbose and len(batches) > 1):
        training = folds != numbers[batch, None]
        found = _fit_folds(problem, training, count, until_perfect and len(batches) == 1, squared)
        if found is None:
            return None
        parts.append(found)
    depth = max(len(part.margins) for _, part in parts)
    result = HeldOut(np.zeros((depth, n_samples), dtype=bool), np.zeros((depth, n_samples)))
    for sample, part in parts:
        rows = np.arange(depth).clip(max=len(part.margins) - 1)
        result.corrects[:, sample], result.margins[:, sample] = (x[rows] for x in part)
    return result


def _fit_folds(
    problem: Problem, training: Bools, count: int, until_perfect: bool, squared: bool
) -> tuple[Ints, HeldOut] | None:
    """The samples that the rows of `training` leave out, and how they fare."""
    second = problem.second
    model, sample = np.nonzero(~training)
    n, n1 = training.sum(axis=1)[model], (training & second).sum(axis=1)[model]
    n0, prediction, truth = n - n1, np.zeros(len(sample)), second[sample]
    prior0, prior1 = (n0, n1) if problem.prior is None else problem.prior
    lda = Discriminant(n0, n1, prior0, prior1, np.zeros(len(sample)), n0 * n1 / n)
    corrects, margins = [], []
    for step in components(problem.data, second, training, count, recall=1):
        if squared and too_short(step, problem.data):
            return None
        prediction += step.y_loadings[model] * step.scores[model, sample]
        lda = lda._replace(explained=lda.explained + step.explained()[model], rss=step.rss[model])
        corrects.append((lda.log_odds(prediction) > 0) == truth)
        margins.append(lda.margin(prediction))
        if until_perfect and corrects[-1].all():
            break
        if squared and (margins[-1] ** 2 > _AMPLIFICATION**2 * lda.rss).all():
            break
    if not corrects:  # Constant folds have only the model without dimensions.
        corrects, margins = [(lda.log_odds(prediction) > 0) == truth], [prediction]
    return sample, HeldOut(np.array(corrects), np.array(margins))
