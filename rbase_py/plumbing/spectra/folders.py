"""The folders that hold spectrum files, and what their names say."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from rbase_py.plumbing.arguments import as_choice
from rbase_py.plumbing.files import expand
from rbase_py.plumbing.messages import a_few

SUBFOLDERS = ("batches", "replicates")
_BATCH = re.compile(r"(?i)batch|fraction")
SAMPLE = re.compile(r"(?i)sample|patient|subject|donor|isolate|strain|culture")
REPLICATE = re.compile(r"(?i)(?<![a-z])(rep|replicate)[ _.-]?\d+$")
_LEFT_BY_SYSTEMS = {"Thumbs.db", "desktop.ini", "__MACOSX"}


class Listing(NamedTuple):
    """What a folder holds, by name in code point order, without hidden entries."""

    files: list[str]
    folders: list[str]


def list_folder(folder: str) -> Listing:
    """List a folder, which must hold something."""
    path = expand(folder)
    if not path.is_dir():
        found = "is a file" if path.exists() else "does not exist"
        raise ValueError(f"{folder} {found}; name a folder of spectrum files.")
    listing = Listing([], [])
    for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
        if entry.name.startswith((".", "~$")) or entry.name in _LEFT_BY_SYSTEMS:
            continue
        if not (entry.is_dir() or entry.is_file()):
            raise ValueError(f"{entry.path} is a broken link or not a plain file; remove it.")
        (listing.folders if entry.is_dir() else listing.files).append(entry.name)
    if not (listing.files or listing.folders):
        raise ValueError(f"{folder} is empty; put spectrum files in it, or remove it.")
    return listing


def subfolder_kind(places: Sequence[tuple[Any, str, str]], given: str | None, top: str) -> str:
    """Whether the folders within a class are "batches" or hold "replicates".

    `places` has each spectrum's class, folder and name. A batch holds every patient under the same
    name, so its folder recurs in each class, while the names of the patients do not.
    """
    if given is not None:
        return as_choice(given, SUBFOLDERS, "subfolders")
    classes, folders, names = (set(level) for level in zip(*places, strict=True))
    in_class = {(label, folder) for label, folder, _ in places}
    patients = {(label, name) for label, _, name in places}
    recur = len(patients) < len(places)
    if len(folders) == 1 or all(map(_BATCH.match, folders)):
        return "batches"
    if all(map(SAMPLE.match, folders)) or all(map(REPLICATE.search, names)):
        return "replicates"
    own_folders = len(in_class) == len(folders) and (len(classes) > 1 or not recur)
    own_names = recur and len(patients) == len(names)
    if own_folders != own_names:
        return "replicates" if own_folders else "batches"
    raise ValueError(
        f"The names in {top} do not show what the folders {a_few(sorted(folders), 3)} hold. Give "
        "subfolders (--subfolders): 'replicates' if each is one sample's, or 'batches' if each has "
        "a file of every patient."
    )


def without_suffix(file: str) -> str:
    """A file's name without its folder, its suffix, or that of its compression."""
    return PurePath(unpacked(file)).stem


def unpacked(file: str) -> str:
    """A file's name without the suffix of its compression."""
    return re.sub(r"\.(gz|bz2|xz|zst)$", "", file)
