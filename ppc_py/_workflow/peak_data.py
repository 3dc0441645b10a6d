"""Bring training spectra and new ones to the same form: one peak matrix per patient."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ppc_py._data import (
    Data,
    get_grid,
    get_labels,
    get_peaklist,
    get_samples,
    get_spectra,
    labels_as_mz,
    require_logs,
)
from ppc_py._parms import UserParms, as_parms
from ppc_py._peaks import ppc_make_peaklist
from ppc_py._reshape import (
    batch_shifts,
    reshape_peakdata,
    subset_and_reshape,
)
from rbase_py.plumbing.arguments import require_type
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.spectra.spectrum import interpolate

_LARGEST_LOG_MZ = 25  # An m/z of 7e10. The steps allow more, as each batch shifts the next.


def require_spectra(data: Any, argument: str) -> None:
    """Refuse anything but a mapping with raw spectra or peak lists."""
    wanted = "a mapping such as ppc_load returns, or {'xtr': points x spectra, 'mz': their m/z}"
    require_type(data, Mapping, argument, wanted)
    if data.get("xtr") is None and data.get("peaklist") is None:
        raise ValueError(f"{argument} has neither 'xtr' nor 'peaklist'; it has {list(data)}.")


def with_limits(data: Data, user_parms: UserParms) -> dict[str, Any]:
    """A copy of the settings, with the m/z limits that the data needs and the caller left open."""
    as_parms(user_parms)
    given = {key: value for key, value in (user_parms or {}).items() if value is not None}
    mz = get_grid(data)[0]
    lowest = float(mz[mz > 0].min(initial=np.inf))
    if data.get("batch_labels") is not None and lowest < np.inf:
        # The margins keep a new spectrum's peaks at the outermost sites.
        low, high = max(1, math.floor(0.95 * lowest)), math.ceil(1.05 * mz.max())
        return {"mz_min": low, "mz_max": high} | given
    return {"mz_min": lowest} | given if mz.min() < lowest < np.inf else given


def as_peak_data(data: Data, user_parms: UserParms) -> dict[str, Any]:
    """Cut to the limits, join the batches and find the peaks. The raw spectra are not kept."""
    if data.get("mz_labels") is not None and data.get("batch_labels") is not None:
        raise ValueError("data has its batches joined already; give it as it was read.")
    if data.get("xtr") is not None:
        joined = subset_and_reshape(data, user_parms, copy=False)
        joined["peaklist"] = ppc_make_peaklist(joined, user_parms)
        del joined["xtr"]
        return joined | _groups(data, joined.get("patient_labels"))
    require_logs(np.concatenate(get_peaklist(data))[:, 0], "'peaklist'", _LARGEST_LOG_MZ)
    # To draw among repeated positions as R does takes quadratic time, and changes no match.
    mz, logmz = get_grid(data)
    logmz, first = np.unique(logmz, return_index=True)
    distinct = {**data, "mz": mz[first], "logmz": logmz}
    return reshape_peakdata(distinct, user_parms) | _groups(data, None)


def _groups(data: Data, order: Any) -> dict[str, Ints]:
    """The group code of each spectrum or, with batches, of each patient in `order` or sorted."""
    if data.get("groups") is None:
        return {}
    count = len(data["peaklist"]) if data.get("xtr") is None else np.shape(data["xtr"])[1]
    codes = get_labels(data, "groups", count).codes
    if data.get("batch_labels") is None:
        return {"groups": codes}
    patients = get_labels(data, "patient_labels", count)
    codes = codes[np.unique(patients.codes, return_index=True)[1]]
    return {"groups": codes if order is None else codes[patients.levels.get_indexer(order)]}


def onto_grid(data: Data, grid: Floats) -> Data:
    """Raw spectra on `grid`, with neither gaps nor repeated m/z, which would hide peaks."""
    mz, _, xtr = get_spectra(data)
    grid, missing = np.unique(grid), np.isnan(xtr.min(axis=0))
    # A caller's own logmz could be on another scale than that of later spectra.
    data = {**data, "mz": grid, "logmz": None}
    if np.array_equal(mz, grid) and not missing.any():
        return data
    samples = get_samples(data, xtr.shape[1])
    filled = np.empty((len(grid), len(samples)), order="F")
    for column, sample in enumerate(samples):
        filled[:, column] = interpolate(mz, xtr[:, column], grid, f"Spectrum {a_few([sample])}")[0]
    report_gaps(mz, xtr, samples)
    return {**data, "xtr": filled, "sample_labels": samples}


def report_gaps(mz: Floats, xtr: Floats, samples: pd.Index) -> None:
    """Warn of missing intensities between measured ones."""
    bridged = []
    for column in np.flatnonzero(np.isnan(xtr.min(axis=0))):
        missing = np.isnan(xtr[:, column])
        low, high = mz[~missing].min(initial=np.inf), mz[~missing].max(initial=-np.inf)
        if missing[(low < mz) & (mz < high)].any():
            bridged.append(samples[column])
    if bridged:
        warn(f"Missing intensities in {len(bridged)} spectra ({a_few(bridged)}) were interpolated.")


def new_grid(new: Data, training: Floats) -> Data:
    """The grid of new raw spectra: their own, their row labels, or else the training one."""
    if own := {name: new[name] for name in ("mz", "logmz") if new.get(name) is not None}:
        return own
    xtr = new["xtr"]
    mz = labels_as_mz(xtr.index) if isinstance(xtr, pd.DataFrame | pd.Series) else None
    # A table that was cut down keeps its old row numbers.
    numbered = mz is not None and xtr.index.dtype.kind in "iu" and (np.diff(mz) == 1).all()
    return {"mz": training if mz is None or (numbered and (training % 1).any()) else mz}


def true_positions(sites: Floats, data: Data, user_parms: UserParms) -> tuple[Floats, Ints]:
    """Undo the shift that joined the batches: each site's m/z, and its place in `batches`."""
    if data.get("batch_labels") is None:
        return np.exp(sites), np.zeros(len(sites), dtype=np.intp)
    starts = data["logmz"].reshape(len(data["batches"]), -1).min(axis=1)
    shift = batch_shifts(as_parms(user_parms), data["mz"])[1]
    # Rounding may leave a site at the very start of a batch a hair below it.
    batch = np.searchsorted(starts[1:], sites + 1e-9)
    return np.exp(sites - batch * shift), batch


