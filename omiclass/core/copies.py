"""Find samples that are copies or near copies of each other.

Any two expression profiles correlate highly, and those of one class more so. Near copies are
therefore told by the gap around them, as in Lowe's ratio test for matching image features: they
lie much closer to each other than to the next sample. The distance is 1 less the correlation of
two samples' ranks, after the mean ranks have been taken off.
"""

import math
from collections.abc import Sequence
from hashlib import sha256

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from omiclass.core.samples import ALL, Samples
from rbase_py.plumbing.arrays import BULK, Bools, Floats, Ints, blocks
from rbase_py.semantics.rank import rank_rows

_FEATURES = 500
"""Samples are compared on this many of the most variable features, as in DESeq2's `plotPCA`."""
_FEWEST_FOR_NEAR, _FEWEST_FOR_EXACT = 40, 5
"""In fewer features, unrelated samples lie close together, or are equal, by chance."""
_NEAR, _VERY_NEAR = 0.4, 0.1
"""Bounds on the ratio of distances. Lowe's 0.8 is too lax for samples that form classes."""
_MOST_REPLICATES = 32
"""More than the spots or runs that one sample usually gets."""
_ROUNDING = 1e-5
"""Of a distance in single precision."""
_MOST_COMPARED = 1 << 14
"""Comparing every pair of so many samples takes a few seconds."""


def find_copies(cohorts: Sequence[Samples], class_sizes: Ints) -> Ints:
    """Number the samples of cohorts with the same features, so that copies share a number.

    `class_sizes` holds the size of each sample's class.
    """
    n, width = len(class_sizes), len(cohorts[0].columns)
    columns = _most_variable(cohorts[0])
    digests, ranks, telling = [], [], []
    for cohort in cohorts:
        for rows in blocks(*cohort.shape, BULK, least=16):
            values = cohort.read(rows, columns)
            digests += [sha256(row.tobytes()).digest() for row in values]
            ranks.append(rank_rows(values, np.float32))
            telling += _are_telling(values).tolist()
    pairs = [pair_up(pd.factorize(np.array(digests, dtype=object))[0])]
    if width >= _FEWEST_FOR_NEAR:
        pairs.append(_near_pairs(_as_profiles(np.vstack(ranks)), class_sizes))
    if width >= _FEWEST_FOR_NEAR and len(cohorts) > 1:
        # Another study may hold the same samples, with each gene rescaled.
        parts = np.split(np.vstack(ranks), np.cumsum([len(one.rows) for one in cohorts[:-1]]))
        profiles = np.vstack([_as_profiles(part, standardise=True) for part in parts])
        found, size = _near_pairs(profiles, class_sizes), len(parts[0])
        pairs.append(found[:, (found[0] < size) != (found[1] < size)])
    found = np.hstack(pairs)
    return connect(n, found[:, np.array(telling)[found].all(axis=0)])


def _are_telling(values: Floats) -> Bools:
    """Which samples say enough to be recognised. Patients share a few mutations by chance.

    They have several distinct values, or else many features that depart from their median.
    """
    ordered = np.sort(values, axis=1)
    distinct = 1 + np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1)
    middle = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True) // 2
    median = np.take_along_axis(ordered, middle, axis=1)
    departing = np.count_nonzero((values < median) | (values > median), axis=1)
    return (distinct >= _FEWEST_FOR_EXACT) | (departing >= _FEWEST_FOR_NEAR)


def pair_up(numbers: Ints) -> Ints:
    """Join each sample to the first that has its number: 2 x pairs."""
    _, first, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    pairs = np.array([first[inverse], np.arange(len(numbers))])
    return pairs[:, pairs[0] != pairs[1]]


def connect(n: int, pairs: Ints) -> Ints:
    """Number `n` samples so that those joined by a chain of `pairs` (2 x any) share a number."""
    graph = coo_array((np.ones(pairs.shape[1], dtype=bool), tuple(pairs)), shape=(n, n))
    return connected_components(graph, directed=False)[1].astype(np.intp)


def _near_pairs(profiles: Floats, class_sizes: Ints) -> Ints:
    """The pairs of samples that each lie before the other's gap."""
    near, distances = _nearest(profiles, min(_MOST_REPLICATES, len(profiles) - 1))
    # A gap after k neighbours makes a set of k + 1. One of over half a class is rather the class
    # itself, and one of over a third must stand out further.
    sizes, limit = np.arange(2, near.shape[1] + 1), class_sizes[:, None]
    ratio = np.select([3 * sizes <= limit, 2 * sizes <= limit + 1], [_NEAR, _VERY_NEAR])
    gaps = distances[:, :-1] + _ROUNDING < ratio * distances[:, 1:]
    reach = np.where(gaps, distances[:, :-1], -1).max(axis=1, initial=-1) + _ROUNDING
    sample, rank = np.nonzero(distances < np.minimum(reach[:, None], reach[near]))
    return np.array([sample, near[sample, rank]])


def _as_profiles(profiles: Floats, standardise: bool = False) -> Floats:
    """Centre each feature's ranks, and scale each sample to unit length, in place."""
    seen = ~np.isnan(profiles)
    profiles /= seen.sum(axis=1, keepdims=True) + 1
    profiles -= profiles.sum(axis=0, where=seen, dtype=float) / np.maximum(seen.sum(axis=0), 1)
    profiles[~seen] = 0
    if standardise:
        profiles /= profiles.std(axis=0) + _ROUNDING
    lengths = np.linalg.norm(profiles, axis=1, keepdims=True)
    profiles /= np.where(lengths > _ROUNDING, lengths, np.inf)
    return profiles


def _most_variable(samples: Samples) -> slice | Ints:
    """Judged by up to 200 evenly spaced samples."""
    n, width = samples.shape
    if width <= _FEATURES:
        return ALL
    counts, sums, squares = np.zeros((3, width))
    with np.errstate(all="ignore"):
        for _, columns, tile in samples.tiles(np.arange(0, n, math.ceil(n / 200))):
            counts[columns] += np.isfinite(tile).sum(axis=0)
            tile = np.nan_to_num(tile, posinf=0, neginf=0)
            sums[columns] += tile.sum(axis=0)
            squares[columns] += (tile**2).sum(axis=0)
        return np.sort(np.argsort(sums**2 / counts - squares, kind="stable")[:_FEATURES])


def _nearest(profiles: Floats, count: int) -> tuple[Ints, Floats]:
    """Each sample's nearest others, and their distances, in order.

    Very many samples are first halved along a random direction (Dasgupta and Freund 2008). That
    keeps the cost linear, and parts a few near copies.
    """
    n, width = profiles.shape
    near, distances = np.empty((n, count), dtype=np.intp), np.empty((n, count))
    if n > _MOST_COMPARED:
        direction = np.random.default_rng(n).standard_normal(width, np.float32)
        for half in np.array_split(np.argsort(profiles @ direction, kind="stable"), 2):
            found, distances[half] = _nearest(profiles[half], count)
            near[half] = half[found]
        return near, distances
    for rows in blocks(n, n, BULK):
        block = 1 - profiles[rows] @ profiles.T
        np.fill_diagonal(block[:, rows], np.inf)
        for rank in range(count):  # Twice as fast as a library's search, for so few.
            cells = np.arange(len(block)), block.argmin(axis=1)
            near[rows, rank], distances[rows, rank] = cells[1], block[cells]
            block[cells] = np.inf
    return near, distances
