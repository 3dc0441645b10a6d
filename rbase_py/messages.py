"""Warnings, examples for messages, and progress bars."""

import sys
import warnings
from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
_PACKAGES = {"omiclass", "ccm_py", "lps_py", "mpda_py", "ppc_py", "rbase_py"}


def warn(message: str) -> None:
    """Warn, pointing at the caller's own line however deep the cause was found."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _PACKAGES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def a_few(names: Iterable[object], most: int = 5) -> str:
    """List the first names for a message.

    >>> a_few(["a", "b", 3], most=2)
    "'a', 'b', ..."
    """
    first = list(islice(names, most + 1))
    shown = [repr(str(name)) if isinstance(name, str) else str(name) for name in first[:most]]
    return ", ".join(shown + ["..."] * (len(first) > most))


def progress(
    steps: Iterable[T], description: str, verbose: object = True, total: int | None = None
) -> Iterable[T]:
    """Show a bar on stderr if `verbose` is on and the work has lasted two seconds."""
    if not verbose:
        return steps
    from tqdm import tqdm

    return tqdm(steps, desc=description, total=total, delay=2, leave=False)
