"""What `PPCClassifier` has learned, and the way of a new spectrum through it."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd

from omiclass.core.axis import Axis, as_data
from omiclass.core.samples import Samples
from omiclass.core.spectra import FOREIGN, NO_PEAK
from omiclass.estimators.steps import distance
from omiclass.estimators.steps.fitted import Fitted, Scored
from omiclass.estimators.steps.interfaces import Method
from omiclass.estimators.steps.notes import fault_notes
from omiclass.estimators.steps.training import Training
from ppc_py import PPCModel
from ppc_py._for_omiclass import (
    Candidates,
    Centroids,
    PeakFinder,
    get_splits,
    match_sites,
    peak_finder,
    peak_table,
    probabilities,
    require_measured,
    true_positions,
)
from rbase_py.plumbing.arrays import Floats, Ints

_FOREIGN = 0.6  # Times the likeness that all but the rarest training spectra reach.
_RARE, _ANY_PEAK = 0.05, 1e-12


class PeakRule(Method):
    """Nearest shrunken centroids. Its values are the heights at the sites, 0 for no peak."""

    finder: PeakFinder
    grid: Floats
    """The log m/z to which peaks move before they are matched."""
    sites: Annotated[Floats, "sites"]
    """In log m/z, with each batch shifted beyond the one before."""
    peak_gap: float
    mz: Annotated[Floats, "sites"]
    batch: Annotated[Ints, "sites"]
    cuts: Annotated[Floats, "sites"]
    shares: Annotated[Floats, "sites classes"]
    sizes: Annotated[Floats, "classes"]
    threshold: float
    metric: Literal["euclidean", "binomial", "absolute"]

    def scores(self, values: Floats) -> Floats:
        """R's `prob`."""
        return probabilities(self._distances(values), r_quirks=False)[:, :, 0]

    def parts(self, values: Floats, called: Ints, other: Ints) -> Floats:
        """Only for the `chosen` sites: the others are as far from one class as from the next."""
        chosen, rows = self.chosen(), np.arange(len(values))
        below, above = self._centroids().costs(self.threshold, self.metric)[:, :, chosen]
        high = values[:, chosen] > self.cuts[chosen]
        gains = np.where(high, above[other] - above[called], below[other] - below[called])
        scores = self.scores(values)
        return gains * ((scores[rows, called] + scores[rows, other]) / 2 / len(self.cuts))[:, None]

    def importances(self) -> Floats:
        """For each site, how far the shrunken centroids lie apart."""
        return np.ptp(self._centroids().costs(self.threshold, "absolute")[0], axis=0)

    @staticmethod
    def probabilities(scores: Floats) -> Floats:
        return scores

    def chosen(self) -> Ints:
        """The sites that survive the threshold, strongest first."""
        return self._centroids().sites(np.array([self.threshold]))[0]

    def peaks(self, classes: np.ndarray) -> pd.DataFrame:
        """The table of the chosen sites."""
        places = self.mz, self.batch, self.finder.batches
        return peak_table(self.chosen(), *places, self.cuts, self.shares, classes)

    def heights(self, peaklist: list[Floats]) -> Floats:
        """Spectra x sites."""
        found = match_sites(self.sites, self.peak_gap, Candidates(self.grid), peaklist)
        return np.where(found.ind, found.ht, 0.0).T

    def _centroids(self) -> Centroids:
        return Centroids(self.shares, self.sizes)

    def _distances(self, values: Floats) -> Floats:
        above, threshold = (values > self.cuts).T, np.array([self.threshold])
        return self._centroids().distances(above, threshold, self.metric, "mean")


def peak_rule(model: PPCModel) -> PeakRule:
    """What it takes of a model to call new spectra. No spectrum's own peaks are among it."""
    sites, splits = model.centroid_fit.cent[:, 0].copy(), model.split_fit
    shares, cuts = get_splits(splits, len(sites))
    metric: Any = model.metric
    return PeakRule(
        peak_finder(model),
        model.data["logmz"],
        sites,
        model.centroid_fit.peak_gap,
        *true_positions(sites, model.data, model.user_parms),
        cuts,
        shares,
        splits.n_class.to_numpy(np.float64),
        model.threshold,
        metric,
    )


