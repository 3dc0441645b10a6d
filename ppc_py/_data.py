"""The `data` mapping: its fields are read, checked and completed here."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ppc_py._ties import log
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.matrix import as_matrix, require_finite
from rbase_py.plumbing.messages import a_few
from rbase_py.semantics.factor import Factor, as_factor, require_labelled, warn_of_order
from rbase_py.semantics.record import get_field

Data = Mapping[str, Any]
_LARGEST_LOG = 709  # The exponential of anything larger overflows.


def field(data: Data, name: str) -> Any:
    """A field that `data` must have."""
    if (value := get_field(data, name, "data")) is None:
        raise ValueError(f"data[{name!r}] is None; this function needs it.")
    return value


def as_vector(values: Any, argument: str, *, finite: bool = True) -> Floats:
    """Read a sequence of numbers."""
    matrix = as_matrix(values, argument)
    if 1 not in matrix.values.shape:
        raise ValueError(f"{argument} has shape {matrix.values.shape}; give a vector.")
    if finite:
        require_finite(matrix, argument)
    return matrix.values.ravel()


def labels_as_mz(labels: pd.Index) -> Floats | None:
    """The m/z values that label an axis, NaN where a label is no number. None if most are not.

    A table that was read from a file has its labels as text. Counting from 0 or 1 is no m/z.
    """
    if labels.nlevels > 1:
        return None
    mz = np.asarray(pd.to_numeric(labels, errors="coerce"), dtype=np.float64)
    counted = any(np.array_equal(mz, np.arange(len(mz)) + start) for start in (0, 1))
    return None if counted or np.isfinite(mz).mean() <= 0.5 else mz


def as_logmz(values: Any, argument: str) -> Floats:
    """Read positions on the log scale."""
    logmz = as_vector(values, argument)
    require_logs(logmz, argument)
    return logmz


def as_peaks(peaks: Any, argument: str) -> Floats:
    """Read one spectrum's peaks: rows of (log m/z, height), or none at all."""
    if not (isinstance(peaks, np.ndarray) and peaks.dtype == np.float64 and peaks.ndim == 2):
        empty = hasattr(peaks, "__len__") and getattr(peaks, "ndim", 1) > 0 and len(peaks) == 0
        peaks = np.empty((0, 2)) if empty else as_matrix(peaks, argument).values
    if peaks.shape[1] != 2:
        raise ValueError(
            f"{argument} has shape {peaks.shape}; give one row of (log m/z, height) per peak."
        )
    if not np.isfinite(peaks).all():
        require_finite(as_matrix(peaks, argument), argument)
    require_logs(peaks[:, 0], argument)
    return peaks


def as_peaklist(peaklist: Any, argument: str) -> list[Floats]:
    """Read one peak matrix per spectrum."""
    if isinstance(peaklist, Mapping):
        peaklist = list(peaklist.values())
    listed = isinstance(peaklist, Sequence | pd.Series | np.ndarray)
    if not listed or isinstance(peaklist, str) or getattr(peaklist, "ndim", 1) not in (1, 3):
        raise TypeError(
            f"{argument} is a {type(peaklist).__name__}; give a list with one peak matrix per "
            "spectrum, such as ppc_make_peaklist returns."
        )
    if len(peaklist) == 0:
        raise ValueError(f"{argument} is empty; give one peak matrix per spectrum.")
    return [as_peaks(peaks, f"{argument}[{i}]") for i, peaks in enumerate(peaklist)]


def get_peaklist(data: Data) -> list[Floats]:
    """`data["peaklist"]`, checked."""
    if isinstance(data, Mapping) and data.get("peaklist") is None:
        raise ValueError(
            "data has no 'peaklist'; for raw spectra, store the result of ppc_make_peaklist there."
        )
    return as_peaklist(field(data, "peaklist"), "data['peaklist']")


def get_spectra(data: Data, *, convert: bool = True) -> tuple[Floats, Floats, Floats]:
    """`mz`, `logmz` and `xtr`, whose missing values are kept. `logmz` is NaN where m/z <= 0.

    Without `convert`, `xtr` keeps its own type of number.
    """
    xtr = as_matrix(field(data, "xtr"), "data['xtr']", convert=convert)
    require_finite(xtr, "data['xtr']", allow_gaps=True)
    mz, logmz = get_grid(data)
    if len(mz) != len(xtr.rows):
        hint = " The matrix looks transposed." if len(mz) == len(xtr.columns) else ""
        raise ValueError(
            f"data['xtr'] has {len(xtr.rows)} rows for {len(mz)} m/z values; "
            f"give one row per m/z and one column per spectrum.{hint}"
        )
    return mz, logmz, xtr.values


