"""Find and name the spectra under a folder."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from omiclass.spectra.bruker import read_bruker
from omiclass.spectra.formats import Scan, read_scans
from ppc_py._for_omiclass import list_folder, without_suffix
from rbase_py.files import FilePath, expand
from rbase_py.messages import a_few, progress, warn
from rbase_py.names import repeated

_DEEPEST = 8
_BRUKER_LEVELS = 2  # The folders below a spot, such as 1/1SLin.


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
    places: list[tuple[str, tuple[str, ...], str | None]]
    if expand(top).is_file():
        places = [(top, (expand(top).name,), None)]
    else:
        places = list(_walk(top.rstrip("/") or "/", (), {expand(path).resolve() for path in skip}))
    spectra: list[Spectrum] = []
    for path, parts, settings in progress(places, "Reading"):
        if settings is None:
            scans = read_scans(path)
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
    spots = [(one.folders, one.stem) for one in spectra if one.is_bruker]
    if len(set(spots)) == len(spots):
        return [one._replace(title="") if one.is_bruker else one for one in spectra]
    return spectra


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


def _walk(
    folder: str, parts: tuple[str, ...], skip: set[os.PathLike[str]]
) -> Iterator[tuple[str, tuple[str, ...], str | None]]:
    """Each file with its place, or each of Bruker's folders with its file of settings."""
    files, folders = list_folder(folder)
    settings = next((name for name in ("acqu", "acqus") if name in files), None)
    if settings or "fid" in files:
        if not (settings and "fid" in files):
            raise ValueError(f"{folder} lacks its {'fid' if settings else 'acqu'}; copy it again.")
        yield folder, parts, settings
        return
    if len(parts) > _DEEPEST:
        raise ValueError(f"{folder} lies over {_DEEPEST} folders deep; is a link going round?")
    files = [name for name in files if expand(f"{folder}/{name}").resolve() not in skip]
    below = [one for name in folders for one in _walk(f"{folder}/{name}", (*parts, name), skip)]
    if not below:
        yield from ((f"{folder}/{name}", (*parts, name), None) for name in files)
    elif files and not all(settings for *_, settings in below):  # Bruker keeps notes in between.
        warn(f"Left out {len(files)} file(s) beside the folders of {folder}: {a_few(files)}.")
    yield from below


def _titles(titles: list[str]) -> list[str]:
    if len(titles) == 1:
        return [""]
    if all(titles) and len(set(titles)) == len(titles):
        return titles
    return [f"{title}#{number}" for number, title in enumerate(titles, 1)]
