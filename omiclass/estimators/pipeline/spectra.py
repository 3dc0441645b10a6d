"""Mass spectra as a preparation: they are preprocessed in place of being logged and mapped."""

from typing import cast

import numpy as np
import pandas as pd

from omiclass.core.axis import Axis, find_axis, is_peak_table
from omiclass.core.features import Features, Layout
from omiclass.core.preparation import Notes, Preparation, fault_notes
from omiclass.core.samples import Samples
from omiclass.core.spectra import FOREIGN, SpectrumStep, fit_spectrum_step
from omiclass.estimators.pipeline.training import Training
from ppc_py._for_omiclass import report_left_out
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.plumbing.matrix import Matrix
from rbase_py.semantics.record import Record

RARE = 0.05
"""The share of training spectra that may be unlike the others."""
_UNRELATED = 0.1
"""Training spectra that correlate less than this with their mean show nothing to be foreign."""
_FOREIGN = 1 / 3
"""Times the correlation that all but the rare training spectra reach; set on public spectra."""


class ReferenceSpectra(Record):
    """Tells spectra of the training kind from foreign ones, and from noise that has peaks."""

    heights: Floats
    """References x columns."""
    least_likeness: float
    """A spectrum is foreign if its cosine with every reference is below this."""
    centred: bool
    """Whether the means are taken off first, which makes the cosine a correlation."""

    def foreign(self, spectra: Floats, least_lengths: Floats | float = 0) -> Bools:
        """`least_lengths` lets peaks count against a spectrum that are in none of its columns."""
        references = unit_rows(self.heights, self.centred)
        likeness = unit_rows(spectra, self.centred, least_lengths) @ references.T
        return likeness.max(axis=1).clip(-1, 1) < self.least_likeness


class Spectra(Preparation):
    """The features are the columns that `step` makes of spectra on any m/z grid."""

    step: SpectrumStep
    references: ReferenceSpectra
    given: pd.Index
    """The columns of the training spectra themselves."""

    def input_columns(self, features: Features) -> pd.Index:
        return self.given

    def locate(self, new: Samples, features: Features, estimator: str) -> Layout:
        return Layout.whole(new.columns)

    def apply(self, block: Matrix, features: Features) -> tuple[Floats, Notes]:
        values, found = self.step.prepare(Samples(*block), "AutoClassifier")
        values, faults = _stabilised(values, self.step), np.array(found, dtype=object)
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
    return Spectra(step, _mean_spectrum(training), given.columns), training


def unit_rows(rows: Floats, centred: bool, least_lengths: Floats | float = 0) -> Floats:
    """Rows of length 1, whose products are cosines. A row of zeros stays so."""
    if centred:
        rows = rows - rows.mean(axis=1, keepdims=True)
    lengths = np.maximum(np.linalg.norm(rows, axis=1), least_lengths)
    return rows / np.where(lengths > 0, lengths, 1)[:, None]


def _mean_spectrum(training: Training) -> ReferenceSpectra:
    """Each spectrum is compared with the mean of the other groups, as a new one would be."""
    spectra, groups = training.samples.read(), training.groups
    total, alike = spectra.sum(axis=0, keepdims=True), np.empty(len(spectra))
    for rows in pd.Series(groups).groupby(groups).indices.values():
        others = total - spectra[rows].sum(axis=0)
        alike[rows] = np.vecdot(unit_rows(spectra[rows], True), unit_rows(others, True))
    # A small class can be unlike all the others.
    low = min(np.quantile(alike, RARE), pd.Series(alike).groupby(training.codes).median().min())
    least = float(_FOREIGN * low) if low > _UNRELATED else -1.0
    return ReferenceSpectra(total / len(spectra), least, centred=True)


def _stabilised(values: Floats, step: SpectrumStep) -> Floats:
    """Peak heights get the square root that raw spectra have had."""
    return values if step.is_raw else np.sqrt(values)
