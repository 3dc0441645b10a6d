"""Fitting `AutoClassifier`: choosing features, and stacking the members (Breiman 1996).

Features are chosen afresh in each inner fold, so that the held-out scores stay honest.
"""

from typing import NamedTuple

import numpy as np

from lps_py._for_omiclass import statistic_by_moments
from omiclass.estimators.auto.linear import MEMBERS, Linear, Members, fit_members
from omiclass.estimators.pipeline.calibration import fit_slope
from omiclass.estimators.pipeline.method import HeldOut
from omiclass.estimators.pipeline.training import FoldMoments, Training
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.messages import progress

_KEPT = 2000
"""The features that are kept. More gained nothing on public cohorts."""
_SIGNATURE = 100
"""The features of each class's LPS, as in `LPSClassifier`."""
_USUAL_SHARES = np.array([0.45, 0.45, 0.1])
"""What the members' shares come to on average over public cohorts."""
_PULL = 2.0
"""The penalty, in samples' worth of log loss, on leaving the usual shares and offsets of 0."""


class Selection(NamedTuple):
    """The features chosen on all samples, or without one fold."""

    fold: int | None
    features: Ints
    signatures: Floats
    """Features x classes: the LPS weights of each class against the rest, and 0 for most."""


def screen(training: Training) -> tuple[Ints, list[Selection]]:
    """Every feature that is chosen, and the selections as positions among those.

    The first selection is that of all the samples.
    """
    moments = FoldMoments(training, training.samples)
    chosen = []
    for fold in [None, *np.unique(training.folds[training.folds >= 0]).tolist()]:
        contrasts = moments.against_rest(fold)
        with np.errstate(all="ignore"):
            statistics = np.array([statistic_by_moments(one, "limma") for one in contrasts])
        chosen.append(Selection(fold, *_strongest(statistics)))
    union = np.unique(np.concatenate([one.features for one in chosen]))
    return union, [one._replace(features=union.searchsorted(one.features)) for one in chosen]


def _strongest(statistics: Floats) -> tuple[Ints, Floats]:
    """Let the classes take features in turn, or one very distinct class would take them all."""
    statistics = np.where(np.isfinite(statistics), statistics, 0)
    count = min(_KEPT, statistics.shape[1])
    turns = np.full(statistics.shape[1], count)
    for row in statistics:
        best = np.argpartition(-np.abs(row), count - 1)[:count]
        best = best[np.argsort(-np.abs(row[best]), kind="stable")]
        turns[best] = np.minimum(turns[best], np.arange(count))
        weights = row[best[:_SIGNATURE]]
        row[:] = 0
        row[best[:_SIGNATURE]] = weights
    features = np.sort(np.argsort(turns, kind="stable")[:count])
    signatures = statistics[:, features].T
    return features, np.c_[-signatures, signatures] if len(statistics) == 1 else signatures


class Stack(NamedTuple):
    """The members joined into one model."""

    method: Linear
    held_out: HeldOut
    information: float
    """How far the held-out log loss lies below that of guessing."""


def fit_stack(training: Training, selections: list[Selection], level: float | None = None) -> Stack:
    """Fit the members for each selection, and join those of the first. See `fit_members`."""
    rows = np.flatnonzero(training.folds >= 0)

    def fit(selection: Selection) -> Members:
        kept = np.flatnonzero(training.folds != selection.fold)

        def read(part: slice) -> Floats:  # Whole rows first: indexing both axes at once is slow.
            return training.samples.values[kept[part]].take(selection.features, axis=1)

        labels = training.codes[kept], training.weights(kept)
        return fit_members(read, *labels, selection.signatures, level)

    members = fit(selections[0])
    scores = np.zeros((len(MEMBERS), len(rows), len(training.classes)))
    for one in progress(selections[1:], "Folds"):
        others, out = fit(one), np.flatnonzero(training.folds[rows] == one.fold)
        for part, block in training.samples.blocks(rows[out], one.features):
            scores[:, out[part]] = others.scores(block)
    if not len(rows):
        shares, offsets = np.eye(len(MEMBERS))[0], np.zeros(len(training.classes))
        return Stack(members.combine(shares, offsets, shares), HeldOut(rows, scores[0]), 0.0)

    codes, weights, groups = training.codes[rows], training.weights(rows), training.groups[rows]
    slopes = np.array([fit_slope(one, codes, weights, groups) for one in scores])
    scores *= slopes[:, None, None]
    shares, offsets, loss = _fit_shares(scores, codes, weights, len(np.unique(groups)))
    return Stack(
        members.combine(shares * slopes, offsets, shares / shares.sum()),
        HeldOut(rows, np.tensordot(shares, scores, 1) + offsets),
        float(np.log(len(training.classes)) - loss),
    )


def _fit_shares(
    scores: Floats, codes: Ints, weights: Floats, n: int
) -> tuple[Floats, Floats, float]:
    """Penalised logistic regression on members x samples x classes: shares, offsets and loss."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    n_members, _, n_classes = scores.shape
    targets = np.where(codes[:, None] == np.arange(n_classes), n + 1, 1 / (n_classes - 1))
    targets *= weights[:, None] / (n + 2)
    usual = np.r_[_USUAL_SHARES, np.zeros(n_classes)]

    def loss(x: Floats) -> tuple[float, Floats]:
        logs = log_softmax(np.tensordot(x[:n_members], scores, 1) + x[n_members:], axis=1)
        errors = np.exp(logs) * weights[:, None] - targets
        gradient = np.r_[np.tensordot(scores, errors), errors.sum(axis=0)]
        away = x - usual
        return _PULL / n * away @ away - np.vdot(targets, logs), gradient + 2 * _PULL / n * away

    # A class that was never held out would only be pushed away.
    offset = (None, None) if len(np.unique(codes)) == n_classes else (0, 0)
    best = minimize(loss, usual, jac=True, bounds=[(1e-6, None)] * n_members + [offset] * n_classes)
    return best.x[:n_members], best.x[n_members:], best.fun
