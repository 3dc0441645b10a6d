"""Choosing `AutoClassifier`'s features, afresh in each inner fold so that validation stays fair."""

from typing import NamedTuple

import numpy as np

from lps_py._for_omiclass import statistic_by_moments
from omiclass.estimators.methods.moments import Spreads
from omiclass.estimators.steps.training import Training
from rbase_py.plumbing.arrays import Floats, Ints

_KEPT = 2000
_SIGNATURE = 100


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
    spreads = Spreads(training)
    chosen = []
    for fold in [None, *np.unique(training.folds[training.folds >= 0]).tolist()]:
        contrasts = spreads.against_rest(fold)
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
