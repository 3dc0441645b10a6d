"""Mass spectra as a preparation: they are preprocessed in place of being logged and mapped."""

from typing import cast

import numpy as np
import pandas as pd

from omiclass.core.axis import Axis, find_axis, is_peak_table
from omiclass.core.features import Features, Layout
from omiclass.core.preparation import Notes, Preparation, fault_notes
from omiclass.core.samples import Samples
from omiclass.core.spectra import FOREIGN, SpectrumStep, fit_spectrum_step
from omiclass.estimators.pipeline.format_1 import ReferenceSpectra
from omiclass.estimators.pipeline.training import Training
from ppc_py._for_omiclass import report_left_out
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.matrix import Matrix


class Spectra(Preparation):
    """The features are the columns that `step` makes of spectra on any m/z grid."""

    step: SpectrumStep
    references: ReferenceSpectra | None
    """Only in models of format 1."""
    given: pd.Index
    """The columns of the training spectra themselves."""

    def input_columns(self, features: Features) -> pd.Index:
        return self.given

    def locate(self, new: Samples, features: Features, estimator: str) -> Layout:
        return Layout.whole(new.columns)

    def apply(self, block: Matrix, features: Features) -> tuple[Floats, Notes]:
        values, found = self.step.prepare(Samples(*block), "AutoClassifier")
        values, faults = _stabilised(values, self.step), np.array(found, dtype=object)
        if self.references is not None:
            faults[(faults == "") & self.references.foreign(values)] = FOREIGN
        return values[:, features.used], fault_notes(faults)


def fit_spectra(training: Training) -> tuple[Spectra, Training]:
    """Learn the preprocessing and apply it. Spectra with a fault are named and left out."""
    given = training.samples
    axis = cast(Axis, find_axis(given.columns))
    step, (values, faults) = fit_spectrum_step(given, axis, is_peak_table(given, axis))
    report_left_out(given.rows, np.array(faults))
    rows = np.flatnonzero(np.array(faults) == "")
    values = _stabilised(values if len(rows) == len(values) else values[rows], step)
    training = training.on_spectra(Samples(values, given.rows[rows], step.columns, True), rows)
    return Spectra(step, None, given.columns), training


def _stabilised(values: Floats, step: SpectrumStep) -> Floats:
    """Peak heights get the square root that raw spectra have had."""
    return values if step.is_raw else np.sqrt(values)
