"""The AUC of a score, and its ROC curve with the figures that pROC prints on it."""

from typing import NamedTuple

import numpy as np

from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.semantics.rank import rank_rows

Z_975 = 1.959963984540054  # The normal quantile of a two-sided 95% interval.


class Roc(NamedTuple):
    """A curve by rising threshold. A score from the threshold up counts as a case."""

    thresholds: Floats
    """Halfway between neighbouring scores, and infinite at the ends."""
    specificities: Floats
    sensitivities: Floats
    auc: float
    interval: Floats
    """DeLong's 95% interval for the AUC, within 0 and 1. NaN if a group has a single score."""
    youden: Ints
    """The points with the largest sum of sensitivity and specificity."""
    nearest_zero: float
    """The score closest to 0; the first, if two are equally close."""
    at_nearest_zero: int
    """The point at which that score is the lowest to count as a case."""


def auc(scores: Floats, is_case: Bools) -> Floats:
    """The share of pairs in which the case scores above the control, with ties as half.

    Samples are on the last axis of both arrays, which the result lacks.

    >>> auc(np.array([[1.0, 2.0, 3.0], [2.0, 1.0, 1.0]]), np.array([False, False, True])).tolist()
    [1.0, 0.25]
    """
    cases, controls = is_case.sum(axis=-1), (~is_case).sum(axis=-1)
    ranks = rank_rows(scores.reshape(-1, scores.shape[-1])).reshape(scores.shape)
    rank_sums = np.vecdot(ranks, is_case)
    return (rank_sums - cases * (cases + 1) / 2) / (cases * controls)


def roc_curve(scores: Floats, is_case: Bools) -> Roc:
    """Trace the curve of finite scores from two groups, where cases should score higher.

    >>> roc_curve(np.array([-2.0, 1.0, 0.5, 3.0]), np.array([False, False, True, True])).auc
    0.75
    """
    levels, level_of = np.unique(scores, return_inverse=True)
    cases, controls = level_of[is_case], level_of[~is_case]
    cases_below = np.r_[0, np.bincount(cases, minlength=len(levels)).cumsum()]
    controls_below = np.r_[0, np.bincount(controls, minlength=len(levels)).cumsum()]
    specificities = controls_below / len(controls)
    sensitivities = (len(cases) - cases_below) / len(cases)

    # A sample's placement is the share of the other group that it is rightly ordered against,
    # with ties as half. The placements' variances give that of the AUC.
    of_cases = (specificities[cases] + specificities[cases + 1]) / 2
    of_controls = (sensitivities[controls] + sensitivities[controls + 1]) / 2
    area = float(auc(scores, is_case))
    placements = of_cases, of_controls
    variance = sum(p.var(ddof=1) / len(p) if len(p) > 1 else np.nan for p in placements)
    interval = np.clip(area + np.array([-Z_975, Z_975]) * np.sqrt(variance), 0, 1)

    thresholds = np.r_[-np.inf, levels[:-1] / 2 + levels[1:] / 2, np.inf]
    merit = sensitivities + specificities
    youden = np.flatnonzero(merit == merit.max())
    nearest = np.abs(scores).argmin()
    zero = float(scores[nearest]), int(level_of[nearest])
    return Roc(thresholds, specificities, sensitivities, area, interval, youden, *zero)
