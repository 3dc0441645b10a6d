"""The names of spectrum files."""

import os
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from rbase_py.plumbing.files import FilePath

_FOLDER = re.compile(r".*[/\\]" if os.name == "nt" else ".*/", re.DOTALL)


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
    return _each(x, _without_suffix)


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
    return _each(x, lambda name: _without_suffix(_without_folder(name)))


def as_path(path: Any, argument: str) -> str:
    """The text of one path."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{argument} holds {path!r}; give a path, as text or a pathlib.Path.")
    return os.fspath(path)


def as_list(items: Any) -> list[Any]:
    """One name, or several, as a list."""
    return list(items) if np.iterable(items) and not isinstance(items, str) else [items]


def _each(x: Any, change: Callable[[str], str]) -> str | list[str]:
    changed = [change(as_path(name, "x")) for name in as_list(x)]
    return changed[0] if isinstance(x, str | os.PathLike) else changed


def _without_folder(name: str) -> str:
    folder = _FOLDER.match(name)
    return name[folder.end() :] if folder else name


def _without_suffix(name: str) -> str:
    return name.rpartition(".")[0] if "." in _without_folder(name) else name
