"""Read folders of mass spectra into a table."""

import os
from typing import Any

import numpy as np
import pandas as pd

from omiclass.spectra.axis import find_axis
from omiclass.spectra.files import find_spectra, in_folders, name_patients
from omiclass.spectra.table import as_table, join_batches
from ppc_py._for_omiclass import are_even, as_vector
from rbase_py.arrays import Floats
from rbase_py.files import FilePath


def read_spectra(
    path: FilePath, *, mz: Any = None, peaks: bool | None = None, batches: bool = False
) -> pd.DataFrame:
    """Read mass spectra from text, mzML, mzXML or MGF files, or from Bruker flex folders.

    Parameters
    ----------
    path : str or path
        A file, or a folder with files or further folders. Files may be compressed.
    mz : array-like, optional
        The grid for raw spectra. By default the first file's, over the range that they share.
    peaks : bool, optional
        Whether the files are peak lists. By default they are if they say that they are centroided
        or, where they say nothing, if their m/z values are unevenly spaced.
    batches : bool, default False
        Whether each folder is a batch, with one file of the same name for every patient.

    Returns
    -------
    DataFrame of shape (n_spectra, n_points)
        Labelled by m/z, or with batches by (batch, m/z). A spectrum is named by its title if its
        file has several, or else after the file; by its path if such names repeat. A raw spectrum
        is NaN where it does not reach, and a peak list is 0 where it has no peak.

    Examples
    --------
    >>> np.savetxt("p1.csv", [[100, 1], [101, 3], [102, 2]], delimiter=",")
    >>> read_spectra("p1.csv")
    mz  100.0  101.0  102.0
    p1    1.0    3.0    2.0
    """
    return _read(path, batches, None if mz is None else as_vector(mz, "mz"), peaks)


def read_like(path: FilePath, model: Any) -> pd.DataFrame:
    """Read new spectra for a fitted classifier: on its grid, and in its batches."""
    features = model.fitted_.features
    if (axis := find_axis(features.names, getattr(model, "mz", None))) is None:
        raise ValueError(f"{path} holds spectra, but the model's features are no m/z values.")
    low, high = getattr(model, "mz_min", None) or 0, getattr(model, "mz_max", None) or np.inf
    grid = np.unique(axis.mz[(axis.mz >= low) & (axis.mz <= high)])
    # Raw spectra that were put on a table's positions would pass for peak lists.
    mz = grid if are_even([grid]) else None
    return _read(path, bool(axis.batches), mz, getattr(model, "peaks", None), grid)


def spectra_if_path(X: Any, model: Any) -> Any:
    """A classifier's `X`: the spectra that it names if it is a path, or else itself."""
    if not isinstance(X, str | os.PathLike) or os.fspath(X).lower().endswith(".h5ad"):
        return X
    if hasattr(model, "fitted_"):
        return read_like(X, model)
    return read_spectra(X, peaks=getattr(model, "peaks", None))


def _read(
    path: FilePath,
    batches: bool,
    mz: Floats | None,
    peaks: bool | None,
    positions: Floats | None = None,
) -> pd.DataFrame:
    spectra = in_folders(find_spectra(path)) if batches else find_spectra(path)
    table = as_table(spectra, mz, peaks, positions)
    return join_batches(table, spectra, name_patients(spectra)) if batches else table
