"""Cross-validate the whole method, from the sites on."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ppc_py._data import Data, get_array, get_classes, get_logmz, get_peaklist
from ppc_py._match import match_sites
from ppc_py._nearest import Candidates
from ppc_py._parms import Parms, UserParms, as_parms
from ppc_py._predict import ShrunkenCentroids, get_thresholds, nearest_class, probabilities
from ppc_py._sites import cut_into_sites, distinct_positions, merge_neighbours
from ppc_py._splits import Cuts, get_splits
from ppc_py._ties import LikeR
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.folds import count_groups
from rbase_py.plumbing.messages import a_few, progress, warn
from rbase_py.semantics.factor import Factor, require_two_each
from rbase_py.semantics.random import RandomStream, Seed, as_stream
from rbase_py.semantics.record import Record
from rbase_py.semantics.session import r_function

_Heights = Callable[[Ints], Floats]
"""Gives sites x spectra for some of the spectra."""

_MOST_FOLDS = 10  # As in R's `ppc.cv`.


class CVFit(Record):
    """Held-out results at each threshold, from `ppc_cv`."""

    err: Floats
    """The share of the spectra that were misclassified."""
    se: Floats
    """Its standard error, from the spread between the folds."""
    confusion: list[pd.DataFrame]
    """Counts, with the true classes in rows and the predicted ones in columns."""
    threshold: Floats
    yhat: Ints
    """(spectra, thresholds): class codes, which are positions in `y.categories`."""
    prob: Floats
    """(spectra, classes, thresholds)."""
    y: pd.Categorical
    folds: list[Ints]
    """The spectra that each fold held out."""
    numsites: Ints
    """Copied from `ppc_fit`."""


@r_function
def ppc_cv(
    ppc_fit: Any, data: Data, user_parms: UserParms, *, seed: Seed = None, r_quirks: bool = False
) -> CVFit:
    """Estimate the error at each threshold by cross-validation.

    There are ten folds, balanced by class, or as many as the smallest class has spectra. Each
    finds its own sites and cuts, and classifies with `metric="euclidean"` and `summ="mean"`.

    Parameters
    ----------
    ppc_fit : PPCFit
        Gives `threshold` and `numsites`.
    data : mapping
        Reads `peaklist`, `ytr`, and `logmz` or `mz`. Each class needs two or more spectra.
    user_parms : mapping
        The settings that made the sites and cuts.
    seed : int or RandomStream, optional
        Draws the folds and breaks ties, as R does after `set.seed(seed)`.
    r_quirks : bool, default False
        As in `ppc_predict`.

    Returns
    -------
    CVFit

    Examples
    --------
    >>> data = {"peaklist": [[[7, 5]], [[7, 5]], [[9, 4]], [[9, 4]]], "ytr": list("aabb")}
    >>> fit = ppc_cv({"threshold": [0.1], "numsites": [2]}, data, {}, seed=1)
    >>> fit.confusion[0]
    predicted  a  b
    true
    a          2  0
    b          0  2
    """
    how = LikeR(as_stream(seed), r_quirks)
    return cross_validate(ppc_fit, data, user_parms, how, "euclidean", for_train=False)


def cross_validate(
    fit: Any, data: Data, user_parms: UserParms, how: LikeR, metric: str, for_train: bool
) -> CVFit:
    """`ppc_cv`, which can also assess another metric.

    `for_train` keeps `data["groups"]` together. And where each position is a site of its own, it
    lets the heights of `fit` serve every fold, which is three times as fast.
    """
    thresholds, stream = get_thresholds(fit), as_stream(how.stream)
    numsites = get_array(fit, "numsites", "ppc_fit", thresholds.shape).astype(np.intp)
    parms, peaklist = as_parms(user_parms), get_peaklist(data)
    classes, grid = get_classes(data, len(peaklist)), Candidates(get_logmz(data))
    require_two_each(classes, "data['ytr']", "cross-validation", item="spectrum")

    if for_train and data.get("groups") is not None:
        folds = grouped_folds(classes, data["groups"], stream)
    else:
        folds = balanced_folds(classes, stream)
    table = np.ascontiguousarray(fit.ht) if for_train and parms.peak_gap == 0 else None
    match = partial(match_sites, grid=grid, how=how)
    yhat = np.empty((len(peaklist), len(thresholds)), dtype=np.intp)
    prob = np.empty((len(peaklist), len(classes.levels), len(thresholds)))
    for fold in progress(folds, "Folds"):
        rest = np.delete(np.arange(len(peaklist)), fold)
        if table is None:
            heights = _site_heights(rest, peaklist, parms, match)
        else:
            heights = _table_heights(rest, table)
        known, trained = Factor(classes.codes[rest], classes.levels), heights(rest)
        # With nothing to learn from, every class is as near as any other.
        distances = np.zeros(prob[fold].shape)
        if len(trained) and known.counts().all():
            splits = Cuts(trained, parms).choose(known, stream)
            prhat, cuts = get_splits(splits, len(trained))
            centroids = ShrunkenCentroids(prhat, splits.n_class.to_numpy())
            above = heights(fold) > cuts[:, None]
            distances = centroids.distances(above, thresholds, metric, "mean")
        yhat[fold] = nearest_class(distances, stream)
        prob[fold] = probabilities(distances, how.quirks)
    wrong = yhat != classes.codes[:, None]
    rates = np.array([wrong[fold].mean(axis=0) for fold in folds])
    err, se = wrong.mean(axis=0), np.sqrt(rates.var(axis=0, ddof=1) / len(folds))
    confusion = _confusion_tables(classes, yhat)
    return CVFit(err, se, confusion, thresholds, yhat, prob, classes.categorical(), folds, numsites)


def _site_heights(rest: Ints, peaklist: list[Floats], parms: Parms, match: Any) -> _Heights:
    """Cluster the peaks of `rest`; the result finds any spectra's heights at those sites."""
    positions = distinct_positions([peaklist[i] for i in rest])
    if len(positions) == 0:
        return lambda spectra: np.empty((0, len(spectra)))
    cent, peak_gap = cut_into_sites(positions, *merge_neighbours(positions), parms)

    def heights(spectra: Ints) -> Floats:
        found = match(cent[:, 0], peak_gap, peaklist=[peaklist[i] for i in spectra])
        return np.where(found.ind, found.ht, 0.0)

    return heights


