"""From spectra on any m/z grid to the fixed columns that a classifier needs."""

from typing import Any

import numpy as np
import pandas as pd

from omiclass.core.axis import Axis, find_axis, is_peak_table, plain_axis
from omiclass.core.samples import Samples
from ppc_py._for_omiclass import (
    Candidates,
    Parms,
    Prepared,
    Preprocessing,
    cut_into_sites,
    fit_preprocessing,
    merge_neighbours,
)
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.plumbing.matrix import Matrix, require_finite
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.semantics.record import Record

NO_PEAK = "blank: it has none of the model's peaks"
FOREIGN = "foreign: it matches few of the model's peaks"
_MOST_ABSENT = 0.05  # The share of a table's columns that new data may lack.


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
        if (axis := find_axis(data.columns)) is not None:
            require_kind(data, axis, self.mz, self.is_raw)
        elif data.shape[1] != len(self.mz) or self.batches:
            raise ValueError(
                f"X has {data.shape[1]} features, but {model} is expecting {len(self.mz)} features "
                "as input. For spectra on another grid, label the columns by m/z."
            )
        axis = axis or plain_axis(self.mz)
        values = finite_values(data, self.is_raw)
        kept = np.concatenate([part.mz for part in self.parts])
        if not self.is_raw and len(kept) == np.count_nonzero(self.mz > 0):
            require_columns(axis.mz, kept)
        pairs = zip(self.parts, axis.parts(self.batches), strict=True)
        return _side_by_side([part.apply(axis.mz[at], values[:, at]) for part, at in pairs])


def fit_spectrum_step(
    data: Samples, axis: Axis, peaks: bool, **settings: Any
) -> tuple[SpectrumStep, Prepared]:
    """Learn from raw spectra or a table of `peaks`, and give what `prepare` would make of them."""
    values, fit = finite_values(data, not peaks), _fit_bins if peaks else fit_preprocessing
    fits = [fit(axis.mz[at], values[:, at], **settings) for at in axis.parts(axis.batches)]
    step = SpectrumStep(axis.mz, axis.batches, [part for part, _ in fits])
    return step, _side_by_side([prepared for _, prepared in fits])


def require_kind(data: Samples, axis: Axis, mz: Floats, is_raw: bool) -> None:
    """Refuse peak lists for a model of raw spectra on the grid `mz`, and the reverse."""
    if not np.isin(axis.mz, mz).all() and is_peak_table(data, axis) == is_raw:
        known, new = ("raw spectra", "peak lists") if is_raw else ("peak lists", "raw spectra")
        raise ValueError(f"The model was trained on {known}, but the new ones are {new}.")


def are_joined_lists(mz: Floats, spectra: Floats) -> bool:
    """Whether one peak is spread over many columns of a table, as it is in lists from files."""
    counts = np.median(np.count_nonzero(spectra[:, mz > 0] > 0, axis=0))
    steps = np.diff(np.log(np.unique(mz[mz > 0])))
    crowded = len(steps) > 0 and np.median(steps) < Parms().peak_gap / 5
    return bool(counts <= 1 or (crowded and counts < len(spectra) / 4))


def require_columns(given: Floats, wanted: Floats, needed: Floats | None = None) -> None:
    """Refuse a table that lacks many columns of the training table: they would pass for no peak.

    A table with other m/z values lacks only those that are beyond its range. None that is
    at one of the `needed` peaks may be left out.
    """
    own = _among(given, wanted).all()
    reach = 1 + Parms().peak_gap / 2
    beyond = (wanted * reach < given.min()) | (wanted > given.max() * reach)
    absent = wanted[~_among(wanted, given) if own else beyond]
    found = (
        f"The new table lacks {len(absent)} of the model's {len(wanted)} columns "
        f"(m/z {a_few(absent.round(2))})"
    )
    vital = own and needed is not None and (abs(np.log(absent[:, None] / needed)) < reach - 1).any()
    if vital or len(absent) > _MOST_ABSENT * len(wanted):
        raise ValueError(
            f"{found}. If they were measured and hold no peak, add them with zeros; "
            "otherwise train on the shared columns."
        )
    if own and len(absent):
        warn(f"{found}; they count as holding no peak.")


def _among(values: Floats, others: Floats) -> Bools:
    """Which values are among the others, apart from how a file rounded them."""
    return np.isclose(values, others[Candidates(others).nearest(values, None)], rtol=1e-5, atol=0)


def finite_values(data: Samples, is_raw: bool) -> Floats:
    """All the values, which may be missing but not infinite.

    Raw spectra keep their number type, as preprocessing converts a few at a time.
    """
    values = data.values if is_raw and isinstance(data.values, np.ndarray) else data.read()
    require_finite(Matrix(values, data.rows, data.columns), "X", allow_gaps=True)
    return values


def _fit_bins(mz: Floats, spectra: Floats) -> tuple[PeakBins, Prepared]:
    """A table keeps its columns, unless they are the positions of lists."""
    logs = np.log(positions := np.unique(mz[mz > 0]))
    if are_joined_lists(mz, spectra):
        positions = np.exp(cut_into_sites(logs, *merge_neighbours(logs), Parms())[0][:, 0])
    bins = PeakBins(positions)
    return bins, bins.apply(mz, spectra)


def _side_by_side(parts: list[Prepared]) -> Prepared:
    if len(parts) == 1:
        return parts[0]
    faults = [max(own) for own in zip(*(part.faults for part in parts), strict=True)]
    return Prepared(np.hstack([part.values for part in parts]), faults)
