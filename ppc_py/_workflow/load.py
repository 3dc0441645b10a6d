"""From a folder of spectra to the `data` mapping that every other function takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ppc_py._data import as_vector, get_grid
from ppc_py._read import as_path, peak_lists
from ppc_py._ties import log
from rbase_py.plumbing.arguments import as_flag
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.spectra.folders import find_spectra, name_spectra
from rbase_py.plumbing.spectra.layout import (
    find_batches,
    find_replicates,
    in_folders,
    name_patients,
    subfolder_kind,
)
from rbase_py.plumbing.spectra.spectrum import (
    Spectrum,
    are_peak_lists,
    common_grid,
    on_grid,
    require_one_kind,
)
from rbase_py.semantics.record import get_field

_LEAST_COVER = 0.5  # A file that covers less of the usual m/z range would halve all the others.


def ppc_load(
    folder: FilePath,
    *,
    classes: bool = True,
    mz: Any = None,
    peaks: bool | None = None,
    subfolders: str | None = None,
) -> dict[str, Any]:
    """Read labelled spectra from `folder/class/file` or `folder/class/batch/file`.

    Parameters
    ----------
    folder : path
        With batches, a patient's file has the same name in each of them.
    classes : bool, default True
        If false, the layout is `folder/file` or `folder/batch/file`, and you add `ytr` yourself.
    mz : array-like, optional
        The grid for raw spectra; by default, the first file's. It is sorted, and cut to the
        positive m/z that every file covers.
    peaks : bool, optional
        Whether the files are peak lists. By default they are if their m/z values are unevenly
        spaced.
    subfolders : {"batches", "replicates"}, optional
        What the folders within a class are: batches, or samples whose files are replicates. By
        default the names decide, and if they cannot, an error asks for it.

    Returns
    -------
    dict
        `mz`, `logmz`, `xtr` (n_points, n_spectra) or `peaklist`, `ytr`, `sample_labels` and
        `filenames`; with batches also `batch_labels`, `patient_labels` and `batches`, and with
        replicates `groups`, numbered from 0. A sample is named after its file, with its
        folders if file names repeat.

    Examples
    --------
    >>> from pathlib import Path
    >>> for name in ("cancer/p1.csv", "control/p2.csv"):
    ...     Path("serum", name).parent.mkdir(parents=True)
    ...     np.savetxt(Path("serum", name), [[100, 1], [101, 3], [102, 2]], delimiter=",")
    >>> data = ppc_load("serum")
    >>> data["xtr"].shape, data["ytr"], data["sample_labels"]
    ((3, 2), ['cancer', 'control'], ['p1', 'p2'])
    """
    if peaks is not None and as_flag(peaks, "peaks") and mz is not None:
        raise ValueError("mz is given with peaks=True; peak lists need no grid, so leave it out.")
    spectra = find_spectra(as_path(folder, "folder"))
    if as_flag(classes, "classes"):
        spectra = by_class = in_folders(spectra, folder, "class")
    else:
        by_class = [one._replace(folders=("", *one.folders)) for one in spectra]
    ytr = [one.folders[0] for one in by_class]
    kind = subfolder_kind(by_class, ytr, None, subfolders)
    labels = _labels(spectra, kind == "batches") | ({"ytr": ytr} if classes else {})
    if samples := find_replicates(by_class, ytr, None, kind):
        labels["groups"] = pd.factorize(pd.Index(samples))[0]
    if peaks is None:
        peaks = are_peak_lists(spectra) and mz is None
    return (_peak_lists(spectra) if peaks else _common_range(spectra, mz)) | labels


def ppc_load_new(folder: FilePath, training: Mapping[str, Any]) -> dict[str, Any]:
    """Read unlabelled spectra from `folder/file` or `folder/batch/file`, like the training ones.

    Parameters
    ----------
    folder : path
        Without batches, it may also be a single file.
    training : mapping
        The result of `ppc_load` or of `ppc_train`. It says whether the files are peak lists,
        and gives the grid and the batches.

    Returns
    -------
    dict
        As from `ppc_load`, without `ytr`. `xtr` is NaN where a file does not reach.

    Examples
    --------
    >>> np.savetxt("p3.csv", [[99, 0], [101, 4]], delimiter=",")
    >>> training = {"mz": [100, 101, 102], "xtr": [[1], [3], [2]]}
    >>> ppc_load_new("p3.csv", training)["xtr"].ravel()
    array([ 2.,  4., nan])
    """
    mz = get_field(training, "mz", "training")
    spectra, batches = find_spectra(as_path(folder, "folder")), training.get("batches")
    wanted = [] if batches is None else sorted(map(str, batches))
    found = sorted({"/".join(one.folders) for one in spectra if one.folders})
    if found != wanted:
        advice = "give one folder for each" if wanted else "give a folder that holds only files"
        raise ValueError(
            f"{folder} has the batch folders {found}, but the training data has the "
            f"batches {wanted}; {advice}."
        )
    labels = _labels(spectra, bool(wanted))
    if mz is None or ("peaklist" in training and training.get("xtr") is None):
        known = training.get("data", training).get("peaklist", [one.mz for one in spectra])
        require_one_kind(spectra, True, int(np.median([len(peaks) for peaks in known])))
        return _peak_lists(spectra) | labels
    mz, logmz = get_grid({"mz": mz})
    require_one_kind(spectra, False, len(mz))
    return {"mz": mz.copy(), "logmz": logmz, "xtr": on_grid(spectra, mz).T} | labels


def _labels(spectra: list[Spectrum], in_batches: bool) -> dict[str, Any]:
    names = name_patients(spectra) if in_batches else name_spectra(spectra)
    labels = {"sample_labels": names, "filenames": [one.path for one in spectra]}
    if in_batches:
        labels["batches"] = list(find_batches(spectra).columns)
        labels["batch_labels"] = [one.folders[-1] for one in spectra]
        labels["patient_labels"] = list(names)
    return labels


def _peak_lists(spectra: list[Spectrum]) -> dict[str, Any]:
    peaks = peak_lists(spectra)
    return {"mz": np.exp(peaks.logmz), "logmz": peaks.logmz, "peaklist": peaks.peaklist}


def _common_range(spectra: list[Spectrum], mz: Any) -> dict[str, Any]:
    """Raw spectra on the positive m/z that all of them cover."""
    grid = common_grid(spectra, _LEAST_COVER, None) if mz is None else as_vector(mz, "mz")
    measured = (one.mz[~np.isnan(one.intensity)] for one in spectra)
    lows, highs = np.array([(own.min(), own.max()) for own in measured]).T
    grid = np.unique(grid[(grid > 0) & (grid >= lows.max()) & (grid <= highs.min())])
    if len(grid) == 0:
        raise ValueError(
            f"No positive m/z of the grid lies in the range that all the files cover "
            f"({lows.max():g} to {highs.min():g}); check mz, and {spectra[0].path}."
        )
    return {"mz": grid, "logmz": log(grid), "xtr": on_grid(spectra, grid).T}