def get_grid(data: Data) -> tuple[Floats, Floats]:
    """`mz` and `logmz`. One gives the other; with neither, peak lists give their own positions."""
    mz, logmz = data.get("mz"), data.get("logmz")
    if mz is None:
        if logmz is None and (data.get("xtr") is not None or data.get("peaklist") is None):
            raise ValueError("data has neither 'mz' nor 'logmz'; give the m/z of each point.")
        if logmz is None:
            logmz = np.concatenate(get_peaklist(data))[:, 0]
            if len(logmz) == 0:
                raise ValueError("data['peaklist'] holds no peak at all; give spectra with peaks.")
        logmz = as_logmz(logmz, "data['logmz']")
        return np.exp(logmz), logmz
    mz = as_vector(mz, "data['mz']")
    if logmz is None:
        return mz, log(np.where(mz > 0, mz, np.nan))
    logmz = as_vector(logmz, "data['logmz']", finite=False)
    if len(logmz) != len(mz):
        raise ValueError(
            f"data has {len(mz)} values of 'mz' and {len(logmz)} of 'logmz'; "
            "give one of each per point, or only one of the two fields."
        )
    return mz, logmz


def get_logmz(data: Data) -> Floats:
    """The positions that peaks are moved to before they are matched to sites."""
    return require_positive_mz(get_grid(data)[1])


def require_positive_mz(logmz: Floats) -> Floats:
    """Refuse points that have no logarithm."""
    if (bad := ~np.isfinite(logmz)).any():
        raise ValueError(
            f"data has {bad.sum()} point(s) with no finite log m/z, as at m/z <= 0; drop them "
            "with ppc_subset_and_reshape and a positive user_parms['mz_min']."
        )
    require_logs(logmz, "data['logmz']")
    return logmz


def get_samples(data: Data, count: int) -> pd.Index:
    """`sample_labels`, or else the names that `xtr` or `peaklist` has, or else numbers from 0."""
    for name in ("sample_labels", "batch_labels", "patient_labels"):
        if name not in data and (dotted := name.replace("_", ".")) in data:
            raise ValueError(f"data has the field {dotted!r}, as R spells it; call it {name!r}.")
    labels = data.get("sample_labels")
    if labels is None:
        spectra = (data.get("xtr"), data.get("peaklist"))
        named = (one for one in spectra if isinstance(one, pd.DataFrame | pd.Series | Mapping))
        names = next((one.keys() for one in named if len(one.keys()) == count), range(count))
        return pd.Index(names, tupleize_cols=False)
    labels = labels if pd.api.types.is_list_like(labels) else [labels]
    if len(labels) != count:
        raise ValueError(
            f"data['sample_labels'] has {len(labels)} labels for {count} spectra; "
            "give one label per spectrum."
        )
    return pd.Index(labels)


def get_labels(data: Data, name: str, count: int) -> Factor:
    """A field with one label per spectrum, none missing. Unused levels are dropped."""
    given, samples = field(data, name), get_samples(data, count)
    labels = as_factor(given, f"data[{name!r}]", samples)
    require_labelled(labels.codes, samples, f"data[{name!r}]")
    labels = labels.drop_unused()
    if name == "ytr":
        warn_of_order(labels, "the class codes, the folds and the ties")
    return labels


def get_classes(data: Data, count: int) -> Factor:
    """`ytr`, which must hold two or more classes."""
    classes = get_labels(data, "ytr", count)
    if len(classes.levels) < 2:
        raise ValueError(f"data['ytr'] holds only the class {a_few(classes.levels)}; add another.")
    return classes


def get_array(fit: Any, name: str, argument: str, shape: tuple[int | None, ...]) -> Floats:
    """A numeric field of an earlier step's result. None in `shape` stands for any length."""
    values = np.atleast_1d(np.asarray(get_field(fit, name, argument), dtype=np.float64))
    fitting = (wanted in (None, found) for wanted, found in zip(shape, values.shape, strict=True))
    if values.ndim != len(shape) or values.size == 0 or not all(fitting):
        wanted = " x ".join("any" if length is None else str(length) for length in shape)
        raise ValueError(
            f"{argument}[{name!r}] has shape {values.shape}, where {wanted} is needed; "
            "give results that were made from the same sites and spectra."
        )
    return values


def require_logs(positions: Floats, argument: str, limit: float = _LARGEST_LOG) -> None:
    """Refuse positions that are too large to be logarithms."""
    if (largest := np.abs(positions).max(initial=0)) > limit:
        raise ValueError(
            f"{argument} holds the position {largest:g}, which cannot be a log m/z; "
            "give the natural logarithm of m/z."
        )
