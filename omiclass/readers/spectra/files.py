"""Find and name the spectra under a folder."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pandas as pd

from omiclass.readers.spectra.bruker import read_bruker
from omiclass.readers.spectra.formats import Scan, has_spectrum_suffix, read_scans
from ppc_py._for_omiclass import list_folder, without_suffix
from rbase_py.plumbing.files import FilePath, expand
from rbase_py.plumbing.messages import a_few, progress, warn
from rbase_py.plumbing.names import repeated

_DEEPEST = 8
_BRUKER_LEVELS = 2  # The folders below a spot, such as 1/1SLin.
_DOCUMENT = re.compile(r"(?i)^readme\b|\.(md|pdf|docx?|pptx?|html?|json|log|png|jpe?g|svg|tiff?)$")


class _Place(NamedTuple):
    """A file, or one of Bruker's folders with its file of `settings`."""

    path: str
    parts: tuple[str, ...]
    settings: str | None = None
    beside_folders: bool = False


class Spectrum(NamedTuple):
    """A spectrum, and where it was found."""

    path: str
    folders: tuple[str, ...]
    """From the top down. For Bruker's folders, those above the spot."""
    stem: str
    """The file's name without its suffix, or the spot."""
    title: str
    """What tells the spectra of one file or spot apart; "" if there is only one."""
    scan: Scan
    is_bruker: bool = False

    @property
    def parts(self) -> tuple[str, ...]:
        return (*self.folders, self.stem, *filter(None, [self.title]))


def find_spectra(top: FilePath, skip: Collection[FilePath] = ()) -> list[Spectrum]:
    """Read a file, or in order of name all the files under a folder but those in `skip`."""
    top = os.fspath(top)
    if expand(top).name == "fid" and expand(top).is_file():
        top = str(PurePath(top).parent)
    if expand(top).is_file():
        places = [_Place(top, (expand(top).name,))]
    else:
        places = list(_walk(top.rstrip("/") or "/", (), {expand(path).resolve() for path in skip}))
    spectra: list[Spectrum] = []
    strays = []
    for path, parts, settings, beside_folders in progress(places, "Reading"):
        if settings is None:
            if not (scans := _scans(path, beside_folders)):
                strays.append("/".join(parts))
            titles = _titles([scan.title for scan in scans])
            where = parts[:-1], without_suffix(parts[-1])
            found = [Spectrum(path, *where, *one) for one in zip(titles, scans, strict=True)]
        else:
            above = parts[:-_BRUKER_LEVELS] or expand(path).resolve().parts[-3:-2]
            run = "/".join(parts[-_BRUKER_LEVELS:])
            found = [Spectrum(path, above[:-1], above[-1], run, read_bruker(path, settings), True)]
        for one in found:  # An instrument repeats its grid, and one copy of it will do.
            if spectra and np.array_equal(one.scan.mz, spectra[-1].scan.mz):
                one = one._replace(scan=one.scan._replace(mz=spectra[-1].scan.mz))
            spectra.append(one)
    if not spectra:
        raise ValueError(f"{top} holds no spectrum files.")
    if strays:
        warn(f"Left out {len(strays)} file(s) of {top} that hold no spectrum: {a_few(strays)}.")
    spots = [(one.folders, one.stem) for one in spectra if one.is_bruker]
    if len(set(spots)) == len(spots):
        return [one._replace(title="") if one.is_bruker else one for one in spectra]
    return spectra


def in_folders(spectra: list[Spectrum]) -> list[Spectrum]:
    """Where the top folders are classes or batches, leave out the files that lie beside them."""
    loose = list(dict.fromkeys(one.path for one in spectra if not one.folders))
    if not (loose and (kept := [one for one in spectra if one.folders])):
        return spectra
    warn(f"Left out {len(loose)} file(s) beside the folders: {a_few(loose)}.")
    return kept


def name_spectra(spectra: Sequence[Spectrum]) -> list[str]:
    """Each one's title or file name or, if those repeat, its path without the suffix."""
    short = ["/".join(one.parts[-3:]) if one.is_bruker else one.parts[-1] for one in spectra]
    if len(set(short)) == len(short):
        return short
    names = ["/".join(one.parts) for one in spectra]
    if len(again := repeated(pd.Index(names))):
        paths = [one.path for one, name in zip(spectra, names, strict=True) if name == again[0]]
        raise ValueError(f"{paths[0]} and {paths[1]} name the same sample; remove or rename one.")
    return names


def name_patients(spectra: Sequence[Spectrum]) -> list[str]:
    """Where the innermost folders are batches: the names, after any folders that differ."""
    places = [(one.folders[:-1], one.title or one.stem) for one in spectra]
    if len({name for _, name in places}) == len(set(places)):
        return [name for _, name in places]
    return ["/".join((*above, name)) for above, name in places]


def _scans(path: str, beside_folders: bool) -> list[Scan]:
    """None for a document, or for a table such as a sample sheet that lies beside folders."""
    if _DOCUMENT.search(PurePath(path).name):
        return []
    try:
        return read_scans(path)
    except ValueError:
        if beside_folders and not has_spectrum_suffix(path):
            return []
        raise


def _walk(folder: str, parts: tuple[str, ...], skip: set[os.PathLike[str]]) -> Iterator[_Place]:
    files, folders = list_folder(folder)
    settings = next((name for name in ("acqu", "acqus") if name in files), None)
    if settings or "fid" in files:
        if not (settings and "fid" in files):
            raise ValueError(f"{folder} lacks its {'fid' if settings else 'acqu'}; copy it again.")
        yield _Place(folder, parts, settings)
        return
    if len(parts) > _DEEPEST:
        raise ValueError(f"{folder} lies over {_DEEPEST} folders deep; is a link going round?")
    files = [name for name in files if expand(f"{folder}/{name}").resolve() not in skip]
    below = [one for name in folders for one in _walk(f"{folder}/{name}", (*parts, name), skip)]
    if below and all(one.settings for one in below):  # Bruker keeps its notes in between.
        files = list(filter(has_spectrum_suffix, files))
    yield from (_Place(f"{folder}/{name}", (*parts, name), None, bool(below)) for name in files)
    yield from below


def _titles(titles: list[str]) -> list[str]:
    if len(titles) == 1:
        return [""]
    if all(titles) and len(set(titles)) == len(titles):
        return titles
    return [f"{title}#{number}" for number, title in enumerate(titles, 1)]
