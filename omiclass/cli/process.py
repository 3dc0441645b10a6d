"""The command as a process: its signals, its warnings, and streams that are closed or broken."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from typing import Any, TextIO


def discard(descriptor: int) -> None:
    """Send what is written to this descriptor, also by workers, to the null device."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    os.set_inheritable(descriptor, True)


@contextmanager
def usable_streams() -> Iterator[None]:
    """Stand in for a closed stdout or stderr. The work goes on if stderr breaks."""
    for name, descriptor in (("stdout", 1), ("stderr", 2)):
        if getattr(sys, name) is None:
            discard(descriptor)
            setattr(sys, name, os.fdopen(descriptor, "w", errors="backslashreplace"))
    messages: Any = _Messages(sys.stderr)
    with redirect_stderr(messages):
        yield


class _Messages:
    """A stream that drops what it cannot write."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            discard(self._stream.fileno())
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Turn a request to end into an exception, so that workers stop and drafts are removed."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    in_main_thread = threading.current_thread() is threading.main_thread()
    # Under nohup, SIGHUP is ignored, and must stay so.
    taken = [n for n in numbers if in_main_thread and signal.getsignal(n) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Print each distinct warning once, as one line without its place in the code."""
    said: set[str] = set()

    def show_once(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            print(f"omiclass: warning: {message}", file=sys.stderr)

    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.simplefilter("ignore", DeprecationWarning)  # Libraries address these to us.
        warnings.showwarning = show_once
        yield
