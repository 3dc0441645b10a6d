"""Read folders of mass spectra into a table."""

from typing import Any

import pandas as pd

from omiclass.readers.spectra.files import find_spectra, in_folders, name_patients
from omiclass.readers.spectra.table import as_table, join_batches
from ppc_py._for_omiclass import are_even, as_vector
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import FilePath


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
    >>> import numpy as np
    >>> np.savetxt("p1.csv", [[100, 1], [101, 3], [102, 2]], delimiter=",")
    >>> read_spectra("p1.csv")
    mz  100.0  101.0  102.0
    p1    1.0    3.0    2.0
    """
    return _read(path, batches, None if mz is None else as_vector(mz, "mz"), peaks)


def read_like(path: FilePath, grid: Floats, batches: bool, peaks: bool | None) -> pd.DataFrame:
    """Read new spectra in the form of a model's training spectra, which had this m/z `grid`."""
    # Raw spectra that were put on a table's positions would pass for peak lists.
    return _read(path, batches, grid if are_even([grid]) else None, peaks, grid)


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
