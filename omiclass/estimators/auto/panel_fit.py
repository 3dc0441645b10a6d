"""Choosing a panel by forward selection for ridge LDA, afresh in each inner fold.

Each size is the start of one order of the features, so that several sizes share the search.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from omiclass.core.axis import summits
from omiclass.core.preparation import Preparation
from omiclass.core.samples import Samples
from omiclass.core.scale import Scale
from omiclass.estimators.auto.fit import screen
from omiclass.estimators.auto.linear import Linear, moderated_sds
from omiclass.estimators.auto.panel import fit_panel
from omiclass.estimators.pipeline.method import HeldOut, Trained
from omiclass.estimators.pipeline.spectra import Spectra
from omiclass.estimators.pipeline.training import Training
from rbase_py.plumbing.arrays import Floats, Ints

# All four were chosen on public cohorts, where half or twice the value does about as well.
_SEARCH_RIDGE = 1.5
"""In moderated variances. So strong a penalty makes a panel that does not hang on one gene."""
_RIDGE = 1.0
"""The same for the final weights."""
_NEAR = 3.0
"""The squared distance within which two classes count as about equally hard to part."""
_MIRROR = 0.02
"""What parting a class from a mirror image counts, against parting two classes."""
_MOST_SEARCHED = 2000
"""The samples on which the screened features are ordered. The weights are fitted to all."""


def fit_panels(
    given: Samples, preparation: Preparation, training: Training, sizes: Sequence[int]
) -> Iterator[tuple[Ints, tuple[Training, Preparation, Trained]]]:
    """For each size: its features, and the training samples, preparation and method on them alone.

    `training` holds what `preparation` made of the `given` samples. Expression gets a `Panel` in
    its place; spectra and discrete values keep theirs.
    """
    orders = _search(training, preparation, max(sizes))
    pool = np.unique(np.concatenate(list(orders.values())))
    pooled = (given if isinstance(preparation, Scale) else training.samples).gather(None, pool)
    folds, held = training.folds, np.flatnonzero(training.folds >= 0)
    for size in sizes:
        scores = np.zeros((len(folds), len(training.classes)))
        parts: list[Floats] = []
        for fold, order in orders.items():  # The last is that of all the samples.
            used, rows = np.sort(order[:size]), np.flatnonzero(folds != fold)
            panel, values = preparation, pooled[:, pool.searchsorted(used)]
            lows = np.full(len(used), np.nan) if training.lows is None else training.lows[used]
            if isinstance(preparation, Scale):
                panel, values, lows = fit_panel(values, preparation.log, training.means[used], lows)
            method = _fit_lda(values[rows], training.codes[rows], training.weights(rows))
            scores[folds == fold] = method.scores(values[folds == fold])
            parts.insert(0, values)
        # The folds' panels stand beside the final one, so that typicality too is truly held out.
        ends = np.cumsum([part.shape[1] for part in parts])
        final, *others = np.split(np.arange(ends[-1]), ends[:-1])
        by_fold = dict(zip(np.unique(folds[held]).tolist(), others, strict=True))
        samples = Samples(np.hstack(parts), training.samples.rows, pd.RangeIndex(ends[-1]))
        trained = Trained(method, final, HeldOut(held, scores[held]), by_fold)
        yield used, (replace(training.with_samples(samples), lows=lows), panel, trained)


def _search(training: Training, preparation: Preparation, size: int) -> dict[int | None, Ints]:
    """The best features in order: without each fold, and last with all the samples."""
    union, selections = screen(training)
    pools = {one.fold: one.features for one in selections}
    if isinstance(preparation, Spectra):
        heights = training.means
        floor = heights.mean() if preparation.step.is_raw else 0  # Below lies the baseline.
        union = np.flatnonzero(summits(training.samples.columns, heights) & (heights >= floor))
        pools = dict.fromkeys(pools, np.arange(len(union)))
    searched = training.from_every_fold(_MOST_SEARCHED)
    values, orders = training.samples.gather(searched, union), {}
    varies = np.ptp(values, axis=0) > 0
    for fold, features in reversed(pools.items()):
        kept = training.folds[searched] != fold
        if varies[features].any():  # A gene that was never detected makes no reference.
            features = features[varies[features]]
        rows = searched[kept]
        labelled = values[kept].take(features, axis=1), training.codes[rows], training.weights(rows)
        orders[fold] = union[features[_forward(*labelled, size, isinstance(preparation, Scale))]]
    return orders


def _forward(values: Floats, codes: Ints, weights: Floats, size: int, relative: bool) -> Ints:
    """Add, one at a time, the feature that does most for the classes that are still closest.

    What it adds to their Mahalanobis distances follows from a growing Cholesky factor of the
    covariance. A `relative` panel cannot see a sample's level, so that enters as a source of noise.
    It should also tell each class from the others' mirror images, or Ct values would pass unseen.
    """
    if relative:
        values -= values.mean(axis=1, keepdims=True)
    means, sds, noise = _within_classes(values, codes, weights)
    worth: Floats = np.ones((len(means), len(means)))
    if relative:
        noise = np.vstack([noise, np.median(sds) / sds])
        means = np.vstack([means, -means])
        worth = np.block([[worth, _MIRROR * worth], [_MIRROR * worth, 0 * worth]])
    means /= sds
    variances = np.einsum("ij,ij->j", noise, noise) + _SEARCH_RIDGE
    factor = np.zeros((min(size, len(sds)), len(sds)))
    distances, order = np.zeros(worth.shape), np.zeros(len(factor), dtype=np.intp)
    for at, row in enumerate(factor):
        needs = worth / (distances + _NEAR) ** 2
        laplacian = np.diag(needs.sum(axis=1)) - needs
        gains = np.einsum("ij,ij->j", means, laplacian @ means) / variances
        gains[order[:at]] = -np.inf
        order[at] = best = gains.argmax()
        root = np.sqrt(variances[best])
        row[:] = (noise[:, best] @ noise - factor[:, best] @ factor) / root
        added = means[:, best] / root
        distances += np.subtract.outer(added, added) ** 2
        means -= np.outer(added, row)
        variances -= row**2
    return order


def _fit_lda(values: Floats, codes: Ints, weights: Floats) -> Linear:
    means, sds, noise = _within_classes(values, codes, weights)
    centre = means.mean(axis=0)
    means = (means - centre) / sds
    slopes = np.linalg.solve(noise.T @ noise + _RIDGE * np.eye(len(sds)), means.T)
    intercepts = -np.vecdot(means, slopes.T) / 2
    return Linear(centre, sds, slopes / sds[:, None], intercepts, shares=np.array([0.0, 1, 0]))


def _within_classes(values: Floats, codes: Ints, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The class means, the moderated SDs, and residuals whose products are covariances in SDs."""
    members = (codes == np.c_[: codes.max() + 1]) * weights
    means = members @ values / members.sum(axis=1, keepdims=True)
    noise = (values - means[codes]) * np.sqrt(weights)[:, None]
    within = np.einsum("ij,ij->j", noise, noise)
    sds = moderated_sds(within, within + means.var(axis=0), means.mean(axis=0))
    return means, sds, noise / sds
