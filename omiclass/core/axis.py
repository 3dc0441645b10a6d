"""What the columns of a table of spectra stand for."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from omiclass.core.samples import Samples
from ppc_py._for_omiclass import as_vector, labels_as_mz
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.spectra.spectrum import MZ_HEADING, are_even

# These limits are our own rules of thumb.
_FEWEST_RAW_POINTS = 50
_SURELY_RAW_POINTS = 202  # One more than the default window of ppc's peak finder.
_SPECTRA_TO_JUDGE = 100
_MOST_NEGATIVE = 0.05

_PEAK_WIDTH = 0.0025
"""On either side, as a share of the m/z: half of ppc's least gap between peaks."""


class Axis(NamedTuple):
    """The m/z of each column. With batches, the columns are labelled (batch, m/z)."""

    mz: Floats
    batch: Ints
    """Positions in `batches`; all 0 without batches."""
    batches: list[str]

    def parts(self, batches: list[str]) -> list[slice | Ints]:
        """The columns of each of a model's batches."""
        if sorted(batches) != self.batches:
            raise ValueError(
                f"The new spectra have the batches [{a_few(self.batches)}], but the model was "
                f"trained on [{a_few(batches)}]; give the same ones."
            )
        if not batches:
            return [slice(None)]
        return [np.flatnonzero(self.batch == self.batches.index(name)) for name in batches]


def plain_axis(mz: Floats) -> Axis:
    """An axis without batches."""
    return Axis(mz, np.zeros(len(mz), dtype=np.intp), [])


def find_axis(columns: pd.Index, mz: Any = None) -> Axis | None:
    """The axis that `mz` gives, or else the column labels. None if they are no m/z values."""
    if mz is not None:
        mz = as_vector(mz, "mz")
        if len(mz) != len(columns):
            raise ValueError(
                f"mz has {len(mz)} values, but X has {len(columns)} columns; "
                "give one m/z per column, with the spectra in rows."
            )
        return plain_axis(mz)
    labels = labels_as_mz(columns.get_level_values(-1)) if columns.nlevels <= 2 else None
    if labels is None:
        return None
    if not np.isfinite(labels).all():
        raise ValueError(
            f"X has column(s) {a_few(columns[~np.isfinite(labels)])} among its m/z values; "
            "leave them out."
        )
    if columns.nlevels == 1:
        return plain_axis(labels)
    codes, batches = pd.factorize(columns.get_level_values(0).astype(str), sort=True)
    return Axis(labels, codes, list(batches))


def as_data(values: Floats, samples: pd.Index, axis: Axis, least: float | None) -> dict[str, Any]:
    """The `data` of `ppc_py`, with the row numbers as `patient_labels`.

    With `least`, the values are peak heights, which count if they are above it and above 0.
    """
    parts, rows = axis.parts(axis.batches), np.arange(len(values))
    data: dict[str, Any] = {"patient_labels": np.tile(rows, len(parts))}
    data["sample_labels"] = samples.take(data["patient_labels"])
    if axis.batches:
        data["batch_labels"] = np.repeat(axis.batches, len(rows)).tolist()
    if least is not None:
        logs = np.log(np.where(axis.mz > 0, axis.mz, 1))
        present = (values > max(least, 0)) & (axis.mz > 0)
        peaklist = [
            np.column_stack([logs[at][found], row[found]])
            for at in parts
            for row, found in zip(values[:, at], present[:, at], strict=True)
        ]
        return data | {"mz": axis.mz, "peaklist": peaklist}
    mz = axis.mz[parts[0]]
    if not all(np.array_equal(axis.mz[at], mz) for at in parts):
        raise ValueError("The batches have different m/z values; put them all on one grid.")
    xtr = np.vstack([values[:, at] for at in parts]) if axis.batches else values
    return data | {"mz": mz, "xtr": xtr.T}


def all_numbers(columns: pd.Index) -> bool:
    """Whether every label could be an m/z value."""
    labels = labels_as_mz(columns.get_level_values(-1))
    return labels is not None and bool(np.isfinite(labels).all())


def holds_spectra(data: Samples) -> bool:
    """Whether the name of the column axis says m/z, or else its labels plainly are."""
    if not all_numbers(data.columns) or (axis := find_axis(data.columns)) is None:
        return False
    if not (MZ_HEADING.search(str(data.columns.names[-1])) or _are_plainly_mz(np.unique(axis.mz))):
        return False
    # Heights are not negative, but the values of a logged or centred table are.
    return not is_peak_table(data, axis) or (_some(data) < 0).mean() < _MOST_NEGATIVE


def is_peak_table(data: Samples, axis: Axis | None) -> bool:
    """Raw spectra have many points at even steps, and their peaks spread over neighbouring ones."""
    points = data.shape[1] if axis is None else np.unique(axis.mz).size
    if points < _FEWEST_RAW_POINTS or (axis is not None and not are_even([np.unique(axis.mz)])):
        return True
    values = _some(data)
    filled = np.nan_to_num(values) != 0
    if np.count_nonzero(filled[:, 1:] & filled[:, :-1]) < np.count_nonzero(filled) / 4:
        return True
    return (axis is None or points < _SURELY_RAW_POINTS) and not _neighbours_agree(values, axis)


def _are_plainly_mz(labels: Floats) -> bool:
    """Measured numbers have decimals. Ids have none, but for R's 226.1 after a repeated 226."""
    if np.isin(np.floor(labels), labels).mean() < 0.5:
        return True
    # A fine grid passes through the whole numbers, but nearly all its steps are shorter than 1.
    return len(labels) > 1 and bool(np.quantile(np.diff(labels), 0.95) < 1)


def _some(data: Samples) -> Floats:
    return data.read(slice(None, None, math.ceil(data.shape[0] / _SPECTRA_TO_JUDGE)))


def _neighbours_agree(values: Floats, axis: Axis | None) -> bool:
    """Whether neighbouring points of the mean spectrum correlate by 0.5 or more."""
    means = np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
    means = means if axis is None else means[np.lexsort((axis.mz, axis.batch))]
    means -= means.mean()
    return bool(means[1:] @ means[:-1] >= 0.5 * (means @ means))


def summits(columns: pd.Index, heights: Floats) -> Bools:
    """Which columns are the highest of their peak. Without an m/z axis, all are."""
    if (axis := find_axis(columns)) is None:
        return np.ones(len(columns), dtype=bool)
    places = np.log(np.maximum(axis.mz, 1e-9)) + 100 * axis.batch
    order = np.argsort(places)
    windows = places[order].searchsorted(places[:, None] + [-_PEAK_WIDTH, _PEAK_WIDTH])
    return heights >= np.maximum.reduceat(np.append(heights[order], 0), windows.ravel())[::2]
