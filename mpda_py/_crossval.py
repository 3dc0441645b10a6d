"""Cross-validation of every dimension, with the folds fitted side by side.

PLS predictions depend only on the inner products of the samples. Wide data are therefore
replaced by a square matrix with the same inner products: the Cholesky factor of the Gram matrix,
or the slower QR factor where squaring the data would cost digits. One recurrence runs on all.
"""

from typing import Any, NamedTuple

import numpy as np

from mpda_py._lda import Discriminant
from mpda_py._pls import Centred, components
from mpda_py._problem import Problem, root_sum_of_squares
from rbase_py.arrays import Bools, Floats, Ints, blocks
from rbase_py.mcnemar import mcnemar_p
from rbase_py.messages import a_few, progress

_GRAM_LIMIT = 1e-3
"""The shortest score to trust from the Gram matrix, as a share of the data's size.

Its rounding error grows as the inverse square of that share, and is near 1e-10 here.
"""


class Validation(NamedTuple):
    """How the dimension is chosen."""

    reg: float
    max_dim: int | None
    n_seg: int


def choose_dimension(
    problem: Problem, plan: Validation, gram: Floats | None = None, verbose: bool = False
) -> tuple[int, Bools]:
    """The dimension, and whether each sample (row) was called right with each dimension.

    `gram` holds the samples' inner products about any origin, if the caller has them already.
    """
    folds = assign_folds(problem, plan.n_seg)
    count = problem.dimensions(plan.max_dim, held_out=int((folds == 0).sum()))
    data, corrects = problem.data, None
    if gram is None and gram_pays(data.values.shape, count, plan.n_seg):
        gram = data.values @ data.values.T
    if gram is not None:
        if (factor := _cholesky_factor(data, gram)) is not None:
            shortest = _GRAM_LIMIT * factor.size
            corrects = _validate(problem._replace(data=factor), folds, count, verbose, shortest)
        if corrects is None:
            problem = problem._replace(data=_qr_factor(data))
    if corrects is None:
        corrects = _validate(problem, folds, count, verbose)
        assert corrects is not None
    best = int(corrects.sum(axis=1).argmax())
    as_good = (a for a in range(best) if p_value(corrects[best], corrects[a]) > plan.reg)
    return next(as_good, best) + 1, corrects.T


def gram_pays(shape: tuple[int, ...], count: int, n_seg: int) -> bool:
    """Whether the Gram matrix is well under the data's size, and cheaper than the fits it saves."""
    n_samples, n_variables = shape
    widths = 2 if n_samples <= 300 else 8  # Factorising holds three copies, which then matter.
    return widths * n_samples < n_variables and n_samples < 10 * count * n_seg


def p_value(one: Bools, other: Bools) -> float:
    """McNemar's test of two classifiers, from the samples that each called right."""
    return mcnemar_p(int(np.count_nonzero(one & ~other)), int(np.count_nonzero(other & ~one)))


def assign_folds(problem: Problem, n_seg: int) -> Ints:
    """Deal the samples out like cards, one class after the other."""
    labels = problem.labels
    if (single := labels.counts() < 2).any():
        raise ValueError(
            f"y has only one sample of class {a_few(labels.levels[single])}; "
            "cross-validation needs at least two of each class."
        )
    folds = np.empty(len(labels.codes), dtype=np.intp)
    folds[labels.codes.argsort(kind="stable")] = np.arange(len(folds)) % min(n_seg, len(folds))
    return folds


def _validate(
    problem: Problem, folds: Ints, count: int, verbose: bool, shortest: float = 0
) -> Bools | None:
    """Dimensions x samples: was the call right? None if a score is shorter than `shortest`."""
    values, second = problem.data.values, problem.second
    corrects = np.empty((count, len(folds)), dtype=bool)
    fold_cells = count * values.shape[1] + 12 * len(values)
    batches = list(blocks(folds.max() + 1, fold_cells, cells=max(1 << 18, values.size // 4)))
    for batch in progress(batches, "Folds", verbose and len(batches) > 1):
        training = folds != np.arange(batch.start, batch.stop)[:, None]
        model, sample = np.nonzero(~training)
        n, n1 = training.sum(axis=1)[model], (training & second).sum(axis=1)[model]
        n0 = n - n1
        # Row 0 is the model without dimensions, which is all that a constant fold has.
        gains, rss = [np.zeros((2, len(sample)))], [n0 * n1 / n]
        for step in components(problem.data, second, training, count, recall=1):
            if ((step.score_squares > 0) & (step.score_squares < shortest**2)).any():
                return None
            q = step.y_loadings[model]
            gains.append(q * [step.scores[model, sample], q * step.score_squares[model]])
            rss.append(step.rss[model])
        prediction, explained = np.cumsum(gains, axis=0).swapaxes(0, 1)
        prior0, prior1 = (n0, n1) if problem.prior is None else problem.prior
        lda = Discriminant(n0, n1, prior0, prior1, explained, np.array(rss))
        right = (lda.log_odds(prediction) > 0) == second[sample]
        corrects[:, sample] = right[np.arange(1, count + 1).clip(max=len(right) - 1)]
    return corrects


def _cholesky_factor(data: Centred, gram: Floats) -> Centred | None:
    """None if samples depend on each other, such as copies, so that there is no such factor."""
    try:
        # Centring makes the matrix singular. One more variable, a constant, undoes that.
        factor = np.linalg.cholesky(gram + gram.trace() / gram.size)
    except np.linalg.LinAlgError:
        return None
    return Centred(factor, data.origin, root_sum_of_squares(factor))


def _qr_factor(data: Centred) -> Centred:
    values = data.values
    n_samples, n_variables = values.shape
    factor: Any = np.empty((0, n_samples))
    for part in blocks(n_variables, n_samples, cells=max(1 << 17, n_samples**2)):
        factor = np.linalg.qr(np.vstack([factor, values[:, part].T]), mode="r")
    return data._replace(values=factor.T)
