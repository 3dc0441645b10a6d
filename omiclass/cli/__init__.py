"""The `omiclass` command. Nothing heavy loads until the arguments have been read."""

import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from importlib import import_module

from omiclass.cli.arguments import parse

_FILES = {"X": "The matrix", "y": "The sample sheet"}
"""The files that stand for the arguments which the estimators' errors name."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    args = parse(sys.argv[1:] if argv is None else argv)
    try:
        from omiclass.cli.output import check_destinations

        check_destinations(args)
        with _exit_on_signals(), _plain_warnings():
            import_module(f"omiclass.cli.{args.command}").run(args)
    except KeyboardInterrupt:
        return 130
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        print(f"omiclass: error: {_describe(error)}", file=sys.stderr)
        return 1
    return 0


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this input."
    text = re.sub(r"(^|(?<=: ))[Xy](?= has| holds)", lambda found: _FILES[found[0]], str(error))
    return re.sub(r"(?<!\S)(the )?priors(?= (has|is|need|out)\b)", "--priors", text)


@contextmanager
def _exit_on_signals() -> Iterator[None]:
    """Turn a request to end into an exception, so that workers stop and drafts are removed."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    in_main_thread = threading.current_thread() is threading.main_thread()
    # Under nohup, SIGHUP is ignored, and must stay so.
    taken = [n for n in numbers if in_main_thread and signal.getsignal(n) == signal.SIG_DFL]
    with ExitStack() as undo:
        for number in taken:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
            undo.callback(signal.signal, number, signal.SIG_DFL)
        yield


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Print each distinct warning once, as one line without its place in the code."""
    say_once = cache(partial(print, file=sys.stderr))
    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.simplefilter("ignore", DeprecationWarning)  # Libraries address these to us.
        warnings.showwarning = lambda message, *_, **__: say_once(f"omiclass: warning: {message}")
        yield
