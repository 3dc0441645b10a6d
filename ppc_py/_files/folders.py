"""List the folders that hold spectrum files."""

import os
from typing import NamedTuple

from rbase_py.files import expand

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
