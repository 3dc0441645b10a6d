"""The one test of whether a sample belongs to a class, calibrated on held-out training samples.

It joins two measures. The Mahalanobis distance from the class's mean is raised as much by another
platform as by another tissue. How far the class's markers are on tells the two apart. Constants
without a source were set on public cohorts and spectra.
"""

import math
from dataclasses import replace
from typing import Annotated, NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from omiclass.core.moments import averaging
from omiclass.core.preparation import (
    ALWAYS_MAPPED,
    FOREIGN,
    MAPPED,
    NO_CLASS,
    OFF_SCALE,
    ON_PANEL,
    STRAYED,
    Note,
    Notes,
)
from omiclass.estimators.pipeline.training import N_FOLDS, Training
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.semantics.record import Record

UNSURE_ODDS = 7
"""The most that an unsure call may reach, so that its probability stays below 0.875."""
_LEVEL = 0.05
"""The share of a class's true members that fail the test."""
_PLAINLY, _PLAINLY_BY_DISTANCE, _PLAINLY_NOISE = 2, 5.5, 3
"""In sds: the misfit that is plainly foreign with markers, without, and in noise."""
_ON, _OVERSHOT = 0.93, 3
"""Markers count as fully on between these places."""
_OFF, _OFF_ELSEWHERE = 0.6, -0.25
"""Markers count as off below this place. On another scale, plainly so only below the second."""
_GREAT = np.log(3)
"""A squared distance of three times the usual, which no markers excuse on the training scale."""
_POWER, _POWER_OF_MARKERS = 0.15, 0.5
"""Log-odds fall with the fourth root of the plain squared distance. In a sample that was moved onto
the training scale, much of that distance is the platform's. There they fall with this power of the
Mahalanobis distance, which grows as the markers stray from their place."""
_MOVED = MAPPED, ALWAYS_MAPPED, STRAYED, ON_PANEL
_CHANCE = 2.33
"""In standard errors: the correlation that one sample of noise in a hundred reaches."""
_NEAREST = 0.01
"""Added to the mean squared distance, so that a copy of a class's mean has a finite log."""
_FEWEST_FOR_MARKERS = 10
_MOST_FEATURES = 2000
_MOST_DIRECTIONS = 10
_SHARED = 3
"""A direction is kept only if it holds more than this many patients' worth of variance."""
_HELD_OUT = 200
"""Further folds are spared once this many samples were tested, for every ten classes."""
_PRIOR_SAMPLES = 3
"""A class's usual measures are drawn towards those of all classes, as by this many samples."""
_FAR_OFF = Note("far off", "unclass", "seem foreign, so should get no call", shown=False)


class Verdict(NamedTuple):
    """What the test finds of each sample."""

    damping: Floats
    """By which its log-odds are divided."""
    distant: Bools
    """Whether it lies further from its class than samples of the training study do."""
    typicality: Floats
    """Samples x classes."""


class ClassMeans(Record):
    """The class means of the method's strongest features."""

    features: Annotated[Ints, "strongest < scored"]
    means: Annotated[Floats, "classes strongest"]
    sds: Annotated[Floats, "strongest"]
    """Within classes, and moderated so that a feature that hardly varies cannot decide alone."""
    usual: float
    """The squared distance from its own class's mean that most training samples stay within."""

    def judge(
        self, values: Floats, imputed: Bools, called: Ints, notes: Notes
    ) -> tuple[Verdict, Notes]:
        """Test samples x scored features, given the class that each scores best for."""
        raise NotImplementedError

    def recentred(self, values: Floats, imputed: Bools, codes: Ints) -> Self:
        """The test for a lab whose held-out samples of known classes these are."""
        return self

    @staticmethod
    def restraint(log_odds: Floats) -> Floats:
        """What each row must be divided by to make an unsure call. The order of calls is kept."""
        gaps = np.sort(log_odds.max(axis=1, keepdims=True) - log_odds)[:, 1:]
        rivals = np.arange(1, gaps.shape[1] + 1)
        # By Jensen's inequality, the mean gap to any number of the nearest rivals bounds the odds.
        excess = (gaps.cumsum(axis=1) / rivals / np.log(UNSURE_ODDS * rivals)).min(axis=1)
        return np.sqrt(np.hypot(1, excess**2))

    def likeness(self, values: Floats, called: Ints) -> Floats:
        """Each sample's correlation with its class's mean."""
        samples, means = unit_rows(values[:, self.features], True), unit_rows(self.means, True)
        return np.vecdot(samples, means[called]).clip(-1, 1)

    def residuals(self, values: Floats, codes: Ints) -> Floats:
        """How samples x scored features differ from their classes, in sds; 0 where missing."""
        return np.nan_to_num((values[:, self.features] - self.means[codes]) / self.sds)


