"""The search for stable groups: samples that keep their class whatever share is assumed high."""

from typing import NamedTuple

import numpy as np

from lps_py._kernels.mixture import Normals, two_normals
from lps_py._kernels.scores import Family, Signature
from rbase_py.plumbing.arrays import BULK, Bools, Floats, Ints, blocks
from rbase_py.semantics.quantile import quantile


class Split(NamedTuple):
    """The samples' scores at one ratio, and their two classes."""

    ratio: float
    negated: bool
    """Whether the weights were negated, which should turn the classes round."""
    scores: Floats
    fit: Normals | None
    classes: Ints
    """1 or 2; 0 for a sample without a score, and for all if the scores do not vary."""


def degrees_of_freedom(ratio: float, n: int) -> tuple[int, int]:
    """Those of PRPS's high and low side, if a share `ratio` of `n` samples is high."""
    high = int(ratio * n)
    return high - 1, n - high - 1


def split_at(
    family: Family, values: Floats, weights: Floats, ratios: Floats, negated: Bools
) -> list[Split]:
    """Score and split the samples (columns) once per ratio, with the weights negated or not."""
    signs = np.where(negated, -1.0, 1.0)
    scores = np.empty((len(ratios), values.shape[1]))
    for block in blocks(len(ratios), len(weights)):
        signed = signs[block, None] * weights
        sides = side_meansds(values, signed < 0, ratios[block])
        traits = sides if family == "PRPS" else sides[..., :2].mean(axis=2, keepdims=True)
        for i, ratio in enumerate(ratios[block]):
            dfs = degrees_of_freedom(ratio, values.shape[1])
            scores[block][i] = Signature(family, signed[i], traits[i], dfs).score(values)
    if family == "PRPS":
        # Ties can leave an extreme ratio so few features that a sample has none of them. That is
        # no evidence either way, as in R, and must not bar the sample from the stable groups.
        scores[np.isnan(scores)] = 0

    highest, lowest = np.fmax.reduce(scores, axis=1), np.fmin.reduce(scores, axis=1)
    varied = np.flatnonzero(highest > lowest).tolist()
    scored = ~np.isnan(scores[varied]).any(axis=0)
    fits = {}
    if scored.any():
        fits = dict(zip(varied, two_normals(scores[varied][:, scored]), strict=True))
    classes = np.zeros(scores.shape, dtype=np.intp)
    for i, fit in fits.items():
        # No mixture fits scores that sit on two points, and those points are the two classes.
        second = fit.second if fit else scores[i, scored] > (highest[i] + lowest[i]) / 2
        classes[i, scored] = np.where(second, 2, 1)
    runs = enumerate(zip(ratios, negated, scores, strict=True))
    return [Split(*run, fits.get(i), classes[i]) for i, run in runs]


def stable_groups(splits: list[Split]) -> tuple[Bools, Bools]:
    """The samples that are always in class 1, and always in class 2, reversed where negated."""
    first = np.all([split.classes == (2 if split.negated else 1) for split in splits], axis=0)
    second = np.all([split.classes == (1 if split.negated else 2) for split in splits], axis=0)
    return first, second


def side_meansds(values: Floats, falling: Bools, ratios: Floats) -> Floats:
    """Cut each feature so that a share `ratio` of its values is on its high side.

    That side holds the largest values, or the smallest where `falling`, of shape
    (ratios, features), says so; values on the cut join it. Returns the high mean, low mean, high
    sd and low sd, as (ratios, features, 4), with NaN where a side is too small.
    """
    meansds = np.empty((*falling.shape, 4))
    for block in blocks(len(values), values.shape[1] * len(ratios), BULK):
        ordered, falls = np.sort(values[block], axis=1), falling[:, block].T
        low_cuts = np.nextafter(quantile(ordered, ratios), np.inf)
        cuts = np.where(falls, low_cuts, quantile(ordered, 1 - ratios))
        below = np.count_nonzero(ordered[:, None] < cuts[..., None], axis=2)
        above = np.count_nonzero(~np.isnan(ordered), axis=1, keepdims=True) - below
        lower = _leading_moments(ordered, below)
        upper = _leading_moments(-np.sort(-ordered, axis=1), above)
        meansds[:, block, 0::2] = np.where(falls, lower, upper).T
        meansds[:, block, 1::2] = np.where(falls, upper, lower).T
    return meansds


def _leading_moments(ordered: Floats, counts: Ints) -> Floats:
    """The mean and sd of each row's first values, for several counts per row."""
    # Measured from a value that is in every run, an offset costs no digits and ties give sd 0.
    first = ordered[:, :1]
    shifted, last = ordered - first, np.maximum(counts - 1, 0)
    with np.errstate(all="ignore"):
        sums = np.take_along_axis(shifted.cumsum(axis=1), last, axis=1)
        squares = np.take_along_axis(np.square(shifted).cumsum(axis=1), last, axis=1)
        means = sums / counts
        return np.array([first + means, np.sqrt((squares - sums * means) / last)])
