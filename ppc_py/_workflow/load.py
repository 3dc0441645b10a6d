"""From a folder of spectra to the `data` mapping that every other function takes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ppc_py._data import get_grid
from ppc_py._read import as_path, read_peaks, read_raw
from ppc_py._ties import log
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import FilePath, expand
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.spectra.folders import list_folder, subfolder_kind, without_suffix
from rbase_py.plumbing.spectra.points import are_even, read_points
from rbase_py.semantics.record import get_field

# A file with this many times more or fewer points than usual may be of the other kind.
_ODD_SIZE = 4


class _Spectrum(NamedTuple):
    path: str
    group: str
    batch: str | None
    name: str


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
        replicates `groups`. A sample is named after its file, or as "class/file" if classes share
        file names.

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
    top = as_path(folder, "folder")
    spectra = _find_by_class(top) if classes else _find(top, "")
    spectra, groups = _as_replicates(spectra, subfolders, top)
    _check_batches(spectra, top)
    labels, paths = _labels(spectra) | groups, [spectrum.path for spectrum in spectra]
    if peaks is None:
        peaks = mz is None and _are_peak_lists(paths[:3])
    if peaks and mz is not None:
        raise ValueError("mz is given with peaks=True; peak lists need no grid, so leave it out.")
    values = _peak_lists(paths) if peaks else _common_range(paths, mz)
    if classes:
        labels["ytr"] = [spectrum.group for spectrum in spectra]
    return values | labels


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
    top = as_path(folder, "folder")
    mz = get_field(training, "mz", "training")
    spectra = [_spectrum(top, "", None)] if expand(top).is_file() else _find(top, "")
    batches = training.get("batches")
    wanted = set() if batches is None else set(map(str, batches))
    found = {spectrum.batch for spectrum in spectra if spectrum.batch is not None}
    if found != wanted:
        advice = "give one folder for each" if wanted else "give a folder that holds only files"
        raise ValueError(
            f"{top} has the batch folders {sorted(found)}, but the training data has the "
            f"batches {sorted(wanted)}; {advice}."
        )
    _check_batches(spectra, top)
    labels, paths = _labels(spectra), [spectrum.path for spectrum in spectra]
    if mz is None or ("peaklist" in training and training.get("xtr") is None):
        return _peak_lists(paths, training.get("data", training).get("peaklist")) | labels
    raw, extents = read_raw(paths, mz)
    _refuse_peak_lists(extents["points"], len(raw.mz))
    return {"mz": raw.mz, "logmz": get_grid({"mz": raw.mz})[1], "xtr": raw.xtr} | labels


def _find_by_class(top: str) -> list[_Spectrum]:
    strays, classes = list_folder(top)
    if not classes:
        raise ValueError(
            f"{top} has no class folders; put each spectrum in {top}/CLASS/ or {top}/CLASS/BATCH/."
        )
    if strays:
        warn(f"Left out {len(strays)} file(s) of {top} that are in no class: {a_few(strays)}.")
    return [spectrum for name in classes for spectrum in _find(f"{top}/{name}", name)]


def _find(folder: str, group: str) -> list[_Spectrum]:
    files, batches = list_folder(folder)
    if files and batches:
        raise ValueError(
            f"{folder} holds both files ({a_few(files, 3)}) and folders ({a_few(batches, 3)}); "
            "keep only spectra in it, or only batch folders."
        )
    spectra = [_spectrum(f"{folder}/{file}", group, None) for file in files]
    for batch in batches:
        files, deeper = list_folder(f"{folder}/{batch}")
        if deeper:
            raise ValueError(
                f"{folder}/{batch} should be a batch, but holds folders ({a_few(deeper, 3)}); "
                "keep only spectra in it."
            )
        spectra += [_spectrum(f"{folder}/{batch}/{file}", group, batch) for file in files]
    return spectra


def _spectrum(path: str, group: str, batch: str | None) -> _Spectrum:
    return _Spectrum(path, group, batch, without_suffix(path))


def _as_replicates(
    spectra: list[_Spectrum], subfolders: str | None, top: str
) -> tuple[list[_Spectrum], dict[str, list[str]]]:
    """Where the folders are samples, take them into the names, and give them as `groups`."""
    places = [(one.group, one.batch, one.name) for one in spectra if one.batch is not None]
    if len(places) < len(spectra) or subfolder_kind(places, subfolders, top) == "batches":
        return spectra, {}
    renamed = [one._replace(batch=None, name=f"{one.batch}/{one.name}") for one in spectra]
    return renamed, {"groups": [one.path.rpartition("/")[0] for one in spectra]}


def _check_batches(spectra: list[_Spectrum], top: str) -> None:
    """Every sample needs exactly one file in every batch."""
    files: dict[tuple[str, str], dict[str | None, str]] = {}
    for path, group, batch, name in spectra:
        if (other := files.setdefault((group, name), {}).setdefault(batch, path)) != path:
            raise ValueError(f"{other} and {path} name the same sample; remove or rename one.")
    batches = {spectrum.batch for spectrum in spectra}
    if None in batches and len(batches) > 1:
        raise ValueError(f"{top} has batch folders in only some classes; give all the same layout.")
    for own in files.values():
        if lacking := batches - own.keys():
            raise ValueError(
                f"{next(iter(own.values()))} has no file of the same name in batch "
                f"{a_few(sorted(map(str, lacking)))}; give each patient one file in every batch."
            )


def _labels(spectra: list[_Spectrum]) -> dict[str, Any]:
    names = [spectrum.name for spectrum in spectra]
    if len(set(names)) < len({(spectrum.group, spectrum.name) for spectrum in spectra}):
        names = [f"{spectrum.group}/{spectrum.name}" for spectrum in spectra]
    labels = {"sample_labels": names, "filenames": [spectrum.path for spectrum in spectra]}
    if batches := [spectrum.batch for spectrum in spectra if spectrum.batch is not None]:
        return labels | {
            "batch_labels": batches,
            "patient_labels": list(names),
            "batches": sorted(set(batches)),
        }
    return labels


def _are_peak_lists(paths: list[str]) -> bool:
    return not are_even([np.unique(read_points(path).mz) for path in paths])


def _refuse_peak_lists(points: pd.Series, usual: float) -> None:
    """Lines drawn between a list's peaks would pass for a raw spectrum."""
    for path in points.index[_ODD_SIZE * points < usual]:
        if _are_peak_lists([path]):
            raise ValueError(
                f"{path} looks like a peak list, with {points[path]} unevenly spaced m/z values, "
                f"but the others are raw spectra of {usual:.0f} points; give files of one kind."
            )


