"""Fitting PLS-DA to every pair of classes.

On wide data one Gram matrix serves all pairs and folds, and a second pass turns all the fits into
coefficients. The folds that choose a pair's dimension also give its out-of-fold scores.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mpda_py._for_omiclass import (
    DimensionSearch,
    Discriminant,
    Problem,
    cholesky_factor,
    class_pairs,
    cross_validate,
    dual_weights,
    fit_pls,
    gram_pays,
    importance,
    loadings_and_projection,
    one_pair,
    two_classes,
)
from omiclass.core.moments import group_means
from omiclass.core.samples import Samples
from omiclass.estimators.pipeline.method import HeldOut, Trained
from omiclass.estimators.pipeline.training import Training
from omiclass.estimators.plsda.models import Directions, Dual, PairModels, Primal
from rbase_py.plumbing.arrays import BULK, Floats, Ints, blocks, runs
from rbase_py.plumbing.folds import deal_folds
from rbase_py.plumbing.matrix import Matrix
from rbase_py.plumbing.messages import progress
from rbase_py.semantics.factor import Factor


class _Pair(NamedTuple):
    """A two-class model at its last dimension."""

    rows: Ints
    """Its samples, class by class."""
    dimension: int
    lda: Discriminant
    margins: Floats
    """Of its samples while held out; NaN for those that never were."""
    duals: Floats
    """Dimensions x samples: the weights as combinations of the samples."""
    mix: Floats
    """The coefficients as a combination of the weights."""
    explained: Floats


def fit_pair_models(training: Training, plan: DimensionSearch, prior: Floats | None) -> Trained:
    """Fit each pair of classes as `mpda` does."""
    n_samples, n_features = training.samples.shape
    n_pairs = len(class_pairs(len(training.classes)))
    centres = group_means(training.samples, training.codes)
    origin = centres.mean(axis=0)
    fits = _fit_pairs(training, origin, plan, prior)
    # Coefficients and VIPs take two rows for each pair; the dual form takes one for each sample.
    if 2 * n_pairs > n_samples and n_pairs * n_features > BULK:
        pairs = [pair for pair, _ in fits]
        directions: Directions = _as_dual(training, pairs)
    else:
        pairs, directions = _as_primal(training, origin, fits, n_pairs)
    lda = np.array([pair.lda for pair in pairs], dtype=float).T
    ends = np.triu_indices(len(centres), 1)
    projected = directions.project(centres - origin)[ends, np.arange(n_pairs)]
    offsets = np.average(projected, axis=0, weights=lda[:2])
    dimensions = np.array([pair.dimension for pair in pairs])
    models = PairModels(centres, directions, offsets, dimensions, lda, None, np.zeros(len(centres)))
    if not training.validate:
        return Trained(models, np.arange(n_features), None)
    models = replace(models, boundaries=np.array([_boundary(training, pair) for pair in pairs]))
    return Trained(models, np.arange(n_features), _held_out(training, models, pairs))


def _fit_pairs(
    training: Training, origin: Floats, plan: DimensionSearch, prior: Floats | None
) -> Iterator[tuple[_Pair, Floats | None]]:
    """Each pair's model, and its weights unless it was fitted to the Gram matrix."""
    order = training.codes.argsort(kind="stable")
    labels = Factor(training.codes[order], pd.Index(training.classes))
    gram = _gram(training, origin) if _gram_pays(training, plan) else None
    for ends in progress(class_pairs(len(labels.levels)), "Pairs"):
        at, both, shares = one_pair(labels, ends, prior)
        # For two classes and no priors, R takes the shares in each training fold.
        priors = None if prior is None and len(labels.levels) == 2 else shares
        rows = order[at]
        if gram is not None:
            with suppress(ValueError):  # The Gram matrix lacks the digits for this pair.
                factor = cholesky_factor(gram[np.ix_(at, at)].T, origin)
                yield _fit_pair(training, rows, Problem(factor, both, priors), plan)[0], None
                continue
        problem = two_classes(_read(training.samples, rows), both, priors, None)
        yield _fit_pair(training, rows, problem, plan)
        del problem  # Frees this pair's copy of the data before the next is made.


def _fit_pair(
    training: Training, rows: Ints, problem: Problem, plan: DimensionSearch
) -> tuple[_Pair, Floats]:
    """The model and its weights."""
    folds = deal_folds(problem.labels.codes, plan.n_seg, training.groups[rows])
    choose, margins = plan.reg > 0, np.full(len(rows), np.nan)
    dimension = 1 if choose else problem.dimensions(plan.max_dim)
    if (choose or training.validate) and (held := folds >= 0).any():
        tried = cross_validate(problem, folds, plan.max_dim, until_perfect=choose)
        dimension = tried.dimension(plan.reg) if choose else dimension
        margins[held] = tried.margins[:dimension][-1, held]
    fit = fit_pls(problem.data, problem.second, dimension)
    lda = problem.discriminant(fit)
    lda = lda._replace(explained=lda.explained[-1], rss=lda.rss[-1])
    mix = fit.weights @ (fit.y_loadings @ loadings_and_projection(problem.data, fit)[1])
    duals = dual_weights(problem.data, problem.second, fit)
    return _Pair(rows, dimension, lda, margins, duals, mix, fit.explained()), fit.weights


