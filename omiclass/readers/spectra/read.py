"""Read folders of mass spectra into a table."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from omiclass.readers.spectra.formats import read_file
from ppc_py._for_omiclass import as_vector
from rbase_py.plumbing.arguments import as_flag
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import FilePath, expand, opened
from rbase_py.plumbing.spectra.folders import find_spectra, name_spectra, spectrum_format
from rbase_py.plumbing.spectra.layout import find_batches, in_folders
from rbase_py.plumbing.spectra.spectrum import (
    Spectrum,
    are_even,
    are_peak_lists,
    common_grid,
    empty_table,
    on_grid,
)

_MOST_POSITIONS = 50_000  # The columns of a table of peak lists.
_LEAST_COVER = 2 / 3  # A raw spectrum that covers less of the usual m/z range was cut off.
_INTENSITY = re.compile(rb"(?i)\b(intensity|height|abundance)\b")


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
        is NaN where it does not reach, and a peak list is 0 where it has no peak. A Bruker spot
        that cannot be read is all NaN, and `attrs["faults"]` has its cause for `calls`.

    Examples
    --------
    >>> import numpy as np
    >>> np.savetxt("p1.csv", [[100, 1], [101, 3], [102, 2]], delimiter=",")
    >>> read_spectra("p1.csv")
    mz  100.0  101.0  102.0
    p1    1.0    3.0    2.0
    """
    grid = None if mz is None else as_vector(mz, "mz")
    return _read(path, as_flag(batches, "batches"), grid, peaks)


def read_like(path: FilePath, grid: Floats, batches: bool, peaks: bool | None) -> pd.DataFrame:
    """Read new spectra in the form of a model's training spectra, which had this m/z `grid`."""
    # Raw spectra that were put on a table's positions would pass for peak lists.
    return _read(path, batches, grid if are_even([grid]) else None, peaks, grid)


def is_spectra(path: str, features: pd.Index | None = None) -> bool:
    """Whether a path names a folder of spectra, or a file in one of their formats.

    If a model's `features` come from such files, so does a text file with two columns, or with one
    that is headed as the intensity. Any other may be a table of several spectra.
    """
    if expand(path).is_dir() or spectrum_format(path):
        return True
    if features is None or features.names[-1] != "mz" or not expand(path).is_file():
        return False
    with opened(path) as source:
        lines = source.start(4096).splitlines()[:-1]
    if len(_INTENSITY.findall(b"\n".join(lines))) == 1:
        return True
    cells = re.findall(rb"[^;|\s]+", lines[-1]) if lines else []
    return len(cells[0].split(b",") if len(cells) == 1 else cells) == 2


def as_table(
    spectra: Sequence[Spectrum], peaks: bool | None, mz: Floats | None = None, known: Any = ()
) -> pd.DataFrame:
    """Spectra x m/z. Raw spectra go onto `mz`, if it is given; peak lists never do.

    They get a column for each `known` position too, to show that they have no peak there.
    """
    readable = [one for one in spectra if not one.fault]
    if are_peak_lists(readable) if peaks is None else as_flag(peaks, "peaks"):
        grid, values = _peak_table(spectra, known)
    else:
        grid = common_grid(readable, _LEAST_COVER, mz)
        values = on_grid(spectra, grid)
    table = pd.DataFrame(values, name_spectra(spectra), pd.Index(grid, name="mz"), copy=False)
    if len(readable) < len(spectra):
        table.attrs["faults"] = dict(zip(table.index, (one.fault for one in spectra), strict=True))
    return table


def join_batches(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each patient, with columns (batch, m/z). `rows` is from `find_batches`."""
    parts = {batch: table.iloc[rows[batch]].set_axis(rows.index) for batch in rows}
    return pd.concat(parts, axis=1, names=["batch", "mz"])


def _read(
    path: FilePath, batches: bool, mz: Floats | None, peaks: bool | None, known: Any = ()
) -> pd.DataFrame:
    spectra = find_spectra(path, read_file)
    if not batches:
        return as_table(spectra, peaks, mz, known)
    spectra = in_folders(spectra, path, "batch")
    return join_batches(as_table(spectra, peaks, mz, known), find_batches(spectra))


def _peak_table(spectra: Sequence[Spectrum], known: Any) -> tuple[Floats, Floats]:
    """A column for each position, and 0 for no peak. Very many positions are rounded."""
    rows = np.repeat(np.arange(len(spectra)), [len(one.mz) for one in spectra])
    mz = np.concatenate([one.mz for one in spectra])
    heights = np.concatenate([one.intensity for one in spectra])
    kept = (mz > 0) & ~np.isnan(heights)
    grid, columns = np.unique(mz[kept], return_inverse=True)
    if len(grid) > _MOST_POSITIONS:
        step = np.log(grid[-1] / grid[0]) / _MOST_POSITIONS
        grid, places = np.unique(np.exp(np.round(np.log(grid) / step) * step), return_inverse=True)
        columns = places[columns]
    listed, grid = grid[columns], np.union1d(grid, known)
    values, columns = empty_table(spectra, grid), grid.searchsorted(listed)
    np.maximum.at(values, (rows[kept], columns), heights[kept])
    return grid, values
