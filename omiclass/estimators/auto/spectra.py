"""`AutoClassifier` on mass spectra, which are preprocessed in place of being mapped."""

from dataclasses import replace
from typing import Self, cast

import numpy as np
import pandas as pd

from omiclass.core.axis import Axis, find_axis, is_peak_table
from omiclass.core.samples import Samples
from omiclass.core.spectra import FOREIGN, SpectrumStep, fit_spectrum_step
from omiclass.estimators.steps.calibration import Calibration
from omiclass.estimators.steps.distance import likeness
from omiclass.estimators.steps.features import survey
from omiclass.estimators.steps.fitted import Fitted, Scored
from omiclass.estimators.steps.interfaces import Method
from omiclass.estimators.steps.notes import fault_notes
from omiclass.estimators.steps.training import Training
from ppc_py._for_omiclass import report_left_out
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.messages import a_few
from rbase_py.semantics.record import Record

_RARE, _UNRELATED = 0.05, 0.1
_FOREIGN = 1 / 3  # Times the correlation that all but the rarest training spectra reach.


class MeanSpectrum(Record):
    """Tells spectra of the training kind from foreign ones, and from noise that has peaks."""

    heights: Floats
    least_likeness: float
    """The correlation under which a spectrum is foreign; -1 if the training ones are unrelated."""

    def foreign(self, spectra: Floats) -> np.ndarray:
        return likeness(spectra, np.broadcast_to(self.heights, spectra.shape)) < self.least_likeness


def mean_spectrum(training: Training) -> MeanSpectrum:
    """Each spectrum is compared with the mean of the other groups, as a new one would be."""
    spectra, groups = training.samples.read(), training.groups
    total, alike = spectra.sum(axis=0), np.empty(len(spectra))
    for rows in pd.Series(groups).groupby(groups).indices.values():
        own = spectra[rows]
        alike[rows] = likeness(own, np.broadcast_to(total - own.sum(axis=0), own.shape))
    # A small class can be unlike all the others.
    low = min(np.quantile(alike, _RARE), pd.Series(alike).groupby(training.codes).median().min())
    return MeanSpectrum(total / len(spectra), float(_FOREIGN * low) if low > _UNRELATED else -1.0)


class FittedOnSpectra(Fitted):
    """The features are the columns that `step` makes of spectra on any m/z grid."""

    calibration: Calibration
    step: SpectrumStep
    mean: MeanSpectrum
    given: pd.Index
    """The columns of the spectra themselves."""

    def on(self, new: Samples) -> Self:
        """The model for spectra with these columns."""
        return replace(self, given=new.columns)

    def score(self, block: Floats, samples: pd.Index, columns: Ints, method: Method) -> Scored:
        values, found = self.step.prepare(Samples(block, samples, self.given), "AutoClassifier")
        values, faults = _stabilised(values, self.step), np.array(found, dtype=object)
        faults[(faults == "") & self.mean.foreign(values)] = FOREIGN
        used = values[:, self.features.used]
        return self.scored(used, fault_notes(faults), method, self.calibration)

    def trial(self) -> Floats:
        spectrum = np.ones((1, len(self.given)))
        return self.score(spectrum, pd.RangeIndex(1), self.features.used, self.method).log_odds


def prepare_spectra(training: Training) -> tuple[SpectrumStep, Training]:
    """Learn the preprocessing and apply it. Spectra with a fault are named and left out."""
    given = training.samples
    axis = cast(Axis, find_axis(given.columns))
    step, (values, faults) = fit_spectrum_step(given, axis, is_peak_table(given, axis))
    report_left_out(given.rows, np.array(faults))
    kept = np.array(faults) == ""
    codes = training.codes[kept]
    if len(lost := np.delete(training.classes, codes)):
        raise ValueError(f"Class {a_few(lost)} has no usable spectrum; leave it out.")
    values = _stabilised(values if kept.all() else values[kept], step)
    samples = Samples(values, given.rows[kept], step.columns, True)
    return step, Training(
        samples, training.classes, codes, training.groups[kept], True, *survey(samples)
    )


def _stabilised(values: Floats, step: SpectrumStep) -> Floats:
    """Peak heights get the square root that raw spectra have had."""
    return values if step.is_raw else np.sqrt(values)