class Typicality(ClassMeans):
    """The shape of the classes, and what the two measures come to in held-out samples."""

    directions: Annotated[Floats, "directions strongest"]
    """The leading axes within classes. A squared length is the share of distance forgiven."""
    markers: Annotated[Floats, "classes strongest"]
    """Weights that place a sample between the other classes (0) and each class (1); or all 0."""
    centres: Annotated[Floats, "2 classes"]
    """The median of each measure: the log distance, and the markers' shortfall from 1."""
    spreads: Annotated[Floats, "2"]
    misfit: Annotated[Floats, "2"]
    """The median and spread of the sum of the standardised measures."""
    tested: bool
    """False if no class had a sample to spare."""
    local: Annotated[Floats, "2"]
    """How much greater the measures are in the lab to which the model was adapted."""

    def judge(
        self, values: Floats, imputed: Bools, called: Ints, notes: Notes
    ) -> tuple[Verdict, Notes]:
        found = self._measured(values, imputed, called)
        measures = found[:2] - self.local[:, None, None]
        excess, own = measures - self.centres[:, None], (np.arange(len(values)), called)
        misfit = (_joined(excess, self.spreads) - self.misfit[0]) / self.misfit[1]
        typicality = ndtr(-misfit) if self.tested else np.full(misfit.shape, np.nan)
        distance, shortfall = excess[:, *own] / self.spreads[:, None]
        place, least = 1 - measures[1][own], misfit.min(axis=1)
        fails, distant = typicality[own] < _LEVEL, ndtr(-distance) < _LEVEL
        noise = np.zeros(len(values), dtype=bool)
        elsewhere = notes.get(OFF_SCALE, noise.copy())
        if len(self.sds) >= _FEWEST_FOR_MARKERS:
            # Noise can have markers by chance, and mapping gives it the training samples' spread.
            at = fails | elsewhere | notes.get(STRAYED, False)
            noise[at] = self.likeness(values[at], called[at]) < _CHANCE / np.sqrt(len(self.sds))
        if self.markers.any():
            elsewhere = elsewhere | notes.get(ON_PANEL, False)
            # If every sample is mapped, its scale must not change its probabilities.
            excused = elsewhere & ~notes.get(ALWAYS_MAPPED, np.False_)
            fails &= (place < np.where(excused, _OFF, _ON)) | (place > _OVERSHOT)
            # Tissues can share markers, as liver has those that tell kidney from brain.
            fails |= ~elsewhere & distant & (excess[0][own] > _GREAT) & self.tested
            off = place < np.where(elsewhere | self.local.any(), _OFF_ELSEWHERE, _OFF)
            added = {FOREIGN: fails & off & distant & (np.minimum(least, shortfall) > _PLAINLY)}
        else:
            foreign = fails & (least > np.where(noise, _PLAINLY_NOISE, _PLAINLY_BY_DISTANCE))
            added = {FOREIGN: foreign, _FAR_OFF: foreign}
        remoteness = np.maximum(found[2].min(axis=1) * len(self.sds) / self.usual, 1)
        power = _POWER + _POWER_OF_MARKERS * np.minimum(abs(1 - place), 1)
        moved = sum(notes.get(note, 0) for note in _MOVED) + self.local.any()
        damping = np.where(moved, np.exp(power * np.maximum(excess[0][own], 0)), remoteness**0.25)
        return Verdict(damping, distant, typicality), {NO_CLASS: fails | noise} | added

    def recentred(self, values: Floats, imputed: Bools, codes: Ints) -> Self:
        excess = self._measured(values, imputed, codes)[:2] - self.centres[:, None]
        usual = np.median(excess[:, np.arange(len(codes)), codes], axis=1)
        return replace(self, local=np.maximum(usual, 0))

    def measures(self, strongest: Floats) -> Floats:
        """3 x samples x classes: the two measures, and the plain mean squared distance."""
        origin = self.means.mean(axis=0)
        samples, means = strongest - origin, (self.means - origin) / self.sds
        samples /= self.sds
        forgiven = squared_distances(samples @ self.directions.T, means @ self.directions.T)
        plain = squared_distances(samples, means)
        distances = np.log(np.maximum(plain - forgiven, 0) / len(origin) + _NEAREST)
        shortfall = np.vecdot(means, self.markers) - samples @ self.markers.T
        return np.array([distances, shortfall, plain / len(origin)])

    def _measured(self, values: Floats, imputed: Bools, codes: Ints) -> Floats:
        """A missing value counts neither for nor against the sample's class."""
        if len(self.features) < values.shape[1]:
            values, imputed = values[:, self.features], imputed[:, self.features]
        if not imputed.any():
            return self.measures(values)
        measures = self.measures(np.where(imputed, self.means[codes], values))
        present = np.maximum(1 - imputed.mean(axis=1, keepdims=True), 1 / len(self.features))
        return np.array([measures[0] - np.log(present), *measures[1:] / present])


