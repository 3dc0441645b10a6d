"""Weighing `AutoClassifier`'s members by their out-of-fold scores: stacking (Breiman 1996)."""

from typing import NamedTuple

import numpy as np

from omiclass.estimators.auto.linear import MEMBERS, Linear, Members, fit_members
from omiclass.estimators.auto.screen import Selection
from omiclass.estimators.steps.calibration import HeldOut, fit_slope
from omiclass.estimators.steps.training import Training
from rbase_py.plumbing.arrays import Floats, Ints, blocks
from rbase_py.plumbing.messages import progress

_USUAL_SHARES = np.array([0.45, 0.45, 0.1])
_PULL = 2.0
"""The penalty, in samples' worth of log loss, on leaving the usual shares and offsets of 0."""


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
        values, weights = np.empty((len(kept), len(selection.features))), training.weights(kept)
        for part in blocks(*values.shape):  # Whole rows first: indexing both axes at once is slow.
            values[part] = training.samples.read(kept[part]).take(selection.features, axis=1)
        return fit_members(values, training.codes[kept], weights, selection.signatures, level)

    members = fit(selections[0])
    scores = np.zeros((len(MEMBERS), len(rows), len(training.classes)))
    for one in progress(selections[1:], "Folds"):
        out = training.folds[rows] == one.fold
        scores[:, out] = fit(one).scores(training.samples.read(rows[out], one.features))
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
