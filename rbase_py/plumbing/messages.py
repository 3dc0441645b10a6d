"""Warnings, examples for messages, and progress bars."""

import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
_PACKAGES = {"omiclass", "ccm_py", "lps_py", "mpda_py", "ppc_py", "rbase_py", "contextlib"}
_BAR_DELAY = 2.0
_held: ContextVar[list[str] | None] = ContextVar("held_warnings", default=None)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, pointing at the caller's own line however deep the cause was found."""
    if (held := _held.get()) is not None:
        held.append(message)
        return
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _PACKAGES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


@contextmanager
def quietly() -> Iterator[list[str]]:
    """Collect the messages of `warn` in a list, and show no progress bar. Safe in threads.

    >>> with quietly() as messages:
    ...     warn("Left out 2 genes.")
    >>> messages
    ['Left out 2 genes.']
    """
    messages: list[str] = []
    token = _held.set(messages)
    try:
        yield messages
    finally:
        _held.reset(token)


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
    """Show a bar in a terminal or notebook if `verbose` is on, once work has lasted two seconds."""
    watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    if not verbose or not watched or _held.get() is not None:
        return steps
    return _with_bar(steps, description, total)


def _with_bar(steps: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    from tqdm import tqdm

    bar = tqdm(steps, description, total, leave=False, delay=_BAR_DELAY, miniters=0)
    # tqdm draws only when updated, so a long first step would pass with no sign of life.
    timer = threading.Timer(_BAR_DELAY + 0.1, bar.update, [0])
    timer.daemon = True
    timer.start()
    try:
        yield from bar
    finally:
        timer.cancel()