def _peak_lists(paths: list[str], like: list[Floats] | None = None) -> dict[str, Any]:
    """Read peak lists. A raw spectrum among them would have a peak at every site."""
    peaks = read_peaks(paths)
    usual = np.median([len(one) for one in (peaks.peaklist if like is None else like)])
    for path, found in zip(paths, peaks.peaklist, strict=True):
        if len(found) > max(_ODD_SIZE * usual, 100) and not _are_peak_lists([path]):
            raise ValueError(
                f"{path} looks like a raw spectrum, with {len(found)} evenly spaced m/z values, "
                f"but the others are lists of about {usual:.0f} peaks; give files of one kind."
            )
    return {"mz": np.exp(peaks.logmz), "logmz": peaks.logmz, "peaklist": peaks.peaklist}


def _common_range(paths: list[str], mz: Any) -> dict[str, Floats]:
    raw, extents = read_raw(paths, mz)
    _refuse_peak_lists(extents["points"], extents["points"].quantile(0.75))
    low, high = extents["low"].max(), extents["high"].min()
    grid, rows = np.unique(raw.mz, return_index=True)
    kept = (grid > 0) & (grid >= low) & (grid <= high)
    if mz is None:
        _report_loss(extents[["low", "high"]])
    if not kept.any():
        raise ValueError(
            f"No positive m/z of the grid lies in the range that all the files cover "
            f"({low:g} to {high:g}); check mz, and {paths[0]}."
        )
    grid, rows = grid[kept], rows[kept]
    in_order = (np.diff(rows) == 1).all()  # Then a view will do.
    xtr = raw.xtr[rows[0] : rows[-1] + 1] if in_order else raw.xtr[rows]
    return {"mz": grid, "logmz": log(grid), "xtr": xtr}


def _report_loss(ranges: pd.DataFrame) -> None:
    """One short or foreign file must not quietly narrow all the others."""
    low, high = ranges["low"].quantile(0.25), ranges["high"].quantile(0.75)
    share = (ranges["high"].min() - ranges["low"].max()) / (high - low)
    if share > 0.95:
        return
    worst = (ranges["high"].clip(upper=high) - ranges["low"].clip(lower=low)).idxmin()
    found = "{} covers m/z {:g} to {:g}".format(worst, *ranges.loc[worst])
    found += f", while others cover {low:g} to {high:g}"
    if share < 0.5:
        raise ValueError(f"{found}; remove it if it is cut off, or choose the range with mz=.")
    warn(f"{found}; only the {share:.0%} that all the files cover is kept.")
