"""`AutoClassifier` on mass spectra, which are preprocessed in place of being mapped."""

from dataclasses import replace
from typing import Self, cast

import numpy as np
import pandas as pd

from omiclass.estimators.steps.calibration import Calibration
from omiclass.estimators.steps.features import survey
from omiclass.estimators.steps.fitted import Fitted, Scored
from omiclass.estimators.steps.interfaces import Method
from omiclass.estimators.steps.notes import Note, Notes
from omiclass.estimators.steps.training import Training
from omiclass.samples import Samples
from omiclass.spectra.axis import Axis, find_axis, is_peak_table
from omiclass.spectra.step import SpectrumStep, fit_spectrum_step
from ppc_py._for_omiclass import report_left_out
from rbase_py.arrays import Floats, Ints
from rbase_py.messages import a_few


class FittedOnSpectra(Fitted):
    """The features are the columns that `step` makes of spectra on any m/z grid."""

    calibration: Calibration
    step: SpectrumStep
    given: pd.Index
    """The columns of the spectra themselves."""

    def on(self, new: Samples) -> Self:
        """The model for spectra with these columns."""
        return replace(self, given=new.columns)

    def score(self, block: Floats, samples: pd.Index, columns: Ints, method: Method) -> Scored:
        values, found = self.step.prepare(Samples(block, samples, self.given), "AutoClassifier")
        values, faults = _stabilised(values, self.step)[:, self.features.used], np.array(found)
        notes: Notes = {
            Note(text, "unclass", f"should get no call ({text})"): faults == text
            for text in dict.fromkeys(found)
            if text
        }
        return self.scored(values, notes, method, self.calibration)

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
    samples = Samples(_stabilised(values[kept], step), given.rows[kept], step.columns, True)
    return step, Training(
        samples, training.classes, codes, training.groups[kept], True, *survey(samples)
    )


def _stabilised(values: Floats, step: SpectrumStep) -> Floats:
    """Peak heights get the square root that raw spectra have had."""
    return values if step.is_raw else np.sqrt(values)
