"""Keep an m/z range, and lay each patient's batches end to end."""

import math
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
    require_positive_mz,
)
from ppc_py._parms import Parms, UserParms, as_parms
from ppc_py._ties import log
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.names import match
from rbase_py.semantics.factor import warn_of_order
from rbase_py.semantics.session import r_function, warn_of_quirk


@r_function
def ppc_subset_and_reshape(data: Data, user_parms: UserParms) -> dict[str, Any]:
    """Cut raw spectra to an m/z range, and join each patient's batches into one spectrum.

    Parameters
    ----------
    data : mapping
        `xtr` (points x spectra), `mz` or `logmz`, and optionally `ytr` and `sample_labels`.
        For batches, also `batch_labels` and `patient_labels`, one of each per spectrum.
    user_parms : mapping
        Reads `mz_min` and `mz_max`; points on a limit are kept. Batches need both limits.

    Returns
    -------
    dict
        A copy of `data` with new `mz`, `logmz`, `xtr`, `ytr` (a Categorical) and `sample_labels`.
        With batches, `xtr` has one column per patient, in the order of the first batch. The
        batches follow each other in sorted order, which `batches` gives, and each is shifted along
        `mz` and `logmz` to clear the one before. `mz_labels` holds each row's true m/z and batch.

    Examples
    --------
    >>> data = {"mz": [10, 20, 30], "xtr": [[1, 2], [3, 4], [5, 6]],
    ...         "batch_labels": ["A", "B"], "patient_labels": ["p", "p"]}
    >>> joined = ppc_subset_and_reshape(data, {"mz_min": 15, "mz_max": 40})
    >>> joined["xtr"].ravel(), joined["mz_labels"]
    (array([3., 5., 4., 6.]), ['20-A', '30-A', '20-B', '30-B'])
    """
    return subset_and_reshape(data, user_parms, copy=True)


def subset_and_reshape(data: Data, user_parms: UserParms, *, copy: bool) -> dict[str, Any]:
    """`ppc_subset_and_reshape`. Without `copy`, an `xtr` that needs no change is passed on."""
    parms = as_parms(user_parms)
    mz, logmz, xtr = get_spectra(data)
    kept = _in_range(mz, parms)
    mz, logmz, count = mz[kept], require_positive_mz(logmz[kept]), xtr.shape[1]
    result = {**data, "mz": mz, "logmz": logmz, **_labels(data, count)}
    if data.get("batch_labels") is None:
        return result | {"xtr": xtr[kept] if copy or not kept.all() else xtr}
    layout = _layout(data, count, None)
    layout = layout.sort_values(layout.columns[0])
    spectra, patients = layout.to_numpy(), list(layout.index)
    result |= _joined_grid(mz, layout.columns, *batch_shifts(parms, mz))
    result |= {"sample_labels": patients, "patient_labels": patients}
    result["xtr"] = np.vstack([xtr[np.ix_(kept, batch)] for batch in spectra.T])
    if data.get("ytr") is not None:
        result["ytr"] = result["ytr"][spectra[:, 0]]
    return result


@r_function
def ppc_subset_and_reshape_peakdata(
    data: Data, user_parms: UserParms, *, r_quirks: bool = False
) -> dict[str, Any]:
    """Cut peak lists to an m/z range, and join each patient's batches into one list.

    Parameters
    ----------
    data : mapping
        `peaklist`, and optionally `mz` or `logmz`, `ytr` and `sample_labels`. For batches, also
        `batch_labels` and `patient_labels`, and `batches` to order them (default: sorted).
    user_parms : mapping
        Reads `mz_min` and `mz_max`; peaks on a limit are dropped. Batches need both limits.
    r_quirks : bool, default False
        Shift `mz` and `logmz` of later batches as R does: by another amount than their peaks, which
        then match the wrong sites or none (PPC-6).

    Returns
    -------
    dict
        A copy of `data` with new `mz`, `logmz`, `peaklist`, `ytr` (a Categorical) and
        `sample_labels`. With batches, there is one peak matrix per patient, in sorted order, the
        classes are sorted too, and `mz_labels` holds the true m/z and batch of each `mz`.

    Examples
    --------
    >>> data = {"peaklist": [[[2.0, 5.0], [4.0, 7.0]]]}
    >>> ppc_subset_and_reshape_peakdata(data, {"mz_min": 10})["peaklist"]
    [array([[4., 7.]])]
    """
    return reshape_peakdata(data, user_parms, r_quirks)


