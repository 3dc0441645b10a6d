"""Whether a sample with few features is reversed, and whether its ranks can put it on the scale.

Ranks among a few genes erase a signal in which most of them move the same way. The class means
show how much is lost, when they are mapped on just the features that the sample has.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from omiclass.core.preparation import MAPPED, REVERSED, Notes
from omiclass.core.scale import Scale, gap_patterns
from omiclass.estimators.pipeline.distance import unit_rows
from omiclass.estimators.pipeline.method import Method
from rbase_py.plumbing.arrays import Bools, Floats

if TYPE_CHECKING:
    from omiclass.estimators.pipeline.fitted import Pipeline

_LEAST_KEPT = 1 / 3
"""The share of the signal that must be kept. In public cohorts, accuracy falls below it."""
_FEW = 100
"""On fewer features every class must keep that share, and on more the classes on average."""
_CLEARLY, _LIKE = 1, 0.5
"""A reversed sample's lead in standard errors, and its least z. Public cohorts gave no false one
on 15 genes, unless they were gene-centred."""
_MANY = 1000
"""So many features are no signature, and need no test."""


def cannot_place(fitted: Pipeline, method: Method, values: Floats, notes: Notes) -> Bools:
    """Which of the samples x features have too few features to be put on the training scale."""
    scale, used = cast(Scale, fitted.preparation), fitted.features.used
    lost = np.zeros(len(values), dtype=bool)
    step = 1 + values.shape[1] // _MANY  # A count of every few features will do.
    counts = step * np.count_nonzero(~np.isnan(values[:, ::step]), axis=1)
    mapped = notes.get(MAPPED, np.bool_(scale.always))
    rows = np.flatnonzero(~mapped & (counts < min(_MANY, values.shape[1] / 2)))
    if scale.log and len(rows):
        lost[rows] = _are_logs(values[rows][:, used], scale, cast(Floats, fitted.class_means))
    few = np.flatnonzero(mapped & ~notes[REVERSED] & (counts < _MANY))
    for rows, present in gap_patterns(values[few]) if len(few) else []:
        means = np.tile(scale.profile, (len(fitted.classes), 1))
        means[:, used] = fitted.class_means
        means[:, ~present] = np.nan
        before = _leads(method, fitted.features.impute(means[:, used]))
        after = _leads(method, fitted.features.impute(scale.map(means, used)))
        spare = np.where(before > 0, after - _LEAST_KEPT * before, 0)
        lost[few[rows]] = (spare.min() if present.sum() < _FEW else spare.mean()) < 0
    return lost


def mirrored(fitted: Pipeline, values: Floats, prepared: Floats, off_scale: Bools) -> Bools:
    """Which samples of few features are clearly more like a class's mirror image than any class.

    On a signature's own genes, one class reversed can follow the overall profile as another does.
    """
    found, means = np.zeros(len(values), dtype=bool), cast(Floats, fitted.class_means)
    scale = cast(Scale, fitted.preparation)
    if prepared.shape[1] >= _FEW or scale.likeness <= 0:  # The latter is gene-centred.
        return found
    for rows, present in gap_patterns(prepared):
        own = unit_rows(prepared[rows][:, present], True)
        likeness = np.arctanh(0.999 * own @ unit_rows(means[:, present], True).T)  # Fisher's z.
        upright, against = likeness.max(axis=1), -likeness.min(axis=1)
        lead = (against - upright) * np.sqrt(max(present.sum() - 3, 0))
        found[rows] = (lead > _CLEARLY) & (against > _LIKE)
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    # Where the genes' levels hardly differ, an ordinary whole sample may look reversed by chance.
    suspect = off_scale | (counts < values.shape[1] / 2) | (scale.likeness > _LIKE)
    return found & suspect & (counts < _FEW)


def _are_logs(values: Floats, scale: Scale, means: Floats) -> Bools:
    """Which samples fit a class better as logs with a shift than as amounts.

    A few logs lie within the range of the training amounts, and so seem to be on their scale.
    """
    given, logged = pd.DataFrame(values), pd.DataFrame(scale.transform(values))
    as_logs = np.min([(given - one).var(axis=1) for one in means], axis=0)
    as_amounts = np.min([((logged - one) ** 2).mean(axis=1) for one in means], axis=0)
    return as_amounts > as_logs


def _leads(method: Method, class_means: Floats) -> Floats:
    """How far each class's own score lies above its mean score."""
    scores = method.scores(class_means)
    return scores.diagonal() - scores.mean(axis=1)
