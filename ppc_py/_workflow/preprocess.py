"""The preprocessing of a `data` mapping: one fit for each batch."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ppc_py._data import Data, get_labels, get_samples, get_spectra
from ppc_py._parms import UserParms, as_parms
from ppc_py._workflow.peak_data import report_gaps
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.spectra.preprocessing import Preprocessing, fit_preprocessing

Preprocess = bool | Mapping[str, float | None]
SETTINGS = ("smoothing", "baseline", "max_drift")
_LABELS = ("ytr", "batch_labels", "patient_labels", "groups")
_PEAK_WINDOW = 0.005  # As a share of m/z: the width of a site in Tibshirani et al. (2004).


def as_settings(preprocess: Preprocess) -> dict[str, Any] | None:
    """The arguments of `fit_preprocessing`, or None for no preprocessing."""
    if isinstance(preprocess, bool | np.bool_):
        return {} if preprocess else None
    if not isinstance(preprocess, Mapping) or not set(preprocess) <= set(SETTINGS):
        raise ValueError(
            f"preprocess is {preprocess!r}; give True, False, or a mapping with any of "
            f"{a_few(SETTINGS)}."
        )
    return dict(preprocess)


def fit_batches(
    data: Data, user_parms: UserParms, settings: Mapping[str, Any]
) -> tuple[list[Preprocessing], Data]:
    """Learn the preprocessing, and give the prepared data without the spectra that are unusable."""
    parms, (mz, batches) = as_parms(user_parms), _split(data)
    settings = {**settings, "mz_min": parms.mz_min, "mz_max": parms.mz_max}
    fits = [fit_preprocessing(mz, spectra, **settings) for spectra in batches]
    steps = [step for step, _ in fits]
    data, faults = _gather(data, steps[0].mz, [prepared for _, prepared in fits])
    if (bad := faults != "").any():
        samples = get_samples(data, len(bad))
        if data.get("batch_labels") is not None:  # A patient needs every batch.
            patients = get_labels(data, "patient_labels", len(bad)).codes
            bad = np.isin(patients, patients[bad])
        report_left_out(samples, faults)
        data = _only(data, ~bad)
    return steps, data


def apply_batches(steps: list[Preprocessing], data: Data) -> tuple[Data, np.ndarray]:
    """Prepare new spectra, whose batches are in the training order. Also give each one's fault."""
    mz, batches = _split(data)
    parts = [step.apply(mz, spectra) for step, spectra in zip(steps, batches, strict=True)]
    return _gather(data, steps[0].mz, parts)


def for_prepared(user_parms: Mapping[str, Any], steps: list[Preprocessing]) -> dict[str, Any]:
    """The settings of the peak finder for prepared spectra, whose baseline is gone already."""
    span = max(3, round(_PEAK_WINDOW / np.median(np.diff(np.log(steps[0].mz)))))
    given = user_parms.get("minht")  # In the instrument's units.
    floor = min(step.noise_floor for step in steps) if given is None else math.sqrt(max(given, 0))
    return {"span": span, "stn": 0.0, **user_parms, "minht": floor}


def report_left_out(samples: pd.Index, faults: np.ndarray) -> None:
    """Name the training spectra that have a fault."""
    for fault in dict.fromkeys(faults[faults != ""]):
        names = samples[faults == fault]
        warn(f"Left {len(names)} of the spectra out of training: {a_few(names, 20)} ({fault}).")


def _split(data: Data) -> tuple[Floats, Iterator[Floats]]:
    """The grid, and for each batch its spectra x points."""
    mz, _, xtr = get_spectra(data, convert=False)
    report_gaps(mz, xtr, get_samples(data, xtr.shape[1]))
    return mz, (xtr.T[batch] for batch in _batches(data, xtr.shape[1]))


def _batches(data: Data, count: int) -> list[Any]:
    """The spectra of each batch, as an index."""
    if data.get("batch_labels") is None:
        return [slice(None)]
    batches = get_labels(data, "batch_labels", count)
    return [batches.codes == code for code in range(len(batches.levels))]


def _gather(data: Data, mz: Floats, parts: list[Any]) -> tuple[Data, np.ndarray]:
    count = sum(len(part.faults) for part in parts)
    values = parts[0].values if len(parts) == 1 else np.empty((count, len(mz)))
    faults = np.empty(count, dtype=object)
    for batch, part in zip(_batches(data, count), parts, strict=True):
        values[batch], faults[batch] = part
    given = [name for name in _LABELS if data.get(name) is not None]
    labels = {name: get_labels(data, name, count).categorical() for name in given}
    spectra = {"mz": mz, "logmz": None, "xtr": values.T, "sample_labels": get_samples(data, count)}
    return {**data, **labels, **spectra}, faults


def _only(data: Data, kept: Bools) -> Data:
    fields = (name for name in (*_LABELS, "sample_labels") if data.get(name) is not None)
    left = {name: data[name][kept] for name in fields} | {"xtr": data["xtr"][:, kept]}
    if len(lost := left["ytr"].categories.difference(left["ytr"].unique())):
        raise ValueError(f"No usable spectrum is left of class {a_few(lost)}; measure it again.")
    if data.get("filenames") is not None:
        left["filenames"] = np.asarray(data["filenames"])[kept].tolist()
    return {**data, **left}
