"""Read folders of raw spectra or of peak lists, and take their file names apart."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ppc_py._data import as_vector
from ppc_py._ties import log
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import FilePath, expand
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.spectra.folders import list_folder, report_incomplete_lines
from rbase_py.plumbing.spectra.spectrum import Spectrum, on_grid
from rbase_py.plumbing.spectra.text import read_points
from rbase_py.semantics.record import Record
from rbase_py.semantics.session import (
    collation_key,
    dictionary_key,
    r_function,
    session_is_unknown,
    warn_once,
)

_SLASH = r"/\\" if os.name == "nt" else "/"
_FOLDER, _SUFFIX = re.compile(rf"(?s)^.*[{_SLASH}]"), re.compile(rf"\.[^.{_SLASH}]*\Z")


class RawSpectra(Record):
    """Raw spectra on one m/z grid.

    Attributes
    ----------
    xtr : ndarray of shape (n_points, n_spectra)
        Intensities; NaN where a file does not reach.
    mz : ndarray of shape (n_points,)
    filenames : list of str
    """

    xtr: Floats
    mz: Floats
    filenames: list[str]


class PeakLists(Record):
    """One list of peaks per spectrum.

    Attributes
    ----------
    peaklist : list of ndarray of shape (n_peaks, 2)
        Log m/z and height, in the order of the file.
    filenames : list of str
    logmz : ndarray
        The positions of all the peaks, file after file.
    """

    peaklist: list[Floats]
    filenames: list[str]
    logmz: Floats


@r_function
def ppc_read_raw_nobatch(directory: FilePath | Iterable[FilePath], mz: Any = None) -> RawSpectra:
    """Read raw spectra from `directory/file` or `directory/class/file`.

    Parameters
    ----------
    directory : path, or list of paths
        Each file has an m/z value and an intensity per line. Folders and files are read in the
        order of their names, whatever the order of the list.
    mz : array-like of shape (n_points,), optional
        The grid onto which each file is interpolated. By default, the first file's.

    Returns
    -------
    RawSpectra
        `xtr`, `mz`, and `filenames` with their folders.

    Examples
    --------
    >>> Path("serum").mkdir()
    >>> np.savetxt("serum/p1.csv", [[100, 1], [200, 3]], delimiter=",")
    >>> ppc_read_raw_nobatch("serum", mz=[150, 200, 250]).xtr.ravel()
    array([ 2.,  3., nan])
    """
    folders = [as_path(folder, "directory") for folder in _as_list(directory)]
    folders.sort(key=lambda folder: collation_key(f"{folder}/"))  # R sorts the whole paths.
    if not folders:
        raise ValueError("directory is an empty list; name at least one folder.")
    return _raw([f"{folder}/{name}" for folder in folders for name in _names(folder)], mz)


@r_function
def ppc_read_raw_batch(dir: FilePath, batches: Any, mz: Any = None) -> RawSpectra:
    """Read raw spectra from `dir/batch/file` or `dir/class/batch/file`.

    Parameters
    ----------
    dir : path
    batches : list of str
        The batch folders, in the order in which to read them within each class.
    mz : array-like of shape (n_points,), optional
        The grid onto which each file is interpolated. By default, the first file's.

    Returns
    -------
    RawSpectra
        `xtr`, `mz`, and `filenames` with their folders.

    Examples
    --------
    >>> Path("serum/ph4").mkdir(parents=True)
    >>> np.savetxt("serum/ph4/p1.csv", [[100, 1], [200, 3]], delimiter=",")
    >>> ppc_read_raw_batch("serum", ["ph4"]).filenames
    ['serum/ph4/p1.csv']
    """
    return _raw(_batch_paths(dir, batches), mz)


@r_function
def ppc_read_peaks_nobatch(dir: FilePath) -> PeakLists:
    """Read peak lists from `dir/file` or `dir/class/file`.

    Parameters
    ----------
    dir : path
        Each line of a file starts with a peak's m/z and height. Peaks at an m/z of 0 or less
        are dropped.

    Returns
    -------
    PeakLists
        `peaklist`, `filenames` without `dir`, and `logmz`.

    Examples
    --------
    >>> Path("peaks").mkdir()
    >>> np.savetxt("peaks/p1.txt", [[100, 1], [200, 3]])
    >>> ppc_read_peaks_nobatch("peaks").peaklist[0].round(2)
    array([[4.61, 1.  ],
           [5.3 , 3.  ]])
    """
    folder = as_path(dir, "dir")
    names = _names(folder)
    peaks = peak_lists(_read([f"{folder}/{name}" for name in names]))
    return PeakLists(peaks.peaklist, names, peaks.logmz)


@r_function
def ppc_read_peaks_batch(dir: FilePath, batches: Any) -> PeakLists:
    """Read peak lists from `dir/batch/file` or `dir/class/batch/file`.

    Parameters
    ----------
    dir : path
    batches : list of str
        The batch folders, in the order in which to read them within each class.

    Returns
    -------
    PeakLists
        `peaklist`, `filenames` with their folders, and `logmz`.

    Examples
    --------
    >>> Path("peaks/ph4").mkdir(parents=True)
    >>> np.savetxt("peaks/ph4/p1.txt", [[100, 1], [200, 3]])
    >>> ppc_read_peaks_batch("peaks", ["ph4"]).logmz.round(2)
    array([4.61, 5.3 ])
    """
    return peak_lists(_read(_batch_paths(dir, batches)))


def peak_lists(spectra: list[Spectrum]) -> PeakLists:
    """Take what was read for peak lists."""
    peaklist = []
    for one in spectra:
        kept = (one.mz > 0) & ~np.isnan(one.intensity)
        peaklist.append(np.column_stack([log(one.mz[kept]), one.intensity[kept]]))
    return PeakLists(peaklist, [one.path for one in spectra], np.concatenate(peaklist)[:, 0])


def _raw(paths: list[str], mz: Any) -> RawSpectra:
    spectra = _read(paths)
    grid = (spectra[0].mz if mz is None else as_vector(mz, "mz")).copy()
    return RawSpectra(on_grid(spectra, grid).T, grid, paths)


def _read(paths: list[str]) -> list[Spectrum]:
    spectra = [read_points(path) for path in paths]
    report_incomplete_lines(spectra)
    return spectra


def _names(folder: str) -> list[str]:
    """The files of a folder or, if it has none, those of its class folders."""
    files, classes = _listing(folder)
    if files:
        return _files_only(folder)
    return [f"{name}/{file}" for name in classes for file in _files_only(f"{folder}/{name}")]


def _batch_paths(dir: Any, batches: Any) -> list[str]:
    top = as_path(dir, "dir")
    names = [str(batch) for batch in _as_list(batches)]
    if batches is None or not names or len(set(names)) < len(names):
        raise ValueError(f"batches is {batches!r}; name each batch folder once.")
    inside = _listing(top)[1]
    by_class = inside and not any(expand(Path(top, name)).is_dir() for name in names)
    parents = [f"{top}/{name}" for name in inside] if by_class else [top]
    folders = [f"{parent}/{name}" for parent in parents for name in names]
    return [f"{folder}/{file}" for folder in folders for file in _files_only(folder)]


def _listing(folder: str) -> list[list[str]]:
    """The files and the folders in a folder, in the order of the R session's locale."""
    listing = [sorted(names, key=collation_key) for names in list_folder(folder)]
    if session_is_unknown() and any(
        names != sorted(names, key=dictionary_key) for names in listing
    ):
        advice = "Go by `filenames`, or use omiclass.like_r(locale='en_US')."
        warn_once("files", f"Most users' R reads {folder} in another order. {advice}")
    return listing


