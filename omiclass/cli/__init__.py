"""The `omiclass` command. Nothing heavy loads until the arguments have been read."""

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from omiclass.cli.parser import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    args = build_parser().parse_args(argv)
    from omiclass.cli.output import check_destinations

    said: set[str] = set()

    def show_once(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            print(f"omiclass: warning: {message}", file=sys.stderr)

    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.showwarning = show_once
        try:
            check_destinations(args)
            import_module(f"omiclass.cli.{args.command}").run(args)
        except BrokenPipeError:  # The reader, such as `head`, has seen enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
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
    return str(error)