def fit_typicality(
    training: Training, used: Ints, by_fold: dict[int, Ints] | None = None, spectra: bool = False
) -> Typicality:
    """Describe the training samples on the method's features, and test each fold on the others.

    Spectra are judged by their distance alone, as one stray peak can pass for a class's markers.
    """
    rows, n_classes = training.checked, len(training.classes)
    codes, groups, folds = training.codes[rows], training.groups[rows], training.folds[rows]
    n_folds = math.ceil(N_FOLDS * max(_HELD_OUT, _HELD_OUT * n_classes / 10) / len(rows))
    tested = np.unique(folds[folds >= 0])[:n_folds].tolist()
    # Features that were chosen with a sample's help would make it look too typical.
    chosen = {fold: (by_fold or {}).get(fold, used) for fold in [N_FOLDS, *tested]}
    if len(used) > _MOST_FEATURES:
        chosen = _strongest(training, chosen)
    union = np.unique(np.concatenate(list(chosen.values())))
    values = training.samples.gather(rows, union)

    def describe(without: int) -> Typicality:
        kept, features = folds != without, union.searchsorted(chosen[without])
        some = values[kept].take(features, axis=1)
        means, sds, directions = _shape(some, codes[kept], groups[kept], n_classes)
        markers = _markers(means, sds)
        if spectra or len(used) < _FEWEST_FOR_MARKERS:
            markers[:] = 0
        untested = np.zeros((2, n_classes)), np.ones(2), np.array([0.0, 1]), False, np.zeros(2)
        return Typicality(features, means, sds, float(len(sds)), directions, markers, *untested)

    test = replace(describe(N_FOLDS), features=np.flatnonzero(np.isin(used, chosen[N_FOLDS])))
    if not tested:
        return test
    measures = np.zeros((3, len(rows)))
    for fold in tested:
        out, others = np.flatnonzero(folds == fold), describe(fold)
        found = others.measures(values[out].take(others.features, axis=1))
        measures[:, out] = found[:, np.arange(len(out)), codes[out]]
    held = np.isin(folds, tested)
    usual = float(np.quantile(measures[2, held], 0.75) + _NEAREST) * len(test.sds)
    measures, codes = measures[:2, held], codes[held]
    centres = np.repeat(np.median(measures, axis=1, keepdims=True), len(test.means), axis=1)
    for code, count in zip(*np.unique(codes, return_counts=True), strict=True):
        own = np.median(measures[:, codes == code], axis=1)
        centres[:, code] += (own - centres[:, code]) * count / (count + _PRIOR_SAMPLES)
    excess = measures - centres[:, codes]
    # Independent normal features would give the first of these spreads.
    spreads = np.maximum(_upper_spread(excess), [min(np.sqrt(2 / len(test.sds)), 0.1), 0.01])
    misfits = _joined(excess, spreads)
    misfit = np.array([np.median(misfits), max(_upper_spread(misfits - np.median(misfits)), 1)])
    return replace(test, usual=usual, centres=centres, spreads=spreads, misfit=misfit, tested=True)


