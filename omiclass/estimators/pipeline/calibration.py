"""From a method's scores to probabilities that can be trusted, by temperature scaling.

One factor is fitted to out-of-fold scores (Guo et al. 2017), with every class weighing the same.
"""

from typing import Annotated

import numpy as np

from omiclass.core.preparation import MAPPED, SMALL_CLASS, Notes, with_effect
from omiclass.core.scale import Scale
from omiclass.estimators.pipeline.distance import ClassMeans, Verdict
from omiclass.estimators.pipeline.method import HeldOut, Method
from omiclass.estimators.pipeline.training import Training
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.semantics.record import Record

_FAINT = 1e-6
"""What is left of log-odds that mean nothing. They still name the same class as the scores."""
_FEWEST_FOR_SURE = 3
"""With fewer, a fold trains on one sample of the class, which shows nothing of its spread."""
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


class Adaptation(Record):
    """What a few labelled samples showed of the user's own lab."""

    sizes: Annotated[Ints, "classes"]
    """The local patients of each class."""
    offset: Annotated[Floats, "strongest"]
    """What is subtracted from the prepared values of the class means' features."""
    damping: float


class Calibration(Record):
    """Log-odds are `slope * scores`, weakened where a sample gives cause."""

    slope: float
    mapped: float
    """The share of the class signal that survives mapping onto the training quantiles."""
    centroids: ClassMeans
    validation: HeldOutSummary
    adaptation: Adaptation | None = None

    def apply(
        self, scores: Floats, values: Floats, imputed: Bools, notes: Notes, sizes: Ints
    ) -> tuple[Floats, Verdict, Notes]:
        """Each sample's factor from scores to log-odds, its test, and the notes with any more."""
        codes, reliable = scores.argmax(axis=1), sizes >= _FEWEST_FOR_SURE
        verdict, added = self.centroids.judge(values, imputed, codes, notes)
        added[SMALL_CLASS] = ~reliable[codes] | (reliable.sum() < 2)
        usable = ~with_effect(notes, "unclass", len(scores))
        notes = notes | {note: marks & usable for note, marks in added.items()}
        factor = self.slope / verdict.damping
        factor[notes.get(MAPPED, [])] *= self.mapped
        if self.adaptation is not None:
            factor /= self.adaptation.damping
        unsure = with_effect(notes, "unsure", len(scores))
        factor[unsure] /= self.centroids.restraint(factor[unsure, None] * scores[unsure])
        factor[with_effect(notes, "unclass", len(scores))] *= _FAINT
        return factor, verdict, notes


def fit_calibration(
    training: Training, held_out: HeldOut, centroids: ClassMeans, mapped: float = 1.0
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
    if scale.always or not training.validate:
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