def _files_only(folder: str) -> list[str]:
    files, folders = _listing(folder)
    if not files:
        raise ValueError(
            f"{folder} holds only folders ({a_few(folders)}); if they are batches, "
            "use ppc_load or one of the batch readers."
        )
    if folders:
        warn(f"Left out {len(folders)} folder(s) in {folder}: {a_few(folders)}.")
    return files


def ppc_remove_suffix(x: FilePath | Iterable[FilePath]) -> Any:
    """Drop the last dot of a file name, and what follows it.

    Parameters
    ----------
    x : str, path or sequence of them

    Returns
    -------
    str, or list of str for a sequence
        A name without a dot is unchanged.

    Examples
    --------
    >>> ppc_remove_suffix(["a.b.csv", "run.1/blank"])
    ['a.b', 'run.1/blank']
    """
    return _each(x, lambda name: _SUFFIX.sub("", name))


def ppc_remove_beforeslash_and_suffix(x: FilePath | Iterable[FilePath]) -> Any:
    """Drop the folders and the suffix of a file name.

    Parameters
    ----------
    x : str, path or sequence of them

    Returns
    -------
    str, or list of str for a sequence

    Examples
    --------
    >>> ppc_remove_beforeslash_and_suffix("serum/control/p07.csv")
    'p07'
    """
    return _each(x, lambda name: _SUFFIX.sub("", _FOLDER.sub("", name)))


def as_path(path: Any, argument: str) -> str:
    """The text of one path."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{argument} holds {path!r}; give a path, as text or a pathlib.Path.")
    return os.fspath(path)


def _as_list(items: Any) -> list[Any]:
    """One name, or several, as a list."""
    return list(items) if np.iterable(items) and not isinstance(items, str) else [items]


def _each(x: Any, change: Callable[[str], str]) -> str | list[str]:
    changed = [change(as_path(name, "x")) for name in _as_list(x)]
    return changed[0] if isinstance(x, str | os.PathLike) else changed
