"""The one reader of folders of spectra: it finds the files, reads them and names the spectra."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path, PurePath

import numpy as np
import pandas as pd

from rbase_py.plumbing.files import FilePath, expand
from rbase_py.plumbing.messages import a_few, progress, warn
from rbase_py.plumbing.names import repeated
from rbase_py.plumbing.spectra.spectrum import Spectrum
from rbase_py.plumbing.spectra.text import read_points

Reader = Callable[[str], list[Spectrum]]
"""Gives the spectra in one file. A Bruker folder is given to it as its file `fid`."""

_DEEPEST = 8
_BRUKER_FILES = {"fid", "acqu", "acqus"}
_BELOW_SPOT = 3  # The levels below a Bruker spot, as in 1/1SLin/fid.
_LEFT_BY_SYSTEMS = {"Thumbs.db", "desktop.ini", "__MACOSX"}
_DOCUMENT = re.compile(r"(?i)^readme\b|\.(md|pdf|docx?|pptx?|html?|json|log|png|jpe?g|svg|tiff?)$")


def find_spectra(
    top: FilePath, read: Reader = lambda path: [read_points(path)], skip: Collection[FilePath] = ()
) -> list[Spectrum]:
    """Read a file, or in order of name all the files under a folder but those in `skip`."""
    top = os.fspath(top)
    if expand(top).is_file():
        files: list[tuple[str, tuple[str, ...], bool]] = [(top, (expand(top).name,), False)]
    else:
        files = list(_walk(top.rstrip("/") or "/", (), {expand(path).resolve() for path in skip}))
    spectra: list[Spectrum] = []
    strays = []
    for path, parts, beside_folders in progress(files, "Reading"):
        if not (found := _read_if_spectra(read, path, beside_folders)):
            strays.append("/".join(parts))
        for one, title in zip(found, _titles(found), strict=True):
            place = (*parts[:-1], without_suffix(parts[-1]))
            if one.is_bruker:
                place = parts[:-_BELOW_SPOT] or expand(path).resolve().parts[:-_BELOW_SPOT][-1:]
                title = "/".join(parts[-_BELOW_SPOT:-1])
            # An instrument repeats its grid, and one copy of it will do.
            mz = spectra[-1].mz if spectra and np.array_equal(one.mz, spectra[-1].mz) else one.mz
            spectra.append(one._replace(mz=mz, folders=place[:-1], stem=place[-1], title=title))
    if not spectra:
        raise ValueError(f"{top} holds no spectrum files.")
    if bad := [one for one in spectra if one.fault]:
        cause = f"{bad[0].path} is {bad[0].fault}"
        if len(bad) == len(spectra):
            raise ValueError(f"{cause}; copy it again.")
        warn(f"{len(bad)} spot(s) have no values ({a_few(one.path for one in bad)}): {cause}.")
    if strays:
        warn(f"Left out {len(strays)} file(s) of {top} that hold no spectrum: {a_few(strays)}.")
    report_incomplete_lines(spectra)
    spots = [(one.folders, one.stem) for one in spectra if one.is_bruker]
    if len(set(spots)) == len(spots):
        return [one._replace(title="") if one.is_bruker else one for one in spectra]
    return spectra


def report_incomplete_lines(spectra: Sequence[Spectrum]) -> None:
    """Give one warning for all the files."""
    if paths := [one.path for one in spectra if one.left_out]:
        warn(
            f"Left out {sum(one.left_out for one in spectra)} line(s) that lack an m/z value or "
            f"an intensity, in {len(paths)} file(s): {a_few(paths, 3)}."
        )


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


def list_folder(folder: str) -> tuple[list[str], list[str]]:
    """The files and the folders in a folder, in code point order and without hidden ones."""
    path = expand(folder)
    if not path.is_dir():
        found = "is a file" if path.exists() else "does not exist"
        raise ValueError(f"{folder} {found}; name a folder of spectrum files.")
    names = sorted({entry.name for entry in path.iterdir()} - _LEFT_BY_SYSTEMS)
    names = [name for name in names if not name.startswith((".", "~$"))]
    if not names:
        raise ValueError(f"{folder} is empty; put spectrum files in it, or remove it.")
    files = [name for name in names if (path / name).is_file()]
    folders = [name for name in names if (path / name).is_dir()]
    if odd := set(names).difference(files, folders):
        raise ValueError(f"{folder}/{min(odd)} is a broken link or not a plain file; remove it.")
    return files, folders


def without_suffix(file: str) -> str:
    """A file's name without its folder, its suffix, or that of its compression."""
    return _unpacked(file).stem


def spectrum_format(file: str) -> str | None:
    """The format "mzml", "mzxml" or "mgf", if the file's name has that suffix."""
    suffix = _unpacked(file).suffix[1:].lower()
    return suffix if suffix in ("mzml", "mzxml", "mgf") else None


def _unpacked(file: str) -> PurePath:
    return PurePath(re.sub(r"(?i)\.(gz|bz2|xz|zst)$", "", file))


def _walk(
    folder: str, parts: tuple[str, ...], skip: set[Path]
) -> Iterator[tuple[str, tuple[str, ...], bool]]:
    """Each file's path, the parts of that below the top, and whether it lies beside folders."""
    files, folders = list_folder(folder)
    if _BRUKER_FILES.intersection(files):
        files, folders = ["fid"], []
    if len(parts) > _DEEPEST:
        raise ValueError(f"{folder} lies over {_DEEPEST} folders deep; is a link going round?")
    files = [name for name in files if expand(f"{folder}/{name}").resolve() not in skip]
    below = [one for name in folders for one in _walk(f"{folder}/{name}", (*parts, name), skip)]
    if below and all(path.endswith("/fid") for path, _, _ in below):
        files = list(filter(spectrum_format, files))  # Bruker keeps its notes in between.
    yield from ((f"{folder}/{name}", (*parts, name), bool(below)) for name in files)
    yield from below


def _read_if_spectra(read: Reader, path: str, beside_folders: bool) -> list[Spectrum]:
    """Nothing for a document, or for a table such as a sample sheet that lies beside folders."""
    if _DOCUMENT.search(PurePath(path).name):
        return []
    try:
        return read(path)
    except ValueError:
        if beside_folders and not spectrum_format(path):
            return []
        raise


def _titles(spectra: list[Spectrum]) -> list[str]:
    titles = [one.title for one in spectra]
    if len(titles) == 1:
        return [""]
    if all(titles) and len(set(titles)) == len(titles):
        return titles
    return [f"{title}#{number}" for number, title in enumerate(titles, 1)]
