"""Draw the splits that all models share. A group is never parted."""

import numpy as np

from rbase_py.plumbing.arrays import Bools, Ints
from rbase_py.plumbing.messages import a_few
from rbase_py.semantics.factor import Factor

_LARGE_COHORT = 500


def plan_rounds(classes: Factor, groups: Ints, n_splits: int | None) -> tuple[int, int]:
    """The numbers of rounds and of folds.

    Ten folds train on nearly as many samples as the final model, and a second round shows how
    much the calls depend on them. Small classes would be missing from most of ten folds.
    """
    patients = int(groups.max()) + 1
    folds = int(np.clip(patients // len(classes.levels), 5, 10))
    if n_splits is None:
        n_splits = 5 if patients > _LARGE_COHORT else 2 * folds
    folds = min(folds, max(n_splits, 5))
    return -(-n_splits // folds), folds


def draw_folds(
    classes: Factor, groups: Ints, n_folds: int, seeds: list[np.random.SeedSequence]
) -> Ints:
    """Each sample's fold in each round (rounds x samples).

    The shuffled groups are dealt out class by class. Unlike `StratifiedGroupKFold`, that takes
    classes smaller than the number of folds, and gives the same folds in every release.
    """
    strata = _strata(classes, groups)
    folds = np.empty((len(seeds), len(strata)), dtype=np.intp)
    for row, stream in zip(folds, map(np.random.default_rng, seeds), strict=True):
        row[np.lexsort((stream.random(len(row)), strata))] = np.arange(len(row)) % n_folds
    return folds[:, groups]


def draw_holdouts(
    classes: Factor, groups: Ints, train_fraction: float, seeds: list[np.random.SeedSequence]
) -> tuple[Bools, Ints]:
    """Mark each split's training samples (splits x samples), and draw it a `random_state`."""
    strata = _strata(classes, groups)
    sizes = np.bincount(strata)
    # Halves round up, also where binary leaves them just short, as with 0.7 * 45.
    n_train = np.clip(np.floor(train_fraction * sizes + 0.5 + 1e-9), 2, sizes - 1)
    leads_class = np.concatenate([np.arange(n) < k for n, k in zip(sizes, n_train, strict=True)])
    train = np.empty((len(seeds), len(strata)), dtype=bool)
    states = np.empty(len(seeds), dtype=np.intp)
    for split, stream in enumerate(map(np.random.default_rng, seeds)):
        train[split, np.lexsort((stream.random(len(strata)), strata))] = leads_class
        states[split] = stream.integers(2**31)
    train = train[:, groups]
    for k, level in enumerate(classes.levels):
        part = train[:, classes.codes == k]
        if part.all(axis=1).any() or not part.any(axis=1).all():
            raise ValueError(
                f"Class {a_few([level])} shares its few groups with other classes, so that some "
                "splits have it on one side only; merge it or leave it out."
            )
    return train, states


def _strata(classes: Factor, groups: Ints) -> Ints:
    """Each group's class; the rarest, if it has samples of several."""
    order = np.lexsort((classes.codes, classes.counts()[classes.codes]))
    return classes.codes[order][np.unique(groups[order], return_index=True)[1]]
