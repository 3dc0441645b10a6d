"""From a method's scores to probabilities that can be trusted, by temperature scaling.

One factor is fitted to out-of-fold scores (Guo et al. 2017), with every class weighing the same.
"""

from typing import Annotated

import numpy as np

from omiclass.core.preparation import (
    DISTANT,
    MAPPED,
    NO_CLASS,
    SMALL_CLASS,
    UNLIKE,
    Notes,
    with_effect,
)
from omiclass.core.scale import FEWEST_TO_MAP, Scale
from omiclass.estimators.pipeline.distance import ClassMeans
from omiclass.estimators.pipeline.method import HeldOut, Method
from omiclass.estimators.pipeline.training import Training
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.semantics.record import Record

_UNSURE = np.log(7)
"""The most that an unsure call may lead by. Its probability then stays below 0.875."""
_FAINT = 1e-6
"""What is left of log-odds that mean nothing. They still name the same class as the scores."""
_FEWEST_FOR_SURE = 3
"""With fewer, a fold trains on one sample of the class, which shows nothing of its spread."""
_DISTANCE_POWER = 0.25
"""Log-odds fall with this power of the remoteness; chosen on public cohorts."""
_FAR = 4
"""The remoteness of a sample that lies twice as far from its class as is usual."""
_KEPT = 100
"""The held-out scores of each class that are kept for figures."""


class HeldOutSummary(Record):
    """How the method did on held-out training samples."""

    recall: Annotated[Floats, "validated"]
    """The share called right, for each of `classes`."""
    classes: Annotated[Ints, "validated < classes"]
    """The classes with enough samples to hold some out."""
    log_odds: Annotated[Floats, "kept classes"]
    """The calibrated scores of some samples of each class, for figures."""
    codes: Annotated[Ints, "kept < classes"]


class Calibration(Record):
    """Log-odds are `slope * scores`, weakened where a sample gives cause."""

    slope: float
    mapped: float
    """The share of the class signal that survives mapping onto the training quantiles."""
    centroids: ClassMeans | None
    validation: HeldOutSummary

    def apply(
        self, scores: Floats, values: Floats, notes: Notes, sizes: Ints
    ) -> tuple[Floats, Floats, Notes]:
        """The log-odds, each sample's factor from scores to them, and any further notes."""
        factor = np.full(len(scores), self.slope)
        factor[notes.get(MAPPED, [])] *= self.mapped
        reliable = sizes >= _FEWEST_FOR_SURE
        codes, called = scores.argmax(axis=1), ~with_effect(notes, "unclass", len(scores))
        added = {SMALL_CLASS: called & (~reliable[codes] | (reliable.sum() < 2))}
        if self.centroids is not None:
            remoteness = np.maximum(self.centroids.remoteness(values), 1)
            factor /= remoteness**_DISTANCE_POWER
            added[DISTANT] = (remoteness > _FAR) & called
            unlike = notes.get(UNLIKE, np.False_)
            added[NO_CLASS] = called & ~unlike & ~self.centroids.resemble(values, codes)
        unsure = with_effect(notes | added, "unsure", len(scores))
        second, first = np.partition(scores[unsure], -2, axis=1)[:, -2:].T
        factor[unsure] /= np.hypot(1, factor[unsure] * (first - second) / _UNSURE)
        factor[~called] *= _FAINT
        return factor[:, None] * (scores - scores.mean(axis=1, keepdims=True)), factor, added


def fit_calibration(
    training: Training,
    held_out: HeldOut,
    centroids: ClassMeans | None,
    mapped: float = 1.0,
) -> Calibration:
    """Fit the slope, and note how the held-out samples fared."""
    rows, scores = held_out
    codes = training.codes[rows]
    weights, validated = training.weights(rows), np.unique(codes)
    slope = fit_slope(scores, codes, weights, training.groups[rows]) if len(rows) else 1.0
    right = scores.argmax(axis=1) == codes
    recall = np.bincount(codes, weights * right)[validated].astype(float) * len(validated)
    kept = np.array([i for c in validated for i in np.flatnonzero(codes == c)[:_KEPT]], np.intp)
    log_odds = slope * (scores[kept] - scores[kept].mean(axis=1, keepdims=True))
    order = np.lexsort((log_odds[:, 0], codes[kept]))  # Hides which sample each was.
    validation = HeldOutSummary(recall.round(12), validated, log_odds[order], codes[kept][order])
    return Calibration(slope, max(mapped, _FAINT), centroids, validation)


def signal_kept(training: Training, scale: Scale, method: Method, used: Ints) -> float:
    """The share of the class signal that is left in a mapped sample.

    Ranks erase a signal in which most features move the same way, as on a small panel.
    """
    if scale.always or len(scale.profile) < FEWEST_TO_MAP:
        return 1.0
    rows = training.subsample(10, least=3)
    codes, weights, leads = training.codes[rows], training.weights(rows), np.zeros(2)
    for part, block in training.samples.blocks(rows):
        for which, values in enumerate((scale.map(block, used), block[:, used])):
            scores = method.scores(values)
            own = scores[np.arange(len(block)), codes[part]]
            leads[which] += weights[part] @ (own - scores.mean(axis=1))
    return float(np.clip(leads[0] / leads[1], 0, 1)) if leads[1] > 0 else 1.0


def fit_slope(scores: Floats, codes: Ints, weights: Floats, groups: Ints) -> float:
    """The factor on the scores that gives the least log loss, shrunk as far as chance explains it.

    As in Platt (1999), the targets are pulled from 0 and 1, so separable classes give a finite one.
    """
    from scipy.optimize import minimize_scalar

    scores = scores - scores.max(axis=1, keepdims=True)
    unit = float(-scores.mean()) or 1.0
    scores /= unit
    n = 1 / (np.bincount(groups, weights) ** 2).sum()  # Kish's effective sample size.
    own = scores[np.arange(len(codes)), codes]
    others = (scores.sum(axis=1) - own) / (scores.shape[1] - 1)
    expected = weights @ (own + (others - own) / (n + 2))

    def loss(log_slope: float) -> float:
        slope = np.exp(log_slope)
        return weights @ np.log(np.exp(slope * scores).sum(axis=1)) - slope * expected

    best = minimize_scalar(loss, bounds=(-8, 8), method="bounded", options={"xatol": 1e-3})
    # The likelihood ratio against guessing is about 1 where the scores know nothing.
    evidence = 2 * n * (np.log(scores.shape[1]) - best.fun)
    return float(np.exp(best.x) * max(1 - 1 / max(evidence, 1), 1e-3) / unit)