def reshape_peakdata(data: Data, user_parms: UserParms, r_quirks: bool = False) -> dict[str, Any]:
    """`ppc_subset_and_reshape_peakdata`, out of the reach of `like_r`."""
    parms = as_parms(user_parms)
    peaklist = get_peaklist(data)
    mz, logmz = get_grid(data)
    kept = _in_range(mz, parms)
    mz, logmz, count = mz[kept], require_positive_mz(logmz[kept]), len(peaklist)
    low = math.log(parms.mz_min) if parms.mz_min else -math.inf
    high = math.log(parms.mz_max) if parms.mz_max else math.inf
    peaklist = [peaks[(low < peaks[:, 0]) & (peaks[:, 0] < high)] for peaks in peaklist]
    result = {**data, "mz": mz, "logmz": logmz, "peaklist": peaklist, **_labels(data, count)}
    if data.get("batch_labels") is None:
        return result
    layout = _layout(data, count, data.get("batches"))
    shift, log_shift = batch_shifts(parms, mz)
    result["peaklist"] = [
        np.vstack([peaklist[at] + (j * log_shift, 0) for j, at in enumerate(spectra)])
        for spectra in layout.to_numpy()
    ]
    if r_quirks:
        shift, log_shift = 2 * np.ptp(mz), 2 * np.ptp(log(mz))
    elif len(layout.columns) > 1:
        warn_of_quirk("PPC-6", "R would shift the logmz of later batches away from their peaks.")
    warn_of_order(get_labels(data, "patient_labels", count), "the order of the patients")
    result |= _joined_grid(mz, layout.columns, shift, log_shift)
    first = layout.to_numpy()[:, 0]
    named = data.get("sample_labels") is not None
    result["sample_labels"] = list(get_samples(data, count)[first] if named else layout.index)
    if data.get("ytr") is not None:
        plain = {"ytr": np.asarray(result["ytr"])[first]}  # R sorts the classes afresh.
        result["ytr"] = get_labels(plain, "ytr", len(first)).categorical()
    return result


def batch_shifts(parms: Parms, mz: Floats) -> tuple[float, float]:
    """How far each batch lies beyond the one before, in m/z and in log m/z."""
    if parms.mz_min is None or parms.mz_max is None:
        raise ValueError(
            "data has batches, so user_parms needs both 'mz_min' and 'mz_max'; "
            "give the same limits for training and new spectra."
        )
    log_shift = 2 * (math.log(parms.mz_max) - math.log(parms.mz_min + 1))
    if log_shift <= math.log(parms.mz_max / (parms.mz_min or mz.min())):
        raise ValueError(
            f"With mz_min {parms.mz_min:g} and mz_max {parms.mz_max:g} in user_parms, the batches "
            "would overlap in log m/z; give an mz_min of 1 or more and a wider range."
        )
    return 2 * (parms.mz_max - parms.mz_min), log_shift


def _layout(data: Data, count: int, order: Any) -> pd.DataFrame:
    """Patients x batches: the position of each spectrum. Both are sorted, or batches in `order`."""
    patients = get_labels(data, "patient_labels", count)
    labels = get_labels(data, "batch_labels", count)
    columns, batches = labels.codes, labels.levels
    if order is None:
        warn_of_order(labels, "the order of the batches")
    else:
        listed = pd.Index(order if pd.api.types.is_list_like(order) else [order])
        places = match(batches, listed)
        if len(listed) != len(batches) or (places < 0).any():
            raise ValueError(
                f"data['batches'] lists {a_few(listed)}, but data['batch_labels'] holds "
                f"{a_few(batches)}; list each batch once."
            )
        columns, batches = places[columns], listed
    cells = patients.codes * len(batches) + columns
    counts = np.bincount(cells, minlength=len(patients.levels) * len(batches))
    if (counts != 1).any():
        at = (counts != 1).argmax()
        patient, batch = divmod(at, len(batches))
        raise ValueError(
            f"data has {counts[at]} spectra of patient "
            f"{a_few([patients.levels[patient]])} in batch {a_few([batches[batch]])}; "
            "give one spectrum per patient and batch."
        )
    spectra = cells.argsort().reshape(-1, len(batches))
    if data.get("ytr") is not None:
        classes = get_labels(data, "ytr", count).codes[spectra]
        if (mixed := (classes != classes[:, :1]).any(axis=1)).any():
            raise ValueError(
                f"data['ytr'] gives patient(s) {a_few(patients.levels[mixed])} different classes "
                "in different batches; give each patient one class."
            )
    return pd.DataFrame(spectra, patients.levels, batches)


def _in_range(mz: Floats, parms: Parms) -> Bools:
    low = -math.inf if parms.mz_min is None else parms.mz_min
    high = math.inf if parms.mz_max is None else parms.mz_max
    kept = (low <= mz) & (mz <= high)
    if not kept.any():
        raise ValueError(
            f"user_parms keeps m/z from {low:g} to {high:g}, but data runs from {mz.min():g} to "
            f"{mz.max():g}; change mz_min and mz_max."
        )
    return kept


def _labels(data: Data, count: int) -> dict[str, Any]:
    """Labels in the order of the spectra, as the column names that aligned them are not kept."""
    labels: dict[str, Any] = {"sample_labels": list(get_samples(data, count))}
    if data.get("ytr") is not None:
        labels["ytr"] = get_labels(data, "ytr", count).categorical()
    return labels


def _joined_grid(mz: Floats, batches: pd.Index, shift: float, log_shift: float) -> dict[str, Any]:
    steps = np.arange(len(batches))[:, None]
    rounded = [f"{value:.15g}" for value in _round_to_tenths(mz).tolist()]
    return {
        "mz": (mz + steps * shift).ravel(),
        "logmz": (log(mz) + steps * log_shift).ravel(),
        "mz_labels": [f"{value}-{batch}" for batch in batches for value in rounded],
        "batches": list(batches),
    }


def _round_to_tenths(values: Floats) -> Floats:
    """R's `round(values, 1)`: the nearer tenth in float64, or the even one if both are as near."""
    tenths = np.floor(values * 10)
    down, up = tenths / 10, np.ceil(values * 10) / 10
    below, above = values - down, up - values
    return np.where((below < above) | ((below == above) & (tenths % 2 == 0)), down, up)