def _strongest(training: Training, chosen: dict[int, Ints]) -> dict[int, Ints]:
    """Of the features chosen without each fold, those whose class means then differ most."""
    rows = training.checked
    kept = [np.where(training.folds == fold, -1, training.codes)[rows] for fold in chosen]
    weights = np.vstack([averaging(codes, len(training.classes)) for codes in kept])
    means = sum(weights[:, part] @ block for part, block in training.samples.blocks(rows))
    ranks = np.ptp(np.split(means, len(chosen)), axis=1)
    return {
        fold: features[np.sort(np.argsort(-rank[features], kind="stable")[:_MOST_FEATURES])]
        for (fold, features), rank in zip(chosen.items(), ranks, strict=True)
    }


def _shape(
    values: Floats, codes: Ints, groups: Ints, n_classes: int
) -> tuple[Floats, Floats, Floats]:
    """The means, sds and directions of samples x features, which are overwritten."""
    means = averaging(codes, n_classes) @ values
    values -= means[codes]
    variances = np.einsum("ij,ij->j", values, values) / max(len(values) - n_classes, 1)
    varying = variances[variances > 1e-20 * (means**2).max()]
    sds = np.sqrt(variances + (np.median(varying) if len(varying) else means.var() or 1))
    values /= sds
    # Every patient weighs 1, however far out or often measured, so no direction is one patient's.
    weights = np.einsum("ij,ij->i", values, values) * np.bincount(groups)[groups]
    values /= np.sqrt(np.where(weights > 1e-12, weights, np.inf))[:, None]
    patients = len(np.unique(groups))
    count = min(_MOST_DIRECTIONS, len(sds) // 2, patients // _SHARED)
    # The randomised SVD of Halko, Martinsson and Tropp (2011).
    basis = np.random.default_rng(0).standard_normal((len(values), count))
    for _ in range(2):
        basis = np.linalg.qr(values @ (basis.T @ values).T)[0]
    _, lengths, axes = np.linalg.svd(basis.T @ values, full_matrices=False)
    # The other axes get their mean variance, as in probabilistic PCA (Tipping and Bishop 1999).
    rest = max(patients - lengths @ lengths, 0) / (min(patients, len(sds)) - count)
    kept = lengths**2 > max(_SHARED, rest)
    return means, sds, axes[kept] * np.sqrt(1 - rest / lengths[kept, None] ** 2)


def _markers(means: Floats, sds: Floats) -> Floats:
    """The strongest up-regulated features count most, and a shift of all features not at all."""
    lead = (means - means.mean(axis=0)) / sds * len(means) / (len(means) - 1)
    weights, shift = np.maximum(lead, 0) ** 3, 1 / sds
    weights /= np.maximum(np.vecdot(weights, lead), 1e-12)[:, None]
    return weights - np.outer(weights @ shift / (shift @ shift), shift)


def squared_distances(rows: Floats, others: Floats) -> Floats:
    """Rows x others: their squared distances."""
    return np.vecdot(rows, rows)[:, None] - 2 * rows @ others.T + np.vecdot(others, others)


def unit_rows(rows: Floats, centred: bool, least_lengths: Floats | float = 0) -> Floats:
    """Rows of length 1, whose products are cosines. A row of zeros stays so."""
    if centred:
        rows = rows - rows.mean(axis=1, keepdims=True)
    lengths = np.maximum(np.linalg.norm(rows, axis=1), least_lengths)
    return rows / np.where(lengths > 0, lengths, 1)[:, None]


def _joined(excess: Floats, spreads: Floats) -> Floats:
    """Markers that overshoot make up for little of the distance."""
    return excess[0] / spreads[0] + np.maximum(excess[1] / spreads[1], -1)


def _upper_spread(excess: Floats) -> Floats:
    """The sd of a normal with the same mean excess over its median. Outliers hardly move it."""
    return np.sqrt(2 * np.pi) * np.maximum(excess, 0).mean(axis=-1)
