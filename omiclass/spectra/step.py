"""From spectra on any m/z grid to the fixed columns that a classifier needs."""

from typing import Any

import numpy as np
import pandas as pd

from omiclass.samples import Samples
from omiclass.spectra.axis import Axis, find_axis, is_peak_table, plain_axis
from ppc_py._for_omiclass import (
    Candidates,
    Parms,
    Prepared,
    Preprocessing,
    cut_into_sites,
    fit_preprocessing,
    merge_neighbours,
)
from rbase_py.arrays import Floats
from rbase_py.matrix import Matrix, require_finite
from rbase_py.record import Record

NO_PEAK = "blank: it has none of the model's peaks"


class PeakBins(Record):
    """Fixed positions for the peaks of a table, as `Preprocessing` has for raw spectra."""

    mz: Floats

    def apply(self, mz: Floats, spectra: Floats) -> Prepared:
        """Each position takes the highest of the peaks that are nearest to it, and within reach."""
        values, columns = np.zeros((len(spectra), len(self.mz))), np.flatnonzero(mz > 0)
        if np.array_equal(mz, self.mz):
            np.fmax(values, spectra, out=values)
        else:
            nearest = Candidates(self.mz).nearest(mz[columns], None)
            near = np.abs(np.log(mz[columns] / self.mz[nearest])) <= Parms().peak_gap / 2
            np.fmax.at(values.T, nearest[near], spectra.T[columns[near]])
        return Prepared(values, ["" if row.any() else NO_PEAK for row in values])


class SpectrumStep(Record):
    """What was learned of each batch of the training spectra."""

    mz: Floats
    """The m/z of the training columns, for new spectra that have no labels."""
    batches: list[str]
    parts: list[Preprocessing | PeakBins]

    @property
    def is_raw(self) -> bool:
        return isinstance(self.parts[0], Preprocessing)

    @property
    def columns(self) -> pd.Index:
        """The labels of the prepared columns."""
        grids = [part.mz for part in self.parts]
        if not self.batches:
            return pd.Index(grids[0], name="mz")
        levels = [np.repeat(self.batches, list(map(len, grids))), np.concatenate(grids)]
        return pd.MultiIndex.from_arrays(levels, names=["batch", "mz"])

    def prepare(self, data: Samples, model: str = "the model") -> Prepared:
        """Prepare new spectra, each by itself. Those with a fault should get no call."""
        axis = new_axis(data, self.mz, self.batches, self.is_raw, model)
        values = finite_values(data)
        pairs = zip(self.parts, axis.parts(self.batches), strict=True)
        return _side_by_side([part.apply(axis.mz[at], values[:, at]) for part, at in pairs])


def fit_spectrum_step(
    data: Samples, axis: Axis, peaks: bool, **settings: Any
) -> tuple[SpectrumStep, Prepared]:
    """Learn from raw spectra or a table of `peaks`, and give what `prepare` would make of them."""
    values, fit = finite_values(data), _fit_bins if peaks else fit_preprocessing
    fits = [fit(axis.mz[at], values[:, at], **settings) for at in axis.parts(axis.batches)]
    step = SpectrumStep(axis.mz, axis.batches, [part for part, _ in fits])
    return step, _side_by_side([prepared for _, prepared in fits])


def new_axis(data: Samples, mz: Floats, batches: list[str], is_raw: bool, model: str) -> Axis:
    """The axis of new spectra: their labels, or else the training `mz`. The kind must agree."""
    axis = find_axis(data.columns)
    if axis is None:
        if data.shape[1] != len(mz) or batches:
            raise ValueError(
                f"X has {data.shape[1]} features, but {model} is expecting {len(mz)} features "
                "as input. For spectra on another grid, label the columns by m/z."
            )
        return plain_axis(mz)
    require_kind(data, axis, mz, is_raw)
    return axis


def require_kind(data: Samples, axis: Axis, mz: Floats, is_raw: bool) -> None:
    """Refuse peak lists for a model of raw spectra on the grid `mz`, and the reverse."""
    if not np.isin(axis.mz, mz).all() and is_peak_table(data, axis) == is_raw:
        kinds = ["raw spectra", "peak lists"][:: 1 if is_raw else -1]
        raise ValueError("The model was trained on {}, but the new ones are {}.".format(*kinds))


def finite_values(data: Samples) -> Floats:
    """All the values, which may be missing but not infinite."""
    values = data.read()
    require_finite(Matrix(values, data.rows, data.columns), "X", allow_gaps=True)
    return values


def _fit_bins(mz: Floats, spectra: Floats) -> tuple[PeakBins, Prepared]:
    """A table keeps its columns, unless one peak is spread over many, as in lists from files."""
    counts = np.median(np.count_nonzero(spectra[:, mz > 0] > 0, axis=0))
    logs = np.log(positions := np.unique(mz[mz > 0]))
    crowded = len(logs) > 1 and np.median(np.diff(logs)) < Parms().peak_gap / 5
    if counts <= 1 or (crowded and counts < len(spectra) / 4):
        positions = np.exp(cut_into_sites(logs, *merge_neighbours(logs), Parms())[0][:, 0])
    bins = PeakBins(positions)
    return bins, bins.apply(mz, spectra)


def _side_by_side(parts: list[Prepared]) -> Prepared:
    if len(parts) == 1:
        return parts[0]
    faults = [max(own) for own in zip(*(part.faults for part in parts), strict=True)]
    return Prepared(np.hstack([part.values for part in parts]), faults)