class SiteMeans(distance.Centroids):
    """The class means of the heights, which are by site and not by feature."""

    features: Annotated[Ints, "sites < sites"]
    means: Annotated[Floats, "classes sites"]
    sds: Annotated[Floats, "sites"]


class PeakFitted(Fitted):
    """Spectra are not matched column by column: their peaks are found, and matched to sites."""

    method: PeakRule
    mz: Annotated[Floats, "used"]
    batch: Annotated[Ints, "used"]
    has_mz: bool
    """False if the columns were only numbered."""
    least_likeness: float
    """Below this likeness to every class, a spectrum is foreign."""

    def on(self, new: Samples, axis: Axis) -> Self:
        """The model for spectra that bring their own m/z values."""
        axis.parts(self.method.finder.batches or [])
        used, unknown = np.arange(len(axis.mz)), np.full(len(axis.mz), np.nan)
        features = replace(self.features, names=new.columns, used=used, means=unknown)
        return replace(self, features=features, mz=axis.mz, batch=axis.batch)

    def score(self, block: Floats, samples: pd.Index, columns: Ints, method: Method) -> Scored:
        peaklist, faults = self._find_peaks(self._matched(block, samples, columns), samples)
        heights = self.method.heights(peaklist)
        unlike = (faults == "") & (self._likeness(heights, peaklist) < self.least_likeness)
        faults[unlike] = np.where(heights[unlike].any(axis=1), FOREIGN, NO_PEAK)
        return self.scored(heights, fault_notes(faults), method, self.calibration)

    def trial(self) -> Floats:
        """The log-odds of a saw-toothed spectrum."""
        columns = np.arange(len(self.features.names))
        spectrum = np.asarray(1 + columns[None] % 7, np.float64)
        return self.score(spectrum, pd.RangeIndex(1), columns, self.method).log_odds

    def _find_peaks(self, block: Floats, samples: pd.Index) -> tuple[list[Floats], np.ndarray]:
        finder, used = self.method.finder, self.features.used
        values = block if len(used) == block.shape[1] else block[:, used]
        as_given = finder.mz is not None and finder.preprocessing is None
        if as_given and np.isnan(values.min()):
            values = self.features.fill(values)
        axis = Axis(self.mz, self.batch, finder.batches or [])
        least = finder.minht if finder.mz is None else None
        data = finder.like_training(as_data(values, samples, axis, least))
        if as_given and self.has_mz:
            require_measured(data, self.method.peaks(self.classes), self.method.peak_gap)
        peaklist, faults = finder.find(data)
        return peaklist, faults.to_numpy(copy=True)

    def _likeness(self, heights: Floats, peaklist: list[Floats]) -> Floats:
        """The largest cosine with a class's mean heights. Uncalibrated, any peak will do."""
        if self.calibration is None or self.calibration.centroids is None:
            return np.where(heights.any(axis=1), 1.0, 0.0)
        return (_scaled(heights, peaklist) @ _unit(self.calibration.centroids.means).T).max(axis=1)


def least_likeness(training: Training, peaklist: list[Floats], judged: bool) -> float:
    """The limit for a foreign spectrum, from each one's likeness to the rest of its class.

    Unless it is `judged`, only a spectrum without a peak falls below it, if those are rare.
    """
    heights, codes = training.samples.read(), training.codes
    if heights.any(axis=1).mean() < 1 - _RARE:
        return 0.0
    rows = np.flatnonzero(training.sizes[codes] > 1)
    if not (judged and len(rows)):
        return _ANY_PEAK
    table = pd.DataFrame(heights)
    in_class, in_group = (
        table.groupby(by).transform("sum") for by in (codes, [codes, training.groups])
    )
    alike = np.vecdot(_scaled(heights, peaklist), _unit((in_class - in_group).to_numpy()))
    return max(_FOREIGN * float(np.quantile(alike[rows], _RARE)), _ANY_PEAK)


def _scaled(heights: Floats, peaklist: list[Floats]) -> Floats:
    """Rows of length 1, or less where a spectrum also has peaks that are at no site."""
    return _unit(heights, [np.linalg.norm(peaks[:, 1]) for peaks in peaklist])


def _unit(rows: Floats, at_least: Any = 0) -> Floats:
    lengths = np.maximum(np.linalg.norm(rows, axis=1), at_least)
    return rows / np.where(lengths > 0, lengths, 1)[:, None]
