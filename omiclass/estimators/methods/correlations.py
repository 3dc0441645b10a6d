"""The fitted state of CCM, and its fitting."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Literal, Self, cast

import numpy as np
import pandas as pd

from ccm_py._for_omiclass import (
    Summary,
    correlate,
    rank_columns,
    summarise,
    unit_columns,
    warn_of_constant,
)
from omiclass.core.samples import ALL, Samples
from omiclass.estimators.steps.calibration import HeldOut
from omiclass.estimators.steps.interfaces import Method, Trained
from omiclass.estimators.steps.training import Training
from rbase_py.plumbing.arrays import BULK, Bools, Floats, Ints, blocks

Kind = Literal["pearson", "spearman", "kendall"]


class Correlations(Method):
    """A mean of correlations is one product with the mean of the unit vectors.

    So only other summaries, and Kendall's tau, need the training samples themselves.
    """

    kind: Kind
    summary: Summary
    centroids: Annotated[Floats, "classes used"]
    """The mean, or for "sum" the sum, of each class's unit vectors; 0 if all are constant."""
    profiles: Annotated[Floats, "samples used"] | None = None
    codes: Annotated[Ints, "samples < classes"] | None = None
    shared: Annotated[Ints, "shared < used"] | None = None
    """The features to correlate over, if not all."""

    @classmethod
    def of(cls, kind: Kind, summary: Summary, profiles: Floats, codes: Ints) -> Self:
        """The method that keeps these training samples."""
        samples = Samples(profiles, *map(pd.RangeIndex, profiles.shape))
        totals, counts, _ = _unit_totals(samples, ALL, kind, codes, int(codes.max()) + 1)
        return cls(kind, summary, _centroids(totals, counts, summary), profiles, codes)

    def holds_samples(self) -> bool:
        return not _is_linear(self.kind, self.summary)

    def anonymous(self) -> Self:
        return replace(self, profiles=None, codes=None)

    def over(self, present: Bools) -> Self:
        if present.all():
            return self
        shared = np.flatnonzero(present)
        if self.profiles is not None and self.codes is not None:
            cut = self.of(self.kind, self.summary, self.profiles[:, shared], self.codes)
            return replace(cut, shared=shared)
        # On fewer genes each sample's unit vector is centred and stretched anew, and all of one
        # class's much alike.
        centroids = self.centroids[:, shared] - self.centroids[:, shared].mean(axis=1)[:, None]
        whole, left = (np.linalg.norm(part, axis=1) for part in (self.centroids, centroids))
        centroids *= (whole / np.where(left > 0, left, 1))[:, None]
        return replace(self, centroids=centroids, shared=shared)

    def scores(self, values: Floats) -> Floats:
        values = values if self.shared is None else values[:, self.shared]
        if _is_linear(self.kind, self.summary):
            return _linear_scores(_units(values, self.kind), self.centroids)
        return self.by_sample(values, np.zeros((len(values), 1), dtype=bool))

    def by_sample(self, values: Floats, hidden: Bools) -> Floats:
        """Summarise the correlations with the training samples, but for the `hidden` pairs."""
        assert self.profiles is not None
        assert self.codes is not None
        scores = np.empty((len(values), len(self.centroids)))
        for part in blocks(len(values), len(self.codes), BULK):
            if self.kind == "kendall":
                found = correlate(values[part].T, self.profiles.T, "kendall", pairwise=False)
            else:
                found = _units(values[part], self.kind) @ self._training_units.T
            np.copyto(found, np.nan, where=hidden[part])
            scores[part] = summarise(found, self.codes, len(self.centroids), self.summary)
        return _or_lowest(scores)

    def parts(self, values: Floats, called: Ints, other: Ints) -> Floats:
        """Exact for the mean. Other summaries are shared out as the mean would be."""
        genes = ALL if self.shared is None else self.shared
        first, second = self.centroids[called], self.centroids[other]
        units = np.nan_to_num(_units(values[:, genes], self.kind))
        parts = np.zeros(values.shape)
        parts[:, genes] = (units - (first + second) / 2 * (self.summary != "sum")) * (
            first - second
        )
        return parts

    def importances(self) -> Floats:
        return np.ptp(self.centroids, axis=0)

    @cached_property
    def _training_units(self) -> Floats:
        return _units(cast(Floats, self.profiles), self.kind)