def _boundary(training: Training, pair: _Pair) -> float:
    """Halfway between the classes' mean held-out margins.

    On wide data the training samples are fitted almost exactly, but new ones shrink towards the
    larger class, so the midpoint of the training samples would miss a rare class.
    """
    codes = training.codes[pair.rows]
    middle = np.mean([pair.margins[codes == code].mean() for code in codes[[0, -1]]])
    return float(np.nan_to_num(middle))


def _held_out(training: Training, models: PairModels, pairs: list[_Pair]) -> HeldOut:
    """A sample is held out of its own class's pairs, and new to the others."""
    rows = training.checked
    own = _by_rival(training, pairs, [pair.margins for pair in pairs])
    rows = rows[~np.isnan(own[rows]).any(axis=1)]
    low, high = np.triu_indices(len(training.classes), 1)
    scores = np.empty((len(rows), len(training.classes)))
    for part, block in training.samples.blocks(rows):
        for some in blocks(len(block), len(low), BULK):
            at = rows[part][some]
            codes = training.codes[at, None]
            margins = models.margins(block[some])
            margins = np.where(codes == low, own[at][:, high], margins)
            margins = np.where(codes == high, own[at][:, low], margins)
            scores[part][some] = models.from_margins(margins)
    return HeldOut(rows, scores)


def _by_rival(training: Training, pairs: list[_Pair], values: list[Floats]) -> Floats:
    """Samples x classes, from a value for each sample of each pair; 0 for a sample's own class."""
    table = np.zeros((len(training.codes), len(training.classes)))
    for pair, each in zip(pairs, values, strict=True):
        codes = training.codes[pair.rows]
        table[pair.rows, np.where(codes == codes[0], codes[-1], codes[0])] = each
    return table


def _as_dual(training: Training, pairs: list[_Pair]) -> Dual:
    """It holds a copy of the samples, in single precision if they are."""
    samples, duals = training.samples, [pair.mix @ pair.duals for pair in pairs]
    is_single = isinstance(samples.values, np.ndarray) and samples.values.dtype == np.float32
    values = samples.values.copy() if is_single else _read(samples, np.arange(len(samples.rows)))[0]
    return Dual(values, training.codes, _by_rival(training, pairs, [x - x.mean() for x in duals]))


def _as_primal(
    training: Training, origin: Floats, fits: Iterator[tuple[_Pair, Floats | None]], n_pairs: int
) -> tuple[list[_Pair], Primal]:
    """The pairs that were fitted to the Gram matrix get their weights in one pass over the data."""
    directions, pairs, pending = Primal(*np.empty((2, n_pairs, len(origin)))), [], {}
    for k, (pair, weights) in enumerate(fits):
        pairs.append(pair)
        if weights is None:
            pending[k] = pair
        else:
            directions.weights[k] = pair.mix @ weights
            directions.vip[k] = importance(weights, pair.explained)
    for columns, tile in _tiles(training, origin) if pending else ():
        classes = np.split(tile, np.bincount(training.codes).cumsum())
        for k, pair in pending.items():
            first, second = (classes[code] for code in training.codes[pair.rows[[0, -1]]])
            weights = pair.duals[:, : len(first)] @ first + pair.duals[:, len(first) :] @ second
            shares = pair.explained / pair.explained.sum()
            directions.weights[k, columns] = pair.mix @ weights
            directions.vip[k, columns] = np.sqrt(len(origin) * (shares @ weights**2))
    return pairs, directions


def _gram_pays(training: Training, plan: DimensionSearch) -> bool:
    """Whether it does for the average pair, and the whole is hardly larger than float32 data."""
    n_samples, n_features = training.samples.shape
    if len(training.classes) == 2 and n_samples * n_features < BULK:
        return False  # There is no work to share, and a copy of the data is small.
    shape = 2 * n_samples // len(training.classes), n_features
    return n_samples < 0.6 * n_features and gram_pays(shape, plan.max_dim or n_samples, plan.n_seg)


def _gram(training: Training, origin: Floats) -> Floats:
    """The upper triangle of the samples' inner products, class by class."""
    from scipy.linalg.blas import dsyrk

    gram = np.zeros((len(training.codes),) * 2, order="F")
    for _, tile in _tiles(training, origin):
        gram = dsyrk(1.0, tile.T, 1.0, gram, trans=1, lower=1, overwrite_c=1)
    return gram.T


def _tiles(training: Training, origin: Floats) -> Iterator[tuple[slice, Floats]]:
    """All samples less `origin`, class by class, for some of the features.

    There are few tiles, as sparse samples cost a whole pass for each.
    """
    n_samples, n_features = training.samples.shape
    places = training.codes.argsort(kind="stable").argsort()
    width = min(n_features, max(BULK // n_samples, math.ceil(n_features / 10)))
    for columns in runs(n_features, width):
        tile = np.empty((n_samples, len(origin[columns])))
        for part, block in training.samples.blocks(columns=columns):
            tile[places[part]] = block - origin[columns]
        yield columns, tile


def _read(samples: Samples, rows: Ints) -> Matrix:
    values = np.empty((len(rows), len(samples.columns)))
    for part, columns, block in samples.tiles(rows):
        values[part, columns] = block
    return Matrix(values, samples.rows[rows], samples.columns)
