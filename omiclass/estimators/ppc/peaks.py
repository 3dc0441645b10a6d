"""What `PPCClassifier` has learned: how to find a spectrum's peaks, and how to score them."""

from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from omiclass.core.axis import Axis, all_numbers, as_data, find_axis
from omiclass.core.features import Features, Layout
from omiclass.core.preparation import Notes, Preparation, fault_notes
from omiclass.core.samples import Samples
from omiclass.core.spectra import FOREIGN, NO_PEAK, require_columns, require_kind
from omiclass.estimators.pipeline.format_1 import ReferenceSpectra
from omiclass.estimators.pipeline.method import Method
from ppc_py import PPCModel
from ppc_py._for_omiclass import (
    Candidates,
    PeakFinder,
    ShrunkenCentroids,
    get_splits,
    match_sites,
    peak_finder,
    probabilities,
    require_measured,
    true_positions,
)
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.matrix import Matrix


class PeakSites(Preparation):
    """Finds a spectrum's peaks, and gives their heights at the training sites; 0 for no peak."""

    finder: PeakFinder
    grid: Floats
    """The log m/z to which peaks move before they are matched."""
    sites: Annotated[Floats, "sites"]
    """In log m/z, with each batch shifted beyond the one before."""
    peak_gap: float
    site_mz: Annotated[Floats, "sites"]
    site_batch: Annotated[Ints, "sites"]
    needed: Annotated[Ints, "needed < sites"]
    """The sites that decide calls, which new spectra must cover."""
    mz: Annotated[Floats, "used"]
    batch: Annotated[Ints, "used"]
    has_mz: bool
    """False if the columns were only numbered."""
    kind_given: bool
    """Whether the user said if the data are raw spectra or peak heights."""
    references: ReferenceSpectra | None = None
    """Only in models of format 1."""
    needs_peak: bool = False
    """Whether a spectrum without a peak at any site is a blank."""

    def scored_features(self, features: Features) -> pd.Index:
        if not self.finder.batches:
            return pd.Index(self.site_mz, name="mz")
        batches = pd.Index(self.finder.batches)[self.site_batch]
        return pd.MultiIndex.from_arrays([batches, self.site_mz], names=["batch", "mz"])

    def locate(self, new: Samples, features: Features, estimator: str) -> Layout:
        """Spectra that bring their own m/z values are not matched column by column."""
        own = self.has_mz and not new.columns.equals(features.names) and all_numbers(new.columns)
        axis = find_axis(new.columns) if own else None
        known = new.columns.isin(features.names).all()
        if axis is None or (known and (self._as_measured or new.columns.has_duplicates)):
            return features.locate(new, estimator)
        if not self.kind_given:
            require_kind(new, axis, self.mz, is_raw=self.finder.mz is not None)
        if self.finder.mz is None and features.most_absent < 1:
            require_columns(axis.mz, self.mz, self.site_mz[self.needed])
        axis.parts(self.finder.batches or [])
        return Layout.whole(new.columns)

    def spectra(self, block: Matrix, features: Features) -> tuple[Floats, Axis]:
        """The values that peaks are sought in, and their m/z."""
        if not block.columns.equals(features.names) and (axis := find_axis(block.columns)):
            return block.values, axis
        values = block.values
        if len(features.used) < values.shape[1]:
            values = values[:, features.used]
        if self._as_measured and np.isnan(values.min()):
            values = features.impute(values)
        return values, Axis(self.mz, self.batch, self.finder.batches or [])

    def apply(self, block: Matrix, features: Features) -> tuple[Floats, Notes]:
        values, axis = self.spectra(block, features)
        least = self.finder.minht if self.finder.mz is None else None
        data = self.finder.like_training(as_data(values, block.rows, axis, least))
        if self._as_measured and self.has_mz:
            needed = self.scored_features(features)[self.needed].to_frame(index=False)
            require_measured(data, needed, self.peak_gap)
        peaklist, found = self.finder.find(data)
        matched = match_sites(self.sites, self.peak_gap, Candidates(self.grid), peaklist)
        heights, faults = np.where(matched.ind, matched.ht, 0.0).T, found.to_numpy(copy=True)
        foreign = ~heights.any(axis=1) & self.needs_peak
        if self.references is not None:
            lengths = np.array([np.linalg.norm(peaks[:, 1]) for peaks in peaklist])
            foreign = self.references.foreign(heights, lengths)
        foreign &= faults == ""
        faults[foreign] = np.where(heights[foreign].any(axis=1), FOREIGN, NO_PEAK)
        return heights, fault_notes(faults)

    def shifted(self, values: Floats, features: Ints, offset: Floats) -> Floats:
        """An offset changes the heights of peaks, but makes none."""
        return np.where(values > 0, super().shifted(values, features, offset).clip(0), 0)

    @property
    def _as_measured(self) -> bool:
        """Whether the spectra are raw, and are not preprocessed."""
        return self.finder.mz is not None and self.finder.preprocessing is None


class PeakRule(Method):
    """Nearest shrunken centroids, of whether the height at each site passes its cut."""

    cuts: Annotated[Floats, "sites"]
    shares: Annotated[Floats, "sites classes"]
    sizes: Annotated[Floats, "classes"]
    threshold: float
    metric: Literal["euclidean", "binomial", "absolute"]

    def scores(self, values: Floats) -> Floats:
        """R's `prob`."""
        above, threshold = (values > self.cuts).T, np.array([self.threshold])
        distances = self._centroids().distances(above, threshold, self.metric, "mean")
        return probabilities(distances, r_quirks=False)[:, :, 0]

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

    def _centroids(self) -> ShrunkenCentroids:
        return ShrunkenCentroids(self.shares, self.sizes)


def split_model(model: PPCModel, **fields: Any) -> tuple[PeakSites, PeakRule]:
    """What it takes of a model to call new spectra. No spectrum's own peaks are among it."""
    sites, splits = model.centroid_fit.cent[:, 0].copy(), model.split_fit
    shares, cuts = get_splits(splits, len(sites))
    metric: Any = model.metric
    rule = PeakRule(cuts, shares, splits.n_class.to_numpy(np.float64), model.threshold, metric)
    mz, batch = true_positions(sites, model.data, model.user_parms)
    finder, grid, gap = peak_finder(model), model.data["logmz"], model.centroid_fit.peak_gap
    return PeakSites(finder, grid, sites, gap, mz, batch, rule.chosen(), **fields), rule