def _table_heights(rest: Ints, table: Floats) -> _Heights:
    known = table.take(rest, axis=1)
    seen = known.any(axis=1)
    return lambda spectra: (known if spectra is rest else table.take(spectra, axis=1))[seen]


def _confusion_tables(classes: Factor, yhat: Ints) -> list[pd.DataFrame]:
    size = len(classes.levels)
    true, predicted = classes.levels.rename("true"), classes.levels.rename("predicted")
    tables = (np.bincount(classes.codes * size + codes, minlength=size**2) for codes in yhat.T)
    return [pd.DataFrame(table.reshape(size, -1), true, predicted, copy=False) for table in tables]


def balanced_folds(classes: Factor, stream: RandomStream) -> list[Ints]:
    """Deal each class out in rounds, one spectrum per fold. A short round skips random folds."""
    sizes = classes.counts()
    n_folds = min(sizes.min(), _MOST_FOLDS)
    cells = np.full((len(sizes), math.ceil(sizes.max() / n_folds) * n_folds), -1)
    for code, size in enumerate(sizes):
        cells[code, :size] = np.flatnonzero(classes.codes == code)[stream.permutation(size)]
    order = stream.uniforms(cells.size).reshape(-1, n_folds).argsort(axis=1, kind="stable")
    rounds = np.take_along_axis(cells.reshape(-1, n_folds), order, axis=1)
    return [fold[fold >= 0] for fold in rounds.T]


def grouped_folds(classes: Factor, groups: Ints, stream: RandomStream) -> list[Ints]:
    """Deal whole groups out in turn, class by class. A mixed group goes with its rarest class."""
    counts = count_groups(classes.codes, groups, len(classes.levels))
    if (alone := counts < 2).any():
        warn(
            f"All spectra of class {a_few(classes.levels[alone])} are replicates of one sample, "
            "so the cross-validation cannot keep them together."
        )
        own = groups.max() + 1 + np.arange(len(groups))
        groups = np.where(alone[classes.codes], own, groups)
        counts = count_groups(classes.codes, groups, len(classes.levels))
    groups = np.unique(groups, return_inverse=True)[1]
    rarity, strata = counts.argsort().argsort(), np.full(groups.max() + 1, len(counts))
    np.minimum.at(strata, groups, rarity[classes.codes])
    turns = np.lexsort((stream.permutation(len(strata)), strata)).argsort()
    n_folds = min(counts.min(), _MOST_FOLDS)
    return [np.flatnonzero(turns[groups] % n_folds == fold) for fold in range(n_folds)]
