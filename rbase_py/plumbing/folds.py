"""Stratified folds that need no random numbers."""

import numpy as np

from rbase_py.plumbing.arrays import Ints


def deal_folds(codes: Ints, n_folds: int, groups: Ints | None = None) -> Ints:
    """The fold that holds each sample out: groups are dealt out in turn, class by class.

    Every fold must train on every class, so a class that would fill only one fold gets -1.

    >>> deal_folds(np.array([0, 1, 0, 1, 0, 2]), 2)
    array([ 0,  1,  1,  0,  0, -1])
    """
    groups = np.arange(len(codes)) if groups is None else groups
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    dealt = np.empty(len(first), dtype=np.intp)
    dealt[np.lexsort((first, codes[first]))] = np.arange(len(first)) % min(n_folds, len(first))
    for code in range(codes.max() + 1):
        members = group[codes == code]
        if len(np.unique(dealt[members][dealt[members] >= 0])) < 2:
            dealt[members] = -1
    return dealt[group]


def count_groups(codes: Ints, groups: Ints, n_classes: int) -> Ints:
    """The number of groups that have a sample of each class."""
    return np.bincount(np.unique(groups * n_classes + codes) % n_classes, minlength=n_classes)
