"""Whether a sample with few features can be put on the training scale by its ranks.

Ranks among a few genes erase a signal in which most of them move the same way. The class means
show how much is lost, when they are mapped on just the features that the sample has.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

import numpy as np

from omiclass.core.preparation import MAPPED, REVERSED, Notes
from omiclass.core.scale import Scale, gap_patterns
from omiclass.estimators.pipeline.method import Method
from rbase_py.plumbing.arrays import Bools, Floats

if TYPE_CHECKING:
    from omiclass.estimators.pipeline.fitted import Pipeline

_LEAST_KEPT = 1 / 3
"""The share of the signal that must be kept. In public cohorts, accuracy falls below it."""
_FEW = 100
"""On fewer features every class must keep that share, and on more the classes on average."""
_MANY = 1000
"""So many features are no signature, and need no test."""


def cannot_place(fitted: Pipeline, method: Method, values: Floats, notes: Notes) -> Bools:
    """Which of the samples x features were mapped on features whose ranks say too little."""
    scale, used = cast(Scale, fitted.preparation), fitted.features.used
    lost = np.zeros(len(values), dtype=bool)
    few = np.flatnonzero(notes.get(MAPPED, scale.always) & ~notes[REVERSED])
    step = 1 + values.shape[1] // _MANY  # A count of every few features will do.
    few = few[step * np.count_nonzero(~np.isnan(values[few, ::step]), axis=1) < _MANY]
    for rows, present in gap_patterns(values[few]) if len(few) else []:
        means = np.tile(scale.profile, (len(fitted.classes), 1))
        means[:, used] = fitted.class_means
        means[:, ~present] = np.nan
        before = _leads(method, fitted.features.impute(means[:, used]))
        after = _leads(method, fitted.features.impute(scale.map(means, used)))
        spare = np.where(before > 0, after - _LEAST_KEPT * before, 0)
        lost[few[rows]] = (spare.min() if present.sum() < _FEW else spare.mean()) < 0
    return lost


def _leads(method: Method, class_means: Floats) -> Floats:
    """How far each class's own score lies above its mean score."""
    scores = method.scores(class_means)
    return scores.diagonal() - scores.mean(axis=1)