def fit_correlations(training: Training, kind: str, summary: Summary) -> Trained:
    """Fit CCM. Without calibration it keeps the samples, to be exact where genes are absent."""
    samples, codes, n_classes = training.samples, training.codes, len(training.classes)
    used = np.flatnonzero(~training.unseen)
    if len(used) < 2:
        raise ValueError(f"X has {len(used)} feature(s), and a correlation needs at least two.")
    genes = used if training.unseen.any() else ALL
    cells, width = training.cells()
    totals, counts, constant = _unit_totals(samples, genes, kind, cells, n_classes * width)
    warn_of_constant(samples.rows[constant].tolist())
    totals, counts = totals.reshape(n_classes, width, -1), counts.reshape(n_classes, width)
    all_totals, all_counts = totals.sum(axis=1), counts.sum(axis=1)
    method = Correlations(cast(Kind, kind), summary, _centroids(all_totals, all_counts, summary))
    if method.holds_samples() or not training.validate:
        method = replace(
            method, profiles=np.array(samples.read(ALL, genes), order="C"), codes=codes
        )
    if not training.validate:
        return Trained(method, used, None)

    # Kendall's tau costs a sort for every pair of samples.
    rows = training.subsample(60, least=5) if kind == "kendall" else training.checked
    rows = rows[training.folds[rows] >= 0]
    scores = np.empty((len(rows), n_classes))
    for fold in np.unique(training.folds[rows]):
        at = np.flatnonzero(training.folds[rows] == fold)
        if width > 1:
            total, count = totals[:, fold], counts[:, fold]
        else:
            out = np.flatnonzero(training.folds == fold)
            total, count, _ = _unit_totals(samples.take(out), genes, kind, codes[out], n_classes)
        centroids = _centroids(all_totals - total, all_counts - count, summary)
        for part, block in samples.blocks(rows[at], genes):
            if method.holds_samples():
                hidden = np.broadcast_to(training.folds == fold, (len(block), len(codes)))
                scores[at[part]] = method.by_sample(block, hidden)
            else:
                scores[at[part]] = _linear_scores(_units(block, kind), centroids)
    return Trained(method, used, HeldOut(rows, scores))


def _is_linear(kind: str, summary: Summary) -> bool:
    return summary in ("mean", "sum") and kind != "kendall"


@np.errstate(invalid="ignore", divide="ignore")
def _units(values: Floats, kind: str) -> Floats:
    """Rows whose products are correlations; NaN for a constant sample."""
    return unit_columns(values.T if kind == "pearson" else rank_columns(values.T)).T


def _unit_totals(
    samples: Samples, genes: slice | Ints, kind: str, cells: Ints, n_cells: int
) -> tuple[Floats, Ints, Bools]:
    """The sum and number of each cell's unit vectors, and the constant samples, which have none."""
    totals = np.zeros((n_cells, len(samples.columns[genes])))
    constant = np.zeros(len(cells), dtype=bool)
    for part, block in samples.blocks(None, genes):
        units = np.ascontiguousarray(_units(block, kind))
        constant[part] = np.isnan(units[:, 0])
        for cell in np.unique(cells[part]):
            totals[cell] += units[(cells[part] == cell) & ~constant[part]].sum(axis=0)
    return totals, np.bincount(cells[~constant], minlength=n_cells), constant


def _centroids(totals: Floats, counts: Ints, summary: Summary) -> Floats:
    divisors = np.where(counts > 0, 1 if summary == "sum" else counts, np.inf)
    return totals / divisors[:, None]


def _linear_scores(units: Floats, centroids: Floats) -> Floats:
    return _or_lowest(np.where(centroids.any(axis=1), units @ centroids.T, np.nan))


def _or_lowest(scores: Floats) -> Floats:
    """Put a class without correlations below every other, so that each sample still has a call."""
    lowest = np.fmin.reduce(scores, axis=1, initial=0, keepdims=True) - 1
    return np.where(np.isnan(scores), lowest, scores)
