"""The folds of the cross-validation."""

import numpy as np

from rbase_py.plumbing.arrays import Ints
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.semantics.factor import Factor
from rbase_py.semantics.random import RandomStream

_MOST_FOLDS = 10


def balanced_folds(classes: Factor, stream: RandomStream) -> list[Ints]:
    """Deal each class out in rounds, one spectrum per fold. A short round skips random folds."""
    sizes = classes.counts()
    n_folds = min(sizes.min(), _MOST_FOLDS)
    cells = np.full((len(sizes), -(-sizes.max() // n_folds) * n_folds), -1)
    for code, size in enumerate(sizes):
        cells[code, :size] = np.flatnonzero(classes.codes == code)[stream.permutation(size)]
    order = stream.uniforms(cells.size).reshape(-1, n_folds).argsort(axis=1, kind="stable")
    rounds = np.take_along_axis(cells.reshape(-1, n_folds), order, axis=1)
    return [fold[fold >= 0] for fold in rounds.T]


def grouped_folds(classes: Factor, groups: Ints, stream: RandomStream) -> list[Ints]:
    """Deal whole groups out in turn, class by class. A mixed group goes with its rarest class."""
    counts = groups_per_class(classes, groups)
    if (alone := counts < 2).any():
        warn(
            f"All spectra of class {a_few(classes.levels[alone])} are replicates of one sample, "
            "so the cross-validation cannot keep them together."
        )
        own = groups.max() + 1 + np.arange(len(groups))
        groups = np.where(alone[classes.codes], own, groups)
        counts = groups_per_class(classes, groups)
    groups = np.unique(groups, return_inverse=True)[1]
    rarity, strata = counts.argsort().argsort(), np.full(groups.max() + 1, len(counts))
    np.minimum.at(strata, groups, rarity[classes.codes])
    turns = np.lexsort((stream.permutation(len(strata)), strata)).argsort()
    n_folds = min(counts.min(), _MOST_FOLDS)
    return [np.flatnonzero(turns[groups] % n_folds == fold) for fold in range(n_folds)]


def groups_per_class(classes: Factor, groups: Ints) -> Ints:
    """The number of groups that hold a spectrum of each class."""
    return np.bincount(np.unique(np.column_stack([classes.codes, groups]), axis=0)[:, 0])
