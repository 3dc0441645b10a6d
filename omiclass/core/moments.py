"""Means and variances of every feature by group, such as by class and fold, from one pass."""

from collections.abc import Iterable
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from omiclass.core.samples import Samples
from rbase_py.plumbing.arrays import Floats, Ints


class GroupMoments(NamedTuple):
    """Some samples' number, and each feature's mean and sum of squared deviations."""

    n: int
    means: Floats
    squares: Floats


def group_moments(
    samples: Samples, groups: Ints, origin: Floats | None = None
) -> list[GroupMoments]:
    """Summarise the groups 0, 1, 2 and so on. Samples of group -1 are left out.

    The means are measured from `origin`, which keeps the precision of data far from zero.
    """
    order = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
    counts = np.bincount(groups[order])
    starts = np.r_[0, counts.cumsum()]
    firsts, sums, squares = (np.zeros((len(counts), len(samples.columns))) for _ in range(3))
    for rows, columns, block in samples.tiles(order):
        edges = np.unique(starts.clip(rows.start, rows.stop))
        for start, stop in pairwise(edges.tolist()):
            group, run = groups[order[start]], block[start - rows.start : stop - rows.start]
            if start == starts[group]:
                firsts[group, columns] = run[0]
            # Measuring from one of the group's values keeps a constant's variance at exactly 0.
            run = run - firsts[group, columns]
            sums[group, columns] += np.ones(len(run)) @ run
            squares[group, columns] += np.einsum("ij,ij->j", run, run)
    for group in np.flatnonzero(counts):
        squares[group] = np.maximum(squares[group] - sums[group] ** 2 / counts[group], 0)
        sums[group] /= counts[group]
        sums[group] += firsts[group] if origin is None else firsts[group] - origin
    return list(map(GroupMoments, counts.tolist(), sums, squares))


def group_means(samples: Samples, groups: Ints) -> Floats:
    """Groups x features."""
    return np.array([group.means for group in group_moments(samples, groups)])


def averaging(groups: Ints, n_groups: int) -> Floats:
    """Groups x samples: the weights that give the groups' means."""
    members = groups == np.c_[:n_groups]
    return members / np.maximum(members.sum(axis=1, keepdims=True), 1)


def merge(a: GroupMoments, b: GroupMoments) -> GroupMoments:
    """The pairwise update of Chan, Golub and LeVeque (1983), in which nothing cancels."""
    if not (a.n and b.n):
        return a if a.n else b
    count, gap = a.n + b.n, b.means - a.means
    squares = a.squares + b.squares + gap**2 * (a.n * b.n / count)
    return GroupMoments(count, a.means + gap * (b.n / count), squares)


def pool(groups: Iterable[GroupMoments]) -> GroupMoments:
    """The moments of all these groups together."""
    return reduce(merge, groups)