def require_measured(data: Data, peaks: pd.DataFrame, peak_gap: float) -> None:
    """Refuse a raw spectrum that has no values around a peak, which would pass for absent."""
    mz, _, xtr = get_spectra(data)
    order = mz.argsort()
    mz, places = mz[order], peaks["mz"].to_numpy()
    reach = places * max(peak_gap / 2, 1e-9)
    # The points within reach of each peak or, on a coarse grid, the two next to it.
    starts = np.minimum(mz.searchsorted(places - reach), mz.searchsorted(places) - 1).clip(0)
    ends = np.maximum(mz.searchsorted(places + reach), mz.searchsorted(places) + 1)
    outside = (places + reach < mz[0]) | (places - reach > mz[-1])
    for column in np.flatnonzero(np.isnan(xtr.min(axis=0)) | outside.any()):
        seen = np.append(0, np.cumsum(~np.isnan(xtr[order, column])))
        unseen = outside | (seen.take(ends, mode="clip") == seen[starts])
        if "batch" in peaks:
            unseen &= (peaks["batch"] == data["batch_labels"][column]).to_numpy()
        if unseen.any():
            raise ValueError(
                f"Spectrum {a_few(get_samples(data, xtr.shape[1])[[column]])} has no values around "
                f"{unseen.sum()} of the model's {len(peaks)} peaks (m/z "
                f"{a_few(places[unseen].round(1))}); leave it out, or train on the range that "
                "it covers, with mz_min and mz_max."
            )
